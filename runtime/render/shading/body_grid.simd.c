/* See body_grid.h. The interpolation is joint bilateral upsampling (Kopf, Cohen, Lischinski and
 * Uyttendaele, 2007). */
#include "lighting/bodies/lanes_hiding.h"
#include "render/shading/body_nodes.h"

enum { SIDE = SGI_BODY_GRID_SIDE, PATCH = SGI_BODY_PATCH_BLOCKS, CHANNELS = 5 };

/* A pixel is on a corner's surface if it is off the corner's plane by less than this sine, and
 * their normals agree to this cosine. The second two are for a block that needs no weights. */
static const float NEAR_SINE = 0.25f, NEAR_COSINE = 0.7f, SMOOTH_SINE = 0.1f, SMOOTH_COSINE = 0.95f;

/* Corners whose added light differs by more than this share of all light are not interpolated, so
 * that a glow stops at a thin wall. If none adds more than the second, a pixel that has no corner
 * on its surface takes the others. */
static const float MOST_STEP = 0.3f, SLIGHT = 0.5f;
/* But they must be within this many pixels' widths. */
static const float SLIGHT_REACH = 32.0f;

/* A node between two is their mean if they differ by at most this share of the light. A contact
 * shadow could lie between them unless their distance in metres, times what is covered of both, is
 * below the second. */
static const float ALIKE_STEP = 0.03f, ALIKE_SPAN = 0.025f;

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
    for (uint32_t i = 0; i < grid->near.count; i++)
        grid->notes.at[grid->near.at[i]].acted = false;
    memset(grid->blocks, SGI_BLOCK_UNKNOWN, sizeof grid->blocks);
    memset(grid->present, !blended, sizeof grid->present);
    for (uint32_t i = 0; blended && i < worker->tile->blended_block_count; i++)
        grid->present[worker->tile->blended_blocks[i]] = true;
    return grid->patches;
}

static float brightness_of(const sgi_body_node *node)
{
    return node->added[0] + node->added[1] + node->added[2];
}

static uint32_t pixel_of(const sgi_tile *tile, uint32_t x, uint32_t y)
{
    return sgi_tile_index(SGI_MIN(x * SGI_BLOCK_SIZE, tile->width - 1),
                          SGI_MIN(y * SGI_BLOCK_SIZE, tile->height - 1));
}

/* `hidden` over `covered` is about the luminance that is there without the bodies. */
static bool are_alike(const sgi_body_node *a, const sgi_body_node *b)
{
    float around = 3.0f * (a->hidden + b->hidden) / (a->covered + b->covered + 1e-20f);
    return a->owner == b->owner && a->owner != SGI_NO_SURFACE &&
           (a->covered + b->covered) *
                   glms_vec3_distance(sgi_v3(a->position), sgi_v3(b->position)) <=
               ALIKE_SPAN &&
           fabsf(a->covered - b->covered) <= ALIKE_STEP &&
           fabsf(brightness_of(a) - brightness_of(b)) <= ALIKE_STEP * (brightness_of(a) + around) &&
           glms_vec3_dot(sgi_v3(a->normal), sgi_v3(b->normal)) > SMOOTH_COSINE;
}

/* Depth is linear along a flat surface. The last node of a tile is nearer than the others. */
static bool fill_between(const sgi_worker *worker, uint32_t x, uint32_t y, bool across)
{
    const sgi_tile *tile = worker->tile;
    const uint32_t at = (across ? x : y) * SGI_BLOCK_SIZE,
                   last = (across ? tile->width : tile->height) - 1;
    sgi_body_node *node = &worker->body_grid->nodes[y * SIDE + x];
    const sgi_body_node *a = node - (across ? 1 : SIDE), *b = node + (across ? 1 : SIDE);
    if (at >= last || !are_alike(a, b))
        return false;
    const float *depth = worker->layer_lamps->layer->depth;
    const float share =
        at + SGI_BLOCK_SIZE <= last ? 0.5f : SGI_BLOCK_SIZE / (float)(SGI_BLOCK_SIZE + last - at);
    float from = depth[pixel_of(tile, x - across, y - !across)],
          to = depth[pixel_of(tile, x + across, y + !across)];
    if (fabsf(depth[pixel_of(tile, x, y)] - glm_lerp(from, to, share)) >
        0.1f * fabsf(to - from) + 1e-4f * from)
        return false;
    VUNROLL
    for (size_t i = 0; i < offsetof(sgi_body_node, owner) / sizeof(float); i++)
        ((float *)node)[i] = glm_lerp(((const float *)a)[i], ((const float *)b)[i], share);
    node->owner = a->owner;
    return true;
}

