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
/* The first, for nodes that are twice as far apart: the edge of a shadow would show as stairs. */
static const float COARSE_STEP = 0.01f;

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

/* From the quadtree's third level, which is in Morton order. */
static const sgi_box *patch_box(const sgi_worker *worker, uint32_t patch)
{
    return &worker->layer_lamps->nodes[5 + (patch & 9) + (patch & 2) * 2 + (patch & 4) / 2].box;
}

static bool is_part_within(const sgi_proxy *part, vec3s center, vec3s half, float margin)
{
    const vec3s offset = glms_vec3_sub(sgi_v3(part->center), center);
    for (int k = 0; k < 3; k++) {
        const vec3s axis = sgi_v3(part->axes[k]);
        if (fabsf(glms_vec3_dot(offset, axis)) >
            part->half[k] + glms_vec3_dot(half, glms_vec3_abs(axis)) + margin)
            return false;
    }
    return true;
}

/* A part's effect has no detail that is finer than its distance, and a patch's coarsest nodes are
 * half its size apart. */
static bool has_close_part(const sgi_pipeline *pipeline, sgi_proxy_list near, const sgi_box *patch)
{
    const sgi_box box = world_box(pipeline, patch);
    const vec3s center = sgi_box_center(&box), half = glms_vec3_scale(sgi_box_size(&box), 0.5f);
    const float margin = glms_vec3_max(half), reach = glms_vec3_norm(half) + margin;
    for (uint32_t i = 0; i < near.count; i++) {
        const sgi_body_proxies *body = &pipeline->proxies->bodies.at[near.at[i]];
        if (glms_vec3_distance2(center, sgi_v3(body->whole.center)) >
            glm_pow2(body->radius + reach))
            continue;
        for (const sgi_proxy *part = body->parts; part < body->parts + body->part_count; part++)
            if (is_part_within(part, center, half, margin))
                return true;
    }
    return false;
}

