/* Anti-aliased glyphs, rasterised when they are first needed. */
#ifndef VIEWER_FONT_H
#define VIEWER_FONT_H

#include <softgi/base.h>

typedef enum font_style { FONT_BODY, FONT_SMALL, FONT_HEADING, FONT_TITLE, FONT_STYLES } font_style;

/* In pixels, from the pen on the baseline. */
typedef struct glyph {
    const uint32_t *pixels; /* the top byte is coverage */
    int stride, width, height, left, top;
    float advance;
} glyph;

typedef struct font font;

sgi_result font_open(font **result, sgi_error *error);
void font_close(font *f);

/* The size of a style in points, which are pixels at a scale of 1. */
float font_size(font_style style);
/* It lasts until the next call. */
const glyph *font_glyph(font *f, font_style style, float scale, uint32_t codepoint);

#endif