void SGI_KERNEL(sgi_list_body_nodes)(const sgi_worker *worker, uint32_t pass, uint32_t quarter,
                                     uint32_t *done, node_list *list)
{
    enum { HALF = SGI_TILE_BLOCKS / 2 };
    const sgi_tile *tile = worker->tile;
    const sgi_body_grid *grid = worker->body_grid;
    const uint32_t left = quarter % 2 * HALF, top = quarter / 2 * HALF;
    const uint32_t right =
        SGI_MIN(left ? SIDE : HALF, (tile->width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE + 1);
    const uint32_t bottom =
        SGI_MIN(top ? SIDE : HALF, (tile->height + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE + 1);
    const bool is_active = grid->patches & 0x33u << (quarter % 2 * 2 + quarter / 2 * 8);
    uint32_t count = 0, y = top + (pass == 2) + *done;
    for (; is_active && y < bottom && count + HALF + 1 <= SGI_PROXY_POINTS; y += 2, *done += 2)
        for (uint32_t x = left + (pass == 1); x < right; x += pass == 2 ? 1 : 2) {
            const uint32_t pixel = pixel_of(tile, x, y);
            if (!grid->present[pixel / SGI_BLOCK_PIXELS] ||
                worker->layer_lamps->layer->ids[pixel] == SGI_NONE ||
                (pass && fill_between(worker, x, y, pass == 1)))
                continue;
            list->nodes[count] = y * SIDE + x;
            list->pixels[count++] = pixel;
        }
    list->count = count;
    for (uint32_t i = count; i % LANES; i++)
        list->pixels[i] = list->pixels[i - 1];
}

static bool gather_points(const batch *work, sgi_proxy_points *points, sgi_proxy_light *light)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const sgi_body_grid *grid = work->worker->body_grid;
    points->notes = grid->notes.at;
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

void SGI_KERNEL(sgi_drop_idle_bodies)(const sgi_worker *worker)
{
    sgi_body_grid *grid = worker->body_grid;
    uint32_t count = 0;
    for (uint32_t i = 0; i < grid->near.count && grid->patches; i++)
        if (grid->notes.at[grid->near.at[i]].acted)
            grid->near.at[count++] = grid->near.at[i];
    grid->near.count = count;
    grid->patches = count ? grid->patches : 0;
}

/* ---- Pixels ---- */

/* The first five numbers of a node. */
typedef struct body_effect {
    vfloat of[CHANNELS];
} body_effect;

static const uint32_t CORNERS[4] = {0, 1, SIDE, SIDE + 1};

static sgi_block_kind classify(const sgi_body_node *first)
{
    float brightest = brightness_of(first), step = 0.0f, covered = first->covered;
    for (int i = 1; i < 4; i++) {
        const sgi_body_node *node = first + CORNERS[i];
        vec3s offset = glms_vec3_sub(sgi_v3(node->position), sgi_v3(first->position));
        if (node->owner != first->owner || node->owner == SGI_NO_SURFACE ||
            glms_vec3_dot(sgi_v3(node->normal), sgi_v3(first->normal)) < SMOOTH_COSINE ||
            glm_pow2(glms_vec3_dot(offset, sgi_v3(first->normal))) >
                SMOOTH_SINE * SMOOTH_SINE * glms_vec3_norm2(offset))
            return SGI_BLOCK_MIXED;
        brightest = glm_max(brightest, brightness_of(node));
        covered = glm_max(covered, node->covered);
        step = glm_max(step, fabsf(brightness_of(node) - brightness_of(first)));
    }
    return brightest + covered == 0.0f                              ? SGI_BLOCK_CLEAR
           : step <= MOST_STEP * (brightest + 3.0f * first->hidden) ? SGI_BLOCK_SMOOTH
                                                                    : SGI_BLOCK_MIXED;
}

/* The far corners of a tile's last blocks are nearer than the others'. */
VINLINE void corner_weights_of(const sgi_tile *tile, vint pixels, vfloat weights[4])
{
    const vfloat at[2] = {pixel_column(pixels), pixel_row(pixels)};
    const vfloat within[2] = {vto_float(pixels & 3), vto_float(pixels >> 2 & 3)};
    const float last[2] = {(float)tile->width - 1.0f, (float)tile->height - 1.0f};
    vfloat share[2];
    VUNROLL
    for (int i = 0; i < 2; i++)
        share[i] =
            vmin(within[i] * vrcp_rough(vclamp(last[i] - at[i] + within[i], 1.0f, SGI_BLOCK_SIZE)),
                 vsplat(1.0f));
    VUNROLL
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
    body_effect effect;
    corner_weights_of(work->worker->tile, vload_int(work->sources[index].pixels), weights);
    VUNROLL
    for (int c = 0; c < CHANNELS; c++) {
        effect.of[c] = weights[0] * ((const float *)first)[c];
        VUNROLL
        for (int i = 1; i < 4; i++)
            effect.of[c] += weights[i] * ((const float *)(first + CORNERS[i]))[c];
    }
    apply_effect(work, p, &effect);
    return true;
}

typedef struct corner_sums {
    body_effect effect;
    vfloat weight;
    vfloat low, high; /* of the share that is added, among those on the pixel's surface */
    vfloat most;      /* among all that are near */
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
    const vfloat share = (node[2] + node[3] + node[4]) * per_light;
    weight = (weight + 1e-3f) * (vkeep(on, flat * alike * alike) +
                                 vkeep(near, vselect(words[11] == (int32_t)work->submesh->owner,
                                                     vsplat(1e-5f), vsplat(1e-8f))));
    sums->weight += weight;
    VUNROLL
    for (int c = 0; c < CHANNELS; c++)
        sums->effect.of[c] += weight * vkeep(on | near, node[c]);
    sums->low = vselect(on, vmin(share, sums->low), sums->low);
    sums->high = vmax(vkeep(on, share), sums->high);
    sums->most = vmax(vkeep(near, share), sums->most);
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
    corner_sums sums = {.low = vsplat(FLT_MAX)};
    corner_weights_of(work->worker->tile, pixels, weights);
    for (int i = 0; i < 4; i++)
        add_corner(work, index, blocks + row + (int32_t)CORNERS[i], weights[i], per_light, &sums);
    vfloat scale = vkeep(active, 1.0f / (sums.weight + 1e-30f));
    for (int c = 0; c < CHANNELS; c++)
        effect->of[c] = sums.effect.of[c] * scale;
    vint alike = (sums.low < FLT_MAX) & (sums.high - sums.low <= MOST_STEP * (1.0f + sums.high));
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
