/* A scene as staging sees it: where its subject is, and what rays hit. */
#ifndef SGI_IMPORT_STAGING_SURVEY_H
#define SGI_IMPORT_STAGING_SURVEY_H

#include "bake/trace/tracer.h"

enum { SGI_TRIAL_SIDE = 20, SGI_TRIAL_PIXELS = SGI_TRIAL_SIDE * SGI_TRIAL_SIDE };

typedef struct sgi_scene_survey {
    const sgi_level *level;
    sgi_tracer *tracer;
    bool has_textures; /* in the tracer */
    sgi_box core;      /* where nearly all upright faces are, but for those of a backdrop */
    sgi_box box;       /* that and its surroundings, but not the whole of a vast ground */
    float grain;       /* metres: a small step, at the scene's scale */
} sgi_scene_survey;

typedef enum sgi_seen_side {
    SGI_SEEN_NOTHING,
    SGI_SEEN_FRONT,
    SGI_SEEN_BACK, /* of a one-sided face */
    SGI_SEEN_DOUBLE_SIDED_BACK,
    SGI_SEEN_SIDES
} sgi_seen_side;

typedef struct sgi_sighting {
    sgi_seen_side side;
    sgi_hit hit; /* with nothing, only its distance is set */
} sgi_sighting;

/* The level has triangles. Only lights need textures. Destroy the tracer when done. */
sgi_result sgi_scene_survey_make(sgi_scene_survey *survey, const sgi_level *level, bool for_lights,
                                 sgi_heap *heap, sgi_error *error);

/* `direction` is unit. A backdrop that lies far beyond the box counts as nothing. */
sgi_sighting sgi_scene_survey_look(const sgi_scene_survey *survey, vec3s origin, vec3s direction);

/* In degrees: the heading turns from +Z toward +X. */
static inline vec3s sgi_heading_direction(float heading, float pitch)
{
    float level = cosf(glm_rad(pitch));
    return (vec3s){
        {sinf(glm_rad(heading)) * level, sinf(glm_rad(pitch)), cosf(glm_rad(heading)) * level}};
}

/* Where a pixel of a trial picture lies, from -1 to 1, in the plane that faces `direction`. */
static inline vec3s sgi_trial_offset(vec3s direction, int pixel)
{
    vec3s right = glms_vec3_normalize(glms_vec3_cross(direction, GLMS_YUP));
    int column = pixel % SGI_TRIAL_SIDE, row = pixel / SGI_TRIAL_SIDE;
    return sgi_v3_madd(glms_vec3_scale(right, (float)(2 * column + 1) / SGI_TRIAL_SIDE - 1),
                       glms_vec3_cross(right, direction),
                       (float)(2 * row + 1) / SGI_TRIAL_SIDE - 1);
}

#endif
