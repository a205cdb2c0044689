/* Visibility from a light's shadow map, with a point in each lane. Only for *.simd.c files.
 *
 * Most points are far from the edge of any shadow, and the bounds of their cell say so at once. The
 * rest are filtered. The light must have a map. */
#ifndef SGI_RENDER_SHADOW_MAPS_VISIBILITY_H
#define SGI_RENDER_SHADOW_MAPS_VISIBILITY_H

#include "render/shadow_maps/maps.h"
#include "shaders_c/shadow_map.h"

/* The site of the first lane that waits, which is then in `lane`. */
VINLINE const sgi_shadow_site *next_site(sgi_shadow_reader *reader, uint32_t light,
                                         const shadow_place *place, uint32_t waiting,
                                         uint32_t *lane)
{
    int i = __builtin_ctz(waiting);
    *lane = 1u << i;
    return sgi_shadow_find_site(reader, light, place->level[i], place->face[i], place->x[i],
                                place->y[i]);
}

/* A bit for each lane. */
typedef struct cell_test {
    uint32_t dark, unsure;
} cell_test;

VINLINE cell_test test_cells_in_page(const sgi_shadow_page *page, const page_place *at,
                                     uint32_t lanes)
{
    if (!page)
        return (cell_test){0};
    shadow_bounds bounds = bounds_in_cell(page, at->column, at->row, at->x, at->y);
    uint32_t dark = lanes & vbits(at->depth < bounds.floor);
    return (cell_test){dark, lanes & ~dark & vbits(at->depth < bounds.ceiling)};
}

/* Those about one lane, which the others nearly always share. */
VINLINE void prefetch_texels(const sgi_shadow_page *page, const page_place *at, int lane)
{
    int32_t first = at->row[lane] * SGI_PAGE_SIZE + at->column[lane] + SGI_PAGE_BORDER;
    VUNROLL
    for (int row = 1; row < 2 * SGI_PAGE_BORDER; row++) {
        __builtin_prefetch(page->depth + first + row * SGI_PAGE_SIZE);
        __builtin_prefetch(page->facets + first + row * SGI_PAGE_SIZE);
    }
}

/* Nearby pixels nearly always share the page that was read last, so this seldom loops. A lane is
 * not tried twice, because a NaN is in no page. */
VINLINE cell_test test_cells(sgi_shadow_reader *reader, uint32_t light, const vvec3 *position,
                             uint32_t waiting)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    cell_test all = {0};
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, light);
    for (uint32_t tried = 0;;) {
        /* Placed in the site's level, they need not wait for their own to be known. */
        vint guess = vsplat_int(site->level);
        shadow_place place = place_in_map(map, bias_for_cells(map, *position), guess);
        page_place at = place_in_page(site, &place);
        vint level = vto_int(vfloor(shadow_map_level(map, *position)));
        uint32_t here = waiting & vbits(at.here & (level == guess));
        cell_test some = test_cells_in_page(site->page, &at, here);
        if (some.unsure)
            prefetch_texels(site->page, &at, __builtin_ctz(some.unsure));
        all.dark |= some.dark;
        all.unsure |= some.unsure;
        waiting &= ~(here | tried);
        if (__builtin_expect(!waiting, 1))
            return all;
        vfloat scale = vpower_of_two(guess - level);
        shadow_place own = {level, place.face, place.x * scale, place.y * scale, place.depth};
        site = next_site(reader, light, &own, waiting, &tried);
    }
}

VINLINE vfloat filter_level(sgi_shadow_reader *reader, uint32_t light, const shadow_place *place,
                            const shadow_plane *plane, uint32_t waiting)
{
    vfloat visibility = vsplat(1.0f);
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, light);
    for (uint32_t tried = 0;; site = next_site(reader, light, place, waiting, &tried)) {
        page_place at = place_in_page(site, place);
        uint32_t here = waiting & vbits(at.here);
        if (site->page && here)
            visibility =
                vselect(vmask_of_bits(here),
                        filter_in_page(site->page, &at, plane, vmask_of_bits(here)), visibility);
        waiting &= ~(here | tried);
        if (!waiting)
            return visibility;
    }
}

/* The soft forms of shadow_map_visibility and cube_visibility, for a bit of each lane. The second
 * is negative deep in a shadow. */
vfloat SGI_KERNEL(sgi_soft_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                   const shadow_receiver *receiver, uint32_t lanes);
vfloat SGI_KERNEL(sgi_soft_cube_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                        const shadow_receiver *receiver, uint32_t lanes);

/* The share of the next level, for one from shadow_map_level. It is negative where there is none.
 */
VINLINE vfloat level_fade(vfloat level)
{
    return (level - vfloor(level) - 1.0f) * (1.0f / SHADOW_LEVEL_FADE) + 1.0f;
}

