#include "render/reel.h"

#include "base/types.h"

enum { STILLS = SGI_SHADING_REFERENCE + 1 }; /* their viewport */

sgi_frame reel_frame(studio *s, sgi_shading shading, picture *to)
{
    if (!s->pipeline)
        studio_photograph(s);
    sgi_frame frame = s->frame;
    frame.width = REEL_WIDTH;
    frame.height = REEL_HEIGHT;
    frame.pixels = to;
    frame.shading = shading;
    frame.viewport = shading;
    frame.exposure = 1.0f;
    frame.elapsed = 1.0f / 60;
    frame.disabled |= SGI_FEATURE_DITHER;
    return frame;
}

void reel_draw(studio *s, sgi_shading shading, picture *to)
{
    sgi_frame frame = reel_frame(s, shading, to);
    assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
}

void reel_draw_alone(studio *s, sgi_shading shading, picture *to)
{
    sgi_frame frame = reel_frame(s, shading, to);
    frame.elapsed = 0.0f;
    frame.viewport = STILLS;
    assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
}

void reel_slide(studio *s, float right, float up)
{
    s->camera.position[0] += right;
    s->camera.target[0] += right;
    s->camera.position[1] += up;
    s->camera.target[1] += up;
}

static int difference(const picture *a, const picture *b, size_t byte)
{
    return abs(((const uint8_t *)a)[byte] - ((const uint8_t *)b)[byte]);
}

double reel_decibels(const picture *a, const picture *b)
{
    double sum = 1e-9;
    for (size_t i = 0; i < sizeof *a; i++)
        sum += difference(a, b, i) * difference(a, b, i);
    return 10.0 * log10(255.0 * 255.0 * 3 * REEL_PIXELS / sum);
}

int reel_largest_difference(const picture *a, const picture *b)
{
    int largest = 0;
    for (size_t i = 0; i < sizeof *a; i++)
        largest = SGI_MAX(largest, difference(a, b, i));
    return largest;
}
