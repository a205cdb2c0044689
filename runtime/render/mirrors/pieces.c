/* Finding the mirrors that a tile shows, in its visibility buffer. Each triangle is looked at once,
 * as it stands in this frame, so it may have moved, been posed or been given another material. */
#include "render/raster/list.h"
#include "render/shading/submesh.h"

enum { MOST_PIECES = UINT8_MAX, CACHE_BITS = 8, KNOWN_MESHLETS = 64, MOST_BLENDED_LAYERS = 4 };

/* Radians by which a flat face's normals may lean from that of its plane. */
#define MOST_LEAN 0.03f

/* A mirror may be out of its place by this many pixels, and by the rounding of its coordinates. */
#define TOLERANCE_PIXELS 0.5f
#define ROUNDING (8 * FLT_EPSILON)

/* A tile waits for its mirrors if their whole triangles are worth this share of a view. */
#define PROMISING 0.25f

typedef struct known_meshlet {
    uint32_t number;
    uint64_t polished;
} known_meshlet;

typedef struct known_triangle {
    uint32_t id, label;
    float reflectance;
} known_triangle;

typedef struct piece_finder {
    const sgi_pipeline *pipeline;
    sgi_mirror_tile *found;
    uint32_t layer, count;
    float promise; /* the most that a triangle is worth, with what is hidden or in other tiles */
    sgi_mirror_piece pieces[MOST_PIECES];
    known_meshlet meshlets[KNOWN_MESHLETS];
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
            glm_pow2(i ? SGI_FLAT_CURVE : MOST_LEAN))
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

/* About the most that a pixel shows of its image. */
static float reflectance_of(const sgi_shaded_submesh *submesh, float roughness, float cosine,
                            uint32_t layer)
{
    const sgi_material *material = submesh->material;
    float away = glm_clamp_zo(1.0f - cosine),
          fresnel = 0.04f + 0.96f * away * glm_pow2(away * away);
    float polish = glm_clamp_zo((SGI_POLISHED_ROUGHNESS - roughness) /
                                (SGI_POLISHED_ROUGHNESS - SGI_MIRROR_FADE_ROUGHNESS));
    return glm_lerp(fresnel * material->specular, 1.0f, material->metallic) * polish *
           (layer == SGI_MIRRORS_BLENDED ? submesh->base_color[3] : 1.0f);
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
    if (source.draw != last.draw || source.submesh != last.submesh || source.back != last.back)
        sgi_submesh_describe(&finder->submesh, pipeline, &source);
    finder->described = source;

    const uint32_t *vertices = submesh->triangles[source.triangle].v;
    vec3s first = sgi_v3(submesh->positions[vertices[0]].v), edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = turned(submesh->to_camera,
                          glms_vec3_sub(sgi_v3(submesh->positions[vertices[i + 1]].v), first));
    vec3s cross = glms_vec3_cross(edges[0], edges[1]);
    vec3s normal = glms_vec3_scale(sgi_unit_or(cross, glms_vec3_zero()), submesh->winding);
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
    float pixel = sgi_pixel_width(viewpoint, distance);
    float smoothest = least_roughness(pipeline, submesh, source.draw);
    *piece =
        (sgi_mirror_plane){.normal = normal,
                           .anchor = anchor,
                           .radius = radius,
                           .thickness = rounding,
                           .tolerance = TOLERANCE_PIXELS * pixel + 4.0f * rounding,
                           .smoothest = smoothest,
                           .roughest = submesh->material->roughness,
                           .worth = reflectance_of(submesh, smoothest, -cosine, finder->layer),
                           .layer = finder->layer,
                           .traits = (submesh->material->metallic > 0.0f ? SGI_MIRROR_METAL : 0u) |
                                     (submesh->bumped ? 0u : SGI_MIRROR_UNBUMPED)};
    float pixels = 0.5f * glms_vec3_norm(cross) * fabsf(cosine) / (pixel * pixel);
    finder->promise = fmaxf(finder->promise, piece->worth * pixels);
    return true;
}

/* Moves the pieces that are worth most to the front, and drops the rest. */
static void keep_worthiest(piece_finder *finder)
{
    if (finder->count <= SGI_MOST_MIRRORS)
        return;
    uint8_t labels[1 + MOST_PIECES] = {0};
    sgi_mirror_piece *kept = finder->found->pieces;
    for (uint32_t i = 0; i < SGI_MOST_MIRRORS; i++) {
        uint32_t best = 0;
        for (uint32_t other = 1; other < finder->count; other++)
            best =
                finder->pieces[other].plane.worth > finder->pieces[best].plane.worth ? other : best;
        kept[i] = finder->pieces[best];
        finder->pieces[best].plane.worth = -1.0f;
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
        sgi_mirror_plane *plane = &finder->pieces[label - 1].plane;
        float distance = sgi_mirror_distance(plane, &added);
        if (distance > SGI_MIN(plane->tolerance, added.tolerance))
            continue;
        sgi_mirror_absorb(plane, &added, distance);
        plane->radius =
            SGI_MAX(plane->radius, glms_vec3_distance(plane->anchor, added.anchor) + added.radius);
        return (known_triangle){id, label, added.worth};
    }
    if (finder->count == MOST_PIECES)
        keep_worthiest(finder);
    finder->pieces[finder->count] = (sgi_mirror_piece){.plane = added};
    finder->pieces[finder->count].plane.worth = 0.0f;
    return (known_triangle){id, ++finder->count, added.worth};
}

