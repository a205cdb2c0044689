/* The BRDF and the texture filter against their formulas in double precision, in the lanes that
 * every CPU of its kind has: SSE2 or NEON. These need no baker, so they also run on ARM. */
#include "render/textures/packed_texture.h"
#include "shaders_c/brdf.h"
#include "shaders_c/texture.h"
#include "support/check.h"

/* ---- The BRDF ---- */

/* Above the plane z = 0. */
static void random_direction(sgi_random *random, float direction[3])
{
    float z = sgi_random_between(random, 0.05f, 1), angle = sgi_random_between(random, 0, 6.28f);
    direction[0] = sqrtf(1 - z * z) * cosf(angle);
    direction[1] = sqrtf(1 - z * z) * sinf(angle);
    direction[2] = z;
}

static double smith_lambda(double cosine, double alpha2)
{
    return 0.5 * (sqrt(1 + alpha2 * (1 / (cosine * cosine) - 1)) - 1);
}

/* D G F / (4 n.l n.v), for the normal (0, 0, 1). */
static double microfacet_brdf(double f0, double roughness, const float view[3],
                              const float light[3])
{
    double x = (double)view[0] + light[0], y = (double)view[1] + light[1],
           z = (double)view[2] + light[2];
    double alpha2 = pow(roughness, 4), length = sqrt(x * x + y * y + z * z);
    double n_dot_h = z / length, v_dot_h = length / 2;
    double d = alpha2 / (M_PI * pow(n_dot_h * n_dot_h * (alpha2 - 1) + 1, 2));
    double g = 1 / (1 + smith_lambda(view[2], alpha2) + smith_lambda(light[2], alpha2));
    return d * g * (f0 + (1 - f0) * pow(1 - v_dot_h, 5)) / (4 * view[2] * light[2]);
}

static void the_brdf_is_lambert_plus_ggx(void **state)
{
    (void)state;
    sgi_random random = {1};
    const float normal[3] = {0, 0, 1}, color[3] = {0.9f, 0.4f, 0.05f};
    for (int i = 0; i < 2000; i++) {
        float view[3], light[3];
        random_direction(&random, view);
        random_direction(&random, light);
        if (i % 4 == 0) /* in the highlight */
            memcpy(light, (float[]){-view[0], -view[1], view[2]}, sizeof light);
        vfloat metallic = {0}, roughness = {0};
        for (int lane = 0; lane < LANES; lane++) {
            metallic[lane] = (float)lane / (LANES - 1);
            roughness[lane] = sgi_random_between(&random, MIN_ROUGHNESS, 1);
        }
        vreflectance surface =
            reflectance_of(vsplat3(color), metallic, roughness, 1, vsplat(view[2]));
        vvec3 value =
            brdf(&surface, specular_lobe(&surface, vsplat3(normal), vsplat3(view), vsplat3(light)));
        const vfloat channels[3] = {value.x, value.y, value.z};
        const vfloat reflected[3] = {surface.specular_albedo.x, surface.specular_albedo.y,
                                     surface.specular_albedo.z};
        for (int k = 0; k < 3 * LANES; k++) {
            double metal = metallic[k / 3], base = color[k % 3], rough = roughness[k / 3];
            double gained = surface.f90[k / 3] - (1 - metal);
            double expected = fmin(base * (1 - metal), 1 - reflected[k % 3][k / 3]) / M_PI +
                              (1 - metal) * microfacet_brdf(0.04, rough, view, light) +
                              gained * microfacet_brdf(base, rough, view, light);
            assert_true(metal > 0 ? gained > 0.995 * metal : gained == 0);
            assert_near(channels[k % 3][k / 3], expected, 0.005 * expected);
        }
    }
}

/* The BRDF times the cosine, summed over lights in all directions. They are placed by their half
 * vectors, which crowd about the normal as the lobe does. */
