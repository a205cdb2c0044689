/* Light probes and spherical harmonics. Part of softgi::runtime; safe on any number of threads. */
#ifndef SOFTGI_PROBES_H
#define SOFTGI_PROBES_H

#include <softgi/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sgi_probe {
    sgi_sh sh;          /* baked plus realtime */
    float occlusion[4]; /* visibility of the mixed light in each shadowmask channel */
    float reserved;
} sgi_probe;

/* Interpolates the probes. `cell` caches the search for one moving object: start it at 0, or pass
 * NULL. It never changes the answer. A level with no probes gives the sky's ambient probe. It has
 * what moving bodies hide and give, but for a body that the position is in. */
SGI_API sgi_result sgi_probe_sample(const sgi_runtime *runtime, const float position[3],
                                    uint32_t *cell, sgi_probe *probe);
/* The same for `count` positions of three floats, each with its own cell. */
SGI_API sgi_result sgi_probe_sample_batch(const sgi_runtime *runtime, const float *positions,
                                          size_t count, uint32_t *cells, sgi_probe *probes);
/* Without the moving bodies, for an engine that adds them with sgi_span_add_bodies. */
SGI_API sgi_result sgi_probe_sample_static(const sgi_runtime *runtime, const float position[3],
                                           uint32_t *cell, sgi_probe *probe);

typedef struct sgi_probe_blend {
    uint32_t probes[4]; /* SGI_NONE where the weight is 0 for want of a probe */
    float weights[4];
} sgi_probe_blend;

/* Which probes light a position, and by how much, with walls taken into account. */
SGI_API sgi_result sgi_probe_locate(const sgi_runtime *runtime, const float position[3],
                                    uint32_t *cell, sgi_probe_blend *blend);

/* The probe that lights a renderer in its probe mode; for a proxy volume, the one at its centre. */
SGI_API sgi_result sgi_renderer_get_probe(const sgi_runtime *runtime, uint32_t index,
                                          uint32_t *cell, sgi_probe *probe);

/* Irradiance on a surface with this unit normal. Never negative. */
SGI_API sgi_result sgi_sh_evaluate(const sgi_sh *sh, const float normal[3], float irradiance[3]);

/* Irradiance / pi is, per channel, a . (x, y, z, 1) + b . (xy, yz, zz, zx) + c (xx - yy). */
typedef struct sgi_sh_vectors {
    float a[3][4], b[3][4], c[4];
} sgi_sh_vectors;

SGI_API sgi_result sgi_sh_pack(const sgi_sh *sh, sgi_sh_vectors *vectors);

/* Adds a light's unshadowed direct light, as it arrives at `position`. It has no cookie here. */
SGI_API sgi_result sgi_sh_add_light(sgi_sh *sh, const sgi_light *light, const float position[3]);

/* Lowers each channel's contrast just until its irradiance is nowhere negative. The mean stays. */
SGI_API sgi_result sgi_sh_dering(sgi_sh *sh);

/* The 27 floats of Unity's SphericalHarmonicsL2, [rgb * 9 + coefficient]. Axes are not changed. */
SGI_API sgi_result sgi_sh_to_unity(const sgi_sh *sh, float unity[27]);
SGI_API sgi_result sgi_sh_from_unity(const float unity[27], sgi_sh *sh);

#ifdef __cplusplus
}
#endif
#endif
