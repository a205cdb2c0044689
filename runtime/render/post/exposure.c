/* Metering takes the geometric mean of a slice of the histogram, after the log-average luminance of
 * Reinhard et al., "Photographic Tone Reproduction for Digital Images", 2002. Below dusk the
 * picture is left darker than the meter asks. The exposure then approaches its goal exponentially,
 * in stops. */
#include "render/post/exposure.h"

#include "base/types.h"

#include <math.h>
#include <string.h>

enum { BINS_A_STOP = 1 << (23 - SGI_HISTOGRAM_SHIFT), EXPONENT_BIAS = 127 };
/* Outside 2^-24 to 2^64 a pixel is taken for black, or for a fault. */
enum {
    FIRST_BIN = (EXPONENT_BIAS - 24) * BINS_A_STOP,
    END_BIN = (EXPONENT_BIAS + 64) * BINS_A_STOP
};

/* The subject is this slice of the lit pixels, from dark to bright: deep shade and light sources
 * do not count. Its geometric mean is shown half a stop above middle grey. */
static const float SUBJECT_FROM = 0.4f, SUBJECT_TO = 0.95f, SUBJECT = 0.26f;
/* Unless that would put this slice above HIGHLIGHT, where the tone curve has little left. */
static const float HIGHLIGHT_FROM = 0.9f, HIGHLIGHT_TO = 0.98f, HIGHLIGHT = 2.5f;
/* Stops by which a night is shown under the meter, and the most that are added after dusk. */
static const float NIGHT_STOPS = 3.0f, NIGHT_RANGE = 12.0f;
static const float DUSK_RADIANCE = 0.03f;
/* Seconds. As with the eye, glare passes sooner than darkness. */
static const float TO_BRIGHT_TIME = 0.3f, TO_DARK_TIME = 0.8f;

void sgi_histogram_add(sgi_histogram *histogram, float luminance)
{
    uint32_t bits;
    memcpy(&bits, &luminance, sizeof bits);
    histogram->counts[bits >> SGI_HISTOGRAM_SHIFT & (SGI_HISTOGRAM_BINS - 1)]++;
}

/* The mean log2 of the samples whose ranks lie between two counts. */
static float mean_stops(const sgi_histogram *histogram, float from, float to)
{
    float sum = 0.0f, below = 0.0f;
    for (int bin = FIRST_BIN; bin < END_BIN; bin++) {
        float above = below + (float)histogram->counts[bin];
        float inside = SGI_MIN(above, to) - SGI_MAX(below, from);
        sum += SGI_MAX(inside, 0.0f) * (((float)bin + 0.5f) / BINS_A_STOP - EXPONENT_BIAS);
        below = above;
    }
    return sum / (to - from);
}

/* At dusk the exposure stops rising, so the picture darkens with the light. As it nears the level
 * of a night, the exposure takes up the rest, until it reaches its bound. Less light is never
 * brighter. */
static float for_night(float metered, float dusk_radiance)
{
    float dusk = log2f(SUBJECT) - log2f(dusk_radiance > 0.0f ? dusk_radiance : DUSK_RADIANCE);
    if (metered <= dusk)
        return metered;
    return fminf(metered + NIGHT_STOPS * expm1f((dusk - metered) / NIGHT_STOPS),
                 dusk + NIGHT_RANGE);
}

void sgi_adaptation_measure(sgi_adaptation *adaptation, const sgi_histogram *histogram,
                            float dusk_radiance)
{
    float lit = 0.0f;
    for (int bin = FIRST_BIN; bin < END_BIN; bin++)
        lit += (float)histogram->counts[bin];
    if (lit == 0.0f)
        return;
    float subject = mean_stops(histogram, SUBJECT_FROM * lit, SUBJECT_TO * lit);
    float highlight = mean_stops(histogram, HIGHLIGHT_FROM * lit, HIGHLIGHT_TO * lit);
    adaptation->wanted =
        for_night(fminf(log2f(SUBJECT) - subject, log2f(HIGHLIGHT) - highlight), dusk_radiance);
    if (!adaptation->known)
        adaptation->stops = adaptation->wanted;
    adaptation->known = true;
}

void sgi_adaptation_advance(sgi_adaptation *adaptation, float seconds)
{
    float gap = adaptation->stops - adaptation->wanted;
    float left = seconds > 0.0f ? expf(-seconds / (gap > 0.0f ? TO_BRIGHT_TIME : TO_DARK_TIME)) : 0;
    adaptation->stops = adaptation->wanted + gap * left;
}
