#include "base/maths.h"
#include "render/raster/ray.h"
#include "render/raster/rig.h"
#include "support/check.h"

static bool cast(const test_rig *rig, sgi_isa isa, const float *from, vec3s way,
                 sgi_raster_hit *hit)
{
    sgi_raster_ray ray = {.origin = {from[0], from[1], from[2]}};
    sgi_v3_store(ray.direction, glms_vec3_normalize(way));
    *hit = (sgi_raster_hit){.distance = FLT_MAX};
    return SGI_KERNEL_PICK(isa, sgi_raster_cast)(rig->raster, &ray, hit);
}

static void no_ray_slips_through_an_edge_or_a_vertex(void **state)
{
    (void)state;
    enum { CUTS = 9, TRIANGLES = 12 * CUTS * CUTS };
    for (sgi_isa isa = SGI_ISA_BASELINE; isa <= sgi_isa_select(SGI_ISA_BEST); isa++) {
        test_rig *rig = test_rig_new(isa);
        const sgi_float3 *ball = test_rig_ball(rig, CUTS, 3, 5);
        test_rig_add(rig, (test_soup){ball, TRIANGLES, .coverage.double_sided = true});
        for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
            vec3s corner = sgi_v3(ball[i].v), next = sgi_v3(ball[i / 3 * 3 + (i + 1) % 3].v);
            for (int half = 0; half < 2; half++) {
                vec3s aim = glms_vec3_lerp(corner, next, 0.5f * (float)half);
                sgi_raster_hit hit;
                assert_true(cast(rig, isa, V(0, 0, 0), aim, &hit) && hit.source.back);
                assert_near(hit.distance, glms_vec3_norm(aim), 1e-4);
            }
        }
        test_rig_free(rig);
    }
}

/* Balls that are moved, stretched, mirrored and flattened, some of them dynamic. */
static void add_balls(test_rig *rig, sgi_random *random)
{
    for (uint32_t i = 0; i < 40; i++) {
        vec3s place, size;
        for (int axis = 0; axis < 3; axis++) {
            place.raw[axis] = sgi_random_between(random, -4, 4);
            size.raw[axis] = sgi_random_between(random, 0.4f, 1.2f);
        }
        size.x *= i % 3 ? 1.0f : -1.0f;
        size.z *= i % 7 ? 1.0f : 0.0f;
        mat4s world = glms_scale(glms_rotate_y(glms_translate_make(place), (float)i), size);
        test_rig_add(rig, (test_soup){test_rig_ball(rig, 4, 1, i), 12 * 4 * 4,
                                      .world = (const float *)world.raw, .dynamic = i % 2});
    }
}

static void rays_meet_what_the_rasteriser_draws(void **state)
{
    (void)state;
    enum { SIZE = 96 };
    for (sgi_isa isa = SGI_ISA_BASELINE; isa <= sgi_isa_select(SGI_ISA_BEST); isa++) {
        test_rig *rig = test_rig_new(isa);
        add_balls(rig, &(sgi_random){3});
        const sgi_camera camera = {.position = {0, 0, 11}, .fov = 50, .up = {0, 1, 0}};
        test_frame frame = test_rig_draw(rig, camera, SIZE, SIZE);
        uint32_t covered = 0, differing = 0;
        for (uint32_t i = 0; i < frame.pixels; i++) {
            const uint32_t column = i % SIZE, row = i / SIZE;
            const vec3s way = {{((float)column + 0.5f - SIZE / 2.0f) / frame.viewpoint.focal,
                                (SIZE / 2.0f - (float)row - 0.5f) / frame.viewpoint.focal, -1}};
            sgi_raster_hit hit;
            bool found = cast(rig, isa, camera.position, way, &hit);
            if (!found || frame.ids[i] == SGI_NONE) {
                differing += found != (frame.ids[i] != SGI_NONE);
                continue;
            }
            sgi_fragment_source drawn = sgi_raster_source(rig->raster, frame.ids[i]);
            covered++;
            differing += drawn.draw != hit.source.draw ||
                         fabsf(hit.distance * frame.depth[i] / glms_vec3_norm(way) - 1) > 2e-3f;
            assert_true(glms_vec3_dot(sgi_v3(hit.normal), way) < 0);
        }
        /* The rasteriser rounds vertices to 1/256 of a pixel. */
        assert_true(covered > frame.pixels / 4 && differing < covered / 200);
        test_rig_free(rig);
    }
}

static void a_ray_passes_the_holes_of_a_mask(void **state)
{
    (void)state;
    test_rig *rig = test_rig_new(SGI_ISA_BASELINE);
    const sgi_material material = {
        .base_color = {1, 1, 1, 1},
        .alpha_cutoff = 0.5f,
        .base_color_texture = {.wrap_u = SGI_WRAP_CLAMP, .transform = {1, 0, 0, 1, 0, 0}}};
    sgi_float3 corners[6];
    sgi_float2 uvs[6];
    test_quad(corners, V(0, 0, 0), V(1, 0, 0), V(0, 1, 0));
    for (int i = 0; i < 6; i++)
        uvs[i] = (sgi_float2){{0.5f + 0.5f * corners[i].v[0], 0.5f}};
    const sgi_mask *mask = sgi_mask_new(&rig->heap, &material, (uint32_t[]){0, UINT32_MAX}, 2, 1);
    test_rig_add(rig, (test_soup){corners, 2, uvs, .coverage.mask = mask});
    const vec3s ahead = {{0, 0, -1}}, back = {{0, 0, 1}};
    sgi_raster_hit hit;
    assert_false(cast(rig, SGI_ISA_BASELINE, V(-0.1f, 0.3f, 2), ahead, &hit));
    assert_false(cast(rig, SGI_ISA_BASELINE, V(0.1f, 0.3f, -2), back, &hit));
    assert_false(cast(rig, SGI_ISA_BASELINE, V(0.1f, 0.3f, 2), back, &hit));
    assert_true(cast(rig, SGI_ISA_BASELINE, V(0.1f, 0.3f, 2), ahead, &hit));
    assert_near(hit.distance, 2, 1e-6);
    test_rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_ray_slips_through_an_edge_or_a_vertex),
                                       cmocka_unit_test(rays_meet_what_the_rasteriser_draws),
                                       cmocka_unit_test(a_ray_passes_the_holes_of_a_mask)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
