/* Opaque static triangles are grouped by their plane and by the block of space that they lie in.
 * Those left over, of curved or rough surfaces, are grouped again by the way they face, in smaller
 * blocks, and get the plane that fits them best. Each large group is drawn into a distance map. The
 * result is a billboard cloud (Decoret, Durand, Sillion and Dorsey, 2003) that only casts shadows.
 */
#include "lighting/bodies/walls.h"

#include "base/random.h"
#include "base/texel_raster.h"

#include <stdlib.h>

enum { MOST_WALLS = 16384, MOST_MAP_SIDE = 96, MOST_CELLS = 1 << 22 };

/* In metres, and square metres. */
static const float FLAT_BLOCK = 12.0f, ROUGH_BLOCK = 1.0f, PLANE_STEP = 0.01f;
static const float LEAST_AREA = 0.25f, CELL_SIZE = 0.1f;
/* The ends and edges of the pieces of a wall hide nothing that its faces do not. */
static const float LEAST_WIDTH = 0.32f;
/* Closes the cracks between pieces that were placed by hand. */
static const float OVERLAP = 0.01f;
static const float NORMAL_STEPS = 200.0f;
/* Faces in one plane that are this far apart, as table tops are, make walls of their own. */
static const float WIDEST_GAP = 0.5f;
/* Walls of this area are cast first: what they hide needs no test against the furniture. */
static const float PARTITION_AREA = 6.0f;

typedef struct wall_face {
    uint32_t renderer, triangle;
    uint32_t next; /* in its group */
} wall_face;

typedef struct face_group {
    uint64_t key;
    uint32_t first;
    float area;
    vec3s normal, center; /* sums, weighted by area */
    sgi_box box;
    uint64_t order;
} face_group;

typedef struct wall_finder {
    const sgi_level *level;
    sgi_heap scratch;
    SGI_ARRAY(wall_face) faces;
    SGI_ARRAY(face_group) groups;
    uint32_t *table, table_mask; /* a group's index plus one, by its key */
    float *distances;            /* of the map in work */
} wall_finder;

static void corners_of(const sgi_level *level, const wall_face *face, vec3s corners[3])
{
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, face->renderer);
    const uint32_t *v = level->geometry.triangles.at[mesh->triangles.first + face->triangle].v;
    const float *m = level->instances.at[face->renderer].world;
    for (int i = 0; i < 3; i++) {
        const float *p = level->geometry.positions.at[mesh->positions + v[i]].v;
        for (int c = 0; c < 3; c++)
            corners[i].raw[c] = m[c] * p[0] + m[4 + c] * p[1] + m[8 + c] * p[2] + m[12 + c];
    }
}

/* ---- Grouping ---- */

static bool list_faces(wall_finder *work)
{
    const sgi_level *level = work->level;
    if (!SGI_RESERVE(&work->scratch, work->faces, level->header.at->triangles))
        return false;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        if (level->renderers.at[r].dynamic || level->renderers.at[r].no_shadows)
            continue;
        sgi_range submeshes = sgi_level_mesh_of(level, r)->submeshes;
        for (uint32_t s = 0; s < submeshes.count; s++) {
            sgi_submesh run = level->geometry.submeshes.at[submeshes.first + s];
            uint32_t slot = level->instances.at[r].first_slot + s;
            bool opaque = sgi_level_slot_material(level, slot)->alpha_mode == SGI_ALPHA_OPAQUE;
            for (uint32_t t = 0; opaque && t < run.triangle_count; t++)
                if (!SGI_PUSH(&work->scratch, work->faces,
                              (wall_face){r, run.first_triangle + t, SGI_NONE}))
                    return false;
        }
    }
    return true;
}

static uint64_t with_step(uint64_t key, float value)
{
    return (key ^ (uint64_t)(int64_t)floorf(value)) * 0x9e3779b97f4a7c15u + 1;
}

static uint64_t key_of(vec3s normal, vec3s center, bool rough)
{
    uint64_t key = rough;
    vec3s within, size = glms_vec3_abs(normal);
    for (int c = 0; c < 3; c++) {
        /* Levels are built on round numbers, so blocks start elsewhere. */
        float block = rough ? ROUGH_BLOCK : FLAT_BLOCK, place = center.raw[c] / block + 0.37f;
        within.raw[c] = center.raw[c] - floorf(place) * block;
        key = with_step(key, place);
        key = with_step(key, !rough ? normal.raw[c] * NORMAL_STEPS + 0.5f
                             : size.raw[c] == glms_vec3_max(size) ? copysignf(1.0f, normal.raw[c])
                                                                  : 0.0f);
    }
    return rough ? key : with_step(key, glms_vec3_dot(normal, within) / PLANE_STEP + 0.37f);
}

