#include "render/schedule.h"
#include "support/check.h"

static void every_tile_is_handed_out_once_whoever_asks(void **state)
{
    (void)state;
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    sgi_schedule schedule = {0};
    sgi_random random = {1};
    for (int round = 0; round < 200; round++) {
        uint32_t columns = 1 + sgi_random_below(&random, 8);
        uint32_t tiles = columns * (1 + sgi_random_below(&random, 8));
        uint32_t workers = 1 + sgi_random_below(&random, 20);
        uint64_t taken = 0;
        require(sgi_schedule_fit(&schedule, &heap, tiles, workers));
        for (uint32_t i = 0; i < tiles; i++)
            schedule.seconds.at[i] = sgi_random_unit(&random);
        sgi_schedule_start(&schedule, columns);
        for (uint32_t i = 0; i < tiles; i++)
            taken |=
                (uint64_t)1 << sgi_schedule_take(&schedule, sgi_random_below(&random, workers));
        assert_int_equal(taken, UINT64_MAX >> (64 - tiles));
    }
    sgi_heap_clear(&heap);
}

static void a_thread_draws_its_own_strip_from_slow_to_quick(void **state)
{
    (void)state;
    static const float SECONDS[] = {1, 1, 0.1f, 1, 1, 1, 1, 3};
    static const uint32_t ORDER[] = {7, 6, 3, 2, 0};
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    sgi_schedule schedule = {0};
    require(sgi_schedule_fit(&schedule, &heap, SGI_COUNT_OF(SECONDS), 2));
    for (size_t i = 0; i < SGI_COUNT_OF(SECONDS); i++)
        schedule.seconds.at[i] = SECONDS[i];
    sgi_schedule_start(&schedule, 4);
    for (size_t i = 0; i < SGI_COUNT_OF(ORDER); i++)
        assert_int_equal(sgi_schedule_take(&schedule, 1), ORDER[i]);
    sgi_heap_clear(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_is_handed_out_once_whoever_asks),
        cmocka_unit_test(a_thread_draws_its_own_strip_from_slow_to_quick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
