/* Finding the baked texels that a change in the doors reaches, and rewriting those alone. */
#include "lighting/openings/dimming.h"

enum { RUNS_PER_BATCH = 256, INLET_SET_WORDS = 4 };

/* A bit for each inlet. In a large level they share bits. */
typedef struct inlet_set {
    uint64_t words[INLET_SET_WORDS];
} inlet_set;

/* Some runs of one page, or the sills of one opening. */
typedef struct sgi_run_batch {
    sgi_range items;
    uint32_t opening; /* SGI_NONE for runs */
    inlet_set inlets;
    bool is_written;
} sgi_run_batch;

typedef struct dimming {
    const sgi_dimmer *dimmer;
    const sgi_doors *doors;
    sgi_isa isa;
} dimming;

static void add_inlet(inlet_set *set, uint32_t inlet)
{
    if (inlet != SGI_NO_INLET)
        set->words[inlet / 64 % INLET_SET_WORDS] |= (uint64_t)1 << inlet % 64;
}

static void add_parts(inlet_set *set, const sgi_inlets *inlets, sgi_range parts)
{
    for (uint32_t i = parts.first; i < parts.first + parts.count; i++)
        add_inlet(set, inlets->parts.at[i].inlet);
}

/* The number of pages for a texel after them. */
static uint32_t page_of(const sgi_baked *baked, uint32_t texel)
{
    uint32_t low = 0, high = baked->pages.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (texel < sgi_pages_texels(baked->pages.at, middle + 1))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void list_batches(sgi_dimmer *dimmer)
{
    const sgi_inlets *inlets = &dimmer->level->inlets;
    sgi_run_batch *batch = NULL;
    for (uint32_t i = 0, page = SGI_NONE; i < inlets->runs.count; i++) {
        uint32_t own = page_of(&dimmer->level->baked, inlets->runs.at[i].texels.first);
        if (!batch || own != page || batch->items.count == RUNS_PER_BATCH) {
            batch = &dimmer->batches[dimmer->batch_count++];
            *batch = (sgi_run_batch){.items = {i, 0}, .opening = SGI_NONE};
        }
        page = own;
        batch->items.count++;
        add_parts(&batch->inlets, inlets, inlets->runs.at[i].parts);
    }
    for (uint32_t i = 0; i < inlets->sills.count; i++) {
        const sgi_sill *sill = &inlets->sills.at[i];
        if (!batch || batch->opening != sill->opening) {
            batch = &dimmer->batches[dimmer->batch_count++];
            *batch = (sgi_run_batch){.items = {i, 0}, .opening = sill->opening};
        }
        batch->items.count++;
        add_parts(&batch->inlets, inlets, sill->parts);
    }
}

bool sgi_dimmer_start(sgi_dimmer *dimmer, const sgi_level *level, sgi_heap *heap)
{
    const sgi_baked *baked = &level->baked;
    *dimmer = (sgi_dimmer){.level = level};
    if (!level->inlets.runs.count && !level->inlets.sills.count)
        return true;
    size_t most = (size_t)level->inlets.runs.count / RUNS_PER_BATCH + baked->pages.count + 1 +
                  level->openings.list.count;
    dimmer->texels = SGI_NEW(heap, sgi_texel, baked->texels.count);
    dimmer->page_revisions = SGI_NEW(heap, uint64_t, (size_t)baked->pages.count + 1);
    dimmer->batches = SGI_NEW(heap, sgi_run_batch, most);
    dimmer->stale = SGI_NEW(heap, uint32_t, most);
    dimmer->has_changed = SGI_NEW(heap, bool, 2 * (size_t)level->openings.list.count + 1);
    if (!dimmer->texels || !dimmer->page_revisions || !dimmer->batches || !dimmer->stale ||
        !dimmer->has_changed)
        return false;
    memcpy(dimmer->texels, baked->texels.at, baked->texels.count * sizeof *dimmer->texels);
    list_batches(dimmer);
    return true;
}

static void batch_job(void *context, uint32_t job, uint32_t worker)
{
    (void)worker;
    const dimming *work = context;
    const sgi_dimmer *dimmer = work->dimmer;
    const sgi_inlets *inlets = &dimmer->level->inlets;
    sgi_run_batch *batch = &dimmer->batches[dimmer->stale[job]];
    sgi_dim_run_fn *dim_run = SGI_KERNEL_PICK(work->isa, sgi_dim_run);
    sgi_dim_sill_fn *dim_sill = SGI_KERNEL_PICK(work->isa, sgi_dim_sill);
    batch->is_written = batch->opening != SGI_NONE;
    for (uint32_t i = batch->items.first; i < batch->items.first + batch->items.count; i++) {
        if (batch->opening != SGI_NONE) {
            dim_sill(dimmer->level, work->doors, &inlets->sills.at[i], dimmer->texels);
            continue;
        }
        const sgi_inlet_run *run = &inlets->runs.at[i];
        bool has_changed = false;
        for (uint32_t k = run->parts.first; k < run->parts.first + run->parts.count; k++)
            has_changed |= dimmer->has_changed[inlets->parts.at[k].inlet + 1];
        if (has_changed)
            dim_run(dimmer->level, work->doors, run, dimmer->texels);
        batch->is_written |= has_changed;
    }
}

static bool is_stale(const sgi_run_batch *batch, const inlet_set *changed, const sgi_doors *before,
                     const sgi_doors *now)
{
    for (int i = 0; i < INLET_SET_WORDS; i++)
        if (batch->inlets.words[i] & changed->words[i])
            return true;
    if (batch->opening == SGI_NONE)
        return false;
    const sgi_door *a = &before->at[batch->opening], *b = &now->at[batch->opening];
    return a->open != b->open || a->back != b->back || a->front != b->front ||
           memcmp((const void *)sgi_gain_of(before, 2 * batch->opening),
                  (const void *)sgi_gain_of(now, 2 * batch->opening), 2 * sizeof(sgi_gain)) != 0;
}

static void count_changes(sgi_dimmer *dimmer, const sgi_run_batch *batch)
{
    const sgi_level *level = dimmer->level;
    if (batch->opening == SGI_NONE) {
        uint32_t texel = level->inlets.runs.at[batch->items.first].texels.first;
        dimmer->page_revisions[page_of(&level->baked, texel)] += batch->is_written;
        return;
    }
    for (uint32_t i = batch->items.first; i < batch->items.first + batch->items.count; i++)
        dimmer->page_revisions[page_of(&level->baked, level->inlets.sills.at[i].texel)]++;
}

void sgi_dimmer_update(sgi_dimmer *dimmer, const sgi_doors *before, const sgi_doors *now,
                       sgi_jobs *jobs, sgi_isa isa)
{
    if (!dimmer->texels)
        return;
    inlet_set changed = {0};
    for (uint32_t inlet = 0; inlet < 2 * now->count; inlet++) {
        dimmer->has_changed[inlet + 1] = !glms_vec3_eqv(sgi_v3(sgi_gain_of(before, inlet)->passing),
                                                        sgi_v3(sgi_gain_of(now, inlet)->passing));
        if (dimmer->has_changed[inlet + 1])
            add_inlet(&changed, inlet);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < dimmer->batch_count; i++)
        if (is_stale(&dimmer->batches[i], &changed, before, now))
            dimmer->stale[count++] = i;
    if (count)
        sgi_jobs_run(jobs, count, batch_job, &(dimming){dimmer, now, isa});
    for (uint32_t i = 0; i < count; i++)
        count_changes(dimmer, &dimmer->batches[dimmer->stale[i]]);
}
