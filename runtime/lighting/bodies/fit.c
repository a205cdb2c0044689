/* From the parts of a mesh's samples to their shapes, colours and markers. */
#include "lighting/bodies/fit.h"

#include "format/container.h"

/* A limb is rounder than this, and a box is not. */
static const float LIMB_ROUGHNESS = 0.2f;

/* The faces of a tight box leave at most this share of it empty, and cover this share of it. */
static const float TIGHT_GAP = 0.25f, TIGHT_COVER = 0.9f;

/* A side shrinks at most this far to match the part's outline. Opacity makes up the rest. */
static const float LEAST_SHRINK = 0.6f;

/* ---- Keys ---- */

static uint64_t mix(uint64_t key, const void *data, size_t size)
{
    const uint64_t both[2] = {key, data ? sgi_checksum(data, size) : 0};
    return sgi_checksum(both, sizeof both);
}

#define MIX_VERTICES(attribute) \
    mix(key, SGI_VERTICES(geometry, mesh, attribute), \
        mesh->vertex_count * sizeof *geometry->attribute.at)

uint64_t sgi_mesh_key(const sgi_geometry *geometry, const sgi_mesh_record *mesh)
{
    uint64_t key = mix(0, geometry->submeshes.at + mesh->submeshes.first,
                       mesh->submeshes.count * sizeof(sgi_submesh));
    if (mesh->triangles.count)
        key = mix(key, geometry->triangles.at + mesh->triangles.first,
                  mesh->triangles.count * sizeof(sgi_triangle));
    key = MIX_VERTICES(positions);
    key = MIX_VERTICES(colors);
    key = MIX_VERTICES(uv0);
    key = MIX_VERTICES(material_uv);
    key = MIX_VERTICES(joints);
    return MIX_VERTICES(weights);
}

uint64_t sgi_fit_key(const sgi_world *world, const sgi_body *body, uint64_t mesh_key)
{
    for (uint32_t s = 0; s < body->mesh->submeshes.count; s++) {
        sgi_material material = *sgi_world_material(world, body->materials[s]);
        memset(material.base_color, 0, sizeof(float[3]));
        memset(material.emission, 0, sizeof material.emission);
        material.roughness = material.specular = 0.0f;
        mesh_key = mix(mesh_key, &material, sizeof material);
    }
    return mesh_key;
}

/* ---- One part ---- */

