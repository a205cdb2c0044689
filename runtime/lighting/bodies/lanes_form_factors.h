/* How a proxy looks from a point, and how two that overlap add up. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_BODIES_LANES_FORM_FACTORS_H
#define SGI_LIGHTING_BODIES_LANES_FORM_FACTORS_H

#include "base/lanes_records.h"
#include "lighting/bodies/proxies.h"

#define TINY 1e-30f

/* In the proxy's axes. `size` is the form factor of a surface that faces along `toward`. */
typedef struct proxy_outline {
    vfloat size, toward[3];
    vfloat faces[3]; /* in proportion to how much shows of the face across each axis */
} proxy_outline;

/* The silhouette is a flat ellipse, and is taken for a disc of its area. That is exact for a
 * sphere, and for any ellipsoid from afar. Near the surface the direction turns to the normal. */
VINLINE proxy_outline ellipsoid_outline(const sgi_proxy *proxy, const vfloat at[3], float blur2)
{
    const float *half = proxy->half;
    proxy_outline seen;
    vvec3 normal, place = {at[0], at[1], at[2]};
    vvec3 unit = {at[0] * (1.0f / half[0]), at[1] * (1.0f / half[1]), at[2] * (1.0f / half[2])};
    normal = vnormalize3_rough(
        (vvec3){unit.x * (1.0f / half[0]), unit.y * (1.0f / half[1]), unit.z * (1.0f / half[2])});
    seen.faces[0] = unit.x * unit.x + TINY;
    seen.faces[1] = unit.y * unit.y;
    seen.faces[2] = unit.z * unit.z;
    vfloat radii2 = seen.faces[0] + seen.faces[1] + seen.faces[2];
    vfloat distance2 = vdot3(place, place) + TINY;
    vfloat per_radii = vrsqrt_rough(radii2), per_distance = vrsqrt_rough(distance2);
    vfloat disc = radii2 * per_radii * per_distance * (half[0] * half[1] * half[2]);
    vfloat gap2 = distance2 * vmax(1.0f - per_radii * per_radii, vsplat(0.0f)) + blur2;
    seen.size = vmin(disc * vrcp_rough(disc + gap2 + TINY), vsplat(1.0f));
    vvec3 away = vnormalize3_rough(vlerp3(vscale3(place, per_distance), normal, seen.size));
    seen.toward[0] = -away.x;
    seen.toward[1] = -away.y;
    seen.toward[2] = -away.z;
    return seen;
}

/* atan2 for y >= 0, by formula 4.4.49 of Abramowitz and Stegun. */
VINLINE vfloat upper_angle(vfloat y, vfloat x)
{
    vfloat run = vabs(x), t = vmin(y, run) / (vmax(y, run) + TINY), t2 = t * t;
    vfloat angle =
        t *
        (0.999866f + t2 * (-0.3302995f + t2 * (0.180141f + t2 * (-0.085133f + t2 * 0.0208351f))));
    angle = vselect(y > run, 0.5f * SGI_PI - angle, angle);
    return vselect(x < 0.0f, SGI_PI - angle, angle);
}

/* The angle that an edge subtends, over its distance. It passes the point at (u, v), and `ends` is
 * the product of where along itself it starts and ends. */
VINLINE vfloat edge_term(vfloat u, vfloat v, vfloat length, vfloat ends)
{
    vfloat distance2 = u * u + v * v + TINY, inverse = vrsqrt(distance2);
    return upper_angle(length * distance2 * inverse, distance2 + ends) * inverse;
}

/* Lambert's formula for a polygon, over the two edges of the silhouette along each axis. The point
 * is mirrored to where the box lies toward the positive ends. A box that holds the point shrinks
 * until it does not. */
VINLINE proxy_outline box_outline(const sgi_proxy *proxy, const vfloat at[3])
{
    const float *half = proxy->half;
    vfloat depth = vmax(vabs(at[0]) * (1.0f / half[0]),
                        vmax(vabs(at[1]) * (1.0f / half[1]), vabs(at[2]) * (1.0f / half[2])));
    vfloat scale = vmin(0.999f * depth, vsplat(1.0f)), near[3], far[3], sum[3] = {0};
    proxy_outline seen;
    VUNROLL
    for (int k = 0; k < 3; k++) {
        near[k] = vabs(at[k]) - half[k] * scale;
        far[k] = vabs(at[k]) + half[k] * scale;
    }
    VUNROLL
    for (int k = 0; k < 3; k++) {
        const int i = (k + 1) % 3, j = (k + 2) % 3;
        vfloat side_j = vselect(near[i] > 0.0f, far[j], near[j]);
        vfloat side_i = vselect(near[j] > 0.0f, far[i], near[i]);
        vfloat length = far[k] - near[k], ends = far[k] * near[k];
        vfloat first = edge_term(near[i], side_j, length, ends);
        vfloat second = edge_term(side_i, near[j], length, ends);
        sum[i] += first * side_j - second * near[j];
        sum[j] += second * side_i - first * near[i];
        seen.faces[k] = vmax(near[k], vsplat(0.0f)) * (1.0f / half[k]) + TINY;
    }
    vfloat length2 = sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2] + TINY;
    vfloat inverse = vrsqrt(length2);
    seen.size = vmin(length2 * inverse * (0.5f / SGI_PI), vsplat(1.0f));
    VUNROLL
    for (int k = 0; k < 3; k++)
        seen.toward[k] = vflip_sign(sum[k] * inverse, -at[k]);
    return seen;
}

