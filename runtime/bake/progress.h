/* The progress of a bake, measured against an estimate of each step's time. */
#ifndef SGI_BAKE_PROGRESS_H
#define SGI_BAKE_PROGRESS_H

#include "bake/baking.h"

#include <pthread.h>

typedef struct sgi_progress {
    pthread_mutex_t callback; /* held while the user's code runs */
    atomic_bool cancelled;
    double start;
    _Atomic double last_report;
    const char *stage;
    double total, before, step;  /* estimated seconds: all, the steps that are done, this one */
    float step_done, loop_share; /* fractions of this step */
    uint32_t loop_count;
    atomic_uint loop_done;
    float reported; /* the fraction never falls */
} sgi_progress;

void sgi_progress_start(sgi_progress *progress);
void sgi_progress_stop(sgi_progress *progress);

/* Ends the current step, and starts one that should take this long. */
sgi_result sgi_progress_step(sgi_baking *baking, const char *stage, double seconds);

#endif
