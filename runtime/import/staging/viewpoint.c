/* A building or a town is shown from the place on its floors with the widest, longest and most
 * varied view. Anything else is framed from outside. */
#include "import/staging/viewpoint.h"

#include "base/boxes.h"

/* Metres. Anything lower or narrower is an object, even if it is hollow. */
#define LOWEST_BUILDING 2.0f
#define NARROWEST_BUILDING 2.5f
/* Metres. What is wider, and lies in a landscape, is too large to take in from outside. */
#define NARROWEST_TOWN 30.0f
/* A scene that is this many times as large as its core has a backdrop or a vast ground. */
#define VAST_SCENE 4.0f
/* In eye heights: the room that a person needs above the floor, and the floor to each side. */
#define HEADROOM 1.15f
#define FOOTING 0.35f
/* Normals within this cosine are of one surface, and a floor is that near to level. */
#define CREASE 0.9f
#define INSIDE_FOV 60.0f
#define OUTSIDE_FOV 40.0f

enum {
    COLUMNS = 31, /* viewpoints tried along each side; odd, so that one row is on the middle line */
    MOST_FLOORS = 64, /* faces that are tried in one column */
    HEADINGS = 48,    /* looked along from each viewpoint */
    PITCHES = 5,
    MOST_GAPS = 4, /* headings without a wall, for a viewpoint that is indoors */
    HALF_VIEW = 5  /* headings to either side that a frame takes in */
};

static const vec3s DOWN = {{0, -1, 0}};

typedef struct view_search {
    const sgi_scene_survey *survey;
    sgi_heap *heap;
    sgi_first_view *best;
    float score;
    float height; /* of the eye */
    int most_gaps;
    bool roofed; /* the best place is */
    bool failed;
} view_search;

typedef struct panorama {
    float depth[HEADINGS]; /* straight ahead */
    float space[HEADINGS]; /* the mean logarithm of the distance, in eye heights */
    float
        variety[HEADINGS]; /* the share of rays that hit another surface than at the last heading */
    int seen[SGI_SEEN_SIDES];
    float clearance; /* to the nearest thing at eye level */
    int gaps;        /* headings with no wall at eye level */
} panorama;

static vec3s heading_direction(int heading, float pitch)
{
    return sgi_heading_direction(360.0f * (float)heading / HEADINGS, pitch);
}

static panorama look_around(const view_search *search, vec3s eye)
{
    static const float pitches[PITCHES] = {1.0f, -10.0f, -20.0f, 14.0f, 28.0f};
    panorama all = {.clearance = FLT_MAX};
    sgi_hit_point last[PITCHES] = {0};
    for (int heading = 0; heading < HEADINGS && all.gaps <= search->most_gaps; heading++) {
        for (int i = 0; i < PITCHES; i++) {
            sgi_sighting seen =
                sgi_scene_survey_look(search->survey, eye, heading_direction(heading, pitches[i]));
            float distance = seen.hit.distance;
            all.seen[seen.side]++;
            all.clearance = i < 3 ? fminf(all.clearance, distance) : all.clearance;
            all.gaps += i == 0 && seen.side == SGI_SEEN_NOTHING;
            if (seen.side == SGI_SEEN_NOTHING || seen.side == SGI_SEEN_BACK)
                distance = fminf(distance, search->height); /* nothing to look at */
            all.space[heading] += logf(distance / search->height + 0.05f) / PITCHES;
            all.depth[heading] = i == 0 ? distance : all.depth[heading];
            sgi_hit_point point = seen.side == SGI_SEEN_NOTHING
                                      ? (sgi_hit_point){.normal = GLMS_YUP, .slot = SGI_NONE}
                                      : sgi_tracer_point(search->survey->tracer, &seen.hit);
            if (point.slot != last[i].slot || glms_vec3_dot(point.normal, last[i].normal) < CREASE)
                all.variety[heading] += 1.0f / PITCHES;
            last[i] = point;
        }
    }
    all.variety[0] = all.variety[1];
    return all;
}

/* Walls show their fronts. Inside a solid object, the rays hit backs instead. */
static bool is_in_the_open(const view_search *search, const panorama *all)
{
    int rays = HEADINGS * PITCHES;
    return all->gaps <= search->most_gaps && all->seen[SGI_SEEN_BACK] <= rays / 8 &&
           all->seen[SGI_SEEN_FRONT] >= rays / 8;
}