uint32_t SGI_KERNEL(sgi_start_body_grid)(const sgi_pipeline *pipeline, const sgi_worker *worker)
{
    const sgi_quadtree_node *nodes = worker->layer_lamps->nodes;
    const bool blended = worker->layer_lamps->transmittance != NULL;
    sgi_body_grid *grid = worker->body_grid;
    grid->patches = grid->close = 0;
    if (!sgi_shows_bodies(pipeline))
        return 0;
    grid->near.count = select_near(pipeline, sgi_all_proxies(pipeline->proxies), &nodes->box,
                                   grid->near.at, grid->near.capacity);
    const sgi_proxy_list near = {grid->near.at, grid->near.count};
    for (uint32_t i = 0; i < SGI_BODY_PATCH_COLUMNS * SGI_BODY_PATCH_COLUMNS && near.count; i++) {
        const sgi_box *box = patch_box(worker, i);
        if (!select_near(pipeline, near, box, &(uint32_t){0}, 1))
            continue;
        grid->patches |= 1u << i;
        grid->close |= (uint32_t)has_close_part(pipeline, near, box) << i;
    }
    if (!grid->patches)
        return 0;
    memset(grid->filled, 0, sizeof grid->filled);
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

VINLINE uint32_t pixel_of(const sgi_tile *tile, uint32_t x, uint32_t y)
{
    return sgi_tile_index(SGI_MIN(x * SGI_BLOCK_SIZE, tile->width - 1),
                          SGI_MIN(y * SGI_BLOCK_SIZE, tile->height - 1));
}

/* The last nodes of a tile count as in the patches before them. */
static bool is_close(const sgi_body_grid *grid, uint32_t x, uint32_t y)
{
    const uint32_t last = SGI_BODY_PATCH_COLUMNS - 1;
    return grid->close >>
               (SGI_MIN(y / PATCH, last) * SGI_BODY_PATCH_COLUMNS + SGI_MIN(x / PATCH, last)) &
           1;
}

/* `hidden` over `covered` is about the luminance that is there without the bodies. */
VINLINE bool are_alike(const sgi_body_node *a, const sgi_body_node *b, float most_step, bool close)
{
    const float covered = a->covered + b->covered + 1e-10f;
    return a->owner == b->owner && a->owner != SGI_NO_SURFACE &&
           (!close ||
            glm_pow2(covered) * glms_vec3_distance2(sgi_v3(a->position), sgi_v3(b->position)) <=
                ALIKE_SPAN * ALIKE_SPAN) &&
           fabsf(a->covered - b->covered) <= most_step &&
           fabsf(brightness_of(a) - brightness_of(b)) * covered <=
               most_step * (brightness_of(a) * covered + 3.0f * (a->hidden + b->hidden)) &&
           glms_vec3_dot(sgi_v3(a->normal), sgi_v3(b->normal)) > SMOOTH_COSINE;
}

/* From the nodes that are `step` before and after it. Depth is linear along a flat surface. The
 * last node of a tile is nearer than the others. */
VINLINE bool fill_between(const sgi_worker *worker, uint32_t x, uint32_t y, uint32_t step,
                          bool across)
{
    const sgi_tile *tile = worker->tile;
    const uint32_t at = (across ? x : y) * SGI_BLOCK_SIZE, span = step * SGI_BLOCK_SIZE,
                   last = (across ? tile->width : tile->height) - 1;
    const uint32_t dx = across ? step : 0, dy = step - dx;
    sgi_body_node *node = &worker->body_grid->nodes[y * SIDE + x];
    const sgi_body_node *a = node - (dy * SIDE + dx), *b = node + (dy * SIDE + dx);
    if (at >= last ||
        !are_alike(a, b, step > 1 ? COARSE_STEP : ALIKE_STEP, is_close(worker->body_grid, x, y)))
        return false;
    const float *depth = worker->layer_lamps->layer->depth;
    const float share = at + span <= last ? 0.5f : (float)span / (float)(span + last - at);
    float from = depth[pixel_of(tile, x - dx, y - dy)], to = depth[pixel_of(tile, x + dx, y + dy)];
    if (fabsf(depth[pixel_of(tile, x, y)] - glm_lerp(from, to, share)) >
        0.1f / (float)step * fabsf(to - from) + 1e-4f * from)
        return false;
    VUNROLL
    for (size_t i = 0; i < offsetof(sgi_body_node, owner) / sizeof(float); i++)
        ((float *)node)[i] = glm_lerp(((const float *)a)[i], ((const float *)b)[i], share);
    node->owner = a->owner;
    worker->body_grid->filled[y] |= (uint64_t)(step == 1) << x;
    return true;
}

/* Where a pass's nodes start in a quarter, how far apart they are, and how far from the two that
 * they may be filled from. */
typedef struct node_pass {
    uint32_t left, top, across, down, step;
} node_pass;

static const node_pass PASSES[NODE_PASSES] = {{0, 0, 4, 4, 0}, {0, 0, 2, 2, 0}, {2, 0, 4, 4, 2},
                                              {0, 2, 2, 4, 2}, {1, 0, 2, 2, 1}, {0, 1, 1, 2, 1}};

VINLINE void list_row(const sgi_worker *worker, uint32_t pass, uint32_t y, uint32_t left,
                      uint32_t right, node_list *list)
{
    const sgi_body_grid *grid = worker->body_grid;
    const node_pass walk = PASSES[pass];
    for (uint32_t x = left + walk.left; x < right; x += walk.across) {
        const uint32_t pixel = pixel_of(worker->tile, x, y);
        const bool is_due = pass == 1 ? (x | y) % 4 && is_close(grid, x, y)
                                      : walk.step != 2 || !is_close(grid, x, y);
        if (!is_due || !grid->present[pixel / SGI_BLOCK_PIXELS] ||
            worker->layer_lamps->layer->ids[pixel] == SGI_NONE ||
            (walk.step && fill_between(worker, x, y, walk.step, walk.left != 0)))
            continue;
        list->nodes[list->count] = y * SIDE + x;
        list->pixels[list->count++] = pixel;
    }
}

/* Each quarter of the tile is walked as two columns of patches, so that a packet's nodes are near
 * one another. The first pass is of whole rows, whose nodes fit in one list. */
VINLINE void list_nodes(const sgi_worker *worker, uint32_t pass, uint32_t *done, node_list *list)
{
    _Static_assert((SIDE / 4 + 1) * (SIDE / 4 + 1) <= SGI_PROXY_POINTS, "one list");
    enum { HALF = SGI_TILE_BLOCKS / 2, COLUMN = 2 * HALF, QUARTER = 2 * COLUMN }; /* in `done` */
    const node_pass walk = PASSES[pass];
    const uint32_t columns = (worker->tile->width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE + 1;
    const uint32_t rows = (worker->tile->height + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE + 1;
    if (pass == 0) {
        for (; *done < rows; *done += walk.down)
            list_row(worker, pass, *done, 0, columns, list);
        return;
    }
    const uint32_t patches = pass == 1 ? worker->body_grid->close : worker->body_grid->patches;
    while (*done < 4 * QUARTER && list->count + PATCH + 1 <= SGI_PROXY_POINTS) {
        const uint32_t quarter = *done / QUARTER, top = quarter / 2 * HALF;
        const uint32_t left = quarter % 2 * HALF + *done / COLUMN % 2 * PATCH;
        const uint32_t right = left + PATCH + (left + PATCH == SGI_TILE_BLOCKS);
        const uint32_t y = top + walk.top + *done % COLUMN;
        if (y >= SGI_MIN(top ? SIDE : HALF, rows) ||
            !(patches & 0x33u << (quarter % 2 * 2 + quarter / 2 * 8))) {
            *done += COLUMN - *done % COLUMN;
            continue;
        }
        list_row(worker, pass, y, left, SGI_MIN(right, columns), list);
        *done += walk.down;
    }
}

/* Each pass is compiled with its own steps. */
void SGI_KERNEL(sgi_list_body_nodes)(const sgi_worker *worker, uint32_t pass, uint32_t *done,
                                     node_list *list)
{
    list->count = 0;
    VUNROLL
    for (uint32_t i = 0; i < NODE_PASSES; i++)
        if (i == pass)
            list_nodes(worker, i, done, list);
    for (uint32_t i = list->count; i % LANES; i++)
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

void SGI_KERNEL(sgi_drop_idle_bodies)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                      bool keep_close)
{
    sgi_body_grid *grid = worker->body_grid;
    uint32_t count = 0;
    for (uint32_t i = 0; i < grid->near.count && grid->patches; i++) {
        bool keep = grid->notes.at[grid->near.at[i]].acted;
        for (uint32_t left = keep_close ? grid->close : 0; left && !keep;)
            keep = has_close_part(pipeline, (sgi_proxy_list){grid->near.at + i, 1},
                                  patch_box(worker, take_first(&left)));
        if (keep)
            grid->near.at[count++] = grid->near.at[i];
    }
    grid->near.count = count;
    if (!count)
        grid->patches = grid->close = 0;
}

/* ---- Pixels ---- */

/* The first five numbers of a node. */
typedef struct body_effect {
    vfloat of[CHANNELS];
} body_effect;

static const uint32_t CORNERS[4] = {0, 1, SIDE, SIDE + 1};

/* Three corners that were filled in have been compared with the others already. */
VINLINE bool is_filled(const sgi_body_grid *grid, uint32_t block)
{
    const uint64_t *rows = grid->filled + block / SGI_TILE_BLOCKS;
    const uint32_t x = block % SGI_TILE_BLOCKS;
    return __builtin_popcountll((rows[0] >> x & 3) | (rows[1] >> x & 3) << 2) == 3;
}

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

VINLINE void apply_effect(packet *p, const body_effect *effect, bool realtime, bool baked,
                          bool radiance)
{
    vfloat covered = effect->of[0];
    vfloat kept =
        realtime && baked ? unhidden_share(covered, effect->of[1], p->irradiance) : 1.0f - covered;
    vvec3 added =
        realtime ? (vvec3){effect->of[2], effect->of[3], effect->of[4]} : vgrey3(vsplat(0.0f));
    p->irradiance = vmadd3(added, p->irradiance, kept);
    if (radiance)
        p->reflected = vmadd3(added, p->reflected, kept);
}

static void apply_effects(batch *work, uint32_t packets, const body_effect *effects)
{
    const bool realtime = sgi_shows_realtime(work->pipeline),
               baked = sgi_shows_baked(work->pipeline);
    const bool radiance = sgi_view_is_radiance(work->pipeline->frame.view);
    while (packets) {
        uint32_t i = take_first(&packets);
        if (realtime && baked && radiance)
            apply_effect(&work->packets[i], &effects[i], true, true, true);
        else
            apply_effect(&work->packets[i], &effects[i], realtime, baked, radiance);
    }
}

VINLINE void block_weights_of(const sgi_tile *tile, uint32_t block, vint pixels, vfloat weights[4])
{
    if ((block % SGI_TILE_BLOCKS + 1) * SGI_BLOCK_SIZE >= tile->width ||
        (block / SGI_TILE_BLOCKS + 1) * SGI_BLOCK_SIZE >= tile->height) {
        corner_weights_of(tile, pixels, weights);
        return;
    }
    const vfloat across = vto_float(pixels & 3) * 0.25f, down = vto_float(pixels & 12) * 0.0625f;
    weights[3] = across * down;
    weights[2] = down - weights[3];
    weights[1] = across - weights[3];
    weights[0] = 1.0f - across - weights[2];
}

/* The kind of a packet's block, or mixed if some of its pixels are on another surface. */
VINLINE sgi_block_kind kind_of(const batch *work, uint32_t index, uint32_t block)
{
    sgi_body_grid *grid = work->worker->body_grid;
    const sgi_body_node *first = &grid->nodes[block + block / SGI_TILE_BLOCKS];
    const packet *p = &work->packets[index];
    if (grid->blocks[block] == SGI_BLOCK_UNKNOWN)
        grid->blocks[block] =
            (uint8_t)(first->hidden + first->added[1] > 0.0f && is_filled(grid, block)
                          ? SGI_BLOCK_SMOOTH
                          : classify(first));
    if (grid->blocks[block] == SGI_BLOCK_MIXED || first->owner != work->submesh->owner)
        return SGI_BLOCK_MIXED;
    vvec3 offset = vsub3(p->position, vsplat3(first->position)), normal = vsplat3(first->normal);
    vfloat off = vdot3(offset, normal);
    if (vany((off * off > NEAR_SINE * NEAR_SINE * vdot3(offset, offset) + 1e-8f) |
             (vdot3(p->vertex_normal, normal) < SMOOTH_COSINE)))
        return SGI_BLOCK_MIXED;
    return grid->blocks[block];
}

/* For a packet in one smooth block. */
VINLINE void interpolate_smooth(const batch *work, uint32_t index, body_effect *effect)
{
    const uint32_t *pixels = work->sources[index].pixels, block = pixels[0] / SGI_BLOCK_PIXELS;
    const sgi_body_node *first = &work->worker->body_grid->nodes[block + block / SGI_TILE_BLOCKS];
    vfloat weights[4];
    block_weights_of(work->worker->tile, block, vload_int(pixels), weights);
    VUNROLL
    for (int c = 0; c < CHANNELS; c++) {
        vfloat sum = weights[0] * ((const float *)first)[c];
        VUNROLL
        for (int i = 1; i < 4; i++)
            sum += weights[i] * ((const float *)(first + CORNERS[i]))[c];
        effect->of[c] = sum;
    }
}

typedef struct corner_sums {
    body_effect effect;
    vfloat weight;
    vfloat low, high; /* of the share that is added, among those on the pixel's surface */
    vfloat most;      /* among all that are near */
    vint any_near;
} corner_sums;

VINLINE void add_corner(const batch *work, uint32_t index, vint nodes, bool one_node, vfloat weight,
                        vfloat per_light, corner_sums *sums)
{
    const packet *p = &work->packets[index];
    const char *base = (const char *)work->worker->body_grid->nodes;
    uint32_t indices[LANES];
    vint words[12];
    vstore_indices(indices, nodes);
    VUNROLL
    for (size_t i = 0; i < 12 && one_node; i++) {
        int32_t word;
        memcpy(&word, base + indices[0] * sizeof(sgi_body_node) + 4 * i, sizeof word);
        words[i] = vsplat_int(word);
    }
    VUNROLL
    for (size_t row = 0; row < 3 && !one_node; row++)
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
    if (blocks[0] == blocks[LANES - 1])
        for (int i = 0; i < 4; i++)
            add_corner(work, index, blocks + row + (int32_t)CORNERS[i], true, weights[i], per_light,
                       &sums);
    else
        for (int i = 0; i < 4; i++)
            add_corner(work, index, blocks + row + (int32_t)CORNERS[i], false, weights[i],
                       per_light, &sums);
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

/* Each step is a short loop of its own, so that the processor overlaps the packets. */
void SGI_KERNEL(sgi_add_bodies)(batch *work)
{
    const sgi_body_grid *grid = work->worker->body_grid;
    uint32_t mixed = 0, smooth = 0;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const uint32_t *pixels = work->sources[i].pixels, block = pixels[0] / SGI_BLOCK_PIXELS;
        const sgi_block_kind kind = block != pixels[LANES - 1] / SGI_BLOCK_PIXELS ? SGI_BLOCK_MIXED
                                    : is_in_active_patch(grid, block) ? kind_of(work, i, block)
                                                                      : SGI_BLOCK_CLEAR;
        mixed |= (uint32_t)(kind == SGI_BLOCK_MIXED) << i;
        smooth |= (uint32_t)(kind == SGI_BLOCK_SMOOTH) << i;
    }
    body_effect effects[BATCH_PACKETS];
    for (uint32_t set = smooth; set;) {
        uint32_t i = take_first(&set);
        interpolate_smooth(work, i, &effects[i]);
    }
    lone_pixels lone;
    sgi_proxy_points_start(&lone.points, SGI_LEAST_BODY_SHARE);
    for (uint32_t set = mixed; set;) {
        uint32_t i = take_first(&set), lanes = interpolate(work, i, &effects[i]);
        if (lanes)
            add_lone_pixels(work, i, lanes, &lone);
        if (lone.points.count > (set ? SGI_PROXY_POINTS - LANES : 0))
            light_lone_pixels(work, &lone, effects);
    }
    apply_effects(work, mixed | smooth, effects);
}
