/* Where the samples of deferred.h lie, and which pixels take each. A pixel takes a sample that is
 * near its plane, faces its way, and is joined to it by other pixels near that plane. The last rule
 * keeps light from crossing a wall that is thinner than a square and has the same floor on both
 * sides. It needs only depths, so it holds for pixels that are not shaded. */
#include "render/shading/gbuffer.h"

/* How far a pixel may be from a sample's plane, in the widths of a pixel, and the least cosine
 * between their normals. A ball that turns so far across a square bulges by about as much. */
#define PLANE_TOLERANCE 2.0f
#define LEAST_COSINE 0.85f

typedef struct placer {
    const sgi_viewpoint *viewpoint;
    const sgi_tile *tile;
    const sgi_layer_lamps *lamps;
    sgi_deferred *deferred;
    /* Of the square at hand. */
    sgi_grid_square *square;
    fresh_pixels fresh;
    vvec3 normals[SQUARE_PACKETS];
} placer;

static vec3s vector_at(const placer *at, uint32_t channel, uint32_t pixel)
{
    _Static_assert(SGI_G_FACE % 4 < 2 && SGI_G_VERTEX_NORMAL % 4 < 2, "each is within a quad");
    return sgi_v3(gbuffer_at(at->deferred, channel, pixel));
}

static bool is_lit(const placer *at, uint32_t pixel)
{
    const sgi_grid_square *square = square_of(at->deferred, pixel);
    return (square->lit | square->fresh) >> SQUARE_BIT(pixel) & 1;
}

/* The pixels of the square that have a depth. */
static uint64_t layer_pixels(const placer *at)
{
    const sgi_grid_square *square = at->square;
    if (at->lamps->transmittance)
        return square->lit;
    return ((uint32_t)square->x + SGI_BLOCK_SIZE < at->tile->width ? UINT64_MAX
                                                                   : 0x0000ffff0000ffffu) &
           ((uint32_t)square->y + SGI_BLOCK_SIZE < at->tile->height ? UINT64_MAX
                                                                    : 0x00000000ffffffffu);
}

/* Those of the square's pixels that are near the plane at another, which is at (x, y) from its
 * first. Depth is linear over a plane, and a distance from it is in proportion to a change of
 * depth. */
static uint64_t near_plane_of(const placer *at, uint32_t other, float x, float y)
{
    const sgi_viewpoint *viewpoint = at->viewpoint;
    const float *depths = at->lamps->layer->depth + sgi_tile_index(at->square->x, at->square->y);
    const float depth = at->lamps->layer->depth[other];
    vec3s face = sgi_to_view(viewpoint, vector_at(at, SGI_G_FACE, other));
    float facing = face.z, unit = 1.0f / viewpoint->focal; /* depth in the width of a pixel */
    if (!viewpoint->orthographic) {
        float right =
            (float)(at->tile->x + at->square->x) + x + 0.5f - 0.5f * (float)viewpoint->width;
        float down =
            (float)(at->tile->y + at->square->y) + y + 0.5f - 0.5f * (float)viewpoint->height;
        facing += (face.x * right + face.y * down) * unit;
        unit *= depth;
    }
    const float per_unit = 1.0f / unit;
    uint64_t found = 0;
    VUNROLL
    for (uint32_t bit = 0; bit < SGI_SQUARE_PIXELS; bit += LANES) {
        const uint32_t first = bit % 32 + bit / 32 * BLOCK_ROW_PIXELS;
        const vint pixels = vlane_index() + (int32_t)first;
        vfloat own = vload(depths + first), nearer = (own - depth) * per_unit;
        vfloat off = face.x * pixel_column(pixels) + face.y * pixel_row(pixels) -
                     (face.x * x + face.y * y) - facing * nearer;
        vint near =
            (vabs(off) < PLANE_TOLERANCE) & (vabs(nearer) < SGI_SAMPLE_REACH) & (own > 0.0f);
        found |= (uint64_t)vbits(near) << bit;
    }
    return found & layer_pixels(at);
}

