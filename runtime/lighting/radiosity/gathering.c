/* Brings every block and probe of a system up to date, at the cost that its change calls for.
 *
 * Reading the links is most of a step. So while light changes gradually, each step gathers over the
 * coarse cuts, and scales each block and probe by how much its share of that has changed. This
 * carries a flicker, a fading sky and most of a moving light's bounce. What it misses is corrected
 * by a full gather, in every 32nd step or as often as keeps it within a tolerance. A
 * correction glides in until the next is due, so that nothing jumps.
 *
 * A large or sudden change is gathered in full at once. So is any that follows a rest. */
#include "lighting/radiosity/solver_state.h"

/* As shares of a block's light: what a full gather may find to correct, and a texel's last bit. */
static const float TOLERANCE = 0.1f, UNSEEN = 2e-3f;

enum {
    FIRST_PERIOD = 2, /* until it is known how much the scaling misses */
    TURN_RUN = 4,     /* neighbours have their turn together, since they read much the same nodes */
    BLOCKS_AHEAD = 8  /* are prefetched */
};

typedef uint32_t rgb_bits __attribute__((vector_size(16)));

static const rgb_bits COLOR_BITS = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};

bool sgi_gathering_create(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    sgi_gathering *g = &solver->gathering;
    g->receivers = SGI_NEW(solver->heap, sgi_receiver, (size_t)t->blocks.count + t->probes.count);
    g->point_glides = SGI_NEW(solver->heap, sgi_rgb, (size_t)t->blocks.count * SGI_BATCH);
    g->probe_glides = SGI_NEW(solver->heap, sgi_sh, t->probes.count);
    return g->receivers && g->point_glides && g->probe_glides &&
           sgi_coarse_cuts_make(&g->coarse, t, solver->heap);
}

static float sum_of(sgi_rgb color)
{
    return color[0] + color[1] + color[2];
}

static sgi_rgb size_of(sgi_rgb color)
{
    return (sgi_rgb)((rgb_bits)color & INT32_MAX);
}

/* ---- Blocks ---- */

static sgi_rgb color_of(const sgi_received *point)
{
    rgb_bits bits;
    memcpy(&bits, point, sizeof bits);
    return (sgi_rgb)(bits & COLOR_BITS);
}

/* Negative light becomes 0. */
static void set_color(sgi_received *point, sgi_rgb color)
{
    rgb_bits bits;
    memcpy(&bits, point, sizeof bits);
    bits = ((rgb_bits)color & (rgb_bits)(color > 0.0f)) | (bits & ~COLOR_BITS);
    memcpy(point, &bits, sizeof bits);
}

static void advance_block(const sgi_solver *solver, size_t block, sgi_rgb factor, bool glides)
{
    static const sgi_rgb still[SGI_BATCH];
    sgi_received *points = solver->received + block * SGI_BATCH;
    const sgi_rgb *glide = glides ? solver->gathering.point_glides + block * SGI_BATCH : still;
    if (block + BLOCKS_AHEAD < solver->transport->blocks.count) {
        sgi_prefetch(points + BLOCKS_AHEAD * SGI_BATCH, SGI_BATCH * sizeof *points);
        sgi_prefetch(solver->gathering.point_glides + (block + BLOCKS_AHEAD) * SGI_BATCH,
                     sizeof still);
    }
    solver->gather->advance(points, factor, glide);
}

/* All but its links. */
static void prefetch_block(const sgi_solver *solver, size_t block)
{
    const sgi_link_block *links = &solver->transport->blocks.at[block];
    sgi_prefetch(links, sizeof *links);
    sgi_prefetch(solver->transport->sectors.at + links->sectors.first,
                 links->sectors.count * sizeof(sgi_link_sector));
    sgi_prefetch(solver->sources.light + block * SGI_BATCH, sizeof(float[SGI_BATCH]));
}

/* A block may reach into a dark room, so each point is judged by its own light. */
static float missed_in_block(const sgi_received *before, const sgi_received *now, sgi_rgb *glide)
{
    sgi_rgb squares = {0};
    for (int i = 0; i < SGI_BATCH; i++) {
        glide[i] = color_of(&now[i]) - color_of(&before[i]);
        sgi_rgb share = glide[i] / (color_of(&now[i]) + SGI_DARK_IRRADIANCE);
        squares += share * share;
    }
    return sqrtf(sum_of(squares) / (3 * SGI_BATCH));
}