static double reflected_share(float metallic, float roughness, float cosine)
{
    enum { RINGS = 96, TURNS = 64 };
    const float normal[3] = {0, 0, 1}, view[3] = {sqrtf(1 - cosine * cosine), 0, cosine};
    vreflectance white =
        reflectance_of(vgrey3(vsplat(1)), vsplat(metallic), vsplat(roughness), 1, vsplat(cosine));
    double sum = M_PI * white.diffuse.x[0], alpha = roughness * roughness;
    white.diffuse = vgrey3(vsplat(0));
    for (int i = 0; i < RINGS * TURNS; i++) {
        double ring = (floor((double)i / TURNS) + 0.5) / RINGS,
               turn = M_PI * (i % TURNS + 0.5) / TURNS;
        double slope = tan(M_PI_2 * ring), tilt = atan(alpha * slope);
        double step = M_PI_2 / RINGS * alpha * (1 + slope * slope) * cos(tilt) * cos(tilt);
        double half[3] = {sin(tilt) * cos(turn), sin(tilt) * sin(turn), cos(tilt)};
        double v_dot_h = half[0] * view[0] + half[2] * view[2];
        float light[3];
        for (int c = 0; c < 3; c++)
            light[c] = (float)(2 * v_dot_h * half[c] - view[c]);
        vlobe lobe = specular_lobe(&white, vsplat3(normal), vsplat3(view), vsplat3(light));
        if (light[2] > 0)
            sum += brdf(&white, lobe).x[0] * light[2] * 4 * v_dot_h * sin(tilt) * step * 2 * M_PI /
                   TURNS;
    }
    return sum;
}

static void white_surfaces_reflect_what_they_receive(void **state)
{
    (void)state;
    sgi_random random = {2};
    for (int i = 0; i < 90; i++) {
        float roughness = i < 9 ? 1 : sgi_random_between(&random, MIN_ROUGHNESS, 1);
        float cosine = sgi_random_between(&random, 0.05f, 1), metallic = (float)(i % 3) / 2;
        assert_near(reflected_share(metallic, roughness, cosine), 1, 0.025);
        vreflectance white = reflectance_of(vgrey3(vsplat(1)), vsplat(metallic), vsplat(roughness),
                                            1, vsplat(cosine));
        assert_near(M_PI * white.diffuse.x[0] + white.specular_albedo.x[0], 1, 0.001);
    }
}

/* ---- The texture filter ---- */

/* Wider than a page. The red of the occlusion map is stored as it is. */
enum { WIDTH = 20, HEIGHT = 6 };

static uint32_t pixel_at(uint32_t x, uint32_t y)
{
    return sgi_hash(y * WIDTH + x);
}

static sgi_packed_texture pack(sgi_heap *heap, sgi_wrap wrap, sgi_filter filter)
{
    uint32_t pixels[HEIGHT * WIDTH];
    for (uint32_t i = 0; i < HEIGHT * WIDTH; i++)
        pixels[i] = pixel_at(i % WIDTH, i / WIDTH);
    sgi_image_record images[2] = {[1] = {WIDTH, HEIGHT, {0, sizeof pixels}}};
    sgi_level level = {0};
    level.appearance.images.at = images;
    level.appearance.images.count = 2;
    level.appearance.image_bytes.at = (uint8_t *)pixels;
    sgi_packed_texture packed = {
        .contents = {.images = {[SGI_MAP_BASE_COLOR] = 1, [SGI_MAP_OCCLUSION] = 1},
                     .wrap = {wrap, wrap},
                     .filter = filter}};
    assert_ok(sgi_packed_texture_build(&packed, &(sgi_world){.level = &level}, 1, heap, &error));
    return packed;
}

static vchannels sample(const sgi_packed_texture *packed, vfloat u, vfloat v, float lod)
{
    vtexture_point point = texture_locate(packed, u, v, vsplat(lod));
    vtap first, second;
    texture_tap(packed, &point, false, &first);
    texture_tap(packed, &point, true, &second);
    if (packed->contents.filter == SGI_FILTER_NEAREST)
        texture_harden(&point, &first);
    return channels_sum(texture_read(packed, &first), texture_read(packed, &second));
}

/* As the OpenGL specification wraps a texel's index. */
static uint32_t wrap_index(int index, int size, sgi_wrap wrap)
{
    int twice = (index % (2 * size) + 2 * size) % (2 * size);
    if (wrap == SGI_WRAP_CLAMP)
        return (uint32_t)SGI_MIN(SGI_MAX(index, 0), size - 1);
    return (uint32_t)(wrap == SGI_WRAP_REPEAT || twice < size ? twice % size
                                                              : 2 * size - 1 - twice);
}

