#include "viewer/canvas.h"

#include <SDL.h>
#include <math.h>
#include <string.h>

#define LINE_SPACING 1.45f /* of the font's size */
#define CAP_HEIGHT 0.73f   /* likewise */
#define REPLACEMENT_CHARACTER 0xfffdu

/* `weight` is 0 to 256. Red and blue share one multiplication. */
static inline uint32_t mix(uint32_t under, uint32_t over, uint32_t weight)
{
    uint32_t outer = (under & 0xff00ff) * (256 - weight) + (over & 0xff00ff) * weight;
    uint32_t green = (under & 0xff00) * (256 - weight) + (over & 0xff00) * weight;
    return 0xff000000u | ((outer & 0xff00ff00u) | (green & 0xff0000)) >> 8;
}

static uint32_t weight_of(uint32_t color)
{
    return (color >> 24) + (color >> 31);
}

static void plot(const ui_canvas *c, int x, int y, uint32_t color, float coverage)
{
    if (coverage <= 0 || x < 0 || y < 0 || x >= c->width || y >= c->height)
        return;
    uint32_t *pixel = &c->pixels[y * c->stride + x];
    *pixel = mix(*pixel, color, (uint32_t)(SDL_min(coverage, 1) * (float)weight_of(color)));
}

/* Byte by byte in 16 bits, which compilers turn into a few vector instructions for four pixels. */
static void fill_span(uint32_t *pixels, int count, uint32_t color)
{
    enum { GROUP = 4, BYTES = GROUP * sizeof color };
    uint32_t weight = weight_of(color);
    uint16_t keep = (uint16_t)(256 - weight), add[BYTES];
    for (size_t k = 0; k < BYTES; k++)
        add[k] = (uint16_t)(((const uint8_t *)&color)[k % sizeof color] * weight);
    int x = 0;
    for (; x + GROUP <= count; x += GROUP) {
        uint8_t *bytes = (uint8_t *)&pixels[x];
        for (size_t k = 0; k < BYTES; k++)
            bytes[k] = (uint8_t)((uint16_t)(bytes[k] * keep + add[k]) >> 8);
    }
    for (; x < count; x++)
        pixels[x] = mix(pixels[x], color, weight);
}

static int to_pixels(const ui_canvas *c, float points)
{
    return (int)lrintf(points * c->scale);
}

void canvas_box(const ui_canvas *c, box b, float radius, uint32_t color)
{
    int left = to_pixels(c, b.x), right = to_pixels(c, b.x + b.width);
    int top = to_pixels(c, b.y), bottom = to_pixels(c, b.y + b.height);
    int corner = SDL_min(to_pixels(c, radius), SDL_min(right - left, bottom - top) / 2);
    for (int y = SDL_max(top, 0); y < SDL_min(bottom, c->height); y++) {
        int rise = corner - SDL_min(y - top, bottom - 1 - y), inset = rise > 0 ? corner : 0;
        for (int i = 0; i < inset; i++) {
            float dx = (float)(corner - i) - 0.5f, dy = (float)rise - 0.5f;
            float coverage = (float)corner + 0.5f - sqrtf(dx * dx + dy * dy);
            plot(c, left + i, y, color, coverage);
            plot(c, right - 1 - i, y, color, coverage);
        }
        int from = SDL_max(left + inset, 0), to = SDL_min(right - inset, c->width);
        if (from < to)
            fill_span(&c->pixels[y * c->stride + from], to - from, color);
    }
}

void canvas_disc(const ui_canvas *c, point centre, float radius, uint32_t color)
{
    point size = canvas_size(c);
    if (!box_holds((box){-radius, -radius, size.x + 2 * radius, size.y + 2 * radius}, centre))
        return;
    float cx = centre.x * c->scale, cy = centre.y * c->scale, r = radius * c->scale;
    for (int y = (int)(cy - r) - 1; y <= (int)(cy + r) + 1; y++)
        for (int x = (int)(cx - r) - 1; x <= (int)(cx + r) + 1; x++)
            plot(c, x, y, color, r + 0.5f - hypotf((float)x + 0.5f - cx, (float)y + 0.5f - cy));
}

