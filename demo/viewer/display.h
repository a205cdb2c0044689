/* The window. A frame is drawn straight into the memory that the window system shows. */
#ifndef VIEWER_DISPLAY_H
#define VIEWER_DISPLAY_H

#include "viewer/canvas.h"

#include <SDL.h>
#include <softgi/render.h>

typedef struct display {
    SDL_Window *window;
    ui_canvas canvas;     /* from display_begin to display_present */
    float density;        /* pixels to a unit of the mouse: above 1 on a high-DPI screen */
    SDL_Surface *target;  /* what the canvas draws into */
    SDL_Surface *staging; /* the target, where the window's pixels are not 32-bit BGRA */
    SDL_Surface *reduced; /* the picture, at a render scale below 1 */
    bool scaled;          /* the last picture was drawn there */
    bool unshown;         /* the canvas is finished, and waits to be presented */
} display;

/* `d` starts at zero. Close it also after a failure. */
sgi_result display_open(display *d, int width, int height, sgi_error *error);
void display_close(display *d);

sgi_result display_begin(display *d, sgi_error *error);
/* Fills in the pixels of `frame`, and draws it over the whole canvas. `to_update` is the pipeline's
 * runtime, if it is to be updated meanwhile, or NULL. */
sgi_result display_draw(display *d, sgi_pipeline *pipeline, sgi_runtime *to_update,
                        sgi_frame *frame, float render_scale, sgi_error *error);
/* If the next frame is to `follow_at_once`, this one may be shown while that is drawn. */
void display_present(display *d, bool follow_at_once);

/* The canvas as it is now. */
sgi_result display_save_png(const display *d, const char *path, sgi_error *error);
void display_toggle_full_screen(display *d);
void display_set_title(display *d, const char *title);
double display_refresh_seconds(const display *d);
/* From the mouse's units to points. */
point display_point(const display *d, int x, int y);

#endif
