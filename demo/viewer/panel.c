#include "viewer/viewer.h"

#include <stdio.h>

#define PANEL_WIDTH 232.0f
#define SHADOW_DISTANCE_STOPS 7.0f /* below the size of the level */

static void view_rows(viewer *v)
{
    static const struct {
        const char *title, *legend;
    } views[] = {
        [SGI_VIEW_FINAL] = {"Final picture", NULL},
        [SGI_VIEW_DIRECT] = {"Direct light", "From the lights that are evaluated for each pixel."},
        [SGI_VIEW_INDIRECT] = {"Indirect light", "Both lightmaps, or the probes."},
        [SGI_VIEW_BAKED] = {"Baked light", "Baked sources, and the bounce of mixed lights."},
        [SGI_VIEW_REALTIME] = {"Realtime light", "What is solved anew in each frame."},
        [SGI_VIEW_ALBEDO] = {"Albedo", "The colour that surfaces give to bounced light."},
        [SGI_VIEW_UV1] = {"Baked charts (UV1)",
                          "A colour for each chart, a square for each texel."},
        [SGI_VIEW_UV2] = {"Realtime charts (UV2)",
                          "A colour for each chart, a square for each texel."},
        [SGI_VIEW_CLUSTERS] = {"Clusters", "The patches that send realtime bounce light."},
        [SGI_VIEW_SHADOWMASK] = {"Shadowmask", "Channels 0 to 3 are red, green, blue and yellow."},
        [SGI_VIEW_OVERLAP] = {"Light overlap",
                              "Mixed lights: blue 1, green 2, yellow 3, orange 4, red too many."},
        [SGI_VIEW_SHADOW_SOURCE] =
            {"Shadow source", "Of the brightest light: red shadow map, blue mask, green probes."},
        [SGI_VIEW_CASCADES] = {"Cascades", "A colour for each level of the sun's shadow map."},
        [SGI_VIEW_VALIDITY] =
            {"Back faces, buried texels",
             "Violet: a back face. Blue: a double-sided one. Red, orange: buried."},
        [SGI_VIEW_PROBES] = {"Probes", "Select a dynamic object to see its four."},
        [SGI_VIEW_DEPTH] = {"Depth", "Distance along the line of sight: brighter is farther."}};
    uint32_t view = v->on.view;
    ui_heading(&v->ui, "VIEW");
    if (ui_choice(&v->ui, views[view].title, &view, SDL_arraysize(views)))
        v->on.view = (sgi_view)view;
    if (views[view].legend)
        ui_note(&v->ui, COLOR_FAINT, views[view].legend);
}

static void feature_switch(viewer *v, const char *label, const char *key, sgi_feature feature)
{
    bool on = !(v->on.disabled & feature);
    if (ui_switch(&v->ui, label, key, &on))
        v->on.disabled ^= feature;
}

static void gi_rows(viewer *v)
{
    ui_heading(&v->ui, "GLOBAL ILLUMINATION");
    feature_switch(v, "Baked GI", "[1]", SGI_FEATURE_BAKED_GI);
    feature_switch(v, "Realtime GI", "[2]", SGI_FEATURE_REALTIME_GI);
    feature_switch(v, "Probes", "[3]", SGI_FEATURE_PROBES);
    ui_switch(&v->ui, "Compare off and on", "[G]", &v->on.wipe);
}

/* The slider is logarithmic, and its right end is the whole scene. */
static void shadow_rows(viewer *v)
{
    static const char *const modes[] = {"Shadowmask", "Distance Shadowmask", "Baked Indirect",
                                        "Subtractive"};
    ui_heading(&v->ui, "SHADOWS");
    feature_switch(v, "Shadow maps", "[4]", SGI_FEATURE_SHADOW_MAPS);

    float size = world_size(v->world);
    float distance = v->rig.shadow_distance, stops = distance > 0 ? log2f(distance / size) : 0;
    char reading[32] = "whole scene";
    if (distance > 0)
        snprintf(reading, sizeof reading, "%.3g m", distance);
    if (ui_slider(&v->ui, "Shadow Distance", reading, &stops, -SHADOW_DISTANCE_STOPS, 0))
        v->rig.shadow_distance = stops < 0 ? size * exp2f(stops) : 0;

    uint32_t mode = v->rig.mixed_mode;
    if (ui_choice(&v->ui, modes[mode], &mode, SDL_arraysize(modes)))
        v->rig.mixed_mode = (sgi_mixed_mode)mode;
}

