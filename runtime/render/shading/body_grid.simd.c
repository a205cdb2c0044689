/* See body_grid.h. The interpolation is joint bilateral upsampling (Kopf, Cohen, Lischinski and
 * Uyttendaele, 2007). */
#include "lighting/bodies/lanes_hiding.h"
#include "render/shading/body_nodes.h"

enum { SIDE = SGI_BODY_GRID_SIDE, PATCH = SGI_BODY_PATCH_BLOCKS, CHANNELS = 5 };

/* A pixel is on a corner's surface if it is off the corner's plane by less than this sine, and
 * their normals agree to this cosine. The second two are for a block that needs no weights. */
static const float NEAR_SINE = 0.25f, NEAR_COSINE = 0.7f, SMOOTH_SINE = 0.1f, SMOOTH_COSINE = 0.95f;

/* Corners that differ by more than this share of the light are not interpolated. If none changes
 * the light by more than the second, it does not matter which surfaces they are on. */
static const float MOST_STEP = 0.15f, SLIGHT = 0.04f;
/* But they must be within this many pixels' widths. */
static const float SLIGHT_REACH = 32.0f;

/* ---- Nodes ---- */

static sgi_box world_box(const sgi_pipeline *pipeline, const sgi_box *box)
{
    sgi_box moved;
    sgi_v3_store(moved.min, glms_vec3_add(sgi_v3(box->min), sgi_v3(pipeline->viewpoint.eye)));
    sgi_v3_store(moved.max, glms_vec3_add(sgi_v3(box->max), sgi_v3(pipeline->viewpoint.eye)));
    return moved;
}

static uint32_t select_near(const sgi_pipeline *pipeline, sgi_proxy_list from, const sgi_box *box,
                            uint32_t *found, uint32_t most)
{
    sgi_box moved = world_box(pipeline, box);
    return sgi_box_is_empty(box)
               ? 0
               : pipeline->proxy_kernels->select(pipeline->proxies, from, &(uint32_t){0}, &moved,
                                                 SGI_LEAST_BODY_SHARE, found, most);
}

uint32_t SGI_KERNEL(sgi_start_body_grid)(const sgi_pipeline *pipeline, const sgi_worker *worker)
{
    const sgi_quadtree_node *nodes = worker->layer_lamps->nodes;
    const bool blended = worker->layer_lamps->transmittance != NULL;
    sgi_body_grid *grid = worker->body_grid;
    grid->patches = 0;
    if (!sgi_shows_bodies(pipeline))
        return 0;
    grid->near.count = select_near(pipeline, sgi_all_proxies(pipeline->proxies), &nodes->box,
                                   grid->near.at, grid->near.capacity);
    for (uint32_t i = 0; i < SGI_BODY_PATCH_COLUMNS * SGI_BODY_PATCH_COLUMNS && grid->near.count;
         i++) {
        /* The quadtree's third level, which is in Morton order. */
        uint32_t node = 5 + (i & 9) + (i & 2) * 2 + (i & 4) / 2;
        grid->patches |= select_near(pipeline, (sgi_proxy_list){grid->near.at, grid->near.count},
                                     &nodes[node].box, &(uint32_t){0}, 1)
                         << i;
    }
    if (!grid->patches)
        return 0;
    for (sgi_body_node *node = grid->nodes; node < grid->nodes + SIDE * SIDE; node++)
        node->owner = SGI_NO_SURFACE;
    memset(grid->blocks, SGI_BLOCK_UNKNOWN, sizeof grid->blocks);
    memset(grid->present, !blended, sizeof grid->present);
    for (uint32_t i = 0; blended && i < worker->tile->blended_block_count; i++)
        grid->present[worker->tile->blended_blocks[i]] = true;
    return grid->patches;
}