typedef struct face_shape {
    vec3s corners[3], twice, center; /* `twice` is the normal, times twice the area */
    float area;
} face_shape;

static face_shape shape_of(const wall_finder *work, uint32_t index)
{
    face_shape shape;
    vec3s *p = shape.corners;
    corners_of(work->level, &work->faces.at[index], p);
    shape.twice = glms_vec3_cross(glms_vec3_sub(p[1], p[0]), glms_vec3_sub(p[2], p[0]));
    shape.area = 0.5f * glms_vec3_norm(shape.twice);
    shape.center = glms_vec3_divs(glms_vec3_add(p[0], glms_vec3_add(p[1], p[2])), 3.0f);
    return shape;
}

static void join_group(wall_finder *work, face_group *group, uint32_t index,
                       const face_shape *shape)
{
    work->faces.at[index].next = group->first;
    group->first = index;
    for (int i = 0; i < 3; i++)
        sgi_box_add(&group->box, shape->corners[i]);
    group->area += shape->area;
    group->normal = glms_vec3_add(group->normal, shape->twice);
    group->center = glms_vec3_lerp(group->center, shape->center, shape->area / group->area);
}

static bool group_face(wall_finder *work, uint32_t index, bool rough)
{
    const face_shape shape = shape_of(work, index);
    if (!(shape.area > 0.0f && shape.area < FLT_MAX))
        return true;
    uint64_t key = key_of(glms_vec3_divs(shape.twice, 2.0f * shape.area), shape.center, rough);
    uint32_t at = sgi_hash(key) & work->table_mask;
    while (work->table[at] && work->groups.at[work->table[at] - 1].key != key)
        at = (at + 1) & work->table_mask;
    if (!work->table[at]) {
        if (!SGI_PUSH(&work->scratch, work->groups,
                      (face_group){.key = key, .first = SGI_NONE, .box = sgi_box_empty()}))
            return false;
        work->table[at] = work->groups.count;
    }
    join_group(work, &work->groups.at[work->table[at] - 1], index, &shape);
    return true;
}

static bool is_wall(const face_group *group)
{
    return group->area >=
           glm_max(LEAST_AREA, LEAST_WIDTH * glms_vec3_norm(sgi_box_size(&group->box)));
}

/* Finds a place on an axis that no face comes near. */
static bool find_gap(const wall_finder *work, const face_group *group, int axis, float *place)
{
    enum { BINS = 64 };
    const float low = group->box.min[axis], bin = (group->box.max[axis] - low) / (BINS - 1);
    if (!(bin * BINS > WIDEST_GAP && bin < FLT_MAX))
        return false;
    uint64_t taken = 0;
    for (uint32_t i = group->first; i != SGI_NONE; i = work->faces.at[i].next) {
        vec3s p[3];
        corners_of(work->level, &work->faces.at[i], p);
        const vec3s at = {{p[0].raw[axis] - low, p[1].raw[axis] - low, p[2].raw[axis] - low}};
        taken |= ((uint64_t)2 << (int)(glms_vec3_max(at) / bin)) -
                 ((uint64_t)1 << (int)(glms_vec3_min(at) / bin));
    }
    for (int i = 0, run = 0; i < BINS - 1; i++) {
        run = taken >> i & 1 ? 0 : run + 1;
        *place = low + ((float)i + 0.5f) * bin;
        if ((float)run * bin >= WIDEST_GAP)
            return true;
    }
    return false;
}

/* What lies beyond a gap becomes a new group, at the end. */
static bool split_at_gaps(wall_finder *work, uint32_t g)
{
    float place = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        if (!is_wall(&work->groups.at[g]) || !find_gap(work, &work->groups.at[g], axis, &place))
            continue;
        const face_group empty = {.first = SGI_NONE, .box = sgi_box_empty()};
        face_group sides[2] = {empty, empty};
        for (uint32_t i = work->groups.at[g].first, next; i != SGI_NONE; i = next) {
            const face_shape shape = shape_of(work, i);
            next = work->faces.at[i].next;
            join_group(work, &sides[shape.center.raw[axis] > place], i, &shape);
        }
        work->groups.at[g] = sides[0];
        if (!SGI_PUSH(&work->scratch, work->groups, sides[1]))
            return false;
        axis = sides[0].first != SGI_NONE && sides[1].first != SGI_NONE ? -1 : axis;
    }
    return true;
}

