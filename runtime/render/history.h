/* What a camera keeps from one frame to the next: its exposure, its shadow maps and its picture.
 *
 * Each viewport has histories for either kind of lens. An engine may also draw from several cameras
 * in turn without numbering them. So a camera that jumps leaves a copy of its history behind, and a
 * frame that soon comes back to that place takes the copy up as a camera of its own. */
#ifndef SGI_RENDER_HISTORY_H
#define SGI_RENDER_HISTORY_H

#include "render/post/exposure.h"
#include "render/post/temporal.h"
#include "render/shadow_maps/shadows.h"

enum { SGI_HISTORIES = 5 }; /* four cameras, and a copy */

typedef struct sgi_history {
    float position[3], forward[3];
    uint32_t width, height;
    uint64_t frame; /* when it was last drawn, counted from 1; 0: never */
    sgi_adaptation adaptation;
    sgi_shadows *shadows; /* NULL until a frame takes it up */
    sgi_temporal temporal;
} sgi_history;

typedef struct sgi_histories {
    sgi_history all[SGI_HISTORIES];
    uint32_t last;
} sgi_histories;

/* The history that a frame goes on from. The viewpoint has not been fitted. */
sgi_history *sgi_history_for(sgi_histories *histories, const sgi_viewpoint *viewpoint);

#endif
