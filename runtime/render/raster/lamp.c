/* The faces that are a lamp's own bulb, and so cast no shadow in its map. */
#include "render/raster/pass.h"

uint64_t sgi_lamp_triangles(const sgi_tile_work *work, const sgi_meshlet_instance *instance)
{
    const sgi_shape_tree *shape = instance->shape;
    const sgi_meshlet *meshlet = instance->meshlet;
    const double *origin = work->projection.origin;
    const vec3s center = {{(float)origin[0], (float)origin[1], (float)origin[2]}};
    const float radius = work->projection.radius;
    const mat4s world = sgi_m4(work->raster->draws.at[instance->transform->draw].draw.world);
    sgi_box box = sgi_box_transform(&meshlet->bounds, world);
    vec3s nearest = glms_vec3_minv(glms_vec3_maxv(center, sgi_v3(box.min)), sgi_v3(box.max));
    if (!sgi_lamp_holds(center, radius, nearest))
        return 0;
    const sgi_triangle *triangles = shape->mesh.indices;
    uint64_t lamp = 0;
    for (uint32_t i = 0; i < meshlet->triangle_count; i++) {
        uint32_t triangle = shape->triangles[meshlet->first_triangle + i];
        bool held = triangle < shape->mesh.triangle_count; /* not of a level of detail */
        for (int c = 0; c < 3 && held; c++)
            held = sgi_lamp_holds(
                center, radius,
                sgi_m4_point(world, sgi_v3(shape->positions[triangles[triangle].v[c]].v)));
        if (!held)
            continue;
        const sgi_shell *shell = &shape->shells.list.at[shape->shells.of_triangle[triangle]];
        if (sgi_shell_is_lamp(shell, shape->positions, &world, center, radius))
            lamp |= (uint64_t)1 << i;
    }
    return lamp;
}
