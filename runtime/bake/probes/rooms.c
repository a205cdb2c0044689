/* Probes that keep each room's light in it. Weights only choose among a cell's four corners, so a
 * place whose corners are all in other rooms would get their light. Such places are looked for,
 * mostly along the walls, and get a probe. Each opening also has some on either side, which light a
 * door's two faces and whatever passes through. */
#include "bake/probes/settle_point.h"
#include "bake/probes/steps.h"
#include "bake/surface/walls.h"
#include "bake/trace/sampling.h"
#include "format/opening_rays.h"
#include "lighting/probes/walk.h"

enum { PLACES = 128, MOST_ADDED = 8 /* to a room in one round */ };

/* Metres from any surface. */
static const float CLEARANCE = 0.2f;
/* Metres, from a place to a probe in another room. */
static const float FARTHEST_STRANGER = 4.0f;
/* A corner with less weight than this serves no place. */
static const double LEAST_WEIGHT = 0.02;

static const sgi_settling RULES = {.automatic = true, .clearance = CLEARANCE, .reach = CLEARANCE};

typedef struct room_probes {
    uint32_t count;
    sgi_float3 positions[MOST_ADDED];
} room_probes;

typedef struct room_checker {
    const sgi_level *level;
    const sgi_tracer *tracer;
    room_probes *added; /* one a room */
} room_checker;

/* A tall opening gets one near each end too. */
sgi_result sgi_probes_add_at_openings(sgi_baking *baking)
{
    const float along[] = {0.0f, -0.75f, 0.75f}, least_apart = 0.5f;
    sgi_level *level = baking->level;
    for (uint32_t i = 0; i < 2 * level->openings.list.count; i++) {
        SGI_TRY(sgi_baking_poll(baking, i));
        const sgi_opening *opening = &level->openings.list.at[i / 2];
        const float *half = opening->half_size;
        float z = (i % 2 ? 1.0f : -1.0f) * (half[2] + SGI_BEFORE_OPENING);
        for (size_t k = 0; k < (along[2] * half[0] < least_apart ? 1 : SGI_COUNT_OF(along)); k++) {
            vec3s point = sgi_opening_point(opening, (vec3s){{along[k] * half[0], 0.0f, z}});
            sgi_float3 position;
            if (level->probes.positions.count == SGI_MAX_PROBES ||
                sgi_settle_point(baking->tracer, &RULES, &point) == SGI_FATE_LOST)
                continue;
            sgi_v3_store(position.v, point);
            if (!SGI_PUSH(&level->heap, level->probes.positions, position))
                return SGI_OUT_OF_MEMORY(baking->error);
        }
    }
    return SGI_OK;
}

static uint32_t cell_at(const sgi_visibility *visibility, vec3s point)
{
    const sgi_box *bounds = &visibility->header.at->bounds;
    for (int i = 0; i < 3; i++)
        if (point.raw[i] < bounds->min[i] || point.raw[i] > bounds->max[i])
            return SGI_OUTSIDE;
    uint32_t at = visibility->header.at->root;
    while (!(at & SGI_CELL_LEAF)) {
        const sgi_cell_node *node = &visibility->nodes.at[at];
        at = node->children[glms_vec3_dot(sgi_v3(node->normal), point) > node->offset];
    }
    return at & ~SGI_CELL_LEAF;
}

/* `*cell` is where the walk through the probes' mesh starts. */
static bool is_served(const room_checker *checker, uint32_t room, vec3s place, uint32_t *cell)
{
    const sgi_probe_data *data = &checker->level->probes;
    if (!data->cells.count)
        return false;
    double weights[4], total = 0.0;
    *cell = sgi_probe_walk(data, *cell, (sgi_offset){place.x, place.y, place.z}, weights);
    const uint32_t *corners = data->cells.at[*cell].corners;
    for (int i = 0; i < 4 && corners[i] < data->positions.count; i++)
        total += weights[i];
    for (int i = 0; i < 4 && corners[i] < data->positions.count; i++) {
        vec3s probe = sgi_v3(data->positions.at[corners[i]].v);
        if (weights[i] >= LEAST_WEIGHT * total &&
            !sgi_gate_between(checker->tracer, place, probe) &&
            (cell_at(&checker->level->visibility, probe) == room ||
             !sgi_tracer_parted(checker->tracer, place, probe)))
            return true;
    }
    return false;
}

