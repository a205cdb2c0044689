#include "viewer/font.h"

#include "cli/cli.h"

#include <SDL_ttf.h>
#include <stdlib.h>

enum { SLOTS = 256 }; /* no two Latin-1 glyphs share one */

#define REGULAR VIEWER_FONT_DIR "/DejaVuSans.ttf"
#define BOLD VIEWER_FONT_DIR "/DejaVuSans-Bold.ttf"

static const struct {
    const char *path;
    float size;
} styles[FONT_STYLES] = {[FONT_BODY] = {REGULAR, 12},
                         [FONT_SMALL] = {REGULAR, 11},
                         [FONT_HEADING] = {BOLD, 11},
                         [FONT_TITLE] = {REGULAR, 17}};

typedef struct slot {
    uint32_t codepoint;
    float scale;
    SDL_Surface *surface;
    glyph glyph;
} slot;

struct font {
    TTF_Font *faces[FONT_STYLES];
    slot slots[FONT_STYLES][SLOTS];
};

sgi_result font_open(font **result, sgi_error *error)
{
    font *f = calloc(1, sizeof *f);
    if (!f || TTF_Init() != 0) {
        free(f);
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    }
    for (int i = 0; i < FONT_STYLES; i++) {
        f->faces[i] = TTF_OpenFont(styles[i].path, (int)styles[i].size);
        if (!f->faces[i]) {
            font_close(f);
            return cli_error(error, SGI_ERROR_IO, "%s: cannot read the font", styles[i].path);
        }
    }
    *result = f;
    return SGI_OK;
}

void font_close(font *f)
{
    if (!f)
        return;
    for (int style = 0; style < FONT_STYLES; style++) {
        for (int i = 0; i < SLOTS; i++)
            SDL_FreeSurface(f->slots[style][i].surface);
        TTF_CloseFont(f->faces[style]);
    }
    TTF_Quit();
    free(f);
}

float font_size(font_style style)
{
    return styles[style].size;
}

const glyph *font_glyph(font *f, font_style style, float scale, uint32_t codepoint)
{
    slot *s = &f->slots[style][codepoint % SLOTS];
    if (s->codepoint == codepoint && s->scale == scale)
        return &s->glyph;
    TTF_Font *face = f->faces[style];
    int left = 0, advance = 0;
    TTF_SetFontSize(face, (int)SDL_lroundf(styles[style].size * scale));
    TTF_GlyphMetrics32(face, codepoint, &left, NULL, NULL, NULL, &advance);
    SDL_FreeSurface(s->surface);
    SDL_Surface *drawn =
        TTF_RenderGlyph32_Blended(face, codepoint, (SDL_Color){255, 255, 255, 255});
    *s =
        (slot){codepoint,
               scale,
               drawn,
               {.left = SDL_min(left, 0), .top = -TTF_FontAscent(face), .advance = (float)advance}};
    if (drawn) {
        s->glyph.pixels = drawn->pixels;
        s->glyph.stride = drawn->pitch / (int)sizeof(uint32_t);
        s->glyph.width = drawn->w;
        s->glyph.height = drawn->h;
    }
    return &s->glyph;
}
