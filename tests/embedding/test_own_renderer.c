#include "support/check.h"
#include "support/fixture.h"

#include <stdio.h>

enum { FLOATS = 320 * 180 * 3 };

static void read_pfm(const char *path, float rgb[FLOATS])
{
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, -(long)(FLOATS * sizeof *rgb), SEEK_END) == 0);
    assert_int_equal(fread(rgb, sizeof *rgb, FLOATS, file), FLOATS);
    fclose(file);
}

/* The example knows no alpha masks, so the scene is the fixture's with solid ground. */
static void the_scalar_example_matches_softgi_render(void **state)
{
    (void)state;
    static float own[FLOATS], ours[FLOATS];
    assert_int_equal(
        system("'" SOFTGI_PROGRAM "' bake '" FIXTURE_SCENE "' -o solid.sgi --quality preview "
               "--set "
               "'objects.yard={\"model\":\"box.obj\",\"position\":[0,-1,0],\"scale\":[7,1,7]}' && "
               "'" SOFTGI_PROGRAM
               "' render solid.sgi --view indirect --size 320x180 -o ours.pfm && "
               "'" OWN_RENDERER "' solid.sgi own.pfm"),
        0);
    read_pfm("own.pfm", own);
    read_pfm("ours.pfm", ours);
    assert_near(test_image_error(own, ours, FLOATS), 0, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_scalar_example_matches_softgi_render)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
