#include "format/pose.h"

#include "base/error.h"
#include "format/descriptors.h"

#include <cglm/struct/quat.h>

static mat4s compose(const float translation[3], mat4s rotation, const float scale[3])
{
    mat4s m = glms_scale(rotation, sgi_v3(scale));
    memcpy(m.raw[3], translation, 3 * sizeof(float));
    return m;
}

/* Quarter turns are exact, so that modular pieces meet without a crack. */
static mat4s turn_about(int axis, float degrees)
{
    double radians = (double)degrees * (M_PI / 180.0);
    bool quarter = fmodf(degrees, 90.0f) == 0.0f;
    float cosine = (float)(quarter ? round(cos(radians)) : cos(radians));
    float sine = (float)(quarter ? round(sin(radians)) : sin(radians));
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    mat4s m = glms_mat4_identity();
    m.raw[a][a] = m.raw[b][b] = cosine;
    m.raw[a][b] = sine;
    m.raw[b][a] = -sine;
    return m;
}

mat4s sgi_object_matrix(const sgi_object *object)
{
    mat4s rotation = glms_mat4_identity();
    for (int axis = 0; axis < 3; axis++)
        rotation = glms_mat4_mul(turn_about(axis, object->rotation[axis]), rotation);
    return compose(object->position, rotation, object->scale);
}

sgi_object sgi_object_of_matrix(const float matrix[16])
{
    /* Not 0, since a scale that is all 0 reads as 1. */
    const float least_scale = 1e-12f;
    sgi_object object = {.struct_size = sizeof object};
    vec3s axes[3];
    for (int i = 0; i < 3; i++) {
        axes[i] = sgi_v3(matrix + 4 * i);
        object.scale[i] = glm_clamp(glms_vec3_norm(axes[i]), least_scale, SGI_MAX_MAGNITUDE);
        object.position[i] = matrix[12 + i];
    }
    if (sgi_m4_mirrors(sgi_m4(matrix))) {
        object.scale[0] = -object.scale[0];
        axes[0] = glms_vec3_negate(axes[0]);
    }
    const mat3s plain = glms_mat3_identity();
    for (int i = 0; i < 3; i++) {
        vec3s across = glms_vec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        axes[i] = sgi_unit_or(axes[i], sgi_unit_or(across, plain.col[i]));
    }
    /* With the turn about Z taken out, the one about X is plain even where the two share an axis.
     */
    float level = hypotf(axes[0].x, axes[0].y);
    float z = level > FLT_EPSILON ? atan2f(axes[0].y, axes[0].x) : 0.0f;
    const vec3s y_axis = {{-sinf(z), cosf(z), 0.0f}};
    object.rotation[0] =
        glm_deg(atan2f(-glms_vec3_dot(axes[2], y_axis), glms_vec3_dot(axes[1], y_axis)));
    object.rotation[1] = glm_deg(atan2f(-axes[0].z, level));
    object.rotation[2] = glm_deg(z);
    return object;
}

mat4s sgi_renderer_matrix(const sgi_renderer *renderer, const sgi_object *object,
                          const sgi_matrix *node)
{
    return glms_mat4_mul(sgi_object_matrix(object),
                         glms_mat4_mul(sgi_m4(node->m), sgi_m4(renderer->transform)));
}

void sgi_node_place(const sgi_node_record *node, uint32_t index, sgi_matrix *matrices)
{
    versors rotation;
    memcpy(rotation.raw, node->rotation, sizeof node->rotation);
    mat4s local =
        compose(node->translation, glms_quat_mat4(glms_quat_normalize(rotation)), node->scale);
    sgi_m4_store(matrices[index].m,
                 index ? glms_mat4_mul(sgi_m4(matrices[node->parent].m), local) : local);
}

sgi_result sgi_place_bounds(const float world[16], const sgi_box *local, sgi_box *bounds,
                            sgi_error *error)
{
    sgi_box placed = sgi_box_transform(local, sgi_m4(world));
    SGI_REQUIRE(sgi_all_sane(world, 16) &&
                    (sgi_box_is_empty(&placed) ||
                     (sgi_all_sane(placed.min, 3) && sgi_all_sane(placed.max, 3))),
                SGI_ERROR_LIMIT, "the transform puts the mesh more than %g m from the origin",
                (double)SGI_MAX_MAGNITUDE);
    *bounds = placed;
    return SGI_OK;
}

sgi_camera_axes sgi_camera_axes_of(const sgi_camera *camera)
{
    const vec3s x = {{1, 0, 0}}, y = {{0, 1, 0}}, z = {{0, 0, 1}};
    vec3s forward = sgi_unit_or(glms_vec3_sub(sgi_v3(camera->target), sgi_v3(camera->position)),
                                glms_vec3_negate(z));
    vec3s right = sgi_unit_or(glms_vec3_cross(forward, sgi_unit_or(sgi_v3(camera->up), y)), x);
    right = sgi_unit_or(sgi_v3_madd(right, forward, -glms_vec3_dot(right, forward)), z);
    return (sgi_camera_axes){right, glms_vec3_cross(right, forward), forward};
}

uint32_t sgi_track_width(const sgi_level *level, const sgi_track_record *track)
{
    if (track->target == SGI_TRACK_MORPH_WEIGHTS)
        return track->subject && track->subject < level->weight_sets.count
                   ? level->weight_sets.at[track->subject].count
                   : 0;
    if (!track->subject || track->subject >= level->nodes.count)
        return 0;
    return track->target == SGI_TRACK_ROTATION ? 4 : 3;
}
