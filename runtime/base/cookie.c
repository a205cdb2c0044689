/* A cookie is a pyramid of box-filtered levels, read with a trilinear filter (Williams, "Pyramidal
 * Parametrics", 1983). Light is averaged, not its sRGB code, so every level lets as much through.
 */
#include "base/cookie.h"

#include "base/images.h"

typedef struct cookie_level {
    uint32_t *texels;
    int32_t width, height;
} cookie_level;

static uint32_t pack(vec3s color)
{
    uint32_t texel = 0;
    for (int c = 0; c < 3; c++)
        texel |= (uint32_t)(sqrtf(glm_min(color.raw[c], 1.0f)) * SGI_COOKIE_ONE + 0.5f)
                 << SGI_COOKIE_BITS * c;
    return texel;
}

static vec3s unpack(uint32_t texel)
{
    vec3s color;
    for (int c = 0; c < 3; c++)
        color.raw[c] =
            glm_pow2((float)(texel >> SGI_COOKIE_BITS * c & SGI_COOKIE_ONE) / SGI_COOKIE_ONE);
    return color;
}

static cookie_level level_of(const sgi_cookie *cookie, int32_t level)
{
    return (cookie_level){(uint32_t *)cookie->texels + cookie->first_texel[level],
                          SGI_MAX(cookie->width >> level, 1), SGI_MAX(cookie->height >> level, 1)};
}

/* ---- Making one ---- */

static void convert(const uint8_t *rgba, cookie_level to)
{
    float linear[256];
    for (int i = 0; i < 256; i++)
        linear[i] = sgi_srgb_to_linear((float)i / 255.0f);
    for (int32_t i = 0; i < to.width * to.height; i++, rgba += 4)
        to.texels[i] = pack(glms_vec3_scale(
            (vec3s){{linear[rgba[0]], linear[rgba[1]], linear[rgba[2]]}}, (float)rgba[3] / 255.0f));
}

/* How much of texel `to`, in a row of `fewer`, is covered by texel `from`, in a row of `more`. */
static float overlap(int32_t to, int32_t fewer, int32_t from, int32_t more)
{
    return (float)(SGI_MIN((to + 1) * more, (from + 1) * fewer) -
                   SGI_MAX(to * more, from * fewer)) /
           (float)more;
}

static void shrink(cookie_level from, cookie_level to)
{
    for (int32_t i = 0; i < to.width * to.height; i++) {
        int32_t column = i % to.width, row = i / to.width;
        vec3s sum = glms_vec3_zero();
        for (int32_t y = row * from.height / to.height; y * to.height < (row + 1) * from.height;
             y++)
            for (int32_t x = column * from.width / to.width;
                 x * to.width < (column + 1) * from.width; x++)
                sum = sgi_v3_madd(sum, unpack(from.texels[y * from.width + x]),
                                  overlap(column, to.width, x, from.width) *
                                      overlap(row, to.height, y, from.height));
        to.texels[i] = pack(sum);
    }
}

static sgi_cookie *make_cookie(sgi_heap *heap, const sgi_image *image)
{
    cookie_level whole = {NULL, (int32_t)image->width, (int32_t)image->height};
    sgi_cookie shape = {.width = SGI_MIN(whole.width, (int32_t)SGI_COOKIE_SIDE),
                        .height = SGI_MIN(whole.height, (int32_t)SGI_COOKIE_SIDE)};
    int32_t texels = 0;
    for (int32_t i = 0; SGI_MAX(shape.width, shape.height) >> i; i++) {
        shape.last_level = i;
        shape.first_texel[i] = texels;
        texels += SGI_MAX(shape.width >> i, 1) * SGI_MAX(shape.height >> i, 1);
    }
    sgi_cookie *cookie = sgi_alloc(heap, 1, sizeof shape + (size_t)texels * sizeof(uint32_t));
    if (!cookie)
        return NULL;
    *cookie = shape;
    bool fits = shape.width == whole.width && shape.height == whole.height;
    whole.texels =
        fits ? cookie->texels : SGI_NEW(heap, uint32_t, (size_t)image->width * image->height);
    if (!whole.texels) {
        sgi_free(heap, cookie);
        return NULL;
    }
    convert(image->data, whole);
    for (int32_t i = fits; i <= cookie->last_level; i++)
        shrink(i ? level_of(cookie, i - 1) : whole, level_of(cookie, i));
    if (!fits)
        sgi_free(heap, whole.texels);
    return cookie;
}

