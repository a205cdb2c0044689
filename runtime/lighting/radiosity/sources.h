/* Sources are the sky and the emitters, whose light arrives with no bounce. They never move, so the
 * baker can store their shadows as finely as baked light: see bake/realtime_detail/source_gain.c.
 */
#ifndef SGI_LIGHTING_RADIOSITY_SOURCES_H
#define SGI_LIGHTING_RADIOSITY_SOURCES_H

#include "format/level.h"

/* The light for which those shadows are baked. It sets the luminance of each of the transport's
 * nodes, with every door open and nothing reflected. If no source shines in the level as it was
 * made, the sky is switched on. False when memory runs out. */
SGI_SHARED bool sgi_reference_sources(const sgi_level *level, sgi_heap *heap, float *nodes);

#endif
