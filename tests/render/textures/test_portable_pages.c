/* Compressing a texture's pages, and the cache of decoded ones. These need no baker, so they also
 * run on ARM. */
#include "render/textures/cache.h"
#include "render/textures/packed_texture.h"
#include "support/check.h"

enum { SIDE = SGI_TEXTURE_PAGE_SIDE, BYTES = SGI_TEXELS_IN_PAGE * SGI_PACKED_CHANNELS };

typedef union texel_page {
    uint64_t texels[SGI_TEXELS_IN_PAGE];
    int8_t bytes[BYTES];
} texel_page;

/* Returns its coded size. Every instruction set must agree. */
static size_t round_trip(const texel_page *page, float coarseness, texel_page *decoded)
{
    uint8_t coded[SGI_MOST_CODED_BYTES + SGI_CODED_OVERREAD] = {0};
    size_t size = sgi_texels_encode(page->texels, coarseness, coded);
    assert_in_range(size, 1, SGI_MOST_CODED_BYTES);
    memset(coded + size, 0xa5, SGI_CODED_OVERREAD);
    SGI_KERNEL_PICK(SGI_ISA_BASELINE, sgi_texels_decode)(coded, decoded->texels);
    for (int isa = SGI_ISA_BASELINE + 1; isa <= (int)sgi_isa_select(SGI_ISA_BEST); isa++) {
        texel_page other;
        SGI_KERNEL_PICK((sgi_isa)isa, sgi_texels_decode)(coded, other.texels);
        assert_memory_equal(&other, decoded, sizeof other);
    }
    return size;
}

static uint64_t hashed_texel(uint64_t seed)
{
    return (uint64_t)sgi_hash(2 * seed) << 32 | sgi_hash(2 * seed + 1);
}

static double rms_error(const texel_page *a, const texel_page *b)
{
    double sum = 0;
    for (int i = 0; i < BYTES; i++)
        sum += pow(a->bytes[i] - b->bytes[i], 2);
    return sqrt(sum / BYTES);
}

static void few_colors_are_exact_and_any_are_on_demand(void **state)
{
    (void)state;
    for (uint32_t colors = 1; colors <= SGI_TEXELS_IN_PAGE; colors++) {
        texel_page page, decoded;
        for (uint32_t i = 0; i < SGI_TEXELS_IN_PAGE; i++)
            page.texels[i] = hashed_texel(1000 * colors + i * 77 % SGI_TEXELS_IN_PAGE % colors);
        size_t size = round_trip(&page, colors <= 16 ? 1.0f : 0.0f, &decoded);
        assert_memory_equal(&decoded, &page, sizeof page);
        assert_true(colors > 1 || size < 16);
    }
}

/* Bytes at the ends of their range, too. */
static void a_flat_block_among_noise_is_exact(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 200; seed++) {
        texel_page page, decoded;
        for (uint32_t i = 0; i < SGI_TEXELS_IN_PAGE; i++) {
            uint32_t block = i / (4 * SIDE) * 4 + i % SIDE / 4;
            page.texels[i] = hashed_texel(1000 * seed + (block % 3 ? block : 16 + i));
        }
        for (int i = 0; i < BYTES && seed % 2; i++)
            page.bytes[i] = page.bytes[i] < 0 ? INT8_MIN : INT8_MAX;
        round_trip(&page, 1.0f, &decoded);
        for (uint32_t i = 0; i < SGI_TEXELS_IN_PAGE; i++)
            assert_true((i / (4 * SIDE) * 4 + i % SIDE / 4) % 3 == 0 ||
                        decoded.texels[i] == page.texels[i]);
        assert_true(rms_error(&page, &decoded) < 12);
    }
}

static void the_error_follows_the_detail(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        const float noise = trial % 3 == 0 ? 0.0f : trial % 3 == 1 ? 8.0f : 60.0f;
        texel_page page, decoded;
        for (int c = 0; c < SGI_PACKED_CHANNELS; c++) {
            float across = sgi_random_between(&random, -2, 2),
                  down = sgi_random_between(&random, -2, 2);
            for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < SIDE; x++)
                    page.bytes[(y * SIDE + x) * SGI_PACKED_CHANNELS + c] =
                        (int8_t)lrintf(across * (float)x + down * (float)y +
                                       noise * sgi_random_between(&random, -1, 1));
        }
        size_t size = round_trip(&page, 1.0f, &decoded);
        double error = rms_error(&page, &decoded);
        assert_true(error < 2.0 + 2.0 * sqrtf(noise));
        assert_true(size < (noise == 0.0f ? BYTES / 4 : 2 * BYTES / 3));
        assert_true(round_trip(&page, 0.3f, &decoded) >= size);
        assert_true(rms_error(&page, &decoded) <= error + 0.05);
    }
}

