/* Most records are finished by one step, and are taken over as they are. Those of systems and of
 * surfel groups draw on several, and are written here. */
#include "bake/radiosity/store.h"

#include "format/texel.h"

static float sphere_around(const sgi_box *box, float center[3])
{
    sgi_v3_store(center, sgi_box_center(box));
    return 0.5f * glms_vec3_norm(sgi_box_size(box));
}

static sgi_system system_record(const sgi_transport_parts *parts, uint32_t index)
{
    const sgi_system_contents *contents = &parts->layout->systems[index];
    sgi_system system = {.groups = contents->groups,
                         .clusters = parts->hierarchy->system_clusters[index],
                         .blocks = contents->blocks,
                         .texels = parts->taps->system_batches[index],
                         .probes = contents->probes};
    system.radius = sphere_around(&contents->bounds, system.center);
    return system;
}

/* Lanes past the last surfel repeat the first; no cluster includes them. */
static void write_group(const sgi_transport_parts *parts, uint32_t index, sgi_surfel_group *group,
                        sgi_surfel_materials *materials)
{
    const sgi_system_layout *layout = parts->layout;
    const uint32_t *ids;
    uint32_t count = sgi_group_surfels(layout, index, &ids);
    sgi_box box = sgi_box_empty();
    for (uint32_t lane = 0; lane < SGI_BATCH; lane++) {
        uint32_t id = ids[lane < count ? lane : 0], feeder = parts->points->of_surfel[id];
        const sgi_radiosity_surfel *surfel = &parts->surfels->at[id];
        for (int axis = 0; axis < 3; axis++) {
            group->position[axis][lane] = surfel->position.raw[axis];
            group->normal[axis][lane] = surfel->normal.raw[axis];
        }
        group->radius[lane] = sgi_surfel_radius(surfel);
        materials->slot[lane] = surfel->slot;
        materials->albedo[lane] = sgi_rgb9e5_pack(surfel->albedo);
        materials->emission[lane] = sgi_rgb9e5_pack(surfel->emission);
        materials->gather_point[lane] =
            feeder == SGI_NONE ? layout->block_count * SGI_BATCH : layout->point_lanes[feeder];
        sgi_box_add(&box, surfel->position);
    }
    group->bounding_radius = sphere_around(&box, group->center);
}

bool sgi_transport_store(sgi_heap *heap, const sgi_transport_parts *parts, sgi_transport *out)
{
    const sgi_system_layout *layout = parts->layout;
    *out = (sgi_transport){.areas.raw = parts->landing->areas.raw,
                           .grids.raw = parts->landing->grids.raw,
                           .owners.raw = parts->landing->owners.raw,
                           .clusters.raw = parts->hierarchy->clusters.raw,
                           .blocks.raw = parts->links->blocks.raw,
                           .sectors.raw = parts->links->sectors.raw,
                           .packets.raw = parts->links->packets.raw,
                           .probes.raw = parts->links->probes.raw,
                           .gated_nodes.raw = parts->links->gated.nodes.raw,
                           .system_gated_nodes.raw = parts->links->gated.of_system.raw,
                           .texels.raw = parts->taps->batches.raw,
                           .texel_clusters.raw = parts->view->texel_nodes.raw};
    if (!SGI_RESIZE(heap, out->systems, layout->system_count) ||
        !SGI_RESIZE(heap, out->groups, layout->group_count) ||
        !SGI_RESIZE(heap, out->materials, layout->group_count))
        return false;
    for (uint32_t s = 0; s < layout->system_count; s++)
        out->systems.at[s] = system_record(parts, s);
    for (uint32_t g = 0; g < layout->group_count; g++)
        write_group(parts, g, &out->groups.at[g], &out->materials.at[g]);
    return true;
}
