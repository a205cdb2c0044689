/* The places where light changes from point to point: near a lamp, and where surfaces face one
 * another. A level's contents, and so its players, are at these places too. */
#ifndef SGI_BAKE_DENSITY_FEATURES_H
#define SGI_BAKE_DENSITY_FEATURES_H

#include "bake/surface/points.h"

typedef struct sgi_feature {
    vec3s position;
    float width;       /* the length over which its light changes */
    float face_length; /* of the face that found it: short where the level has detail */
} sgi_feature;

typedef struct sgi_features {
    sgi_point_tree tree;
    const sgi_feature *at;
    float bareness; /* a feature counts as at least this many times as wide as its face is long */
} sgi_features;

/* On the scratch heap. Features that lie within `spacing` metres of another may be left out. */
sgi_result sgi_features_find(sgi_baking *baking, float spacing, sgi_features *features);

/* Metres to the nearest feature, with its width added in quadrature. There must be one. */
float sgi_features_distance(const sgi_features *features, vec3s point);

#endif