/* If `missed` is wanted, it leaves the whole correction as the glide. */
static sgi_gathered gather_block(const sgi_solver *solver, const sgi_gather_task *task,
                                 size_t block, float *missed)
{
    sgi_received *points = solver->received + block * SGI_BATCH, before[SGI_BATCH];
    memcpy(before, points, sizeof before);
    sgi_gathered result = solver->gather->gather(task, (uint32_t)block, solver->received);
    sgi_sources_gather(solver, (uint32_t)block);
    if (missed)
        *missed =
            missed_in_block(before, points, solver->gathering.point_glides + block * SGI_BATCH);
    return result;
}

/* Takes all but the first step of a correction back. */
static void spread_block(const sgi_solver *solver, size_t block, float step)
{
    sgi_received *points = solver->received + block * SGI_BATCH;
    sgi_rgb *glide = solver->gathering.point_glides + block * SGI_BATCH;
    for (int i = 0; i < SGI_BATCH; i++) {
        set_color(&points[i], color_of(&points[i]) - glide[i] * (1.0f - step));
        glide[i] *= step;
    }
}

/* ---- Probes ---- */

enum { COEFFICIENTS = 3 * SGI_PROBE_LANES };

static float *coefficients_of(const sgi_solver *solver, uint32_t probe)
{
    return solver->probes[solver->transport->probes.at[probe].probe].c;
}

static void advance_probe(const sgi_solver *solver, uint32_t probe, sgi_rgb factor, bool glides)
{
    float *restrict light = coefficients_of(solver, probe);
    const float *restrict glide = solver->gathering.probe_glides[probe].c;
    const float share = glides ? 1.0f : 0.0f;
    for (int c = 0; c < 3; c++, light += SGI_PROBE_LANES, glide += SGI_PROBE_LANES) {
        light[0] = light[0] * factor[c] + glide[0] * share;
        for (int i = 1; i < SGI_PROBE_LANES; i++)
            light[i] = light[i] * factor[c] + glide[i] * share;
    }
}

/* A probe feeds no light back, so its change does not count. */
static sgi_gathered gather_probe(const sgi_solver *solver, const sgi_gather_task *task,
                                 uint32_t probe, float *missed)
{
    float *light = coefficients_of(solver, probe), *glide = solver->gathering.probe_glides[probe].c;
    sgi_sh now;
    float mean = solver->gather->gather_probe(task, probe, &now), squares = 0.0f;
    for (int i = 0; i < COEFFICIENTS; i++) {
        glide[i] = now.c[i] - light[i];
        light[i] = now.c[i];
        squares += glide[i] * glide[i];
    }
    if (missed)
        *missed = SGI_PI * sqrtf(squares) / (mean + SGI_DARK_IRRADIANCE);
    return (sgi_gathered){0.0f, mean};
}

static void spread_probe(const sgi_solver *solver, uint32_t probe, float step)
{
    float *light = coefficients_of(solver, probe), *glide = solver->gathering.probe_glides[probe].c;
    for (int i = 0; i < COEFFICIENTS; i++) {
        light[i] -= glide[i] * (1.0f - step);
        glide[i] *= step;
    }
}

/* ---- Either ---- */

/* A system's gather. */
typedef struct system_work {
    const sgi_solver *solver;
    bool has_news; /* some node that it reads may have changed */
    bool in_full;
    bool has_estimates;
    float change;       /* the largest of a gather point, relative */
    uint32_t next_full; /* it waits until the one after it is known, whose links are then fetched */
} system_work;

/* The longest, up to twice the last, that is tolerable if as much is missed in each step. */
static uint8_t next_period(const sgi_receiver *receiver, float missed)
{
    uint32_t period = SGI_MIN(2u * receiver->period, (uint32_t)SGI_LONGEST_PERIOD);
    while (period > 1 && missed * (float)period >= TOLERANCE * (float)receiver->period)
        period /= 2;
    return (uint8_t)period;
}

static void gather_in_full(system_work *work, uint32_t index, uint32_t next)
{
    const sgi_solver *solver = work->solver;
    const sgi_transport *t = solver->transport;
    const sgi_gather_task task = {t, solver->nodes, sgi_receiver_packets(t, next).first};
    if (next < t->blocks.count)
        prefetch_block(solver, next);
    sgi_receiver *receiver = &solver->gathering.receivers[index];
    const bool was_followed = receiver->period > 0;
    float missed = 0.0f, *wanted = was_followed ? &missed : NULL;
    sgi_gathered result = index < t->blocks.count
                              ? gather_block(solver, &task, index, wanted)
                              : gather_probe(solver, &task, index - t->blocks.count, wanted);
    receiver->light = result.light;
    receiver->period = was_followed ? next_period(receiver, missed) : FIRST_PERIOD;
    receiver->is_estimate = receiver->glides = missed > UNSEEN;
    if (receiver->glides && index < t->blocks.count)
        spread_block(solver, index, 1.0f / receiver->period);
    else if (receiver->glides)
        spread_probe(solver, index - t->blocks.count, 1.0f / receiver->period);
    work->change = SGI_MAX(work->change, result.change);
    work->has_estimates |= receiver->glides;
}

