/* A minute in the bundled scene, which plays until the user takes over. */
#include "viewer/viewer.h"

#define FADE_SECONDS 0.35f
#define BAKED_SHADOW_DISTANCE 7.0f /* metres: short enough to show the shadows that lie past it */

typedef struct shot {
    const char *camera, *caption;
    float seconds;
    float hours[2];       /* at its start and its end */
    float animation_time; /* at its start */
    vec3s dolly;          /* metres to the right, up and forward */
    bool wipe, hold_exposure, short_shadows;
    sgi_view view;
} shot;

static const shot shots[] = {
    {"court", "The sun moves, and all its bounced light follows in the same frame.", 9,
     .hours = {13.3f, 14.6f}, .dolly = {{0.3f, 0, 0.9f}}},
    {"cloth", "Sunlit cloth colours the vaults. Without GI, shade is black.", 8,
     .hours = {13.7f, 12.7f}, .animation_time = 4, .dolly = {{0, 0, 0.7f}}, .wipe = true},
    {"north_room", "No lamp and no sun reach this room: it is lit by bounces alone.", 6,
     .hours = {13.3f, 13.6f}, .animation_time = 8, .dolly = {{-0.3f, 0, 0.4f}}},
    {"hall", "A door closes on a sunlit room, and shuts out the sun, the sky and their bounce.", 9,
     .hours = {14.4f, 14.7f}, .animation_time = 4.5f, .dolly = {{0.2f, 0, 0.2f}},
     .hold_exposure = true},
    {"lanterns", "Probes light whatever moves, from sun to shade.", 6, .hours = {14, 14.3f},
     .animation_time = 10, .dolly = {{0, 0, 0.8f}}, .view = SGI_VIEW_PROBES},
    {"pool", "Water mirrors the court, and brass reflects it, as the light changes.", 7,
     .hours = {14.6f, 16.2f}, .animation_time = 5, .dolly = {{-0.7f, 0, 0.3f}}},
    {"court", "The sky is a realtime light as well.", 9, .hours = {16.2f, 19.2f},
     .dolly = {{0.3f, 0, 0.9f}}},
    {"lanterns", "Mixed lanterns: soft baked shadows run on past Shadow Distance.", 7,
     .hours = {21, 21.5f}, .animation_time = 13, .dolly = {{-0.4f, 0, 1.2f}},
     .short_shadows = true},
    {"north_room", "What moves can glow: this lantern has no light in it, only emission.", 8,
     .hours = {21.6f, 21.9f}, .animation_time = 7, .dolly = {{-0.3f, 0, 0.4f}}},
    {"sign", "Glowing surfaces light the room, in whatever colour they have now.", 7,
     .hours = {22, 22.5f}, .animation_time = 20, .dolly = {{0, 0, 0.7f}}}};

static void begin_shot(viewer *v, uint32_t index)
{
    const shot *s = &shots[index];
    v->tour = (tour){.playing = true, .shot = index};
    v->on.day_runs = false;
    viewer_show_draft(v);
    viewer_jump(v, sgi_level_find(v->world->level, SGI_KIND_CAMERA, s->camera));
    v->tour.start = v->flight;
    v->tour.shadow_distance = v->rig.shadow_distance;
    v->animation_time = s->animation_time;
    v->on.view = s->view;
    v->on.wipe = s->wipe;
    v->on.hold_exposure = false;
    if (s->short_shadows)
        v->rig.shadow_distance = BAKED_SHADOW_DISTANCE;
}

void tour_start(viewer *v)
{
    viewer_commit(v);
    if (viewer_shows_bundled(v))
        begin_shot(v, 0);
    else
        viewer_say(v, "The tour is of the bundled scene: run 'softgi view' with no file.");
}

void tour_stop(viewer *v)
{
    v->tour.due = false;
    if (!v->tour.playing)
        return;
    v->tour.playing = v->on.wipe = v->on.hold_exposure = false;
    v->on.wipe_at = 0.5f;
    v->on.view = SGI_VIEW_FINAL;
    v->rig.shadow_distance = v->tour.shadow_distance;
    /* The hour stays, and is no work of the user's. */
    bool was_unsaved = history_is_unsaved(&v->history);
    viewer_commit(v);
    if (!was_unsaved)
        history_keep(&v->history, false);
}

void tour_advance(viewer *v, float seconds)
{
    if (!v->tour.playing)
        return;
    v->tour.time += seconds;
    if (v->tour.time >= shots[v->tour.shot].seconds)
        begin_shot(v, (v->tour.shot + 1) % SDL_arraysize(shots));
    const shot *s = &shots[v->tour.shot];
    float t = v->tour.time / s->seconds;
    viewer_start_day(v);
    v->day.hour = glm_lerp(s->hours[0], s->hours[1], t);
    v->flight.position = flight_to_world(&v->tour.start, glms_vec3_scale(s->dolly, t));
    v->on.wipe_at = 0.42f + 0.3f * cosf(2 * GLM_PIf * t);
    /* The light takes a few frames to settle after a cut, which the fade hides. */
    v->cut |= v->tour.time < FADE_SECONDS / 2 && v->tour.shot > 0;
    v->on.hold_exposure = s->hold_exposure && !v->cut;
}

const char *tour_draw_fade(const viewer *v)
{
    const shot *s = &shots[v->tour.shot];
    float from_cut = fminf(v->tour.shot > 0 ? v->tour.time : INFINITY, s->seconds - v->tour.time);
    uint32_t alpha = (uint32_t)(255 * (1 - glm_clamp_zo(from_cut / FADE_SECONDS)));
    point size = canvas_size(&v->display.canvas);
    if (alpha > 0)
        canvas_box(&v->display.canvas, (box){0, 0, size.x, size.y}, 0, alpha << 24);
    return s->caption;
}
