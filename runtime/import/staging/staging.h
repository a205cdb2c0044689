/* A camera and lights that suit a scene which came without them. */
#ifndef SGI_IMPORT_STAGING_STAGING_H
#define SGI_IMPORT_STAGING_STAGING_H

#include "base/memory.h"

#include <softgi/level.h>

enum { SGI_MOST_STAGED_LAMPS = 48 };

typedef struct sgi_staged_lamp {
    float position[3], intensity;
} sgi_staged_lamp;

typedef struct sgi_staging {
    sgi_camera camera;
    bool lights_itself; /* by its emitters, so that it needs none of these: */
    float sun_direction[3];
    uint32_t lamp_count; /* 0 unless daylight cannot reach what the camera sees */
    sgi_staged_lamp lamps[SGI_MOST_STAGED_LAMPS];
} sgi_staging;

/* Without `lights`, only the camera is set. */
sgi_result sgi_stage_scene(const sgi_level *contents, bool lights, const sgi_heap *like,
                           sgi_staging *staging, sgi_error *error);

#endif
