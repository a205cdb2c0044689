/* Scene files and models. Part of softgi::import. */
#ifndef SOFTGI_IMPORT_H
#define SOFTGI_IMPORT_H

#include <softgi/runtime.h>
#include <softgi/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sgi_import_desc {
    uint32_t struct_size;
    uint32_t edit_count;
    const char *const *edits; /* "PATH=JSON" or "{...}", applied to the scene file in order */
    const sgi_host *host;
    sgi_message_fn *message;
    /* Told of each file that the scene or its models name, even one that is missing or not read. */
    void (*depends_on)(void *user, const char *path);
    /* Told of each camera that sgi_runtime_edit adds, since a level has no room for one. */
    void (*added_camera)(void *user, const char *name, const sgi_camera *camera);
    void *user;
    /* Told the JSON of the scene file that sgi_scene_import has read, with the edits applied. */
    void (*scene_text)(void *user, const char *json);
} sgi_import_desc;

/* Reads a scene file, or a glTF, GLB, OBJ or FBX model. `desc` may be NULL. */
SGI_API sgi_result sgi_scene_import(const char *path, const sgi_import_desc *desc,
                                    sgi_scene **scene, sgi_error *error);

/* Reads such a file into a runtime, as a model for sgi_object_spawn, with all its clips and joints.
 * `desc` may be NULL. */
SGI_API sgi_result sgi_model_import(sgi_runtime *runtime, const char *path,
                                    const sgi_import_desc *desc, uint32_t *model, sgi_error *error);

/* Applies the edits of `desc` to a running level, all of them or none. `cameras` holds each of the
 * level's cameras, and is edited in place. */
SGI_API sgi_result sgi_runtime_edit(sgi_runtime *runtime, const sgi_import_desc *desc,
                                    sgi_camera *cameras, sgi_error *error);

/* Writes to `path` a scene file that is `source`, a scene file or a model, with the edits of
 * `desc`. `camera`, unless NULL, becomes its first camera, "view". File names are rewritten to lead
 * from the new place. `path` may be `source`, if that is a scene file. It fails with SGI_ERROR_IO
 * rather than replace a model or another input of the scene. */
SGI_API sgi_result sgi_scene_file_save(const char *source, const sgi_import_desc *desc,
                                       const sgi_camera *camera, const char *path,
                                       sgi_error *error);

/* The same for the `source` that the level was baked from, with every change made since to the
 * runtime's settings, sky, lights, and the poses, `visible` and `affects_gi` of the level's
 * objects. */
SGI_API sgi_result sgi_runtime_save_scene(const sgi_runtime *runtime, const char *source,
                                          const sgi_import_desc *desc, const sgi_camera *camera,
                                          const char *path, sgi_error *error);

/* Fails with SGI_ERROR_IO if `path` cannot be written or, without `force`, holds a scene or model
 * file that softgi did not write. It changes nothing: call it before a bake, to learn early. */
SGI_API sgi_result sgi_output_check(const char *path, bool force, sgi_error *error);

typedef enum sgi_export_format {
    SGI_EXPORT_BY_NAME, /* the path ends with .glb or .gltf */
    SGI_EXPORT_GLB,
    SGI_EXPORT_GLTF
} sgi_export_format;

typedef enum sgi_export_target {
    /* Lightmaps show as emission, and the lights that they hold are left out. */
    SGI_EXPORT_FOR_ENGINE,
    /* For a path tracer: the materials as they are, every light in candela or lux, and the sky. */
    SGI_EXPORT_FOR_BLENDER
} sgi_export_target;

typedef struct sgi_export_desc {
    uint32_t struct_size;
    sgi_export_format format;
    uint32_t force; /* as for sgi_output_check */
    uint32_t camera_count;
    const sgi_camera *cameras;       /* NULL: the level's */
    const char *const *camera_names; /* NULL: those of the level's cameras */
    const sgi_host *host;
    sgi_message_fn *message;
    void *user;
    sgi_export_target target;
    float exposure; /* for Blender: multiplies all light; 0: the first camera's, or else 1 */
} sgi_export_desc;

/* Writes the level as it now stands and is lit, as one self-contained .gltf or .glb file, with both
 * lightmap UV sets, the lightmaps, the shadowmask and the probes. It refuses a path that
 * sgi_output_check refuses. `desc` may be NULL. */
SGI_API sgi_result sgi_runtime_export_with(const sgi_runtime *runtime, const char *path,
                                           const sgi_export_desc *desc, sgi_error *error);
/* The same with every default. `host` may be NULL. */
SGI_API sgi_result sgi_runtime_export(const sgi_runtime *runtime, const char *path,
                                      const sgi_host *host, sgi_error *error);

#ifdef __cplusplus
}
#endif
#endif