/* The form factor of a sphere of this size that the horizon may cut. It is a parabola between where
 * the sphere rises and where it has risen, lifted to be right for a whole hemisphere too. */
VINLINE vfloat cut_by_horizon(vfloat size, vfloat cosine)
{
    vfloat rise = vclamp(cosine * vrsqrt_rough(size + TINY), -1.0f, 1.0f);
    vfloat sine = size * vrsqrt_rough(size + TINY), size2 = size * size, size4 = size2 * size2;
    vfloat cut = 0.25f * (rise + 1.0f) * (sine * (rise + 1.0f) + size4 * size4 * (1.0f - rise));
    return size * vmax(cut, cosine);
}

/* What some proxies do to a point. The rest places them in its view, as sums weighted by `area`,
 * which is their solid angle over about pi. */
typedef struct proxy_cover {
    vfloat covered;
    vvec3 hidden, added; /* over pi */
    vfloat area, spread, distance;
    vvec3 direction;
} proxy_cover;

enum { COVER_FIELDS = sizeof(proxy_cover) / sizeof(vfloat) };

VINLINE void cover_add(proxy_cover *sum, const proxy_cover *more, vfloat weight)
{
    VUNROLL
    for (int i = 0; i < COVER_FIELDS; i++)
        ((vfloat *)sum)[i] += ((const vfloat *)more)[i] * weight;
}

VINLINE void cover_scale(proxy_cover *cover, vfloat weight)
{
    VUNROLL
    for (int i = 0; i < COVER_FIELDS; i++)
        ((vfloat *)cover)[i] *= weight;
}

VINLINE vvec3 face_radiance(const sgi_proxy *proxy, const vfloat at[3], const vfloat faces[3])
{
    vvec3 sum = vgrey3(vsplat(0.0f));
    VUNROLL
    for (int k = 0; k < 3; k++)
        sum = vmadd3(sum,
                     vselect3(at[k] > 0.0f, vsplat3(proxy->shine.radiance[2 * k + 1]),
                              vsplat3(proxy->shine.radiance[2 * k])),
                     faces[k]);
    return vscale3(sum, vrcp_rough(faces[0] + faces[1] + faces[2]));
}

/* All but `hidden`. A proxy that is wholly above the horizon needs no cutting, and one that is
 * wholly below it has no effect, whatever its sphere does. */
VINLINE proxy_cover cover_of(const sgi_proxy *proxy, vvec3 position, vvec3 normal, float blur2,
                             float hiding)
{
    vvec3 offset = vsub3(position, vsplat3(proxy->center));
    vfloat at[3], up[3], tall = {0}, height = -vdot3(offset, normal);
    VUNROLL
    for (int k = 0; k < 3; k++) {
        at[k] = vdot3(offset, vsplat3(proxy->axes[k]));
        up[k] = vdot3(normal, vsplat3(proxy->axes[k]));
        vfloat extent = up[k] * proxy->half[k];
        tall += proxy->round ? extent * extent : vabs(extent);
    }
    vfloat level = height * (proxy->round ? vrsqrt_rough(tall + TINY) : vrcp_rough(tall + TINY));
    vfloat risen = vsaturate(4.0f + 4.0f * level), sunk = vsaturate(4.0f - 4.0f * level);
    proxy_outline seen =
        proxy->round ? ellipsoid_outline(proxy, at, blur2) : box_outline(proxy, at);
    vfloat cosine = seen.toward[0] * up[0] + seen.toward[1] * up[1] + seen.toward[2] * up[2];
    vfloat whole = seen.size * vmax(cosine, vsplat(0.0f)), solid = risen * proxy->opacity;
    vfloat factor = vlerp(whole, cut_by_horizon(seen.size, cosine), sunk) * solid;
    vfloat area = seen.size * solid * hiding, distance2 = vdot3(offset, offset) + TINY;
    const vvec3 none = vgrey3(vsplat(0.0f));
    proxy_cover cover = {.covered = factor * hiding,
                         .hidden = none,
                         .direction = none,
                         .added = vscale3(face_radiance(proxy, at, seen.faces), factor),
                         .area = area,
                         .spread = 0.5f * area * seen.size,
                         .distance = area * distance2 * vrsqrt_rough(distance2)};
    VUNROLL
    for (int k = 0; k < 3; k++)
        cover.direction = vmadd3(cover.direction, vsplat3(proxy->axes[k]), seen.toward[k] * area);
    return cover;
}

