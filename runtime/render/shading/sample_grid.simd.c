/* Where the samples of deferred.h lie, and which pixels take each. A pixel takes a sample that is
 * near its plane, faces its way, and is joined to it by other such pixels. The last rule keeps
 * light from crossing a wall that is thinner than a square and has the same floor on both sides. */
#include "render/shading/gbuffer.h"

/* How far a pixel may be from a sample's plane, in the widths of a pixel, and the least cosine
 * between their normals. A ball that turns so far across a square bulges by about as much. */
#define PLANE_TOLERANCE 2.0f
#define LEAST_COSINE 0.85f

enum { GRID_POINTS = SGI_GRID_COLUMNS + 1 };

typedef struct placer {
    const sgi_viewpoint *viewpoint;
    const sgi_tile *tile;
    const float *depth;
    sgi_deferred *deferred;
    uint32_t grid[GRID_POINTS][GRID_POINTS]; /* the sample at each, or SGI_NONE */
    /* Of the square at hand. */
    sgi_grid_square *square;
    uint64_t lit;
    vvec3 positions[SQUARE_PACKETS];
} placer;

static void read_square(placer *at)
{
    at->lit = 0;
    for (uint32_t i = 0; i < SQUARE_PACKETS; i++) {
        uint32_t pixel = square_pixel(at->square, i * LANES);
        at->lit |= (uint64_t)vbits(vload(gbuffer_at(at->deferred, SGI_G_SHARE, pixel)) > 0.0f)
                   << i * LANES;
    }
    for (uint32_t i = 0; at->lit && i < SQUARE_PACKETS; i++) {
        uint32_t pixel = square_pixel(at->square, i * LANES);
        at->positions[i] = pixel_position(at->viewpoint, corner_of(at->tile),
                                          vlane_index() + (int32_t)pixel, vload(at->depth + pixel));
    }
}

/* Those of the square's `pixels` that are on the surface at another. */
static uint64_t on_surface_of(const placer *at, uint32_t other, uint64_t pixels)
{
    float depth = at->depth[other];
    float width = sgi_pixel_width(at->viewpoint, sgi_depth_to_distance(at->viewpoint, depth));
    vvec3 origin = pixel_position(at->viewpoint, corner_of(at->tile), vsplat_int((int32_t)other),
                                  vsplat(depth));
    float face[3], normal[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        face[axis] = *gbuffer_at(at->deferred, SGI_G_FACE + axis, other);
        normal[axis] = *gbuffer_at(at->deferred, SGI_G_VERTEX_NORMAL + axis, other);
    }
    uint64_t found = 0;
    for (uint32_t i = 0; i < SQUARE_PACKETS; i++) {
        vvec3 offset = vsub3(at->positions[i], origin);
        vvec3 own =
            gbuffer_vector(at->deferred, SGI_G_VERTEX_NORMAL, square_pixel(at->square, i * LANES));
        vint near = (vabs(vdot3(offset, vsplat3(face))) < PLANE_TOLERANCE * width) &
                    (vdot3(offset, offset) < glm_pow2(SGI_SAMPLE_REACH * width)) &
                    (vdot3(own, vsplat3(normal)) > LEAST_COSINE);
        found |= (uint64_t)vbits(near) << i * LANES;
    }
    return found & pixels;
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

static uint64_t bit_at(uint32_t x, uint32_t y)
{
    uint32_t block = y / SGI_BLOCK_SIZE * 2 + x / SGI_BLOCK_SIZE;
    return (uint64_t)1 << (block * SGI_BLOCK_PIXELS +
                           sgi_tile_index(x % SGI_BLOCK_SIZE, y % SGI_BLOCK_SIZE));
}

static uint32_t add_sample(sgi_deferred *deferred, uint32_t pixel)
{
    deferred->samples.at[deferred->samples.count].pixel = (uint16_t)pixel;
    return deferred->samples.count++;
}

static sgi_sample_use use_corner(placer *at, uint32_t right, uint32_t below)
{
    const sgi_grid_square *square = at->square;
    uint32_t x = right * square->width, y = below * square->height;
    uint32_t pixel = sgi_tile_index(square->x + x, square->y + y);
    uint64_t seed = bit_at(SGI_MIN(x, SGI_GRID_STEP - 1u), SGI_MIN(y, SGI_GRID_STEP - 1u));
    uint64_t pixels = *gbuffer_at(at->deferred, SGI_G_SHARE, pixel) > 0.0f
                          ? flood(on_surface_of(at, pixel, at->lit), seed)
                          : 0;
    uint32_t *sample =
        &at->grid[square->y / SGI_GRID_STEP + below][square->x / SGI_GRID_STEP + right];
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

static void place_in_square(placer *at)
{
    sgi_deferred *deferred = at->deferred;
    uint64_t left = at->lit;
    bool sparse = is_sparse(at->viewpoint);
    at->square->first_use = deferred->uses.count;
    for (uint32_t corner = 0; corner < SGI_SQUARE_CORNERS; corner++) {
        sgi_sample_use use = sparse ? use_corner(at, corner % 2, corner / 2) : (sgi_sample_use){0};
        deferred->uses.at[deferred->uses.count++] = use;
        left &= ~use.pixels;
    }
    while (left) {
        uint32_t bit = middle_bit(left), pixel = square_pixel(at->square, bit);
        uint64_t seed = (uint64_t)1 << bit;
        uint64_t pixels = sparse ? flood(on_surface_of(at, pixel, left) | seed, seed) : seed;
        deferred->uses.at[deferred->uses.count++] =
            (sgi_sample_use){pixels, add_sample(deferred, pixel)};
        left &= ~pixels;
    }
    at->square->use_count = deferred->uses.count - at->square->first_use;
}

void SGI_KERNEL(sgi_place_samples)(const sgi_viewpoint *viewpoint, const sgi_worker *worker)
{
    const sgi_layer_lamps *lamps = worker->layer_lamps;
    sgi_deferred *deferred = worker->deferred;
    placer at = {.viewpoint = viewpoint,
                 .tile = worker->tile,
                 .depth = lamps->layer->depth,
                 .deferred = deferred};
    memset(at.grid, 0xff, sizeof at.grid);
    deferred->square_count = deferred->uses.count = deferred->samples.count = 0;
    for (uint32_t y = 0; y < at.tile->height; y += SGI_GRID_STEP)
        for (uint32_t x = 0; x < at.tile->width; x += SGI_GRID_STEP) {
            if (!(lamps->present >> sgi_subtile_of(sgi_tile_index(x, y)) & 1))
                continue;
            at.square = &deferred->squares[deferred->square_count];
            *at.square = (sgi_grid_square){
                .x = (uint8_t)x,
                .y = (uint8_t)y,
                .width = (uint8_t)SGI_MIN(at.tile->width - 1 - x, (uint32_t)SGI_GRID_STEP),
                .height = (uint8_t)SGI_MIN(at.tile->height - 1 - y, (uint32_t)SGI_GRID_STEP)};
            read_square(&at);
            if (!at.lit)
                continue;
            place_in_square(&at);
            deferred->square_count++;
        }
}