/* Wu's method, with a width: one step along the longer axis, and a few pixels across it. */
void canvas_line(const ui_canvas *c, point from, point to, uint32_t color)
{
    bool steep = fabsf(to.y - from.y) > fabsf(to.x - from.x);
    point a = steep ? (point){from.y, from.x} : from, b = steep ? (point){to.y, to.x} : to;
    if (!(fabsf(b.x - a.x) > 0))
        return;
    float slope = (b.y - a.y) / (b.x - a.x), reach = 0.5f + 0.6f * c->scale * hypotf(1, slope);
    float limit = (float)SDL_max(c->width, c->height);
    float start = fminf(a.x, b.x) * c->scale, end = fmaxf(a.x, b.x) * c->scale;
    for (int i = (int)SDL_clamp(start, 0, limit); i < (int)SDL_clamp(end, 0, limit); i++) {
        float centre = a.y * c->scale + ((float)i + 0.5f - a.x * c->scale) * slope;
        if (fabsf(centre) > limit)
            continue;
        for (int k = (int)(centre - reach); k <= (int)(centre + reach); k++)
            plot(c, steep ? k : i, steep ? i : k, color, reach - fabsf((float)k + 0.5f - centre));
    }
}

/* Names and messages come from files, so what is not printable UTF-8 is replaced. */
static uint32_t next_codepoint(const char **text)
{
    uint32_t code = (uint8_t)(*text)[0];
    ++*text;
    if (code >= ' ' && code < 0x7f)
        return code;
    if (code < 0xc2 || code > 0xf4)
        return REPLACEMENT_CHARACTER;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    for (code &= 0x3fu >> more; more > 0; more--, ++*text) {
        if ((**text & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code = code << 6 | (**text & 0x3f);
    }
    return code;
}

/* The end of as much text before `end` as fits in `*width` points, which becomes its width. */
static const char *fit(const ui_canvas *c, font_style style, const char *text, const char *end,
                       float *width)
{
    float used = 0;
    for (const char *next = text; text < end; text = next) {
        const glyph *g = font_glyph(c->font, style, c->scale, next_codepoint(&next));
        if (used + g->advance / c->scale > *width + 0.5f)
            break;
        used += g->advance / c->scale;
    }
    *width = used;
    return text;
}

static void draw_glyph(const ui_canvas *c, const glyph *g, int pen, int baseline, uint32_t color)
{
    int left = pen + g->left, top = baseline + g->top;
    uint32_t weight = weight_of(color);
    for (int y = SDL_max(0, -top); y < SDL_min(g->height, c->height - top); y++) {
        for (int x = SDL_max(0, -left); x < SDL_min(g->width, c->width - left); x++) {
            uint32_t *pixel = &c->pixels[(top + y) * c->stride + left + x];
            *pixel = mix(*pixel, color, (g->pixels[y * g->stride + x] >> 24) * weight >> 8);
        }
    }
}

static void draw_run(const ui_canvas *c, box b, text_align align, font_style style, uint32_t color,
                     const char *text, const char *end)
{
    float width = b.width;
    end = fit(c, style, text, end, &width);
    float pen = (b.x + (b.width - width) * (float)align / ALIGN_RIGHT) * c->scale;
    int baseline = to_pixels(c, b.y + (b.height + font_size(style) * CAP_HEIGHT) / 2);
    while (color && text < end) {
        const glyph *g = font_glyph(c->font, style, c->scale, next_codepoint(&text));
        draw_glyph(c, g, (int)lroundf(pen), baseline, color);
        pen += g->advance;
    }
}

void canvas_text(const ui_canvas *c, box b, text_align align, font_style style, uint32_t color,
                 const char *text)
{
    draw_run(c, b, align, style, color, text, text + strlen(text));
}

float canvas_text_width(const ui_canvas *c, font_style style, const char *text)
{
    float width = INFINITY;
    fit(c, style, text, text + strlen(text), &width);
    return width;
}

float canvas_paragraph(const ui_canvas *c, box b, text_align align, font_style style,
                       uint32_t color, const char *text)
{
    box line = {b.x, b.y, b.width, roundf(font_size(style) * LINE_SPACING)};
    for (const char *end = text + strlen(text); text < end; line.y += line.height) {
        float width = b.width;
        const char *stop = fit(c, style, text, end, &width), *space = stop;
        if (stop == text)
            break;
        while (stop < end && space > text && *space != ' ')
            space--;
        stop = space > text ? space : stop;
        draw_run(c, line, align, style, color, text, stop);
        text = stop + strspn(stop, " ");
    }
    return line.y - b.y;
}
