/* Parallel loops, on the host's job system or on a pool of our own. */
#ifndef SGI_BASE_JOBS_H
#define SGI_BASE_JOBS_H

#include "base/memory.h"

typedef struct sgi_jobs sgi_jobs;

/* `worker` is below sgi_jobs_workers, and no two running jobs share one: index scratch by it. Which
 * worker gets which index varies, so results must not depend on it. */
typedef void sgi_job_fn(void *context, uint32_t index, uint32_t worker);

/* `host` comes from sgi_host_read. Call sgi_jobs_stop before the heap is cleared. */
SGI_SHARED sgi_result sgi_jobs_start(sgi_heap *heap, const sgi_host *host, sgi_jobs **jobs,
                                     sgi_error *error);
SGI_SHARED void sgi_jobs_stop(sgi_jobs *jobs);

SGI_SHARED uint32_t sgi_jobs_workers(const sgi_jobs *jobs);

/* Runs each index below `count`, started in rising order, with denormals flushed. Not re-entrant.
 */
SGI_SHARED void sgi_jobs_run(sgi_jobs *jobs, uint32_t count, sgi_job_fn *job, void *context);

/* A function, and the object whose loops it runs. */
typedef struct sgi_strand {
    void (*run)(void *context);
    void *context;
    sgi_jobs *jobs;
} sgi_strand;

/* Runs the strands side by side, and all their loops, on the threads of `jobs`. Each has an object
 * of its own, which may be `jobs`. They start in order, and free threads help the later ones
 * first. The errand, if it has a function, runs on the calling thread meanwhile, with no loops. */
SGI_SHARED void sgi_jobs_overlap(sgi_jobs *jobs, const sgi_strand *strands, uint32_t count,
                                 sgi_strand errand);

/* Seconds, summed over all loops so far. */
typedef struct sgi_job_times {
    double loops; /* from start to end */
    double jobs, longest_jobs;
} sgi_job_times;

SGI_SHARED sgi_job_times sgi_jobs_times(const sgi_jobs *jobs);

/* A monotonic clock. */
SGI_SHARED double sgi_seconds(void);

#endif
