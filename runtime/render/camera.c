/* A camera's matrices, for engines that draw over a frame. */
#include "base/error.h"
#include "format/descriptors.h"
#include "render/raster/viewpoint.h"

#include <softgi/render.h>

static void store_view(const sgi_viewpoint *viewpoint, float view[16])
{
    const vec3s rows[3] = {sgi_v3(viewpoint->right), sgi_v3(viewpoint->up),
                           glms_vec3_negate(sgi_v3(viewpoint->forward))};
    sgi_m4_store(view, glms_mat4_identity());
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            view[4 * column + row] = rows[row].raw[column];
        view[12 + row] = -glms_vec3_dot(rows[row], sgi_v3(viewpoint->eye));
    }
}

static void store_projection(const sgi_viewpoint *viewpoint, float near_plane, float far_plane,
                             float projection[16])
{
    float span = far_plane - near_plane, middle = -(far_plane + near_plane) / span;
    memset(projection, 0, sizeof(float[16]));
    projection[0] = 2.0f * viewpoint->focal / (float)viewpoint->width;
    projection[5] = 2.0f * viewpoint->focal / (float)viewpoint->height;
    projection[10] = viewpoint->orthographic ? -2.0f / span : middle;
    projection[11] = viewpoint->orthographic ? 0.0f : -1.0f;
    projection[14] = viewpoint->orthographic ? middle : -2.0f * near_plane * (far_plane / span);
    projection[15] = viewpoint->orthographic ? 1.0f : 0.0f;
}

sgi_result sgi_camera_get_matrices(const sgi_camera *camera, uint32_t width, uint32_t height,
                                   float near_plane, float far_plane, float view[16],
                                   float projection[16], sgi_error *error)
{
    sgi_camera accepted;
    SGI_TRY(sgi_camera_accept(&accepted, camera, error));
    SGI_REQUIRE(view && projection, SGI_ERROR_ARGUMENT, "the view or the projection is NULL");
    SGI_REQUIRE(width && height, SGI_ERROR_ARGUMENT, "a frame needs a width and a height");
    SGI_REQUIRE(near_plane >= 0.0f && near_plane < far_plane && far_plane <= SGI_MAX_MAGNITUDE,
                SGI_ERROR_ARGUMENT, "the near and far planes must rise from 0 to at most %g",
                (double)SGI_MAX_MAGNITUDE);
    sgi_viewpoint viewpoint = sgi_viewpoint_of(&accepted, width, height);
    SGI_REQUIRE(near_plane > 0.0f || viewpoint.orthographic, SGI_ERROR_ARGUMENT,
                "a perspective projection needs a near plane above 0");
    store_view(&viewpoint, view);
    store_projection(&viewpoint, near_plane, far_plane, projection);
    return SGI_OK;
}