/* 1 where the scene has its detail, and less and less away from there. */
static float interest_at(const sgi_scene_survey *survey, vec3s point)
{
    const sgi_box *core = &survey->core;
    vec3s nearest = glms_vec3_minv(glms_vec3_maxv(point, sgi_v3(core->min)), sgi_v3(core->max));
    float away =
        glms_vec3_distance(point, nearest) / (glms_vec3_max(sgi_box_size(core)) + survey->grain);
    return 1.0f / (1.0f + 20 * away);
}

/* A bare wall or a crawl space has room, but nothing in it. */
static float score_heading(const panorama *all, int heading)
{
    float space = 0.0f, tightest = FLT_MAX, asymmetry = 0.0f, variety = 0.0f;
    for (int i = -HALF_VIEW; i <= HALF_VIEW; i++) {
        int at = (heading + i + HEADINGS) % HEADINGS;
        float mirrored = all->space[(heading - i + HEADINGS) % HEADINGS];
        space += all->space[at] / (2 * HALF_VIEW + 1);
        asymmetry += fabsf(all->space[at] - mirrored) / (2 * HALF_VIEW + 1);
        variety += all->variety[at] / (2 * HALF_VIEW + 1);
        tightest = fminf(tightest, all->space[at]);
    }
    return expf(space + tightest / 2 - asymmetry) * sqrtf(all->depth[heading]) *
           glm_pow2(variety + 1.0f / HEADINGS);
}

static void note_standpoint(view_search *search, vec3s eye, float headroom, const panorama *all)
{
    float spread = 0.0f;
    for (int heading = 0; heading < HEADINGS; heading++)
        spread += logf(all->depth[heading]) / HEADINGS;
    sgi_standpoint point = {eye, headroom, all->clearance, expf(spread)};
    search->failed |= !SGI_PUSH(search->heap, search->best->standpoints, point);
}

static void try_viewpoint(view_search *search, vec3s eye, float headroom)
{
    const sgi_scene_survey *survey = search->survey;
    panorama all = look_around(search, eye);
    if (!is_in_the_open(search, &all))
        return;
    note_standpoint(search, eye, headroom, &all);
    if (all.clearance < search->height / 4)
        return;
    /* The ground floor is preferred to a gallery or a roof, and a hall to the street outside. */
    float sky = (float)all.seen[SGI_SEEN_NOTHING] / (HEADINGS * PITCHES);
    /* A room shows the fronts of its walls; the space under a double-sided floor shows backs. */
    float fronts = (float)all.seen[SGI_SEEN_FRONT] /
                   (float)(all.seen[SGI_SEEN_FRONT] + all.seen[SGI_SEEN_DOUBLE_SIDED_BACK]);
    float storey = (eye.y - survey->box.min[1]) / sgi_box_size(&survey->box).y;
    float place = (search->most_gaps < HEADINGS ? expf(-10 * sky) : 1.0f) * (1.0f - storey / 2) *
                  fronts * fronts;
    for (int heading = 0; heading < HEADINGS; heading++) {
        vec3s direction = heading_direction(heading, 0.0f);
        float score = place * score_heading(&all, heading) *
                      interest_at(survey, sgi_v3_madd(eye, direction, all.depth[heading] / 2));
        if (score > search->score) {
            search->score = score;
            search->roofed = eye.y + headroom < survey->box.max[1];
            search->best->position = eye;
            search->best->direction = direction;
            search->best->depth = all.depth[heading];
        }
    }
}

/* A floor goes on to most sides, as the top of a table or of a wall does not. */
static bool has_footing(const view_search *search, vec3s eye)
{
    int level = 0;
    for (int heading = 0; heading < HEADINGS; heading += HEADINGS / 4) {
        vec3s beside = sgi_v3_madd(eye, heading_direction(heading, 0), FOOTING * search->height);
        float drop = sgi_scene_survey_look(search->survey, beside, DOWN).hit.distance;
        level += drop < (1.0f + FOOTING / 2) * search->height;
    }
    return level > 2;
}

/* Drops down a column, and tries each floor that has room above it. */
static void try_column(view_search *search, vec3s at)
{
    const sgi_scene_survey *survey = search->survey;
    for (int floors = 0; floors < MOST_FLOORS && at.y > survey->box.min[1]; floors++) {
        sgi_sighting floor = sgi_scene_survey_look(survey, at, DOWN);
        at.y -= floor.hit.distance;
        vec3s eye = sgi_v3_madd(at, DOWN, -search->height);
        if ((floor.side == SGI_SEEN_FRONT || floor.side == SGI_SEEN_DOUBLE_SIDED_BACK) &&
            floor.hit.distance > HEADROOM * search->height &&
            sgi_tracer_point(survey->tracer, &floor.hit).face_normal.y > CREASE &&
            has_footing(search, eye))
            try_viewpoint(search, eye, floor.hit.distance - search->height);
        at.y -= search->height / 64;
    }
}

