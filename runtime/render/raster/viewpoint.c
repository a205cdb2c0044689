#include "render/raster/viewpoint.h"

#include "format/pose.h"

#define DEFAULT_FOV 60.0f

/* Metres. A smaller orthographic frame would have more pixels in a metre than a float can count. */
#define LEAST_ORTHO_HEIGHT 1e-12f

sgi_viewpoint sgi_viewpoint_of(const sgi_camera *camera, uint32_t width, uint32_t height)
{
    sgi_camera_axes axes = sgi_camera_axes_of(camera);
    float fov = camera->fov > 0.0f ? camera->fov : DEFAULT_FOV;
    bool orthographic = camera->ortho_height > 0.0f;
    float shown = orthographic ? fmaxf(camera->ortho_height, LEAST_ORTHO_HEIGHT)
                               : 2.0f * tanf(0.5f * glm_rad(fov));
    sgi_viewpoint viewpoint = {.focal = (float)height / shown,
                               .width = width,
                               .height = height,
                               .near_plane = camera->near_plane,
                               .orthographic = orthographic};
    sgi_v3_store(viewpoint.eye, sgi_v3(camera->position));
    sgi_v3_store(viewpoint.right, axes.right);
    sgi_v3_store(viewpoint.up, axes.up);
    sgi_v3_store(viewpoint.forward, axes.forward);
    return viewpoint;
}

/* The least and greatest distance at which the box can be in view. A ground plane may be far wider
 * than the view, so each pair of its sides limits them too. */
static void find_distances(const sgi_viewpoint *viewpoint, const sgi_box *box, double range[2])
{
    double whole[2] = {0.0, 0.0};
    range[0] = viewpoint->near_plane;
    range[1] = DBL_MAX;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)box->min[axis] - viewpoint->eye[axis];
        double high = (double)box->max[axis] - viewpoint->eye[axis];
        double slope = viewpoint->forward[axis];
        whole[0] += fmin(low * slope, high * slope);
        whole[1] += fmax(low * slope, high * slope);
        if (slope == 0.0)
            continue;
        double spread = 0.5 *
                        (fabs((double)viewpoint->right[axis]) * viewpoint->width +
                         fabs((double)viewpoint->up[axis]) * viewpoint->height) /
                        viewpoint->focal;
        range[0] = fmax(range[0], fmin((low - spread) / slope, (high + spread) / slope));
        range[1] = fmin(range[1], fmax((low - spread) / slope, (high + spread) / slope));
    }
    range[0] = fmax(range[0], whole[0]);
    range[1] = fmin(range[1], whole[1]);
}

void sgi_viewpoint_fit(sgi_viewpoint *viewpoint, const sgi_box *bounds)
{
    if (!viewpoint->orthographic)
        return;
    double range[2] = {1.0, 0.0};
    if (!sgi_box_is_empty(bounds))
        find_distances(viewpoint, bounds, range);
    if (range[0] > range[1])
        range[0] = range[1] = viewpoint->near_plane;
    /* Both ends move in steps, so that a moving object seldom changes how anything else rounds. */
    double span = fmax(range[1] - range[0], viewpoint->height / (double)viewpoint->focal);
    double step = ldexp(1.0, ilogb(fmax(span, range[1] * 0x1p-16)) - 3);
    double advance = (floor(range[0] / step) - 1.0) * step;
    for (int axis = 0; axis < 3; axis++)
        viewpoint->eye[axis] = (float)(viewpoint->eye[axis] + viewpoint->forward[axis] * advance);
    viewpoint->advance = (float)advance;
    viewpoint->near_plane = (float)(viewpoint->near_plane - advance);
    viewpoint->far_plane = (float)((ceil(range[1] / step) + 1.0) * step - advance);
}
