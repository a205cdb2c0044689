/* Automatic exposure, from a histogram of the frame's luminance. */
#ifndef SGI_RENDER_POST_EXPOSURE_H
#define SGI_RENDER_POST_EXPOSURE_H

#include <softgi/base.h>

/* Four bins a stop, over all positive floats. Whole counts add up alike in any order. */
enum { SGI_HISTOGRAM_SHIFT = 21, SGI_HISTOGRAM_BINS = 1 << (31 - SGI_HISTOGRAM_SHIFT) };

typedef struct sgi_histogram {
    uint32_t counts[SGI_HISTOGRAM_BINS];
} sgi_histogram;

void sgi_histogram_add(sgi_histogram *histogram, float luminance);

/* All zero: nothing has been measured. */
typedef struct sgi_adaptation {
    bool known;
    float wanted; /* log2 of the exposure that suits the last frame */
    float stops;  /* log2 of the exposure that has been reached */
} sgi_adaptation;

/* Sets `wanted`. A black frame changes nothing. `dusk_radiance` is as in sgi_frame. */
void sgi_adaptation_measure(sgi_adaptation *adaptation, const sgi_histogram *histogram,
                            float dusk_radiance);
/* Moves toward `wanted`; all the way if `seconds` is 0. */
void sgi_adaptation_advance(sgi_adaptation *adaptation, float seconds);

#endif
