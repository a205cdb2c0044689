/* Morphological anti-aliasing (Reshetov, "Morphological Antialiasing", 2009), only where the
 * visibility buffer had an edge, so that textures stay sharp. A straight run of edge between two
 * rows or columns that ends in a step is a slanted line; the pixels along it take their share of
 * the colour from across it. */
#include "base/lanes_records.h"
#include "render/kernels.h"

enum {
    KEY_JUMP = 2,        /* a larger change of key is another surface */
    COLOR_CONTRAST = 15, /* a smaller change of each channel shows no steps */
    MAX_REACH = 24,      /* pixels that one step is spread over */
    OPAQUE = -0x1000000
};

/* ---- Finding edges ---- */

VINLINE vint is_edge(vint a, vint b)
{
    vint change = vdiffer_bytes(a, b);
    return ((vint)((vuint)change >> 24) > KEY_JUMP) &
           ((change & 0x010101 * (255 - COLOR_CONTRAST)) != 0);
}

static void find_row_edges(const sgi_pipeline *pipeline, uint32_t y)
{
    const sgi_canvas *canvas = &pipeline->canvas;
    uint32_t width = pipeline->frame.width;
    const uint32_t *row = canvas->colors.at + y * canvas->pitch;
    const uint32_t *below = y + 1 < pipeline->frame.height ? row + canvas->pitch : row;
    uint8_t *edges = canvas->edges.at + (y + SGI_EDGE_MARGIN) * canvas->pitch;
    for (uint32_t x = 0; x < width; x += LANES) {
        vint here = vload_int(row + x);
        vint found = (is_edge(here, vload_int(below + x)) & SGI_EDGE_BELOW) |
                     (is_edge(here, vload_int(row + x + 1)) & SGI_EDGE_RIGHT);
        vstore_low_bytes(edges + x, found);
    }
    edges[width - 1] &= SGI_EDGE_BELOW;
    memset(edges + width, 0, canvas->pitch - width);
}

void SGI_KERNEL(sgi_find_edges)(const sgi_pipeline *pipeline, uint32_t first_row, uint32_t end_row)
{
    for (uint32_t y = first_row; y < end_row; y++)
        find_row_edges(pipeline, y);
}

/* ---- Smoothing them ---- */

/* The rows that one job may write. */
typedef struct band {
    uint8_t *pixels; /* the target's, or the picture's that is being kept */
    size_t pixel_pitch;
    int32_t width;
    const uint32_t *colors;
    const uint8_t *edges; /* of the frame's first pixel */
    ptrdiff_t pitch;
    int32_t first_row, end_row;
} band;

/* A run lies between the pixels from (x, y) on and their neighbours below, or to the right if it is
 * upright. */
typedef struct run {
    int32_t x, y, length;
    bool upright;
} run;

/* Moves a pixel of the target toward a colour by `share` of 256. */
VINLINE void blend_pixel(const band *rows, int32_t x, int32_t y, uint32_t color, uint32_t share)
{
    const uint32_t even = 0x00ff00ff;
    if (y < rows->first_row || y >= rows->end_row)
        return;
    uint8_t *place = rows->pixels + (size_t)y * rows->pixel_pitch + 4 * (size_t)x;
    uint32_t old;
    memcpy(&old, place, sizeof old);
    uint32_t outer = (old & even) * (256 - share) + (color & even) * share + 0x00800080;
    uint32_t middle = (old & 0xff00) * (256 - share) + (color & 0xff00) * share + 0x8000;
    uint32_t mixed = (outer >> 8 & even) | (middle >> 8 & 0xff00) | (uint32_t)OPAQUE;
    memcpy(place, &mixed, sizeof mixed);
}

/* `way` is 1 for the run's start and -1 for its end. */
VINLINE void smooth_end(const band *rows, run line, int32_t way)
{
    int32_t along_x = !line.upright, along_y = line.upright;
    ptrdiff_t along = line.upright ? rows->pitch : 1, across = line.upright ? 1 : rows->pitch;
    uint8_t crossing = line.upright ? SGI_EDGE_BELOW : SGI_EDGE_RIGHT;
    int32_t from = way > 0 ? 0 : line.length - 1;
    int32_t x = line.x + from * along_x, y = line.y + from * along_y;

    /* The step is an edge across the end, on one side of the run alone. One that goes on for
     * another pixel is a true corner, or a longer run that does the blending. */
    const uint8_t *step = rows->edges + y * rows->pitch + x - (way > 0 ? along : 0);
    const int32_t side = (step[across] & crossing) != 0;
    if (!((step[0] ^ step[across]) & ~step[(3 * side - 1) * across] & crossing))
        return;

    x += side * along_y;
    y += side * along_x;
    ptrdiff_t other = (1 - 2 * side) * across;
    int32_t span = SGI_MIN(line.length, 2 * MAX_REACH), unit = (128 << 8) / span;
    for (int32_t i = 0; 2 * i < span; i++, x += way * along_x, y += way * along_y) {
        /* The line's height over the pixel's centre; it leaves a middle pixel a small triangle. */
        int32_t height = span - 2 * i - 1;
        uint32_t share = (uint32_t)(height ? height * unit : unit / 4) >> 8;
        blend_pixel(rows, x, y, rows->colors[y * rows->pitch + x + other], share);
    }
}

