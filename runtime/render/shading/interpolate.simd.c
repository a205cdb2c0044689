/* From triangles to pixels: setting up each visible triangle once in a tile, and interpolating its
 * attributes. The visibility buffer keeps no weights, so they come from meeting the pixel's ray
 * with its triangle (Burns and Hunt, "The Visibility Buffer", 2013).
 *
 * A triangle's attributes lie side by side in a vector until the last step, so a packet of many
 * triangles costs little more than a packet of one. */
#include "render/shading/batch.h"

/* ---- Set-up, in vectors of four ---- */

/* Two pairs of coordinates of one vertex. */
VINLINE quad quad_of_pairs(const sgi_float2 *first, const sgi_float2 *second, uint32_t vertex)
{
    typedef double pairs __attribute__((vector_size(16)));
    static const sgi_float2 absent;
    double low, high;
    memcpy(&low, first ? first + vertex : &absent, sizeof low);
    memcpy(&high, second ? second + vertex : &absent, sizeof high);
    return (quad)(pairs){low, high};
}

/* Four attributes: at the first corner, and their changes toward the other two. */
typedef struct quad_plane {
    quad base, along[2];
} quad_plane;

VINLINE quad_plane plane_through(quad a, quad b, quad c)
{
    return (quad_plane){a, {b - a, c - a}};
}

VINLINE void store_plane(varyings *to, int at, quad_plane plane)
{
    memcpy(to->base + at, &plane.base, sizeof(quad));
    memcpy(to->along[0] + at, &plane.along[0], sizeof(quad));
    memcpy(to->along[1] + at, &plane.along[1], sizeof(quad));
}

typedef struct outline {
    const uint32_t *vertices;
    quad edges[2];
    float per_area; /* of the parallelogram */
} outline;

/* With parallel rays, a weight has a constant part, which the point's 1 along `forward` takes. */
VINLINE quad weight_plane(const sgi_viewpoint *viewpoint, quad edge, quad origin)
{
    quad plane = quad_cross(edge, origin);
    if (!viewpoint->orthographic)
        return plane;
    const float *f = viewpoint->forward;
    quad forward = {f[0], f[1], f[2]};
    return forward * (plane[0] * f[0] + plane[1] * f[1] + plane[2] * f[2]) +
           quad_cross(edge, forward);
}

VINLINE outline set_up_shape(const sgi_viewpoint *viewpoint, triangle_setup *to)
{
    const sgi_shaded_submesh *submesh = to->submesh;
    outline shape = {.vertices = submesh->triangles[to->triangle].v};
    const float *first = submesh->positions[shape.vertices[0]].v;
    VUNROLL
    for (int i = 0; i < 2; i++) {
        const float *next = submesh->positions[shape.vertices[i + 1]].v;
        shape.edges[i] =
            quad_transform(submesh->to_camera,
                           (float[]){next[0] - first[0], next[1] - first[1], next[2] - first[2]});
    }
    quad origin = quad_transform(submesh->to_camera, first) + quad_load(submesh->to_camera[3]);
    quad normal = quad_cross(shape.edges[0], shape.edges[1]);
    shape.per_area = vrsqrt_rough(vsplat(quad_length2(normal) + FLT_MIN))[0];
    float scale = shape.per_area * submesh->winding;
    to->weights[0] = weight_plane(viewpoint, shape.edges[1], origin) * scale;
    to->weights[1] = weight_plane(viewpoint, shape.edges[0], origin) * -scale;
    to->normal = normal * scale;
    return shape;
}

/* A binding's transformed coordinates, and uv0. */
VINLINE quad_plane binding_plane(const sgi_bound_texture *binding, const sgi_float2 *uv0,
                                 const uint32_t vertices[3])
{
    const float *m = binding->transform;
    quad straight = {m[0], m[3], 1.0f, 1.0f}, crossed = {m[2], m[1]}, offset = {m[4], m[5]};
    quad corners[3];
    VUNROLL
    for (int i = 0; i < 3; i++) {
        quad uvs = quad_of_pairs(binding->uvs, uv0, vertices[i]);
        corners[i] =
            uvs * straight + __builtin_shufflevector(uvs, uvs, 1, 0, 3, 2) * crossed + offset;
    }
    return plane_through(corners[0], corners[1], corners[2]);
}

