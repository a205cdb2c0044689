#include "base/jobs.h"
#include "support/check.h"
#include "support/hosts.h"

#include <float.h>
#include <pthread.h>
#include <sched.h>

enum { MOST_JOBS = 200, MOST_WORKERS = 5 };

typedef struct tally {
    uint32_t workers, runs[MOST_JOBS];
    atomic_int busy[MOST_WORKERS], clashes;
} tally;

static void count_run(void *context, uint32_t index, uint32_t worker)
{
    tally *t = context;
    t->clashes += t->busy[worker]++ != 0 || worker >= t->workers;
    t->runs[index]++;
    t->busy[worker]--;
}

static void run_backwards(void *user, uint32_t count, sgi_task_fn *task, void *context)
{
    assert_in_range(count, 1, *(uint32_t *)user);
    while (count-- > 0)
        task(context, count);
}

static void each_index_runs_once_and_no_two_jobs_share_a_worker(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (uint32_t round = 0; round < 2 * MOST_WORKERS; round++) {
        sgi_host host = {.threads = 1 + round / 2,
                         .parallel_for = round % 2 ? run_backwards : NULL};
        host.user = &host.threads;
        sgi_heap heap;
        sgi_jobs *jobs = NULL;
        sgi_heap_init(&heap, NULL);
        assert_ok(sgi_jobs_start(&heap, &host, &jobs, &error));
        for (int loop = 0; loop < 300; loop++) {
            tally t = {.workers = host.threads};
            uint32_t count = sgi_random_below(&random, MOST_JOBS);
            sgi_jobs_run(jobs, count, count_run, &t);
            for (uint32_t i = 0; i < MOST_JOBS; i++)
                assert_int_equal(t.runs[i], i < count);
            assert_int_equal(t.clashes, 0);
        }
        sgi_jobs_stop(jobs);
        sgi_heap_clear(&heap);
    }
}

typedef struct strand_work {
    sgi_jobs *jobs;
    sgi_random random;
    uint32_t faults;
} strand_work;

static void run_loops(void *context)
{
    strand_work *work = context;
    for (int loop = 0; loop < 10; loop++) {
        tally t = {.workers = sgi_jobs_workers(work->jobs)};
        uint32_t count = sgi_random_below(&work->random, MOST_JOBS);
        sgi_jobs_run(work->jobs, count, count_run, &t);
        for (uint32_t i = 0; i < MOST_JOBS; i++)
            work->faults += t.runs[i] != (i < count);
        work->faults += t.clashes;
    }
}

typedef struct errand_log {
    pthread_t thread;
    uint32_t calls;
} errand_log;

static void log_errand(void *context)
{
    errand_log *log = context;
    *log = (errand_log){pthread_self(), log->calls + 1};
}

static void strands_share_threads_and_keep_to_their_own_workers(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < 2 * MOST_WORKERS; round++) {
        sgi_host host = {.threads = 1 + round / 2,
                         .parallel_for = round % 2 ? run_backwards : NULL};
        host.user = &host.threads;
        sgi_heap heap;
        sgi_heap_init(&heap, NULL);
        strand_work first = {.random = {round}}, second = {.random = {round + 100}};
        assert_ok(sgi_jobs_start(&heap, &host, &first.jobs, &error));
        assert_ok(sgi_jobs_start(&heap, &(sgi_host){.threads = 3}, &second.jobs, &error));
        const sgi_strand strands[] = {{run_loops, &first, first.jobs},
                                      {run_loops, &second, second.jobs}};
        errand_log log = {.calls = 0};
        for (uint32_t frame = 1; frame <= 20; frame++) {
            sgi_jobs_overlap(first.jobs, strands, 2, (sgi_strand){log_errand, &log, NULL});
            assert_int_equal(log.calls, frame);
            assert_true(pthread_equal(log.thread, pthread_self()));
        }
        run_loops(&first);
        run_loops(&second);
        assert_int_equal(first.faults + second.faults, 0);
        sgi_jobs_stop(first.jobs);
        sgi_jobs_stop(second.jobs);
        sgi_heap_clear(&heap);
    }
}

/* It ends only when two jobs run at once. */
static void meet(void *arrived, uint32_t index, uint32_t worker)
{
    (void)index, (void)worker;
    ++*(atomic_int *)arrived;
    while (*(atomic_int *)arrived < 2)
        sched_yield();
}

static void run_meeting(void *jobs)
{
    atomic_int arrived = 0;
    sgi_jobs_run(jobs, 2, meet, &arrived);
}

static void do_nothing(void *context)
{
    (void)context;
}

static void a_thread_whose_strand_has_ended_helps_the_other(void **state)
{
    (void)state;
    sgi_heap heap;
    sgi_jobs *jobs[2] = {NULL, NULL};
    sgi_heap_init(&heap, NULL);
    for (int i = 0; i < 2; i++)
        assert_ok(sgi_jobs_start(&heap, &(sgi_host){.threads = 2}, &jobs[i], &error));
    for (int busy = 0; busy < 2; busy++) {
        sgi_strand strands[] = {{do_nothing, jobs[0], jobs[0]}, {do_nothing, jobs[1], jobs[1]}};
        strands[busy].run = run_meeting;
        sgi_jobs_overlap(jobs[0], strands, 2, (sgi_strand){0});
        sgi_job_times times = sgi_jobs_times(jobs[busy]);
        assert_true(times.longest_jobs <= times.jobs && times.longest_jobs <= times.loops);
    }
    sgi_jobs_stop(jobs[0]);
    sgi_jobs_stop(jobs[1]);
    sgi_heap_clear(&heap);
}

static void halve(void *context, uint32_t index, uint32_t worker)
{
    (void)index, (void)worker;
    *(volatile float *)context *= 0.5f;
}

static void denormals_are_flushed_in_a_job_and_not_after_it(void **state)
{
    (void)state;
    sgi_heap heap;
    sgi_jobs *jobs = NULL;
    sgi_heap_init(&heap, NULL);
    assert_ok(sgi_jobs_start(&heap, &(sgi_host){.threads = 1}, &jobs, &error));
    float inside = FLT_MIN, after = FLT_MIN;
    sgi_jobs_run(jobs, 1, halve, &inside);
    halve(&after, 0, 0);
    assert_true(inside == 0.0f && after > 0.0f);
    sgi_jobs_stop(jobs);
    sgi_heap_clear(&heap);
}

static void a_heap_aligns_zeroes_refuses_overflow_and_frees_all(void **state)
{
    (void)state;
    test_allocator allocator = {0};
    sgi_host host = test_host(&allocator, 1);
    sgi_heap heap;
    sgi_heap_init(&heap, &host);
    for (size_t size = 0; size < 100; size++) {
        uint8_t *bytes = sgi_alloc(&heap, size, 1);
        require(bytes && (uintptr_t)bytes % 64 == 0);
        for (size_t i = 0; i < size; i++)
            assert_int_equal(bytes[i]++, 0);
        if (size % 3 == 0)
            sgi_free(&heap, bytes);
    }
    assert_null(sgi_alloc(&heap, SIZE_MAX / 2, 4));
    assert_int_equal(allocator.live, 66);
    sgi_heap_clear(&heap);
    assert_int_equal(allocator.live, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_runs_once_and_no_two_jobs_share_a_worker),
        cmocka_unit_test(strands_share_threads_and_keep_to_their_own_workers),
        cmocka_unit_test(a_thread_whose_strand_has_ended_helps_the_other),
        cmocka_unit_test(denormals_are_flushed_in_a_job_and_not_after_it),
        cmocka_unit_test(a_heap_aligns_zeroes_refuses_overflow_and_frees_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
