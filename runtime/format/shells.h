/* Shells, and which of them are a lamp.
 *
 * A shell is a set of a mesh's faces that hang together: they share corners, by position. One that
 * lies wholly within the radius of a point or spot light is the lamp itself, such as a bulb, and
 * does not block that light. A wall that passes through the radius does, however fine its faces. */
#ifndef SGI_FORMAT_SHELLS_H
#define SGI_FORMAT_SHELLS_H

#include "base/maths.h"
#include "format/geometry.h"

enum { SGI_SHELL_ENDS = 6 };

typedef struct sgi_shell {
    /* The vertices of its mesh that are least and greatest in x, y and z. They stand for the whole
     * shell, in any pose. */
    uint32_t ends[SGI_SHELL_ENDS];
} sgi_shell;

typedef struct sgi_shells {
    uint32_t *of_triangle; /* one for each of the geometry's triangles: an index into `list` */
    SGI_ARRAY(sgi_shell) list;
} sgi_shells;

/* Of all meshes. False when memory runs out; what was allocated stays on `heap`. */
SGI_SHARED bool sgi_shells_find(sgi_shells *shells, sgi_heap *heap, const sgi_geometry *geometry);
/* The same of one mesh, from sgi_geometry_view_mesh. */
SGI_SHARED bool sgi_shells_of_mesh(sgi_shells *shells, sgi_heap *heap, const sgi_mesh *mesh);

static inline bool sgi_lamp_holds(vec3s center, float radius, vec3s point)
{
    return glms_vec3_distance2(center, point) <= radius * radius;
}

/* `positions` are the vertices of the shell's mesh, and `world`, if not NULL, places them.
 * A face is part of the lamp if this holds and its own corners lie within the radius. */
static inline bool sgi_shell_is_lamp(const sgi_shell *shell, const sgi_float3 *positions,
                                     const mat4s *world, vec3s center, float radius)
{
    for (int i = 0; i < SGI_SHELL_ENDS; i++) {
        vec3s end = sgi_v3(positions[shell->ends[i]].v);
        if (!sgi_lamp_holds(center, radius, world ? sgi_m4_point(*world, end) : end))
            return false;
    }
    return true;
}

#endif
