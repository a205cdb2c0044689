/* From a position to four probes and their weights, and from those to a blended probe. */
#include "probes/kernels.h"
#include "probes/walk.h"
#include "shaders_c/lanes.h"

#include <math.h>

enum {
    PROBE_FLOATS = sizeof(sgi_probe) / sizeof(float),
    /* Objects are located this many at a time, while the memory that they need next is fetched. */
    GROUP = 16
};

/* A hidden probe keeps this many stops of its weight, for points that no probe can see. */
#define MAX_HIDDEN_STOPS 24.0f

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

/* Dropping the ghosts' weights moves a point that is outside the probes' hull onto it, straight
 * away from the ghosts. */
VINLINE void weigh(const sgi_probe_data *data, const sgi_probe_cell *cell, const double weights[4],
                   const float position[3], sgi_probe_blend *blend)
{
    float kept[4], total = 0.0f;
    for (int i = 0; i < 4; i++) {
        uint32_t corner = cell->corners[i], walls = data->corners.at[corner].walls;
        bool is_probe = corner < data->positions.count;
        kept[i] =
            is_probe && weights[i] > SGI_WEIGHT_NOISE ? (float)SGI_MIN(weights[i], 1.0) : 0.0f;
        if (walls != SGI_NONE)
            kept[i] *= wall_factor(&data->walls.at[walls], position);
        total += kept[i];
        blend->probes[i] = is_probe ? corner : SGI_NONE;
    }
    if (total == 0.0f) /* only in a damaged mesh */
        total = kept[0] = 1.0f;
    for (int i = 0; i < 4; i++)
        blend->weights[i] = kept[i] / total;
}

VINLINE uint32_t locate(const sgi_probe_data *data, const float position[3], uint32_t cached,
                        sgi_probe_blend *blend)
{
    const sgi_box *box = &data->bounds.at->box;
    sgi_offset point = {clamp(position[0], box->min[0], box->max[0]),
                        clamp(position[1], box->min[1], box->max[1]),
                        clamp(position[2], box->min[2], box->max[2])};
    uint32_t at =
        cached - 1 < data->cells.count ? cached - 1 : seed_cell(data->bounds.at, position);
    double weights[4];
    at = sgi_probe_walk(data, at, point, weights);
    weigh(data, &data->cells.at[at], weights, position, blend);
    return at + 1;
}

void SGI_KERNEL(sgi_locate_probes)(const sgi_probe_data *data, const float *positions, size_t count,
                                   uint32_t *cells, sgi_probe_blend *blends)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t cell = locate(data, positions + 3 * i, cells ? cells[i] : 0, &blends[i]);
        if (cells)
            cells[i] = cell;
    }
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
    for (int corner = 0; corner < 4; corner++) {
        const float *value = value_of(values, blend, corner);
        for (int i = 0; i < PROBE_FLOATS / LANES; i++)
            sums[i] += vload(value + i * LANES) * blend->weights[corner];
    }
    for (int i = 0; i < PROBE_FLOATS / LANES; i++)
        vstore((float *)result + i * LANES, sums[i]);
}

void SGI_KERNEL(sgi_sample_probes)(const sgi_probe_data *data, const sgi_probe *values,
                                   const float *positions, size_t count, uint32_t *cells,
                                   sgi_probe *results)
{
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = SGI_MIN(count - first, GROUP);
        for (size_t i = first + GROUP; cells && i < SGI_MIN(first + 2 * GROUP, count); i++)
            if (cells[i] - 1 < data->cells.count)
                __builtin_prefetch(&data->cells.at[cells[i] - 1]);

        sgi_probe_blend blends[GROUP];
        SGI_KERNEL(sgi_locate_probes)
        (data, positions + 3 * first, size, cells ? cells + first : NULL, blends);
        for (size_t i = 0; i < size; i++)
            mix(values, &blends[i], &results[first + i]);
    }
}
