/* Casting a ray. It walks the tree of draws and each draw's tree of meshlets, nearest box first. A
 * meshlet's vertices are taken to a space in which the ray is the z axis, and a triangle is hit if
 * it surrounds that axis. Neighbours test their common edge with the same products, so no ray slips
 * between them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013). */
#include "render/raster/ray.h"

#include "base/maths.h"
#include "format/geometry.h"
#include "render/raster/list.h"
#include "shaders_c/mask.h"

/* Widens a box by this share of the coordinates involved, to cover their rounding. */
#define BOX_SLACK (8 * FLT_EPSILON)
/* Stands for a component of 0, so that its inverse is finite. */
#define LEAST_COMPONENT 1e-20f

/* The ray in the space of a tree, where distances along it are still the world's. */
typedef struct slabs {
    float origin[3], inverse[3];
    bool everywhere; /* the space is flattened, so every box is entered */
} slabs;

typedef struct cast {
    const sgi_raster *raster;
    const sgi_raster_ray *ray;
    sgi_raster_hit *hit;
    bool found;
    vec3s axes[3];      /* of the ray's space, in the world: right-handed, and z is the ray */
    uint32_t draw;      /* the one being walked */
    float to_ray[3][4]; /* from its mesh */
} cast;

typedef void leaf_fn(cast *c, uint32_t id);

static float inverse_of(float component)
{
    return 1.0f / copysignf(fmaxf(fabsf(component), LEAST_COMPONENT), component);
}

/* The distance at which the ray enters each child's box, or infinity. */
static void enter_children(const sgi_tree_node *node, const slabs *ray,
                           float entries[SGI_NODE_WIDTH])
{
    for (int i = 0; i < SGI_NODE_WIDTH; i += LANES) {
        vfloat entry = vsplat(0.0f), leave = vsplat(INFINITY);
        for (int axis = 0; axis < 3 && !ray->everywhere; axis++) {
            vfloat centre = vload(node->centre[axis] + i), extent = vload(node->extent[axis] + i);
            extent += (vabs(centre) + extent + fabsf(ray->origin[axis])) * BOX_SLACK;
            vfloat middle = (centre - ray->origin[axis]) * ray->inverse[axis];
            entry = vmax(middle - extent * fabsf(ray->inverse[axis]), entry);
            leave = vmin(middle + extent * fabsf(ray->inverse[axis]), leave);
        }
        vint entered = (entry <= leave) & (vload_int(node->children + i) != -1);
        vstore(entries + i, vselect(entered, entry, vsplat(INFINITY)));
    }
}

static void walk(cast *c, const sgi_tree *tree, uint32_t index, const slabs *ray, leaf_fn *leaf)
{
    const sgi_tree_node *node = &tree->nodes.at[index];
    float entries[SGI_NODE_WIDTH];
    enter_children(node, ray, entries);
    for (;;) {
        int nearest = 0;
        for (int i = 1; i < SGI_NODE_WIDTH; i++)
            nearest = entries[i] < entries[nearest] ? i : nearest;
        if (entries[nearest] > c->hit->distance)
            return;
        entries[nearest] = INFINITY;
        uint32_t child = node->children[nearest];
        if (child & SGI_TREE_LEAF)
            leaf(c, child - SGI_TREE_LEAF);
        else
            walk(c, tree, child, ray, leaf);
    }
}

static bool is_solid(const sgi_mask *mask, const sgi_mesh *mesh, uint32_t triangle, vec3s weights)
{
    const uint32_t *v = ((const sgi_triangle *)mesh->indices)[triangle].v;
    const sgi_float2 *uvs = sgi_mask_uvs(mask, mesh);
    const sgi_float4 *colors = mesh->colors.data;
    vec3s at = {{0, 0, 0}}; /* u, v and vertex alpha */
    for (int i = 0; i < 3; i++) {
        vec3s corner = {
            {uvs ? uvs[v[i]].v[0] : 0, uvs ? uvs[v[i]].v[1] : 0, colors ? colors[v[i]].v[3] : 1}};
        at = sgi_v3_madd(at, corner, weights.raw[i]);
    }
    const float *m = mask->texture.transform;
    return vany(mask_is_solid(mask, mask->levels, vsplat(m[0] * at.x + m[2] * at.y + m[4]),
                              vsplat(m[1] * at.x + m[3] * at.y + m[5]), vsplat(at.z)));
}

