/* The G-buffer of deferred.h, and the light at its pixels: the samples' minor lamps, interpolated,
 * and their major ones in full. */
#include "base/lanes_raster.h"
#include "render/shading/gbuffer.h"

/* The share by which a gradient may change a sample's light. */
#define MOST_EXTRAPOLATED 0.5f

/* ---- Writing the G-buffer ---- */

VINLINE void store_channels(sgi_deferred *deferred, const packet_source *source, uint32_t count,
                            const vfloat *values, uint32_t channels)
{
    VUNROLL
    for (uint32_t i = 0; i < channels; i += 4) {
        vint words[4] = {(vint)values[i], (vint)values[i + 1], (vint)values[i + 2],
                         (vint)values[i + 3]};
        vstore_records(deferred->gbuffer[i / 4][deferred->record_count], words);
    }
    count = SGI_MIN(count, (uint32_t)LANES);
    for (uint32_t lanes = vbits(values[SGI_G_SHARE] > 0.0f) & ((1u << count) - 1); lanes;) {
        uint32_t lane = take_first(&lanes), pixel = source->pixels[lane];
        deferred->record_of[pixel] = (uint16_t)(deferred->record_count + lane);
        square_of(deferred, pixel)->fresh |= (uint64_t)1 << SQUARE_BIT(pixel);
    }
    deferred->record_count += count;
}

void SGI_KERNEL(sgi_defer_batch)(const batch *work, bool radiance)
{
    const float *transmittance = work->worker->layer_lamps->transmittance;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const packet *p = &work->packets[i];
        const packet_source *source = &work->sources[i];
        uint32_t count = work->pixel_count - i * LANES;
        vfloat values[4 * SGI_G_QUADS] = {{0}};
        values[SGI_G_SHARE] =
            transmittance ? vsaturate(p->alpha) * vgather(transmittance, vload_int(source->pixels))
                          : vsplat(1.0f);
        memcpy(values + SGI_G_FACE, &p->face, sizeof p->face);
        memcpy(values + SGI_G_VERTEX_NORMAL, &p->vertex_normal, sizeof p->vertex_normal);
        values[SGI_G_RELIEF] =
            (vfloat)(is_curved(p) ? SGI_KERNEL(sgi_relief_of)(work, i, (1u << LANES) - 1)
                                  : flat_relief(work));
        if (!radiance) {
            store_channels(work->worker->deferred, source, count, values, SGI_G_NORMAL);
            continue;
        }
        memcpy(values + SGI_G_NORMAL, &p->normal, sizeof p->normal);
        memcpy(values + SGI_G_BASE_COLOR, &p->base_color, sizeof p->base_color);
        values[SGI_G_METALLIC] = p->metallic;
        values[SGI_G_ROUGHNESS] = p->roughness;
        values[SGI_G_SPECULAR] = vsplat(work->submesh->material->specular);
        store_channels(work->worker->deferred, source, count, values, SGI_G_CHANNELS);
    }
}

/* ---- A square of pixels ---- */

typedef struct square_work {
    receivers to;
    packet packets[SQUARE_PACKETS];
    /* Of each use. A lit pixel's add up to 1. */
    vfloat weights[SGI_MOST_SQUARE_SAMPLES][SQUARE_PACKETS];
    sgi_deferred *deferred;
    const sgi_grid_square *square;
    const sgi_sample_use *uses;
    fresh_pixels fresh;
    /* If the square has its full size, and each fresh pixel takes all four corners: those pixels.
     */
    uint64_t whole;
} square_work;