void SGI_KERNEL(sgi_list_body_nodes)(const sgi_worker *worker, uint32_t patch, node_list *list)
{
    const sgi_tile *tile = worker->tile;
    const uint32_t *ids = worker->layer_lamps->layer->ids;
    const uint32_t left = patch % SGI_BODY_PATCH_COLUMNS * PATCH;
    const uint32_t top = patch / SGI_BODY_PATCH_COLUMNS * PATCH;
    const uint32_t right = left + PATCH + ((left + PATCH) * SGI_BLOCK_SIZE >= tile->width);
    const uint32_t bottom = top + PATCH + ((top + PATCH) * SGI_BLOCK_SIZE >= tile->height);
    uint32_t count = 0;
    for (uint32_t y = top; y < bottom && y * SGI_BLOCK_SIZE < tile->height + SGI_BLOCK_SIZE; y++)
        for (uint32_t x = left; x < right && x * SGI_BLOCK_SIZE < tile->width + SGI_BLOCK_SIZE;
             x++) {
            uint32_t pixel = sgi_tile_index(SGI_MIN(x * SGI_BLOCK_SIZE, tile->width - 1),
                                            SGI_MIN(y * SGI_BLOCK_SIZE, tile->height - 1));
            list->nodes[count] = y * SIDE + x;
            list->pixels[count] = pixel;
            count += worker->body_grid->present[pixel / SGI_BLOCK_PIXELS] && ids[pixel] != SGI_NONE;
        }
    list->count = count;
    for (uint32_t i = count; i % LANES; i++)
        list->pixels[i] = list->pixels[i - 1];
}

static bool gather_points(const batch *work, sgi_proxy_points *points, sgi_proxy_light *light)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const sgi_body_grid *grid = work->worker->body_grid;
    return pipeline->proxy_kernels->gather(
        pipeline->proxies, (sgi_proxy_list){grid->near.at, grid->near.count}, points, light);
}

/* A position from the depth buffer may be a little under its surface. */
VINLINE vvec3 world_position(const batch *work, uint32_t index)
{
    const sgi_viewpoint *viewpoint = &work->pipeline->viewpoint;
    const packet *p = &work->packets[index];
    vfloat lift = 0.05f * pixel_width(viewpoint, vload(work->sources[index].depths));
    return vadd3(vmadd3(p->position, p->face, lift), vsplat3(viewpoint->eye));
}

void SGI_KERNEL(sgi_keep_body_nodes)(const batch *work, uint32_t first, node_list *list)
{
    const vvec3 world = world_position(work, 0);
    for (int c = 0; c < 3; c++) {
        vstore(list->points.position[c] + first, ((const vfloat *)&world)[c]);
        vstore(list->points.normal[c] + first, ((const vfloat *)&work->packets->vertex_normal)[c]);
        vstore(list->positions[c] + first, ((const vfloat *)&work->packets->position)[c]);
    }
}

static float hidden_at(const sgi_proxy_light *light, uint32_t i)
{
    return sgi_luminance((vec3s){{light->hidden[0][i], light->hidden[1][i], light->hidden[2][i]}});
}

void SGI_KERNEL(sgi_light_body_nodes)(const batch *work, node_list *list)
{
    sgi_proxy_points *points = &list->points;
    sgi_proxy_light light;
    sgi_proxy_points_start(points, SGI_LEAST_BODY_SHARE);
    points->count = list->count;
    gather_points(work, points, &light);
    for (uint32_t i = 0; i < list->count; i++)
        work->worker->body_grid->nodes[list->nodes[i]] =
            (sgi_body_node){light.covered[i],
                            hidden_at(&light, i),
                            {light.added[0][i], light.added[1][i], light.added[2][i]},
                            {points->normal[0][i], points->normal[1][i], points->normal[2][i]},
                            {list->positions[0][i], list->positions[1][i], list->positions[2][i]},
                            points->owner[i]};
}

/* ---- Pixels ---- */

/* The first five numbers of a node. */
typedef struct body_effect {
    vfloat of[CHANNELS];
} body_effect;

static const uint32_t CORNERS[4] = {0, 1, SIDE, SIDE + 1};

