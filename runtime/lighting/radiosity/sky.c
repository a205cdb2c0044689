/* The radiance of the sky's cells. */
#include "lighting/level/sky.h"
#include "format/bilinear.h"
#include "format/octahedral.h"
#include "lighting/radiosity/solver_state.h"

/* Shares light among the four nearest cells, so that a small sun keeps its direction. */
static void splat(void *context, vec3s direction, float solid_angle, vec3s radiance)
{
    sgi_rgb *cells = context;
    sgi_rgb light = (sgi_rgb){radiance.x, radiance.y, radiance.z, 1.0f} * solid_angle;
    vec2s at = glms_vec2_subs(glms_vec2_scale(sgi_octahedron_point(direction), SGI_SKY_SIDE), 0.5f);
    sgi_bilinear around = sgi_bilinear_at(SGI_SKY_SIDE, SGI_SKY_SIDE, 0, at);
    for (int i = 0; i < 4; i++)
        cells[around.texels[i]] += light * around.weights[i];
}

void sgi_sky_image_average(const sgi_sky *sky, const sgi_coarse_sky *image, sgi_rgb *cells)
{
    memset(cells, 0, SGI_SKY_CELLS * sizeof *cells);
    sgi_coarse_sky_visit(sky, image, splat, cells);
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++)
        cells[cell] /= cells[cell][3];
}

vec3s sgi_sky_cell_radiance(const sgi_sky *sky, const sgi_rgb *image_cells, uint32_t cell)
{
    if (sky->mode != SGI_MODE_REALTIME)
        return glms_vec3_zero();
    vec3s radiance =
        sky->type == SGI_SKY_IMAGE
            ? glms_vec3_scale(sgi_v3((const float *)&image_cells[cell]), sky->intensity)
            : sgi_sky_radiance(sky, NULL, glms_vec3_normalize(sgi_sky_cell_vector(cell)));
    for (int c = 0; c < 3; c++)
        radiance.raw[c] = fminf(fmaxf(radiance.raw[c], 0.0f), SGI_MAX_RADIANCE);
    return radiance;
}

void sgi_sky_cells_update(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    if (world->sky.mode == SGI_MODE_REALTIME && world->sky.type == SGI_SKY_IMAGE &&
        solver->sky_image_seen != world->sky_image_revision) {
        sgi_sky_image_average(&world->sky, world->coarse_sky, solver->sky_image);
        solver->sky_image_seen = world->sky_image_revision;
    }
    vec3s radiance = glms_vec3_zero();
    sgi_rgb *nodes = solver->nodes + sgi_first_sky_node(solver->transport);
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++) {
        if (!cell || world->sky.type != SGI_SKY_COLOR)
            radiance = sgi_sky_cell_radiance(&world->sky, solver->sky_image, cell);
        nodes[cell] = (sgi_rgb){radiance.x, radiance.y, radiance.z, 0.0f} * SGI_WEIGHT_GAIN;
    }
}
