/* Drawing a frame while the next one's light is solved and the last one is presented. */
#include "base/error.h"
#include "render/pipeline.h"

/* In seconds. `serial` is what would be left with a thread for every job. */
typedef struct timed_step {
    double wall, work, serial;
} timed_step;

typedef struct overlapped_frame {
    sgi_pipeline *pipeline;
    const sgi_frame *frame;
    sgi_runtime *runtime;
    sgi_error *error;
    sgi_result result;
    timed_step drawing, solving, publishing;
} overlapped_frame;

static timed_step time_step(overlapped_frame *work, void (*step)(overlapped_frame *),
                            const sgi_jobs *jobs)
{
    sgi_job_times before = sgi_jobs_times(jobs);
    double start = sgi_seconds();
    step(work);
    double wall = sgi_seconds() - start;
    sgi_job_times after = sgi_jobs_times(jobs);
    double outside = wall - (after.loops - before.loops);
    return (timed_step){wall, outside + after.jobs - before.jobs,
                        outside + after.longest_jobs - before.longest_jobs};
}

static void prepare(overlapped_frame *work)
{
    if (!sgi_runtime_prepare(work->runtime))
        work->result = SGI_OUT_OF_MEMORY(work->error);
}

static void draw(overlapped_frame *work)
{
    work->result = sgi_pipeline_draw(work->pipeline, work->frame, work->error);
}

static void solve(overlapped_frame *work)
{
    sgi_runtime_solve(work->runtime);
}

static void publish(overlapped_frame *work)
{
    sgi_runtime_publish_prepared(work->runtime);
}

static void drawing_strand(void *context)
{
    overlapped_frame *work = context;
    work->drawing = time_step(work, draw, work->pipeline->jobs);
}

static void solving_strand(void *context)
{
    overlapped_frame *work = context;
    work->solving = time_step(work, solve, sgi_runtime_jobs(work->runtime));
}

static void publishing_strand(void *context)
{
    overlapped_frame *work = context;
    work->publishing = time_step(work, publish, sgi_runtime_jobs(work->runtime));
}

static void keep_times(const overlapped_frame *work, timed_step before)
{
    const timed_step after = work->publishing;
    sgi_frame_stats *stats = &work->pipeline->stats;
    stats->update_ms = (float)(1e3 * (before.wall + work->solving.wall + after.wall));
    stats->work_ms =
        (float)(1e3 * (before.work + work->drawing.work + work->solving.work + after.work));
    stats->serial_ms = (float)(1e3 * (before.serial + after.serial +
                                      fmax(work->drawing.serial, work->solving.serial)));
}

/* The solve has the most loops, each of which waits for the last, so it gets help first. */
sgi_result sgi_pipeline_draw_and_update(sgi_pipeline *pipeline, const sgi_frame *frame,
                                        sgi_runtime *runtime, sgi_meanwhile_fn *meanwhile,
                                        void *user, sgi_error *error)
{
    SGI_REQUIRE(pipeline, SGI_ERROR_ARGUMENT, "the pipeline is NULL");
    SGI_REQUIRE(runtime == pipeline->runtime, SGI_ERROR_ARGUMENT,
                "the runtime is not the one that the pipeline was made with");
    overlapped_frame work = {pipeline, frame, runtime, error, .result = SGI_OK};
    sgi_jobs *runtime_jobs = sgi_runtime_jobs(runtime);
    timed_step before = time_step(&work, prepare, runtime_jobs);
    SGI_TRY(work.result);
    const sgi_strand strands[] = {{drawing_strand, &work, pipeline->jobs},
                                  {solving_strand, &work, runtime_jobs}};
    sgi_jobs_overlap(pipeline->jobs, strands, SGI_COUNT_OF(strands),
                     (sgi_strand){meanwhile, user, NULL});
    SGI_TRY(work.result);
    /* The pipeline's threads are awake, and the runtime's own are not. */
    sgi_jobs_overlap(pipeline->jobs, &(sgi_strand){publishing_strand, &work, runtime_jobs}, 1,
                     (sgi_strand){0});
    keep_times(&work, before);
    return SGI_OK;
}
