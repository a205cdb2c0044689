/* A cookie as pixels see it. A pixel covers an ellipse of a surface, and that an ellipse of the
 * cookie, which is read at several points along its length. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_COOKIES_H
#define SGI_RENDER_SHADING_COOKIES_H

#include "base/lanes_cookie.h"
#include "render/shading/batch.h"
#include "shaders_c/brdf.h"

enum { COOKIE_TAPS = 4 };

/* In texels of the first level. */
typedef struct cookie_step {
    vfloat across, down;
} cookie_step;

VINLINE cookie_step step_in_cookie(const sgi_punctual *light, cookie_place place, vvec3 step)
{
    vfloat u = vdot3(step, vsplat3(light->axes[0])) * (0.5f / light->half_size[0]);
    vfloat v = vdot3(step, vsplat3(light->axes[1])) * (-0.5f / light->half_size[1]);
    if (!light->directional) {
        vfloat nearer = vdot3(step, vsplat3(light->toward));
        u += (place.u - 0.5f) * nearer;
        v += (place.v - 0.5f) * nearer;
    }
    return (cookie_step){u * place.nearness * (float)light->cookie->width,
                         v * place.nearness * (float)light->cookie->height};
}

static __attribute__((noinline)) vvec3 cookie_at_pixels(const sgi_viewpoint *viewpoint,
                                                        const sgi_punctual *light, const packet *p)
{
    vfloat width =
        (viewpoint->orthographic ? vsplat(1.0f) : vdot3(p->position, vsplat3(viewpoint->forward))) /
        viewpoint->focal;
    vfloat slant = 1.0f / vmax(vabs(vdot3(p->face, p->view)), vsplat(MIN_COSINE));
    slant = vflip_sign(slant, vdot3(p->face, p->view));
    cookie_place place = cookie_place_of(light, p->position);
    cookie_step steps[2];
    for (int i = 0; i < 2; i++) {
        vvec3 axis = vsplat3(i ? viewpoint->up : viewpoint->right);
        steps[i] = step_in_cookie(
            light, place, vscale3(vmadd3(axis, p->view, -vdot3(axis, p->face) * slant), width));
    }
    /* The ellipse's axes are the eigenvectors of this symmetric matrix. */
    vfloat xx = steps[0].across * steps[0].across + steps[1].across * steps[1].across;
    vfloat yy = steps[0].down * steps[0].down + steps[1].down * steps[1].down;
    vfloat xy = steps[0].across * steps[0].down + steps[1].across * steps[1].down;
    vfloat gap = vsqrt(0.25f * (xx - yy) * (xx - yy) + xy * xy), major2 = 0.5f * (xx + yy) + gap;
    vfloat filter2 = vmax(vmax(major2 - 2.0f * gap, major2 * (1.0f / (COOKIE_TAPS * COOKIE_TAPS))),
                          vsplat(1.0f));
    vfloat filter = vsqrt(filter2), rest2 = vmax(major2 - filter2, vsplat(0.0f));
    if (!vany(rest2 > 0.0f))
        return cookie_read(light, place.u, place.v, filter);
    vfloat x = vselect(xx > yy, major2 - yy, xy), y = vselect(xx > yy, xy, major2 - xx);
    vfloat spacing = vsqrt(rest2 / ((x * x + y * y + FLT_MIN) * (COOKIE_TAPS * COOKIE_TAPS - 1)));
    x *= spacing / (float)light->cookie->width;
    y *= spacing / (float)light->cookie->height;
    vvec3 sum = vgrey3(vsplat(0.0f));
    for (int i = 0; i < COOKIE_TAPS; i++) {
        float along = (float)i - 0.5f * (COOKIE_TAPS - 1);
        sum = vmadd3(sum, cookie_read(light, place.u + x * along, place.v + y * along, filter),
                     vsplat(1.0f / COOKIE_TAPS));
    }
    return sum;
}

#endif
