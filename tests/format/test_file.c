#include "format/container.h"
#include "support/check.h"
#include "support/fixture.h"

#include <softgi/probes.h>
#include <string.h>

typedef struct file {
    uint8_t *bytes;
    size_t size;
    sgi_file_header *header;
    sgi_file_chunk *directory;
} file;

static file file_of(const sgi_level *level)
{
    file f = {.size = sgi_level_file_size(level)};
    f.bytes = malloc(f.size);
    require(f.bytes);
    assert_ok(sgi_level_save_memory(level, f.bytes, f.size, &error));
    f.header = (sgi_file_header *)f.bytes;
    f.directory = (sgi_file_chunk *)(f.header + 1);
    return f;
}

static file fixture_file(void)
{
    sgi_level *level = NULL;
    assert_ok(sgi_level_load(FIXTURE_LEVEL, NULL, &level, &error));
    file f = file_of(level);
    assert_int_equal(sgi_level_save_memory(level, f.bytes, f.size - 1, NULL), SGI_ERROR_ARGUMENT);
    sgi_level_destroy(level);
    return f;
}

static void assert_refused(const file *f, size_t size, const char *cause)
{
    sgi_level *level = NULL;
    sgi_error error;
    assert_int_equal(sgi_level_load_memory(f->bytes, size, NULL, &level, &error), SGI_ERROR_FORMAT);
    assert_null(level);
    if (!strstr(error.message, cause))
        fail_msg("no \"%s\" in \"%s\"", cause, error.message);
}

static void saving_and_loading_keeps_every_byte(void **state)
{
    (void)state;
    file first = fixture_file();
    sgi_level *level = NULL, *again = NULL;
    assert_ok(sgi_level_load_memory(first.bytes, first.size, NULL, &level, &error));
    assert_ok(sgi_level_save(level, "again.sgi", &error));
    assert_ok(sgi_level_load("again.sgi", NULL, &again, &error));
    file second = file_of(again);
    assert_int_equal(second.size, first.size);
    assert_memory_equal(second.bytes, first.bytes, first.size);
    sgi_level_destroy(level);
    sgi_level_destroy(again);
    free(first.bytes);
    free(second.bytes);
}

static void a_file_cut_at_any_length_is_refused(void **state)
{
    (void)state;
    file f = fixture_file();
    for (size_t size = 0; size < f.size; size++)
        assert_refused(&f, size, "short");
    free(f.bytes);
}

static void any_changed_byte_is_refused(void **state)
{
    (void)state;
    file f = fixture_file();
    sgi_random random = {2};
    for (uint32_t i = 0; i < 1000; i++) {
        size_t at = i < 200 ? i : sgi_random_below(&random, (uint32_t)f.size);
        uint8_t bit = (uint8_t)(1u << sgi_random_below(&random, 8));
        f.bytes[at] ^= bit;
        assert_refused(&f, f.size, "");
        f.bytes[at] ^= bit;
    }
    free(f.bytes);
}

static void a_newer_version_is_refused_by_number(void **state)
{
    (void)state;
    file f = fixture_file();
    f.header->version = 77;
    assert_refused(&f, f.size, "version 77");
    free(f.bytes);
}

static void use(sgi_level *level, sgi_random *random)
{
    fixture f = {.level = level,
                 .camera = {sizeof f.camera, {0.5f, 3, 6}, {0, 0.6f, 0}, .fov = 45}};
    float rgb[FIXTURE_FLOATS];
    sgi_probe probe;
    assert_ok(sgi_runtime_create(level, NULL, &f.runtime, &error));
    assert_ok(sgi_runtime_set_time(f.runtime, sgi_random_unit(random), &error));
    assert_ok(sgi_runtime_update(f.runtime));
    assert_ok(sgi_runtime_update(f.runtime));
    assert_ok(sgi_probe_sample(f.runtime, f.camera.target, NULL, &probe));
    if (sgi_pipeline_create(f.runtime, NULL, &f.pipeline, NULL) == SGI_OK)
        assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, rgb, &error));
    fixture_close(&f);
}

