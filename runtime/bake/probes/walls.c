/* Wall grids: what keeps a probe's light on its own side of a wall.
 *
 * A lattice covers the cells around a probe. Light floods it from the nodes that the probe sees,
 * along edges that nothing blocks. Each step of the flood lowers the probe's weight a little, so it
 * fades gently behind a pillar or past a door. Where the flood stops there is a surface, and a
 * signed field whose zero lies on that surface cuts the weight off, far more sharply than the nodes
 * are spaced. Both fields belong to the probe and not to a cell, so no cell's face shows a jump.
 *
 * Where an opening lies in the lattice, a second flood stops at gates too. What only the first one
 * reaches is what a door can cut the probe off from. */
#include "bake/surface/walls.h"
#include "bake/probes/steps.h"
#include "lighting/openings/gates.h"

enum {
    SIDE = SGI_WALL_SIDE,
    NODES = SGI_WALL_NODES,
    GLANCE_STRIDE = 3, /* a probe that sees every third node in each axis gets no grid */
    STOPS_PER_STEP = 2,
    MOST_STEPS = 11,
    LONG_WAY_ROUND = 3, /* steps */
    UNREACHED = 255,
    MOST_GATES = 8
};

/* The slope of `side`, in stops for each node spacing: 1/100 is left a seventh of one past a face.
 */
#define STOPS_PER_NODE 48.0f
/* The least `side` of a reached node, in spacings, so that one that touches a floor still leaves a
 * steep slope at the wall beside it. */
#define LEAST_SIDE 0.25f
/* A lattice reaches this many typical edges from its probe at most, whatever one long edge does. */
#define MOST_EDGES 1.75f

typedef struct star {
    sgi_box box; /* of the probe and its neighbours */
    double log_lengths;
    uint32_t edges;
    uint32_t ghosts; /* a bit for each that is a neighbour */
} star;

typedef struct flood {
    const sgi_tracer *tracer;
    bool stops_at_gates;
    vec3s origin, step;
    uint8_t steps[NODES]; /* from a node that the probe sees, or UNREACHED */
    float open[NODES][6]; /* of each edge from a reached node to an unreached one, the free part */
    uint16_t queue[NODES];
    uint32_t queued;
} flood;

typedef struct grid_gates {
    uint32_t count;
    sgi_probe_gate gates[MOST_GATES];
} grid_gates;

typedef struct wall_work {
    const sgi_tracer *tracer;
    const sgi_gates *gates;
    sgi_probe_data *data;
    star *stars;
    grid_gates *found; /* one a grid, if there are openings */
} wall_work;

static const int STRIDES[3] = {1, SIDE, SIDE *SIDE};

static sgi_result gather_stars(sgi_baking *baking, star *stars)
{
    const sgi_probe_data *data = &baking->level->probes;
    uint32_t probes = data->positions.count;
    for (uint32_t i = 0; i < probes; i++) {
        stars[i].box = sgi_box_empty();
        sgi_box_add(&stars[i].box, sgi_v3(data->positions.at[i].v));
    }
    for (uint32_t c = 0; c < data->cells.count; c++) {
        SGI_TRY(sgi_baking_poll(baking, c));
        const uint32_t *corners = data->cells.at[c].corners;
        for (int i = 0; i < 4 && corners[i] < probes; i++) {
            star *own = &stars[corners[i]];
            vec3s center = sgi_v3(data->positions.at[corners[i]].v);
            for (int k = 0; k < 4; k++) {
                if (corners[k] >= probes) {
                    own->ghosts |= 1u << (corners[k] - probes);
                } else if (k != i) {
                    vec3s other = sgi_v3(data->positions.at[corners[k]].v);
                    sgi_box_add(&own->box, other);
                    own->log_lengths += logf(glms_vec3_distance(center, other) + FLT_MIN);
                    own->edges++;
                }
            }
        }
    }
    return SGI_OK;
}

/* On the hull, a probe also lights what lies outside. The margins differ so that nodes seldom fall
 * exactly on walls that are lined up with the probes. */
