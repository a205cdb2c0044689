/* The rows that edit a light or the sky. */
#include "viewer/viewer.h"

#define USUAL_CONE 45.0f     /* degrees */
#define NARROWEST_CONE 0.01f /* degrees */
#define SMALLEST_SIDE 0.001f /* metres */
#define WIDEST_SUN 10.0f     /* degrees, by slider */

static const char *const MODES[] = {"Realtime", "Mixed", "Baked"};

/* The slider has the intensity in its middle at first, and again when that leaves its range. */
static bool intensity_row(viewer *v, float *intensity)
{
    const float curve = 4, headroom = 16;
    if (v->scaled_intensity != intensity || *intensity > headroom * v->usual_intensity ||
        (!v->ui.held && *intensity == headroom * v->usual_intensity))
        v->usual_intensity = *intensity > 0 ? *intensity : 1;
    v->scaled_intensity = intensity;
    float high = fminf(headroom * v->usual_intensity, SGI_MAX_MAGNITUDE);
    return ui_number(&v->ui, "Intensity", "", intensity,
                     (ui_scale){0, high, curve, SGI_MAX_MAGNITUDE});
}

static void color_rows(ui *u, float color[3])
{
    static const char *const channels[] = {"Red", "Green", "Blue"};
    const float gamma = 2.2f;
    for (int i = 0; i < 3; i++)
        ui_number(u, channels[i], "", &color[i], (ui_scale){0, 1, gamma, SGI_MAX_MAGNITUDE});
}

/* It goes on lighting what is in sight about as brightly. */
static void change_type(viewer *v, sgi_light *light, sgi_light_type type)
{
    if ((light->type == SGI_LIGHT_DIRECTIONAL) != (type == SGI_LIGHT_DIRECTIONAL)) {
        sgi_light placed = *light;
        float area = glm_pow2(viewer_place_lamp(v, &placed));
        if (glms_vec3_eq(vec_load(light->position), 0))
            *light = placed;
        light->intensity =
            fminf(light->intensity * (type == SGI_LIGHT_DIRECTIONAL ? 1 / area : area),
                  SGI_MAX_MAGNITUDE);
        light->radius = 0;
        v->scaled_intensity = NULL;
    }
    light->type = type;
    if (light->outer_angle < NARROWEST_CONE || light->outer_angle > 90)
        light->outer_angle = USUAL_CONE;
    light->inner_angle = fminf(light->inner_angle, light->outer_angle);
    if (light->size[0] < SMALLEST_SIDE || light->size[1] < SMALLEST_SIDE)
        light->size[0] = light->size[1] = 1;
}

static void aim_rows(ui *u, sgi_light *light)
{
    bearing way = bearing_of(vec_load(light->direction));
    float turn = glm_deg(way.azimuth), tilt = glm_deg(way.elevation);
    bool turned = ui_number(u, "Turn", "°", &turn, (ui_scale){-180, 180, 1, 180});
    if (ui_number(u, "Tilt", "°", &tilt, (ui_scale){-90, 90, 1, 90}) || turned)
        vec_store(light->direction, bearing_vector((bearing){glm_rad(turn), glm_rad(tilt)}));
}

static void shape_rows(viewer *v, sgi_light *light)
{
    ui *u = &v->ui;
    float size = world_size(v->world);
    if (light->type != SGI_LIGHT_POINT)
        aim_rows(u, light);
    if (light->type == SGI_LIGHT_SPOT) {
        if (ui_number(u, "Cone", "°", &light->outer_angle, (ui_scale){NARROWEST_CONE, 90, 1, 90}))
            light->inner_angle = fminf(light->inner_angle, light->outer_angle);
        if (ui_number(u, "Inner", "°", &light->inner_angle, (ui_scale){0, 90, 1, 90}))
            light->outer_angle = fmaxf(light->inner_angle, light->outer_angle);
    }
    const ui_scale length = {0, size, 3, SGI_MAX_MAGNITUDE};
    if (light->type == SGI_LIGHT_AREA) {
        const ui_scale side = {SMALLEST_SIDE, size, 3, SGI_MAX_MAGNITUDE};
        ui_number(u, "Width", " m", &light->size[0], side);
        ui_number(u, "Height", " m", &light->size[1], side);
    } else if (light->type == SGI_LIGHT_DIRECTIONAL) {
        ui_number(u, "Radius", "°", &light->radius, (ui_scale){0, WIDEST_SUN, 2, 90});
        return;
    } else {
        ui_number(u, "Radius", " m", &light->radius,
                  (ui_scale){0, size / 20, 3, SGI_MAX_MAGNITUDE});
    }
    ui_number(u, "Range", light->range > 0 ? " m" : ": none", &light->range, length);
}

