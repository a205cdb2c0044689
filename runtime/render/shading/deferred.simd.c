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

/* ---- Squares of pixels ---- */

/* The corners of a subtile's four squares. */
enum { CORNER_COLUMNS = 3, CORNER_SLOTS = CORNER_COLUMNS * CORNER_COLUMNS };
enum { MOST_USES = CORNER_SLOTS + SGI_SQUARE_PIXELS };
_Static_assert(SGI_SUBTILE_SIZE == 2 * SGI_GRID_STEP, "a subtile is two squares wide");

/* A sample, and the pixels that have it at each corner of their square. One that is no corner has
 * all its pixels in the first. */
typedef struct shared_use {
    const sgi_light_sample *sample;
    uint64_t pixels[SGI_SQUARE_CORNERS];
    bool is_corner;
} shared_use;

/* One square, or several of a subtile that fill their packets better together: a pass has only some
 * pixels of each. Sets of pixels are in the order of `fresh`. */
typedef struct square_work {
    receivers to;
    packet packets[SQUARE_PACKETS];
    /* Of each use. A lit pixel's add up to 1. */
    vfloat weights[MOST_USES][SQUARE_PACKETS];
    sgi_deferred *deferred;
    shared_use uses[MOST_USES];
    uint32_t use_count;
    shared_use *corner_uses[CORNER_SLOTS];
    uint64_t takers[SGI_SQUARE_CORNERS]; /* of each corner of their square */
    uint64_t partial; /* in squares that are cut short, or where some pixel lacks a corner */
    fresh_pixels fresh;
    _Alignas(vint) float depths[SGI_SQUARE_PIXELS];
} square_work;

static void clear_work(square_work *work)
{
    work->fresh.count = work->use_count = 0;
    work->partial = 0;
    memset(work->corner_uses, 0, sizeof work->corner_uses);
    memset(work->takers, 0, sizeof work->takers);
}

VINLINE shared_use *add_use(square_work *work, uint32_t sample, bool is_corner)
{
    work->uses[work->use_count] =
        (shared_use){.sample = &work->deferred->samples.at[sample], .is_corner = is_corner};
    return &work->uses[work->use_count++];
}

static bool saves_a_packet(const square_work *work, const sgi_grid_square *square)
{
    const uint32_t had = work->fresh.count, more = (uint32_t)__builtin_popcountll(square->fresh);
    return had + more <= SGI_SQUARE_PIXELS &&
           (had + more + LANES - 1) / LANES <
               (had + LANES - 1) / LANES + (more + LANES - 1) / LANES;
}

static void add_square(square_work *work, const sgi_grid_square *square)
{
    const sgi_sample_use *uses = work->deferred->uses.at + square->first_use;
    const uint32_t first = work->fresh.count, count = (uint32_t)__builtin_popcountll(square->fresh);
    const uint64_t own = UINT64_MAX >> (SGI_SQUARE_PIXELS - count);
    shared_use **slots = work->corner_uses + square->y / SGI_GRID_STEP % 2 * CORNER_COLUMNS +
                         square->x / SGI_GRID_STEP % 2;
    uint64_t whole = square->width + square->height == 2 * SGI_GRID_STEP ? own : 0;
    VUNROLL
    for (uint32_t corner = 0; corner < SGI_SQUARE_CORNERS; corner++) {
        shared_use **slot = &slots[corner / 2 * CORNER_COLUMNS + corner % 2];
        whole &= uses[corner].pixels;
        if (!uses[corner].pixels)
            continue;
        if (!*slot)
            *slot = add_use(work, uses[corner].sample, true);
        (*slot)->pixels[corner] = uses[corner].pixels << first;
        work->takers[corner] |= uses[corner].pixels << first;
    }
    for (uint32_t use = SGI_SQUARE_CORNERS; use < square->use_count; use++)
        add_use(work, uses[use].sample, false)->pixels[0] = uses[use].pixels << first;
    work->partial |= whole == own ? 0 : own << first;
    list_square(work->fresh.pixels + first, sgi_tile_index(square->x, square->y), square->fresh);
    work->fresh.count += count;
}

