/* Finding the page that holds a point. Each worker remembers what it has found in a frame, so that
 * it seldom takes the shared cache's lock. */
#include "base/maths.h"
#include "render/shadow_maps/maps.h"

const sgi_known_site sgi_shadow_nowhere = {.site = {.face = -1}, .base = {.light = SGI_NONE}};

/* A site with no page yet. */
static sgi_known_site open_level(const sgi_shadow_reader *reader, uint32_t light, int32_t level,
                                 int32_t face)
{
    const sgi_shadows *shadows = reader->shadows;
    const sgi_shadow_map *map = &reader->maps[light];
    sgi_known_site known = {.site = {.level = level, .face = face},
                            .base = {.stamp = map->stamp,
                                     .light = light,
                                     .level = (int8_t)level,
                                     .face = (int8_t)face,
                                     .dynamic = true}};
    if (!map->view.directional && level >= SGI_CUBE_LEVEL) {
        known.base.cube = level == SGI_CUBE_LEVEL && !map->is_rim;
        known.base.x = known.base.y = -SGI_FACE_MIDDLE;
        known.site.shift[0] = known.site.shift[1] = SGI_FACE_MIDDLE;
    }
    int64_t *bases[3] = {&known.base.x, &known.base.y, &known.base.zero};
    for (int i = 0; map->view.directional && i < 3; i++) {
        double texels = 0.0, step = i < 2 ? SGI_PAGE_STEP : shadows->depth_range;
        for (int axis = 0; axis < 3; axis++)
            texels += ldexp((double)map->view.axes[i][axis] * shadows->eye[axis], -level);
        *bases[i] = ((int64_t)floor(texels / step) - (i == 2)) * (int64_t)step;
        known.site.shift[i] = (float)(texels - (double)*bases[i]);
    }
    return known;
}

/* The first texel of the page that holds a coordinate. It rounds as the shader does. */
static int32_t page_start(float coordinate)
{
    int32_t texel = (int32_t)lrintf(coordinate - 0.5f);
    return (texel - (texel < 0 ? SGI_PAGE_STEP - 1 : 0)) / SGI_PAGE_STEP * SGI_PAGE_STEP;
}

static bool is_in_level(const sgi_known_site *known, uint32_t light, int32_t level, int32_t face)
{
    return known->base.light == light && known->site.level == level && known->site.face == face;
}

static uint32_t hash_level(uint32_t light, int32_t level, int32_t face)
{
    return ((light * 8 + (uint32_t)face) * 128 + (uint32_t)level) * 0x9e3779b1u >> 16;
}

const sgi_known_site *sgi_shadow_find_level(sgi_shadow_reader *reader, uint32_t light,
                                            int32_t level, int32_t face)
{
    sgi_known_site *any = &reader->levels[hash_level(light, level, face) % SGI_READER_LEVELS];
    if (!is_in_level(any, light, level, face))
        *any = open_level(reader, light, level, face);
    return any;
}

const sgi_shadow_site *sgi_shadow_find_site(sgi_shadow_reader *reader, uint32_t light,
                                            int32_t level, int32_t face, float x, float y)
{
    if (!(fabsf(x) + fabsf(y) < SGI_FARTHEST_TEXEL))
        return &sgi_shadow_nowhere.site;
    const sgi_known_site *any = sgi_shadow_find_level(reader, light, level, face);
    int32_t left = page_start(x + any->site.shift[0]), top = page_start(y + any->site.shift[1]);
    uint32_t hash =
        hash_level(light, level, face) + ((uint32_t)left + 23u * (uint32_t)top) / SGI_PAGE_CELL;
    sgi_known_site *known = &reader->known[hash % SGI_READER_SITES];
    if (!is_in_level(known, light, level, face) || known->site.x != left || known->site.y != top) {
        sgi_page_key key = any->base;
        key.x += left;
        key.y += top;
        key.cube &= left == 0 && top == 0;
        const sgi_shadow_page *page =
            key.cube ? sgi_shadow_face(reader, light, face, SGI_CASTERS_DYNAMIC)
                     : sgi_shadow_get_page(reader, &key);
        *known = *any;
        known->site.x = left;
        known->site.y = top;
        known->site.page = page;
    }
    reader->last[light % SGI_READER_LIGHTS] = known;
    return &known->site;
}

void sgi_shadow_find_face(sgi_shadow_reader *reader, uint32_t light, int32_t face,
                          sgi_casters casters)
{
    sgi_page_key key = open_level(reader, light, SGI_CUBE_LEVEL, face).base;
    key.dynamic = casters == SGI_CASTERS_DYNAMIC;
    sgi_known_cube *cube = &reader->cubes.at[light];
    cube->pages[casters][face] = sgi_shadow_get_page(reader, &key);
    cube->faces[casters] |= (uint8_t)(1u << face);
}

void sgi_shadow_reader_reset(sgi_shadow_reader *reader)
{
    for (uint32_t i = 0; i < SGI_READER_SITES; i++)
        reader->known[i] = sgi_shadow_nowhere;
    for (uint32_t i = 0; i < SGI_READER_LEVELS; i++)
        reader->levels[i] = sgi_shadow_nowhere;
    for (uint32_t i = 0; i < SGI_READER_LIGHTS; i++)
        reader->last[i] = &sgi_shadow_nowhere;
    for (uint32_t i = 0; i < reader->cubes.count; i++)
        memset(reader->cubes.at[i].faces, 0, sizeof reader->cubes.at[i].faces);
    memset(reader->spare_keys, 0, sizeof reader->spare_keys);
    reader->next_spare = 0;
    reader->resets++;
    reader->stats = (sgi_shadow_stats){0};
}

void sgi_shadow_reader_forget(sgi_shadow_reader *reader, uint32_t spare)
{
    const sgi_page_key *key = &reader->spare_keys[spare];
    if (!key->stamp)
        return;
    for (uint32_t i = 0; i < SGI_READER_SITES; i++)
        if (reader->known[i].site.page == &reader->spares.at[spare].page)
            reader->known[i] = sgi_shadow_nowhere;
    if (key->cube)
        memset(reader->cubes.at[key->light].faces, 0, sizeof reader->cubes.at->faces);
}