static void lay_lattice(const wall_work *work, uint32_t probe, flood *lattice)
{
    const star *own = &work->stars[probe];
    float edge = (float)exp(own->log_lengths / SGI_MAX(own->edges, 1));
    for (int axis = 0; axis < 3; axis++) {
        float center = work->data->positions.at[probe].v[axis];
        float below = glm_clamp(center - own->box.min[axis],
                                own->ghosts >> 2 * axis & 1 ? edge : 0.0f, MOST_EDGES * edge);
        float above = glm_clamp(own->box.max[axis] - center,
                                own->ghosts >> 2 * axis & 2 ? edge : 0.0f, MOST_EDGES * edge);
        below += 0.0131f * edge;
        above += 0.0217f * edge;
        lattice->origin.raw[axis] = center - below;
        lattice->step.raw[axis] = (below + above) / (SIDE - 1);
    }
}

static int coordinate(int node, int axis)
{
    return node / STRIDES[axis] % SIDE;
}

static vec3s node_position(const flood *lattice, int node)
{
    vec3s along = {
        {(float)coordinate(node, 0), (float)coordinate(node, 1), (float)coordinate(node, 2)}};
    return glms_vec3_add(lattice->origin, glms_vec3_mul(along, lattice->step));
}

/* Edges 2 a and 2 a + 1 run down and up axis a. Gives -1 at the lattice's border. */
static int neighbour(int node, int edge)
{
    int axis = edge / 2, sign = edge % 2 ? 1 : -1, next = coordinate(node, axis) + sign;
    return next >= 0 && next < SIDE ? node + sign * STRIDES[axis] : -1;
}

/* Rays overshoot by this factor, so that a node on a face counts as behind it. */
#define OVERSHOOT 1.001f

static bool meets_gate(const flood *lattice, vec3s from, int node)
{
    return lattice->stops_at_gates &&
           sgi_gate_between(lattice->tracer, from, node_position(lattice, node));
}

static bool sees(const flood *lattice, vec3s probe, int node)
{
    if (meets_gate(lattice, probe, node))
        return false;
    vec3s offset = glms_vec3_sub(node_position(lattice, node), probe);
    float distance = glms_vec3_norm(offset);
    return distance < FLT_MIN ||
           !sgi_tracer_blocked(lattice->tracer, probe, glms_vec3_divs(offset, distance),
                               OVERSHOOT * distance);
}

static bool sees_all_at_a_glance(const flood *lattice, vec3s probe)
{
    for (int z = 0; z < SIDE; z += GLANCE_STRIDE)
        for (int y = 0; y < SIDE; y += GLANCE_STRIDE)
            for (int x = 0; x < SIDE; x += GLANCE_STRIDE)
                if (!sees(lattice, probe, x + SIDE * (y + SIDE * z)))
                    return false;
    return true;
}

static void reach(flood *lattice, int node, int steps)
{
    lattice->steps[node] = (uint8_t)SGI_MIN(steps, MOST_STEPS);
    lattice->queue[lattice->queued++] = (uint16_t)node;
}

/* Of an edge; infinite if nothing blocks it. */
static float free_part(const flood *lattice, int node, int edge)
{
    vec3s direction = glms_vec3_zero();
    direction.raw[edge / 2] = edge % 2 ? 1.0f : -1.0f;
    float length = lattice->step.raw[edge / 2];
    sgi_hit hit;
    return sgi_tracer_hit(lattice->tracer, node_position(lattice, node), direction,
                          OVERSHOOT * length, &hit)
               ? glm_clamp(hit.distance / length, 1e-3f, 1.0f)
               : INFINITY;
}

static void run_flood(flood *lattice, vec3s probe)
{
    memset(lattice->steps, UNREACHED, sizeof lattice->steps);
    for (int node = 0; node < NODES; node++)
        if (sees(lattice, probe, node))
            reach(lattice, node, 0);
    for (uint32_t head = 0; head < lattice->queued; head++) {
        int node = lattice->queue[head];
        for (int edge = 0; edge < 6; edge++) {
            int next = neighbour(node, edge);
            if (next < 0 || lattice->steps[next] != UNREACHED ||
                meets_gate(lattice, node_position(lattice, node), next))
                continue;
            lattice->open[node][edge] = free_part(lattice, node, edge);
            if (lattice->open[node][edge] > 1.0f)
                reach(lattice, next, lattice->steps[node] + 1);
        }
    }
}

