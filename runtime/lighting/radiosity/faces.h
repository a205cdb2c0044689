/* The level's static faces, as light meets them: each is a triangle in the world with its grid of
 * micropatches. They are numbered through the static renderers, in order. */
#ifndef SGI_LIGHTING_RADIOSITY_FACES_H
#define SGI_LIGHTING_RADIOSITY_FACES_H

#include "format/level.h"
#include "format/shells.h"

/* What takes a point on a face to its surfel: the arrays of these names in sgi_transport. */
typedef struct sgi_surfel_map {
    const sgi_micropatch_grid *grids;
    const uint32_t *owners;
    const float *areas;
} sgi_surfel_map;

typedef struct sgi_static_faces {
    const sgi_level *level;
    uint32_t count;
    uint32_t *firsts; /* of each renderer, and then `count` */
    sgi_shells shells;
    sgi_surfel_map map;
} sgi_static_faces;

typedef struct sgi_static_face {
    vec3s corners[3];
    uint32_t renderer, slot;
    bool mirrored; /* its corners run clockwise, seen from its front */
} sgi_static_face;

/* The map is the level's, which may be empty. False: out of memory. */
bool sgi_static_faces_list(sgi_static_faces *faces, sgi_heap *heap, const sgi_level *level);

sgi_static_face sgi_static_face_at(const sgi_static_faces *faces, uint32_t index);

/* False if it is blended, or has no area. */
bool sgi_static_face_meets_light(const sgi_static_faces *faces, const sgi_static_face *face);

/* For a face whose corners lie within a lamp's radius: whether it is a part of that lamp. */
bool sgi_static_face_is_lamp(const sgi_static_faces *faces, uint32_t index, vec3s center,
                             float radius);

static inline vec3s sgi_surfel_position(const sgi_transport *transport, uint32_t surfel)
{
    const sgi_surfel_group *group = &transport->groups.at[surfel / SGI_BATCH];
    uint32_t lane = surfel % SGI_BATCH;
    return (vec3s){{group->position[0][lane], group->position[1][lane], group->position[2][lane]}};
}

static inline vec3s sgi_surfel_normal(const sgi_transport *transport, uint32_t surfel)
{
    const sgi_surfel_group *group = &transport->groups.at[surfel / SGI_BATCH];
    uint32_t lane = surfel % SGI_BATCH;
    return (vec3s){{group->normal[0][lane], group->normal[1][lane], group->normal[2][lane]}};
}

static inline float sgi_surfel_spacing(const sgi_transport *transport, uint32_t surfel)
{
    return transport->groups.at[surfel / SGI_BATCH].radius[surfel % SGI_BATCH] * sqrtf(SGI_PI);
}

/* Around every part of the surfels of these groups. */
static inline sgi_box sgi_surfel_bounds(const sgi_transport *transport, sgi_range groups)
{
    sgi_box box = sgi_box_empty();
    for (uint32_t s = groups.first * SGI_BATCH; s < sgi_range_end(groups) * SGI_BATCH; s++) {
        float reach = SGI_SURFEL_REACH * sgi_surfel_spacing(transport, s);
        sgi_box_add(&box, glms_vec3_adds(sgi_surfel_position(transport, s), reach));
        sgi_box_add(&box, glms_vec3_subs(sgi_surfel_position(transport, s), reach));
    }
    return box;
}

#endif
