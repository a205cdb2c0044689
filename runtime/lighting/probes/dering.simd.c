/* Deringing. Each lane is a probe.
 *
 * Irradiance is mean + b.n + n.Qn, and its least value on the sphere is a trust-region problem
 * (More and Sorensen 1983): for each s below Q's eigenvalues, s - b.(Q - sI)^-1 b / 4 is a lower
 * bound of the last two terms, and the best such bound is their minimum. So a short bisection gives
 * a result that is never negative, is the same in every orientation, and follows its input without
 * a visible step. */
#include "base/lanes_records.h"
#include "lighting/probes/kernels.h"
#include "lighting/probes/sh.h"

enum { BISECTIONS = 13 }; /* the bound is then within 0.02% of the function's swing */

/* No eigenvalue of a symmetric 3 x 3 matrix without trace exceeds its norm times this. */
#define EIGENVALUE_BOUND 0.8165f
/* The least pivot, which keeps the factorisation far from dividing by rounding error. */
#define MIN_PIVOT 1e-5f

typedef struct quadric {
    vvec3 half_b;
    vfloat xx, yy, zz, xy, yz, xz;
} quadric;

VINLINE quadric quadric_of(const vfloat u[9], vfloat scale)
{
    vfloat half = 0.5f * scale;
    return (quadric){.half_b = {u[3] * half, u[1] * half, u[2] * half},
                     .xx = (u[8] - u[6]) * scale,
                     .yy = (-u[8] - u[6]) * scale,
                     .zz = 2.0f * u[6] * scale,
                     .xy = u[4] * half,
                     .yz = u[5] * half,
                     .xz = u[7] * half};
}

/* How far the function can fall below its mean, at most. */
VINLINE vfloat swing_of(const quadric *q)
{
    vvec3 diagonal = {q->xx, q->yy, q->zz}, others = {q->xy, q->yz, q->xz};
    return 2.0f * vsqrt(vdot3(q->half_b, q->half_b)) +
           EIGENVALUE_BOUND * vsqrt(vdot3(diagonal, diagonal) + 2.0f * vdot3(others, others));
}

/* Solves (Q - sI) n = b / 2 by LDL factors. Returns the lanes in which `bound` holds and a greater
 * shift would raise it: the matrix is positive definite, and n lies within the sphere. */
VINLINE vint try_shift(const quadric *q, vfloat shift, vfloat *bound)
{
    vfloat least = vsplat(MIN_PIVOT);
    vfloat d0 = q->xx - shift, r0 = 1.0f / vmax(d0, least);
    vfloat l10 = q->xy * r0, l20 = q->xz * r0;
    vfloat d1 = q->yy - shift - l10 * q->xy, r1 = 1.0f / vmax(d1, least);
    vfloat rest = q->yz - l10 * q->xz, l21 = rest * r1;
    vfloat d2 = q->zz - shift - l20 * q->xz - l21 * rest, r2 = 1.0f / vmax(d2, least);

    vfloat y0 = q->half_b.x, y1 = q->half_b.y - l10 * y0, y2 = q->half_b.z - l20 * y0 - l21 * y1;
    vvec3 n = {.z = y2 * r2};
    n.y = y1 * r1 - l21 * n.z;
    n.x = y0 * r0 - l10 * n.y - l20 * n.z;
    *bound = shift - vdot3(q->half_b, n);
    return (vmin(d0, vmin(d1, d2)) > least) & (vdot3(n, n) <= 1.0f);
}

/* For quadrics whose swing is 1. Each step waits for the last, so the colours take turns. */
static void find_lowest(const quadric q[3], vfloat lowest[3])
{
    vfloat shifts[3];
    for (int c = 0; c < 3; c++)
        shifts[c] = lowest[c] = vsplat(-1.0f);
    float step = 0.5f;
    for (int i = 0; i < BISECTIONS; i++, step *= 0.5f)
        for (int c = 0; c < 3; c++) {
            vfloat bound;
            vint holds = try_shift(&q[c], shifts[c] + step, &bound);
            shifts[c] += vkeep(holds, vsplat(step));
            lowest[c] = vselect(holds, vmax(bound, lowest[c]), lowest[c]);
        }
}

/* Returns its swing, and scales that to 1. */
VINLINE vfloat unit_quadric(const vfloat u[9], quadric *q)
{
    vfloat tiny = vsplat(1e-30f), largest = tiny;
    for (int i = 1; i < 9; i++)
        largest = vmax(vabs(u[i]), largest);
    /* Scaled first, so that squares neither overflow nor vanish. */
    *q = quadric_of(u, 1.0f / largest);
    vfloat swing = vmax(swing_of(q) * largest, tiny);
    *q = quadric_of(u, 1.0f / swing);
    return swing;
}

/* Of up to LANES probes. */
static void dering_lanes(sgi_probe *probes, uint32_t count)
{
    uint32_t index[LANES];
    vstore_indices(index, vmin_int(vlane_index(), vsplat_int((int)count - 1)));
    quadric q[3];
    vfloat means[3], lowest[3]; /* in swings */
    vint rings = {0};
    for (int c = 0; c < 3; c++) {
        const float *channel = probes->sh.c + 9 * c;
        vint words[12];
        vload_records(channel, index, sizeof *probes, words);
        vload_records(channel + 4, index, sizeof *probes, words + 4);
        vload_records(channel + 8, index, sizeof *probes, words + 8);
        vfloat u[9];
        VUNROLL
        for (int i = 0; i < 9; i++)
            u[i] = (vfloat)words[i] * sgi_sh_shading_factor(i);
        means[c] = u[0] / unit_quadric(u, &q[c]);
        rings |= ~(means[c] >= 1.0f);
    }
    if (!vany(rings))
        return;
    find_lowest(q, lowest);
    for (int c = 0; c < 3; c++) {
        vfloat contrast = vsaturate(means[c] / -lowest[c]); /* of bands 1 and 2 */
        for (uint32_t lane = 0; lane < count; lane++)
            for (int i = 1; i < 9; i++)
                probes[lane].sh.c[9 * c + i] *= contrast[lane];
    }
}

void SGI_KERNEL(sgi_dering_probes)(sgi_probe *probes, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += LANES)
        dering_lanes(probes + first, SGI_MIN(count - first, LANES));
}