/* Under the sanitizers this shows that what is accepted is safe to run. */
static void damage_under_right_checksums_is_refused_or_harmless(void **state)
{
    (void)state;
    static const uint32_t words[] = {0,          1,          2,          255,        70000,
                                     0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff, 0x7f800000,
                                     0x7fc00000, 0x4e000000, 0xce000000};
    enum { ROUNDS = 8 };
    file f = fixture_file();
    sgi_random random = {3};
    uint32_t chunks = f.header->chunk_count;
    uint8_t *data = (uint8_t *)(f.directory + chunks);
    for (sgi_file_chunk *chunk = f.directory; chunk < f.directory + chunks; chunk++) {
        size_t size = chunk->count * chunk->record_size;
        for (int round = 0; round < ROUNDS && size >= 4; round++) {
            uint8_t *at = data + 4 * sgi_random_below(&random, (uint32_t)size / 4), before[4];
            memcpy(before, at, 4);
            memcpy(at, &words[sgi_random_below(&random, sizeof words / sizeof *words)], 4);
            chunk->checksum = sgi_checksum(data, size);
            f.header->checksum = sgi_checksum(f.directory, chunks * sizeof *chunk);
            sgi_level *level = NULL;
            if (sgi_level_load_memory(f.bytes, f.size, NULL, &level, NULL) == SGI_OK)
                use(level, &random);
            memcpy(at, before, 4);
        }
        chunk->checksum = sgi_checksum(data, size);
        data += size;
    }
    free(f.bytes);
}

/* One word of a chunk's first record, at the offset that docs/file-format.md gives it. */
typedef struct damage {
    const char *tag;
    uint32_t offset;
} damage;

static void an_index_or_a_count_that_is_too_large_is_refused(void **state)
{
    (void)state;
    static const damage words[] = {
        {"HEAD", 0},   {"HEAD", 12},  {"RNDS", 0},  {"RNDS", 4},  {"RNDS", 8},  {"RNDS", 12},
        {"RNDS", 236}, {"RNDS", 256}, {"INST", 88}, {"SLOT", 0},  {"RLIT", 0},  {"RLIT", 40},
        {"RLIT", 80},  {"LITS", 72},  {"MATS", 64}, {"IMGS", 8},  {"IMGS", 12}, {"NRND", 0},
        {"MESH", 0},   {"MESH", 4},   {"MESH", 8},  {"MESH", 12}, {"MESH", 44}, {"MESH", 96},
        {"MESH", 104}, {"SUBM", 4},   {"TRIS", 8},  {"NODE", 0},  {"SKIN", 4},  {"JNTS", 0},
        {"WSET", 4},   {"TRAK", 0},   {"TRAK", 16}, {"TRAK", 20}, {"TRAK", 24}, {"TRAK", 28},
        {"BPAG", 0},   {"BPAG", 8},   {"RPAG", 4},  {"RSTR", 0},  {"PCOR", 12}, {"PCEL", 0},
        {"PCEL", 16},  {"PBOX", 24},  {"GSYS", 4},  {"GSYS", 12}, {"GSRF", 0},  {"GSRF", 192},
        {"GMRG", 0},   {"GBLK", 0},   {"GBLK", 12}, {"GRUN", 0},  {"GQAD", 64}, {"GPRB", 0},
        {"GPRB", 12},  {"GTEX", 0},   {"GTEX", 64}};
    const uint32_t large = 0x70000000;
    for (const damage *word = words; word < words + sizeof words / sizeof *words; word++) {
        file f = fixture_file();
        sgi_file_chunk *chunk = f.directory, *end = chunk + f.header->chunk_count;
        uint8_t *data = (uint8_t *)end;
        for (; chunk < end && memcmp(chunk->tag, word->tag, sizeof chunk->tag) != 0; chunk++)
            data += chunk->count * chunk->record_size;
        require(chunk < end);
        memcpy(data + word->offset, &large, sizeof large);
        chunk->checksum = sgi_checksum(data, chunk->count * chunk->record_size);
        f.header->checksum = sgi_checksum(f.directory, f.header->chunk_count * sizeof *chunk);
        sgi_level *level = NULL;
        if (sgi_level_load_memory(f.bytes, f.size, NULL, &level, NULL) != SGI_ERROR_FORMAT)
            fail_msg("%s at %u was accepted", word->tag, word->offset);
        free(f.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saving_and_loading_keeps_every_byte),
        cmocka_unit_test(a_file_cut_at_any_length_is_refused),
        cmocka_unit_test(any_changed_byte_is_refused),
        cmocka_unit_test(a_newer_version_is_refused_by_number),
        cmocka_unit_test(damage_under_right_checksums_is_refused_or_harmless),
        cmocka_unit_test(an_index_or_a_count_that_is_too_large_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