/* The disc in a point's view that has a cover's centre and spread. */
typedef struct cover_disc {
    vvec3 center;
    vfloat radius, radius2, density, distance;
} cover_disc;

VINLINE cover_disc disc_of(const proxy_cover *cover)
{
    vfloat inverse = 1.0f / (cover->area + 1e-12f);
    cover_disc disc = {.center = vscale3(cover->direction, inverse),
                       .distance = cover->distance * inverse};
    vfloat apart = vmax(0.999f - vdot3(disc.center, disc.center), vsplat(0.0f));
    disc.radius2 = 2.0f * (cover->spread * inverse + apart) + 1e-12f;
    vfloat per_radius = vrsqrt_rough(disc.radius2);
    disc.radius = disc.radius2 * per_radius;
    disc.density = vmin(cover->area * per_radius * per_radius, vsplat(1.0f));
    return disc;
}

/* Where their discs overlap, the light behind is hidden once, and the nearer of the two shows. */
VINLINE void cover_merge(proxy_cover *restrict sum, const proxy_cover *restrict more)
{
    cover_disc a = disc_of(sum), b = disc_of(more);
    vvec3 between = vsub3(a.center, b.center);
    vfloat apart2 = vdot3(between, between) + TINY;
    vfloat lens = vsaturate((a.radius + b.radius - apart2 * vrsqrt_rough(apart2)) *
                            vrcp_rough(2.0f * vmin(a.radius, b.radius)));
    vfloat shared = lens * lens * (3.0f - 2.0f * lens) * a.density *
                    vmin(a.radius2 * vrcp_rough(b.radius2), vsplat(1.0f));
    shared = vmin(shared, sum->covered * vrcp_rough(more->covered + TINY));
    vfloat nearer = vsaturate(0.5f + 2.0f * (a.distance - b.distance) *
                                         vrcp_rough(a.distance + b.distance + TINY));
    vfloat replaced = shared * nearer;
    vvec3 added =
        vscale3(sum->added, 1.0f - replaced * more->covered * vrcp_rough(sum->covered + TINY));
    added = vmadd3(added, more->added, 1.0f - shared + replaced);
    cover_add(sum, more, 1.0f - shared);
    sum->added = added;
}

VINLINE vfloat first_band(const float sh[9], vvec3 d)
{
    return sh[1] * d.y + sh[2] * d.z + sh[3] * d.x;
}

VINLINE vfloat second_band(const float sh[9], vvec3 d)
{
    return sh[4] * (d.x * d.y) + sh[5] * (d.y * d.z) + sh[6] * (3.0f * d.z * d.z - 1.0f) +
           sh[7] * (d.x * d.z) + sh[8] * (d.x * d.x - d.y * d.y);
}

/* Sets `hidden` from the light that arrives at the proxy along the same line. Harmonics blur the
 * ground into the sky, so the mean of the light from below the point's horizon is taken out, and
 * the rest is divided by the share of the blur that is above it. */
VINLINE void cover_hide(proxy_cover *cover, const sgi_proxy_shine *shine, vvec3 normal)
{
    const float first = 0.85f, second = 0.55f; /* a window that keeps the bands from ringing */
    const float *sh = shine->behind;
    vvec3 toward = vnormalize3_rough(cover->direction);
    vfloat below =
        vmax(sh[0] - (2.0f / 3) * first_band(sh, normal) + 0.25f * second_band(sh, normal),
             vsplat(0.0f));
    vfloat blurred = sh[0] + first * first_band(sh, toward) + second * second_band(sh, toward);
    vfloat above = 0.5f + 0.75f * first * vmax(vdot3(toward, normal), vsplat(0.0f));
    vfloat radiance = vmax(below + (blurred - below) * vrcp_rough(above), vsplat(0.0f));
    cover->hidden = vscale3(vsplat3(shine->hue), radiance * cover->covered);
}

#endif
