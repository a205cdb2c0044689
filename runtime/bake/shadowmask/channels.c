/* The bake step that gives each mixed light a shadowmask channel, or makes it baked. */
#include "bake/shadowmask/assignment.h"
#include "base/light_shape.h"

#include <stdio.h>
#include <stdlib.h>

enum { NAME_BYTES = 64, MOST_NAMED = 8 };

typedef struct label {
    char text[NAME_BYTES + 16];
} label;

/* A directional light's irradiance, or a lamp's flux. */
static float power_of(const sgi_light *light)
{
    float sphere_part = light->type == SGI_LIGHT_AREA
                            ? 0.25f
                            : 0.5f * (1.0f - cosf(glm_rad(sgi_light_cone(light))));
    return light->intensity * sgi_luminance(sgi_v3(light->color)) * sphere_part;
}

static bool is_sun(const sgi_claim *claim)
{
    return claim->light.type == SGI_LIGHT_DIRECTIONAL && claim->power > 0.0f;
}

/* Names break ties before indices do, so that reordering a scene's lights changes nothing. */
static int compare_importance(const void *left, const void *right)
{
    const sgi_claim *a = left, *b = right;
    if (is_sun(a) != is_sun(b))
        return is_sun(a) ? -1 : 1;
    if (a->power != b->power)
        return a->power > b->power ? -1 : 1;
    float reach_a = a->light.range > 0.0f ? a->light.range : INFINITY;
    float reach_b = b->light.range > 0.0f ? b->light.range : INFINITY;
    if (reach_a != reach_b)
        return reach_a > reach_b ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (a->index > b->index) - (a->index < b->index);
}

/* Also takes the slot from each light that has no use for one. Returns the count. */
static uint32_t list_claims(sgi_level *level, sgi_claim *claims)
{
    bool masked = level->settings.at->mixed_mode != SGI_MIXED_BAKED_INDIRECT;
    uint32_t count = 0;
    for (uint32_t i = 0; i < level->lights.count; i++) {
        sgi_light *light = &level->lights.at[i];
        if (masked && light->mode == SGI_MODE_MIXED && (!light->no_shadows || light->mask_slot))
            claims[count++] =
                (sgi_claim){*light, i, sgi_level_name(level, SGI_KIND_LIGHT, i), power_of(light)};
        else
            light->mask_slot = 0;
    }
    qsort(claims, count, sizeof *claims, compare_importance);
    return count;
}

static label label_of(const sgi_claim *claim)
{
    label result;
    if (claim->name[0])
        snprintf(result.text, sizeof result.text, "\"%.*s\"", NAME_BYTES, claim->name);
    else
        snprintf(result.text, sizeof result.text, "number %u", claim->index);
    return result;
}

static void warn_of_fall_back(const sgi_assignment *assignment, uint32_t node)
{
    const sgi_graph *graph = &assignment->graph;
    char rivals[MOST_NAMED * (sizeof(label) + 2) + 32] = "";
    size_t used = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        if (!graph->nodes[i].slot || !sgi_graph_joined(graph, node, i) || ++count > MOST_NAMED)
            continue;
        label rival = label_of(&assignment->claims[i]);
        used += (size_t)snprintf(rivals + used, sizeof rivals - used, "%s%s", used ? ", " : "",
                                 rival.text);
    }
    if (count > MOST_NAMED)
        snprintf(rivals + used, sizeof rivals - used, " and %u more", count - MOST_NAMED);
    label own = label_of(&assignment->claims[node]);
    sgi_baking_say(assignment->baking, SGI_SEVERITY_WARNING,
                   "mixed light %s is now baked: it overlaps %s, which take all four shadowmask "
                   "channels",
                   own.text, rivals);
}

/* Only slots that the scene set can clash. */
static void warn_of_clash(const sgi_assignment *assignment, uint32_t node)
{
    const sgi_graph *graph = &assignment->graph;
    for (uint32_t i = 0; i < node; i++) {
        if (graph->nodes[i].slot == graph->nodes[node].slot && sgi_graph_joined(graph, node, i)) {
            label own = label_of(&assignment->claims[node]),
                  rival = label_of(&assignment->claims[i]);
            sgi_baking_say(assignment->baking, SGI_SEVERITY_WARNING,
                           "mixed lights %s and %s overlap and were both given shadowmask channel "
                           "%u, so their shadows will mix",
                           rival.text, own.text, graph->nodes[node].slot - 1);
            return;
        }
    }
}

/* A light that falls back keeps its endless range, since baked lights need no channel. */
static void apply(const sgi_assignment *assignment, uint32_t node)
{
    const sgi_claim *claim = &assignment->claims[node];
    sgi_light *light = &assignment->baking->level->lights.at[claim->index];
    light->mask_slot = assignment->graph.nodes[node].slot;
    if (!light->mask_slot) {
        light->mode = SGI_MODE_BAKED;
        light->range = light->bake_far_light ? 0.0f : light->range;
        warn_of_fall_back(assignment, node);
        return;
    }
    warn_of_clash(assignment, node);
    if (light->range != claim->light.range) {
        light->range = claim->light.range;
        light->bake_far_light = 1;
        label own = label_of(claim);
        sgi_baking_say(assignment->baking, SGI_SEVERITY_NOTE,
                       "mixed light %s has no range, and got one of %.3g m so that the four "
                       "shadowmask channels go round; its light beyond that is baked",
                       own.text, light->range);
    }
}

sgi_result sgi_bake_channels(sgi_baking *baking)
{
    sgi_assignment assignment = {
        .baking = baking,
        .claims = SGI_NEW(&baking->scratch, sgi_claim, baking->level->lights.count)};
    if (!assignment.claims ||
        !sgi_graph_init(&assignment.graph, list_claims(baking->level, assignment.claims),
                        &baking->scratch))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_assignment_run(&assignment));
    if (assignment.refused)
        SGI_TRY(sgi_assignment_try_ranges(&assignment));
    for (uint32_t node = 0; node < assignment.graph.count; node++)
        apply(&assignment, node);
    return SGI_OK;
}
