#include "bench/script.h"

#include "cli/cli.h"

#include <cglm/struct/vec3.h>
#include <stdlib.h>

/* Fractions of the free distance that the camera and a lamp use. */
#define CAMERA_TRAVEL 0.6f
#define LAMP_ORBIT 0.3f
/* A lamp's orbit is at most this fraction of the level, and an object's this one of itself. */
#define MOST_LAMP_ORBIT 0.02f
#define OBJECT_ORBIT 0.25f
/* Radians: how far the camera looks to each side, and a light's direction strays. */
#define CAMERA_SWING 0.5f
#define LIGHT_SWING 0.08f
/* A realtime sky brightens and dims by this fraction, so that GI is never idle. */
#define SKY_SWING 0.05f
/* Seconds for each lap of what moves. */
#define ORBIT_PERIOD 3.0

typedef struct bench_light {
    uint32_t index;
    sgi_light rest;
    float orbit;
} bench_light;

typedef struct bench_object {
    uint32_t index;
    sgi_object rest;
    float orbit;
} bench_object;

static vec3s vector(const float v[3])
{
    return (vec3s){{v[0], v[1], v[2]}};
}

/* The distance to the nearest surface in a narrow cone, or `most`. */
static float free_distance(sgi_pipeline *pipeline, vec3s from, vec3s direction, float most)
{
    enum { SIDE = 8 };
    uint32_t pixels[SIDE * SIDE];
    sgi_camera camera = {.struct_size = sizeof camera, .fov = 4.0f};
    glm_vec3_copy(from.raw, camera.position);
    glm_vec3_add(from.raw, glms_vec3_scale(direction, most).raw, camera.target);
    sgi_frame frame = {.struct_size = sizeof frame,
                       .width = SIDE,
                       .height = SIDE,
                       .pixels = pixels,
                       .camera = &camera,
                       .view = SGI_VIEW_VALIDITY, /* which shows the backs of faces too */
                       .exposure = 1.0f};
    if (sgi_pipeline_draw(pipeline, &frame, NULL) != SGI_OK)
        return 0.0f;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        vec3s hit;
        if (sgi_pipeline_pick(pipeline, i % SIDE, i / SIDE, hit.raw) != SGI_NONE)
            most = fminf(most, glms_vec3_distance(hit, from));
    }
    return most;
}

static float lamp_orbit(sgi_pipeline *pipeline, const sgi_light *light, float level_size)
{
    static const vec3s SIDES[] = {{{1, 0, 0}}, {{-1, 0, 0}}, {{0, 0, 1}}, {{0, 0, -1}}};
    float room = MOST_LAMP_ORBIT / LAMP_ORBIT * level_size;
    for (int i = 0; i < 4 && light->type != SGI_LIGHT_DIRECTIONAL; i++)
        room = free_distance(pipeline, vector(light->position), SIDES[i], room);
    return LAMP_ORBIT * room;
}

static void cast_lights(bench_script *script, sgi_pipeline *pipeline, uint32_t slots, float size)
{
    for (uint32_t i = 0; i < slots; i++) {
        sgi_light light = {.struct_size = sizeof light};
        if (sgi_light_get(script->runtime, i, &light) == SGI_OK && light.mode == SGI_MODE_REALTIME)
            script->lights[script->light_count++] =
                (bench_light){i, light, lamp_orbit(pipeline, &light, size)};
    }
}

/* An object moves if it has renderers and all of them are dynamic. */
static void cast_objects(bench_script *script, const sgi_level *level)
{
    for (uint32_t i = 0; i < sgi_level_count(level, SGI_KIND_RENDERER); i++) {
        sgi_renderer renderer = {.struct_size = sizeof renderer};
        sgi_renderer_pose pose = {.struct_size = sizeof pose};
        sgi_level_get_renderer(level, i, &renderer);
        sgi_renderer_get_pose(script->runtime, i, &pose);
        float size = glms_vec3_max(glms_vec3_sub(vector(pose.bounds_max), vector(pose.bounds_min)));
        float *orbit = &script->objects[renderer.object].orbit;
        *orbit = !renderer.dynamic || *orbit < 0.0f ? -1.0f : fmaxf(*orbit, OBJECT_ORBIT * size);
    }
    for (uint32_t i = 1; i < sgi_level_count(level, SGI_KIND_OBJECT); i++) {
        bench_object object = {i, {.struct_size = sizeof object.rest}, script->objects[i].orbit};
        if (object.orbit > 0.0f && sgi_object_get(script->runtime, i, &object.rest) == SGI_OK)
            script->objects[script->object_count++] = object;
    }
}