static bool is_polished(piece_finder *finder, uint32_t id)
{
    const uint32_t number = id >> SGI_ID_MESHLET_SHIFT;
    known_meshlet *known = &finder->meshlets[number % KNOWN_MESHLETS];
    if (known->number != number)
        *known = (known_meshlet){number, sgi_raster_polished_triangles(
                                             sgi_raster_scene_draws(finder->pipeline->scene), id)};
    return known->polished >> (id >> 1) % SGI_MESHLET_TRIANGLES & 1;
}

/* Pixels that have a label already keep it. */
static void label_block(piece_finder *finder, const sgi_layer_buffer *layer, uint32_t block)
{
    const uint32_t first = block * SGI_BLOCK_PIXELS, *ids = layer->ids + first;
    uint8_t *labels = finder->found->labels + first;
    uint32_t differences = finder->layer == SGI_MIRRORS_BLENDED;
    for (uint32_t i = 0; i < SGI_BLOCK_PIXELS; i++)
        differences |= ids[i] ^ ids[0];
    const float pixels = differences ? 1.0f : SGI_BLOCK_PIXELS;
    for (uint32_t i = 0; i < (differences ? SGI_BLOCK_PIXELS : 1); i++) {
        if (ids[i] == SGI_NONE || labels[i] || !is_polished(finder, ids[i]))
            continue;
        known_triangle *known = &finder->cache[ids[i] * 0x9e3779b1u >> (32 - CACHE_BITS)];
        if (known->id != ids[i])
            *known = label_triangle(finder, ids[i], layer->depth[first + i]);
        if (!known->label)
            continue;
        labels[i] = (uint8_t)known->label;
        sgi_mirror_piece *piece = &finder->pieces[known->label - 1];
        piece->plane.pixels += pixels;
        piece->plane.worth += pixels * known->reflectance;
        piece->columns |= 1u << block % SGI_TILE_BLOCKS;
        piece->rows |= 1u << block / SGI_TILE_BLOCKS;
    }
    if (!differences)
        memset(labels, labels[0], SGI_BLOCK_PIXELS);
}

static void label_solid(piece_finder *finder, const sgi_tile *tile)
{
    for (uint32_t row = 0; row < SGI_TILE_BLOCKS; row++)
        for (uint32_t left = tile->polished[SGI_MIRRORS_SOLID][row]; left; left &= left - 1)
            label_block(finder, &tile->solid,
                        row * SGI_TILE_BLOCKS + (uint32_t)__builtin_ctz(left));
}

static void label_blended(piece_finder *finder, sgi_tile *tile)
{
    const sgi_raster *raster = sgi_raster_scene_draws(finder->pipeline->scene);
    const uint32_t *rows = tile->polished[SGI_MIRRORS_BLENDED], triangles = tile->triangles;
    for (int depth = 0; depth < MOST_BLENDED_LAYERS && sgi_raster_next_layer(raster, tile); depth++)
        for (uint32_t i = 0; i < tile->blended_block_count; i++) {
            uint32_t block = tile->blended_blocks[i];
            if (rows[block / SGI_TILE_BLOCKS] >> block % SGI_TILE_BLOCKS & 1)
                label_block(finder, &tile->blended, block);
        }
    sgi_raster_rewind_layers(tile);
    tile->triangles = triangles;
}

static void find_pieces(const sgi_pipeline *pipeline, sgi_tile *tile, uint32_t layer,
                        sgi_mirror_tile *found)
{
    piece_finder finder;
    finder.pipeline = pipeline;
    finder.found = found;
    finder.layer = layer;
    finder.count = 0;
    finder.promise = 0.0f;
    finder.described = (sgi_fragment_source){.draw = SGI_NONE};
    memset(finder.meshlets, 0xff, sizeof finder.meshlets);
    memset(finder.cache, 0xff, sizeof finder.cache);
    memset(found->labels, 0, sizeof found->labels);
    if (layer == SGI_MIRRORS_SOLID)
        label_solid(&finder, tile);
    else
        label_blended(&finder, tile);
    keep_worthiest(&finder);
    found->piece_count = finder.count;
    for (uint32_t i = 0; i < finder.count; i++) {
        found->pieces[i] = finder.pieces[i];
        finder.promise = fmaxf(finder.promise, finder.pieces[i].plane.worth);
    }
    found->waits = finder.promise > PROMISING * SGI_MIRROR_LEAST_WORTH *
                                        (float)pipeline->frame.width *
                                        (float)pipeline->frame.height;
}

bool sgi_mirrors_put_off(const sgi_pipeline *pipeline, sgi_worker *worker, uint32_t index)
{
    const sgi_mirrors *mirrors = &pipeline->mirrors;
    if (!mirrors->enabled)
        return false;
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++) {
        if (!mirrors->layers[layer].tiles.count)
            continue;
        sgi_mirrors_erase_tile(mirrors, layer, index);
        uint32_t marked = 0;
        for (uint32_t row = 0; row < SGI_TILE_BLOCKS; row++)
            marked |= worker->tile->polished[layer][row];
        if (marked)
            find_pieces(pipeline, worker->tile, layer, &mirrors->layers[layer].tiles.at[index]);
    }
    return sgi_mirrors_waited(mirrors, index);
}

bool sgi_mirrors_waited(const sgi_mirrors *mirrors, uint32_t index)
{
    bool waited = false;
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++) {
        const sgi_mirror_tile *tile = sgi_mirror_tile_of(mirrors, layer, index);
        waited |= tile && tile->waits;
    }
    return waited;
}

bool sgi_mirrors_want_tile(const sgi_mirrors *mirrors, uint32_t index)
{
    bool wanted = false;
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++) {
        const sgi_mirror_tile *tile = sgi_mirror_tile_of(mirrors, layer, index);
        wanted |= tile && (tile->waits || tile->written);
    }
    return wanted;
}