/* From 0 to 1, of a level whose texels are the means of `side` by `side` pixels. */
static double bilinear(double u, double v, int side, int channel, sgi_wrap wrap)
{
    int width = WIDTH / side, height = HEIGHT / side;
    double x = u * width - 0.5, y = v * height - 0.5, sum = 0;
    for (int row = (int)floor(y); row <= (int)floor(y) + 1; row++)
        for (int column = (int)floor(x); column <= (int)floor(x) + 1; column++)
            for (int i = 0; i < side * side; i++) {
                uint32_t pixel = pixel_at(wrap_index(column, width, wrap) * side + i % side,
                                          wrap_index(row, height, wrap) * side + i / side);
                sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) * (pixel >> 8 * channel & 255);
            }
    return sum / (255 * side * side);
}

static vfloat random_coordinates(sgi_random *random)
{
    vfloat u = {0};
    for (int lane = 0; lane < LANES; lane++)
        u[lane] = sgi_random_between(random, -2, 3);
    return u;
}

static void the_filter_is_trilinear_in_every_wrap_mode(void **state)
{
    (void)state;
    const double tolerance = 2.0 / 255; /* weights and mip levels have 8 bits */
    sgi_random random = {2};
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    for (sgi_wrap wrap = SGI_WRAP_REPEAT; wrap <= SGI_WRAP_MIRROR; wrap++) {
        sgi_packed_texture packed = pack(&heap, wrap, SGI_FILTER_LINEAR);
        for (int i = 0; i < 600; i++) {
            float lod = 0.5f * (float)(i % 3);
            vfloat u = random_coordinates(&random), v = random_coordinates(&random);
            vchannels texel = sample(&packed, u, v, lod);
            for (int lane = 0; lane < LANES; lane++) {
                double expected = (1 - lod) * bilinear(u[lane], v[lane], 1, 0, wrap) +
                                  lod * bilinear(u[lane], v[lane], 2, 0, wrap);
                assert_near(channel_unit(&texel, SGI_PACKED_ALPHA)[lane], expected, tolerance);
                for (int c = 0; c < 3 && lod == 0; c++)
                    assert_near(channel_unit(&texel, SGI_PACKED_COLOR + c)[lane],
                                bilinear(u[lane], v[lane], 1, c, wrap), tolerance);
            }
        }
    }
    sgi_heap_clear(&heap);
}

static void the_nearest_filter_gives_one_texel_until_it_minifies(void **state)
{
    (void)state;
    sgi_random random = {3};
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    for (sgi_wrap wrap = SGI_WRAP_REPEAT; wrap <= SGI_WRAP_MIRROR; wrap++) {
        sgi_packed_texture packed = pack(&heap, wrap, SGI_FILTER_NEAREST);
        for (int i = 0; i < 300; i++) {
            vfloat u = random_coordinates(&random), v = random_coordinates(&random);
            vchannels near = sample(&packed, u, v, -3), far = sample(&packed, u, v, 1);
            for (int lane = 0; lane < LANES; lane++) {
                double x = (double)u[lane] * WIDTH, y = (double)v[lane] * HEIGHT;
                uint32_t pixel = pixel_at(wrap_index((int)floor(x), WIDTH, wrap),
                                          wrap_index((int)floor(y), HEIGHT, wrap));
                if (fmin(fabs(remainder(x, 1)), fabs(remainder(y, 1))) > 1.0 / 256)
                    assert_near(255 * channel_unit(&near, SGI_PACKED_ALPHA)[lane], pixel & 255,
                                0.05);
                assert_near(channel_unit(&far, SGI_PACKED_ALPHA)[lane],
                            bilinear(u[lane], v[lane], 2, 0, wrap), 2.0 / 255);
            }
        }
    }
    sgi_heap_clear(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_brdf_is_lambert_plus_ggx),
        cmocka_unit_test(white_surfaces_reflect_what_they_receive),
        cmocka_unit_test(the_filter_is_trilinear_in_every_wrap_mode),
        cmocka_unit_test(the_nearest_filter_gives_one_texel_until_it_minifies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
