/* Lines and overlays, painted on rows of the finished target. An 8-bit target is blended as it is
 * stored, in sRGB, so an image that is drawn at its own size keeps its bytes. */
#include "render/effects/image.h"
#include "render/kernels.h"

VINLINE vfloat byte_of(vint words, int index)
{
    return vto_float(words >> 8 * index & 255) * (1.0f / 255);
}

static __attribute__((noinline)) void blend_floats(char *pixels, uint32_t count, vrgba paint)
{
    const vfloat color[3] = {paint.color.x, paint.color.y, paint.color.z};
    for (uint32_t lane = 0; lane < count; lane++, pixels += sizeof(float[3])) {
        float rgb[3], alpha = paint.alpha[lane];
        memcpy(rgb, pixels, sizeof rgb);
        for (int c = 0; c < 3; c++)
            rgb[c] = rgb[c] * (1.0f - alpha) + color[c][lane] * alpha;
        memcpy(pixels, rgb, sizeof rgb);
    }
}

/* Onto the pixels of a row from `x` on. Lanes past the frame's edge are left out. */
VINLINE void blend_run(const sgi_frame *frame, uint32_t x, uint32_t y, vrgba paint)
{
    char *row = (char *)frame->pixels + y * frame->pitch;
    uint32_t count = SGI_MIN(frame->width - x, (uint32_t)LANES);
    if (frame->format == SGI_TARGET_RGB32F) {
        blend_floats(row + x * sizeof(float[3]), count, paint);
        return;
    }
    uint32_t tail[LANES] = {0};
    void *pixels = row + x * sizeof *tail;
    vint words = vload_int(count == LANES ? pixels : memcpy(tail, pixels, count * sizeof *tail));
    if (frame->format == SGI_TARGET_BGRA8)
        paint.color = (vvec3){paint.color.z, paint.color.y, paint.color.x};
    vvec3 old = {byte_of(words, 0), byte_of(words, 1), byte_of(words, 2)};
    words = pack_bytes(vlerp3(old, paint.color, paint.alpha), vsplat(0.5f)) | (words & -0x1000000);
    vstore_int(count == LANES ? pixels : tail, words);
    if (count < LANES)
        memcpy(pixels, tail, count * sizeof *tail);
}

VINLINE vfloat centres_from(uint32_t x)
{
    return vto_float(vlane_index()) + ((float)x + 0.5f);
}

/* ---- Lines ---- */

/* The farthest of the four surfaces about a point of the frame. */
VINLINE vfloat farthest_about(const sgi_pipeline *pipeline, vfloat x, vfloat y)
{
    const sgi_frame *frame = &pipeline->frame;
    vfloat farthest = vsplat(0.0f);
    for (int corner = 0; corner < 4; corner++) {
        vint column = vto_int(vclamp(x + (corner & 1 ? 0.5f : -0.5f), 0, (float)frame->width - 1));
        vint row = vto_int(vclamp(y + (corner & 2 ? 0.5f : -0.5f), 0, (float)frame->height - 1));
        farthest = vmax(farthest,
                        vgather(pipeline->effects.depth.at, row * (int32_t)frame->width + column));
    }
    return farthest;
}

/* A pixel shows a line if the line's nearest point does. That is compared with the farthest surface
 * about it, so a line that lies on a surface shows whole at any angle. The slack of a pixel or two
 * is for one that lies in a crease. */
VINLINE vint line_shows(const sgi_pipeline *pipeline, const sgi_placed_line *line, vfloat along)
{
    const float slack = 2.0f;
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    along = vclamp(along, 0.0f, line->length);
    vfloat depth = line->depth + along * line->depth_step;
    vfloat distance = viewpoint->orthographic
                          ? depth + (viewpoint->advance - slack / viewpoint->focal)
                          : (1.0f - slack / viewpoint->focal) / depth;
    return distance <= farthest_about(pipeline, line->from[0] + along * line->way[0],
                                      line->from[1] + along * line->way[1]);
}

/* Its ends are square, and reach half its width past its points. */
static void paint_line_row(const sgi_pipeline *pipeline, const sgi_placed_line *line, uint32_t y)
{
    bool smooth = sgi_pipeline_has(pipeline, SGI_FEATURE_ANTIALIASING);
    float down = (float)y + 0.5f - line->from[1];
    float first = line->box.first[0], end = line->box.end[0];
    if (fabsf(line->way[1]) > 1e-6f) {
        float middle = line->from[0] + down * line->way[0] / line->way[1];
        float reach = 0.5f * (line->width + 1.0f) / fabsf(line->way[1]);
        first = glm_clamp(middle - reach, first, end);
        end = glm_clamp(middle + reach + 1.0f, first, end);
    }
    for (uint32_t x = (uint32_t)first; x < (uint32_t)end; x += LANES) {
        vfloat right = centres_from(x) - line->from[0];
        vfloat along = right * line->way[0] + down * line->way[1];
        vfloat alpha =
            band_coverage(right * line->way[1] - down * line->way[0], line->width, smooth) *
            band_coverage(along - 0.5f * line->length, line->length + line->width, smooth);
        if (!vany(alpha > 0.0f))
            continue;
        if (!line->on_top)
            alpha = vkeep(line_shows(pipeline, line, along), alpha);
        blend_run(&pipeline->frame, x, y, (vrgba){vsplat3(line->color), alpha * line->color[3]});
    }
}