static bool group_faces(wall_finder *work)
{
    size_t size = 16;
    while (size < 2 * (size_t)work->faces.count)
        size *= 2;
    work->table = SGI_NEW(&work->scratch, uint32_t, size);
    work->table_mask = (uint32_t)size - 1;
    if (!work->table)
        return false;
    for (uint32_t i = 0; i < work->faces.count; i++)
        if (!group_face(work, i, false))
            return false;
    for (uint32_t g = 0; g < work->groups.count; g++)
        if (!split_at_gaps(work, g))
            return false;
    memset(work->table, 0, size * sizeof *work->table);
    for (uint32_t g = 0, flat = work->groups.count; g < flat; g++)
        for (uint32_t i = is_wall(&work->groups.at[g]) ? SGI_NONE : work->groups.at[g].first;
             i != SGI_NONE;) {
            uint32_t next = work->faces.at[i].next;
            if (!group_face(work, i, true))
                return false;
            i = next;
        }
    return true;
}

static int compare_order(const void *first, const void *second)
{
    const face_group *a = first, *b = second;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->first > b->first) - (a->first < b->first);
}

static uint64_t morton_code(vec3s point, const sgi_box *bounds)
{
    float side = glm_max(glms_vec3_max(sgi_box_size(bounds)), FLT_MIN);
    uint64_t code = 0;
    for (int c = 0; c < 3; c++) {
        uint64_t place = (uint64_t)(glm_clamp_zo((point.raw[c] - bounds->min[c]) / side) * 65535);
        for (int bit = 0; bit < 16; bit++)
            code |= (place >> bit & 1) << (3 * bit + c);
    }
    return code;
}

/* Keeps the largest groups, and puts near ones side by side. */
static void choose_groups(wall_finder *work)
{
    face_group *groups = work->groups.at;
    uint32_t count = 0;
    for (uint32_t g = 0; g < work->groups.count; g++)
        if (is_wall(&groups[g])) {
            groups[count] = groups[g];
            groups[count++].order = (uint64_t)(1e12f / groups[g].area);
        }
    if (count > MOST_WALLS)
        qsort(groups, count, sizeof *groups, compare_order);
    work->groups.count = count = SGI_MIN(count, MOST_WALLS);
    for (uint32_t g = 0; g < count; g++)
        groups[g].order = morton_code(groups[g].center, &work->level->header.at->bounds) |
                          (uint64_t)(groups[g].area < PARTITION_AREA) << 63;
    if (count)
        qsort(groups, count, sizeof *groups, compare_order);
}

/* ---- One wall ---- */

static void draw_face(const wall_finder *work, const sgi_flat_wall *wall, const wall_face *face)
{
    const uint32_t columns = (uint32_t)wall->cells[0] + 1, rows = (uint32_t)wall->cells[1] + 1;
    vec3s p[3];
    vec2s corners[3];
    corners_of(work->level, face, p);
    for (int i = 0; i < 6; i++)
        corners[i / 2].raw[i % 2] =
            glms_vec3_dot(glms_vec3_sub(p[i / 2], sgi_v3(wall->origin)), sgi_v3(wall->axes[i % 2]));
    /* All four nodes around any point of a face are 0, so no face has a hole. */
    sgi_range down = sgi_footprint_rows((sgi_footprint){0}, corners, rows);
    for (uint32_t y = down.first; y < down.first + down.count; y++) {
        sgi_range across = sgi_footprint_columns((sgi_footprint){0}, corners, y, columns);
        memset(work->distances + (size_t)y * columns + across.first, 0,
               across.count * sizeof(float));
    }
}

/* One pass of a chamfer distance transform, forward or backward. */
static void spread_distances(float *distances, int columns, int rows, int step)
{
    static const int offsets[4][2] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}};
    for (int n = 0; n < columns * rows; n++) {
        int at = step > 0 ? n : columns * rows - 1 - n, column = at % columns, row = at / columns;
        for (int i = 0; i < 4 && distances[at] > 0.0f; i++) {
            int x = column + step * offsets[i][0], y = row + step * offsets[i][1];
            if (x >= 0 && x < columns && y >= 0 && y < rows)
                distances[at] = glm_min(distances[at],
                                        distances[y * columns + x] + (i < 2 ? 1.0f : GLM_SQRT2f));
        }
    }
}

/* The ends of a kit's pieces line up in planes that are nearly all hole, and that would be tested
 * for every line across a room. Faces are drawn a cell wider on each side. */
