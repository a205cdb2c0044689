/* The openings that a user names. */
#include "bake/scene/scene.h"
#include "format/descriptors.h"
#include "format/flat_box.h"
#include "format/pose.h"

/* Metres. No door is smaller. */
static const float LEAST_SIDE = 0.001f;

sgi_result sgi_scene_add_opening(sgi_scene *scene, const sgi_object *box, sgi_error *error)
{
    sgi_object own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_object_accept(&own, box, error));
    sgi_level *level = &scene->level;
    SGI_REQUIRE(level->openings.given.count < SGI_MAX_OPENINGS, SGI_ERROR_LIMIT,
                "more than the limit of %d openings", SGI_MAX_OPENINGS);
    sgi_renderer plain = {0};
    sgi_matrix identity, world;
    sgi_m4_store(identity.m, glms_mat4_identity());
    sgi_m4_store(plain.transform, glms_mat4_identity());
    sgi_m4_store(world.m, sgi_renderer_matrix(&plain, &own, &identity));
    sgi_opening opening =
        sgi_flat_box(&(sgi_box){{-0.5f, -0.5f, -0.5f}, {0.5f, 0.5f, 0.5f}}, world.m);
    SGI_REQUIRE(2.0f * opening.half_size[1] >= LEAST_SIDE, SGI_ERROR_ARGUMENT,
                "an opening needs a width and a height of at least %g m", LEAST_SIDE);
    SGI_REQUIRE(opening.half_size[2] < 0.999f * opening.half_size[1], SGI_ERROR_ARGUMENT,
                "an opening's scale must be least along the way through it");
    return SGI_PUSH(&level->heap, level->openings.given, opening) ? SGI_OK
                                                                  : SGI_OUT_OF_MEMORY(error);
}