/* Along the surface, across the way that one coordinate changes; as long as its gradient times the
 * triangle's parallelogram. */
VINLINE quad contour_of(const outline *shape, const quad_plane *uvs, int coordinate)
{
    return shape->edges[0] * uvs->along[1][coordinate] -
           shape->edges[1] * uvs->along[0][coordinate];
}

VINLINE float binding_lod(const sgi_packed_texture *packed, const outline *shape,
                          const quad_plane *uvs, float pixel_size)
{
    float scale = shape->per_area * pixel_size;
    float across = quad_length2(contour_of(shape, uvs, 0) * (packed->width * scale));
    float down = quad_length2(contour_of(shape, uvs, 1) * (packed->height * scale));
    return 0.5f * vlog2_rough(vsplat(SGI_MAX(across, down)))[0];
}

VINLINE quad_plane normal_plane(const triangle_setup *to, const uint32_t vertices[3])
{
    const sgi_shaded_submesh *submesh = to->submesh;
    if (!submesh->normals)
        return (quad_plane){.base = to->normal};
    quad_plane plane =
        plane_through(quad_transform(submesh->normal_matrix, submesh->normals[vertices[0]].v),
                      quad_transform(submesh->normal_matrix, submesh->normals[vertices[1]].v),
                      quad_transform(submesh->normal_matrix, submesh->normals[vertices[2]].v));
    /* Too small to bend a normal, but it stands in for ones that are zero. */
    plane.base += to->normal * 1e-9f;
    return plane;
}

/* A back has its whole frame negated. Without tangents, the map's x follows u and its y runs
 * against v, as glTF has it. */
VINLINE quad_plane tangent_plane(const sgi_shaded_submesh *submesh, const outline *shape,
                                 const quad_plane *uvs)
{
    float side = submesh->back ? -1.0f : 1.0f;
    quad_plane plane = {0};
    float sign;
    if (submesh->tangents) {
        const uint32_t *v = shape->vertices;
        plane = plane_through(quad_transform(submesh->to_camera, submesh->tangents[v[0]].v) * side,
                              quad_transform(submesh->to_camera, submesh->tangents[v[1]].v) * side,
                              quad_transform(submesh->to_camera, submesh->tangents[v[2]].v) * side);
        sign = submesh->tangents[v[0]].v[3];
    } else {
        sign = uvs->along[1][0] * uvs->along[0][1] - uvs->along[0][0] * uvs->along[1][1];
        plane.base = contour_of(shape, uvs, 1) * ((sign > 0.0f ? -side : side) * shape->per_area);
    }
    plane.base[3] = sign * submesh->winding;
    return plane;
}

VINLINE quad_plane lightmap_plane(const sgi_shaded_submesh *submesh, const uint32_t vertices[3])
{
    const sgi_bound_lightmap *baked = &submesh->baked, *realtime = &submesh->realtime;
    quad scale = {baked->scale[0], baked->scale[1], realtime->scale[0], realtime->scale[1]};
    quad offset = {baked->offset[0], baked->offset[1], realtime->offset[0], realtime->offset[1]};
    return plane_through(quad_of_pairs(baked->uvs, realtime->uvs, vertices[0]) * scale + offset,
                         quad_of_pairs(baked->uvs, realtime->uvs, vertices[1]) * scale + offset,
                         quad_of_pairs(baked->uvs, realtime->uvs, vertices[2]) * scale + offset);
}

static void set_up_extras(const sgi_shaded_submesh *submesh, outline shape, float pixel_size,
                          varyings *to)
{
    const uint32_t *v = shape.vertices;
    if (submesh->colors)
        store_plane(to, EXTRA_COLOR,
                    plane_through(quad_load(submesh->colors[v[0]].v),
                                  quad_load(submesh->colors[v[1]].v),
                                  quad_load(submesh->colors[v[2]].v)));
    for (uint32_t i = 1, at = EXTRA_BINDINGS; i < submesh->binding_count; i++, at += 3) {
        quad_plane uvs = binding_plane(&submesh->bindings[i], NULL, v);
        uvs.base[2] = binding_lod(submesh->bindings[i].packed, &shape, &uvs, pixel_size);
        memcpy(to->base + at, &uvs.base, sizeof(float[3]));
        memcpy(to->along[0] + at, &uvs.along[0], sizeof(float[3]));
        memcpy(to->along[1] + at, &uvs.along[1], sizeof(float[3]));
    }
}