/* Keeps a triangle that surrounds the ray, if it is drawn there and is the nearest so far. */
static void try_triangle(cast *c, const sgi_meshlet *meshlet, uint32_t place, const vec3s p[3])
{
    const sgi_placed_draw *placed = &c->raster->draws.at[c->draw];
    const sgi_raster_state *state = &placed->draw.states[meshlet->submesh];
    double areas[3], area = 0, distance = 0;
    for (int i = 0; i < 3; i++) {
        vec3s a = p[(i + 1) % 3], b = p[(i + 2) % 3];
        areas[i] = (double)a.x * b.y - (double)a.y * b.x;
        area += areas[i];
        distance += areas[i] * p[i].z;
    }
    bool back = (area > 0) != placed->mirrored;
    if (area == 0 || (back && !state->double_sided))
        return;
    distance /= area;
    uint32_t triangle = placed->draw.shape->triangles[meshlet->first_triangle + place];
    vec3s weights = {
        {(float)(areas[0] / area), (float)(areas[1] / area), (float)(areas[2] / area)}};
    if (!(distance >= 0 && distance <= c->hit->distance) ||
        (state->mask && !is_solid(state->mask, &placed->draw.shape->mesh, triangle, weights)))
        return;
    vec3s normal = glms_vec3_cross(glms_vec3_sub(p[1], p[0]), glms_vec3_sub(p[2], p[0]));
    vec3s in_world = glms_vec3_zero();
    for (int axis = 0; axis < 3; axis++)
        in_world =
            sgi_v3_madd(in_world, c->axes[axis], area > 0 ? -normal.raw[axis] : normal.raw[axis]);
    *c->hit = (sgi_raster_hit){
        (float)distance,
        {.draw = c->draw, .submesh = meshlet->submesh, .triangle = triangle, .back = back},
        {in_world.x, in_world.y, in_world.z}};
    c->found = true;
}

static void cast_at_meshlet(cast *c, uint32_t index)
{
    const sgi_shape_tree *shape = c->raster->draws.at[c->draw].draw.shape;
    const sgi_meshlet *meshlet = &shape->meshlets.at[index];
    const uint32_t vertices = meshlet->vertex_count, triangles = meshlet->triangle_count;
    const float *run = shape->coordinates.at + 3 * (size_t)meshlet->first_vertex;
    float at[3][SGI_MESHLET_VERTICES];
    for (uint32_t i = 0; i < vertices; i += LANES) {
        vvec3 p = {vload(run + i), vload(run + vertices + i), vload(run + 2 * vertices + i)};
        for (int axis = 0; axis < 3; axis++)
            vstore(at[axis] + i, vdot3(vsplat3(c->to_ray[axis]), p) + c->to_ray[axis][3]);
    }
    const uint8_t *corners = shape->corners + 3 * (size_t)meshlet->first_triangle;
    for (uint32_t t = 0; t < triangles; t++) {
        vec3s p[3];
        for (uint32_t i = 0; i < 3; i++) {
            uint8_t v = corners[i * triangles + t];
            p[i] = (vec3s){{at[0][v], at[1][v], at[2][v]}};
        }
        /* Products of floats are exact in doubles, so a shared edge gives opposite answers. */
        bool left = false, right = false;
        for (int i = 0; i < 3; i++) {
            double one = (double)p[i].x * p[(i + 1) % 3].y,
                   other = (double)p[i].y * p[(i + 1) % 3].x;
            left |= one > other;
            right |= one < other;
        }
        if (left != right)
            try_triangle(c, meshlet, t, p);
    }
}

static void cast_at_draw(cast *c, uint32_t index)
{
    const sgi_placed_draw *placed = &c->raster->draws.at[index];
    if (c->ray->accept && !c->ray->accept(c->ray->context, index))
        return;
    const float *world = placed->draw.world;
    slabs in_mesh = {.everywhere = placed->flattened};
    for (int row = 0; row < 3; row++) {
        double origin = 0, direction = 0, offset = 0;
        for (int i = 0; i < 3; i++) {
            double apart = (double)c->ray->origin[i] - world[12 + i];
            origin += placed->to_mesh[row][i] * apart;
            direction += placed->to_mesh[row][i] * c->ray->direction[i];
            offset -= c->axes[row].raw[i] * apart;
            c->to_ray[row][i] = glms_vec3_dot(c->axes[row], sgi_v3(world + 4 * i));
        }
        c->to_ray[row][3] = (float)offset;
        in_mesh.origin[row] = (float)origin;
        in_mesh.inverse[row] = inverse_of((float)direction);
    }
    c->draw = index;
    walk(c, &placed->draw.shape->tree, 0, &in_mesh, cast_at_meshlet);
}

bool SGI_KERNEL(sgi_raster_cast)(const sgi_raster *raster, const sgi_raster_ray *ray,
                                 sgi_raster_hit *hit)
{
    cast c = {.raster = raster, .ray = ray, .hit = hit};
    c.axes[2] = sgi_v3(ray->direction);
    sgi_basis_around(c.axes[2], c.axes);
    slabs in_world = {0};
    for (int axis = 0; axis < 3; axis++) {
        in_world.origin[axis] = ray->origin[axis];
        in_world.inverse[axis] = inverse_of(ray->direction[axis]);
    }
    for (int kind = 0; kind < SGI_CASTER_KINDS; kind++)
        if (raster->trees[kind].nodes.count && (kind == SGI_CASTERS_STATIC || !ray->static_only))
            walk(&c, &raster->trees[kind], 0, &in_world, cast_at_draw);
    return c.found;
}
