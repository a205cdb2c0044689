/* Finding the mirrors that a tile shows, in its visibility buffer. Each triangle is looked at once,
 * as it stands in this frame, so it may have moved, been posed or been given another material. */
#include "render/raster/list.h"
#include "render/shading/submesh.h"

enum { MOST_PIECES = UINT8_MAX, CACHE_BITS = 8, MOST_BLENDED_LAYERS = 4 };

/* The normals at a flat face's corners differ by less than this, and by less than the second from
 * that of the face. Both are in radians, and allow for normals that were stored in few bits. */
#define MOST_CURVE 0.002f
#define MOST_LEAN 0.03f

/* A mirror may be out of its place by this many pixels, and by the rounding of its coordinates. */
#define TOLERANCE_PIXELS 0.5f
#define ROUNDING (8 * FLT_EPSILON)

typedef struct known_triangle {
    uint32_t id, label;
    float reflectance;
} known_triangle;

typedef struct piece_finder {
    const sgi_pipeline *pipeline;
    sgi_mirror_tile *found;
    uint32_t layer, count;
    sgi_mirror_plane pieces[MOST_PIECES];
    known_triangle cache[1 << CACHE_BITS];
    sgi_fragment_source described; /* what `submesh` is of */
    sgi_shaded_submesh submesh;
} piece_finder;

static vec3s turned(const float columns[3][4], vec3s v)
{
    vec3s sum = glms_vec3_scale(sgi_v3(columns[0]), v.x);
    return sgi_v3_madd(sgi_v3_madd(sum, sgi_v3(columns[1]), v.y), sgi_v3(columns[2]), v.z);
}

static bool is_flat(const sgi_shaded_submesh *submesh, const uint32_t vertices[3], vec3s face)
{
    vec3s normals[3];
    for (int i = 0; submesh->normals && i < 3; i++) {
        normals[i] = sgi_unit_or(
            turned(submesh->normal_matrix, sgi_v3(submesh->normals[vertices[i]].v)), face);
        if (glms_vec3_distance2(normals[i], i ? normals[0] : face) >
            glm_pow2(i ? MOST_CURVE : MOST_LEAN))
            return false;
    }
    return true;
}

static float least_roughness(const sgi_pipeline *pipeline, const sgi_shaded_submesh *submesh,
                             uint32_t draw)
{
    uint32_t slot;
    if (sgi_draw_is_mesh(pipeline->scene, draw, &slot))
        return pipeline->meshes.slots.at[slot]
            .drawn->surfaces[submesh->index]
            .prepared.least_roughness;
    return sgi_materials_get(&pipeline->materials, submesh->material_index)->least_roughness;
}

/* False if it is no mirror. Its worth is that of one pixel, which shows it at `depth`. */
static bool describe_triangle(piece_finder *finder, uint32_t id, float depth,
                              sgi_mirror_plane *piece)
{
    const sgi_pipeline *pipeline = finder->pipeline;
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    const sgi_raster *raster = sgi_raster_scene_draws(pipeline->scene);
    const sgi_shaded_submesh *submesh = &finder->submesh;
    sgi_fragment_source source = sgi_raster_source(raster, id), last = finder->described;
    if (source.held || !raster->draws.at[source.draw].draw.states[source.submesh].polished)
        return false;
    if (source.draw != last.draw || source.submesh != last.submesh || source.back != last.back)
        sgi_submesh_describe(&finder->submesh, pipeline, &source);
    finder->described = source;

    const uint32_t *vertices = submesh->triangles[source.triangle].v;
    vec3s first = sgi_v3(submesh->positions[vertices[0]].v), edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = turned(submesh->to_camera,
                          glms_vec3_sub(sgi_v3(submesh->positions[vertices[i + 1]].v), first));
    vec3s normal = sgi_unit_or(glms_vec3_cross(edges[0], edges[1]), glms_vec3_zero());
    normal = glms_vec3_scale(normal, submesh->winding);
    if (glms_vec3_norm2(normal) == 0.0f || !is_flat(submesh, vertices, normal))
        return false;

    vec3s anchor = glms_vec3_add(turned(submesh->to_camera, first), sgi_v3(submesh->to_camera[3]));
    float radius = sqrtf(SGI_MAX(glms_vec3_norm2(edges[0]), glms_vec3_norm2(edges[1])));
    float distance = sgi_depth_to_distance(viewpoint, depth);
    float cosine = viewpoint->orthographic ? glms_vec3_dot(normal, sgi_v3(viewpoint->forward))
                                           : glms_vec3_dot(normal, anchor) / distance;
    float across =
        glms_vec3_dot(glms_vec3_abs(normal),
                      glms_vec3_add(glms_vec3_abs(anchor), glms_vec3_abs(sgi_v3(viewpoint->eye))));
    float rounding = ROUNDING * (across + distance);
    float metallic = submesh->material->metallic, away = glm_clamp_zo(1.0f + cosine);
    float fresnel = 0.04f + 0.96f * away * glm_pow2(away * away);
    *piece = (sgi_mirror_plane){
        .normal = normal,
        .anchor = anchor,
        .radius = radius,
        .thickness = rounding,
        .tolerance = TOLERANCE_PIXELS * sgi_pixel_width(viewpoint, distance) + 4.0f * rounding,
        .roughness = least_roughness(pipeline, submesh, source.draw),
        .worth = glm_lerp(fresnel * submesh->material->specular, 1.0f, metallic),
        .layer = finder->layer,
        .blurs = submesh->material->roughness > 0.0f};
    return true;
}

