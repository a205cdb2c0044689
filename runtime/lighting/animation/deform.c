/* A point, or a column of a matrix, is one vector of four floats. That width suits a matrix on
 * every instruction set, and needs no gathers. */
#include "lighting/animation/deform.h"

#include "base/maths.h"

typedef float column __attribute__((vector_size(16)));
typedef int32_t column_mask __attribute__((vector_size(16)));

typedef struct blend {
    column x, y, z, origin; /* origin[3] is the sum of the weights */
} blend;

static inline column load3(const sgi_float3 *from)
{
    return (column){from->v[0], from->v[1], from->v[2], 0.0f};
}

static inline column load4(const float *from)
{
    column result;
    memcpy(&result, from, sizeof result);
    return result;
}

static inline column choose(column_mask mask, column yes, column no)
{
    return (column)((mask & (column_mask)yes) | (~mask & (column_mask)no));
}

static inline column turned(column a)
{
    return (column){a[1], a[2], a[0], a[3]};
}

static inline column cross(column a, column b)
{
    return turned(a * turned(b) - turned(a) * b);
}

static inline float dot(column a, column b)
{
    column products = a * b;
    return products[0] + products[1] + products[2];
}

static inline bool is_within_limits(column point)
{
    column_mask within = (point >= -SGI_MAX_MAGNITUDE) & (point <= SGI_MAX_MAGNITUDE);
    return within[0] & within[1] & within[2];
}

static inline void add_joints(blend *sum, const sgi_deformation *work,
                              const sgi_joint_indices *joints, const sgi_float4 *weights)
{
    for (int i = 0; i < 4; i++) {
        /* Without branches, since no predictor can guess how many joints a vertex has. */
        float weight = SGI_MAX(weights->v[i], 0.0f);
        const float *m = work->joints[SGI_MIN(joints->v[i], work->joint_count - 1)].m;
        sum->x += weight * load4(m);
        sum->y += weight * load4(m + 4);
        sum->z += weight * load4(m + 8);
        sum->origin += weight * load4(m + 12);
    }
}

static inline void morph(const sgi_deformation *work, uint32_t vertex, column *position,
                         column *normal)
{
    const sgi_geometry *geometry = work->geometry;
    uint32_t given = sgi_given_vertex(geometry, work->mesh, vertex);
    for (uint32_t m = 0; m < work->mesh->morphs.count; m++) {
        const sgi_morph_record *target = &geometry->morphs.at[work->mesh->morphs.first + m];
        float weight = work->morph_weights[m];
        if (weight != 0.0f && target->positions != SGI_NONE)
            *position += weight * load3(&geometry->deltas.at[target->positions + given]);
        if (weight != 0.0f && target->normals != SGI_NONE)
            *normal += weight * load3(&geometry->deltas.at[target->normals + given]);
    }
}

static inline void skin(const sgi_deformation *work, uint32_t vertex, column *position,
                        column *normal)
{
    const sgi_geometry *geometry = work->geometry;
    const sgi_mesh_record *mesh = work->mesh;
    blend m = {.x = {0}};
    add_joints(&m, work, &geometry->joints.at[mesh->joints + vertex],
               &geometry->weights.at[mesh->weights + vertex]);
    sgi_range more = sgi_vertex_influences(geometry, mesh, vertex);
    for (uint32_t i = more.first; i < more.first + more.count; i++)
        add_joints(&m, work, &geometry->influences.at[i].joints,
                   &geometry->influences.at[i].weights);
    if (m.origin[3] <= 0.0f)
        return;
    column p = *position, n = *normal;
    *position = (m.x * p[0] + m.y * p[1] + m.z * p[2] + m.origin) / m.origin[3];
    if (!work->normals)
        return;
    /* The cofactors are the inverse transpose times the determinant, of which only the sign counts.
     */
    column across = cross(m.y, m.z);
    *normal = (across * n[0] + cross(m.z, m.x) * n[1] + cross(m.x, m.y) * n[2]) *
              copysignf(1.0f, dot(m.x, across));
}

sgi_box sgi_deform(const sgi_deformation *work, sgi_range vertices)
{
    const sgi_float3 *positions = SGI_VERTICES(work->geometry, work->mesh, positions);
    const sgi_float3 *normals = SGI_VERTICES(work->geometry, work->mesh, normals);
    const column zero = {0}, flip = {work->flip_x ? -1.0f : 1.0f, 1.0f, 1.0f, 0.0f};
    column low = zero + FLT_MAX, high = -low;
    for (uint32_t v = vertices.first; positions && v < vertices.first + vertices.count; v++) {
        column position = load3(&positions[v]), normal = normals ? load3(&normals[v]) : zero;
        if (work->morph_weights)
            morph(work, v, &position, &normal);
        if (work->joints)
            skin(work, v, &position, &normal);
        position = flip * (is_within_limits(position) ? position : load3(&positions[v]));
        memcpy(&work->positions[v], &position, sizeof(sgi_float3));
        low = choose(position < low, position, low);
        high = choose(position > high, position, high);
        if (!normals)
            continue;
        float length2 = dot(normal, normal);
        normal = length2 >= FLT_MIN && length2 <= FLT_MAX ? flip * normal / sqrtf(length2) : zero;
        memcpy(&work->normals[v], &normal, sizeof(sgi_float3));
    }
    return (sgi_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static uint32_t joints_used(const sgi_joint_indices *joints, const sgi_float4 *weights,
                            uint32_t known)
{
    for (int i = 0; i < 4; i++)
        known = SGI_MAX(known, weights->v[i] > 0.0f ? joints->v[i] + 1u : 0);
    return known;
}

uint32_t sgi_joints_used(const sgi_geometry *geometry, const sgi_mesh_record *mesh)
{
    uint32_t used = 0;
    if (mesh->joints == SGI_NONE || mesh->weights == SGI_NONE)
        return 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        used = joints_used(&geometry->joints.at[mesh->joints + v],
                           &geometry->weights.at[mesh->weights + v], used);
    for (uint32_t i = 0; i < mesh->influences.count; i++) {
        const sgi_influence *more = &geometry->influences.at[mesh->influences.first + i];
        used = joints_used(&more->joints, &more->weights, used);
    }
    return used;
}

static void sum_weights(const sgi_joint_indices *joints, const sgi_float4 *weights, float *sums,
                        uint32_t joint_count)
{
    for (int i = 0; i < 4; i++)
        if (weights->v[i] > 0.0f && joints->v[i] < joint_count)
            sums[joints->v[i]] += weights->v[i];
}

void sgi_sum_joint_weights(const sgi_geometry *geometry, const sgi_mesh_record *mesh, float *sums,
                           uint32_t joint_count)
{
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        sum_weights(&geometry->joints.at[mesh->joints + v],
                    &geometry->weights.at[mesh->weights + v], sums, joint_count);
    for (uint32_t i = 0; i < mesh->influences.count; i++) {
        const sgi_influence *more = &geometry->influences.at[mesh->influences.first + i];
        sum_weights(&more->joints, &more->weights, sums, joint_count);
    }
}