static float brightness_of(const sgi_body_node *node)
{
    return node->added[0] + node->added[1] + node->added[2];
}

/* `hidden` over `covered` is about the light that is there without the bodies. */
static sgi_block_kind classify(const sgi_body_node *first)
{
    float brightest = brightness_of(first), step = 0.0f, covered = first->covered;
    for (int i = 1; i < 4; i++) {
        const sgi_body_node *node = first + CORNERS[i];
        vec3s offset = glms_vec3_sub(sgi_v3(node->position), sgi_v3(first->position));
        if (node->owner != first->owner || node->owner == SGI_NO_SURFACE ||
            glms_vec3_dot(sgi_v3(node->normal), sgi_v3(first->normal)) < SMOOTH_COSINE ||
            glm_pow2(glms_vec3_dot(offset, sgi_v3(first->normal))) >
                SMOOTH_SINE * SMOOTH_SINE * glms_vec3_norm2(offset) ||
            fabsf(node->covered - first->covered) > MOST_STEP)
            return SGI_BLOCK_MIXED;
        brightest = glm_max(brightest, brightness_of(node));
        covered = glm_max(covered, node->covered);
        step = glm_max(step, fabsf(brightness_of(node) - brightness_of(first)));
    }
    return brightest + covered == 0.0f     ? SGI_BLOCK_CLEAR
           : step <= MOST_STEP * brightest ? SGI_BLOCK_SMOOTH
                                           : SGI_BLOCK_MIXED;
}

/* The far corners of a tile's last blocks are nearer than the others'. */
VINLINE void corner_weights_of(const sgi_tile *tile, vint pixels, vfloat weights[4])
{
    const vfloat at[2] = {pixel_column(pixels), pixel_row(pixels)};
    const vfloat within[2] = {vto_float(pixels & 3), vto_float(pixels >> 2 & 3)};
    const float last[2] = {(float)tile->width - 1.0f, (float)tile->height - 1.0f};
    vfloat share[2];
    for (int i = 0; i < 2; i++)
        share[i] =
            vmin(within[i] * vrcp_rough(vclamp(last[i] - at[i] + within[i], 1.0f, SGI_BLOCK_SIZE)),
                 vsplat(1.0f));
    for (int i = 0; i < 4; i++)
        weights[i] = (i & 1 ? share[0] : 1.0f - share[0]) * (i & 2 ? share[1] : 1.0f - share[1]);
}

VINLINE void apply_effect(const batch *work, packet *p, const body_effect *effect)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const bool realtime = sgi_shows_realtime(pipeline),
               both = realtime && sgi_shows_baked(pipeline);
    vfloat covered = effect->of[0];
    vfloat kept = both ? unhidden_share(covered, effect->of[1], p->irradiance) : 1.0f - covered;
    vvec3 added =
        realtime ? (vvec3){effect->of[2], effect->of[3], effect->of[4]} : vgrey3(vsplat(0.0f));
    p->irradiance = vmadd3(added, p->irradiance, kept);
    if (sgi_view_is_radiance(pipeline->frame.view))
        p->reflected = vmadd3(added, p->reflected, kept);
}

/* For a packet in one smooth block. False if it must be weighed after all. */
VINLINE bool shade_smooth(batch *work, uint32_t index, uint32_t block)
{
    sgi_body_grid *grid = work->worker->body_grid;
    const sgi_body_node *first = &grid->nodes[block + block / SGI_TILE_BLOCKS];
    packet *p = &work->packets[index];
    if (grid->blocks[block] == SGI_BLOCK_UNKNOWN)
        grid->blocks[block] = (uint8_t)classify(first);
    if (grid->blocks[block] == SGI_BLOCK_MIXED || first->owner != work->submesh->owner)
        return false;
    vvec3 offset = vsub3(p->position, vsplat3(first->position)), normal = vsplat3(first->normal);
    vfloat off = vdot3(offset, normal);
    if (vany((off * off > NEAR_SINE * NEAR_SINE * vdot3(offset, offset) + 1e-8f) |
             (vdot3(p->vertex_normal, normal) < SMOOTH_COSINE)))
        return false;
    if (grid->blocks[block] == SGI_BLOCK_CLEAR)
        return true;
    vfloat weights[4];
    body_effect effect = {0};
    corner_weights_of(work->worker->tile, vload_int(work->sources[index].pixels), weights);
    VUNROLL
    for (int i = 0; i < 4 * CHANNELS; i++)
        effect.of[i / 4] += weights[i % 4] * ((const float *)(first + CORNERS[i % 4]))[i / 4];
    apply_effect(work, p, &effect);
    return true;
}

