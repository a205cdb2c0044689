#include "uv/unwrap.h"

sgi_result sgi_unwrap(sgi_baking *baking, sgi_heap *heap, const sgi_surface *surface, float share,
                      sgi_charts *charts)
{
    (void)baking, (void)share;
    uint32_t *queue = SGI_NEW(heap, uint32_t, surface->face_count);
    if (!queue || !sgi_charts_new(heap, surface, charts))
        return SGI_ERROR_MEMORY;
    for (uint32_t seed = 0; seed < surface->face_count; seed++) {
        if (surface->areas[seed] == 0.0f || charts->of_face[seed] != SGI_NONE)
            continue;
        sgi_plane plane =
            sgi_plane_through(sgi_corner_position(surface, 3 * seed), surface->normals[seed]);
        uint32_t count = 1;
        queue[0] = seed;
        charts->of_face[seed] = charts->count;
        for (uint32_t i = 0; i < 3 * count; i++) {
            uint32_t edge = 3 * queue[i / 3] + i % 3, other = surface->across[edge];
            charts->corners[edge] = sgi_plane_project(&plane, sgi_corner_position(surface, edge));
            if (other != SGI_NONE && charts->of_face[other / 3] == SGI_NONE &&
                glms_vec3_dot(surface->normals[other / 3], plane.normal) > 0.7f)
                charts->of_face[queue[count++] = other / 3] = charts->count;
        }
        charts->count++;
    }
    return SGI_OK;
}
