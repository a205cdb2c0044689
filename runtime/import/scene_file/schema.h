/* The keys of a scene file, and the structs that they fill in. docs/scene-file.md explains them. */
#ifndef SGI_IMPORT_SCENE_FILE_SCHEMA_H
#define SGI_IMPORT_SCENE_FILE_SCHEMA_H

#include "import/model/light_units.h"
#include "import/scene_file/keys.h"

#include <softgi/level.h>

typedef struct sgi_root_entry {
    json_t *settings, *sky, *objects, *renderers, *lights, *probes, *reflections, *openings,
        *cameras, *day;
} sgi_root_entry;

typedef struct sgi_sky_entry {
    sgi_sky sky;
    const char *image;
} sgi_sky_entry;

typedef struct sgi_probes_entry {
    json_t *positions;
    float spacing;
    uint32_t no_dering;
} sgi_probes_entry;

typedef struct sgi_light_entry {
    sgi_light light;
    const char *name, *cookie;
    uint32_t from_model, removed;
} sgi_light_entry;

typedef struct sgi_camera_entry {
    sgi_camera camera;
    const char *name;
} sgi_camera_entry;

/* An entry of `objects`. The keys of its `nodes`, and a node's `extras`, fill in the first part. */
typedef struct sgi_object_entry {
    sgi_renderer renderer; /* `dynamic` is SGI_NONE until it is given */
    json_t *material, *lightmap;
    const char *name;
    float offset[3]; /* of an entry of `renderers` */

    sgi_object object;
    const char *model;
    json_t *animation, *nodes;
    sgi_light_units light_units;
} sgi_object_entry;

/* The viewer's day cycle, which changes nothing in the scene. */
typedef struct sgi_day_entry {
    const char *sun;
    float hour, azimuth, elevation, irradiance;
} sgi_day_entry;

typedef struct sgi_lightmap_entry {
    const char *image, *shadowmask;
    float intensity;
    float scale_offset[4];
} sgi_lightmap_entry;

extern const sgi_key sgi_root_keys[], sgi_settings_keys[], sgi_sky_keys[], sgi_probes_keys[],
    sgi_reflections_keys[], sgi_light_keys[], sgi_camera_keys[], sgi_object_keys[], sgi_node_keys[],
    sgi_renderer_keys[], sgi_day_keys[], sgi_material_keys[], sgi_lightmap_keys[];
/* The keys that count in glTF `extras`, and those of an object's place. */
extern const sgi_key sgi_light_extras[], sgi_renderer_extras[], sgi_pose_keys[];

/* What an entry means by the keys that it leaves out. */
extern const sgi_light_entry sgi_default_light;
extern const sgi_object_entry sgi_default_object;
extern const sgi_sky_entry sgi_default_sky;

#endif