static bool is_only_edges(const float *distances, int columns, int rows, float cell_size)
{
    const int side = (int)roundf(LEAST_WIDTH / cell_size) + 3;
    int heights[MOST_MAP_SIDE + 1] = {0}, solid = 0;
    for (int y = 0; y < rows; y++)
        for (int x = 0, run = 0; x < columns; x++) {
            heights[x] = distances[y * columns + x] > 0.0f ? 0 : heights[x] + 1;
            solid += heights[x] > 0;
            run = heights[x] >= side ? run + 1 : 0;
            if (run == side)
                return false;
        }
    return 2 * solid < columns * rows;
}

/* Returns whether the faces make a wall. */
static bool draw_faces(const wall_finder *work, const face_group *group, const sgi_flat_wall *wall)
{
    const int columns = (int)wall->cells[0] + 1, rows = (int)wall->cells[1] + 1;
    for (int i = 0; i < columns * rows; i++)
        work->distances[i] = 255.0f / SGI_WALL_STEPS;
    for (uint32_t i = group->first; i != SGI_NONE; i = work->faces.at[i].next)
        draw_face(work, wall, &work->faces.at[i]);
    return !is_only_edges(work->distances, columns, rows, wall->cell_size);
}

static void add_hole(sgi_flat_wall *wall, const int cell[2])
{
    for (int i = 0; i < 2; i++) {
        wall->holes[i][0] = (uint8_t)SGI_MIN(wall->holes[i][0], cell[i]);
        wall->holes[i][1] = (uint8_t)SGI_MAX(wall->holes[i][1], cell[i] + 1);
    }
}

static bool keep_map(const wall_finder *work, sgi_flat_wall *wall, sgi_flat_walls *walls,
                     sgi_heap *heap)
{
    const int columns = (int)wall->cells[0] + 1, rows = (int)wall->cells[1] + 1;
    bool has_holes = false;
    for (int i = 0; i < columns * rows; i++)
        has_holes |= work->distances[i] > 0.0f;
    wall->first_cell = has_holes ? walls->cells.count : SGI_NONE;
    if (!has_holes)
        return true;
    spread_distances(work->distances, columns, rows, 1);
    spread_distances(work->distances, columns, rows, -1);
    wall->holes[0][0] = wall->holes[1][0] = MOST_MAP_SIDE;
    wall->holes[0][1] = wall->holes[1][1] = 0;
    for (int y = 0; y + 1 < rows; y++)
        for (int x = 0; x + 1 < columns; x++) {
            uint32_t cell = 0;
            for (int i = 0; i < 4; i++)
                cell |=
                    (uint32_t)(work->distances[(y + i / 2) * columns + x + i % 2] * SGI_WALL_STEPS)
                    << 8 * i;
            if (cell)
                add_hole(wall, (int[2]){x, y});
            if (!SGI_PUSH(heap, walls->cells, cell))
                return false;
        }
    return true;
}

/* The first axis is level in an upright wall, and else follows the shortest edge of a face. */
static mat3s axes_of(const wall_finder *work, const face_group *group)
{
    vec3s normal = sgi_unit_or(group->normal, (vec3s){{0.0f, 1.0f, 0.0f}}), p[3], any[2];
    vec3s edge = {{0.0f, 1.0f, 0.0f}};
    corners_of(work->level, &work->faces.at[group->first], p);
    for (int i = 0; i < 3 && fabsf(normal.y) > 0.9f; i++) {
        vec3s other = glms_vec3_sub(p[(i + 1) % 3], p[i]);
        edge = !i || glms_vec3_norm2(other) < glms_vec3_norm2(edge) ? other : edge;
    }
    sgi_basis_around(normal, any);
    vec3s across = sgi_unit_or(glms_vec3_cross(edge, normal), any[0]);
    return (mat3s){.col = {across, glms_vec3_cross(normal, across), normal}};
}

static void put_box(sgi_box_batch *batch, uint32_t lane, const sgi_box *box)
{
    for (int c = 0; c < 3; c++) {
        batch->center[c][lane] = 0.5f * (box->min[c] + box->max[c]);
        batch->half[c][lane] = 0.5f * (box->max[c] - box->min[c]) + CELL_SIZE;
    }
}

