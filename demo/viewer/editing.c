/* Between the history and the scene that the controls change. A change shows at once, and becomes
 * a step of the history when its gesture ends. */
#include "viewer/viewer.h"

/* A new lamp shines on what is behind it about this brightly, after exposure. */
#define NEW_LAMP_EXPOSED_IRRADIANCE 3.0f
#define COPY_SHIFT 0.08f /* of the light's distance, to the right */

static json_t *take_draft(const viewer *v)
{
    json_t *draft = rig_to_draft(&v->rig);
    if (v->day_rules)
        json_object_set_new(
            draft, "day",
            json_pack("{so sf sf sf sf}", "sun", json_string_nocheck(rig_name(&v->rig, v->sun)),
                      "hour", v->day.hour, "azimuth", glm_deg(v->day.noon.azimuth), "elevation",
                      glm_deg(v->day.noon.elevation), "irradiance", v->day.irradiance));
    return draft;
}

static void read_day(viewer *v, const json_t *keys)
{
    v->sun = rig_find(&v->rig, json_string_value(json_object_get(keys, "sun")));
    v->day_rules = rig_is_directional(&v->rig, v->sun);
    v->on.day_runs &= v->day_rules;
    if (!v->day_rules)
        v->sun = rig_sun(&v->rig);
    if (v->sun == SGI_NONE)
        return;
    v->day = daylight_through(&v->rig.lights[v->sun]);
    if (v->day_rules) {
        float noon[2] = {glm_deg(v->day.noon.azimuth), glm_deg(v->day.noon.elevation)};
        draft_read_numbers(keys, "hour", &v->day.hour);
        draft_read_numbers(keys, "azimuth", &noon[0]);
        draft_read_numbers(keys, "elevation", &noon[1]);
        draft_read_numbers(keys, "irradiance", &v->day.irradiance);
        v->day.noon = (bearing){glm_rad(noon[0]), glm_rad(noon[1])};
    }
    v->hour_shown = v->day.hour;
}

void viewer_show_draft(viewer *v)
{
    rig_from_draft(&v->rig, v->history.now);
    read_day(v, json_object_get(v->history.now, "day"));
    world_show_props(v->world, v->history.now);
    world_show(v->world, &v->rig);
    json_decref(v->taken);
    v->taken = take_draft(v);
    if (v->selected.kind == SGI_KIND_LIGHT && v->selected.index != SGI_NONE &&
        v->rig.removed[v->selected.index])
        v->selected.index = SGI_NONE;
}

/* The draft may hold more than this world can show, so only what has changed goes into it. */
void viewer_commit(viewer *v)
{
    v->gesture_ends = false;
    if (!v->world || v->tour.playing)
        return;
    if (!rig_is_directional(&v->rig, v->sun))
        read_day(v, NULL);
    json_t *taken = take_draft(v), *lit = draft_merge(v->taken, v->history.now, taken);
    json_t *draft = draft_merge(NULL, lit, v->prop_changes);
    history_push(&v->history, draft);
    if (json_object_size(v->prop_changes) > 0)
        world_show_props(v->world, v->history.now);
    json_decref(lit);
    json_decref(draft);
    json_decref(v->taken);
    json_decref(v->prop_changes);
    v->taken = taken;
    v->prop_changes = json_object();
}

void viewer_undo(viewer *v, bool back)
{
    viewer_commit(v);
    v->on.day_runs = false;
    if (history_step(&v->history, back))
        viewer_show_draft(v);
    else
        viewer_say(v, "There is nothing to %s.", back ? "undo" : "redo");
}

void viewer_revert(viewer *v)
{
    viewer_commit(v);
    v->on.day_runs = false;
    history_push(&v->history, v->history.stated);
    viewer_show_draft(v);
    viewer_say(v, "Back to what the files say. Ctrl Z undoes this.");
}

void viewer_take_reading(viewer *v, json_t *stated)
{
    viewer_commit(v);
    history_rebase(&v->history, stated);
    viewer_show_draft(v);
}

bool viewer_has_unsaved(const viewer *v)
{
    return v->world && !v->world->from_level_file &&
           (history_is_unsaved(&v->history) || v->on.exposure_bias != v->kept_bias);
}

static void add_and_select(viewer *v, const char *stem, const sgi_light *light)
{
    uint32_t index = rig_add(&v->rig, stem, light);
    if (index == SGI_NONE)
        viewer_say(v, "A level has at most %u lights.", SGI_MAX_LIGHTS);
    else
        v->selected = (selection){SGI_KIND_LIGHT, index};
    v->on.panel = v->gesture_ends = true;
}

float viewer_place_lamp(const viewer *v, sgi_light *lamp)
{
    point size = canvas_size(&v->display.canvas);
    vec3s surface;
    float depth = viewer_pick(v, (point){size.x / 2, size.y / 2}, &surface) != SGI_NONE
                      ? flight_to_view(&v->flight, surface).z
                      : viewer_typical_depth(v);
    float gap = depth / 3;
    vec_store(lamp->position, flight_to_world(&v->flight, (vec3s){{0, 0, depth - gap}}));
    return gap;
}

void viewer_add_light(viewer *v)
{
    sgi_light lamp = {.struct_size = sizeof lamp,
                      .type = SGI_LIGHT_POINT,
                      .direction = {0, -1, 0},
                      .color = {1, 1, 1}};
    float gap = viewer_place_lamp(v, &lamp);
    float irradiance = NEW_LAMP_EXPOSED_IRRADIANCE / (v->exposure > 0 ? v->exposure : 1);
    lamp.intensity = fminf(irradiance * gap * gap, SGI_MAX_MAGNITUDE);
    add_and_select(v, "light", &lamp);
}

static bool has_light_selected(viewer *v)
{
    bool has = v->selected.kind == SGI_KIND_LIGHT && v->selected.index != SGI_NONE;
    if (!has)
        viewer_say(v, "Select a light first.");
    return has;
}

void viewer_duplicate_light(viewer *v)
{
    if (!has_light_selected(v))
        return;
    sgi_light copy = v->rig.lights[v->selected.index];
    vec3s seen = flight_to_view(&v->flight, vec_load(copy.position));
    seen.x += COPY_SHIFT * glms_vec3_norm(seen);
    if (copy.type != SGI_LIGHT_DIRECTIONAL)
        vec_store(copy.position, flight_to_world(&v->flight, seen));
    copy.mask_slot = 0;
    /* The copy of "lamp 2" is "lamp 3". */
    char *stem = SDL_strdup(rig_name(&v->rig, v->selected.index));
    char *space = stem ? strrchr(stem, ' ') : NULL;
    if (space && space > stem && space[1] && !space[1 + strspn(space + 1, "0123456789")])
        *space = '\0';
    add_and_select(v, stem ? stem : "light", &copy);
    SDL_free(stem);
}

void viewer_delete_light(viewer *v)
{
    if (!has_light_selected(v))
        return;
    v->rig.removed[v->selected.index] = true;
    v->selected.index = SGI_NONE;
    viewer_commit(v);
}

void viewer_step_light(viewer *v, bool back)
{
    uint32_t count = v->rig.count;
    bool has = v->selected.kind == SGI_KIND_LIGHT && v->selected.index != SGI_NONE;
    uint32_t at = has ? v->selected.index : back ? 0 : count - 1;
    for (uint32_t tries = 0; tries < count; tries++) {
        at = (at + (back ? count - 1 : 1)) % count;
        if (!v->rig.removed[at]) {
            v->selected = (selection){SGI_KIND_LIGHT, at};
            return;
        }
    }
    viewer_say(v, "This level has no lights.");
}
