/* The probe layout: positions, then tetrahedra, then wall grids. */
#include "bake/probes/steps.h"

enum {
    REFINEMENTS = 2,
    ROOM_ROUNDS = 4,
    /* A layout with more probes than this is dense by the user's choice, and is left as it is. */
    MOST_REFINED = 20000
};

/* Leaves the probes joined up. */
static sgi_result serve_rooms(sgi_baking *baking, float share)
{
    const sgi_probe_data *data = &baking->level->probes;
    SGI_TRY(sgi_probes_add_at_openings(baking));
    SGI_TRY(sgi_probes_join(baking));
    for (int i = 0; i < ROOM_ROUNDS; i++) {
        uint32_t before = data->positions.count;
        SGI_TRY(sgi_probes_add_in_rooms(baking, share / ROOM_ROUNDS));
        if (data->positions.count == before)
            break;
        SGI_TRY(sgi_probes_join(baking));
    }
    return SGI_OK;
}

static sgi_result place_automatically(sgi_baking *baking, float share)
{
    float spacing;
    share /= 2 + REFINEMENTS;
    SGI_TRY(sgi_probes_place(baking, share, &spacing));
    for (int i = 0; i < REFINEMENTS && baking->level->probes.positions.count <= MOST_REFINED; i++) {
        SGI_TRY(sgi_probes_join(baking));
        SGI_TRY(sgi_probes_refine(baking, share, spacing));
    }
    return serve_rooms(baking, share);
}

sgi_result sgi_bake_probe_layout(sgi_baking *baking)
{
    const float placing_share = 0.25f;
    if (baking->level->header.at->probes_given) {
        SGI_TRY(sgi_probes_settle_given(baking, placing_share));
        SGI_TRY(sgi_probes_join(baking));
    } else {
        SGI_TRY(place_automatically(baking, placing_share));
    }
    return sgi_probes_find_walls(baking, 1.0f - placing_share);
}
