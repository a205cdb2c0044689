/* Where the first camera stands. */
#ifndef SGI_IMPORT_STAGING_VIEWPOINT_H
#define SGI_IMPORT_STAGING_VIEWPOINT_H

#include "import/staging/survey.h"

#define SGI_EYE_HEIGHT 1.7f

typedef enum sgi_stance {
    SGI_STANCE_OUTSIDE, /* framing the whole subject */
    SGI_STANCE_SET,     /* before a room that lacks a wall */
    SGI_STANCE_STREET,
    SGI_STANCE_INDOORS
} sgi_stance;

/* Where a person's eyes could be, indoors. */
typedef struct sgi_standpoint {
    vec3s eye;
    float headroom;  /* over the eye */
    float clearance; /* to the nearest thing at eye level */
    float width;     /* the geometric mean of the distances to the walls */
} sgi_standpoint;

typedef struct sgi_first_view {
    sgi_stance stance;
    vec3s position, direction;
    float depth; /* to what it looks at */
    float fov;
    SGI_ARRAY(sgi_standpoint) standpoints;
} sgi_first_view;

/* False when memory runs out. */
bool sgi_first_view_find(const sgi_scene_survey *survey, sgi_heap *heap, sgi_first_view *view);

#endif
