/* A camera over a frame of pixels: a pinhole, or an orthographic lens.
 *
 * A distance is along `forward`, from the eye. A depth is what the rasteriser stores: it is linear
 * in the pixel over a plane, greater for what is nearer, and above 0. Through a pinhole it is one
 * over the distance. Through an orthographic lens it is `far_plane` less the distance. */
#ifndef SGI_RENDER_RASTER_VIEWPOINT_H
#define SGI_RENDER_RASTER_VIEWPOINT_H

#include "base/maths.h"

#include <softgi/level.h>

/* A held mesh is drawn as if it were shrunk toward the eye by this factor. It covers the same
 * pixels, and lies in front of everything. */
#define SGI_HELD_SHRINK 0x1p16f

/* At a distance of 1, the centre of pixel (x, y), counted from the top left, is
 *     (right (x + 0.5 - width / 2) - up (y + 0.5 - height / 2)) / focal
 * off the axis. */
typedef struct sgi_viewpoint {
    float eye[3];
    float right[3], up[3], forward[3]; /* orthonormal */
    float focal;                       /* pixels in a metre, at a distance of 1 */
    uint32_t width, height;
    uint32_t viewport; /* its held meshes are drawn */
    float near_plane;  /* the distance of the nearest thing that is drawn */
    bool orthographic;
    float far_plane; /* orthographic: beyond all that is in view */
    float advance;   /* orthographic: metres from the camera to the eye */
    /* Of a camera's image in a mirror. Its axes are left-handed, it sees no held mesh, and the
     * mirror's plane is its near plane: see `cut` in depth.h. */
    bool mirrored;
    float cut[4], cut_slack;
} sgi_viewpoint;

/* A camera that looks straight down has -Z at the top of its frame. */
sgi_viewpoint sgi_viewpoint_of(const sgi_camera *camera, uint32_t width, uint32_t height);

/* An orthographic viewpoint needs this once, with a box about all that is drawn. It moves the eye
 * and the far plane close to that, so that precision does not depend on where the camera stands. */
void sgi_viewpoint_fit(sgi_viewpoint *viewpoint, const sgi_box *bounds);

static inline float sgi_depth_to_distance(const sgi_viewpoint *viewpoint, float depth)
{
    return viewpoint->orthographic ? viewpoint->far_plane - depth : 1.0f / depth;
}

static inline float sgi_distance_to_depth(const sgi_viewpoint *viewpoint, float distance)
{
    return viewpoint->orthographic ? viewpoint->far_plane - distance : 1.0f / distance;
}

/* Metres, at a distance. */
static inline float sgi_pixel_width(const sgi_viewpoint *viewpoint, float distance)
{
    return (viewpoint->orthographic ? 1.0f : distance) / viewpoint->focal;
}

/* From the eye to what the centre of a pixel shows at a distance. */
static inline vec3s sgi_pixel_point(const sgi_viewpoint *viewpoint, uint32_t x, uint32_t y,
                                    float distance)
{
    float size = sgi_pixel_width(viewpoint, distance);
    float right = ((float)x + 0.5f - 0.5f * (float)viewpoint->width) * size;
    float up = (0.5f * (float)viewpoint->height - (float)y - 0.5f) * size;
    vec3s ahead = glms_vec3_scale(sgi_v3(viewpoint->forward), distance);
    return sgi_v3_madd(sgi_v3_madd(ahead, sgi_v3(viewpoint->right), right), sgi_v3(viewpoint->up),
                       up);
}

/* A vector of the world, as its parts to the right, down and forward. */
static inline vec3s sgi_to_view(const sgi_viewpoint *viewpoint, vec3s vector)
{
    return (vec3s){{glms_vec3_dot(vector, sgi_v3(viewpoint->right)),
                    -glms_vec3_dot(vector, sgi_v3(viewpoint->up)),
                    glms_vec3_dot(vector, sgi_v3(viewpoint->forward))}};
}

/* Where a point from sgi_to_view lies, in pixels from the frame's top left corner. */
static inline vec2s sgi_to_screen(const sgi_viewpoint *viewpoint, vec3s seen)
{
    float zoom = 1.0f / sgi_pixel_width(viewpoint, seen.z);
    return (vec2s){{0.5f * (float)viewpoint->width + seen.x * zoom,
                    0.5f * (float)viewpoint->height + seen.y * zoom}};
}

#endif