/* ---- The cache ---- */

enum { THREADS = 3, WIDTH = 400, HEIGHT = 300 };

static sgi_packed_texture pack_noise(sgi_heap *heap)
{
    static uint32_t pixels[HEIGHT * WIDTH];
    for (uint32_t i = 0; i < HEIGHT * WIDTH; i++)
        pixels[i] = sgi_hash(i);
    sgi_image_record images[2] = {[1] = {WIDTH, HEIGHT, {0, sizeof pixels}}};
    sgi_level level = {0};
    level.appearance.images.at = images;
    level.appearance.images.count = 2;
    level.appearance.image_bytes.at = (uint8_t *)pixels;
    sgi_packed_texture packed = {.contents.images[SGI_MAP_BASE_COLOR] = 1};
    assert_ok(
        sgi_packed_texture_build(&packed, &(sgi_world){.level = &level}, THREADS, heap, &error));
    require(packed.coded);
    return packed;
}

/* Returns whether it had to be loaded. */
static bool check_page(const sgi_texture_cache *cache, uint32_t thread,
                       const sgi_packed_texture *packed, uint32_t page)
{
    sgi_texels_decode_fn *decode = SGI_KERNEL_PICK(SGI_ISA_BASELINE, sgi_texels_decode);
    const uint16_t *slots = sgi_texture_slots(packed, thread);
    const bool lacking = !slots[page];
    if (lacking)
        sgi_texture_cache_load(cache, thread, packed, page, decode);
    texel_page expected;
    if (page < packed->plain_pages)
        memcpy(&expected, packed->texels + (size_t)page * SGI_TEXELS_IN_PAGE, sizeof expected);
    else
        decode(packed->coded + packed->starts[page - packed->plain_pages], expected.texels);
    assert_true(!memcmp(cache->texels + (size_t)slots[page] * SGI_TEXELS_IN_PAGE, &expected,
                        sizeof expected));
    return lacking;
}

static void a_cache_that_is_too_small_gives_the_right_pages(void **state)
{
    (void)state;
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    sgi_packed_texture packed = pack_noise(&heap);
    sgi_texture_cache cache = {0};
    for (uint32_t frame = 0; frame < 60; frame++) {
        assert_true(sgi_texture_cache_turn(&cache, &heap, THREADS, packed.page_count,
                                           (size_t)frame / 15 * 20000));
        if (frame == 50)
            sgi_texture_cache_empty(&cache);
        for (uint32_t i = 0; i < sgi_hash(frame) % 900; i++)
            check_page(&cache, sgi_hash(i + frame) % THREADS, &packed,
                       sgi_hash(1000 * frame + i) % packed.page_count);
    }
    sgi_heap_clear(&heap);
}

static void threads_share_what_they_decoded_in_earlier_frames(void **state)
{
    (void)state;
    sgi_heap heap;
    sgi_heap_init(&heap, NULL);
    sgi_packed_texture packed = pack_noise(&heap);
    sgi_texture_cache cache = {0};
    for (uint32_t frame = 0; frame < 8; frame++) {
        assert_true(sgi_texture_cache_turn(&cache, &heap, THREADS, packed.page_count, 1 << 20));
        uint32_t loads = 0;
        for (uint32_t page = 0; page < packed.page_count; page++)
            loads += check_page(&cache, (page + frame) % THREADS, &packed, page);
        assert_true(frame < 6 || loads == 0);
    }
    sgi_heap_clear(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_colors_are_exact_and_any_are_on_demand),
        cmocka_unit_test(a_flat_block_among_noise_is_exact),
        cmocka_unit_test(the_error_follows_the_detail),
        cmocka_unit_test(a_cache_that_is_too_small_gives_the_right_pages),
        cmocka_unit_test(threads_share_what_they_decoded_in_earlier_frames)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
