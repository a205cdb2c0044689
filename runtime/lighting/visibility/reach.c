/* The cells that a box touches, and the reach of a light that nothing hinders. */
#include "base/light_shape.h"
#include "lighting/visibility/flood.h"

/* Widens a cone, in radians, and a range, in proportion, past the rounding of the shaders. */
static const float SLACK = 1e-3f;

/* The part of a box that the tree divides. False if there is none. */
static bool within_bounds(const sgi_visibility_header *header, sgi_box *box, bool *pokes_out)
{
    *pokes_out = false;
    for (int i = 0; i < 3; i++) {
        *pokes_out |= !(box->min[i] > header->bounds.min[i] && box->max[i] < header->bounds.max[i]);
        box->min[i] = SGI_MAX(box->min[i], header->bounds.min[i] - header->margin);
        box->max[i] = SGI_MIN(box->max[i], header->bounds.max[i] + header->margin);
    }
    return sgi_bounds_touch(box, &header->bounds);
}

uint32_t sgi_cells_touching(const sgi_visibility *visibility, const sgi_box *box, uint32_t *cells,
                            uint32_t most)
{
    const sgi_visibility_header *header = visibility->header.at;
    sgi_box inner = sgi_bounds_grown(box, header->margin);
    uint32_t waiting[SGI_MAX_CELL_DEPTH + 1] = {header->root}, count = 0;
    bool pokes_out = false;
    uint32_t waiting_count = within_bounds(header, &inner, &pokes_out);
    if (pokes_out)
        cells[count++] = SGI_OUTSIDE;
    vec3s center = sgi_box_center(&inner), half = glms_vec3_scale(sgi_box_size(&inner), 0.5f);
    while (waiting_count) {
        uint32_t at = waiting[--waiting_count];
        while (!(at & SGI_CELL_LEAF)) {
            const sgi_cell_node *node = &visibility->nodes.at[at];
            float distance = glms_vec3_dot(sgi_v3(node->normal), center) - node->offset;
            if (fabsf(distance) <= glms_vec3_dot(glms_vec3_abs(sgi_v3(node->normal)), half))
                waiting[waiting_count++] = node->children[!(distance > 0.0f)];
            at = node->children[distance > 0.0f];
        }
        if (count == most)
            return SGI_NONE;
        cells[count++] = at & ~SGI_CELL_LEAF;
    }
    return count;
}

sgi_region sgi_region_of(const sgi_level *level, const sgi_box *box)
{
    /* A box that touches more leaves counts as touching every cell. */
    enum { MAX_LEAVES = 256 };
    sgi_region region = {.box = *box};
    if (sgi_box_is_empty(box))
        return region;
    uint32_t cells[MAX_LEAVES], count = SGI_NONE;
    if (level->visibility.cells.count)
        count = sgi_cells_touching(&level->visibility, box, cells, MAX_LEAVES);
    if (count == SGI_NONE)
        memset(&region.cells, 0xff, sizeof region.cells);
    else
        for (uint32_t i = 0; i < count; i++)
            sgi_cell_set_add(&region.cells, sgi_cell_bit(&level->visibility, cells[i]));
    return region;
}

/* How far a light goes along an axis with which its direction has this cosine. */
static float extent_along(const sgi_reach *reach, float cosine)
{
    float share = 1.0f;
    if (reach->sine > 0.0f && cosine < reach->cosine)
        share = cosine * reach->cosine + sqrtf(fmaxf(1.0f - cosine * cosine, 0.0f)) * reach->sine;
    if (share <= 0.0f)
        return reach->radius;
    return reach->range > 0.0f ? share * reach->range + reach->radius : SGI_UNBOUNDED;
}

void sgi_reach_unhindered(const sgi_light *light, sgi_reach *reach)
{
    memset(reach, 0, offsetof(sgi_reach, beams));
    memset(&reach->cells, 0xff, sizeof reach->cells);
    reach->whole = reach->cells;
    sgi_v3_store(reach->direction, sgi_v3(light->direction));
    if (light->type != SGI_LIGHT_DIRECTIONAL) {
        sgi_v3_store(reach->origin, sgi_v3(light->position));
        reach->radius = sgi_light_extent(light);
        reach->range = light->range * (1.0f + SLACK);
    }
    if (sgi_light_cone(light) <= 90.0f) {
        float angle = fminf(glm_rad(sgi_light_cone(light)) + SLACK, 0.5f * SGI_PI);
        reach->cosine = cosf(angle);
        reach->sine = sinf(angle);
    }
    for (int i = 0; i < 3; i++) {
        reach->bounds.min[i] = reach->origin[i] - extent_along(reach, -reach->direction[i]);
        reach->bounds.max[i] = reach->origin[i] + extent_along(reach, reach->direction[i]);
    }
}
