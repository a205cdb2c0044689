/* Moving a realtime lookup off the texels whose light was measured beyond a wall. */
#include "detail/detail.h"

#include "trace/sampling.h"
#include "transport/sites.h"

/* In realtime texels. What light can get round or over by this much is no wall, and a lookup that
 * avoided it would draw streaks from every chair leg. */
#define DETOUR 0.75f

static bool is_walled_off(const sgi_tracer *tracer, const sgi_detail_texel *from,
                          const sgi_texel_site *site)
{
    if (site->renderer == SGI_NONE)
        return true;
    if (!sgi_tracer_parted(tracer, from->position, site->position))
        return false;
    vec3s middle = glms_vec3_center(from->position, site->position);
    vec3s up = sgi_unit_or(glms_vec3_add(from->face_normal, site->normal), from->face_normal);
    vec3s aside = sgi_unit_or(glms_vec3_cross(up, glms_vec3_sub(middle, from->position)), up);
    vec3s ways[] = {up, sgi_v3_step(aside, up, 0.3f),
                    sgi_v3_step(glms_vec3_negate(aside), up, 0.3f)};
    for (size_t i = 0; i < SGI_COUNT_OF(ways); i++) {
        vec3s waypoint = sgi_v3_step(middle, ways[i], DETOUR * from->size);
        if (!sgi_tracer_parted(tracer, from->position, waypoint) &&
            !sgi_tracer_parted(tracer, site->position, waypoint))
            return false;
    }
    return true;
}

/* A buried texel is read from one side of the wall that covers it, and looks from there. */
static const sgi_detail_texel *viewpoint(const sgi_detailing *work, uint32_t texel)
{
    static const int steps[][2] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                   {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    for (size_t i = 0; i < SGI_COUNT_OF(steps); i++) {
        const sgi_detail_texel *other = sgi_detail_neighbor(work, texel, steps[i][0], steps[i][1]);
        if (other && !other->buried)
            return other;
    }
    return NULL;
}

/* The place in the unit square that gives no weight to the `blocked` corners. It is the centroid of
 * the other weights, which is continuous from one square to the next, drawn back onto the sides. */
static vec2s retract(const float weights[4], uint32_t blocked)
{
    const uint32_t diagonals[] = {1 | 8, 2 | 4};
    if (blocked == diagonals[0])
        blocked |= weights[1] < weights[2] ? 2 : 4;
    if (blocked == diagonals[1])
        blocked |= weights[0] < weights[3] ? 1 : 8;
    vec2s at = {0};
    float total = 0.0f;
    for (uint32_t i = 0; i < 4; i++) {
        float weight = blocked >> i & 1 ? 0.0f : weights[i] + 1e-9f;
        at = glms_vec2_add(at, (vec2s){{i & 1 ? weight : 0.0f, i & 2 ? weight : 0.0f}});
        total += weight;
    }
    at = glms_vec2_divs(at, total);
    if (__builtin_popcount(blocked) > 1)
        return at;
    bool right = blocked & (2 | 8), low = blocked & (4 | 8);
    float depth = fminf(right ? at.x : 1.0f - at.x, low ? at.y : 1.0f - at.y);
    return glms_vec2_add(at, (vec2s){{right ? -depth : depth, low ? -depth : depth}});
}

void sgi_detail_avoid_walls(const sgi_detailing *work, uint32_t texel)
{
    sgi_detail_texel *t = &work->texels[texel];
    const sgi_detail_texel *from = viewpoint(work, texel);
    t->target = t->lookup;
    if (!from || !t->enclosed || t->straddles)
        return;
    sgi_detail_taps taps = sgi_detail_taps_at(t->page, t->lookup);
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < 4; i++)
        if (taps.weights[i] == 0.0f ||
            is_walled_off(work->baking->tracer, from, &work->baking->texel_sites[taps.texels[i]]))
            blocked |= 1u << i;
    if (blocked != 0 && blocked != 15)
        t->target = glms_vec2_add(taps.first, retract(taps.weights, blocked));
}
