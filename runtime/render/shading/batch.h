/* A batch: a few packets of pixels of one submesh, and the stages that shade it. Only for *.simd.c
 * files.
 *
 * Each stage is a short loop over the packets. Its iterations are independent, so the processor
 * overlaps them, and texels that one stage asks for arrive while the next runs. */
#ifndef SGI_RENDER_SHADING_BATCH_H
#define SGI_RENDER_SHADING_BATCH_H

#include "render/shading/pixels.h"
#include "render/shading/submesh.h"
#include "shaders_c/brdf.h"
#include "shaders_c/lightmap.h"
#include "shaders_c/texture.h"

enum {
    BATCH_PACKETS = 12, /* enough to overlap, and few enough to stay near the first cache */
    VARYINGS = 16
};

/* What is interpolated over every triangle. */
enum {
    VARYING_NORMAL = 0,
    VARYING_LOD = 3,     /* the first binding's: log2 of its texels in a pixel that is 1 m away */
    VARYING_TANGENT = 4, /* and its sign */
    VARYING_TEXTURE_UV = 8, /* the first binding's u and v */
    VARYING_UV0 = 10,
    VARYING_BAKED = 12,
    VARYING_REALTIME = 14
};

/* What is interpolated only for a submesh with vertex colours or more bindings. */
enum { EXTRA_COLOR = 0, EXTRA_BINDINGS = 4 /* u, v and LOD of each after the first */ };

/* Values at the first corner, and their changes toward the other two. */
typedef struct varyings {
    _Alignas(64) float base[VARYINGS];
    float along[2][VARYINGS];
} varyings;

/* A triangle, set up for shading. If a pixel looks along d, and shows the point p at a distance of
 * 1, the weight of corner i + 1 is dot(p, weights[i]) / dot(d, normal). */
typedef struct triangle_setup {
    quad weights[2];
    quad normal; /* unit, on the side that is seen */
    const sgi_shaded_submesh *submesh;
    uint32_t triangle;
    varyings common;
} triangle_setup;

/* Which pixels a packet holds. They are mostly close together, and those of one block follow one
 * another. The last one repeats in a packet that is not full. */
typedef struct packet_source {
    _Alignas(vint) uint32_t pixels[LANES];
    uint32_t setups[LANES];
    float depths[LANES];
} packet_source;

/* One pixel in each lane. Vectors are in the world, and positions count from the camera. Those of
 * a held mesh are shrunk toward it, so that they take the light that is there. */
typedef struct packet {
    vvec3 position, view, face, vertex_normal;
    vfloat lod_offset; /* log2 of how far distance and angle stretch a pixel */
    vfloat weights[2]; /* of the second and third corner */
    vfloat common[VARYINGS];

    vvec3 normal, base_color, emission;
    vfloat alpha, metallic, roughness, occlusion;

    vvec3 irradiance; /* indirect */
    vvec3 direction;  /* d of both lightmaps, weighted by their light */
    vfloat focus;     /* the same of their focus */
    vvec3 reflected;  /* pi times the indirect radiance from the specular lobe */
    vfloat baked_shadow[4], realtime_gain, source_excess;

    vvec3 color;
} packet;

/* What a packet shows of flat mirrors. */
typedef struct mirror_image {
    vvec3 reflected; /* this takes a share of the packet's own */
    vfloat share;
    vint key; /* is added to the edge key */
} mirror_image;

/* The blended faces and sprites of a tile, as far as they have been laid one behind another. */
typedef struct blend_buffer {
    _Alignas(64) float radiance[3][SGI_TILE_PIXELS];
    float transmittance[SGI_TILE_PIXELS]; /* the share of what lies behind that still shows */
    float unfogged[SGI_TILE_PIXELS];      /* that share, times what the fog leaves of a layer */
    /* Sprites have been laid up to the first distance, and are being laid up to the second. */
    float passed[SGI_TILE_PIXELS], limit[SGI_TILE_PIXELS];
    uint32_t first, end; /* the pixels that are in use */
} blend_buffer;

/* What shows less than this is lost in the rounding of what lies in front of it. */
#define LEAST_TRANSMITTANCE (0.5f * FLT_EPSILON)

