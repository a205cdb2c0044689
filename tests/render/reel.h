/* Frames in sequence from one unbaked scene. Each kind of shading has a history of its own. */
#ifndef TESTS_RENDER_REEL_H
#define TESTS_RENDER_REEL_H

#include "render/studio.h"

/* More than a tile each way, and no multiple of a block. */
enum { REEL_WIDTH = 198, REEL_HEIGHT = 142, REEL_PIXELS = REEL_WIDTH * REEL_HEIGHT };

typedef struct picture {
    uint8_t at[REEL_HEIGHT][REEL_WIDTH][4];
} picture;

/* The studio's frame at this size, a sixtieth of a second after the last, with no dither. */
sgi_frame reel_frame(studio *s, sgi_shading shading, picture *to);
void reel_draw(studio *s, sgi_shading shading, picture *to);
/* The same view as a still, which follows no frame. */
void reel_draw_alone(studio *s, sgi_shading shading, picture *to);

/* Moves the camera and its target by metres. */
void reel_slide(studio *s, float right, float up);

double reel_decibels(const picture *a, const picture *b);
int reel_largest_difference(const picture *a, const picture *b);

#endif
