/* Shadow maps, drawn a page at a time when a pixel first needs one. There is no shadow pass: call
 * sgi_shadows_begin, and then the functions here and in visibility.h while shading. Positions are
 * relative to the camera. */
#ifndef SGI_RENDER_SHADOW_MAPS_SHADOWS_H
#define SGI_RENDER_SHADOW_MAPS_SHADOWS_H

#include "base/cpu.h"
#include "lighting/world/world.h"
#include "render/raster/depth.h"

typedef struct sgi_shadows sgi_shadows;
typedef struct sgi_shadow_reader sgi_shadow_reader; /* one worker's access to the maps */

/* Of the frame since sgi_shadows_begin. */
typedef struct sgi_shadow_stats {
    uint32_t pages_drawn; /* whole or in part, by all workers */
    uint32_t static_triangles, dynamic_triangles;
    float milliseconds; /* spent finding and drawing pages, as a mean over the workers */
} sgi_shadow_stats;

/* Belongs to the heap. NULL when memory runs out. */
sgi_shadows *sgi_shadows_new(sgi_heap *heap, const sgi_raster *raster, uint32_t workers);

/* Starts a frame, after the raster has been committed. It reads the world's lights and settings,
 * and draws nothing. */
sgi_result sgi_shadows_begin(sgi_shadows *shadows, const sgi_world *world,
                             const sgi_viewpoint *viewpoint, sgi_error *error);

/* Within a frame, takes another viewpoint for the camera: its image in a mirror, or itself again.
 * No thread may be reading the maps. */
void sgi_shadows_aim(sgi_shadows *shadows, const sgi_viewpoint *viewpoint);

/* Until the next call, maps are read as if the camera saw every point along this vector, whose
 * length sets their level. NULL goes back to the frame's lens. No thread may be reading them. */
void sgi_shadows_set_sight(sgi_shadows *shadows, const float sight[3]);

/* False where the light's map would be empty: its visibility is 1, and it must not be read. */
bool sgi_shadows_has_map(const sgi_shadows *shadows, uint32_t light);

sgi_shadow_reader *sgi_shadows_reader(sgi_shadows *shadows, uint32_t worker);

sgi_shadow_stats sgi_shadows_stats(const sgi_shadows *shadows);

/* Whether the coarsest level of a point or spot light's map shows all of a box in shadow. */
bool sgi_shadow_hides_box(sgi_shadow_reader *reader, uint32_t light, const sgi_box *box,
                          bool with_dynamic);

enum { SGI_HULL_CORNERS = 8 };

/* The convex hull of these points. Each coordinate is there twice over, to fill any vector. */
typedef struct sgi_shadow_hull {
    _Alignas(64) float corners[3][2 * SGI_HULL_CORNERS];
} sgi_shadow_hull;

typedef enum sgi_hull_shadow { SGI_HULL_UNSURE, SGI_HULL_LIT, SGI_HULL_DARK } sgi_hull_shadow;

/* What the map would give for every pixel in the hull, if that is cheap to tell. */
typedef sgi_hull_shadow sgi_hull_shadow_fn(sgi_shadow_reader *reader, uint32_t light,
                                           const sgi_shadow_hull *hull);
SGI_KERNEL_DECLARE(sgi_hull_shadow_fn, sgi_shadow_of_hull);

#endif
