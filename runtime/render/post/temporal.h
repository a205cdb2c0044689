/* Steadying edges over time, after Karis, "High-Quality Temporal Supersampling" (2014).
 *
 * As the camera moves, each frame samples an edge at other places. So a pixel beside an edge is
 * blended with what the last picture showed there, held within the colours that are about it now.
 * No other pixel is touched, and the camera is not jittered. Textures therefore stay sharp, and a
 * camera at rest draws what it would in a single frame. What moves by itself is left out.
 *
 * A block of 4x4 pixels moves as its nearest pixel does. One that has lately had something a pixel
 * thin is blended whole and not held, since the thing may have fallen between this frame's samples.
 */
#ifndef SGI_RENDER_POST_TEMPORAL_H
#define SGI_RENDER_POST_TEMPORAL_H

#include "base/memory.h"
#include "render/raster/viewpoint.h"

#include <softgi/render.h>

/* An anti-aliased frame, before bloom and overlays. */
typedef struct sgi_kept_picture {
    SGI_ARRAY(uint32_t) colors; /* with the canvas's pitch */
    SGI_ARRAY(float) depths;    /* the nearest of each block; infinite if anything in it moves */
    sgi_viewpoint viewpoint;
    sgi_target_format format;
    sgi_view view;
    uint64_t revision; /* of the raster */
    bool kept;         /* otherwise it has no colours or depths */
} sgi_kept_picture;

/* One camera's. */
typedef struct sgi_temporal {
    sgi_kept_picture now, last;
    SGI_ARRAY(int32_t) holds; /* for each block, the frames for which it counts as thin */
    uint32_t resting;         /* frames for which the camera has not moved */
    /* Of the frame being drawn. */
    float weight; /* of the last picture, at most; 0 if there is none to go on from */
    /* These columns take (x, y, 1, depth) to (x w, y w, w) in the last picture. */
    float back[4][4];
} sgi_temporal;

/* `pitch` is the canvas's. False if memory runs out. */
bool sgi_temporal_fit(sgi_temporal *temporal, sgi_heap *heap, const sgi_frame *frame, size_t pitch);

/* Once nothing can keep the frame from being drawn. */
void sgi_temporal_advance(sgi_temporal *temporal, const sgi_frame *frame,
                          const sgi_viewpoint *viewpoint, uint64_t revision);

#endif
