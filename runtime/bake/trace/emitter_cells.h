/* A triangle with an emission texture is cut into cells about a pixel wide, so that light samples
 * go to what is painted bright. A triangle that is `side` cells across has `side` squared of them,
 * all of one area. */
#ifndef SGI_BAKE_TRACE_EMITTER_CELLS_H
#define SGI_BAKE_TRACE_EMITTER_CELLS_H

#include "bake/trace/tracer.h"

/* For cells of `cell_size` pixels. 1 for a face with no emission texture. */
uint32_t sgi_cells_across(const sgi_tracer *tracer, const sgi_hit *face, float cell_size);

uint32_t sgi_cell_of(const sgi_hit *hit, uint32_t side);

/* `weights` are those of the cell's second and third corner. */
sgi_hit sgi_cell_point(sgi_hit face, uint32_t side, uint32_t cell, vec2s weights);

/* About the mean luminance of the texture in a cell. */
float sgi_cell_brightness(const sgi_tracer *tracer, sgi_hit face, uint32_t side, uint32_t cell);

#endif