static void read_packets(square_work *work)
{
    const sgi_worker *worker = work->to.worker;
    const sgi_viewpoint *viewpoint = &work->to.pipeline->viewpoint;
    work->to.curved = 0;
    work->to.count = work->fresh.packet_count;
    work->to.all_subtiles = (uint64_t)1 << sgi_subtile_of(work->fresh.pixels[0]);
    for (uint32_t i = 0; i < work->to.count; i++) {
        packet *p = &work->packets[i];
        vfloat channels[4 * SGI_G_QUADS];
        VUNROLL
        for (uint32_t which = 0; which < SGI_G_QUADS; which++)
            read_gbuffer(work->deferred, work->fresh.records + i * LANES, which,
                         channels + 4 * which);
        vint pixels = load_listed(work->fresh.pixels + i * LANES);
        vvec3 ray = pixel_ray(viewpoint, corner_of(worker->tile), pixels);
        p->alpha = channels[SGI_G_SHARE];
        p->position = pixel_position(viewpoint, corner_of(worker->tile), pixels,
                                     vgather(worker->layer_lamps->layer->depth, pixels));
        p->face = vector_in(channels + SGI_G_FACE);
        p->vertex_normal = vector_in(channels + SGI_G_VERTEX_NORMAL);
        work->to.reliefs[i] = (vint)channels[SGI_G_RELIEF];
        work->to.curved |= (uint32_t)vany(has_relief(work->to.reliefs[i])) << i;
        work->to.subtiles[i] = work->to.all_subtiles;
        if (!work->to.radiance)
            continue;
        p->view = vscale3(ray, -vrsqrt_rough(vdot3(ray, ray)));
        p->normal = vector_in(channels + SGI_G_NORMAL);
        p->roughness = channels[SGI_G_ROUGHNESS];
        work->to.reflectance[i] =
            reflectance_of_lanes(vector_in(channels + SGI_G_BASE_COLOR), channels[SGI_G_METALLIC],
                                 p->roughness, channels[SGI_G_SPECULAR], vdot3(p->normal, p->view));
    }
}

VINLINE uint32_t lanes_of(const sgi_sample_use *use, uint32_t packet_index)
{
    return (uint32_t)(use->pixels >> packet_index * LANES) & ALL_LANES;
}

/* Bilinear among the corners that a pixel takes. */
static void weigh_samples(square_work *work)
{
    const sgi_grid_square *square = work->square;
    const sgi_sample_use *uses = work->uses;
    uint64_t had = work->whole,
             all = uses[0].pixels & uses[1].pixels & uses[2].pixels & uses[3].pixels;
    bool whole = square->width + square->height == 2 * SGI_GRID_STEP &&
                 all == UINT64_MAX >> (SGI_SQUARE_PIXELS - work->fresh.count);
    work->whole = whole ? square->fresh : 0;
    if (whole && had == work->whole)
        return;
    const float least = 1.0f / 1024; /* for a pixel that takes only corners across from it */
    for (uint32_t i = 0; i < work->to.count; i++) {
        vint pixel = load_listed(work->fresh.pixels + i * LANES);
        vfloat x =
            (pixel_column(pixel) - (float)square->x) * (1.0f / SGI_MAX((float)square->width, 1.0f));
        vfloat y =
            (pixel_row(pixel) - (float)square->y) * (1.0f / SGI_MAX((float)square->height, 1.0f));
        x = vclamp(x, least, 1.0f - least);
        y = vclamp(y, least, 1.0f - least);
        vfloat corners[SGI_SQUARE_CORNERS] = {(1.0f - x) * (1.0f - y), x * (1.0f - y),
                                              (1.0f - x) * y, x * y};
        vfloat sum = vsplat(FLT_MIN);
        VUNROLL
        for (uint32_t use = 0; use < SGI_SQUARE_CORNERS; use++)
            sum += corners[use] = vkeep(vmask_of_bits(lanes_of(&work->uses[use], i)), corners[use]);
        vfloat scale = 1.0f / sum;
        VUNROLL
        for (uint32_t use = 0; use < SGI_SQUARE_CORNERS; use++)
            work->weights[use][i] = corners[use] * scale;
        for (uint32_t use = SGI_SQUARE_CORNERS; use < square->use_count; use++)
            work->weights[use][i] =
                vkeep(vmask_of_bits(lanes_of(&work->uses[use], i)), vsplat(1.0f));
    }
}

/* The minor lamps of the square's uses. One with no pixels has zeros. */
typedef struct minor_sums {
    const float *of_use[SGI_MOST_SQUARE_SAMPLES];
} minor_sums;

