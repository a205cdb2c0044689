#include "format/flat_box.h"

sgi_opening sgi_flat_box(const sgi_box *local, const float world[16])
{
    vec3s sides[3], size = sgi_box_size(local);
    for (size_t i = 0; i < 3; i++)
        sides[i] = glms_vec3_scale(sgi_v3(world + 4 * i), 0.5f * size.raw[i]);
    for (int i = 1; i < 3; i++)
        for (int k = i; k > 0 && glms_vec3_norm2(sides[k]) > glms_vec3_norm2(sides[k - 1]); k--) {
            vec3s longer = sides[k];
            sides[k] = sides[k - 1];
            sides[k - 1] = longer;
        }

    vec3s axes[3] = {sgi_unit_or(sides[0], (vec3s){{1.0f, 0.0f, 0.0f}})}, across[2];
    sgi_basis_around(axes[0], across);
    axes[2] = sgi_unit_or(glms_vec3_cross(axes[0], sides[1]), across[1]);
    axes[1] = glms_vec3_cross(axes[2], axes[0]);
    sgi_opening box;
    sgi_v3_store(box.center, sgi_m4_point(sgi_m4(world), sgi_box_center(local)));
    for (int i = 0; i < 3; i++) {
        sgi_v3_store(box.axes[i], axes[i]);
        box.half_size[i] = fabsf(glms_vec3_dot(axes[i], sides[i]));
    }
    box.half_size[1] = fminf(box.half_size[1], box.half_size[0]);
    return box;
}
