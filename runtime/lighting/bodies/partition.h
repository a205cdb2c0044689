/* Dividing the samples of a mesh into parts that boxes or ellipsoids fit well. */
#ifndef SGI_LIGHTING_BODIES_PARTITION_H
#define SGI_LIGHTING_BODIES_PARTITION_H

#include "lighting/bodies/samples.h"

enum { SGI_MOST_PARTS = 12 };

/* What some samples add up to along three axes. */
typedef struct sgi_sample_sums {
    sgi_box box;
    float facing[3][2]; /* projected area, toward the negative and the positive end of each axis */
    float moment;       /* of area times position dot normal */
} sgi_sample_sums;

/* Samples by their indices. */
typedef struct sgi_sample_set {
    const sgi_body_sample *samples;
    const uint32_t *indices;
    uint32_t count;
} sgi_sample_set;

/* `axes` turns the mesh's space into the one that is measured in: its rows are the axes. */
sgi_sample_sums sgi_samples_sum(sgi_sample_set set, mat3s axes);
/* Right-handed axes along which the samples' box is small. It keeps `usual` unless others are
 * plainly better. */
mat3s sgi_samples_axes(sgi_sample_set set, mat3s usual);
/* The samples' mean distance from the ellipsoid in their box, in its radii. */
float sgi_samples_roughness(sgi_sample_set set, mat3s axes, const sgi_box *box);
/* The volume between the faces and the sides of the box that they look at. */
float sgi_sums_gap(const sgi_sample_sums *sums);
/* The share of the box's sides that the faces cover. */
float sgi_sums_cover(const sgi_sample_sums *sums);

/* A ball is rounder than this, and a cylinder is not. */
#define SGI_ROUND_ROUGHNESS 0.09f

/* Gives each sample its part, and returns their number, or 0 when memory runs out. `all` lists
 * every sample in order. */
uint32_t sgi_partition_samples(sgi_sample_set all, mat3s axes, sgi_heap *scratch, uint8_t *parts);

#endif