VINLINE void set_up_triangle(const sgi_viewpoint *viewpoint, triangle_setup *to, varyings *extras,
                             float pixel_size)
{
    static const float identity[6] = {1.0f, 0.0f, 0.0f, 1.0f};
    static const sgi_bound_texture no_binding = {.transform = identity};
    const sgi_shaded_submesh *submesh = to->submesh;
    outline shape = set_up_shape(viewpoint, to);
    quad_plane normals = normal_plane(to, shape.vertices);
    quad_plane uvs = binding_plane(submesh->binding_count ? submesh->bindings : &no_binding,
                                   submesh->uv0, shape.vertices);
    if (submesh->binding_count)
        normals.base[VARYING_LOD] =
            binding_lod(submesh->bindings->packed, &shape, &uvs, pixel_size);
    store_plane(&to->common, VARYING_NORMAL, normals);
    store_plane(&to->common, VARYING_TEXTURE_UV, uvs);
    if (submesh->bumped)
        store_plane(&to->common, VARYING_TANGENT, tangent_plane(submesh, &shape, &uvs));
    if (submesh->lightmapped)
        store_plane(&to->common, VARYING_BAKED, lightmap_plane(submesh, shape.vertices));
    if (submesh_has_extras(submesh))
        set_up_extras(submesh, shape, pixel_size, extras);
}

VINLINE void prefetch_corners(const void *array, size_t stride, const uint32_t vertices[3])
{
    VUNROLL
    for (int i = 0; i < 3 && array; i++)
        __builtin_prefetch((const char *)array + vertices[i] * stride);
}

VINLINE void prefetch_vertices(const triangle_setup *next)
{
    const sgi_shaded_submesh *submesh = next->submesh;
    const uint32_t *vertices = submesh->triangles[next->triangle].v;
    prefetch_corners(submesh->positions, sizeof(sgi_float3), vertices);
    prefetch_corners(submesh->normals, sizeof(sgi_float3), vertices);
    prefetch_corners(submesh->tangents, sizeof(sgi_float4), vertices);
    prefetch_corners(submesh->uv0, sizeof(sgi_float2), vertices);
    prefetch_corners(submesh->baked.uvs, sizeof(sgi_float2), vertices);
    prefetch_corners(submesh->realtime.uvs, sizeof(sgi_float2), vertices);
}

/* Vertices are seldom in the cache, so they are asked for a few triangles ahead. */
void SGI_KERNEL(sgi_set_up_triangles)(const sgi_viewpoint *viewpoint, triangle_setup *setups,
                                      varyings *extras, uint32_t count)
{
    const uint32_t lead = 8;
    float pixel_size = 1.0f / viewpoint->focal;
    for (uint32_t i = 0; i < count + lead; i++) {
        if (i < count)
            prefetch_vertices(&setups[i]);
        if (i >= lead)
            set_up_triangle(viewpoint, &setups[i - lead], &extras[i - lead], pixel_size);
    }
}

/* ---- Interpolation ---- */

VINLINE vvec3 load_vectors(const quad *first, const packet_source *source, bool one_triangle)
{
    if (one_triangle)
        return vsplat3(
            (const float *)((const char *)first + source->setups[0] * sizeof(triangle_setup)));
    vint words[4];
    vload_records(first, source->setups, sizeof(triangle_setup), words);
    return (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]};
}

/* The rasteriser snaps corners to a grid, so a ray may pass just outside its triangle. The weights
 * are clamped, or a sliver would read another chart's light. */
