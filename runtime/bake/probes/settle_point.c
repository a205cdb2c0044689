#include "bake/probes/settle_point.h"

enum {
    ESCAPES = 6, /* tries to leave a solid, through its nearest faces */
    NUDGES = 3   /* a corner has three faces to step back from */
};

/* Where the baker chooses, the undrawn outside of a level's shell counts as an inside. */
static void look_around(const sgi_tracer *tracer, const sgi_settling *rules, vec3s point,
                        sgi_survey *survey)
{
    sgi_survey_take(tracer, point, survey);
    sgi_burial as_inside = survey->burial;
    as_inside.inside = as_inside.undrawn;
    if (!rules->automatic || sgi_is_astray(survey->burial) || !sgi_is_astray(as_inside))
        return;
    survey->burial = as_inside;
    for (sgi_survey_hit *hit = survey->hits; hit < survey->hits + survey->hit_count; hit++) {
        hit->outward = hit->inside ? hit->outward : glms_vec3_negate(hit->outward);
        hit->inside = true;
    }
}

static bool is_refused(const sgi_survey *survey, const sgi_settling *rules)
{
    return rules->automatic ? sgi_is_astray(survey->burial) : sgi_is_buried(survey->burial);
}

/* Up to `distance` along a direction, and no more than half way to the next surface. */
static vec3s advance(const sgi_tracer *tracer, vec3s from, vec3s direction, float distance)
{
    sgi_hit hit;
    from = sgi_tracer_lift(tracer, from, direction);
    if (sgi_tracer_hit(tracer, from, direction, 2.0f * distance, &hit))
        distance = 0.5f * hit.distance;
    return sgi_v3_madd(from, direction, distance);
}

/* On success `survey` is of the new place. */
static bool dig_out(const sgi_tracer *tracer, const sgi_settling *rules, vec3s *point,
                    sgi_survey *survey)
{
    const sgi_survey within = *survey;
    vec3s tried[ESCAPES];
    uint32_t tries = 0;
    for (uint32_t i = 0; i < within.hit_count && tries < ESCAPES; i++) {
        const sgi_survey_hit *face = &within.hits[i];
        bool fresh = face->inside && face->distance <= rules->reach;
        for (uint32_t k = 0; k < tries; k++)
            fresh = fresh && glms_vec3_dot(tried[k], face->outward) < 0.9f;
        if (!fresh)
            continue;
        tried[tries++] = face->outward;
        vec3s outside = advance(tracer, face->position, face->outward, rules->clearance);
        look_around(tracer, rules, outside, survey);
        if (!sgi_is_astray(survey->burial)) {
            *point = outside;
            return true;
        }
    }
    return false;
}

static void step_back(const sgi_tracer *tracer, const sgi_settling *rules, vec3s *point,
                      sgi_survey *survey)
{
    for (int nudge = 0; nudge < NUDGES && survey->hit_count; nudge++) {
        const sgi_survey_hit face = survey->hits[0];
        if (face.distance > 0.75f * rules->clearance)
            return;
        float height = glms_vec3_dot(glms_vec3_sub(*point, face.position), face.outward);
        /* A point behind a thin face stays behind it, unless it all but lies on it. */
        bool behind = height < -0.1f * rules->clearance;
        vec3s away = behind ? glms_vec3_negate(face.outward) : face.outward;
        vec3s foot = sgi_v3_madd(*point, face.outward, -height);
        vec3s moved = advance(tracer, foot, away, rules->clearance);
        look_around(tracer, rules, moved, survey);
        if (is_refused(survey, rules))
            return;
        *point = moved;
    }
}

sgi_fate sgi_settle_point(const sgi_tracer *tracer, const sgi_settling *rules, vec3s *point)
{
    sgi_survey survey;
    look_around(tracer, rules, *point, &survey);
    bool refused = is_refused(&survey, rules);
    if (refused && !dig_out(tracer, rules, point, &survey))
        return SGI_FATE_LOST;
    step_back(tracer, rules, point, &survey);
    return refused ? SGI_FATE_DUG_OUT : SGI_FATE_FREE;
}
