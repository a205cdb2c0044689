/* Triangles in double precision, for those that reach past the guard band or behind the eye, and
 * for interpolating across any. Weights are after Olano and Greer ("Triangle Scan Conversion using
 * 2D Homogeneous Coordinates", 1997), so they need no clipping. The four planes of the guard band
 * meet at the eye, so a near plane is needed only if the camera has one. */
#include "render/raster/pass.h"

#include <math.h>
#include <string.h>

/* A determinant this small beside its terms is rounding: the triangle is seen edge on. */
#define EDGE_ON 1e-14

/* A pixel wider than the band, so that snapping never takes a corner from inside to outside. */
#define CLIP_BAND (SGI_GUARD_BAND + 1.0)

enum { X, Y, W };

typedef struct clip_vertex {
    double v[3]; /* x, y and w */
} clip_vertex;

static double apply_row(const double row[4], const double p[3])
{
    return row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
}

bool sgi_triangle_project(const sgi_meshlet_instance *instance, uint32_t triangle,
                          sgi_exact_triangle *exact)
{
    const sgi_meshlet *meshlet = instance->meshlet;
    const sgi_transform *transform = instance->transform;
    const uint8_t *corners =
        instance->shape->corners + 3 * (size_t)meshlet->first_triangle + triangle;
    const float *run = instance->shape->coordinates.at + 3 * (size_t)meshlet->first_vertex;
    for (int c = 0; c < 3; c++) {
        const float *position = run + corners[c * meshlet->triangle_count];
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = (double)position[axis * meshlet->vertex_count] - transform->pivot[axis];
        exact->corners[c][X] = apply_row(transform->exact[0], p);
        exact->corners[c][Y] = apply_row(transform->exact[1], p);
        exact->z[c] = apply_row(transform->exact[2], p);
        exact->corners[c][W] = apply_row(transform->exact[3], p);
        exact->past_near[c] = apply_row(transform->exact[4], p) + transform->cut_slack +
                              transform->cut_overlap * exact->corners[c][W];
    }
    double determinant = 0, magnitude = 0;
    for (int c = 0; c < 3; c++) {
        const double *a = exact->corners[(c + 1) % 3], *b = exact->corners[(c + 2) % 3];
        exact->weights[c][0] = a[Y] * b[W] - a[W] * b[Y];
        exact->weights[c][1] = a[W] * b[X] - a[X] * b[W];
        exact->weights[c][2] = a[X] * b[Y] - a[Y] * b[X];
        determinant += exact->corners[c][W] * exact->weights[c][2];
        magnitude += fabs(exact->corners[c][W] * exact->weights[c][2]);
    }
    if (!(fabs(determinant) > EDGE_ON * magnitude))
        return false;
    double scale = 1 / determinant;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 3; i++)
            exact->weights[c][i] *= scale;
    exact->has_near = transform->has_near;
    exact->clockwise = determinant > 0;
    return true;
}

void sgi_triangle_plane(const sgi_exact_triangle *exact, const double values[3], uint32_t x,
                        uint32_t y, float plane[3])
{
    double sum[3];
    for (int i = 0; i < 3; i++)
        sum[i] = values[0] * exact->weights[0][i] + values[1] * exact->weights[1][i] +
                 values[2] * exact->weights[2][i];
    plane[0] = (float)sum[0];
    plane[1] = (float)sum[1];
    plane[2] = (float)(sum[2] + sum[0] * ((double)x - SGI_TILE_HALF) +
                       sum[1] * ((double)y - SGI_TILE_HALF));
}

/* Always from the inside out, so that two triangles cut their common edge at one point. */
static clip_vertex cut_edge(const clip_vertex *in, double in_by, const clip_vertex *out,
                            double out_by)
{
    double t = in_by / (in_by - out_by);
    clip_vertex cut;
    for (int i = 0; i < 3; i++)
        cut.v[i] = in->v[i] + (out->v[i] - in->v[i]) * t;
    return cut;
}

/* Keeps the part where `inside`, given at each vertex, is not negative. Sutherland and Hodgman
 * (1974). */
static uint32_t clip_to_plane(clip_vertex *polygon, uint32_t count, const double *inside)
{
    bool all = true;
    for (uint32_t i = 0; i < count; i++)
        all &= inside[i] >= 0;
    if (all)
        return count;
    clip_vertex kept[2 * SGI_CLIPPED_VERTICES];
    uint32_t made = 0;
    for (uint32_t i = 0, last = count - 1; i < count; last = i++) {
        uint32_t in = inside[i] >= 0 ? i : last, out = i + last - in;
        if ((inside[i] >= 0) != (inside[last] >= 0))
            kept[made++] = cut_edge(&polygon[in], inside[in], &polygon[out], inside[out]);
        if (inside[i] >= 0)
            kept[made++] = polygon[i];
    }
    made = SGI_MIN(made, (uint32_t)SGI_CLIPPED_VERTICES); /* rounding may dent a sliver */
    memcpy(polygon, kept, made * sizeof *kept);
    return made;
}

static uint32_t clip_to_side(clip_vertex *polygon, uint32_t count, int axis, double sign)
{
    double inside[SGI_CLIPPED_VERTICES];
    for (uint32_t i = 0; i < count; i++)
        inside[i] = CLIP_BAND * polygon[i].v[W] - sign * polygon[i].v[axis];
    return clip_to_plane(polygon, count, inside);
}

static int32_t snap(double pixels)
{
    double within = SGI_MAX(SGI_MIN(pixels, CLIP_BAND), -CLIP_BAND);
    return (int32_t)lrint((within + SGI_TILE_HALF) * SGI_SUBPIXELS);
}

uint32_t sgi_triangle_clip(const sgi_exact_triangle *exact, const sgi_screen_vertex snapped[3],
                           sgi_screen_vertex polygon[SGI_CLIPPED_VERTICES])
{
    clip_vertex clipped[SGI_CLIPPED_VERTICES];
    for (int c = 0; c < 3; c++) {
        const double *corner = exact->corners[c];
        clipped[c] = (clip_vertex){{corner[X], corner[Y], corner[W]}};
        if (!(snapped[c].outcode & SGI_OUT_GUARD)) {
            clipped[c].v[0] = ((double)snapped[c].x / SGI_SUBPIXELS - SGI_TILE_HALF) * corner[W];
            clipped[c].v[1] = ((double)snapped[c].y / SGI_SUBPIXELS - SGI_TILE_HALF) * corner[W];
        }
    }
    uint32_t count = exact->has_near ? clip_to_plane(clipped, 3, exact->past_near) : 3;
    for (int side = 0; side < 4; side++)
        count = clip_to_side(clipped, count, side / 2, side % 2 ? -1 : 1);
    for (uint32_t i = 0; i < count; i++) {
        const double *v = clipped[i].v;
        if (!(v[2] > 0))
            return 0;
        polygon[i] = (sgi_screen_vertex){.x = snap(v[0] / v[2]), .y = snap(v[1] / v[2])};
    }
    return count;
}
