/* A renderer's faces, cut into pieces that are each about as far from the features all over. */
#ifndef SGI_BAKE_DENSITY_PIECES_H
#define SGI_BAKE_DENSITY_PIECES_H

#include "bake/density/features.h"

enum { SGI_OCTAVES = 32 };

/* Octave 0 lies within `near` metres of a feature, and octave k within 2^k times that. */
typedef struct sgi_zones {
    const sgi_features *features;
    float near;
} sgi_zones;

/* Square metres of a renderer in each octave. */
typedef struct sgi_octave_areas {
    double of[SGI_OCTAVES];
} sgi_octave_areas;

/* False if the bake is cancelled. Safe on any thread. */
bool sgi_pieces_measure(sgi_baking *baking, const sgi_zones *zones, uint32_t renderer,
                        sgi_octave_areas *areas);

/* Gives the renderer a mesh of the pieces, in which no vertex serves two octaves, and records
 * their octaves in baking.grading. Its own mesh is replaced, unless that is `shared`. */
sgi_result sgi_pieces_cut(sgi_baking *baking, const sgi_zones *zones, uint32_t renderer,
                          bool shared);

#endif
