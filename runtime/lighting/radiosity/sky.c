/* The radiance of the sky's cells. */
#include "lighting/level/sky.h"
#include "format/bilinear.h"
#include "format/octahedral.h"
#include "lighting/radiosity/solver_state.h"

/* An image is read at least this many times around, so that every cell gets many points. */
enum { MIN_COLUMNS = 1024 };

/* Shares light among the four nearest cells, so that a small sun keeps its direction. */
static void splat(sgi_rgb *cells, vec3s direction, sgi_rgb light)
{
    vec2s at = glms_vec2_subs(glms_vec2_scale(sgi_octahedron_point(direction), SGI_SKY_SIDE), 0.5f);
    sgi_bilinear around = sgi_bilinear_at(SGI_SKY_SIDE, SGI_SKY_SIDE, 0, at);
    for (int i = 0; i < 4; i++)
        cells[around.texels[i]] += light * around.weights[i];
}

/* Every pixel counts, so that a sun of a few pixels keeps its energy. */
void sgi_sky_image_average(const sgi_sky_image *image, sgi_rgb *cells)
{
    uint32_t across = (MIN_COLUMNS - 1) / image->width + 1;
    uint32_t down = (MIN_COLUMNS / 2 - 1) / image->height + 1;
    uint32_t columns = image->width * across, rows = image->height * down;
    double turn = 2.0 * SGI_PI / columns, turn_cosine = cos(turn), turn_sine = sin(turn);
    memset(cells, 0, SGI_SKY_CELLS * sizeof *cells);
    for (uint32_t y = 0; y < rows; y++) {
        const float *row = image->rgb + (size_t)(y / down) * image->width * 3;
        vec3s start = sgi_sky_direction(0.5f / (float)columns, ((float)y + 0.5f) / (float)rows);
        float ring = hypotf(start.x, start.z);
        double east = start.x, south = start.z;
        for (uint32_t x = 0; x < columns; x++) {
            const float *pixel = row + (size_t)(x / across) * 3;
            splat(cells, (vec3s){{(float)east, start.y, (float)south}},
                  (sgi_rgb){pixel[0], pixel[1], pixel[2], 1.0f} * ring);
            double next = east * turn_cosine - south * turn_sine;
            south = east * turn_sine + south * turn_cosine;
            east = next;
        }
    }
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
        sgi_sky_image_average(&world->sky_image, solver->sky_image);
        solver->sky_image_seen = world->sky_image_revision;
    }
    sgi_rgb *nodes = solver->nodes + sgi_first_sky_node(solver->transport);
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++) {
        vec3s radiance = sgi_sky_cell_radiance(&world->sky, solver->sky_image, cell);
        nodes[cell] = (sgi_rgb){radiance.x, radiance.y, radiance.z, 0.0f} * SGI_WEIGHT_GAIN;
    }
}
