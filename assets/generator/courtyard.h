/* The plan of the bundled scene, in metres. +X is east and +Z is south.
 *
 *          +--- north room ---+       tower
 *     +----+------------------+----+---------+
 *     |    north arcade            |         |
 *     | w  +-----------------------+  house  |
 *     | e  |                       +------+  |
 *     | s  | pool  fountain       door hall  |
 *     | t  |                       +------+  |
 *     |    +-----------------------+         |
 *     |    south arcade       sign |         |
 *     +----------------------------+---------+ */
#ifndef ASSETS_COURTYARD_H
#define ASSETS_COURTYARD_H

#include "glb.h"

#define BAY 2.8f             /* from column to column */
#define COURT_X (2.5f * BAY) /* from the fountain to the west columns, and to the house */
#define COURT_Z (1.5f * BAY) /* to the north and the south columns */
#define PIER 0.23f           /* half the thickness of an arch */
#define SPRING 2.45f         /* the height at which the arches start */
#define EAVES 4.5f
#define RIDGE 5.6f
#define WALL 0.4f
#define DADO 1.0f /* the height of the tiling on walls */
#define ROOM_HEIGHT 3.9f

#define HALL_DOOR ((opening){0, 1.05f, 0, 2.35f})

/* Quarter turns that make +Z face this way. */
enum { SOUTH, EAST, NORTH, WEST };

/* The `extras` of nodes. */
#define PROBE_LIT "{\"receive_gi\": \"probes\"}"
#define COARSE "{\"scale_in_lightmap\": 0.4, \"realtime_resolution\": 1}"
#define HARDLY_SEEN "{\"scale_in_lightmap\": 0.1, \"realtime_resolution\": 0.4}"

/* ---- masonry.c: what the buildings share. All face +Z, from z = 0. ---- */

/* Whitewash over a tiled dado. */
void build_inner_wall(shaper *s, float x0, float x1, float top, const opening *openings, int count);
/* A ring of alternating stones, which stands out from `z`; its underside goes back to `back`. */
void build_voussoirs(shaper *s, opening o, float width, float z, float back);
/* A stone frame, and the lining of the opening through a wall. */
void build_surround(shaper *s, opening o, float width);
/* It ends at `height`, and reaches out to the tiles' edge. */
void build_cornice(shaper *s, float x0, float x1, float height);
/* Barrel tiles that rise backward from the cornice. Beyond `x0` and `x1` they may run on into
 * valleys, to meet the next roof. */
void build_roof(shaper *s, float x0, float x1, float height, float run, float rise,
                const bool valleys[2]);

/* ---- The parts of the scene ---- */

void build_arcade(glb *g);
void build_house(glb *g);
void build_rooms(glb *g);
/* The way into the north room from a bay of the north arcade, about its centre; NULL: none. */
const opening *north_room_opening(int bay);
void build_furnishings(glb *g);
void build_garden(glb *g);
void build_lamps(glb *g);

/* Each of these is a file of its own, so that it is an object that can be moved. */
void build_doors(glb *g);
void build_stroller(glb *g);
void build_visitor(glb *g);
void build_ball(glb *g);

#endif
