/* A set's rays of all kinds, as one list of the leaves that they end in. */
#ifndef SGI_BAKE_RADIOSITY_RAY_ENDS_H
#define SGI_BAKE_RADIOSITY_RAY_ENDS_H

#include "bake/radiosity/clusters.h"

enum { SGI_MAX_RAY_ENDS = 2 * SGI_MAX_SET_RAYS + SGI_AIMED_RAYS };

typedef struct sgi_ray_end {
    uint32_t leaf, gates;
    float weight;
    uint32_t sky_cell; /* in its direction; SGI_NONE if it was aimed */
} sgi_ray_end;

typedef struct sgi_ray_ends {
    sgi_ray_end at[SGI_MAX_RAY_ENDS];
    uint32_t count;
    /* What the form factors add up to: 1, less what is black, plus the sky that shines through
     * faces that cast no shadows. */
    float lit;
} sgi_ray_ends;

static inline void sgi_ray_ends_list(const sgi_gather_rays *rays, const sgi_hierarchy *hierarchy,
                                     size_t set, sgi_ray_ends *out)
{
    uint32_t count = 0, lit = rays->per_set;
    for (size_t i = set * rays->per_set; i < (set + 1) * rays->per_set; i++) {
        uint32_t end = rays->ends[i], gates = sgi_ray_gates(rays, i);
        uint32_t cell = rays->sky_cells[i] % SGI_RAY_ESCAPES;
        if (end < SGI_RAY_LOST)
            out->at[count++] = (sgi_ray_end){hierarchy->surfel_leaves[end], gates, 1.0f, cell};
        if (rays->sky_cells[i] & SGI_RAY_ESCAPES) {
            out->at[count++] = (sgi_ray_end){hierarchy->sky_leaves[cell], gates, 1.0f, cell};
            lit++;
        }
        lit -= end == SGI_RAY_BLACK;
    }
    for (size_t i = 0; rays->aimed && i < SGI_AIMED_RAYS; i++) {
        sgi_aimed_ray ray = rays->aimed[set * SGI_AIMED_RAYS + i];
        if (ray.end != SGI_RAY_LOST)
            out->at[count++] =
                (sgi_ray_end){hierarchy->surfel_leaves[ray.end], ray.gates, ray.weight, SGI_NONE};
    }
    out->count = count;
    out->lit = (float)lit / (float)rays->per_set;
}

#endif
