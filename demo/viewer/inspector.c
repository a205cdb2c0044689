#include "viewer/viewer.h"

#include <softgi/probes.h>
#include <stdio.h>

#define INTENSITY_STOPS 5.0f /* each way from what was baked */

static void light_rows(viewer *v, uint32_t index)
{
    static const char *const types[] = {"directional", "point", "spot", "area"};
    static const char *const modes[] = {"Realtime", "Mixed", "Baked"};
    ui *u = &v->ui;
    sgi_light *light = &v->rig.lights[index], running = {.struct_size = sizeof running};
    sgi_level_get_light(v->world->level, index, &running);
    ui_fact(u, "Light", "%s", types[light->type]);
    if (running.mode != v->world->baked.lights[index].mode)
        ui_fact(u, "Acts as", "%s", modes[running.mode]);
    if (running.mask_slot > 0)
        ui_fact(u, "Shadowmask channel", "%u", running.mask_slot - 1);
    if (light->type == SGI_LIGHT_AREA)
        ui_fact(u, "Size", "%.3g x %.3g m", light->size[0], light->size[1]);
    if (running.range > 0)
        ui_fact(u, "Range", "%.3g m", running.range);

    uint32_t mode = light->mode;
    if (ui_choice(u, modes[mode], &mode, SDL_arraysize(modes))) {
        light->mode = (sgi_mode)mode;
        light->mask_slot = 0;
    }
    float baked = v->world->baked.lights[index].intensity, unit = baked > 0 ? baked : 1;
    float stops = log2f(light->intensity / unit);
    char reading[32];
    snprintf(reading, sizeof reading, "%.3g", light->intensity);
    if (ui_slider(u, "Intensity", reading, &stops, -INTENSITY_STOPS, INTENSITY_STOPS)) {
        light->intensity = stops > -INTENSITY_STOPS ? unit * exp2f(stops) : 0;
        if (index == v->sun) {
            v->day.irradiance = light->intensity;
            v->day_rules = v->on.day_runs = false;
        }
    }
}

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
    if (!renderer.dynamic)
        ui_note(u, COLOR_FAINT,
                "It is part of the bake. To move it here, give it \"static\": false.");
}

void inspector_draw(viewer *v, point corner, float width)
{
    selection s = v->selected;
    if (s.index == SGI_NONE)
        return;
    ui *u = &v->ui;
    const char *name = sgi_level_name(v->world->level, s.kind, s.index);
    ui_begin_card(u, CARD_SELECTION, corner, width);
    canvas_text(u->canvas, ui_row(u, UI_ROW), ALIGN_LEFT, FONT_BODY, COLOR_ACCENT,
                name[0] ? name : "(no name)");
    if (s.kind == SGI_KIND_LIGHT)
        light_rows(v, s.index);
    else
        renderer_rows(v, s.index);
    ui_end_card(u);
}