/* Out along the first line of sight and back, looking from side to side. */
static sgi_camera camera_at(const bench_script *script, int32_t frame)
{
    sgi_camera camera = script->camera;
    if (script->still)
        return camera;
    float phase = GLM_PIf * (float)(frame % (2 * BENCH_PATH_FRAMES)) / BENCH_PATH_FRAMES;
    vec3s sight = glms_vec3_sub(vector(camera.target), vector(camera.position));
    glm_vec3_muladds(glms_vec3_normalize(sight).raw, 0.5f * script->travel * (1.0f - cosf(phase)),
                     camera.position);
    sight = glms_vec3_rotate(sight, CAMERA_SWING * sinf(2.0f * phase), (vec3s){{0, 1, 0}});
    glm_vec3_add(camera.position, sight.raw, camera.target);
    return camera;
}

static sgi_light light_at(const bench_light *actor, float angle)
{
    sgi_light light = actor->rest;
    if (light.type != SGI_LIGHT_DIRECTIONAL || light.cookie) {
        light.position[0] += actor->orbit * cosf(angle);
        light.position[2] += actor->orbit * sinf(angle);
    }
    /* A panel that lies in a ceiling would turn into it. */
    if (light.type != SGI_LIGHT_POINT && light.type != SGI_LIGHT_AREA) {
        vec3s axis = vector(light.direction);
        vec3s other = fabsf(axis.y) < 0.7f ? (vec3s){{0, 1, 0}} : (vec3s){{1, 0, 0}};
        vec3s stray = glms_vec3_rotate(glms_vec3_crossn(axis, other), angle, axis);
        glm_vec3_muladds(stray.raw, LIGHT_SWING, light.direction);
    }
    return light;
}

static sgi_result circle_all(const bench_script *script, double seconds, const sgi_camera *camera,
                             sgi_error *error)
{
    (void)camera;
    float angle = 2.0f * GLM_PIf * (float)fmod(seconds / ORBIT_PERIOD, 1.0);
    sgi_result result = SGI_OK;
    for (uint32_t i = 0; result == SGI_OK && i < script->light_count; i++) {
        sgi_light light = light_at(&script->lights[i], angle + (float)i);
        result = sgi_light_set(script->runtime, script->lights[i].index, &light, error);
    }
    for (uint32_t i = 0; result == SGI_OK && i < script->object_count; i++) {
        const bench_object *actor = &script->objects[i];
        sgi_object object = actor->rest;
        object.position[0] += actor->orbit * cosf(angle + (float)i);
        object.position[2] += actor->orbit * sinf(angle + (float)i);
        result = sgi_object_set(script->runtime, actor->index, &object, error);
    }
    if (result != SGI_OK || script->sky.mode != SGI_MODE_REALTIME)
        return result;
    sgi_sky sky = script->sky;
    sky.intensity *= 1.0f - SKY_SWING * (1.0f - cosf(angle + 1.0f));
    return sgi_sky_set(script->runtime, &sky, NULL, error);
}

sgi_result bench_script_open(bench_script *script, sgi_runtime *runtime, sgi_pipeline *pipeline,
                             const sgi_camera *camera, bool still, sgi_error *error)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    sgi_level_get_info(level, &info);
    sgi_runtime_get_stats(runtime, &stats);
    *script = (bench_script){
        .runtime = runtime,
        .camera = *camera,
        .still = still,
        .move = circle_all,
        .sky.struct_size = sizeof script->sky,
        .lights = calloc(stats.light_slots + 1, sizeof *script->lights),
        .objects = calloc(sgi_level_count(level, SGI_KIND_OBJECT), sizeof *script->objects)};
    if (!script->lights || !script->objects)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");

    vec3s from = vector(camera->position), sight = glms_vec3_sub(vector(camera->target), from);
    float size = info.triangles
                     ? glms_vec3_distance(vector(info.bounds_min), vector(info.bounds_max))
                     : 1.0f;
    script->travel =
        CAMERA_TRAVEL * free_distance(pipeline, from, glms_vec3_normalize(sight), 0.5f * size);
    cast_lights(script, pipeline, stats.light_slots, size);
    cast_objects(script, level);
    return sgi_sky_get(runtime, &script->sky, NULL);
}

void bench_script_close(bench_script *script)
{
    free(script->lights);
    free(script->objects);
    *script = (bench_script){0};
}

sgi_result bench_script_play(const bench_script *script, int32_t frame, sgi_camera *camera,
                             sgi_error *error)
{
    double seconds = frame * BENCH_TIME_STEP;
    *camera = camera_at(script, frame);
    sgi_result result = sgi_runtime_set_time(script->runtime, seconds, error);
    return result == SGI_OK ? script->move(script, seconds, camera, error) : result;
}