static void queue_full_gather(system_work *work, uint32_t index)
{
    if (work->next_full != SGI_NONE)
        gather_in_full(work, work->next_full, index == SGI_NONE ? work->next_full : index);
    work->next_full = index;
}

/* Scales a receiver by the change of its coarse light, and lets it glide. */
static void follow(system_work *work, uint32_t index, sgi_rgb coarse)
{
    const sgi_solver *solver = work->solver;
    const uint32_t blocks = solver->transport->blocks.count;
    sgi_receiver *receiver = &solver->gathering.receivers[index];
    const sgi_rgb before = receiver->coarse, growth = (coarse - before) / (before + FLT_MIN);
    const sgi_rgb sizes = size_of(growth);
    const float change = SGI_MAX(sizes[0], SGI_MAX(sizes[1], sizes[2]));
    receiver->coarse = coarse;
    receiver->is_estimate |= work->has_news;
    if (!receiver->is_estimate)
        return;
    if (work->in_full || !(change < SGI_SUDDEN_CHANGE) ||
        sum_of(size_of(coarse - before)) >
            SGI_SUDDEN_CHANGE * (receiver->light + SGI_DARK_IRRADIANCE)) {
        receiver->period = 0;
        queue_full_gather(work, index);
        return;
    }
    const bool has_turn = ((solver->steps + index / TURN_RUN) & (receiver->period - 1u)) == 0;
    if (index < blocks) {
        advance_block(solver, index, 1.0f + growth, receiver->glides && !has_turn);
        work->change = SGI_MAX(work->change, change);
    } else {
        advance_probe(solver, index - blocks, 1.0f + growth, receiver->glides && !has_turn);
    }
    if (has_turn)
        queue_full_gather(work, index);
    else
        work->has_estimates = true;
}

static void prefetch_receivers(const sgi_solver *solver, sgi_range receivers)
{
    const sgi_gathering *g = &solver->gathering;
    const uint32_t blocks = solver->transport->blocks.count;
    sgi_prefetch(g->receivers + receivers.first, receivers.count * sizeof *g->receivers);
    for (uint32_t i = receivers.first; i < SGI_MIN(sgi_range_end(receivers), blocks); i++)
        __builtin_prefetch(&solver->transport->blocks.at[i].packets);
    for (uint32_t i = SGI_MAX(receivers.first, blocks); i < sgi_range_end(receivers); i++) {
        sgi_prefetch(coefficients_of(solver, i - blocks), sizeof(sgi_sh));
        sgi_prefetch(&g->probe_glides[i - blocks], sizeof(sgi_sh));
    }
}

void sgi_system_gather(const sgi_solver *solver, uint32_t system)
{
    const sgi_coarse_cuts *coarse = &solver->gathering.coarse;
    const sgi_coarse_system *own = &coarse->systems[system];
    sgi_system_state *state = &solver->systems[system];
    system_work work = {solver, .has_news = state->stale & SGI_STALE_GATHER,
                        .in_full = !state->is_following || solver->gathering.in_full ||
                                   state->stale & SGI_STALE_WHOLE,
                        .next_full = SGI_NONE};
    sgi_gated_nodes_dim(solver, system, solver->nodes);
    sgi_rgb *gated = solver->nodes + sgi_node_count(solver->transport);
    for (uint32_t i = own->gated_nodes.first; i < sgi_range_end(own->gated_nodes); i++)
        gated[i] = solver->nodes[coarse->gated_nodes.at[i].node] *
                   solver->open_shares[coarse->gated_nodes.at[i].like];
    sgi_sources_dim(solver, system);
    for (uint32_t c = own->cuts.first; c < sgi_range_end(own->cuts); c++) {
        const sgi_coarse_cut *cut = &coarse->cuts.at[c];
        sgi_rgb sums[SGI_BATCH];
        prefetch_receivers(solver, cut->receivers);
        solver->gather->gather_coarse(coarse->packets.at + cut->packets.first, cut->packets.count,
                                      SGI_END(coarse->packets), solver->nodes, sums);
        for (uint32_t lane = 0; lane < cut->receivers.count; lane++)
            follow(&work, cut->receivers.first + lane, sums[lane] * SGI_COARSE_SCALE);
    }
    queue_full_gather(&work, SGI_NONE);
    state->drift += work.change;
    state->has_estimates = work.has_estimates;
    sgi_boost_apply(solver, &solver->transport->systems.at[system]);
}