/* ---- Overlays ---- */

VINLINE vint pixel_near(const sgi_overlay *overlay, vfloat x, vfloat y)
{
    vint column = vto_int(vclamp(x, 0.0f, (float)overlay->width - 1.0f));
    vint row = vto_int(vclamp(y, 0.0f, (float)overlay->height - 1.0f));
    return vgather_int(overlay->pixels, row * (int32_t)overlay->width + column);
}

/* From the caller's own pixels. Colours are weighed by their alpha, so clear ones leave no fringe.
 */
VINLINE vrgba sample_pixels(const sgi_placed_overlay *placed, vfloat x, vfloat y)
{
    const sgi_overlay *overlay = placed->given;
    float width = (float)overlay->width, height = (float)overlay->height;
    x = within_part(&placed->image, 0, x, vsplat(0.5f / width)) * width;
    y = within_part(&placed->image, 1, y, vsplat(0.5f / height)) * height;
    if (overlay->part.filter == SGI_FILTER_NEAREST) {
        vint words = pixel_near(overlay, x, y);
        return (vrgba){{byte_of(words, 0), byte_of(words, 1), byte_of(words, 2)},
                       byte_of(words, 3)};
    }
    vfloat left = vfloor(x - 0.5f), top = vfloor(y - 0.5f);
    vrgba sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        vfloat column = left + (float)(corner & 1), row = top + (float)(corner >> 1);
        vint words = pixel_near(overlay, column, row);
        vfloat weight =
            (1.0f - vabs(x - 0.5f - column)) * (1.0f - vabs(y - 0.5f - row)) * byte_of(words, 3);
        sum.color = vmadd3(
            sum.color, (vvec3){byte_of(words, 0), byte_of(words, 1), byte_of(words, 2)}, weight);
        sum.alpha += weight;
    }
    return (vrgba){vscale3(sum.color, 1.0f / vmax(sum.alpha, vsplat(1e-20f))), sum.alpha};
}

static void paint_overlay_row(const sgi_pipeline *pipeline, const sgi_placed_overlay *placed,
                              uint32_t y)
{
    const sgi_overlay *overlay = placed->given;
    const sgi_frame *frame = &pipeline->frame;
    vfloat down = vsplat(((float)y + 0.5f - overlay->position[1]) / overlay->size[1] - 0.5f);
    for (uint32_t x = placed->box.first[0]; x < placed->box.end[0]; x += LANES) {
        vrgba paint = {
            vsplat3(placed->color),
            vkeep(vlane_index() < (int32_t)(placed->box.end[0] - x), vsplat(placed->color[3]))};
        if (overlay->pixels || placed->image.packed != SGI_NONE) {
            vfloat across = (centres_from(x) - overlay->position[0]) / overlay->size[0] - 0.5f;
            vrgba texel = overlay->pixels ? sample_pixels(placed, across, down)
                                          : sample_part(pipeline, &placed->image, across, down,
                                                        vsplat(placed->lod));
            paint.color = vmul3(paint.color, frame->format == SGI_TARGET_RGB32F
                                                 ? srgb_decode_bytes(texel.color)
                                                 : texel.color);
            paint.alpha *= texel.alpha;
        }
        blend_run(frame, x, y, paint);
    }
}

void SGI_KERNEL(sgi_paint_rows)(const sgi_pipeline *pipeline, uint32_t first_row, uint32_t end_row)
{
    const sgi_effects *effects = &pipeline->effects;
    for (const sgi_placed_line *line = effects->lines.at; line < SGI_END(effects->lines); line++)
        for (uint32_t y = SGI_MAX(first_row, (uint32_t)line->box.first[1]);
             y < SGI_MIN(end_row, (uint32_t)line->box.end[1]); y++)
            paint_line_row(pipeline, line, y);
    for (const sgi_placed_overlay *at = effects->overlays.at; at < SGI_END(effects->overlays); at++)
        for (uint32_t y = SGI_MAX(first_row, (uint32_t)at->box.first[1]);
             y < SGI_MIN(end_row, (uint32_t)at->box.end[1]); y++)
            paint_overlay_row(pipeline, at, y);
}
