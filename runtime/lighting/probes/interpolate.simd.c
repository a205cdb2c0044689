/* From a position to four probes and their weights, and from those to a blended probe. */
#include "base/lanes_records.h"
#include "lighting/openings/probe_gates.h"
#include "lighting/probes/hull.h"
#include "lighting/probes/kernels.h"

#include <math.h>

enum {
    PROBE_FLOATS = sizeof(sgi_probe) / sizeof(float),
    /* Objects go through each stage this many at a time, so that one's wait for memory is another's
     * work. */
    GROUP = 32,
    SHARED_STEPS = 3 /* of the walk; the few objects that need more finish one by one */
};

/* A hidden probe keeps this many stops of its weight, for points that no probe can see. */
#define MAX_HIDDEN_STOPS 24.0f

/* Ghosts are so far off that this weight means a millionth of the probes' extent. */
#define OUTSIDE_WEIGHT 4e-9

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));
typedef uint32_t uint4 __attribute__((vector_size(16)));

/* NaN becomes `low`. */
VINLINE float clamp(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* One byte of each word, with its sign. */
VINLINE float4 signed_bytes(uint4 words, int byte)
{
    return __builtin_convertvector((int4)(words << (24 - 8 * byte)) >> 24, float4);
}

/* `rows` holds two neighbouring nodes in each lane. */
VINLINE float filter_field(uint4 rows, int field, float along, float4 row_weights)
{
    float4 left = signed_bytes(rows, field), right = signed_bytes(rows, field + 2);
    float4 terms = (left + (right - left) * along) * row_weights;
    return (terms[0] + terms[1]) + (terms[2] + terms[3]);
}

VINLINE uint32_t node_pair(const sgi_wall_node *first)
{
    uint32_t pair;
    memcpy(&pair, first, sizeof pair);
    return pair;
}

/* What is left of a probe's weight at a position. */
VINLINE float wall_factor(const sgi_wall_grid *grid, const float position[3])
{
    enum { ROW = SGI_WALL_SIDE, SLICE = ROW * ROW };
    const uint32_t hidden_bits = 0xff80ff80u; /* any detour, or a negative side */
    int node[3];
    float t[3];
    for (int axis = 0; axis < 3; axis++) {
        float along = (position[axis] - grid->origin[axis]) * grid->nodes_per_metre[axis];
        along = clamp(along, 0.0f, SGI_WALL_SIDE - 1.001f);
        node[axis] = (int)along;
        t[axis] = along - (float)node[axis];
    }
    const sgi_wall_node *first = &grid->nodes[node[0] + node[1] * ROW + node[2] * SLICE];
    uint4 rows = {node_pair(first), node_pair(first + ROW), node_pair(first + SLICE),
                  node_pair(first + SLICE + ROW)};
    if (((rows[0] | rows[1] | rows[2] | rows[3]) & hidden_bits) == 0)
        return 1.0f;

    float4 row_weights = (float4){1.0f - t[1], t[1], 1.0f - t[1], t[1]} *
                         (float4){1.0f - t[2], 1.0f - t[2], t[2], t[2]};
    float side = filter_field(rows, 0, t[0], row_weights);
    float detour = filter_field(rows, 1, t[0], row_weights);
    return exp2f(clamp(SGI_MIN(side, 0.0f) - detour, -MAX_HIDDEN_STOPS, 0.0f));
}

VINLINE uint32_t seed_cell(const sgi_probe_bounds *bounds, const float position[3])
{
    int index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        float low = bounds->box.min[axis], size = bounds->box.max[axis] - low;
        float along = size > 0.0f ? (position[axis] - low) / size * SGI_PROBE_SEED_SIDE : 0.0f;
        index = index * SGI_PROBE_SEED_SIDE + (int)clamp(along, 0.0f, SGI_PROBE_SEED_SIDE - 1);
    }
    return bounds->seeds[index];
}

typedef struct walker {
    sgi_offset point;
    double weights[4];
    float position[3];
    uint32_t cell;
} walker;

/* Starts from the nearest point of the probes' box, which for a grid is already on their hull. */
VINLINE void start_walk(const sgi_probe_data *data, const sgi_doors *doors, const float given[3],
                        uint32_t cached, walker *object)
{
    float *position = memcpy(object->position, given, sizeof object->position);
    if (doors && doors->count)
        sgi_doors_step_aside(doors, position);
    const sgi_box *box = &data->bounds.at->box;
    object->point = (sgi_offset){clamp(position[0], box->min[0], box->max[0]),
                                 clamp(position[1], box->min[1], box->max[1]),
                                 clamp(position[2], box->min[2], box->max[2])};
    object->cell =
        cached - 1 < data->cells.count ? cached - 1 : seed_cell(data->bounds.at, position);
}

VINLINE void walk_together(const sgi_probe_data *data, walker *objects, uint32_t count)
{
    walker *walking[GROUP];
    for (uint32_t i = 0; i < count; i++)
        walking[i] = &objects[i];
    for (int step = 0; step < SHARED_STEPS && count; step++) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++)
            sgi_cell_weights(data, &data->cells.at[walking[i]->cell], walking[i]->point,
                             walking[i]->weights);
        for (uint32_t i = 0; i < count; i++) {
            walker *object = walking[i];
            uint32_t next = sgi_cell_exit(&data->cells.at[object->cell], object->weights);
            uint32_t stays = -(uint32_t)(next == SGI_NONE);
            object->cell = (object->cell & stays) | (next & ~stays);
            __builtin_prefetch(&data->cells.at[object->cell]);
            walking[left] = object;
            left += next != SGI_NONE;
        }
        count = left;
    }
    for (uint32_t i = 0; i < count; i++)
        walking[i]->cell =
            sgi_probe_walk(data, walking[i]->cell, walking[i]->point, walking[i]->weights);
}

