/* Every query finds the points that it is about, and runs the kernel that shades a frame's pixels.
 */
#include "lighting/body_queries.h"

#include "format/bilinear.h"
#include "format/texel.h"
#include "lighting/level/layers.h"
#include "lighting/probes/kernels.h"
#include "lighting/probes/sh.h"

enum { BLOCK_SIDE = 8 }; /* of texels, which are mostly near one another */

typedef struct query {
    sgi_proxy_points points;
    sgi_proxy_light light;
    float irradiance[3][SGI_PROXY_POINTS];
    size_t items[SGI_PROXY_POINTS]; /* what each point is to the caller */
} query;

static void add_point(query *work, vec3s position, vec3s normal, vec3s irradiance, size_t item)
{
    for (int c = 0; c < 3; c++)
        work->irradiance[c][work->points.count] = irradiance.raw[c];
    work->items[work->points.count] = item;
    sgi_proxy_points_add(&work->points, position.raw, normal.raw, SGI_NONE);
}

static vec3s irradiance_at(const query *work, uint32_t point)
{
    return (vec3s){
        {work->irradiance[0][point], work->irradiance[1][point], work->irradiance[2][point]}};
}

/* False if it changes nothing. */
static bool run(const sgi_runtime *runtime, query *work)
{
    const sgi_body_lighter *lighter = &runtime->lighter;
    if (!work->points.count ||
        !lighter->kernels->gather(&lighter->published, sgi_all_proxies(&lighter->published),
                                  &work->points, &work->light))
        return false;
    lighter->kernels->apply(&work->light, work->points.count, work->irradiance);
    return true;
}

/* ---- Probes ---- */

/* The corners of an icosahedron, over which a sum integrates any product of two L2 harmonics. */
enum { NORMALS = 12 };

static vec3s normal_of(uint32_t corner)
{
    vec3s normal = glms_vec3_zero();
    normal.raw[corner % 3] = corner / 3 % 2 ? 0.52573111f : -0.52573111f;
    normal.raw[(corner + 1) % 3] = corner / 6 ? 0.85065081f : -0.85065081f;
    return normal;
}

void sgi_bodies_add_to_probe(const sgi_runtime *runtime, const float position[3], uint32_t owner,
                             sgi_probe *probe)
{
    const sgi_proxy_set *set = &runtime->lighter.published;
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, sgi_v3(position));
    if (!set->active ||
        !runtime->lighter.kernels->select(set, sgi_all_proxies(set), &(uint32_t){0}, &box,
                                          SGI_LEAST_BODY_SHARE, &(uint32_t){0}, 1))
        return;
    query work;
    vec3s before[NORMALS];
    sgi_proxy_points_start(&work.points, SGI_LEAST_BODY_SHARE);
    work.points.in_air = true;
    for (uint32_t i = 0; i < NORMALS; i++) {
        sgi_sh_evaluate(&probe->sh, normal_of(i).raw, before[i].raw);
        add_point(&work, sgi_v3(position), normal_of(i), before[i], i);
        work.points.owner[i] = owner;
    }
    if (!run(runtime, &work))
        return;
    sgi_sh change = {{0}};
    for (uint32_t i = 0; i < NORMALS; i++)
        sgi_sh_add(&change, normal_of(i), glms_vec3_sub(irradiance_at(&work, i), before[i]));
    for (int c = 0; c < 27; c++)
        probe->sh.c[c] += change.c[c] * (4.0f / NORMALS) / SGI_SH_COSINE[c % 9];
    if (!runtime->state.world.settings.no_probe_dering)
        SGI_KERNEL_PICK(runtime->state.isa, sgi_dering_probes)(probe, 1);
}

/* ---- Lightmaps ---- */

static vec3s normal_at(const sgi_texel_place *place)
{
    return (vec3s){{place->normal[0], place->normal[1], place->normal[2]}};
}