typedef struct corner_sums {
    body_effect effect;
    vfloat weight;
    vfloat low[2], high[2]; /* of what is covered and added, among those on the pixel's surface */
    vfloat most;            /* share of the light that any near corner changes */
    vint any_near;
} corner_sums;

VINLINE void add_corner(const batch *work, uint32_t index, vint nodes, vfloat weight,
                        vfloat per_light, corner_sums *sums)
{
    const packet *p = &work->packets[index];
    const char *base = (const char *)work->worker->body_grid->nodes;
    uint32_t indices[LANES];
    vint words[12];
    vstore_indices(indices, nodes);
    VUNROLL
    for (size_t row = 0; row < 3; row++)
        vload_records(base + 16 * row, indices, sizeof(sgi_body_node), words + 4 * row);
    const vfloat *node = (const vfloat *)words;
    vvec3 normal = {node[5], node[6], node[7]};
    vvec3 offset = vsub3(p->position, (vvec3){node[8], node[9], node[10]});
    vfloat width = pixel_width(&work->pipeline->viewpoint, vload(work->sources[index].depths));
    vfloat off = vdot3(offset, normal), apart2 = vdot3(offset, offset), width2 = width * width;
    vfloat flat = 1.0f - off * off * vrcp_rough(NEAR_SINE * NEAR_SINE * apart2 + width2);
    vfloat alike = vdot3(p->vertex_normal, normal) - NEAR_COSINE;
    vint on = (words[11] == (int32_t)work->submesh->owner) & (flat > 0.0f) & (alike > 0.0f);
    vint near =
        (words[11] != (int32_t)SGI_NO_SURFACE) & (apart2 < SLIGHT_REACH * SLIGHT_REACH * width2);
    const vfloat shares[2] = {node[0], (node[2] + node[3] + node[4]) * per_light};
    weight = (weight + 1e-3f) * (vkeep(on, flat * alike * alike) + vkeep(near, vsplat(1e-8f)));
    sums->weight += weight;
    VUNROLL
    for (int c = 0; c < CHANNELS; c++)
        sums->effect.of[c] += weight * vkeep(on | near, node[c]);
    for (int i = 0; i < 2; i++) {
        sums->low[i] = vselect(on, vmin(shares[i], sums->low[i]), sums->low[i]);
        sums->high[i] = vmax(vkeep(on, shares[i]), sums->high[i]);
    }
    sums->most = vmax(vkeep(near, vmax(shares[0], shares[1])), sums->most);
    sums->any_near |= near;
}

