/* Casting rays at what a pipeline draws, for shots and lines of sight. Part of softgi::render. */
#ifndef SOFTGI_RAYS_H
#define SOFTGI_RAYS_H

#include <softgi/render.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sgi_ray {
    uint32_t struct_size;
    float origin[3];
    float direction[3]; /* any length but 0 */
    float length;       /* metres; 0: no limit */
    /* May be NULL. The ray passes through a renderer or mesh for which it returns false. */
    bool (*accept)(void *user, uint32_t renderer);
    void *user;
} sgi_ray;

typedef struct sgi_hit {
    uint32_t struct_size;
    uint32_t renderer; /* or a pipeline mesh; SGI_NONE if the ray met nothing */
    uint32_t submesh;
    uint32_t triangle; /* counted from the mesh's first */
    float distance;    /* metres */
    float position[3];
    float normal[3]; /* of the face, with unit length, on the side of the ray's origin */
} sgi_hit;

/* Finds the first face that a camera at the ray's origin would draw there, on screen or off. So it
 * passes the back of a one-sided face, the holes of an alpha mask, and what is hidden or held.
 *
 * The world is as it was in the last frame, or when the pipeline was created: the renderer may have
 * been removed since. Between draws, any number of threads may cast at once. */
SGI_API sgi_result sgi_pipeline_cast_ray(const sgi_pipeline *pipeline, const sgi_ray *ray,
                                         sgi_hit *hit, sgi_error *error);

#ifdef __cplusplus
}
#endif
#endif