static void find_records(square_work *work)
{
    fresh_pixels *fresh = &work->fresh;
    const float *depths = work->to.worker->layer_lamps->layer->depth;
    pad_list(fresh->pixels + fresh->count);
    fresh->packet_count = (fresh->count + LANES - 1) / LANES;
    for (uint32_t i = 0; i < fresh->packet_count * LANES; i++) {
        fresh->records[i] = work->deferred->record_of[fresh->pixels[i]];
        work->depths[i] = depths[fresh->pixels[i]];
    }
}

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
                                     vload(work->depths + i * LANES));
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

VINLINE vint lanes_of(uint64_t pixels, uint32_t packet_index)
{
    return vmask_of_bits((uint32_t)(pixels >> packet_index * LANES) & ALL_LANES);
}

/* How far across its square a pixel is. A tile's last square ends at its last pixel. */
VINLINE vfloat share_across(vfloat place, uint32_t size)
{
    const float least = 1.0f / 1024; /* for a pixel that takes only corners across from it */
    const vfloat start = vto_float(vto_int(place) & -SGI_GRID_STEP);
    return vclamp((place - start) / vclamp((float)size - 1.0f - start, 1.0f, SGI_GRID_STEP), least,
                  1.0f - least);
}

/* Bilinear among the corners that a pixel takes. */
static void weigh_samples(square_work *work)
{
    const sgi_tile *tile = work->to.worker->tile;
    for (uint32_t i = 0; i < work->to.count; i++) {
        const vint pixel = load_listed(work->fresh.pixels + i * LANES);
        const vfloat x = share_across(pixel_column(pixel), tile->width);
        const vfloat y = share_across(pixel_row(pixel), tile->height);
        const vfloat corners[SGI_SQUARE_CORNERS] = {(1.0f - x) * (1.0f - y), x * (1.0f - y),
                                                    (1.0f - x) * y, x * y};
        vfloat sum = vsplat(FLT_MIN);
        VUNROLL
        for (uint32_t corner = 0; corner < SGI_SQUARE_CORNERS; corner++)
            sum += vkeep(lanes_of(work->takers[corner], i), corners[corner]);
        const vfloat scale = 1.0f / sum;
        for (uint32_t use = 0; use < work->use_count; use++) {
            const uint64_t *pixels = work->uses[use].pixels;
            vfloat weight = vsplat(0.0f);
            VUNROLL
            for (uint32_t corner = 0; corner < SGI_SQUARE_CORNERS; corner++)
                weight += vkeep(lanes_of(pixels[corner], i), corners[corner]);
            work->weights[use][i] = work->uses[use].is_corner
                                        ? weight * scale
                                        : vkeep(lanes_of(pixels[0], i), vsplat(1.0f));
        }
    }
}

/* Some channels of the minor lamps, from `first` on. */
VINLINE void interpolate(const square_work *work, uint32_t i, uint32_t first, uint32_t count,
                         vfloat *restrict values)
{
    VUNROLL
    for (uint32_t c = 0; c < count; c++)
        values[c] = vsplat(0.0f);
    for (uint32_t use = 0; use < work->use_count; use++) {
        const float *minor = work->uses[use].sample->minor + first;
        VUNROLL
        for (uint32_t c = 0; c < count; c++)
            values[c] += work->weights[use][i] * minor[c];
    }
}

static void add_minor_specular(square_work *work)
{
    for (uint32_t i = 0; i < work->to.count; i++) {
        packet *p = &work->packets[i];
        const vreflectance *surface = &work->to.reflectance[i];
        vvec3 color = vmul3(p->color, surface->diffuse);
        vfloat weights[SGI_MINOR_LOBES], values[SGI_LOBE_CHANNELS];
        weigh_lobes(p->roughness, weights);
        for (uint32_t lobe = 0; lobe < SGI_MINOR_LOBES; lobe++) {
            if (!vany(weights[lobe] > 0.0f))
                continue;
            interpolate(work, i, SGI_MINOR_SPECULAR + SGI_LOBE_CHANNELS * lobe, SGI_LOBE_CHANNELS,
                        values);
            vvec3 fresnel = vlerp3(surface->f0, vgrey3(surface->f90), values[3]);
            color = vmadd3(color, vmul3(vector_in(values), fresnel), weights[lobe]);
        }
        p->color = color;
    }
}

