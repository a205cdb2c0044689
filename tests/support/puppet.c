#include "support/puppet.h"

#include "support/check.h"
#include "support/scenes.h"

sgi_mesh puppet_mesh(void)
{
    static const float positions[] = {-0.5f, -0.5f, 0, 0.5f,  -0.5f, 0,
                                      0.5f,  0.5f,  0, -0.5f, 0.5f,  0};
    static const float forward[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    static const float uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
    static const float weights[16] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const uint16_t joints[16], indices[] = {0, 1, 2, 0, 2, 3};
    static const sgi_submesh halves[] = {{0, 1}, {1, 1}};
    static const sgi_morph_target target = {.positions = {forward, 0}};
    return (sgi_mesh){.struct_size = sizeof(sgi_mesh),
                      .vertex_count = 4,
                      .triangle_count = 2,
                      .index_size = 2,
                      .indices = indices,
                      .submesh_count = 2,
                      .submeshes = halves,
                      .positions = {positions, 0},
                      .normals = {forward, 0},
                      .uv0 = {uvs, 0},
                      .joints = {joints, 0},
                      .weights = {weights, 0},
                      .morph_count = 1,
                      .morphs = &target};
}

sgi_material puppet_material(float red, float green, float blue)
{
    return (sgi_material){
        .struct_size = sizeof(sgi_material), .base_color = {red, green, blue, 1}, .unlit = 1};
}

puppet_matrix puppet_place(float x, float y, float z, float scale)
{
    return (puppet_matrix){{scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, x, y, z, 1}};
}

static void add_track(sgi_scene *scene, sgi_track track, float seconds, const float *values)
{
    const float times[] = {0, seconds};
    track.struct_size = sizeof track;
    track.key_count = 2;
    track.times = times;
    track.values = values;
    assert_ok(sgi_scene_add_track(scene, &track, &error));
}

static void add_clips(sgi_scene *scene, uint32_t object, uint32_t hand, uint32_t weights)
{
    uint32_t rise = 0, slide = 0;
    assert_ok(sgi_scene_add_clip(scene, "rise", &rise, &error));
    assert_ok(sgi_scene_add_clip(scene, "slide", &slide, &error));
    add_track(scene, (sgi_track){.node = hand, .clip = rise}, 2, (float[]){0, 0, 0, 0, 4, 0});
    add_track(scene, (sgi_track){.node = hand, .clip = slide}, 1, (float[]){0, 0, 0, 2, 0, 0});
    add_track(
        scene,
        (sgi_track){.target = SGI_TRACK_MORPH_WEIGHTS, .morph_weights = weights, .clip = slide}, 1,
        (float[]){0, 1});
    assert_ok(sgi_scene_bind(scene, object, hand, rise, &error));
}

sgi_scene *puppet_scene(void)
{
    sgi_scene *scene = test_scene(NULL);
    const uint32_t pixel = 0xff0000ff;
    const sgi_mesh mesh = puppet_mesh();
    sgi_material red = puppet_material(1, 1, 1), green = puppet_material(0, 1, 0);
    sgi_renderer body = {.struct_size = sizeof body};
    sgi_renderer hat = {.struct_size = sizeof hat,
                        .dynamic = 1,
                        .transform = {[0] = 0.1f, [5] = 0.1f, [10] = 0.1f, [15] = 1}};
    sgi_node hand = {.struct_size = sizeof hand, .name = "hand"};
    sgi_node tip = {.struct_size = sizeof tip, .translation = {1, 0, 0}, .name = "tip"};
    uint32_t reds = 0, greens = 0;
    assert_ok(sgi_scene_add_image(scene, NULL, &(sgi_image){sizeof(sgi_image), 1, 1, 4, &pixel},
                                  &red.base_color_texture.image, &error));
    assert_ok(sgi_scene_add_material(scene, NULL, &red, &reds, &error));
    assert_ok(sgi_scene_add_material(scene, NULL, &green, &greens, &error));
    assert_ok(sgi_scene_add_mesh(scene, NULL, &mesh, &body.mesh, &error));
    assert_ok(sgi_scene_add_object(
        scene, "puppet", &(sgi_object){.struct_size = sizeof(sgi_object)}, &body.object, &error));
    assert_ok(sgi_scene_add_node(scene, &hand, &tip.parent, &error));
    assert_ok(sgi_scene_add_node(scene, &tip, &hat.node, &error));
    assert_ok(sgi_scene_add_skin(scene, &tip.parent, (float[16]){0}, 1, &body.skin, &error));
    assert_ok(sgi_scene_add_morph_weights(scene, (float[]){0}, 1, &body.morph_weights, &error));
    add_clips(scene, body.object, tip.parent, body.morph_weights);
    hat.mesh = body.mesh;
    hat.object = body.object;
    assert_ok(sgi_scene_add_renderer(scene, "body", &body, (uint32_t[]){reds, reds}, NULL, &error));
    assert_ok(
        sgi_scene_add_renderer(scene, "hat", &hat, (uint32_t[]){greens, greens}, NULL, &error));
    return scene;
}

uint32_t puppet_add(sgi_runtime *runtime)
{
    sgi_scene *scene = puppet_scene();
    uint32_t model = 0;
    assert_ok(sgi_model_add(runtime, sgi_scene_contents(scene), &model, &error));
    sgi_scene_destroy(scene);
    return model;
}