static mat3s longest_first(mat3s axes, const sgi_box *box)
{
    vec3s size = sgi_box_size(box);
    int first = size.x >= SGI_MAX(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    int second = (first + (size.raw[(first + 1) % 3] >= size.raw[(first + 2) % 3] ? 1 : 2)) % 3;
    mat3s rows = glms_mat3_transpose(axes);
    vec3s a = rows.col[first], b = rows.col[second];
    return glms_mat3_transpose((mat3s){.col = {a, b, glms_vec3_cross(a, b)}});
}

/* Sizes the shape so that along each axis it hides as much as the faces do. */
static void match_outline(sgi_fitted_part *part, const sgi_sample_sums *sums)
{
    const float shape = part->round ? SGI_PI : 4.0f, most = sqrtf(4.0f / shape);
    float filled[3], hidden = 0.0f, sides = 0.0f;
    for (int k = 0; k < 3; k++) {
        float side = part->half.raw[(k + 1) % 3] * part->half.raw[(k + 2) % 3];
        float seen = SGI_MIN(SGI_MAX(sums->facing[k][0], sums->facing[k][1]), 4.0f * side);
        filled[k] = seen > 0.0f ? seen / (shape * side) : 1.0f;
        hidden += seen;
    }
    bool is_sheet = part->half.z <= 1e-3f * part->half.y;
    for (int k = 0; k < 3 && !part->tight && !is_sheet; k++)
        part->half.raw[k] *= glm_clamp(sqrtf(filled[(k + 1) % 3] * filled[(k + 2) % 3] / filled[k]),
                                       LEAST_SHRINK, most);
    for (int k = 0; k < 3; k++)
        sides += shape * part->half.raw[(k + 1) % 3] * part->half.raw[(k + 2) % 3];
    part->opacity = part->tight ? 1.0f : glm_clamp_zo(hidden / glm_max(sides, FLT_MIN));
}

static sgi_sample_sums fit_shape(sgi_fitted_part *part, sgi_sample_set set, mat3s usual,
                                 bool is_limb)
{
    mat3s axes = sgi_samples_axes(set, usual);
    sgi_sample_sums sums = sgi_samples_sum(set, axes);
    axes = longest_first(axes, &sums.box);
    sums = sgi_samples_sum(set, axes);
    mat3s rows = glms_mat3_transpose(axes);
    vec3s size = sgi_box_size(&sums.box);
    memcpy(part->axes, rows.col, sizeof part->axes);
    part->center = glms_mat3_mulv(rows, sgi_box_center(&sums.box));
    part->half = glms_vec3_scale(size, 0.5f);
    part->round = sgi_samples_roughness(set, axes, &sums.box) <
                  (is_limb ? LIMB_ROUGHNESS : SGI_ROUND_ROUGHNESS);
    part->tight = !part->round && sgi_sums_cover(&sums) > TIGHT_COVER &&
                  sgi_sums_gap(&sums) <= TIGHT_GAP * size.x * size.y * (size.z + 0.01f * size.y);
    match_outline(part, &sums);
    return sums;
}

static const sgi_body_sample *farthest_from(sgi_sample_set set, const vec3s *points, int count)
{
    const sgi_body_sample *farthest = &set.samples[set.indices[0]];
    float most = 0.0f;
    for (uint32_t i = 0; i < set.count; i++) {
        const sgi_body_sample *sample = &set.samples[set.indices[i]];
        float nearest = FLT_MAX;
        for (int p = 0; p < count; p++)
            nearest = glm_min(nearest, glms_vec3_distance2(points[p], sample->position));
        if (nearest > most) {
            most = nearest;
            farthest = sample;
        }
    }
    return farthest;
}

/* The affine map that best takes the markers to where they have moved is linear in those places,
 * and so are the part's axes and centre under it. A little is added to the markers' spread, for
 * those that lie in a plane. */
static void place_markers(sgi_fitted_part *part, sgi_sample_set set)
{
    vec3s points[SGI_PART_MARKERS], mean = glms_vec3_zero();
    for (int m = 0; m < SGI_PART_MARKERS; m++) {
        const sgi_body_sample *sample =
            m ? farthest_from(set, points, m) : farthest_from(set, &part->center, 1);
        points[m] = sample->position;
        part->markers[m].triangle = sample->triangle;
        memcpy(part->markers[m].weights, sample->weights, sizeof sample->weights);
        mean = sgi_v3_madd(mean, points[m], 1.0f / SGI_PART_MARKERS);
    }
    float unit = 1.0f / glm_max(part->half.x, 1e-12f);
    mat3s spread = glms_mat3_scale(glms_mat3_identity(), 1e-4f);
    for (int m = 0; m < SGI_PART_MARKERS; m++) {
        points[m] = glms_vec3_scale(glms_vec3_sub(points[m], mean), unit);
        for (int k = 0; k < 3; k++)
            spread.col[k] = sgi_v3_madd(spread.col[k], points[m], points[m].raw[k]);
    }
    mat3s inverse = glms_mat3_inv(spread);
    for (int m = 0; m < SGI_PART_MARKERS; m++) {
        vec3s pull = glms_vec3_scale(glms_mat3_mulv(inverse, points[m]), unit);
        for (int k = 0; k < 3; k++)
            part->markers[m].pull[k] = glms_vec3_dot(pull, part->axes[k]);
        part->markers[m].pull[3] =
            1.0f / SGI_PART_MARKERS + glms_vec3_dot(pull, glms_vec3_sub(part->center, mean));
    }
}

/* A face of the part shows the fronts that look its way. Where there are fewer of those than look
 * the other way, it shows the others' backs. */
static void add_tint(sgi_part_tint *tint, const sgi_fitted_part *part, const sgi_sample_sums *sums,
                     const sgi_body_sample *sample)
{
    for (int k = 0; k < 3; k++) {
        float area = sample->area * glms_vec3_dot(sample->normal, part->axes[k]);
        int side = area > 0.0f;
        float most = glm_max(glm_max(sums->facing[k][0], sums->facing[k][1]), FLT_MIN);
        float share = glm_clamp_zo(fabsf(area) / most);
        float bare = sample->double_sided ? 1.0f - sums->facing[k][!side] / most : 0.0f;
        vec3s *front = &tint->albedo[2 * k + side], *back = &tint->albedo[2 * k + !side];
        *front = sgi_v3_madd(*front, sample->albedo, share);
        *back = sgi_v3_madd(*back, sample->albedo, share * bare);
        tint->emission[2 * k + side] =
            sgi_v3_madd(tint->emission[2 * k + side], sample->emission, share);
    }
}

static bool fit_part(sgi_body_fit *fit, sgi_sample_set set, mat3s usual, bool is_limb,
                     sgi_heap *heap)
{
    uint32_t index = fit->part_count++;
    sgi_fitted_part *part = &fit->parts[index];
    sgi_sample_sums sums = fit_shape(part, set, usual, is_limb);
    place_markers(part, set);
    for (uint32_t i = 0; i < set.count; i++) {
        const sgi_body_sample *sample = &set.samples[set.indices[i]];
        if ((!i || sample->submesh != set.samples[set.indices[i - 1]].submesh) &&
            !SGI_PUSH(heap, fit->tints, (sgi_part_tint){.part = index, .submesh = sample->submesh}))
            return false;
        add_tint(&fit->tints.at[fit->tints.count - 1], part, &sums, sample);
    }
    return true;
}

/* ---- All parts ---- */

static uint32_t take_largest(uint32_t sizes[SGI_MOST_PARTS])
{
    uint32_t largest = 0;
    for (uint32_t p = 1; p < SGI_MOST_PARTS; p++)
        largest = sizes[p] > sizes[largest] ? p : largest;
    sizes[largest] = 0;
    return largest;
}

static bool fit_parts(sgi_body_fit *fit, const sgi_body_samples *samples, sgi_heap *heap,
                      sgi_heap *scratch)
{
    uint32_t *indices = SGI_NEW(scratch, uint32_t, samples->count), sizes[SGI_MOST_PARTS] = {0};
    uint8_t *parts = SGI_NEW(scratch, uint8_t, samples->count);
    if (!indices || !parts)
        return false;
    bool skinned = false;
    for (uint32_t i = 0; i < samples->count; i++) {
        indices[i] = i;
        skinned |= samples->at[i].joint != samples->at->joint;
    }
    sgi_sample_set set = {samples->at, indices, samples->count};
    mat3s axes = sgi_samples_axes(set, glms_mat3_identity());
    uint32_t count = sgi_partition_samples(set, axes, scratch, parts);
    for (uint32_t i = 0; i < samples->count; i++)
        sizes[parts[i]]++;
    while (fit->part_count < count) {
        uint32_t part = take_largest(sizes);
        set.count = 0;
        for (uint32_t i = 0; i < samples->count; i++)
            if (parts[i] == part)
                indices[set.count++] = i;
        if (!fit_part(fit, set, axes, skinned, heap))
            return false;
    }
    return count > 0;
}

bool sgi_body_fit_make(sgi_body_fit *fit, const sgi_world *world, const sgi_body *body,
                       sgi_heap *heap)
{
    sgi_heap scratch;
    sgi_heap_init_like(&scratch, heap);
    sgi_body_samples samples = {0};
    fit->part_count = fit->tints.count = 0;
    bool made = sgi_body_sample_surface(world, body, &scratch, &samples) &&
                (!samples.count || fit_parts(fit, &samples, heap, &scratch));
    sgi_heap_clear(&scratch);
    return made;
}
