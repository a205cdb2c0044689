/* Rays run along the top of a decal's box, from its centre to points round its edge. A static face
 * that one meets is a wall if every point beyond its plane is cut off. So a table's leg hides none
 * of the decal, and a decal passes through a doorway. */
#include "render/effects/walls.h"

#include "base/random.h"
#include "render/raster/depth.h"
#include "render/raster/ray.h"

enum {
    SIDE_RAYS = 4,
    RAYS = 4 * SIDE_RAYS,
    WAYS = 8 /* places in the table where a box may be */
};

typedef struct spoke {
    vec3s end; /* from the decal's centre */
    bool blocked;
    sgi_float4 plane; /* of what blocks it */
} spoke;

static float height_over(const sgi_float4 *plane, vec3s point)
{
    return glms_vec3_dot(sgi_v3(plane->v), point) + plane->v[3];
}

static spoke cast_spoke(const sgi_raster *raster, const sgi_decal_box *box, int index)
{
    int side = index / SIDE_RAYS;
    float sign = side < 2 ? 1.0f : -1.0f;
    float along =
        (2.0f * (float)(index % SIDE_RAYS) / SIDE_RAYS - 1.0f) * (side % 2 ? -sign : sign);
    vec3s lift = sgi_v3(box->halves[2]);
    vec3s way = sgi_v3_madd(glms_vec3_scale(sgi_v3(box->halves[side % 2]), sign),
                            sgi_v3(box->halves[1 - side % 2]), along);
    vec3s direction = sgi_unit_or(way, (vec3s){{1.0f, 0.0f, 0.0f}});
    sgi_raster_ray ray = {.static_only = true};
    sgi_v3_store(ray.origin, glms_vec3_add(sgi_v3(box->centre), lift));
    sgi_v3_store(ray.direction, direction);
    sgi_raster_hit hit = {.distance = glms_vec3_dot(way, direction)};
    sgi_raster_cast_fn *cast = SGI_KERNEL_PICK(sgi_raster_isa(raster), sgi_raster_cast);
    spoke found = {.end = glms_vec3_add(lift, way), .blocked = cast(raster, &ray, &hit)};
    if (found.blocked) {
        vec3s normal = sgi_unit_or(sgi_v3(hit.normal), glms_vec3_negate(direction));
        sgi_v3_store(found.plane.v, normal);
        found.plane.v[3] = -glms_vec3_dot(normal, sgi_v3_madd(lift, direction, hit.distance));
    }
    return found;
}

static sgi_decal_walls find_walls(const sgi_raster *raster, const sgi_decal_box *box)
{
    spoke spokes[RAYS];
    for (int i = 0; i < RAYS; i++)
        spokes[i] = cast_spoke(raster, box, i);
    vec3s normal = sgi_unit_or(sgi_v3(box->halves[2]), glms_vec3_zero());
    sgi_decal_walls walls = {0};
    for (const spoke *met = spokes; met < spokes + RAYS && walls.count < SGI_DECAL_WALLS; met++) {
        bool is_new_wall = met->blocked && fabsf(glms_vec3_dot(sgi_v3(met->plane.v), normal)) <
                                               SGI_DECAL_LEAST_COSINE;
        for (uint32_t i = 0; i < walls.count; i++)
            is_new_wall &= height_over(&walls.planes[i], met->end) > 0.0f;
        for (const spoke *other = spokes; other < spokes + RAYS; other++)
            is_new_wall &= other->blocked || height_over(&met->plane, other->end) >= 0.0f;
        if (is_new_wall)
            walls.planes[walls.count++] = met->plane;
    }
    return walls;
}

bool sgi_wall_cache_begin(sgi_wall_cache *cache, sgi_heap *heap, const sgi_raster *raster,
                          uint32_t decals)
{
    uint64_t revision = sgi_raster_casters(raster, SGI_CASTERS_STATIC)->revision;
    uint32_t least = decals ? 2 * decals + WAYS : 0;
    cache->frame++;
    if (revision == cache->revision && cache->table.count >= least)
        return true;
    /* It is emptied, and takes all its room so that a growing count seldom empties it again. */
    cache->table.count = 0;
    cache->revision = revision;
    return SGI_RESERVE(heap, cache->table, least) &&
           SGI_RESIZE(heap, cache->table, cache->table.capacity);
}

sgi_decal_walls sgi_walls_of(sgi_wall_cache *cache, const sgi_raster *raster,
                             const sgi_decal_box *box)
{
    uint32_t words[sizeof *box / sizeof(uint32_t)], hash = 0;
    memcpy(words, box, sizeof words);
    for (size_t i = 0; i < SGI_COUNT_OF(words); i++)
        hash = sgi_hash((uint64_t)hash << 32 | words[i]);
    sgi_known_walls *first = cache->table.at + hash % (cache->table.count - WAYS), *oldest = first;
    for (sgi_known_walls *known = first; known < first + WAYS; known++) {
        if (known->frame && memcmp((const void *)&known->box, words, sizeof words) == 0) {
            known->frame = cache->frame;
            return known->walls;
        }
        oldest = known->frame < oldest->frame ? known : oldest;
    }
    *oldest = (sgi_known_walls){*box, cache->frame, find_walls(raster, box)};
    return oldest->walls;
}
