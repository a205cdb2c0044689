/* Baked light as the doors leave it. */
#ifndef SGI_LIGHTING_OPENINGS_DIMMING_H
#define SGI_LIGHTING_OPENINGS_DIMMING_H

#include "base/cpu.h"
#include "base/jobs.h"
#include "lighting/openings/doors.h"

/* Works out the gains of `doors` from how far they are open. */
void sgi_gains_solve(sgi_doors *doors, const sgi_level *level);

/* The baked light of a probe that has parts. Leaves `sh` if it has none. */
void sgi_probe_dim(const sgi_doors *doors, const sgi_level *level, uint32_t probe, sgi_sh *sh);

/* A copy of a level's baked texels, which is kept up to date. */
typedef struct sgi_dimmer {
    const sgi_level *level;
    sgi_texel *texels;        /* NULL if no door can change them */
    uint64_t *page_revisions; /* each counts the changes to a page */
    struct sgi_run_batch *batches;
    uint32_t batch_count;
    uint32_t *stale;   /* batches */
    bool *has_changed; /* one an inlet, after one for none */
} sgi_dimmer;

/* For doors that are all open. False when memory runs out. */
bool sgi_dimmer_start(sgi_dimmer *dimmer, const sgi_level *level, sgi_heap *heap);

/* Rewrites the texels whose light differs between two states of the doors. */
void sgi_dimmer_update(sgi_dimmer *dimmer, const sgi_doors *before, const sgi_doors *now,
                       sgi_jobs *jobs, sgi_isa isa);

/* The kernels write `texels` from the level's. */
typedef void sgi_dim_run_fn(const sgi_level *level, const sgi_doors *doors,
                            const sgi_inlet_run *run, sgi_texel *texels);
SGI_KERNEL_DECLARE(sgi_dim_run_fn, sgi_dim_run);
typedef void sgi_dim_sill_fn(const sgi_level *level, const sgi_doors *doors, const sgi_sill *sill,
                             sgi_texel *texels);
SGI_KERNEL_DECLARE(sgi_dim_sill_fn, sgi_dim_sill);

#endif
