#include "viewer/viewer.h"

#include <softgi/probes.h>

static void probe_rows(viewer *v, uint32_t index)
{
    sgi_probe probe;
    float up[3];
    if (sgi_renderer_get_probe(v->world->runtime, index, NULL, &probe) != SGI_OK ||
        sgi_sh_evaluate(&probe.sh, VEC_UP.raw, up) != SGI_OK)
        return;
    ui_fact(&v->ui, "From above", "%.2g  %.2g  %.2g", up[0], up[1], up[2]);
    ui_fact(&v->ui, "Occlusion", "%.2f  %.2f  %.2f  %.2f", probe.occlusion[0], probe.occlusion[1],
            probe.occlusion[2], probe.occlusion[3]);
}

static void lightmap_row(ui *u, const char *label, const sgi_placement *placement, float density,
                         uint32_t charts)
{
    if (placement->lightmap == SGI_NONE)
        ui_fact(u, label, "no lightmap");
    else
        ui_fact(u, label, "%.3g texels/m, %u charts", density, charts);
}

static void renderer_rows(viewer *v, uint32_t index)
{
    const sgi_level *level = v->world->level;
    ui *u = &v->ui;
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_renderer_lighting lighting = {.struct_size = sizeof lighting};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    sgi_level_get_renderer(level, index, &renderer);
    sgi_level_get_lighting(level, index, &lighting);
    sgi_level_get_mesh(level, renderer.mesh, &mesh);
    bool by_probes = renderer.dynamic || renderer.probe_lit;
    ui_fact(u, renderer.dynamic ? "Dynamic" : "Static", "lit by %s",
            by_probes ? "probes" : "lightmaps");
    ui_fact(u, "Triangles", "%u", mesh.triangle_count);
    if (by_probes) {
        probe_rows(v, index);
    } else {
        lightmap_row(u, "Baked", lighting.baked, lighting.baked_density, lighting.baked_charts);
        lightmap_row(u, "Realtime", lighting.realtime, lighting.realtime_density,
                     lighting.realtime_charts);
    }
    const char *name = sgi_level_name(level, SGI_KIND_RENDERER, index);
    const json_t *marked =
        json_object_get(draft_entry(v->history.now, "renderers", name), "static");
    bool fixed = marked ? json_is_true(marked) : !renderer.dynamic;
    if (!v->world->from_level_file && ui_switch(u, "Static", "", &fixed))
        draft_put(v->prop_changes, "renderers", name, "static", json_boolean(fixed));
    if (!renderer.dynamic)
        ui_note(u, COLOR_FAINT,
                "It is part of the bake. Only what is baked as dynamic can be moved.");
}

static void editing_rows(viewer *v)
{
    static const char *const things[] = {"Add light", "Sky"}, *const steps[] = {"Undo", "Redo",
                                                                                "Save"};
    ui *u = &v->ui;
    int thing = ui_buttons(u, things, SDL_arraysize(things));
    if (thing == 0) {
        viewer_add_light(v);
    } else if (thing == 1) {
        v->on.sky_card = !v->on.sky_card || v->selected.index != SGI_NONE;
        v->selected.index = SGI_NONE;
    }
    uint32_t way = 1;
    if (ui_choice(u, "Select a light", &way, 3))
        viewer_step_light(v, way == 0);
    int step = ui_buttons(u, steps, SDL_arraysize(steps));
    if (step == 2)
        viewer_save_scene(v, false);
    else if (step >= 0)
        viewer_undo(v, step == 0);
}

float inspector_draw(viewer *v, point corner, float width)
{
    ui *u = &v->ui;
    ui_begin_card(u, CARD_EDITING, corner, width);
    editing_rows(v);
    ui_end_card(u);
    corner.y += u->cards[CARD_EDITING].height + UI_MARGIN / 2;
    selection s = v->selected;
    v->on.sky_card &= s.index == SGI_NONE;
    if (s.index == SGI_NONE && !v->on.sky_card)
        return corner.y;
    const char *name = v->on.sky_card ? "Sky" : selection_name(v);
    ui_begin_card(u, CARD_SELECTION, corner, width);
    canvas_text(u->canvas, ui_row(u, UI_ROW), ALIGN_LEFT, FONT_BODY, COLOR_ACCENT,
                name[0] ? name : "(no name)");
    if (v->on.sky_card)
        sky_rows(v);
    else if (s.kind == SGI_KIND_LIGHT)
        light_rows(v, s.index);
    else
        renderer_rows(v, s.index);
    ui_end_card(u);
    return corner.y + u->cards[CARD_SELECTION].height;
}
