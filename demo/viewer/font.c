#include "viewer/font.h"

#include "cli/cli.h"

#include <SDL.h>
#include <stb/stb_truetype.h>
#include <stdlib.h>

enum { REGULAR, BOLD, FACES };
enum { SLOTS = 256 * FONT_PHASES }; /* no two Latin-1 glyphs share one */

static const struct {
    int face;
    float size;
} styles[FONT_STYLES] = {[FONT_BODY] = {REGULAR, 12.5f},
                         [FONT_SMALL] = {REGULAR, 11},
                         [FONT_HEADING] = {BOLD, 10.5f},
                         [FONT_TITLE] = {REGULAR, 17}};

typedef struct slot {
    uint32_t key;
    float scale;
    glyph glyph;
} slot;

struct font {
    unsigned char *files[FACES];
    stbtt_fontinfo faces[FACES];
    slot slots[FONT_STYLES][SLOTS];
};

sgi_result font_open(font **result, sgi_error *error)
{
    static const char *const paths[FACES] = {VIEWER_FONT_DIR "/DejaVuSans.ttf",
                                             VIEWER_FONT_DIR "/DejaVuSans-Bold.ttf"};
    font *f = calloc(1, sizeof *f);
    if (!f)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    for (int i = 0; i < FACES; i++) {
        f->files[i] = SDL_LoadFile(paths[i], NULL);
        if (!f->files[i] || !stbtt_InitFont(&f->faces[i], f->files[i], 0)) {
            font_close(f);
            return cli_error(error, SGI_ERROR_IO, "%s: cannot read the font", paths[i]);
        }
    }
    *result = f;
    return SGI_OK;
}

void font_close(font *f)
{
    if (!f)
        return;
    for (int style = 0; style < FONT_STYLES; style++)
        for (int i = 0; i < SLOTS; i++)
            stbtt_FreeBitmap(f->slots[style][i].glyph.coverage, NULL);
    for (int i = 0; i < FACES; i++)
        SDL_free(f->files[i]);
    free(f);
}

float font_size(font_style style)
{
    return styles[style].size;
}

static glyph rasterise(const stbtt_fontinfo *face, float pixels, int codepoint, float shift)
{
    float scale = stbtt_ScaleForMappingEmToPixels(face, pixels);
    int advance;
    stbtt_GetCodepointHMetrics(face, codepoint, &advance, NULL);
    glyph g = {.advance = (float)advance * scale};
    g.coverage = stbtt_GetCodepointBitmapSubpixel(face, scale, scale, shift, 0, codepoint, &g.width,
                                                  &g.height, &g.left, &g.top);
    if (!g.coverage)
        g.height = 0;
    /* Light text is blended on a dark ground in sRGB, which would thin its strokes. */
    for (int i = 0; i < g.width * g.height; i++)
        g.coverage[i] = (uint8_t)(255 * SDL_powf((float)g.coverage[i] / 255, 0.75f));
    return g;
}

const glyph *font_glyph(font *f, font_style style, float scale, uint32_t codepoint, int phase)
{
    uint32_t key = codepoint * FONT_PHASES + (uint32_t)phase;
    slot *s = &f->slots[style][key % SLOTS];
    if (s->key != key || s->scale != scale) {
        stbtt_FreeBitmap(s->glyph.coverage, NULL);
        *s = (slot){key, scale,
                    rasterise(&f->faces[styles[style].face], styles[style].size * scale,
                              (int)codepoint, (float)phase / FONT_PHASES)};
    }
    return &s->glyph;
}