/* Moves the pieces that are worth most to the front, and drops the rest. */
static void keep_worthiest(piece_finder *finder)
{
    if (finder->count <= SGI_MOST_MIRRORS)
        return;
    uint8_t labels[1 + MOST_PIECES] = {0};
    sgi_mirror_plane *kept = finder->found->pieces;
    for (uint32_t i = 0; i < SGI_MOST_MIRRORS; i++) {
        uint32_t best = 0;
        for (uint32_t other = 1; other < finder->count; other++)
            best = finder->pieces[other].worth > finder->pieces[best].worth ? other : best;
        kept[i] = finder->pieces[best];
        finder->pieces[best].worth = -1.0f;
        labels[1 + best] = (uint8_t)(1 + i);
    }
    finder->count = SGI_MOST_MIRRORS;
    memcpy(finder->pieces, kept, SGI_MOST_MIRRORS * sizeof *kept);
    memset(finder->cache, 0xff, sizeof finder->cache);
    for (uint32_t i = 0; i < SGI_TILE_PIXELS; i++)
        finder->found->labels[i] = labels[finder->found->labels[i]];
}

static known_triangle label_triangle(piece_finder *finder, uint32_t id, float depth)
{
    sgi_mirror_plane added;
    if (!describe_triangle(finder, id, depth, &added))
        return (known_triangle){id, 0, 0.0f};
    for (uint32_t label = finder->count; label > 0; label--) {
        sgi_mirror_plane *piece = &finder->pieces[label - 1];
        float distance = sgi_mirror_distance(piece, &added);
        if (distance > SGI_MIN(piece->tolerance, added.tolerance))
            continue;
        piece->thickness = SGI_MAX(piece->thickness, distance);
        piece->radius =
            SGI_MAX(piece->radius, glms_vec3_distance(piece->anchor, added.anchor) + added.radius);
        piece->roughness = SGI_MIN(piece->roughness, added.roughness);
        piece->blurs |= added.blurs;
        return (known_triangle){id, label, added.worth};
    }
    if (finder->count == MOST_PIECES)
        keep_worthiest(finder);
    finder->pieces[finder->count] = added;
    finder->pieces[finder->count].worth = 0.0f;
    return (known_triangle){id, ++finder->count, added.worth};
}

/* Pixels that have a label already keep it. */
static void label_block(piece_finder *finder, const sgi_layer_buffer *layer, uint32_t block)
{
    const uint32_t first = block * SGI_BLOCK_PIXELS, *ids = layer->ids + first;
    uint8_t *labels = finder->found->labels + first;
    bool is_plain = finder->layer == SGI_MIRRORS_SOLID &&
                    memcmp(ids, ids + 1, (SGI_BLOCK_PIXELS - 1) * sizeof *ids) == 0;
    for (uint32_t i = 0; i < (is_plain ? 1 : SGI_BLOCK_PIXELS); i++) {
        if (ids[i] == SGI_NONE || labels[i])
            continue;
        known_triangle *known = &finder->cache[ids[i] * 0x9e3779b1u >> (32 - CACHE_BITS)];
        if (known->id != ids[i])
            *known = label_triangle(finder, ids[i], layer->depth[first + i]);
        if (!known->label)
            continue;
        labels[i] = (uint8_t)known->label;
        finder->pieces[known->label - 1].worth +=
            known->reflectance * (is_plain ? SGI_BLOCK_PIXELS : 1);
    }
    if (is_plain)
        memset(labels, labels[0], SGI_BLOCK_PIXELS);
}

static void find_pieces(const sgi_pipeline *pipeline, sgi_tile *tile, uint32_t layer,
                        sgi_mirror_tile *found)
{
    piece_finder finder;
    finder.pipeline = pipeline;
    finder.found = found;
    finder.layer = layer;
    finder.count = 0;
    finder.described = (sgi_fragment_source){.draw = SGI_NONE};
    memset(finder.cache, 0xff, sizeof finder.cache);
    memset(found->labels, 0, sizeof found->labels);
    if (layer == SGI_MIRRORS_SOLID) {
        for (uint32_t y = 0; y < tile->height; y += SGI_BLOCK_SIZE)
            for (uint32_t x = 0; x < tile->width; x += SGI_BLOCK_SIZE)
                label_block(&finder, &tile->solid, sgi_tile_index(x, y) / SGI_BLOCK_PIXELS);
    } else {
        const sgi_raster *raster = sgi_raster_scene_draws(pipeline->scene);
        for (int depth = 0; depth < MOST_BLENDED_LAYERS && sgi_raster_next_layer(raster, tile);
             depth++)
            for (uint32_t i = 0; i < tile->blended_block_count; i++)
                label_block(&finder, &tile->blended, tile->blended_blocks[i]);
        sgi_raster_rewind_layers(tile);
    }
    keep_worthiest(&finder);
    found->piece_count = finder.count;
    memcpy(found->pieces, finder.pieces, finder.count * sizeof *finder.pieces);
}

bool sgi_mirrors_put_off(const sgi_pipeline *pipeline, sgi_worker *worker, uint32_t index)
{
    const sgi_mirrors *mirrors = &pipeline->mirrors;
    if (!mirrors->enabled)
        return false;
    uint32_t triangles = worker->tile->triangles;
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++) {
        if (!mirrors->layers[layer].tiles.count)
            continue;
        sgi_mirrors_erase_tile(mirrors, layer, index);
        if (worker->tile->met_polished)
            find_pieces(pipeline, worker->tile, layer, &mirrors->layers[layer].tiles.at[index]);
    }
    worker->tile->triangles = triangles;
    return sgi_mirrors_hold_back(mirrors, index);
}
