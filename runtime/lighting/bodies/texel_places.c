#include "lighting/bodies/texel_places.h"

#include "base/texel_raster.h"

/* One side of a renderer in one kind of lightmap. */
typedef struct chart_side {
    const sgi_page *page; /* NULL: it has none */
    const sgi_placement *placement;
    const sgi_float2 *uvs;
} chart_side;

static chart_side side_of(const sgi_level *level, uint32_t renderer, bool realtime, bool back)
{
    const sgi_renderer_lighting *lighting = &level->lighting.at[renderer];
    const sgi_placement *placement =
        sgi_placement_of(realtime ? lighting->realtime : lighting->baked, back);
    const sgi_float2 *uvs =
        realtime ? (const sgi_float2 *)sgi_level_renderer_uv2(level, renderer)
                 : SGI_VERTICES(&level->geometry, sgi_level_mesh_of(level, renderer), uv1);
    if (placement->lightmap == SGI_NONE || !uvs)
        return (chart_side){0};
    return (chart_side){(realtime ? level->realtime.pages.at : level->baked.pages.at) +
                            placement->lightmap,
                        placement, uvs};
}

static vec2s corner_in(const chart_side *side, uint32_t vertex)
{
    return sgi_place_in_page(side->page, side->placement, side->uvs[vertex].v);
}

static uint32_t baked_texel(const chart_side *baked, const uint32_t vertices[3],
                            const float weights[3])
{
    vec2s at = glms_vec2_zero();
    for (int i = 0; i < 3; i++)
        at = glms_vec2_muladds(corner_in(baked, vertices[i]), weights[i], at);
    const sgi_page *page = baked->page;
    return page->first_texel +
           (uint32_t)fminf(fmaxf(at.y + 0.5f, 0.0f), (float)(page->height - 1)) * page->width +
           (uint32_t)fminf(fmaxf(at.x + 0.5f, 0.0f), (float)(page->width - 1));
}

typedef struct placed_face {
    const uint32_t *vertices;
    vec3s positions[3];
    float winding;
} placed_face;

static void place_texel(sgi_texel_place *place, const placed_face *face, const float weights[3])
{
    const vec3s *p = face->positions;
    vec3s area = glms_vec3_cross(glms_vec3_sub(p[1], p[0]), glms_vec3_sub(p[2], p[0]));
    vec3s normal = glms_vec3_scale(sgi_unit_or(area, (vec3s){{0.0f, 1.0f, 0.0f}}), face->winding);
    for (int c = 0; c < 3; c++) {
        place->position[c] =
            weights[0] * p[0].raw[c] + weights[1] * p[1].raw[c] + weights[2] * p[2].raw[c];
        place->normal[c] = (int8_t)lrintf(127.0f * normal.raw[c]);
    }
}

static void draw_face(const sgi_texel_places *places, const chart_side *side,
                      const chart_side *baked, const placed_face *face)
{
    const sgi_page *page = side->page;
    vec2s corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = corner_in(side, face->vertices[i]);
    sgi_range rows = sgi_footprint_rows((sgi_footprint){0}, corners, page->height);
    for (uint32_t y = rows.first; y < sgi_range_end(rows); y++) {
        sgi_range columns = sgi_footprint_columns((sgi_footprint){0}, corners, y, page->width);
        for (uint32_t x = columns.first; x < sgi_range_end(columns); x++) {
            uint32_t texel = page->first_texel + y * page->width + x;
            if (places->at[texel].nearness == 255)
                continue;
            sgi_triangle_point nearest =
                sgi_triangle_nearest(corners, (vec2s){{(float)x, (float)y}});
            uint8_t nearness =
                (uint8_t)fmaxf(255.0f - 170.0f * glms_vec2_norm(nearest.offset), 1.0f);
            if (nearness <= places->at[texel].nearness)
                continue;
            places->at[texel].nearness = nearness;
            place_texel(&places->at[texel], face, nearest.weights);
            if (places->baked_texels && baked->page)
                places->baked_texels[texel] = baked_texel(baked, face->vertices, nearest.weights);
        }
    }
}

static void draw_side(const sgi_texel_places *places, const sgi_level *level, uint32_t renderer,
                      bool back)
{
    const chart_side side = side_of(level, renderer, sgi_places_are_realtime(level), back);
    const chart_side baked = side_of(level, renderer, false, back);
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, renderer);
    const sgi_float3 *positions = SGI_VERTICES(&level->geometry, mesh, positions);
    mat4s world = sgi_m4(level->instances.at[renderer].world);
    placed_face face = {.winding = sgi_m4_mirrors(world) != back ? -1.0f : 1.0f};
    for (uint32_t t = 0; side.page && positions && t < mesh->triangles.count; t++) {
        face.vertices = level->geometry.triangles.at[mesh->triangles.first + t].v;
        for (int i = 0; i < 3; i++)
            face.positions[i] = sgi_m4_point(world, sgi_v3(positions[face.vertices[i]].v));
        draw_face(places, &side, &baked, &face);
    }
}

bool sgi_texel_places_find(sgi_texel_places *places, const sgi_level *level, sgi_heap *heap)
{
    const bool realtime = sgi_places_are_realtime(level);
    const uint32_t count =
        realtime ? sgi_pages_texels(level->realtime.pages.at, level->realtime.pages.count)
                 : sgi_pages_texels(level->baked.pages.at, level->baked.pages.count);
    if (realtime && level->baked.texels.count && !places->baked_texels) {
        places->baked_texels = SGI_NEW(heap, uint32_t, count);
        if (!places->baked_texels)
            return false;
    }
    places->at = SGI_NEW(heap, sgi_texel_place, count);
    for (uint32_t r = 0; places->at && r < level->renderers.count; r++) {
        const sgi_renderer_lighting *lighting = &level->lighting.at[r];
        draw_side(places, level, r, false);
        if ((realtime ? lighting->realtime : lighting->baked)[1].lightmap != SGI_NONE)
            draw_side(places, level, r, true);
    }
    return places->at != NULL;
}