VINLINE void intersect_triangles(batch *work, uint32_t i, bool one_triangle)
{
    const packet_source *source = &work->sources[i];
    packet *p = &work->packets[i];
    const sgi_viewpoint *viewpoint = &work->pipeline->viewpoint;
    vvec3 ray = p->view, point = ray;
    vfloat nearness = vload(source->depths);
    if (viewpoint->orthographic) {
        point = add_pixel_offset(ray, viewpoint, corner_of(work->worker->tile),
                                 vload_int(source->pixels));
        nearness = vsplat(1.0f);
    }
    vvec3 face = load_vectors(&work->setups->normal, source, one_triangle);
    vfloat facing = vmin(vdot3(ray, face), vsplat(-1e-6f)), scale = 1.0f / facing;
    vfloat second = vdot3(point, load_vectors(&work->setups->weights[0], source, one_triangle));
    vfloat third = vdot3(point, load_vectors(&work->setups->weights[1], source, one_triangle));
    p->face = face;
    p->weights[0] = vsaturate(second * scale);
    p->weights[1] = vmin(vmax(third * scale, vsplat(0.0f)), 1.0f - p->weights[0]);
    p->lod_offset = -vlog2_rough(nearness) - STRETCH_POWER * vlog2_rough(-facing);
}

VINLINE void spread_one(const varyings *from, const vfloat weights[2], vfloat *restrict values)
{
    vfloat second = weights[0], third = weights[1];
    VUNROLL
    for (int i = 0; i < VARYINGS; i++)
        values[i] = from->base[i] + second * from->along[0][i] + third * from->along[1][i];
}

VINLINE void spread_many(const varyings *first, size_t stride, const uint32_t *setups,
                         const vfloat weights[2], vfloat *restrict values)
{
    const float *second = (const float *)&weights[0], *third = (const float *)&weights[1];
    for (int at = 0; at < VARYINGS; at += LANES) {
        vint rows[LANES];
        VUNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const varyings *from = (const void *)((const char *)first + setups[lane] * stride);
            rows[lane] = (vint)(vload(from->base + at) + second[lane] * vload(from->along[0] + at) +
                                third[lane] * vload(from->along[1] + at));
        }
        vtranspose(rows);
        VUNROLL
        for (int i = 0; i < LANES; i++)
            values[at + i] = (vfloat)rows[i];
    }
}

/* Returns the packets that have one triangle setup. Until they have met it, `view` is the ray. */
static uint32_t cast_rays(batch *work)
{
    const sgi_viewpoint viewpoint = work->pipeline->viewpoint;
    const tile_corner corner = corner_of(work->worker->tile);
    uint32_t single = 0;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const packet_source *source = &work->sources[i];
        vint pixels = vload_int(source->pixels);
        vvec3 ray = pixel_ray(&viewpoint, corner, pixels);
        work->packets[i].position =
            pixel_position(&viewpoint, corner, pixels, vload(source->depths));
        work->packets[i].view = ray;
        single |= (uint32_t)vall(vload_int(source->setups) == (int32_t)source->setups[0]) << i;
    }
    return single;
}

void SGI_KERNEL(sgi_interpolate)(batch *work)
{
    uint32_t single = cast_rays(work), several = batch_all(work) & ~single;
    for (uint32_t set = single; set;) {
        uint32_t i = take_first(&set);
        intersect_triangles(work, i, true);
    }
    for (uint32_t set = several; set;) {
        uint32_t i = take_first(&set);
        intersect_triangles(work, i, false);
    }
    for (uint32_t set = single; set;) {
        uint32_t i = take_first(&set);
        packet *p = &work->packets[i];
        spread_one(&work->setups[work->sources[i].setups[0]].common, p->weights, p->common);
    }
    for (uint32_t set = several; set;) {
        uint32_t i = take_first(&set);
        packet *p = &work->packets[i];
        spread_many(&work->setups->common, sizeof(triangle_setup), work->sources[i].setups,
                    p->weights, p->common);
    }
    for (packet *p = work->packets; p < batch_end(work); p++) {
        const vfloat *normal = p->common + VARYING_NORMAL;
        p->vertex_normal = vnormalize3_rough((vvec3){normal[0], normal[1], normal[2]});
        p->view = vscale3(p->view, -vrsqrt_rough(vdot3(p->view, p->view)));
    }
    for (packet *p = work->packets; work->submesh->held && p < batch_end(work); p++)
        p->lod_offset += vlog2_rough(vsplat(SGI_HELD_SHRINK));
    for (uint32_t i = 0; i < work->packet_count && submesh_has_extras(work->submesh); i++)
        spread_many(work->extras, sizeof(varyings), work->sources[i].setups,
                    work->packets[i].weights, work->extra[i]);
}
