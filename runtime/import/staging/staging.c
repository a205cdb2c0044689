/* The lights follow from what the camera sees. Its surfaces gather the light of emitters and of the
 * sky, which tells a level that lights itself from one that is open and from one that is closed. */
#include "import/staging/staging.h"

#include "bake/trace/sampling.h"
#include "base/error.h"
#include "import/staging/viewpoint.h"

enum { GATHER_RAYS = 64 };

/* The mean irradiance from emitters that lights a room. The Cornell box has four times as much, and
 * a room with a screen or a few signs far less. */
#define OWN_LIGHT 0.1f
/* With more of the sky in view, a place is out of doors, whatever glows in it. */
#define OUTDOOR_SKY 0.3f
/* With less than this of the sky in view, and of the floor in the sun, a place is closed. */
#define LEAST_DAYLIGHT 0.005f
/* The irradiance of an invented lamp on its room's walls, which is about that of a clear sky. */
#define LAMP_IRRADIANCE 2.0f
/* In the widths of its room: beyond this, a lamp gives a sixteenth as much, and another is due. */
#define LAMP_REACH 4.0f

/* Points just off the surfaces that the camera sees. */
typedef struct seen_points {
    int count;
    vec3s positions[SGI_TRIAL_PIXELS], normals[SGI_TRIAL_PIXELS];
} seen_points;

/* `tilt` is the tangent by which the trial picture is turned toward the floor. */
static void find_seen(const sgi_scene_survey *survey, const sgi_first_view *view, float tilt,
                      seen_points *seen)
{
    float spread = 0.7f * tanf(glm_rad(view->fov / 2));
    seen->count = 0;
    for (int pixel = 0; pixel < SGI_TRIAL_PIXELS; pixel++) {
        vec3s ray = sgi_v3_madd(view->direction, sgi_trial_offset(view->direction, pixel), spread);
        ray.y = tilt > 0.0f ? ray.y / 2 - tilt : ray.y;
        sgi_sighting sight =
            sgi_scene_survey_look(survey, view->position, glms_vec3_normalize(ray));
        if (sight.side == SGI_SEEN_NOTHING)
            continue;
        sgi_hit_point point = sgi_tracer_point(survey->tracer, &sight.hit);
        seen->positions[seen->count] =
            sgi_tracer_lift(survey->tracer, point.position, point.face_normal);
        seen->normals[seen->count++] = point.face_normal;
    }
}

static float emitted_luminance(const sgi_scene_survey *survey, const sgi_hit *hit)
{
    vec3s emission = sgi_v3(sgi_tracer_material(survey->tracer, hit)->emission);
    if (survey->has_textures)
        emission = glms_vec3_mul(emission, sgi_tracer_tint(survey->tracer, hit).emission);
    return sgi_luminance(emission);
}

/* Means over the points. */
typedef struct gathered_light {
    float emitted; /* irradiance */
    float sky;     /* the share of it in view */
} gathered_light;

static gathered_light gather(const sgi_scene_survey *survey, const seen_points *seen)
{
    gathered_light light = {0};
    float weight = 1.0f / (float)(GATHER_RAYS * SGI_MAX(seen->count, 1));
    for (int i = 0; i < seen->count; i++) {
        sgi_axes axes = sgi_axes_about(seen->normals[i]);
        for (uint32_t ray = 0; ray < GATHER_RAYS; ray++) {
            vec3s direction = sgi_cosine_direction(&axes, axes.normal, sgi_sobol(ray, (uint32_t)i));
            sgi_hit hit;
            if (!sgi_tracer_hit(survey->tracer, seen->positions[i], direction, INFINITY, &hit))
                light.sky += weight;
            else if (!hit.back)
                light.emitted += SGI_PI * weight * emitted_luminance(survey, &hit);
        }
    }
    return light;
}

static float sunlit_share(const sgi_scene_survey *survey, const seen_points *seen, vec3s toward)
{
    int lit = 0;
    for (int i = 0; i < seen->count; i++)
        lit += glms_vec3_dot(seen->normals[i], toward) > 0.0f &&
               !sgi_tracer_shadowed(survey->tracer, seen->positions[i], toward, INFINITY);
    return (float)lit / (float)SGI_MAX(seen->count, 1);
}

/* Patches of sun beside shade show a room best, and the bounce from them lights the rest. Returns
 * the share of the floor in view that they cover. */
static float aim_sun_indoors(const sgi_scene_survey *survey, const seen_points *floor,
                             float direction[3])
{
    static const float elevations[] = {55, 68, 42, 78, 30, 18}; /* of equals, the first wins */
    const float ideal_share = 0.25f;
    float best = FLT_MAX;
    for (size_t i = 0; i < SGI_COUNT_OF(elevations); i++) {
        for (int heading = 15; heading < 360; heading += 30) { /* never along a wall */
            vec3s toward = sgi_heading_direction((float)heading, elevations[i]);
            float share = sunlit_share(survey, floor, toward);
            if (fabsf(share - ideal_share) < fabsf(best - ideal_share)) {
                best = share;
                sgi_v3_store(direction, glms_vec3_negate(toward));
            }
        }
    }
    return best;
}