/* For an object in a cell with ghosts: moves it onto the probes' hull, and drops the ghosts. */
static void leave_ghosts(const sgi_probe_data *data, walker *object)
{
    double outside = 0.0;
    for (int i = 1; i < 4; i++)
        if (data->cells.at[object->cell].corners[i] >= data->positions.count)
            outside += object->weights[i];
    if (outside > OUTSIDE_WEIGHT && data->hull.count) {
        sgi_offset nearest = sgi_hull_nearest(data->hull.at, data->hull.count, object->point);
        object->cell = sgi_probe_walk(data, object->cell, nearest, object->weights);
    }
    for (int i = 1; i < 4; i++)
        if (data->cells.at[object->cell].corners[i] >= data->positions.count)
            object->weights[i] = 0.0;
}

VINLINE void weigh(const sgi_probe_data *data, const sgi_doors *doors, walker *object,
                   sgi_probe_blend *blend)
{
    const float *position = object->position;
    if (data->cells.at[object->cell].corners[3] >= data->positions.count)
        leave_ghosts(data, object);
    const double *exact = object->weights;
    float4 weights = {(float)exact[0], (float)exact[1], (float)exact[2], (float)exact[3]};
    /* Only a damaged mesh gives weights above 1, or none above 0. */
    weights = (float4)((int4)weights & (weights > (float)SGI_WEIGHT_NOISE) & (weights < 2.0f));
    uint4 corners;
    memcpy(&corners, data->cells.at[object->cell].corners, sizeof corners);
    if (data->walls.count) {
        float factors[4];
        for (int i = 0; i < 4; i++) {
            uint32_t walls = data->corners.at[corners[i]].walls;
            factors[i] = walls == SGI_NONE ? 1.0f : wall_factor(&data->walls.at[walls], position);
            if (corners[i] < data->positions.count && sgi_probe_has_gates(doors, corners[i]))
                factors[i] *= sgi_probe_door_factor(
                    doors, corners[i], data->corners.at[corners[i]].position, position);
        }
        weights *= (float4){factors[0], factors[1], factors[2], factors[3]};
    }
    float total = weights[0] + weights[1] + weights[2] + weights[3];
    weights = total > 0.0f ? weights / total : (float4){1.0f};
    corners |= (uint4)(corners >= data->positions.count);
    memcpy(blend->weights, &weights, sizeof weights);
    memcpy(blend->probes, &corners, sizeof corners);
}

void SGI_KERNEL(sgi_locate_probes)(const sgi_probe_data *data, const sgi_doors *doors,
                                   const float position[3], uint32_t *cell, sgi_probe_blend *blend)
{
    walker object;
    start_walk(data, doors, position, cell ? *cell : 0, &object);
    object.cell = sgi_probe_walk(data, object.cell, object.point, object.weights);
    weigh(data, doors, &object, blend);
    if (cell)
        *cell = object.cell + 1;
}

/* A ghost has no value. Its weight is 0, so any probe can stand in for it. */
VINLINE const float *value_of(const sgi_probe *values, const sgi_probe_blend *blend, int corner)
{
    return (const float *)&values[blend->probes[blend->probes[corner] == SGI_NONE ? 0 : corner]];
}

/* The sum starts from zero and runs in the corners' order, so that the cells on both sides of a
 * face round alike. */
VINLINE void mix(const sgi_probe *values, const sgi_probe_blend *blend, sgi_probe *result)
{
    vfloat sums[PROBE_FLOATS / LANES] = {0};
    VUNROLL
    for (int corner = 0; corner < 4; corner++) {
        const float *value = value_of(values, blend, corner);
        VUNROLL
        for (int i = 0; i < PROBE_FLOATS / LANES; i++)
            sums[i] += vload(value + i * LANES) * blend->weights[corner];
    }
    VUNROLL
    for (int i = 0; i < PROBE_FLOATS / LANES; i++)
        vstore((float *)result + i * LANES, sums[i]);
}

VINLINE void prefetch_probe(const void *probe)
{
    __builtin_prefetch(probe);
    __builtin_prefetch((const char *)probe + sizeof(sgi_probe) / 2);
}

void SGI_KERNEL(sgi_sample_probes)(const sgi_probe_data *data, const sgi_doors *doors,
                                   const sgi_probe *values, const float *positions, size_t count,
                                   uint32_t *cells, sgi_probe *results)
{
    for (size_t first = 0; first < count; first += GROUP) {
        uint32_t size = (uint32_t)SGI_MIN(count - first, GROUP);
        walker objects[GROUP];
        sgi_probe_blend blends[GROUP];
        for (size_t i = first; i < first + size; i++) {
            start_walk(data, doors, positions + 3 * i, cells ? cells[i] : 0, &objects[i - first]);
            if (cells && i + GROUP < count && cells[i + GROUP] - 1 < data->cells.count)
                __builtin_prefetch(&data->cells.at[cells[i + GROUP] - 1]);
        }
        walk_together(data, objects, size);
        for (uint32_t i = 0; i < size; i++) {
            weigh(data, doors, &objects[i], &blends[i]);
            for (int corner = 0; corner < 4; corner++)
                prefetch_probe(value_of(values, &blends[i], corner));
        }
        for (uint32_t i = 0; i < size; i++) {
            mix(values, &blends[i], &results[first + i]);
            if (cells)
                cells[first + i] = objects[i].cell + 1;
        }
    }
}