/* The pixels of a set that can be reached from a seed in it, by steps along rows and columns. */
static uint64_t flood(uint64_t pixels, uint64_t seed)
{
    const uint64_t last_columns = 0x8888888888888888u, left_blocks = 0x0000ffff0000ffffu;
    const uint64_t last_rows = 0xf000f000f000f000u, top_blocks = 0x00000000ffffffffu;
    /* The bits from a block's last column or row to the first of the next block. */
    enum { RIGHT = SGI_BLOCK_PIXELS - 3, DOWN = 2 * SGI_BLOCK_PIXELS - 3 * SGI_BLOCK_SIZE };
    if (pixels == UINT64_MAX)
        return pixels;
    uint64_t reached = seed & pixels;
    for (uint64_t before = 0; reached != before;) {
        before = reached;
        reached |=
            pixels &
            ((before & ~last_columns) << 1 | (before >> 1 & ~last_columns) |
             (before & last_columns & left_blocks) << RIGHT |
             (before >> RIGHT & last_columns & left_blocks) |
             (before & ~last_rows) << SGI_BLOCK_SIZE | (before >> SGI_BLOCK_SIZE & ~last_rows) |
             (before & last_rows & top_blocks) << DOWN | (before >> DOWN & last_rows & top_blocks));
    }
    return reached;
}

static uint32_t add_sample(sgi_deferred *deferred, uint32_t pixel)
{
    deferred->samples.at[deferred->samples.count].pixel = (uint16_t)pixel;
    return deferred->samples.count++;
}

static uint32_t corner_pixel(const sgi_grid_square *square, uint32_t corner)
{
    return sgi_tile_index(square->x + corner % 2 * square->width,
                          square->y + corner / 2 * square->height);
}

static uint64_t reach_of_corner(const placer *at, uint32_t corner)
{
    const sgi_grid_square *square = at->square;
    uint32_t x = corner % 2 * square->width, y = corner / 2 * square->height;
    uint32_t pixel = corner_pixel(square, corner);
    uint32_t seed = sgi_tile_index(SGI_MIN(x, SGI_GRID_STEP - 1u), SGI_MIN(y, SGI_GRID_STEP - 1u));
    return is_lit(at, pixel) ? flood(near_plane_of(at, pixel, (float)x, (float)y),
                                     (uint64_t)1 << SQUARE_BIT(seed))
                             : 0;
}

static uint64_t reach_of_own(const placer *at, uint32_t pixel)
{
    uint32_t bit = SQUARE_BIT(pixel);
    uint32_t x = bit % SGI_BLOCK_SIZE + bit / SGI_BLOCK_PIXELS % 2 * SGI_BLOCK_SIZE;
    uint32_t y = bit / SGI_BLOCK_SIZE % SGI_BLOCK_SIZE + bit / 32 * SGI_BLOCK_SIZE;
    uint64_t seed = (uint64_t)1 << bit;
    return flood(near_plane_of(at, pixel, (float)x, (float)y) | seed, seed);
}

/* The fresh pixels that are within the reach of a sample at `pixel`, and face its way. */
static uint64_t takers_of(const placer *at, uint32_t pixel, uint64_t reach)
{
    if (!(reach & at->square->fresh))
        return 0;
    const vvec3 normal = vsplat3(vector_at(at, SGI_G_VERTEX_NORMAL, pixel).raw);
    uint64_t takers = 0;
    for (uint32_t i = 0; i < at->fresh.packet_count; i++) {
        vint bit = SQUARE_BIT(load_listed(at->fresh.pixels + i * LANES));
        vint half =
            vselect_int(bit < 32, vsplat_int((int32_t)reach), vsplat_int((int32_t)(reach >> 32)));
        vint takes =
            ((half >> (bit & 31) & 1) != 0) & (vdot3(at->normals[i], normal) > LEAST_COSINE);
        takers |= (uint64_t)vbits(takes) << i * LANES;
    }
    return takers & UINT64_MAX >> (SGI_SQUARE_PIXELS - at->fresh.count);
}

static sgi_sample_use use_corner(placer *at, uint32_t corner)
{
    const sgi_grid_square *square = at->square;
    uint32_t pixel = corner_pixel(square, corner);
    uint64_t pixels = takers_of(at, pixel, square->reaches[corner]);
    uint32_t *sample = &at->deferred->corners[square->y / SGI_GRID_STEP + corner / 2]
                                             [square->x / SGI_GRID_STEP + corner % 2];
    if (pixels && *sample == SGI_NONE)
        *sample = add_sample(at->deferred, pixel);
    return (sgi_sample_use){pixels, pixels ? *sample : 0};
}

/* Of a pixel from the middle of the set, so that its sample is near those that take it. */
static uint32_t middle_bit(uint64_t pixels)
{
    for (int skipped = __builtin_popcountll(pixels) / 2; skipped > 0; skipped--)
        pixels &= pixels - 1;
    return (uint32_t)__builtin_ctzll(pixels);
}

/* In a frame of no more pixels than a tile, a square would span a wide angle, and every pixel can
 * afford a sample of its own. */