/* False if there is no good place to stand within `area`. */
static bool stand_within(view_search *search, const sgi_box *area)
{
    vec3s size = sgi_box_size(area);
    search->score = 0.0f;
    search->best->standpoints.count = 0;
    for (int i = 0; i < COLUMNS * COLUMNS; i++) {
        int column = i % COLUMNS, row = i / COLUMNS;
        vec3s share = {{((float)column + 0.5f) / COLUMNS, 0.0f, ((float)row + 0.5f) / COLUMNS}};
        vec3s top = glms_vec3_add(sgi_v3(area->min), glms_vec3_mul(size, share));
        top.y = search->survey->box.max[1] + search->survey->grain;
        try_column(search, top);
    }
    search->best->fov = INSIDE_FOV;
    /* Few viewpoints mean a cavity in a large object, and not a room. */
    return search->score > 0.0f && search->best->standpoints.count > COLUMNS * COLUMNS / 16;
}

/* Whether the scene is a stage set: a room that is seen best through the wall that it lacks. */
static bool lacks_a_wall(const sgi_scene_survey *survey, vec3s *way_in)
{
    vec3s half = glms_vec3_scale(sgi_box_size(&survey->box), 0.5f);
    for (int heading = 0; heading < 360; heading += 90) {
        vec3s direction = sgi_heading_direction((float)heading, 0.0f);
        int roofed = 0;
        for (int pixel = 0; pixel < SGI_TRIAL_PIXELS; pixel++) {
            vec3s offset =
                glms_vec3_mul(glms_vec3_sub(sgi_trial_offset(direction, pixel), direction), half);
            vec3s start = sgi_v3_madd(glms_vec3_add(sgi_box_center(&survey->box), offset),
                                      direction, -survey->grain);
            sgi_sighting wall = sgi_scene_survey_look(survey, start, direction);
            vec3s before = sgi_v3_madd(start, direction, wall.hit.distance - 2 * survey->grain);
            roofed += wall.side == SGI_SEEN_FRONT && wall.hit.distance > 8 * survey->grain &&
                      sgi_scene_survey_look(survey, before, GLMS_YUP).side == SGI_SEEN_FRONT;
        }
        if (roofed > SGI_TRIAL_PIXELS * 3 / 4) {
            *way_in = direction;
            return true;
        }
    }
    return false;
}

static float count_fronts(const sgi_scene_survey *survey, const sgi_box *subject, vec3s direction)
{
    static const float worth[SGI_SEEN_SIDES] = {
        [SGI_SEEN_FRONT] = 1.0f, [SGI_SEEN_BACK] = -1.0f, [SGI_SEEN_DOUBLE_SIDED_BACK] = 0.2f};
    float radius = glms_vec3_norm(sgi_box_size(subject)) / 2, sum = 0.0f;
    vec3s middle = sgi_v3_madd(sgi_box_center(subject), direction, -radius);
    for (int pixel = 0; pixel < SGI_TRIAL_PIXELS; pixel++) {
        vec3s start = sgi_v3_madd(middle, sgi_trial_offset(direction, pixel), radius);
        sum += worth[sgi_scene_survey_look(survey, start, direction).side];
    }
    return sum;
}

/* From the front and a little to the right, as glTF has it, unless another side shows far more. */
static vec3s best_side(const sgi_scene_survey *survey, const sgi_box *subject)
{
    static const struct {
        float heading, pitch, preference;
    } sides[] = {{210, -20, 1.0f},  {180, 0, 0.7f}, {120, -20, 0.4f}, {300, -20, 0.4f},
                 {30, -20, 0.4f},   {0, 0, 0.35f},  {90, 0, 0.35f},   {270, 0, 0.35f},
                 {200, -55, 0.45f}, {200, 45, 0.2f}};
    vec3s best = sgi_heading_direction(sides[0].heading, sides[0].pitch);
    float most = 0.0f;
    for (size_t i = 0; i < SGI_COUNT_OF(sides); i++) {
        vec3s direction = sgi_heading_direction(sides[i].heading, sides[i].pitch);
        float score = count_fronts(survey, subject, direction) * sides[i].preference;
        best = score > most ? direction : best;
        most = fmaxf(most, score);
    }
    return best;
}

