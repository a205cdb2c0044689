/* The sky's radiance in a direction. */
#ifndef SGI_SHADERS_SKY_H
#define SGI_SHADERS_SKY_H

#include "base/lanes.h"
#include "base/types.h"

#include <softgi/level.h>

/* A least-squares fit over one octant, within 0.00003 radians. */
VINLINE vfloat arc_tangent(vfloat y, vfloat x)
{
    vfloat run = vabs(x), rise = vabs(y);
    vfloat t = vmin(run, rise) / vmax(vmax(run, rise), vsplat(1e-20f)), t2 = t * t;
    vfloat angle =
        t * (0.9998826f +
             t2 * (-0.3305857f + t2 * (0.1813893f + t2 * (-0.0870731f + t2 * 0.0218143f))));
    angle = vselect(rise > run, 0.5f * SGI_PI - angle, angle);
    return vflip_sign(vselect(x < 0.0f, SGI_PI - angle, angle), y);
}

VINLINE vvec3 sky_pixel(const sgi_sky_image *image, vfloat column, vfloat row)
{
    vint at = 3 * (vto_int(row) * (int32_t)image->width + vto_int(column));
    return (vvec3){vgather(image->rgb, at), vgather(image->rgb + 1, at),
                   vgather(image->rgb + 2, at)};
}

/* Bilinear, and seamless all the way round. `turn` is added to u. */
VINLINE vvec3 sky_image_radiance(const sgi_sky_image *image, float turn, vvec3 direction)
{
    float width = (float)image->width, height = (float)image->height;
    vfloat ring = vsqrt(direction.x * direction.x + direction.z * direction.z);
    vfloat u = 0.5f + turn + arc_tangent(direction.z, direction.x) * (0.5f / SGI_PI);
    vfloat x = vsaturate(u - vfloor(u)) * width - 0.5f;
    vfloat y = vclamp(arc_tangent(ring, direction.y) * (height / SGI_PI) - 0.5f, 0.0f, height - 1);
    vfloat left = vfloor(x), top = vfloor(y), across = x - left;
    vfloat right = vkeep(left + 1.0f < width, left + 1.0f);
    vfloat bottom = vmin(top + 1.0f, vsplat(height - 1.0f));
    left += vkeep(left < 0.0f, vsplat(width));
    return vlerp3(vlerp3(sky_pixel(image, left, top), sky_pixel(image, right, top), across),
                  vlerp3(sky_pixel(image, left, bottom), sky_pixel(image, right, bottom), across),
                  y - top);
}

/* `direction` has unit length. */
VINLINE vvec3 sky_radiance(const sgi_sky *sky, const sgi_sky_image *image, vvec3 direction)
{
    vvec3 radiance = vsplat3(sky->color);
    if (sky->type == SGI_SKY_GRADIENT)
        radiance =
            vlerp3(vsplat3(sky->horizon),
                   vselect3(direction.y > 0.0f, radiance, vsplat3(sky->ground)), vabs(direction.y));
    else if (sky->type == SGI_SKY_IMAGE)
        radiance = sky_image_radiance(image, sky->rotation / 360.0f, direction);
    return vscale3(radiance, vsplat(sky->intensity));
}

#endif
