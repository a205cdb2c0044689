/* A transformed box as an opening would lie in it: a door's leaf, or an opening that was given. */
#ifndef SGI_FORMAT_FLAT_BOX_H
#define SGI_FORMAT_FLAT_BOX_H

#include "format/openings.h"

/* The longest side comes first, and the thinnest last. */
SGI_SHARED sgi_opening sgi_flat_box(const sgi_box *local, const float world[16]);

/* Whether it has the shape of a door. */
static inline bool sgi_is_leaf_shaped(const sgi_opening *box)
{
    return box->half_size[2] < 0.4f * box->half_size[1];
}

#endif