static void scene_rows(viewer *v)
{
    ui *u = &v->ui;
    ui_heading(u, "SCENE");
    if (v->sun != SGI_NONE) {
        char reading[32];
        int minutes = (int)(v->day.hour * 60);
        snprintf(reading, sizeof reading, "%02d:%02d", minutes / 60, minutes % 60);
        if (ui_slider(u, "Time of day", reading, &v->day.hour, 0, 24)) {
            viewer_start_day(v);
            v->on.day_runs = false;
        }
        ui_switch(u, "Day cycle", "[N]", &v->on.day_runs);
    }
    ui_switch(u, "Torch", "[F]", &v->on.torch);
    ui_switch(u, "Animation", "Space", &v->on.animate);
    ui_switch(u, "Turn emission hues", "", &v->on.emission_turns);
}

static void picture_rows(viewer *v)
{
    ui *u = &v->ui;
    char reading[32];
    ui_heading(u, "PICTURE");
    snprintf(reading, sizeof reading, "%+.1f stops", v->on.exposure_bias);
    if (ui_slider(u, "Exposure", reading, &v->on.exposure_bias, -MAX_EXPOSURE_BIAS,
                  MAX_EXPOSURE_BIAS))
        v->on.exposure_bias = roundf(v->on.exposure_bias * 10) / 10;
    ui_switch(u, "Hold exposure", "[X]", &v->on.hold_exposure);
    snprintf(reading, sizeof reading, "%u × %u", v->picture[0], v->picture[1]);
    /* In steps, since each new size makes the renderer allocate. */
    if (ui_slider(u, "Render scale", reading, &v->on.render_scale, MIN_RENDER_SCALE, 1))
        v->on.render_scale = roundf(v->on.render_scale * 20) / 20;
    ui_switch(u, "Hold 60 frames/s", "", &v->on.hold_pace);
    bool fast = v->on.shading == SGI_SHADING_FAST;
    if (ui_switch(u, "Fast shading", "", &fast))
        v->on.shading = fast ? SGI_SHADING_FAST : SGI_SHADING_FULL;
    feature_switch(v, "Anti-aliasing", "[5]", SGI_FEATURE_ANTIALIASING);
    feature_switch(v, "Reflections", "", SGI_FEATURE_REFLECTIONS);
    feature_switch(v, "Flat mirrors", "", SGI_FEATURE_MIRRORS);
    feature_switch(v, "Bloom", "", SGI_FEATURE_BLOOM);
}

void panel_draw(viewer *v)
{
    ui *u = &v->ui;
    point size = canvas_size(u->canvas);
    float overflow = u->cards[CARD_PANEL].height + 2 * UI_MARGIN - size.y;
    v->panel_scroll = glm_clamp(v->panel_scroll, 0, fmaxf(overflow, 0));
    point corner = {size.x - PANEL_WIDTH - UI_MARGIN, UI_MARGIN - v->panel_scroll};
    ui_begin_card(u, CARD_PANEL, corner, PANEL_WIDTH);
    gi_rows(v);
    shadow_rows(v);
    scene_rows(v);
    picture_rows(v);
    view_rows(v);
    ui_end_card(u);

    ui_begin_card(u, CARD_TIMING, (point){UI_MARGIN, UI_MARGIN - v->side_scroll}, PANEL_WIDTH + 8);
    timing_draw(&v->timing, u);
    char given_up[96];
    if (viewer_describe_pace(v, given_up, sizeof given_up))
        ui_note(u, COLOR_ACCENT, given_up);
    ui_end_card(u);
    box above = u->cards[CARD_TIMING];
    point next = {above.x, above.y + above.height + UI_MARGIN / 2};
    float bottom = inspector_draw(v, next, above.width) + v->side_scroll;
    v->side_scroll = glm_clamp(v->side_scroll, 0, fmaxf(bottom + UI_MARGIN - size.y, 0));
}
