#include "house.h"

static const float ROOM = 3.0f, HEIGHT = 2.5f;

static mat4s turning(float degrees)
{
    return glms_rotate_make(glm_rad(degrees), (vec3s){{0, 1, 0}});
}

vec3s row_place(const row_house *house, float x, float y, float z)
{
    return sgi_m4_point(turning(house->angle), (vec3s){{x, y, z}});
}

test_object row_block(const row_house *house, sgi_box box)
{
    vec3s size = sgi_box_size(&box), middle = sgi_box_center(&box);
    test_object object = {
        .shape = TEST_BOX, .rotation = {0, house->angle, 0}, .albedo = {0.6f, 0.6f, 0.6f}};
    sgi_v3_store(object.position, row_place(house, middle.x, middle.y, middle.z));
    if (glms_vec3_min(size) == 0) {
        object.shape = TEST_QUAD;
        object.double_sided = true;
        object.rotation[0] = size.y > 0 ? 90 : 0;
        object.rotation[1] += size.x > 0 ? 0.0f : 90.0f;
        size = (vec3s){{size.x > 0 ? size.x : size.z, 1, size.y > 0 ? size.y : size.z}};
    }
    sgi_v3_store(object.scale, size);
    return object;
}

static void add_block(sgi_scene *scene, const row_house *house, sgi_box box)
{
    test_object object = row_block(house, box);
    test_add_object(scene, &object);
}

sgi_scene *row_scene(const row_house *house, const sgi_settings *settings)
{
    sgi_scene *scene = test_scene(settings);
    float t = house->thickness, h = t / 2, end = ROOM * (float)house->rooms + h, side = ROOM / 2;
    test_object ground = row_block(house, (sgi_box){{-1, 0, -3}, {end + 3, 0, 3}});
    ground.double_sided = false;
    test_add_object(scene, &ground);
    add_block(scene, house, (sgi_box){{-h, HEIGHT, -side - t}, {end, HEIGHT + t, side + t}});
    add_block(scene, house, (sgi_box){{-h, 0, -side - t}, {end, HEIGHT, -side}});
    add_block(scene, house, (sgi_box){{-h, 0, side}, {end, HEIGHT, side + t}});
    add_block(scene, house, (sgi_box){{-h, 0, -side}, {h, HEIGHT, side}});
    for (int wall = 1; wall <= house->rooms; wall++) {
        float x = ROOM * (float)wall;
        add_block(scene, house, (sgi_box){{x - h, 0, -side}, {x + h, HEIGHT, -0.5f}});
        add_block(scene, house, (sgi_box){{x - h, 0, 0.5f}, {x + h, HEIGHT, side}});
        add_block(scene, house, (sgi_box){{x - h, 2, -0.5f}, {x + h, HEIGHT, 0.5f}});
    }
    return scene;
}

void row_board(const row_house *house, vec3s size, vec3s middle, float degrees, float transform[16])
{
    mat4s place = glms_translate_make(row_place(house, middle.x, middle.y, middle.z));
    sgi_m4_store(transform,
                 glms_scale(glms_mat4_mul(place, turning(house->angle + degrees)), size));
}

void row_leaf(const row_house *house, int wall, float slide, float transform[16])
{
    row_board(house, (vec3s){{0.04f, 2, 1}}, (vec3s){{ROOM * (float)wall, 1, slide}}, 0, transform);
}

uint32_t row_add_door(sgi_runtime *runtime, const float transform[16])
{
    sgi_occluder occluder = {.struct_size = sizeof occluder, .shape = SGI_SHAPE_BOX};
    memcpy(occluder.transform, transform, sizeof occluder.transform);
    uint32_t door = 0;
    assert_ok(sgi_occluder_add(runtime, &occluder, &door, &error));
    assert_ok(sgi_runtime_update(runtime));
    return door;
}

void row_move_door(sgi_runtime *runtime, uint32_t door, const float transform[16])
{
    assert_ok(sgi_occluder_set_transform(runtime, door, transform, &error));
    assert_ok(sgi_runtime_update(runtime));
}

float row_open_share(const row_house *house, const sgi_runtime *runtime, int wall)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    for (uint32_t i = 0; i < sgi_level_count(level, SGI_KIND_OPENING); i++) {
        sgi_opening_info info = {.struct_size = sizeof info};
        float share = NAN;
        assert_ok(sgi_level_get_opening(level, i, &info));
        assert_ok(sgi_opening_get_open_share(runtime, i, &share));
        if (glms_vec3_distance(sgi_v3(info.center), row_place(house, ROOM * (float)wall, 1, 0)) <
            0.05f)
            return share;
    }
    fail_msg("wall %d has no opening", wall);
    return NAN;
}

float row_floor_light(const row_house *house, const sgi_runtime *runtime, float x, float z)
{
    return test_light_at(runtime, ROW_GROUND, row_place(house, x, 0, z).raw, false).irradiance[1];
}

float row_probe_light(const row_house *house, const sgi_runtime *runtime, float x, float y, float z)
{
    sgi_probe probe;
    assert_ok(sgi_probe_sample(runtime, row_place(house, x, y, z).raw, NULL, &probe));
    return probe.sh.c[9] * 0.28209479f * SGI_PI;
}
