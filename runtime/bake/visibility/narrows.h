/* The narrows between parts of space, some of which the division goes on to join into one cell. A
 * door may stand in any of them. */
#ifndef SGI_BAKE_VISIBILITY_NARROWS_H
#define SGI_BAKE_VISIBILITY_NARROWS_H

#include "format/openings.h"

typedef struct sgi_narrows {
    SGI_ARRAY(sgi_opening) list; /* the centre of each is open, and its size only a guess */
} sgi_narrows;

#endif