static uint32_t find_cookie(const sgi_cookies *cookies, uint32_t image)
{
    uint32_t i = 0;
    while (i < cookies->count && cookies->at[i]->image != image)
        i++;
    return i;
}

const sgi_cookie *sgi_cookies_get(sgi_cookies *cookies, sgi_heap *heap, uint32_t index,
                                  const sgi_image *image)
{
    uint32_t found = find_cookie(cookies, index);
    if (found < cookies->count)
        return cookies->at[found];
    sgi_cookie *cookie = sgi_array_reserve(heap, &cookies->raw, (size_t)found + 1, sizeof(void *))
                             ? make_cookie(heap, image)
                             : NULL;
    if (cookie) {
        cookie->image = index;
        cookies->at[cookies->count++] = cookie;
    }
    return cookie;
}

void sgi_cookies_forget(sgi_cookies *cookies, sgi_heap *heap, uint32_t index)
{
    uint32_t found = find_cookie(cookies, index);
    if (found == cookies->count)
        return;
    sgi_free(heap, cookies->at[found]);
    cookies->at[found] = cookies->at[--cookies->count];
}

/* ---- Reading it ---- */

/* The two texels of a row or a column around a coordinate. Returns the weight of the second. */
static float straddle(float at, sgi_wrap wrap, int32_t size, int32_t pair[2])
{
    at = glm_clamp_zo(sgi_wrapped(at, wrap)) * (float)size - 0.5f;
    int32_t low = (int32_t)floorf(at);
    bool repeats = wrap == SGI_WRAP_REPEAT;
    pair[0] = low >= 0 ? low : repeats ? size - 1 : 0;
    pair[1] = low + 1 < size ? low + 1 : repeats ? 0 : size - 1;
    return at - (float)low;
}

static vec3s read_level(cookie_level level, sgi_wrap wrap, const float uv[2])
{
    int32_t x[2], y[2];
    float across = straddle(uv[0], wrap, level.width, x);
    float down = straddle(uv[1], wrap, level.height, y);
    vec3s sum = glms_vec3_zero();
    for (int i = 0; i < 4; i++)
        sum = sgi_v3_madd(sum, unpack(level.texels[y[i / 2] * level.width + x[i % 2]]),
                          (i % 2 ? across : 1.0f - across) * (i / 2 ? down : 1.0f - down));
    return sum;
}

vec3s sgi_cookie_tint(const sgi_punctual *light, vec3s point, float footprint)
{
    const sgi_cookie *cookie = light->cookie;
    vec3s offset = glms_vec3_sub(point, sgi_v3(light->position));
    float depth = light->directional ? 1.0f
                                     : glm_max(-glms_vec3_dot(offset, sgi_v3(light->toward)),
                                               SGI_LEAST_COOKIE_DEPTH);
    float across = 0.5f / (depth * light->half_size[0]), up = 0.5f / (depth * light->half_size[1]);
    const float uv[2] = {0.5f + across * glms_vec3_dot(offset, sgi_v3(light->axes[0])),
                         0.5f - up * glms_vec3_dot(offset, sgi_v3(light->axes[1]))};
    float texels = footprint * glm_max(across * (float)cookie->width, up * (float)cookie->height);
    float lod = texels > 1.0f ? glm_min(log2f(texels), (float)cookie->last_level) : 0.0f;
    int32_t level = (int32_t)lod;
    vec3s tint = read_level(level_of(cookie, level), light->wrap, uv);
    return lod > (float)level
               ? glms_vec3_lerp(tint, read_level(level_of(cookie, level + 1), light->wrap, uv),
                                lod - (float)level)
               : tint;
}