static bool is_sparse(const sgi_viewpoint *viewpoint)
{
    return viewpoint->width * viewpoint->height > SGI_TILE_PIXELS;
}

static void read_square(placer *at)
{
    sgi_grid_square *square = at->square;
    square->lit |= square->fresh;
    for (uint32_t corner = 0; !square->surveyed && corner < SGI_SQUARE_CORNERS; corner++)
        square->reaches[corner] = is_sparse(at->viewpoint) ? reach_of_corner(at, corner) : 0;
    square->surveyed = true;
    list_fresh(at->deferred, square, &at->fresh);
    for (uint32_t i = 0; i < at->fresh.packet_count; i++) {
        vfloat channels[4];
        read_gbuffer(at->deferred, at->fresh.records + i * LANES, SGI_G_VERTEX_NORMAL / 4,
                     channels);
        at->normals[i] = vector_in(channels + SGI_G_VERTEX_NORMAL % 4);
    }
}

static void place_in_square(placer *at)
{
    sgi_deferred *deferred = at->deferred;
    sgi_grid_square *square = at->square;
    sgi_light_sample *samples = deferred->samples.at;
    sgi_sample_use *use = SGI_END(deferred->uses);
    uint64_t left = UINT64_MAX >> (SGI_SQUARE_PIXELS - at->fresh.count);
    for (uint32_t corner = 0; corner < SGI_SQUARE_CORNERS; corner++, use++) {
        *use = use_corner(at, corner);
        left &= ~use->pixels;
    }
    for (uint32_t own = square->last_sample; left && own != SGI_NONE; own = samples[own].earlier) {
        uint64_t pixels = left & (takers_of(at, samples[own].pixel, samples[own].reach));
        if (pixels)
            *use++ = (sgi_sample_use){pixels, own};
        left &= ~pixels;
    }
    for (; left; left &= ~use++->pixels) {
        uint32_t seed = middle_bit(left), pixel = at->fresh.pixels[seed];
        uint32_t own = add_sample(deferred, pixel);
        samples[own].reach = is_sparse(at->viewpoint) ? reach_of_own(at, pixel) : 0;
        samples[own].earlier = square->last_sample;
        square->last_sample = own;
        *use = (sgi_sample_use){
            (left & takers_of(at, pixel, samples[own].reach)) | (uint64_t)1 << seed, own};
    }
    square->first_use = deferred->uses.count;
    deferred->uses.count = (uint32_t)(use - deferred->uses.at);
    square->use_count = deferred->uses.count - square->first_use;
}

void SGI_KERNEL(sgi_place_samples)(const sgi_viewpoint *viewpoint, const sgi_worker *worker)
{
    sgi_deferred *deferred = worker->deferred;
    placer at = {.viewpoint = viewpoint,
                 .tile = worker->tile,
                 .lamps = worker->layer_lamps,
                 .deferred = deferred};
    deferred->uses.count = 0;
    for (at.square = deferred->squares; at.square < deferred->squares + SGI_GRID_SQUARES;
         at.square++) {
        if (!at.square->fresh)
            continue;
        read_square(&at);
        place_in_square(&at);
    }
}

void SGI_KERNEL(sgi_start_deferred)(const sgi_worker *worker, pixel_set *wanted)
{
    const sgi_tile *tile = worker->tile;
    sgi_deferred *deferred = worker->deferred;
    if (worker->layer_lamps->deferred.count == 0)
        return;
    deferred->record_count = deferred->samples.count = deferred->lit_samples = 0;
    memset(deferred->corners, 0xff, sizeof deferred->corners);
    for (uint32_t y = 0; y < tile->height; y += SGI_GRID_STEP)
        for (uint32_t x = 0; x < tile->width; x += SGI_GRID_STEP) {
            sgi_grid_square *square = square_of(deferred, sgi_tile_index(x, y));
            *square = (sgi_grid_square){
                .last_sample = SGI_NONE,
                .x = (uint8_t)x,
                .y = (uint8_t)y,
                .width = (uint8_t)SGI_MIN(tile->width - 1 - x, (uint32_t)SGI_GRID_STEP),
                .height = (uint8_t)SGI_MIN(tile->height - 1 - y, (uint32_t)SGI_GRID_STEP)};
            bool is_last = square->width + square->height < 2 * SGI_GRID_STEP;
            for (uint32_t i = 1;
                 is_last && !worker->layer_lamps->transmittance && i < SGI_SQUARE_CORNERS; i++)
                if (tile->solid.ids[corner_pixel(square, i)] != SGI_NONE)
                    pixel_set_add(wanted, corner_pixel(square, i));
        }
}
