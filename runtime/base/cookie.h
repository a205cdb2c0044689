/* A cookie: the image that a spot or directional light projects, with its smaller copies.
 * lanes_cookie.h has the same lookup over lanes. */
#ifndef SGI_BASE_COOKIE_H
#define SGI_BASE_COOKIE_H

#include "base/memory.h"
#include "base/punctual.h"

enum { SGI_COOKIE_LEVELS = 12, SGI_COOKIE_SIDE = 1 << (SGI_COOKIE_LEVELS - 1) };

/* A texel holds the square roots of red, green and blue, in ten bits each. */
enum { SGI_COOKIE_BITS = 10, SGI_COOKIE_ONE = (1 << SGI_COOKIE_BITS) - 1 };

/* Each level has half the sides of the one before, rounded down, but at least 1. */
typedef struct sgi_cookie {
    uint32_t image; /* that it was made of */
    int32_t width, height, last_level;
    int32_t first_texel[SGI_COOKIE_LEVELS];
    uint32_t texels[];
} sgi_cookie;

/* One for each image that lights have asked for. They never move. */
typedef SGI_ARRAY(sgi_cookie *) sgi_cookies;

/* Finds or makes the cookie of an RGBA8 image. NULL when memory runs out. */
SGI_SHARED const sgi_cookie *sgi_cookies_get(sgi_cookies *cookies, sgi_heap *heap, uint32_t index,
                                             const sgi_image *image);
void sgi_cookies_forget(sgi_cookies *cookies, sgi_heap *heap, uint32_t index);

/* A spot's depths are kept above this, so that a point beside or behind it has a place too. */
#define SGI_LEAST_COOKIE_DEPTH 1e-6f

#endif
