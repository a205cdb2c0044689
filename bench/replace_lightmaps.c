/* replace_lightmaps LEVEL.sgi TEXELS OUT.sgi
 *
 * Puts another baker's irradiance into a level, so that one renderer draws both; see cycles.py.
 * TEXELS has three floats for each texel of each baked page. A negative one keeps the level's. */
#include "format/level.h"
#include "format/texel.h"

#include <stdio.h>

static bool read_texels(sgi_level *level, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    /* The other baker knows no cuts. */
    sgi_baked *baked = &level->baked;
    uint32_t texel = 0, count = sgi_pages_texels(baked->pages.at, baked->pages.count);
    baked->cuts.count = baked->cut_cells.count = 0;
    baked->texels.count = SGI_MIN(baked->texels.count, count);
    baked->shadowmask.count = SGI_MIN(baked->shadowmask.count, count);
    baked->detail.count = SGI_MIN(baked->detail.count, count);
    for (float rgb[3]; texel < level->baked.texels.count && fread(rgb, sizeof rgb, 1, file);
         texel++)
        if (rgb[0] >= 0.0f)
            level->baked.texels.at[texel] = sgi_texel_pack(sgi_v3(rgb), glms_vec3_zero());
    fclose(file);
    return texel == level->baked.texels.count;
}

int main(int count, char **arguments)
{
    if (count != 4) {
        fputs("usage: replace_lightmaps LEVEL.sgi TEXELS OUT.sgi\n", stderr);
        return 2;
    }
    sgi_error error = {.message = "the texels cannot be read, or are too few"};
    sgi_level *level = NULL;
    bool done = sgi_level_load(arguments[1], NULL, &level, &error) == SGI_OK &&
                read_texels(level, arguments[2]) &&
                sgi_level_save(level, arguments[3], &error) == SGI_OK;
    sgi_level_destroy(level);
    if (!done)
        fprintf(stderr, "replace_lightmaps: %s\n", error.message);
    return !done;
}