/* The bilinear samples that add up to one binding's texels: up to two mip levels at each of two
 * places, for each packet. */
enum { MOST_TAPS = 4 * BATCH_PACKETS };
typedef struct tap_list {
    uint32_t count;
    uint8_t packets[MOST_TAPS];
    bool lacking[MOST_TAPS]; /* some page of it is yet to be decoded */
    vtap at[MOST_TAPS];
    _Alignas(vint) uint32_t cached[MOST_TAPS][LANES]; /* its indices in the cache */
} tap_list;

typedef struct batch {
    const sgi_pipeline *pipeline;
    const sgi_worker *worker;
    const triangle_setup *setups;
    const varyings *extras; /* beside the triangle setups */
    sgi_shaded_submesh *submesh;
    const packet_source *sources;
    uint32_t packet_count, pixel_count;
    /* The packets that show a mirror's image, and those of them that need no reflection probe. */
    uint32_t mirrored, wholly_mirrored;
    packet packets[BATCH_PACKETS];
    vfloat extra[BATCH_PACKETS][VARYINGS];
    tap_list taps;
    mirror_image images[BATCH_PACKETS];
} batch;

static inline const packet *batch_end(const batch *work)
{
    return work->packets + work->packet_count;
}

/* A set of packets is a bit for each. Where packets take one of two paths, a loop for each set
 * costs fewer mispredicted branches than a test for each packet. */
static inline uint32_t batch_all(const batch *work)
{
    return (1u << work->packet_count) - 1;
}

static inline uint32_t take_first(uint32_t *set)
{
    uint32_t first = (uint32_t)__builtin_ctz(*set);
    *set &= *set - 1;
    return first;
}

static inline bool submesh_has_extras(const sgi_shaded_submesh *submesh)
{
    return submesh->colors || submesh->binding_count > 1;
}

/* A mip level that suits the long axis of a pixel's footprint blurs a floor, and one that suits its
 * area (0.5) shimmers. This is the power of the stretch that is allowed for. */
#define STRETCH_POWER 0.8f

/* Fills in triangle setups whose submesh and triangle are known. */
void SGI_KERNEL(sgi_set_up_triangles)(const sgi_viewpoint *viewpoint, triangle_setup *setups,
                                      varyings *extras, uint32_t count);

/* Pixels go behind those of `blended` or, if that is NULL, into `solid`. */
void SGI_KERNEL(sgi_shade_batch)(batch *work, sgi_shaded_tile *solid, blend_buffer *blended);

/* Its stages, in order. */
void SGI_KERNEL(sgi_interpolate)(batch *work);
void SGI_KERNEL(sgi_request_texels)(batch *work);
void SGI_KERNEL(sgi_read_lightmaps)(batch *work);
void SGI_KERNEL(sgi_subtract_shadows)(batch *work);
void SGI_KERNEL(sgi_apply_material)(batch *work);
void SGI_KERNEL(sgi_read_texels)(batch *work, uint32_t binding, vchannels *texels);
void SGI_KERNEL(sgi_apply_decals)(batch *work); /* this and the last are within the material */
void SGI_KERNEL(sgi_read_mirrors)(batch *work, bool blended);
void SGI_KERNEL(sgi_gather_indirect)(batch *work);
void SGI_KERNEL(sgi_reflect_probes)(batch *work); /* within the last */
/* One of these three gives the colour. */
void SGI_KERNEL(sgi_light_surface)(batch *work);
void SGI_KERNEL(sgi_sum_direct_irradiance)(batch *work);
void SGI_KERNEL(sgi_paint_view)(batch *work);

/* For a tile that has sprites. The first widens the buffer's range to hold them. The second lays
 * those in front of the tile's blended layer, and the third all that are left. */
typedef void sprites_fn(const sgi_pipeline *pipeline, const sgi_worker *worker, blend_buffer *to);
sprites_fn SGI_KERNEL(sgi_begin_sprites);
sprites_fn SGI_KERNEL(sgi_draw_sprites_before_layer);
sprites_fn SGI_KERNEL(sgi_draw_last_sprites);

#endif