static bool is_cut(const flood *lattice, int node, int edge)
{
    int next = neighbour(node, edge);
    return next >= 0 && lattice->steps[next] == UNREACHED;
}

/* A reached node gets its distance to the nearest cut. An unreached one gets the value that puts
 * the zero on the surface, or where its edges disagree, nowhere in front of one. */
static void write_sides(const flood *lattice, sgi_wall_grid *grid)
{
    for (int node = 0; node < NODES; node++)
        grid->nodes[node].side = INT8_MIN;
    for (uint32_t i = 0; i < lattice->queued; i++) {
        int node = lattice->queue[i];
        float nearest = 1.0f;
        for (int edge = 0; edge < 6; edge++)
            if (is_cut(lattice, node, edge))
                nearest = fminf(nearest, lattice->open[node][edge]);
        float side = ceilf(STOPS_PER_NODE * fmaxf(nearest, LEAST_SIDE));
        grid->nodes[node].side = (int8_t)side;
        for (int edge = 0; edge < 6; edge++) {
            if (!is_cut(lattice, node, edge))
                continue;
            int8_t *beyond = &grid->nodes[neighbour(node, edge)].side;
            float open = lattice->open[node][edge];
            *beyond = (int8_t)fmaxf(*beyond, fmaxf(side - side / open, -INT8_MAX));
        }
    }
    for (int node = 0; node < NODES; node++)
        if (grid->nodes[node].side == INT8_MIN)
            grid->nodes[node].side = (int8_t)-STOPS_PER_NODE;
}

/* The flood may get to both sides of a wall, by a long way round. That wall cuts the weight off
 * too.
 */
static void write_passed_walls(const flood *lattice, sgi_wall_grid *grid)
{
    for (uint32_t i = 0; i < lattice->queued; i++) {
        int node = lattice->queue[i];
        for (int edge = 0; edge < 6; edge++) {
            int next = neighbour(node, edge);
            if (next < 0 || lattice->steps[next] == UNREACHED ||
                lattice->steps[next] < lattice->steps[node] + LONG_WAY_ROUND)
                continue;
            float open = free_part(lattice, node, edge);
            float side =
                fminf(ceilf(STOPS_PER_NODE * fmaxf(open, LEAST_SIDE)), grid->nodes[node].side);
            if (side <= 0.0f)
                continue;
            grid->nodes[node].side = (int8_t)side;
            int8_t *beyond = &grid->nodes[next].side;
            *beyond = (int8_t)fminf(*beyond, fmaxf(side - side / fminf(open, 1.0f), -INT8_MAX));
        }
    }
}

/* Unreached nodes copy the nearest reached one, so that a wall does not disturb the detour. */
static void write_detours(flood *lattice, sgi_wall_grid *grid)
{
    for (uint32_t head = 0; head < lattice->queued; head++) {
        int node = lattice->queue[head];
        grid->nodes[node].detour = (int8_t)(STOPS_PER_STEP * lattice->steps[node]);
        for (int edge = 0; edge < 6; edge++)
            if (is_cut(lattice, node, edge))
                reach(lattice, neighbour(node, edge), lattice->steps[node]);
    }
}

static sgi_probe_gate fit_gate(const flood *open, const flood *shut, const sgi_opening *opening,
                               vec3s probe)
{
    const float *half = opening->half_size;
    sgi_box box = {{-half[0], -half[1]}, {half[0], half[1]}};
    bool is_in_front = sgi_opening_local(opening, probe).z > 0.0f;
    vec3s reach = glms_vec3_broadcast(glms_vec3_max(open->step));
    for (int node = 0; node < NODES; node++) {
        if (open->steps[node] == UNREACHED || shut->steps[node] != UNREACHED)
            continue;
        vec3s at = sgi_opening_local(opening, node_position(open, node));
        if ((at.z > 0.0f) != is_in_front) {
            sgi_box_add(&box, glms_vec3_sub(at, reach));
            sgi_box_add(&box, glms_vec3_add(at, reach));
        }
    }
    return (sgi_probe_gate){.low = {box.min[0], box.min[1]}, .high = {box.max[0], box.max[1]}};
}