VINLINE vfloat interpolate(const square_work *work, const minor_sums *sums, uint32_t i,
                           uint32_t channel, uint32_t uses)
{
    vfloat value = work->weights[0][i] * sums->of_use[0][channel];
    for (uint32_t use = 1; use < uses; use++)
        value += work->weights[use][i] * sums->of_use[use][channel];
    return value;
}

VINLINE vvec3 interpolate3(const square_work *work, const minor_sums *sums, uint32_t i,
                           uint32_t channel, uint32_t uses)
{
    vvec3 value = vscale3(vsplat3(sums->of_use[0] + channel), work->weights[0][i]);
    for (uint32_t use = 1; use < uses; use++)
        value = vmadd3(value, vsplat3(sums->of_use[use] + channel), work->weights[use][i]);
    return value;
}

VINLINE void add_minor_specular(square_work *work, const minor_sums *sums, uint32_t uses)
{
    for (uint32_t i = 0; i < work->to.count; i++) {
        packet *p = &work->packets[i];
        const vreflectance *surface = &work->to.reflectance[i];
        vvec3 color = vmul3(p->color, surface->diffuse);
        vfloat weights[SGI_MINOR_LOBES];
        weigh_lobes(p->roughness, weights);
        for (uint32_t lobe = 0; lobe < SGI_MINOR_LOBES; lobe++) {
            uint32_t channel = SGI_MINOR_SPECULAR + SGI_LOBE_CHANNELS * lobe;
            if (!vany(weights[lobe] > 0.0f))
                continue;
            vvec3 fresnel = vlerp3(surface->f0, vgrey3(surface->f90),
                                   interpolate(work, sums, i, channel + 3, uses));
            color = vmadd3(color, vmul3(interpolate3(work, sums, i, channel, uses), fresnel),
                           weights[lobe]);
        }
        p->color = color;
    }
}

VINLINE void interpolate_minor(square_work *work, const minor_sums *sums, uint32_t uses)
{
    for (uint32_t i = 0; i < work->to.count; i++) {
        packet *p = &work->packets[i];
        vfloat facing = vdot3(work->to.radiance ? p->normal : p->vertex_normal,
                              interpolate3(work, sums, i, SGI_MINOR_DIRECTION, uses));
        p->color = vscale3(interpolate3(work, sums, i, SGI_MINOR_IRRADIANCE, uses),
                           vmax(facing, vsplat(0.0f)));
    }
    if (work->to.radiance)
        add_minor_specular(work, sums, uses);
    for (uint32_t i = 0; !work->whole && i < work->to.count; i++) {
        packet *p = &work->packets[i];
        vvec3 offset = vsub3(p->position, interpolate3(work, sums, i, SGI_MINOR_POSITION, uses));
        vfloat change = vdot3(offset, interpolate3(work, sums, i, SGI_MINOR_GRADIENT, uses));
        p->color = vscale3(p->color, 1.0f + vclamp(change, -MOST_EXTRAPOLATED, MOST_EXTRAPOLATED));
    }
}

static void start_from_minor_lamps(square_work *work)
{
    static const float none[SGI_MINOR_CHANNELS];
    minor_sums sums;
    bool has_minor = false;
    for (uint32_t use = 0; use < SGI_MAX(work->square->use_count, (uint32_t)SGI_SQUARE_CORNERS);
         use++) {
        const sgi_light_sample *sample = &work->deferred->samples.at[work->uses[use].sample];
        sums.of_use[use] = work->uses[use].pixels ? sample->minor : none;
        has_minor |= work->uses[use].pixels && sample->has_minor;
    }
    if (!has_minor)
        for (uint32_t i = 0; i < work->to.count; i++)
            work->packets[i].color = vgrey3(vsplat(0.0f));
    else if (work->square->use_count == SGI_SQUARE_CORNERS)
        interpolate_minor(work, &sums, SGI_SQUARE_CORNERS);
    else
        interpolate_minor(work, &sums, work->square->use_count);
}