/* A run that comes into the band from above is followed back, far enough that each band finds the
 * same blends for it. */
VINLINE void smooth_run(const band *rows, int32_t x, int32_t y, bool upright)
{
    uint8_t flag = upright ? SGI_EDGE_RIGHT : SGI_EDGE_BELOW;
    ptrdiff_t along = upright ? rows->pitch : 1;
    const uint8_t *edges = rows->edges + y * rows->pitch + x;
    int32_t before = 0, after = 1;
    int32_t limit = upright ? rows->end_row - y + 2 * MAX_REACH : INT32_MAX;
    while (upright && before < 2 * MAX_REACH && edges[-(before + 1) * along] & flag)
        before++;
    while (after < limit && edges[after * along] & flag)
        after++;
    run line = {x, y - before, before + after, upright};
    smooth_end(rows, line, 1);
    smooth_end(rows, line, -1);
}

/* The runs of one kind that start in a row, or go on into the band there. */
VINLINE void smooth_row(const band *rows, int32_t y, bool upright)
{
    typedef uint8_t vbytes __attribute__((vector_size(4 * LANES)));
    enum { STEP = 64 };
    const int32_t flags = (upright ? SGI_EDGE_RIGHT : SGI_EDGE_BELOW) * 0x01010101;
    const int32_t going_on = upright && y == rows->first_row ? 0 : flags;
    const uint8_t *edges = rows->edges + y * rows->pitch;
    const uint8_t *before = edges - (upright ? rows->pitch : 1);
    for (int32_t x = 0; x < rows->width; x += STEP) {
        uint8_t starts[STEP];
        VUNROLL
        for (int32_t i = 0; i < STEP; i += 4 * LANES) {
            vint first = vload_int(edges + x + i) & flags & ~(vload_int(before + x + i) & going_on);
            vstore_int(starts + i, (vint)((vbytes)first != 0));
        }
        for (uint64_t bits = vbits_of_64_bytes(starts); bits; bits &= bits - 1)
            smooth_run(rows, x + __builtin_ctzll(bits), y, upright);
    }
}

static void smooth_rows(const band *rows)
{
    /* The edges below the row above reach into the band. */
    for (int32_t y = SGI_MAX(rows->first_row - 1, 0); y < rows->end_row; y++)
        smooth_row(rows, y, false);
    for (int32_t y = rows->first_row; y < rows->end_row; y++)
        smooth_row(rows, y, true);
}

static void prefetch_bytes(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i += 64)
        __builtin_prefetch(bytes + i, 0, 2);
}

/* `from` has the canvas's pitch. */
static void copy_rows(const band *rows, const uint32_t *from, void *pixels, size_t pitch)
{
    const size_t width = (size_t)rows->width;
    for (ptrdiff_t y = rows->first_row; y < rows->end_row; y++) {
        const uint32_t *row = from + y * rows->pitch;
        uint8_t *to = (uint8_t *)pixels + y * pitch;
        size_t x = 0;
        for (; x + LANES <= width; x += LANES)
            vstore_int(to + 4 * x, vload_int(row + x) | OPAQUE);
        for (; x < width; x++)
            memcpy(to + 4 * x, &(uint32_t){row[x] | (uint32_t)OPAQUE}, 4);
    }
}

void SGI_KERNEL(sgi_present_rows)(const sgi_pipeline *pipeline, uint32_t first_row,
                                  uint32_t end_row)
{
    const sgi_canvas *canvas = &pipeline->canvas;
    const sgi_frame *frame = &pipeline->frame;
    const sgi_kept_picture *picture = &pipeline->temporal->now;
    const band rows = {picture->kept ? (uint8_t *)picture->colors.at : frame->pixels,
                       picture->kept ? canvas->pitch * sizeof(uint32_t) : frame->pitch,
                       (int32_t)frame->width,
                       canvas->colors.at,
                       canvas->edges.at + SGI_EDGE_MARGIN * canvas->pitch,
                       (ptrdiff_t)canvas->pitch,
                       (int32_t)first_row,
                       (int32_t)end_row};
    prefetch_bytes(rows.edges + (ptrdiff_t)first_row * rows.pitch,
                   (end_row - first_row) * canvas->pitch);
    copy_rows(&rows, canvas->colors.at, rows.pixels, rows.pixel_pitch);
    if (!sgi_pipeline_has(pipeline, SGI_FEATURE_ANTIALIASING))
        return;
    smooth_rows(&rows);
    if (pipeline->temporal->weight > 0.0f)
        SGI_KERNEL(sgi_steady_edges)(pipeline, first_row, end_row);
    if (picture->kept)
        copy_rows(&rows, picture->colors.at, frame->pixels, frame->pitch);
}