static void find_gates(const wall_work *work, uint32_t probe, const flood *open, grid_gates *found)
{
    vec3s position = sgi_v3(work->data->positions.at[probe].v);
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, open->origin);
    sgi_box_add(&box, node_position(open, NODES - 1));
    flood shut = {work->tracer, true, open->origin, open->step, {0}, {{0}}, {0}, 0};
    for (uint32_t cursor = 0, i; found->count < MOST_GATES &&
                                 (i = sgi_gates_touch(work->gates, &box, &cursor)) != SGI_NONE;) {
        if (!found->count)
            run_flood(&shut, position);
        sgi_probe_gate *gate = &found->gates[found->count++];
        *gate = fit_gate(open, &shut, &work->gates->openings[i], position);
        gate->probe = probe;
        gate->opening = i;
    }
}

static void glance_job(void *context, uint32_t probe, uint32_t worker)
{
    (void)worker;
    const wall_work *work = context;
    flood lattice = {.tracer = work->tracer, .stops_at_gates = true};
    lay_lattice(work, probe, &lattice);
    if (!sees_all_at_a_glance(&lattice, sgi_v3(work->data->positions.at[probe].v)))
        work->data->corners.at[probe].walls = 0;
}

static void grid_job(void *context, uint32_t probe, uint32_t worker)
{
    (void)worker;
    const wall_work *work = context;
    uint32_t index = work->data->corners.at[probe].walls;
    if (index == SGI_NONE)
        return;
    sgi_wall_grid *grid = &work->data->walls.at[index];
    flood lattice = {.tracer = work->tracer};
    lay_lattice(work, probe, &lattice);
    sgi_v3_store(grid->origin, lattice.origin);
    sgi_v3_store(grid->nodes_per_metre, glms_vec3_div(glms_vec3_one(), lattice.step));
    run_flood(&lattice, sgi_v3(work->data->positions.at[probe].v));
    if (work->found)
        find_gates(work, probe, &lattice, &work->found[index]);
    write_sides(&lattice, grid);
    write_passed_walls(&lattice, grid);
    write_detours(&lattice, grid);
}

sgi_result sgi_probes_find_walls(sgi_baking *baking, float share)
{
    sgi_probe_data *data = &baking->level->probes;
    uint32_t probes = data->positions.count, grids = 0;
    if (probes < 2)
        return SGI_OK;
    wall_work work = {baking->tracer, baking->gates, data, SGI_NEW(&baking->scratch, star, probes),
                      NULL};
    if (!work.stars)
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(gather_stars(baking, work.stars));

    SGI_TRY(sgi_baking_run(baking, 0.1f * share, probes, glance_job, &work));
    for (uint32_t i = 0; i < probes; i++)
        if (data->corners.at[i].walls != SGI_NONE)
            data->corners.at[i].walls = grids++;
    data->walls.at = SGI_NEW_LARGE(baking, &baking->level->heap, sgi_wall_grid, grids);
    if (!data->walls.at)
        return SGI_OUT_OF_MEMORY(baking->error);
    data->walls.count = data->walls.capacity = grids;
    sgi_openings *openings = &baking->level->openings;
    if (openings->list.count && !(work.found = SGI_NEW(&baking->scratch, grid_gates, grids)))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_baking_run(baking, 0.9f * share, probes, grid_job, &work));
    for (uint32_t i = 0; work.found && i < grids; i++)
        if (!SGI_APPEND(&baking->level->heap, openings->probe_gates, work.found[i].gates,
                        work.found[i].count))
            return SGI_OUT_OF_MEMORY(baking->error);
    return SGI_OK;
}
