/* What a section of a level needs to declare its arrays; see level.h. */
#ifndef SGI_LEVEL_CHUNK_H
#define SGI_LEVEL_CHUNK_H

#include "core/memory.h"
#include "core/types.h"

#include <softgi/level.h>

#define SGI_CHUNK_MEMBER(type, member, tag) SGI_ARRAY(type) member;

#endif
