/* The inside of a level: flat arrays of plain records, one chunk of the file each.
 *
 * A section lists its arrays as X(type, member, "TAG"). The list makes the struct and drives
 * saving, loading and copying. No struct has implicit padding. records.h has those that
 * the file stores in another form. */
#ifndef SGI_FORMAT_LEVEL_H
#define SGI_FORMAT_LEVEL_H

#include "format/geometry.h"
#include "format/lightmaps.h"
#include "format/openings.h"
#include "format/probes.h"
#include "format/radiosity.h"
#include "format/reflections.h"
#include "format/visibility.h"

typedef struct sgi_image_record {
    uint32_t width, height; /* as in sgi_image */
    sgi_range bytes;
} sgi_image_record;

enum { SGI_THUMBNAIL_SIDE = 32 };

/* A small copy of an encoded image, as RGBA8. */
typedef struct sgi_thumbnail {
    uint32_t image;
    uint32_t pixels[SGI_THUMBNAIL_SIDE * SGI_THUMBNAIL_SIDE];
} sgi_thumbnail;

#define SGI_APPEARANCE_CHUNKS(X) \
    X(sgi_image_record, images, "IMGS") \
    X(uint8_t, image_bytes, "IMGB") \
    X(sgi_material, materials, "MATS") /* texture transforms are never all zero */ \
    X(uint32_t, slots, "SLOT")         /* the material of each submesh of each renderer */ \
    X(sgi_float3, sky_pixels, "SKYP") \
    X(sgi_thumbnail, thumbnails, "THMB") /* of some images, in their order */

typedef struct sgi_appearance {
    SGI_APPEARANCE_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_appearance;

/* What follows from a renderer's descriptor. */
typedef struct sgi_instance {
    float world[16];     /* at rest */
    sgi_box bounds;      /* in the world, at rest */
    uint32_t first_slot; /* plus a submesh's index: into appearance.slots */
} sgi_instance;

typedef struct sgi_track_record {
    uint32_t subject;               /* a node, or a set of morph weights */
    uint32_t target, interpolation; /* as in sgi_track */
    float period;
    uint32_t key_count;
    uint32_t first_time, first_value; /* into `keys` */
    uint32_t width;                   /* floats in a value */
    uint32_t clip;                    /* 0: it plays from the start */
} sgi_track_record;

typedef struct sgi_node_record {
    uint32_t parent; /* below its own index, except in node 0 */
    float translation[3], rotation[4], scale[3];
    uint32_t name;
} sgi_node_record;

/* From sgi_scene_bind. */
typedef struct sgi_binding {
    uint32_t object, root, clip;
} sgi_binding;

typedef struct sgi_joint {
    uint32_t node;
    float inverse_bind[16];
} sgi_joint;

typedef struct sgi_level_header {
    uint32_t sky_width, sky_height;
    uint32_t probes_given; /* probes.positions came from the user, and may be empty */
    uint32_t triangles;    /* of all renderers */
    sgi_box bounds;        /* of all renderers at rest; empty if there are none */
} sgi_level_header;

/* Descriptors are stored with their defaults filled in. Names are offsets into `strings`. */
#define SGI_SCENE_CHUNKS(X) \
    X(sgi_level_header, header, "HEAD") /* one each of these three */ \
    X(sgi_settings, settings, "SETS") \
    X(sgi_sky, sky, "SKY_") \
    X(sgi_object, objects, "OBJS") \
    X(sgi_renderer, renderers, "RNDS") \
    X(sgi_instance, instances, "INST")         /* one a renderer */ \
    X(sgi_renderer_lighting, lighting, "RLIT") /* one a renderer */ \
    X(sgi_light, lights, "LITS") \
    X(sgi_camera, cameras, "CAMS") \
    X(sgi_node_record, nodes, "NODE") \
    X(sgi_track_record, tracks, "TRAK") \
    X(float, keys, "KEYS") \
    X(uint32_t, clip_names, "NCLP") /* clip 0 has none */ \
    X(sgi_binding, bindings, "BIND") \
    X(sgi_range, skins, "SKIN") /* of joints */ \
    X(sgi_joint, joints, "JNTS") \
    X(sgi_range, weight_sets, "WSET") /* of morph_weights */ \
    X(float, morph_weights, "WVAL") \
    X(char, strings, "STRS") \
    X(uint32_t, image_names, "NIMG") \
    X(uint32_t, material_names, "NMAT") \
    X(uint32_t, mesh_names, "NMSH") \
    X(uint32_t, object_names, "NOBJ") \
    X(uint32_t, renderer_names, "NRND") \
    X(uint32_t, light_names, "NLIT") \
    X(uint32_t, camera_names, "NCAM")

struct sgi_level {
    sgi_heap heap; /* owns the level and all its arrays */
    SGI_SCENE_CHUNKS(SGI_CHUNK_MEMBER)
    sgi_geometry geometry;
    sgi_appearance appearance;
    sgi_baked baked;
    sgi_realtime_layout realtime;
    sgi_transport transport;
    sgi_probe_data probes;
    sgi_visibility visibility;
    sgi_openings openings;
    sgi_inlets inlets;
    sgi_reflections reflections;
};

/* A level with every array empty, or a deep copy. NULL when memory runs out. */
sgi_level *sgi_level_new(const sgi_host *host);
SGI_SHARED sgi_level *sgi_level_copy(const sgi_level *level, const sgi_host *host);

/* Completes a level that was read from a file of that version. */
sgi_result sgi_level_upgrade(sgi_level *level, uint32_t version, sgi_error *error);

/* Checks every count, offset, index and number, so that no reader need check again. */
SGI_SHARED sgi_result sgi_level_validate(const sgi_level *level, sgi_error *error);

/* The array of names of a kind that has them, or NULL. */
SGI_SHARED sgi_array *sgi_level_names(const sgi_level *level, sgi_kind kind);

static inline const sgi_mesh_record *sgi_level_mesh_of(const sgi_level *level, uint32_t renderer)
{
    return &level->geometry.meshes.at[level->renderers.at[renderer].mesh];
}

static inline uint32_t sgi_static_triangles(const sgi_level *level, uint32_t renderer)
{
    return level->renderers.at[renderer].dynamic
               ? 0
               : sgi_level_mesh_of(level, renderer)->triangles.count;
}

static inline const sgi_material *sgi_level_slot_material(const sgi_level *level, uint32_t slot)
{
    return &level->appearance.materials.at[level->appearance.slots.at[slot]];
}

static inline sgi_image sgi_level_image(const sgi_level *level, uint32_t index)
{
    const sgi_image_record *record = &level->appearance.images.at[index];
    return (sgi_image){sizeof(sgi_image), record->width, record->height, record->bytes.count,
                       level->appearance.image_bytes.at + record->bytes.first};
}

static inline sgi_sky_image sgi_level_sky_image(const sgi_level *level)
{
    return (sgi_sky_image){level->header.at->sky_width, level->header.at->sky_height,
                           (const float *)level->appearance.sky_pixels.at};
}

static inline bool sgi_renderer_deforms(const sgi_renderer *renderer)
{
    return renderer->skin || renderer->morph_weights;
}

static inline bool sgi_renderer_takes_texels(const sgi_renderer *renderer)
{
    return !renderer->dynamic && !renderer->probe_lit;
}

#endif
