/* The probes' inner loops, compiled for each instruction set. Their input is already checked. */
#ifndef SGI_LIGHTING_PROBES_KERNELS_H
#define SGI_LIGHTING_PROBES_KERNELS_H

#include "base/cpu.h"
#include "lighting/openings/doors.h"

/* The data must have cells. `doors` may be NULL. So may `cell`, which holds a cell's index plus
 * one, or anything. */
typedef void sgi_probe_locate_fn(const sgi_probe_data *data, const sgi_doors *doors,
                                 const float position[3], uint32_t *cell, sgi_probe_blend *blend);
SGI_KERNEL_DECLARE(sgi_probe_locate_fn, sgi_locate_probes);

/* The same for many positions; then blends `values`, which has one entry for each probe. */
typedef void sgi_probe_sample_fn(const sgi_probe_data *data, const sgi_doors *doors,
                                 const sgi_probe *values, const float *positions, size_t count,
                                 uint32_t *cells, sgi_probe *results);
SGI_KERNEL_DECLARE(sgi_probe_sample_fn, sgi_sample_probes);

typedef void sgi_probe_dering_fn(sgi_probe *probes, uint32_t count);
SGI_KERNEL_DECLARE(sgi_probe_dering_fn, sgi_dering_probes);

#endif
