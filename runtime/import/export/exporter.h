/* The parts of an exported level. docs/export.md describes the file. */
#ifndef SGI_IMPORT_EXPORT_EXPORTER_H
#define SGI_IMPORT_EXPORT_EXPORTER_H

#include "format/pose.h"
#include "image/decode.h"
#include "import/export/writer.h"

enum { SGI_BAKED_UV_SET = 1, SGI_REALTIME_UV_SET = 2, SGI_MATERIAL_UV_SET = 3 };

/* An image of a lightmap, which materials show as their emission. */
typedef struct sgi_shown_lightmap {
    int image, uv_set;
    float white; /* the irradiance of a white pixel; 0: there is none to show */
} sgi_shown_lightmap;

typedef struct sgi_exported_image {
    uint32_t handle;
    bool tried;
    int index;     /* in the file; -1: it is damaged, and left out */
    float mean[3]; /* linear colour */
} sgi_exported_image;

typedef struct sgi_exporter {
    sgi_writer writer;
    sgi_export_desc desc;
    const sgi_runtime *runtime;
    const sgi_level *level;
    json_t *extras;                       /* the file's extras.softgi */
    sgi_shown_lightmap *baked, *realtime; /* for each lightmap */
    sgi_exported_image *images;           /* for each of the level's */
    SGI_ARRAY(sgi_exported_image) added_images;
    sgi_box bounds;     /* of the renderers written so far */
    sgi_box viewpoints; /* of the cameras */
    float exposure;     /* multiplies lights and emission */
    json_t *known;      /* from an entry's JSON text to its index */
} sgi_exporter;

static inline bool sgi_export_is_for_blender(const sgi_exporter *exporter)
{
    return exporter->desc.target == SGI_EXPORT_FOR_BLENDER;
}

static inline uint8_t sgi_export_srgb(float linear)
{
    return (uint8_t)lrintf(255.0f * sgi_linear_to_srgb(glm_clamp_zo(linear)));
}

/* The node of a camera or a light, which looks along its -Z. */
json_t *sgi_export_aimed_node(sgi_writer *writer, const char *name, const float position[3],
                              sgi_camera_axes axes);

/* Takes over `extras`, for its node. One that does not shine is only described there. */
void sgi_export_light(sgi_exporter *exporter, const char *name, const sgi_light *light,
                      json_t *extras, bool shines);
void sgi_export_lights(sgi_exporter *exporter);

/* It comes after the renderers and the cameras. */
void sgi_export_sky(sgi_exporter *exporter);

void sgi_export_lightmaps(sgi_exporter *exporter);

/* Gives the index of a texture, or -1 if the image is damaged. */
int sgi_export_cookie(sgi_exporter *exporter, uint32_t image, sgi_wrap wrap);

/* Gives the index of a material that reflects nothing, and emits one of the file's images. */
int sgi_export_glow(sgi_exporter *exporter, const char *name, int image, float white);

bool sgi_export_is_textured(const sgi_exporter *exporter, uint32_t renderer, uint32_t submesh);
/* Gives the index of a submesh's material. */
int sgi_export_material(sgi_exporter *exporter, uint32_t renderer, uint32_t submesh,
                        bool has_material_uv, sgi_shown_lightmap lightmap);

void sgi_export_renderers(sgi_exporter *exporter);

#endif
