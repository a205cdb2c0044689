/* The rasteriser in depth-only form, for shadow maps. Both sides of a face block. Blended faces and
 * draws that cast no shadows do not. */
#ifndef SGI_RENDER_RASTER_DEPTH_H
#define SGI_RENDER_RASTER_DEPTH_H

#include "render/raster/raster.h"

/* From the world to a tile. The rows give x, y, z and w of (point - origin, 1). Then x / w and
 * y / w are pixels right and down from the tile's centre, and z / w is depth, which is greater for
 * what is nearer. Nothing is drawn at a depth of 0 or less. Either z or w is the constant 1. */
typedef struct sgi_projection {
    double origin[3];
    double rows[4][4];
    /* If not 0, a face whose plane passes this near to the eye is taken to be edge on. */
    float clearance;
    float radius; /* a shell that lies wholly within this of the eye is the lamp, and is left out */
    float near_cut; /* if not 0, nothing is drawn at a depth above one over this */
    bool mirrored;  /* the fronts of faces wind the other way than in a camera */
    bool no_masks;  /* faces with an alpha mask are left out */
    /* If it has a normal, a plane in place of `near_cut`. What is drawn is where its product with
     * (point - origin, 1) is positive. Faces within `cut_slack` of it lie in it, and are not. */
    double cut[4];
    float cut_slack;
    float cut_overlap; /* a face that crosses it goes on by this much more, times w */
    /* Metres by which a level of detail may stray where w is 1. It grows with w. */
    float tolerance;
} sgi_projection;

/* A small frame gets the shadows of one with this focal length in pixels. */
#define SGI_SHORT_FOCAL 600.0f

/* In pixels. An orthographic lens counts as a pinhole that is as far away as its frame is high. */
static inline float sgi_viewpoint_pinhole_focal(const sgi_viewpoint *viewpoint)
{
    return viewpoint->orthographic ? (float)viewpoint->height : viewpoint->focal;
}

typedef enum sgi_casters { SGI_CASTERS_STATIC, SGI_CASTERS_DYNAMIC, SGI_CASTER_KINDS } sgi_casters;

/* Adds casters to what tile->solid holds, and sets tile->triangles. In place of ids it writes
 * facets, as sgi_shadow_page has them. */
void sgi_raster_draw_depth(const sgi_raster *raster, const sgi_projection *projection,
                           sgi_casters casters, sgi_tile *tile);

/* A dynamic caster that may touch a tile, or a box around several. */
typedef struct sgi_caster_box {
    uint32_t left, right, top, bottom; /* pixels, with both ends */
    float nearest;                     /* the greatest depth that it can have */
    const sgi_box *bounds;             /* of one caster, in the world; NULL for several */
    uint64_t revision;                 /* of one: no other caster or pose has the same */
} sgi_caster_box;

/* For several casters, returns whether to go on to them. */
typedef bool sgi_survey_fn(void *context, const sgi_caster_box *box);

/* Visits the dynamic casters, and draws nothing. */
void sgi_raster_survey(const sgi_raster *raster, const sgi_projection *projection, sgi_tile *tile,
                       sgi_survey_fn *visit, void *context);

sgi_isa sgi_raster_isa(const sgi_raster *raster);

enum { SGI_LISTED_CASTERS = 64, SGI_LISTED_MOVES = 32 };

typedef struct sgi_caster_moves {
    uint32_t count;                  /* over SGI_LISTED_MOVES if they do not fit, or are not all */
    sgi_box boxes[SGI_LISTED_MOVES]; /* each around a caster before and after it moved */
} sgi_caster_moves;

typedef struct sgi_caster_summary {
    uint64_t revision; /* changes when any of them does */
    uint32_t count;
    sgi_box bounds;                    /* empty if there are none */
    sgi_box boxes[SGI_LISTED_CASTERS]; /* of each, if they all fit */
    uint64_t previous;                 /* the revision before this one */
    sgi_caster_moves moves;            /* since then */
} sgi_caster_summary;

const sgi_caster_summary *sgi_raster_casters(const sgi_raster *raster, sgi_casters casters);

#endif
