/* Writing small files, and importing them. Any surprise ends the test. */
#ifndef TESTS_IMPORTS_H
#define TESTS_IMPORTS_H

#include "support/check.h"

#include <softgi/import.h>
#include <string.h>

/* The fuzzers' seeds have one of everything. */
#define TEST_SEEDS SOURCE_DIR "/tests/fuzz/seeds/"

#define EDITS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* As printf, with each ' written as ". */
void test_write(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct test_imported {
    sgi_scene *scene;
    const sgi_level *level;           /* its contents */
    char messages[2048], files[2048]; /* one a line */
} test_imported;

/* `edits` is NULL, or ends with NULL. */
/* A glTF with two triangles, both named "Slab", at x = 0 and x = 5. Unless the name is NULL it has
 * a point light of that name and intensity, 2 m up. */
void test_write_slabs(const char *path, const char *lamp, double intensity);

sgi_import_desc test_import_desc(const char *const *edits);
test_imported test_import(const char *path, const char *const *edits);
/* The import must fail, with `cause` in its message. */
void test_refuse(const char *path, const char *const *edits, sgi_result code, const char *cause);

sgi_renderer test_renderer(const sgi_level *level, const char *name);
sgi_light test_light(const sgi_level *level, const char *name);
sgi_camera test_camera(const sgi_level *level, uint32_t index);
sgi_mesh test_mesh(const sgi_level *level, uint32_t index);
sgi_material test_material(const sgi_level *level, uint32_t renderer, uint32_t submesh);
sgi_level_info test_info(const sgi_level *level);

#define assert_contains(text, part) \
    do { \
        if (!strstr(text, part)) \
            fail_msg("\"%s\" is not in: %s", part, text); \
    } while (0)

void test_compare_floats(const char *what, const float *values, const float *expected,
                         size_t count);
#define assert_floats(values, ...) \
    test_compare_floats(#values, values, (const float[]){__VA_ARGS__}, \
                        sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

#endif