static void bake_facts(viewer *v, uint32_t index)
{
    sgi_light running = {.struct_size = sizeof running};
    if (sgi_level_get_light(v->world->level, index, &running) != SGI_OK)
        return;
    const sgi_light *given = &v->world->baked.lights[index];
    if (running.mode != given->mode)
        ui_fact(&v->ui, "Acts as", "%s", MODES[running.mode]);
    if (running.mask_slot > 0)
        ui_fact(&v->ui, "Shadowmask channel", "%u", running.mask_slot - 1);
    if (running.range != given->range)
        ui_fact(&v->ui, "Baked beyond", "%.3g m", running.range);
}

void light_rows(viewer *v, uint32_t index)
{
    static const char *const types[] = {"Directional", "Point", "Spot", "Area"};
    static const char *const buttons[] = {"Duplicate", "Delete"};
    ui *u = &v->ui;
    sgi_light *light = &v->rig.lights[index];
    uint32_t type = light->type, mode = light->mode;
    if (ui_choice(u, types[type], &type, SDL_arraysize(types)))
        change_type(v, light, (sgi_light_type)type);
    if (ui_choice(u, MODES[mode], &mode, SDL_arraysize(MODES))) {
        light->mode = (sgi_mode)mode;
        light->mask_slot = 0;
    }
    const sgi_light before = *light;
    intensity_row(v, &light->intensity);
    color_rows(u, light->color);
    shape_rows(v, light);
    if (index == v->sun && !rig_same_light(&v->rig, &before, light)) {
        v->on.day_runs = false;
        if (!v->day_rules)
            v->day = daylight_through(light);
    }
    bake_facts(v, index);
    int pressed = ui_buttons(u, buttons, SDL_arraysize(buttons));
    if (pressed == 0)
        viewer_duplicate_light(v);
    else if (pressed == 1)
        viewer_delete_light(v);
}

void sky_rows(viewer *v)
{
    ui *u = &v->ui;
    sgi_sky *sky = &v->rig.sky;
    const sgi_sky before = *sky;
    uint32_t baked = sky->mode == SGI_MODE_BAKED;
    if (ui_choice(u, MODES[sky->mode], &baked, 2))
        sky->mode = baked ? SGI_MODE_BAKED : SGI_MODE_REALTIME;
    intensity_row(v, &sky->intensity);
    bool gradient = sky->type == SGI_SKY_GRADIENT;
    if (sky->type == SGI_SKY_IMAGE) {
        ui_number(u, "Rotation", "°", &sky->rotation, (ui_scale){-180, 180, 1, 360});
    } else if (ui_switch(u, "Gradient", "", &gradient)) {
        sky->type = gradient ? SGI_SKY_GRADIENT : SGI_SKY_COLOR;
        vec_store(sky->horizon, vec_load(sky->color));
        vec_store(sky->ground, vec_load(sky->color));
    }
    if (sky->type == SGI_SKY_COLOR)
        color_rows(u, sky->color);
    if (gradient) {
        ui_heading(u, "ZENITH");
        color_rows(u, sky->color);
        ui_heading(u, "HORIZON");
        color_rows(u, sky->horizon);
        ui_heading(u, "GROUND");
        color_rows(u, sky->ground);
    }
    v->on.day_runs &= rig_same_sky(&before, sky);
}
