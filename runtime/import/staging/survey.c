#include "import/staging/survey.h"

#include "base/boxes.h"
#include "base/error.h"
#include "base/sort.h"

#include <stdlib.h>

enum {
    SAMPLED_FACES = 4096, /* that decide where the subject is */
    OUTLIER_SHARE = 50,   /* one in so many of their corners may lie past each side of the core */
    GRAINS_ALONG = 192
};

/* A face that is this many times as long as all smaller ones spread is a backdrop. */
#define BACKDROP_SIZE 4.0f
/* Metres: the room around one detailed statue. */
#define LEAST_MARGIN 15.0f

typedef struct sampled_face {
    vec3s corners[3];
    float length;
    bool upright;
} sampled_face;

static uint32_t sample_faces(const sgi_scene_survey *survey, sampled_face *faces)
{
    const sgi_level *level = survey->level;
    uint32_t stride = level->header.at->triangles / SAMPLED_FACES + 1, count = 0, next = 0;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        uint32_t triangles = sgi_level_mesh_of(level, r)->triangles.count;
        for (; next < triangles; next += stride) {
            sampled_face *face = &faces[count++];
            sgi_tracer_corners(survey->tracer, r, next, face->corners);
            vec3s u = glms_vec3_sub(face->corners[1], face->corners[0]);
            vec3s v = glms_vec3_sub(face->corners[2], face->corners[0]);
            vec3s normal = sgi_unit_or(glms_vec3_cross(u, v), GLMS_YUP);
            face->length = fmaxf(glms_vec3_norm(u), glms_vec3_norm(v));
            face->upright = fabsf(normal.y) < GLM_SQRT1_2f;
        }
        next -= triangles;
    }
    return count;
}

static int compare_lengths(const void *left, const void *right)
{
    const sampled_face *a = left, *b = right;
    return (a->length > b->length) - (a->length < b->length);
}

/* Drops the ground, however finely it is divided, and then the backdrop. Returns how many stay. */
static uint32_t keep_subject(sampled_face *faces, uint32_t count)
{
    uint32_t upright = 0;
    for (uint32_t i = 0; i < count; i++)
        if (faces[i].upright)
            faces[upright++] = faces[i];
    count = upright ? upright : count;
    qsort(faces, count, sizeof *faces, compare_lengths);
    sgi_box smaller = sgi_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        if (2 * i >= count &&
            faces[i].length > BACKDROP_SIZE * glms_vec3_norm(sgi_box_size(&smaller)))
            return i;
        for (int c = 0; c < 3; c++)
            sgi_box_add(&smaller, faces[i].corners[c]);
    }
    return count;
}

static bool find_boxes(sgi_scene_survey *survey, sgi_heap *heap)
{
    sampled_face *faces = SGI_NEW(heap, sampled_face, SAMPLED_FACES);
    float *coordinates = SGI_NEW(heap, float, 3 * SAMPLED_FACES);
    if (!faces || !coordinates)
        return false;
    uint32_t count = 3 * keep_subject(faces, sample_faces(survey, faces));
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++)
            coordinates[i] = faces[i / 3].corners[i % 3].raw[axis];
        sgi_sort_floats(coordinates, count);
        survey->core.min[axis] = coordinates[count / OUTLIER_SHARE];
        survey->core.max[axis] = coordinates[count - 1 - count / OUTLIER_SHARE];
    }
    const sgi_box *all = &survey->level->header.at->bounds;
    sgi_box wide = sgi_bounds_grown(
        &survey->core, fmaxf(glms_vec3_max(sgi_box_size(&survey->core)), LEAST_MARGIN));
    sgi_v3_store(survey->box.min, glms_vec3_maxv(sgi_v3(wide.min), sgi_v3(all->min)));
    sgi_v3_store(survey->box.max, glms_vec3_minv(sgi_v3(wide.max), sgi_v3(all->max)));
    survey->grain = fmaxf(glms_vec3_max(sgi_box_size(&survey->box)) / GRAINS_ALONG, FLT_EPSILON);
    return true;
}

sgi_result sgi_scene_survey_make(sgi_scene_survey *survey, const sgi_level *level, bool for_lights,
                                 sgi_heap *heap, sgi_error *error)
{
    *survey = (sgi_scene_survey){.level = level};
    for (uint32_t i = 0; for_lights && i < level->appearance.materials.count; i++)
        survey->has_textures |= level->appearance.materials.at[i].emission_texture.image != 0;
    SGI_TRY(sgi_tracer_create_sketch(level, survey->has_textures, heap, &survey->tracer, error));
    return find_boxes(survey, heap) ? SGI_OK : SGI_OUT_OF_MEMORY(error);
}

sgi_sighting sgi_scene_survey_look(const sgi_scene_survey *survey, vec3s origin, vec3s direction)
{
    float reach = glms_vec3_distance(origin, sgi_box_center(&survey->box)) +
                  0.5f * glms_vec3_norm(sgi_box_size(&survey->box)) + survey->grain;
    sgi_sighting seen = {.hit.distance = reach};
    if (!sgi_tracer_hit(survey->tracer, origin, direction, reach, &seen.hit))
        return seen;
    const sgi_material *material = sgi_tracer_material(survey->tracer, &seen.hit);
    seen.side = !seen.hit.back           ? SGI_SEEN_FRONT
                : material->double_sided ? SGI_SEEN_DOUBLE_SIDED_BACK
                                         : SGI_SEEN_BACK;
    return seen;
}