/* Finds a corner of the place's cell that is in another room, and so far off that its wall grid is
 * too coarse for this one. `shield` is on the way to it, just outside the wall that it sees. */
static bool find_shield(const room_checker *checker, uint32_t room, vec3s place, uint32_t cell,
                        vec3s *shield)
{
    const sgi_probe_data *data = &checker->level->probes;
    for (int i = 0; i < 4 && data->cells.count; i++) {
        uint32_t corner = data->cells.at[cell].corners[i];
        if (corner >= data->positions.count)
            break;
        vec3s probe = sgi_v3(data->positions.at[corner].v), way = glms_vec3_sub(place, probe);
        float distance = glms_vec3_norm(way);
        sgi_hit hit;
        if (distance < FARTHEST_STRANGER || cell_at(&checker->level->visibility, probe) == room ||
            !sgi_tracer_hit(checker->tracer, probe, glms_vec3_divs(way, distance), distance,
                            &hit) ||
            hit.distance < 0.5f * distance)
            continue;
        *shield = sgi_v3_madd(probe, way, (hit.distance - CLEARANCE) / distance);
        return true;
    }
    return false;
}

/* From a point, to just short of the surface in some direction. */
static vec3s go_to_wall(const sgi_tracer *tracer, vec3s from, sgi_random *random)
{
    vec3s direction = sgi_sphere_direction(sgi_random_square(random));
    sgi_hit hit;
    return sgi_tracer_hit(tracer, from, direction, INFINITY, &hit)
               ? sgi_v3_madd(from, direction, fmaxf(hit.distance - 0.5f * CLEARANCE, 0.0f))
               : from;
}

static bool is_near_any(const room_probes *added, vec3s point, float distance)
{
    for (uint32_t i = 0; i < added->count; i++)
        if (glms_vec3_distance(sgi_v3(added->positions[i].v), point) < distance)
            return true;
    return false;
}

/* Moves it off any surface. A large solid is a cell as a room is, and the floor that it stands on
 * may fill half the view from inside it. */
static bool is_in_the_open(const sgi_tracer *tracer, vec3s *place)
{
    const float most_inside = 0.1f;
    sgi_survey survey;
    sgi_survey_take(tracer, *place, &survey);
    return survey.burial.inside <= most_inside &&
           sgi_settle_point(tracer, &RULES, place) == SGI_FATE_FREE;
}

static void room_job(void *context, uint32_t room, uint32_t worker)
{
    (void)worker;
    const room_checker *checker = context;
    const sgi_visibility *visibility = &checker->level->visibility;
    const sgi_cell_record *record = &visibility->cells.at[room];
    room_probes *added = &checker->added[room];
    sgi_random random = {room};
    uint32_t cell = 0;
    for (int i = 0; room != SGI_OUTSIDE && i < PLACES && added->count < MOST_ADDED; i++) {
        vec3s place;
        for (int axis = 0; axis < 3; axis++)
            place.raw[axis] =
                sgi_random_between(&random, record->bounds.min[axis], record->bounds.max[axis]);
        if (cell_at(visibility, place) != room)
            continue;
        place = i % 4 ? go_to_wall(checker->tracer, place, &random) : place;
        if (cell_at(visibility, place) != room)
            continue;
        bool is_shield = is_served(checker, room, place, &cell);
        if ((is_shield && !find_shield(checker, room, place, cell, &place)) ||
            is_near_any(added, place, 0.5f * cbrtf(record->volume)) ||
            !is_in_the_open(checker->tracer, &place) ||
            (!is_shield && is_served(checker, room, place, &cell)))
            continue;
        sgi_v3_store(added->positions[added->count++].v, place);
    }
}

sgi_result sgi_probes_add_in_rooms(sgi_baking *baking, float share)
{
    sgi_level *level = baking->level;
    uint32_t rooms = level->visibility.header.count ? level->visibility.header.at->first_crack : 0;
    room_checker checker = {level, baking->tracer, SGI_NEW(&baking->scratch, room_probes, rooms)};
    if (!checker.added)
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_baking_run(baking, share, rooms, room_job, &checker));
    for (const room_probes *added = checker.added; added < checker.added + rooms; added++)
        if (sgi_fits(level->probes.positions.count, added->count, SGI_MAX_PROBES) &&
            !SGI_APPEND(&level->heap, level->probes.positions, added->positions, added->count))
            return SGI_OUT_OF_MEMORY(baking->error);
    return SGI_OK;
}