static bool is_lit(const sgi_scene_survey *survey, const sgi_staging *staging, vec3s point)
{
    for (uint32_t i = 0; i < staging->lamp_count; i++) {
        const sgi_staged_lamp *lamp = &staging->lamps[i];
        float reach2 = glm_pow2(LAMP_REACH) * lamp->intensity / LAMP_IRRADIANCE;
        if (glms_vec3_distance2(point, sgi_v3(lamp->position)) < reach2 &&
            !sgi_tracer_parted(survey->tracer, point, sgi_v3(lamp->position)))
            return true;
    }
    return false;
}

/* A place that touches a wall may be on either side of it. */
static void keep_dark_places(const sgi_scene_survey *survey, sgi_first_view *view,
                             const sgi_staging *staging)
{
    uint32_t dark = 0;
    for (sgi_standpoint *point = view->standpoints.at; point < SGI_END(view->standpoints); point++)
        if (point->clearance > point->width / 8 && !is_lit(survey, staging, point->eye))
            view->standpoints.at[dark++] = *point;
    view->standpoints.count = dark;
}

/* Each lamp hangs over the most open place that no earlier one lights. */
static void hang_lamps(const sgi_scene_survey *survey, sgi_first_view *view, sgi_staging *staging)
{
    while (view->standpoints.count > 0 && staging->lamp_count < SGI_MOST_STAGED_LAMPS) {
        sgi_standpoint *points = view->standpoints.at, *open = points;
        for (sgi_standpoint *point = points; point < SGI_END(view->standpoints); point++)
            open = point->clearance * point->width > open->clearance * open->width ? point : open;
        sgi_staged_lamp *lamp = &staging->lamps[staging->lamp_count++];
        sgi_v3_store(lamp->position,
                     sgi_v3_madd(open->eye, GLMS_YUP, fminf(open->headroom / 4, open->width / 2)));
        lamp->intensity = LAMP_IRRADIANCE * glm_pow2(open->width);
        *open = points[--view->standpoints.count];
        keep_dark_places(survey, view, staging);
    }
}

static void choose_lights(const sgi_scene_survey *survey, sgi_first_view *view,
                          sgi_staging *staging)
{
    /* From above and behind the camera's left shoulder. */
    float heading = glm_deg(atan2f(view->direction.x, view->direction.z));
    sgi_v3_store(staging->sun_direction, sgi_heading_direction(heading - 40.0f, -45.0f));
    if (view->stance == SGI_STANCE_OUTSIDE || view->stance == SGI_STANCE_STREET)
        return;
    seen_points seen;
    find_seen(survey, view, 0.0f, &seen);
    gathered_light light = gather(survey, &seen);
    staging->lights_itself = light.emitted > OWN_LIGHT && light.sky < OUTDOOR_SKY;
    if (staging->lights_itself || view->stance == SGI_STANCE_SET)
        return;
    find_seen(survey, view, 0.3f, &seen);
    if (aim_sun_indoors(survey, &seen, staging->sun_direction) + light.sky < LEAST_DAYLIGHT)
        hang_lamps(survey, view, staging);
}

static sgi_result stage(const sgi_scene_survey *survey, bool lights, sgi_heap *heap,
                        sgi_staging *staging, sgi_error *error)
{
    sgi_first_view view;
    if (!sgi_first_view_find(survey, heap, &view))
        return SGI_OUT_OF_MEMORY(error);
    sgi_v3_store(staging->camera.position, view.position);
    sgi_v3_store(staging->camera.target, sgi_v3_madd(view.position, view.direction, view.depth));
    staging->camera.fov = view.fov;
    if (lights)
        choose_lights(survey, &view, staging);
    return SGI_OK;
}

sgi_result sgi_stage_scene(const sgi_level *contents, bool lights, const sgi_heap *like,
                           sgi_staging *staging, sgi_error *error)
{
    *staging = (sgi_staging){
        .camera = {sizeof(sgi_camera), {0, SGI_EYE_HEIGHT, 5}, {0, SGI_EYE_HEIGHT, 0}, .fov = 0},
        .sun_direction = {0, -1, 0}};
    if (contents->header.at->triangles == 0)
        return SGI_OK;
    sgi_heap scratch;
    sgi_heap_init_like(&scratch, like);
    sgi_scene_survey survey;
    sgi_result result = sgi_scene_survey_make(&survey, contents, lights, &scratch, error);
    if (result == SGI_OK)
        result = stage(&survey, lights, &scratch, staging, error);
    sgi_tracer_destroy(survey.tracer);
    sgi_heap_clear(&scratch);
    return result;
}
