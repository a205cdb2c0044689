/* Cells lie on a square grid over the weights (u, v). Each square that the triangle covers has a
 * lower cell, which takes the square's number, and may have an upper one. That takes the number of
 * the square opposite, which lies outside the triangle. */
#include "bake/trace/emitter_cells.h"

#include "bake/trace/tracer_data.h"

/* Bounds one triangle of a texture that repeats many times. */
static const float MOST_ACROSS = 1024.0f;

uint32_t sgi_cells_across(const sgi_tracer *tracer, const sgi_hit *face, float cell_size)
{
    const sgi_placed *placed = &tracer->placed[face->renderer];
    const sgi_texture *texture = &sgi_tracer_material(tracer, face)->emission_texture;
    const sgi_float2 *uv = placed->uv[texture->uv_set && placed->uv[1]];
    if (!texture->image || !uv)
        return 1;
    const sgi_coarse_texture *coarse = &tracer->coarse_textures[texture->image];
    const uint32_t *v = placed->triangles[face->triangle].v;
    const float *m = texture->transform;
    float longest = 0.0f;
    for (int i = 0; i < 3; i++) {
        float x = uv[v[i]].v[0] - uv[v[(i + 1) % 3]].v[0];
        float y = uv[v[i]].v[1] - uv[v[(i + 1) % 3]].v[1];
        longest = fmaxf(longest, fmaxf(fabsf(m[0] * x + m[2] * y) * (float)coarse->width,
                                       fabsf(m[1] * x + m[3] * y) * (float)coarse->height));
    }
    return (uint32_t)fmaxf(ceilf(fminf(longest, MOST_ACROSS) / cell_size), 1.0f);
}

uint32_t sgi_cell_of(const sgi_hit *hit, uint32_t side)
{
    float x = glm_max(hit->u, 0.0f) * (float)side, y = glm_max(hit->v, 0.0f) * (float)side;
    uint32_t column = SGI_MIN((uint32_t)x, side - 1), row = SGI_MIN((uint32_t)y, side - 1 - column);
    bool upper = column + row < side - 1 && x + y > (float)(column + row + 1);
    return upper ? side * side - 1 - (row * side + column) : row * side + column;
}

sgi_hit sgi_cell_point(sgi_hit face, uint32_t side, uint32_t cell, vec2s weights)
{
    uint32_t column = cell % side, row = cell / side;
    face.u = ((float)column + weights.x) / (float)side;
    face.v = ((float)row + weights.y) / (float)side;
    if (column + row >= side) {
        face.u = 1.0f - face.u;
        face.v = 1.0f - face.v;
    }
    return face;
}

float sgi_cell_brightness(const sgi_tracer *tracer, sgi_hit face, uint32_t side, uint32_t cell)
{
    /* Near each corner, and the middle. */
    static const vec2s places[] = {
        {{0.05f, 0.05f}}, {{0.9f, 0.05f}}, {{0.05f, 0.9f}}, {{1.0f / 3, 1.0f / 3}}};
    float sum = 0.0f;
    for (size_t i = 0; i < SGI_COUNT_OF(places); i++) {
        sgi_hit point = sgi_cell_point(face, side, cell, places[i]);
        sum += sgi_luminance(sgi_tracer_tint(tracer, &point).emission);
    }
    size_t count = SGI_COUNT_OF(places);
    return sum / (float)count;
}