static void interpolate_minor(square_work *work)
{
    _Static_assert(SGI_MINOR_DIRECTION == SGI_MINOR_IRRADIANCE + 3 &&
                       SGI_MINOR_POSITION == SGI_MINOR_GRADIENT + 3,
                   "they are read in pairs");
    vfloat values[6];
    for (uint32_t i = 0; i < work->to.count; i++) {
        packet *p = &work->packets[i];
        interpolate(work, i, SGI_MINOR_IRRADIANCE, 6, values);
        vfloat facing =
            vdot3(work->to.radiance ? p->normal : p->vertex_normal, vector_in(values + 3));
        p->color = vscale3(vector_in(values), vmax(facing, vsplat(0.0f)));
    }
    if (work->to.radiance)
        add_minor_specular(work);
    for (uint32_t i = 0; work->partial && i < work->to.count; i++) {
        packet *p = &work->packets[i];
        interpolate(work, i, SGI_MINOR_GRADIENT, 6, values);
        vfloat change = vkeep(lanes_of(work->partial, i),
                              vdot3(vsub3(p->position, vector_in(values + 3)), vector_in(values)));
        p->color = vscale3(p->color, 1.0f + vclamp(change, -MOST_EXTRAPOLATED, MOST_EXTRAPOLATED));
    }
}

static void start_from_minor_lamps(square_work *work)
{
    bool has_minor = false;
    for (uint32_t use = 0; use < work->use_count; use++)
        has_minor |= work->uses[use].sample->has_minor;
    if (has_minor)
        interpolate_minor(work);
    for (uint32_t i = 0; !has_minor && i < work->to.count; i++)
        work->packets[i].color = vgrey3(vsplat(0.0f));
}

/* A lamp's share at one of the square's samples, in a list that starts at its `first_share`. */
typedef struct listed_share {
    float share;
    uint16_t use, next; /* 0 ends the list */
} listed_share;

static void add_major_lamps(square_work *work)
{
    sgi_culled_lamp *lamps = work->to.worker->layer_lamps->deferred.at;
    listed_share listed[1 + MOST_USES * SGI_MAJOR_LAMPS];
    uint16_t majors[MOST_USES * SGI_MAJOR_LAMPS], share_count = 0;
    uint32_t major_count = 0;
    for (uint32_t use = 0; use < work->use_count; use++) {
        const sgi_light_sample *sample = work->uses[use].sample;
        for (uint32_t i = 0; i < sample->major_count; i++) {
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

static void shade_work(square_work *work, float radiance[3][SGI_TILE_PIXELS])
{
    if (!work->fresh.count)
        return;
    find_records(work);
    read_packets(work);
    weigh_samples(work);
    start_from_minor_lamps(work);
    add_major_lamps(work);
    write_packets(work, radiance);
    clear_work(work);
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
    clear_work(&work);
    SGI_KERNEL(sgi_place_samples)(&pipeline->viewpoint, worker);
    SGI_KERNEL(sgi_light_samples)(pipeline, worker, work.to.radiance);
    deferred->lit_samples = deferred->samples.count;
    for (uint32_t y = 0; y < worker->tile->height; y += SGI_SUBTILE_SIZE)
        for (uint32_t x = 0; x < worker->tile->width; x += SGI_SUBTILE_SIZE) {
            sgi_grid_square *first = square_of(deferred, sgi_tile_index(x, y));
            for (uint32_t i = 0; i < 4; i++) {
                sgi_grid_square *square = first + i / 2 * SGI_GRID_COLUMNS + i % 2;
                if (!square->fresh)
                    continue;
                if (!saves_a_packet(&work, square))
                    shade_work(&work, radiance);
                add_square(&work, square);
                square->fresh = 0;
            }
            shade_work(&work, radiance);
        }
}
