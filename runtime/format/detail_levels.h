/* Levels of detail. A mesh has groups of nearby triangles, and a group has levels: fewer triangles,
 * on the mesh's own vertices, that may be drawn in its place. Every level keeps the group's border,
 * so any choice of them meets with no crack. A mesh may have none. */
#ifndef SGI_FORMAT_DETAIL_LEVELS_H
#define SGI_FORMAT_DETAIL_LEVELS_H

#include "format/chunk.h"

/* Groups are in the order of their meshes. Their ranges, and those of their levels, follow one
 * another with no gap. */
typedef struct sgi_detail_group {
    uint32_t mesh, submesh;
    sgi_range members; /* of `group_members`: triangles of the submesh, from the mesh's first */
    sgi_range levels;  /* of each use, from the finest */
} sgi_detail_group;

typedef enum sgi_detail_use {
    SGI_DETAIL_CASTER, /* only its shape is right */
    SGI_DETAIL_VIEW,   /* so are its UVs, normals and colours */
    SGI_DETAIL_USES
} sgi_detail_use;

typedef struct sgi_detail_level {
    uint32_t use;
    float error;         /* in the mesh's units: how far it is from the group */
    sgi_range triangles; /* of the geometry's, after its mesh's own */
} sgi_detail_level;

#endif
