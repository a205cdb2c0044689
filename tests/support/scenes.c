#include "support/scenes.h"

#include "base/maths.h"
#include "support/check.h"

enum { RINGS = 16, SEGMENTS = 32 };

sgi_scene *test_scene(const sgi_settings *settings)
{
    sgi_scene *scene = NULL;
    sgi_settings sized = settings ? *settings : (sgi_settings){0};
    sized.struct_size = sizeof sized;
    assert_ok(sgi_scene_create(NULL, &scene, &error));
    assert_ok(sgi_scene_set_settings(scene, &sized, &error));
    return scene;
}

typedef struct shape {
    vec3s positions[(RINGS + 1) * SEGMENTS], normals[(RINGS + 1) * SEGMENTS];
    uint32_t indices[RINGS * SEGMENTS * 6];
    uint32_t vertices, triangles;
    bool inward;
} shape;

static void add_triangle(shape *s, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t *corner = s->indices + 3 * s->triangles++;
    corner[0] = a;
    corner[1] = s->inward ? c : b;
    corner[2] = s->inward ? b : c;
}

static void make_box(shape *s, bool top_only)
{
    static const uint32_t faces[6][4] = {{2, 6, 7, 3}, {0, 1, 5, 4}, {0, 4, 6, 2},
                                         {1, 3, 7, 5}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    const sgi_box box = {{-0.5f, -0.5f, -0.5f}, {0.5f, top_only ? 0.0f : 0.5f, 0.5f}};
    for (; s->vertices < 8; s->vertices++)
        s->positions[s->vertices] = sgi_box_corner(&box, (int)s->vertices);
    for (int f = 0; f < (top_only ? 1 : 6); f++) {
        add_triangle(s, faces[f][0], faces[f][1], faces[f][2]);
        add_triangle(s, faces[f][0], faces[f][2], faces[f][3]);
    }
}

static void make_sphere(shape *s)
{
    for (uint32_t ring = 0; ring <= RINGS; ring++)
        for (uint32_t segment = 0; segment < SEGMENTS; segment++) {
            float polar = SGI_PI * (float)ring / RINGS;
            float turn = 2 * SGI_PI * (float)segment / SEGMENTS;
            float radius = ring % RINGS ? sinf(polar) : 0.0f;
            vec3s p = {{radius * cosf(turn), cosf(polar), radius * sinf(turn)}};
            uint32_t here = s->vertices++, next = ring * SEGMENTS + (segment + 1) % SEGMENTS;
            s->positions[here] = p;
            s->normals[here] = s->inward ? glms_vec3_negate(p) : p;
            if (ring > 0 && ring < RINGS) {
                add_triangle(s, here, next, next + SEGMENTS);
                add_triangle(s, here, here - SEGMENTS, next);
            }
        }
}

uint32_t test_add_mesh(sgi_scene *scene, test_shape kind)
{
    shape s = {.inward = kind == TEST_ROOM || kind == TEST_DOME};
    bool round = kind == TEST_BALL || kind == TEST_DOME;
    if (round)
        make_sphere(&s);
    else
        make_box(&s, kind == TEST_QUAD);
    sgi_mesh mesh = {.struct_size = sizeof mesh,
                     .vertex_count = s.vertices,
                     .triangle_count = s.triangles,
                     .index_size = 4,
                     .indices = s.indices,
                     .positions = {s.positions, 0},
                     .normals = {round ? s.normals : NULL, 0}};
    uint32_t index = 0;
    assert_ok(sgi_scene_add_mesh(scene, "shape", &mesh, &index, &error));
    return index;
}

uint32_t test_add_object(sgi_scene *scene, const test_object *object)
{
    sgi_material material = {.struct_size = sizeof material,
                             .base_color = {0, 0, 0, 1 - object->clearness},
                             .alpha_mode =
                                 object->clearness > 0 ? SGI_ALPHA_BLEND : SGI_ALPHA_OPAQUE,
                             .metallic = object->metallic,
                             .specular = object->specular,
                             .roughness = 1 - object->polish,
                             .double_sided = object->double_sided};
    memcpy(material.base_color, object->albedo, sizeof object->albedo);
    memcpy(material.emission, object->emission, sizeof object->emission);
    sgi_object pose = {.struct_size = sizeof pose};
    memcpy(pose.position, object->position, sizeof pose.position);
    memcpy(pose.rotation, object->rotation, sizeof pose.rotation);
    memcpy(pose.scale, object->scale, sizeof pose.scale);
    sgi_renderer renderer = object->renderer;
    renderer.struct_size = sizeof renderer;
    renderer.mesh = test_add_mesh(scene, object->shape);
    uint32_t slot = 0, index = 0;
    assert_ok(sgi_scene_add_material(scene, object->name, &material, &slot, &error));
    assert_ok(sgi_scene_add_object(scene, object->name, &pose, &renderer.object, &error));
    assert_ok(sgi_scene_add_renderer(scene, object->name, &renderer, &slot, &index, &error));
    return index;
}

uint32_t test_add_light(sgi_scene *scene, sgi_light light)
{
    light.struct_size = sizeof light;
    if (glms_vec3_max(sgi_v3(light.color)) == 0.0f)
        sgi_v3_store(light.color, glms_vec3_one());
    uint32_t index = 0;
    assert_ok(sgi_scene_add_light(scene, "light", &light, &index, &error));
    return index;
}

void test_set_sky(sgi_scene *scene, float radiance, sgi_mode mode)
{
    sgi_sky sky = {
        .struct_size = sizeof sky, .mode = mode, .color = {1, 1, 1}, .intensity = radiance};
    assert_ok(sgi_scene_set_sky(scene, &sky, NULL, &error));
}

sgi_level *test_bake(sgi_scene *scene, sgi_quality quality)
{
    sgi_level *level = NULL;
    sgi_bake_desc desc = {.struct_size = sizeof desc, .quality = quality};
    assert_ok(sgi_bake(scene, &desc, &level, &error));
    sgi_scene_destroy(scene);
    return level;
}

sgi_runtime *test_run(const sgi_level *level)
{
    sgi_runtime *runtime = NULL;
    assert_ok(sgi_runtime_create(level, NULL, &runtime, &error));
    assert_ok(sgi_runtime_settle(runtime));
    return runtime;
}

/* The weights of a point of the triangle near `point`: its projection, pulled inside. */
static vec3s weights_near(const vec3s corner[3], vec3s point)
{
    vec3s normal =
        glms_vec3_cross(glms_vec3_sub(corner[1], corner[0]), glms_vec3_sub(corner[2], corner[0]));
    vec3s weights;
    for (int i = 0; i < 3; i++)
        weights.raw[i] =
            fmaxf(0.0f, glms_vec3_dot(normal,
                                      glms_vec3_cross(glms_vec3_sub(corner[(i + 1) % 3], point),
                                                      glms_vec3_sub(corner[(i + 2) % 3], point))));
    return glms_vec3_divs(weights, glms_vec3_hadd(weights));
}

static void blend_uv(float out[2], const float *uvs, const uint32_t vertex[3], vec3s weights)
{
    out[0] = out[1] = 0.0f;
    for (int i = 0; uvs && i < 6; i++)
        out[i % 2] += uvs[2 * vertex[i / 2] + i % 2] * weights.raw[i / 2];
}

sgi_surface_light test_light_at(const sgi_runtime *runtime, uint32_t renderer, const float point[3],
                                bool back)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    sgi_renderer desc = {.struct_size = sizeof desc};
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    assert_ok(sgi_level_get_renderer(level, renderer, &desc));
    assert_ok(sgi_renderer_get_pose(runtime, renderer, &pose));
    assert_ok(sgi_level_get_mesh(level, desc.mesh, &mesh));

    sgi_surface_point nearest = {.renderer = renderer, .back = back};
    float least = FLT_MAX;
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const uint32_t *vertex = (const uint32_t *)mesh.indices + 3 * t;
        vec3s corner[3], on_face = glms_vec3_zero();
        for (int i = 0; i < 3; i++)
            corner[i] = sgi_m4_point(sgi_m4(pose.world), sgi_v3(pose.positions + 3 * vertex[i]));
        vec3s weights = weights_near(corner, sgi_v3(point));
        for (int i = 0; i < 3; i++)
            on_face = sgi_v3_madd(on_face, corner[i], weights.raw[i]);
        float distance = glms_vec3_distance(on_face, sgi_v3(point));
        if (distance < least) {
            least = distance;
            blend_uv(nearest.uv1, mesh.uv1.data, vertex, weights);
            blend_uv(nearest.uv2, sgi_level_renderer_uv2(level, renderer), vertex, weights);
        }
    }
    sgi_surface_light light;
    assert_ok(sgi_lightmap_sample(runtime, &nearest, 1, &light));
    return light;
}