/* Backs away until each corner lies in a frame of 4:3, or a backdrop is in the way. */
static void frame_subject(const sgi_scene_survey *survey, const sgi_box *subject,
                          sgi_first_view *view)
{
    vec3s center = sgi_box_center(subject);
    vec3s right = glms_vec3_normalize(glms_vec3_cross(view->direction, GLMS_YUP));
    vec3s up = glms_vec3_cross(right, view->direction);
    float radius = glms_vec3_norm(sgi_box_size(subject)) / 2;
    view->depth = fmaxf(survey->grain, glms_vec3_norm(center) * 1e-4f);
    for (int i = 0; i < 8; i++) {
        vec3s corner = glms_vec3_sub(sgi_box_corner(subject, i), center);
        float reach =
            fmaxf(0.75f * fabsf(glms_vec3_dot(corner, right)), fabsf(glms_vec3_dot(corner, up)));
        view->depth = fmaxf(view->depth, 1.05f * reach / tanf(glm_rad(OUTSIDE_FOV / 2)) -
                                             glms_vec3_dot(corner, view->direction));
    }
    sgi_sighting behind = sgi_scene_survey_look(
        survey, sgi_v3_madd(center, view->direction, -radius), glms_vec3_negate(view->direction));
    if (behind.side != SGI_SEEN_NOTHING)
        view->depth = fminf(view->depth, radius + 0.9f * behind.hit.distance);
    view->position = sgi_v3_madd(center, view->direction, -view->depth);
    view->fov = OUTSIDE_FOV;
}

static sgi_stance choose_stance(view_search *search, const sgi_box *subject, bool has_backdrop)
{
    const sgi_scene_survey *survey = search->survey;
    if (lacks_a_wall(survey, &search->best->direction))
        return SGI_STANCE_SET;
    vec3s size = sgi_box_size(&survey->box), core = sgi_box_size(subject);
    float length = fmaxf(core.x, core.z);
    if (size.y < LOWEST_BUILDING || fmaxf(size.x, size.z) < NARROWEST_BUILDING)
        return SGI_STANCE_OUTSIDE;
    /* The eye rises in a model that is in centimetres, and sinks under a low ceiling. */
    search->height = fminf(fmaxf(SGI_EYE_HEIGHT, fminf(length / 60, core.y / 12)), size.y / 2);
    sgi_box near = sgi_bounds_grown(&survey->core, survey->grain);
    search->most_gaps = HEADINGS;
    if (has_backdrop && length > NARROWEST_TOWN && stand_within(search, &near))
        return search->roofed ? SGI_STANCE_INDOORS : SGI_STANCE_STREET;
    search->most_gaps = MOST_GAPS;
    /* A short view means a cavity too. */
    for (int i = 0; i < 2; i++)
        if (stand_within(search, i ? &near : &survey->box) && search->best->depth > length / 6)
            return SGI_STANCE_INDOORS;
    return SGI_STANCE_OUTSIDE;
}

bool sgi_first_view_find(const sgi_scene_survey *survey, sgi_heap *heap, sgi_first_view *view)
{
    const sgi_box *all = &survey->level->header.at->bounds;
    sgi_box subject =
        sgi_bounds_grown(&survey->core, glms_vec3_max(sgi_box_size(&survey->core)) / 8);
    sgi_v3_store(subject.min, glms_vec3_maxv(sgi_v3(subject.min), sgi_v3(all->min)));
    sgi_v3_store(subject.max, glms_vec3_minv(sgi_v3(subject.max), sgi_v3(all->max)));
    bool has_backdrop =
        glms_vec3_norm(sgi_box_size(all)) > VAST_SCENE * glms_vec3_norm(sgi_box_size(&subject));
    subject = has_backdrop ? subject : *all;

    *view = (sgi_first_view){0};
    view_search search = {.survey = survey, .heap = heap, .best = view};
    view->stance = choose_stance(&search, &subject, has_backdrop);
    if (view->stance == SGI_STANCE_OUTSIDE)
        view->direction = best_side(survey, &subject);
    if (view->stance == SGI_STANCE_OUTSIDE || view->stance == SGI_STANCE_SET)
        frame_subject(survey, &subject, view);
    return !search.failed;
}