/* Adds the group's wall, if it is one. `bounds` grows to hold it. */
static bool make_wall(const wall_finder *work, const face_group *group, float finest,
                      sgi_flat_walls *walls, sgi_box *bounds, sgi_heap *heap)
{
    const uint32_t index = walls->walls.count;
    mat3s axes = axes_of(work, group), rows = glms_mat3_transpose(axes);
    sgi_box local = sgi_box_empty();
    for (uint32_t i = group->first; i != SGI_NONE; i = work->faces.at[i].next) {
        vec3s p[3];
        corners_of(work->level, &work->faces.at[i], p);
        for (int c = 0; c < 3; c++)
            sgi_box_add(&local, glms_mat3_mulv(rows, glms_vec3_sub(p[c], group->center)));
    }
    vec3s size = glms_vec3_adds(sgi_box_size(&local), 2.0f * OVERLAP);
    vec3s corner = {{local.min[0] - OVERLAP, local.min[1] - OVERLAP, sgi_box_center(&local).z}};
    vec3s origin = glms_vec3_add(group->center, glms_mat3_mulv(axes, corner));
    sgi_flat_wall *wall = &walls->walls.at[index];
    wall->cell_size = glm_max(finest, glm_max(size.x, size.y) / MOST_MAP_SIDE);
    sgi_v3_store(wall->origin, origin);
    for (int i = 0; i < 2; i++) {
        wall->cells[i] = glm_clamp(ceilf(size.raw[i] / wall->cell_size), 1.0f, MOST_MAP_SIDE);
        sgi_v3_store(wall->axes[i], glms_vec3_scale(axes.col[i], wall->cells[i] / size.raw[i]));
    }
    if (!draw_faces(work, group, wall))
        return true;
    walls->walls.count++;
    sgi_wall_batch *batch = &walls->batches.at[index / SGI_BOX_BATCH];
    uint32_t lane = index % SGI_BOX_BATCH;
    put_box(&batch->boxes, lane, &group->box);
    for (int c = 0; c < 3; c++)
        batch->normal[c][lane] = axes.col[2].raw[c];
    batch->offset[lane] = glms_vec3_dot(axes.col[2], origin);
    batch->thickness[lane] = 0.5f * size.z - OVERLAP;
    sgi_box_merge(bounds, &group->box);
    return keep_map(work, wall, walls, heap);
}

static void empty_batch(sgi_box_batch *batch)
{
    for (int i = 0; i < 3 * SGI_BOX_BATCH; i++)
        batch->half[i % 3][i / 3] = -1e30f;
}

static bool make_walls(wall_finder *work, sgi_flat_walls *walls, sgi_heap *heap)
{
    uint32_t count = work->groups.count, batches = (count + SGI_BOX_BATCH - 1) / SGI_BOX_BATCH;
    work->distances = SGI_NEW(&work->scratch, float, (MOST_MAP_SIDE + 1) * (MOST_MAP_SIDE + 1));
    if (!work->distances || !SGI_RESIZE(heap, walls->walls, count) ||
        !SGI_RESIZE(heap, walls->batches, batches) ||
        !SGI_RESIZE(heap, walls->bounds, (batches + SGI_BOX_BATCH - 1) / SGI_BOX_BATCH))
        return false;
    float area = 0.0f;
    for (uint32_t g = 0; g < count; g++)
        area += glm_min(work->groups.at[g].area, FLAT_BLOCK * FLAT_BLOCK);
    float finest = glm_max(CELL_SIZE, sqrtf(area / MOST_CELLS));
    for (uint32_t i = 0; i < walls->bounds.count; i++)
        empty_batch(&walls->bounds.at[i]);
    walls->walls.count = walls->batches.count = 0;
    for (uint32_t g = 0; g < count;) {
        const uint32_t b = walls->batches.count;
        sgi_box bounds = sgi_box_empty();
        empty_batch(&walls->batches.at[b].boxes);
        for (; g < count && walls->walls.count < (b + 1) * SGI_BOX_BATCH; g++)
            if (!make_wall(work, &work->groups.at[g], finest, walls, &bounds, heap))
                return false;
        if (sgi_box_is_empty(&bounds))
            break;
        walls->batches.count++;
        put_box(&walls->bounds.at[b / SGI_BOX_BATCH], b % SGI_BOX_BATCH, &bounds);
    }
    return true;
}

bool sgi_flat_walls_find(sgi_flat_walls *walls, const sgi_level *level, sgi_heap *heap)
{
    wall_finder work = {.level = level};
    sgi_heap_init_like(&work.scratch, heap);
    walls->cells.count = 0;
    bool found = list_faces(&work) && group_faces(&work);
    if (found) {
        choose_groups(&work);
        found = make_walls(&work, walls, heap);
    }
    sgi_heap_clear(&work.scratch);
    return found;
}