/* A lamp's share at one of the square's samples, in a list that starts at its `first_share`. */
typedef struct listed_share {
    float share;
    uint16_t use, next; /* 0 ends the list */
} listed_share;

static void add_major_lamps(square_work *work)
{
    sgi_culled_lamp *lamps = work->to.worker->layer_lamps->deferred.at;
    listed_share listed[1 + SGI_MOST_SQUARE_SAMPLES * SGI_MAJOR_LAMPS];
    uint16_t majors[SGI_MOST_SQUARE_SAMPLES * SGI_MAJOR_LAMPS], share_count = 0;
    uint32_t major_count = 0;
    for (uint32_t use = 0; use < work->square->use_count; use++) {
        const sgi_light_sample *sample = &work->deferred->samples.at[work->uses[use].sample];
        for (uint32_t i = 0; work->uses[use].pixels && i < sample->major_count; i++) {
            sgi_culled_lamp *culled = &lamps[sample->majors[i]];
            majors[major_count] = sample->majors[i];
            major_count += culled->first_share == 0;
            listed[++share_count] =
                (listed_share){sample->shares[i], (uint16_t)use, culled->first_share};
            culled->first_share = share_count;
        }
    }
    for (uint32_t major = 0; major < major_count; major++) {
        sgi_culled_lamp *culled = &lamps[majors[major]];
        uint32_t at = culled->first_share;
        culled->first_share = 0;
        if (unlit_subtiles(&work->to, culled, work->to.curved) & work->to.all_subtiles)
            continue;
        vfloat shares[SQUARE_PACKETS];
        for (uint32_t i = 0; i < work->to.count; i++)
            shares[i] = work->weights[listed[at].use][i] * listed[at].share;
        while ((at = listed[at].next) != 0) {
            for (uint32_t i = 0; i < work->to.count; i++)
                shares[i] += work->weights[listed[at].use][i] * listed[at].share;
        }
        SGI_KERNEL(sgi_add_lamp)(&work->to, culled, shares);
    }
}

static void write_packets(square_work *work, float radiance[3][SGI_TILE_PIXELS])
{
    const bool solid = !work->to.worker->layer_lamps->transmittance;
    for (uint32_t i = 0; i < work->to.count; i++) {
        const packet *p = &work->packets[i];
        vint pixels = load_listed(work->fresh.pixels + i * LANES);
        vint places = solid ? phase_index(pixels) : pixels;
        vvec3 color = vscale3(p->color, p->alpha);
        for (uint32_t lane = 0; lane < SGI_MIN(work->fresh.count - i * LANES, (uint32_t)LANES);
             lane++) {
            radiance[0][places[lane]] += color.x[lane];
            radiance[1][places[lane]] += color.y[lane];
            radiance[2][places[lane]] += color.z[lane];
        }
    }
}

void SGI_KERNEL(sgi_shade_deferred)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                    float radiance[3][SGI_TILE_PIXELS])
{
    if (worker->layer_lamps->deferred.count == 0)
        return;
    sgi_deferred *deferred = worker->deferred;
    square_work work;
    work.to = (receivers){.pipeline = pipeline,
                          .worker = worker,
                          .packets = work.packets,
                          .radiance = sgi_view_is_radiance(pipeline->frame.view)};
    work.deferred = deferred;
    work.whole = 0;
    SGI_KERNEL(sgi_place_samples)(&pipeline->viewpoint, worker);
    SGI_KERNEL(sgi_light_samples)(pipeline, worker, work.to.radiance);
    deferred->lit_samples = deferred->samples.count;
    for (sgi_grid_square *square = deferred->squares; square < deferred->squares + SGI_GRID_SQUARES;
         square++) {
        if (!square->fresh)
            continue;
        work.square = square;
        work.uses = deferred->uses.at + square->first_use;
        list_fresh(deferred, square, &work.fresh);
        read_packets(&work);
        weigh_samples(&work);
        start_from_minor_lamps(&work);
        add_major_lamps(&work);
        write_packets(&work, radiance);
        square->fresh = 0;
    }
}