/* Returns the lanes that must work their effect out for themselves. */
static uint32_t interpolate(const batch *work, uint32_t index, body_effect *effect)
{
    const packet *p = &work->packets[index];
    const vint pixels = vload_int(work->sources[index].pixels), blocks = pixels >> 4;
    const vint row = (vint)((vuint)blocks / SGI_TILE_BLOCKS);
    const vint patch = (row >> 3) * SGI_BODY_PATCH_COLUMNS + (blocks >> 3 & 3);
    const vint active = (vsplat_int((int32_t)work->worker->body_grid->patches) >> patch & 1) != 0;
    vfloat per_light = vrcp_rough(p->irradiance.x + p->irradiance.y + p->irradiance.z + 1e-12f);
    vfloat weights[4];
    corner_sums sums = {.low = {vsplat(FLT_MAX), vsplat(FLT_MAX)}};
    corner_weights_of(work->worker->tile, pixels, weights);
    for (int i = 0; i < 4; i++)
        add_corner(work, index, blocks + row + (int32_t)CORNERS[i], weights[i], per_light, &sums);
    vfloat scale = vkeep(active, 1.0f / (sums.weight + 1e-30f));
    for (int c = 0; c < CHANNELS; c++)
        effect->of[c] = sums.effect.of[c] * scale;
    vint alike = (sums.low[0] <= 1.0f) & (sums.high[0] - sums.low[0] <= MOST_STEP) &
                 (sums.high[1] - sums.low[1] <= MOST_STEP * (1.0f + sums.high[1]));
    return vbits(active & ~alike & ~(sums.any_near & (sums.most < SLIGHT)));
}

/* The pixels that wait for an effect of their own. */
typedef struct lone_pixels {
    sgi_proxy_points points;
    uint16_t places[SGI_PROXY_POINTS]; /* among the batch's lanes */
} lone_pixels;

static void light_lone_pixels(const batch *work, lone_pixels *lone, body_effect *effects)
{
    sgi_proxy_light light;
    gather_points(work, &lone->points, &light);
    for (uint32_t i = 0; i < lone->points.count; i++) {
        const float values[CHANNELS] = {light.covered[i], hidden_at(&light, i), light.added[0][i],
                                        light.added[1][i], light.added[2][i]};
        for (int c = 0; c < CHANNELS; c++)
            effects[lone->places[i] / LANES].of[c][lone->places[i] % LANES] = values[c];
    }
    lone->points.count = 0;
}

static void add_lone_pixels(const batch *work, uint32_t index, uint32_t lanes, lone_pixels *lone)
{
    const vvec3 position = world_position(work, index), normal = work->packets[index].vertex_normal;
    while (lanes) {
        uint32_t lane = take_first(&lanes);
        lone->places[lone->points.count] = (uint16_t)(index * LANES + lane);
        sgi_proxy_points_add(
            &lone->points, (float[3]){position.x[lane], position.y[lane], position.z[lane]},
            (float[3]){normal.x[lane], normal.y[lane], normal.z[lane]}, work->submesh->owner);
    }
}

static bool is_in_active_patch(const sgi_body_grid *grid, uint32_t block)
{
    return grid->patches >> (block / (SGI_TILE_BLOCKS * PATCH) * SGI_BODY_PATCH_COLUMNS +
                             block % SGI_TILE_BLOCKS / PATCH) &
           1;
}

void SGI_KERNEL(sgi_add_bodies)(batch *work)
{
    const sgi_body_grid *grid = work->worker->body_grid;
    uint32_t mixed = 0;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const uint32_t *pixels = work->sources[i].pixels, block = pixels[0] / SGI_BLOCK_PIXELS;
        if (block != pixels[LANES - 1] / SGI_BLOCK_PIXELS ||
            (is_in_active_patch(grid, block) && !shade_smooth(work, i, block)))
            mixed |= 1u << i;
    }
    if (!mixed)
        return;
    body_effect effects[BATCH_PACKETS];
    lone_pixels lone;
    sgi_proxy_points_start(&lone.points, SGI_LEAST_BODY_SHARE);
    for (uint32_t set = mixed; set;) {
        uint32_t i = take_first(&set), lanes = interpolate(work, i, &effects[i]);
        if (lanes)
            add_lone_pixels(work, i, lanes, &lone);
        if (lone.points.count > (set ? SGI_PROXY_POINTS - LANES : 0))
            light_lone_pixels(work, &lone, effects);
    }
    while (mixed) {
        uint32_t i = take_first(&mixed);
        apply_effect(work, &work->packets[i], &effects[i]);
    }
}