/* False if the point has no lightmap. */
static bool locate(const sgi_runtime *runtime, const sgi_surface_point *point, vec3s *position,
                   vec3s *normal)
{
    const sgi_level *level = runtime->state.world.level;
    const bool realtime = sgi_places_are_realtime(level);
    if (point->renderer >= level->renderers.count)
        return false;
    const sgi_renderer_lighting *lighting = &level->lighting.at[point->renderer];
    const sgi_placement *sides = realtime ? lighting->realtime : lighting->baked;
    const sgi_placement *side = sgi_placement_of(sides, point->back);
    if (side->lightmap == SGI_NONE)
        return false;
    const sgi_page *page =
        (realtime ? level->realtime.pages.at : level->baked.pages.at) + side->lightmap;
    sgi_bilinear fetch =
        sgi_bilinear_at(page->width, page->height, page->first_texel,
                        sgi_place_in_page(page, side, realtime ? point->uv2 : point->uv1));
    float total = 0.0f;
    *position = *normal = glms_vec3_zero();
    for (int i = 0; i < 4; i++) {
        const sgi_texel_place *place = &runtime->places.at[fetch.texels[i]];
        float weight = place->nearness ? fetch.weights[i] : 0.0f;
        total += weight;
        *position = glms_vec3_lerp(*position, sgi_v3(place->position), weight / (total + FLT_MIN));
        *normal =
            sgi_v3_madd(*normal, normal_at(place), point->back && side == sides ? -weight : weight);
    }
    *normal = sgi_unit_or(sgi_v3(point->normal), sgi_unit_or(*normal, glms_vec3_zero()));
    return total > 0.0f;
}

void sgi_bodies_add_to_samples(const sgi_runtime *runtime, const sgi_surface_point *points,
                               size_t count, sgi_surface_light *results)
{
    query work;
    for (size_t next = 0; next < count && runtime->lighter.published.active;) {
        sgi_proxy_points_start(&work.points, SGI_LEAST_BODY_SHARE);
        for (; next < count && work.points.count < SGI_PROXY_POINTS; next++) {
            vec3s position, normal;
            if (locate(runtime, &points[next], &position, &normal))
                add_point(&work, position, normal, sgi_v3(results[next].irradiance), next);
        }
        for (uint32_t i = 0, changed = run(runtime, &work); changed && i < work.points.count; i++)
            sgi_v3_store(results[work.items[i]].irradiance, irradiance_at(&work, i));
    }
}

static vec3s baked_under(const sgi_runtime *runtime, size_t texel)
{
    const uint32_t *baked = runtime->places.baked_texels;
    return baked ? sgi_texel_irradiance(runtime->published.light.baked[baked[texel]])
                 : glms_vec3_zero();
}

/* Its items are the texels of the page. */
static void list_block(const sgi_runtime *runtime, const sgi_page *page, uint32_t left,
                       uint32_t top, query *work)
{
    sgi_proxy_points_start(&work->points, SGI_LEAST_BODY_SHARE);
    for (uint32_t y = top; y < SGI_MIN(top + BLOCK_SIDE, page->height); y++)
        for (uint32_t x = left; x < SGI_MIN(left + BLOCK_SIDE, page->width); x++) {
            size_t item = (size_t)y * page->width + x, texel = page->first_texel + item;
            const sgi_texel_place *place = &runtime->places.at[texel];
            vec3s own = sgi_texel_irradiance(runtime->published.light.texels[texel]);
            if (place->nearness)
                add_point(work, sgi_v3(place->position), glms_vec3_normalize(normal_at(place)),
                          glms_vec3_add(own, baked_under(runtime, texel)), item);
        }
}

void sgi_bodies_add_to_lightmap(const sgi_runtime *runtime, uint32_t page, sgi_layer layer,
                                const sgi_pixels *pixels)
{
    const sgi_level *level = runtime->state.world.level;
    const sgi_layers layers = sgi_layers_realtime(level, runtime->published.light.texels, page);
    const float adds = layer == SGI_LAYER_IRRADIANCE ? 1.0f : 0.0f;
    query work;
    for (uint32_t top = 0; top < layers.height && runtime->lighter.published.active;
         top += BLOCK_SIDE)
        for (uint32_t left = 0; left < layers.width; left += BLOCK_SIDE) {
            list_block(runtime, &level->realtime.pages.at[page], left, top, &work);
            for (uint32_t i = 0, changed = run(runtime, &work); changed && i < work.points.count;
                 i++) {
                sgi_float4 value = sgi_layers_read(&layers, layer, work.items[i]);
                value.v[3] = work.light.covered[i];
                for (int c = 0; c < 3; c++)
                    value.v[c] = value.v[c] * value.v[3] + adds * work.light.added[c][i];
                sgi_layers_put(pixels, layers.width, work.items[i], value);
            }
        }
}