static __attribute__((noinline, unused)) vfloat filter_levels(sgi_shadow_reader *reader,
                                                              uint32_t light,
                                                              const shadow_receiver *receiver,
                                                              uint32_t lanes)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    vfloat wanted = shadow_map_level(map, receiver->position), whole = vfloor(wanted);
    biased_point point = bias_for_filter(map, receiver, wanted);
    vfloat fade = level_fade(wanted);
    vfloat visibility = vsplat(1.0f), weight = vsplat(1.0f);
    for (vint level = vto_int(whole); lanes; level += 1) {
        shadow_place place = place_in_map(map, point.position, level);
        shadow_plane plane = plane_in_map(map, &place, &point, receiver);
        visibility = vlerp(visibility, filter_level(reader, light, &place, &plane, lanes),
                           vkeep(vmask_of_bits(lanes), weight));
        lanes &= vbits(fade > 0.0f);
        weight = fade;
        fade = vsplat(0.0f);
    }
    return visibility;
}

/* The first half of shadow_map_visibility. Texels that the second will need are on their way. */
VINLINE cell_test shadow_map_cells(sgi_shadow_reader *reader, uint32_t light, const vvec3 *position,
                                   vint active)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    if (map->sphere_count > 0)
        active &= passes_caster(map, *position);
    if (map->source > 0.0f)
        return (cell_test){.unsure = vbits(active)};
    return vany(active) ? test_cells(reader, light, position, vbits(active)) : (cell_test){0};
}

VINLINE vfloat shadow_map_filter(sgi_shadow_reader *reader, uint32_t light,
                                 const shadow_receiver *receiver, cell_test cells)
{
    vfloat visibility = vkeep(~vmask_of_bits(cells.dark), vsplat(1.0f));
    if (cells.unsure)
        visibility *= reader->maps[light].view.source > 0.0f
                          ? SGI_KERNEL(sgi_soft_shadow)(reader, light, receiver, cells.unsure)
                          : filter_levels(reader, light, receiver, cells.unsure);
    return visibility;
}

/* From the level that suits each pixel: 0 in shadow, to 1, which inactive lanes get. */
VINLINE vfloat shadow_map_visibility(sgi_shadow_reader *reader, uint32_t light,
                                     const shadow_receiver *receiver, vint active)
{
    return shadow_map_filter(reader, light, receiver,
                             shadow_map_cells(reader, light, &receiver->position, active));
}

typedef struct cube_shadow {
    vfloat visibility;
    vint deep; /* no light arrives within a page's border of the point either */
} cube_shadow;

/* Likewise from SGI_CUBE_LEVEL alone, of a point or spot light. */
VINLINE cube_shadow cube_visibility(sgi_shadow_reader *reader, uint32_t light,
                                    const shadow_receiver *receiver, vint active)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    if (map->source > 0.0f) {
        vfloat soft = SGI_KERNEL(sgi_soft_cube_shadow)(reader, light, receiver, vbits(active));
        return (cube_shadow){vmax(soft, vsplat(0.0f)), soft < 0.0f};
    }
    biased_point point = bias_for_coarse(map, receiver, vsplat_int(SGI_CUBE_LEVEL));
    shadow_place place = place_in_map(map, point.position, vsplat_int(SGI_CUBE_LEVEL));
    vfloat visibility = vsplat(1.0f);
    uint32_t dark = 0;
    for (uint32_t waiting = vbits(active); waiting;) {
        int32_t face = place.face[__builtin_ctz(waiting)];
        sgi_shadow_site site = {
            .level = SGI_CUBE_LEVEL, .face = face, .shift = {SGI_FACE_MIDDLE, SGI_FACE_MIDDLE}};
        page_place at = place_in_page(&site, &place);
        uint32_t here = waiting & vbits(at.here);
        /* Behind a wall, no dynamic caster in the lamp's room has to be drawn. */
        site.page = sgi_shadow_face(reader, light, face, SGI_CASTERS_STATIC);
        cell_test cells = test_cells_in_page(site.page, &at, here);
        dark |= cells.dark;
        if (here & ~dark && reader->maps[light].has_dynamic) {
            site.page = sgi_shadow_face(reader, light, face, SGI_CASTERS_DYNAMIC);
            cells = test_cells_in_page(site.page, &at, here & ~dark);
        }
        if (cells.unsure) {
            shadow_plane plane = plane_in_map(map, &place, &point, receiver);
            visibility = vselect(
                vmask_of_bits(cells.unsure),
                filter_in_page(site.page, &at, &plane, vmask_of_bits(cells.unsure)), visibility);
        }
        dark |= cells.dark;
        waiting &= vbits(place.face != face);
    }
    return (cube_shadow){vkeep(~vmask_of_bits(dark), visibility), vmask_of_bits(dark)};
}

#endif
