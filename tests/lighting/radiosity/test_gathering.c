/* Following gradual change by the coarse cuts, against a twin that gathers in full in every step.
 */
#include "base/random.h"
#include "lighting/radiosity/rooms.h"
#include "lighting/radiosity/solver_state.h"

static sgi_level *rooms;

typedef struct twins {
    sgi_runtime *following, *exact;
} twins;

static twins open_twins(void)
{
    return (twins){test_run(rooms), test_run(rooms)};
}

static void close_twins(twins both)
{
    sgi_runtime_destroy(both.following);
    sgi_runtime_destroy(both.exact);
}

static void set_light(twins both, uint32_t index, const sgi_light *light)
{
    assert_ok(sgi_light_set(both.following, index, light, &error));
    assert_ok(sgi_light_set(both.exact, index, light, &error));
}

static uint32_t add_light(twins both, const sgi_light *light)
{
    uint32_t index = 0;
    assert_ok(sgi_light_add(both.following, light, &index, &error));
    assert_ok(sgi_light_add(both.exact, light, &index, &error));
    return index;
}

/* Returns how far apart their texels are then. */
static double update(twins both)
{
    for (uint32_t s = 0; s < rooms->transport.systems.count; s++)
        both.exact->solver->systems[s].is_following = false;
    assert_ok(sgi_runtime_update(both.following));
    assert_ok(sgi_runtime_update(both.exact));
    return change_from(both.following, both.exact->published.light.texels);
}

static double probe_error(twins both)
{
    double off = 0.0, total = 0.0;
    for (uint32_t p = 0; p < rooms->probes.positions.count; p++)
        for (int i = 0; i < 27; i++) {
            float exact = both.exact->published.light.probes[p].sh.c[i];
            off += fabsf(both.following->published.light.probes[p].sh.c[i] - exact);
            total += fabsf(exact);
        }
    return off / total;
}

/* Of the blocks that have light. */
static double mean_full_gathers(const sgi_runtime *runtime)
{
    double sum = 0.0, count = 0.0;
    for (uint32_t b = 0; b < rooms->transport.blocks.count; b++) {
        const sgi_receiver *receiver = &runtime->solver->gathering.receivers[b];
        sum += receiver->light > 0.0f ? 1.0 / receiver->period : 0.0;
        count += receiver->light > 0.0f;
    }
    return sum / count;
}

static void a_coarse_cut_gives_about_the_light_of_its_blocks(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(rooms);
    const sgi_gathering *gathering = &runtime->solver->gathering;
    const sgi_transport *t = &rooms->transport;
    double coarse = 0.0, fine = 0.0;
    for (uint32_t i = 0; i < t->blocks.count + t->probes.count; i++) {
        const sgi_receiver *receiver = &gathering->receivers[i];
        assert_true(receiver->light == 0.0f || receiver->coarse[1] > 0.0f);
        coarse += receiver->coarse[0] + receiver->coarse[1] + receiver->coarse[2];
        fine += receiver->light;
    }
    assert_near(coarse / fine, 1.0, 0.15);
    assert_true(gathering->coarse.packets.count < t->packets.count / 10);
    sgi_runtime_destroy(runtime);
}

static void a_flicker_shows_in_the_same_update_with_few_full_gathers(void **state)
{
    (void)state;
    twins both = open_twins();
    sgi_light lamp = get_light(both.exact, 0);
    sgi_random random = {7};
    for (int frame = 0; frame < 40; frame++) {
        lamp.intensity = sgi_random_between(&random, 10.0f, 12.0f);
        set_light(both, 0, &lamp);
        assert_near(update(both), 0.0, 0.015);
        assert_near(probe_error(both), 0.0, 0.03);
    }
    assert_true(mean_full_gathers(both.following) < 0.15);
    close_twins(both);
}

static void a_wandering_lamp_is_followed_and_ends_exact(void **state)
{
    (void)state;
    twins both = open_twins();
    sgi_light lamp = get_light(both.exact, 0);
    for (int frame = 0; frame < 80; frame++) {
        lamp.position[0] = -2.0f + sinf(0.03f * (float)frame);
        lamp.position[2] = sinf(0.02f * (float)frame);
        set_light(both, 0, &lamp);
        assert_near(update(both), 0.0, 0.05);
        assert_near(probe_error(both), 0.0, 0.1);
        assert_near(light_at(both.following, 0, 2, 0, 0), 0.0, 0.0);
    }
    double off = 1.0;
    for (int frame = 0; frame < 60 && !get_stats(both.following).settled; frame++)
        off = update(both);
    assert_true(get_stats(both.following).settled);
    assert_near(off, 0.0, 1e-3);
    assert_near(probe_error(both), 0.0, 1e-3);
    close_twins(both);
}

static void what_is_sudden_does_not_wait_while_another_light_is_followed(void **state)
{
    (void)state;
    twins both = open_twins();
    sgi_light lamp = get_light(both.exact, 0), candle = lamp;
    memcpy(candle.position, (float[]){3.0f, 0.3f, 1.0f}, sizeof candle.position);
    candle.intensity = 0.05f;
    uint32_t index = SGI_NONE;
    for (int frame = 0; frame < 32; frame++) {
        lamp.position[2] += 0.01f;
        set_light(both, 0, &lamp);
        if (frame == 10)
            index = add_light(both, &candle);
        candle.intensity = frame == 20 ? 0.0f : frame == 30 ? 0.2f : candle.intensity;
        if (frame >= 20)
            set_light(both, index, &candle);
        update(both);
        float exact = light_at(both.exact, 0, 3.9f, 0.4f, 1.0f);
        if (frame % 10 == 0)
            assert_near(light_at(both.following, 0, 3.9f, 0.4f, 1.0f), exact, 0.05 * exact);
    }
    close_twins(both);
}

static int bake_rooms(void **state)
{
    (void)state;
    rooms = bake_two_rooms(NULL);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_coarse_cut_gives_about_the_light_of_its_blocks),
        cmocka_unit_test(a_flicker_shows_in_the_same_update_with_few_full_gathers),
        cmocka_unit_test(a_wandering_lamp_is_followed_and_ends_exact),
        cmocka_unit_test(what_is_sudden_does_not_wait_while_another_light_is_followed),
    };
    int failed = cmocka_run_group_tests(tests, bake_rooms, NULL);
    sgi_level_destroy(rooms);
    return failed;
}
