#include "viewer/display.h"

#include "cli/cli.h"

#include <math.h>

enum { MIN_WIDTH = 320, MIN_HEIGHT = 200, USUAL_REFRESH_HZ = 60 };

/* X11 reports no scale, so the panel also grows with a window that is taller than this. */
#define UNSCALED_HEIGHT 860.0f

#define WITHOUT_WINDOW \
    "To draw without one, use 'softgi bake SCENE -o level.sgi' and 'softgi render level.sgi -o " \
    "picture.png'"

static bool is_set(const char *variable)
{
    const char *value = SDL_getenv(variable);
    return value && *value;
}

static sgi_result no_display(sgi_error *error)
{
    const char *variable = is_set("DISPLAY") ? "DISPLAY" : "WAYLAND_DISPLAY";
    if (is_set(variable))
        return cli_error(error, SGI_ERROR_IO,
                         "no display at %s=%s lets softgi open a window. " WITHOUT_WINDOW, variable,
                         SDL_getenv(variable));
    return cli_error(error, SGI_ERROR_IO,
                     "there is no display to open a window on. " WITHOUT_WINDOW);
}

static bool driver_is(const char *name)
{
    return strcmp(SDL_GetCurrentVideoDriver(), name) == 0;
}

static sgi_result sdl_failure(sgi_error *error)
{
    return cli_error(error, SGI_ERROR_IO, "cannot draw in a window: %s", SDL_GetError());
}

sgi_result display_open(display *d, int width, int height, sgi_error *error)
{
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return cli_error(error, SGI_ERROR_IO, "cannot open a window: %s. " WITHOUT_WINDOW,
                         SDL_GetError());
    /* With no display SDL picks a driver that shows nothing, which only a test would ask for. */
    if (!is_set("SDL_VIDEODRIVER") && (driver_is("offscreen") || driver_is("dummy")))
        return no_display(error);
    /* X11 can show shared memory as it is. By default SDL would copy it through OpenGL. */
    if (driver_is("x11"))
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    d->window = SDL_CreateWindow("softgi", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width,
                                 height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!d->window)
        return sdl_failure(error);
    SDL_SetWindowMinimumSize(d->window, SDL_min(width, MIN_WIDTH), SDL_min(height, MIN_HEIGHT));
    SDL_StopTextInput(); /* or an input method would take the letter keys */
    sgi_result result = font_open(&d->canvas.font, error);
    return result == SGI_OK ? display_begin(d, error) : result;
}

void display_close(display *d)
{
    font_close(d->canvas.font);
    SDL_FreeSurface(d->staging);
    SDL_FreeSurface(d->reduced);
    if (d->window)
        SDL_DestroyWindow(d->window);
    SDL_Quit();
}

static SDL_Surface *sized(SDL_Surface **surface, int width, int height, uint32_t format)
{
    if (!*surface || (*surface)->w != width || (*surface)->h != height) {
        SDL_FreeSurface(*surface);
        *surface = SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, format);
    }
    return *surface;
}

sgi_result display_begin(display *d, sgi_error *error)
{
    SDL_Surface *surface = SDL_GetWindowSurface(d->window);
    if (surface && surface->format->format != SDL_PIXELFORMAT_RGB888)
        surface = sized(&d->staging, surface->w, surface->h, SDL_PIXELFORMAT_RGB888);
    if (!surface)
        return sdl_failure(error);
    int mouse_width;
    SDL_GetWindowSize(d->window, &mouse_width, NULL);
    d->density = (float)surface->w / (float)mouse_width;
    d->unshown &=
        surface == d->target && surface->w == d->canvas.width && surface->h == d->canvas.height;
    d->target = surface;
    float by_height = roundf(4 * (float)surface->h / UNSCALED_HEIGHT) / 4;
    d->canvas = (ui_canvas){.pixels = surface->pixels,
                            .width = surface->w,
                            .height = surface->h,
                            .stride = surface->pitch / (int)sizeof(uint32_t),
                            .scale = fmaxf(fmaxf(d->density, by_height), 1),
                            .font = d->canvas.font};
    return SGI_OK;
}

static void show(void *user)
{
    display *d = user;
    if (!d->unshown)
        return;
    if (d->target == d->staging)
        SDL_BlitSurface(d->staging, NULL, SDL_GetWindowSurface(d->window), NULL);
    SDL_UpdateWindowSurface(d->window);
    d->unshown = false;
}

sgi_result display_draw(display *d, sgi_pipeline *pipeline, sgi_runtime *to_update,
                        sgi_frame *frame, float render_scale, sgi_error *error)
{
    SDL_Surface *picture = d->target;
    if (render_scale < 1)
        picture = sized(&d->reduced, (int)ceilf((float)picture->w * render_scale),
                        (int)ceilf((float)picture->h * render_scale), SDL_PIXELFORMAT_RGB888);
    if (!picture)
        return sdl_failure(error);
    frame->width = (uint32_t)picture->w;
    frame->height = (uint32_t)picture->h;
    frame->format = SGI_TARGET_BGRA8;
    frame->pixels = picture->pixels;
    frame->pitch = (size_t)picture->pitch;
    d->scaled = picture != d->target;
    if (!d->scaled || !to_update)
        show(d);
    sgi_result result =
        to_update ? sgi_pipeline_draw_and_update(pipeline, frame, to_update, show, d, error)
                  : sgi_pipeline_draw(pipeline, frame, error);
    if (result != SGI_OK || !d->scaled)
        return result;
    return sgi_pipeline_stretch(pipeline, frame, (uint32_t)d->target->w, (uint32_t)d->target->h,
                                d->target->pixels, (size_t)d->target->pitch, error);
}

void display_present(display *d, bool follow_at_once)
{
    d->unshown = true;
    if (!follow_at_once || !d->scaled)
        show(d);
}

sgi_result display_save_png(const display *d, const char *path, sgi_error *error)
{
    SDL_Surface *rgba = SDL_ConvertSurfaceFormat(d->target, SDL_PIXELFORMAT_RGBA32, 0);
    if (!rgba)
        return sdl_failure(error);
    sgi_result result =
        cli_write_png(path, (uint32_t)rgba->w, (uint32_t)rgba->h, rgba->pixels, error);
    SDL_FreeSurface(rgba);
    return result;
}

void display_toggle_full_screen(display *d)
{
    bool full = SDL_GetWindowFlags(d->window) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(d->window, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

void display_set_title(display *d, const char *title)
{
    if (strcmp(SDL_GetWindowTitle(d->window), title) != 0)
        SDL_SetWindowTitle(d->window, title);
}

double display_refresh_seconds(const display *d)
{
    SDL_DisplayMode mode = {0};
    SDL_GetDesktopDisplayMode(SDL_GetWindowDisplayIndex(d->window), &mode);
    return 1.0 / SDL_max(mode.refresh_rate, USUAL_REFRESH_HZ);
}

point display_point(const display *d, int x, int y)
{
    float points = d->density / d->canvas.scale;
    return (point){(float)x * points, (float)y * points};
}
