/* Each submesh's triangles are laid end to end and sampled at equal steps of area, so that the
 * areas that the samples stand for add up exactly. */
#include "lighting/bodies/samples.h"

#include "format/texture_lookup.h"
#include "lighting/world/state.h"

/* A small submesh gets samples of its own, since it may be the one that glows. */
enum { MESH_SAMPLES = 1024, LEAST_SUBMESH_SAMPLES = 12, SHARE_SAMPLES = 256 };

/* Stands for any image that the runtime cannot read: middling in colour, and half cut away. */
static const uint32_t UNKNOWN_PIXELS[2] = {0x00bcbcbc, 0xffbcbcbc};

typedef struct sampler {
    const sgi_world *world;
    const sgi_geometry *geometry;
    const sgi_mesh_record *mesh;
    const sgi_float3 *positions;
    const sgi_triangle *triangles;
} sampler;

/* As long as the triangle's area. */
static vec3s area_vector(const sampler *from, uint32_t triangle)
{
    const uint32_t *v = from->triangles[triangle].v;
    vec3s first = sgi_v3(from->positions[v[0]].v);
    return glms_vec3_scale(glms_vec3_cross(glms_vec3_sub(sgi_v3(from->positions[v[1]].v), first),
                                           glms_vec3_sub(sgi_v3(from->positions[v[2]].v), first)),
                           0.5f);
}

static double area_of(const sampler *from, sgi_submesh run)
{
    double area = 0.0;
    for (uint32_t i = 0; i < run.triangle_count; i++)
        area += glms_vec3_norm(area_vector(from, run.first_triangle + i));
    return area;
}

static float interpolate(const sgi_body_sample *sample, const float *values, uint32_t stride)
{
    float sum = 0.0f;
    for (int i = 0; i < 3; i++)
        sum += sample->weights[i] * values[(size_t)sample->triangle.v[i] * stride];
    return sum;
}

static sgi_image thumbnail_of(const sgi_level *level, uint32_t image)
{
    const sgi_thumbnail *at = level->appearance.thumbnails.at;
    uint32_t low = 0, high = level->appearance.thumbnails.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (at[middle].image == image)
            return (sgi_image){.width = SGI_THUMBNAIL_SIDE,
                               .height = SGI_THUMBNAIL_SIDE,
                               .data = at[middle].pixels};
        low = at[middle].image < image ? middle + 1 : low;
        high = at[middle].image < image ? high : middle;
    }
    return (sgi_image){0};
}

/* Its width is 0 if there is none. */
static sgi_image readable_image(const sgi_world *world, uint32_t index)
{
    sgi_image image = sgi_world_image(world, index);
    const sgi_asset *asset = sgi_world_asset(world, SGI_THING_IMAGE, index);
    if (image.width || !asset || !asset->owner)
        return image.width ? image : thumbnail_of(world->level, index);
    const sgi_level *model = asset->owner->model->level;
    for (uint32_t i = 0; i < model->appearance.images.count; i++)
        if (sgi_level_image(model, i).data == image.data)
            return thumbnail_of(model, i);
    return image;
}

/* As RGBA8. `index` tells the samples apart. */
static uint32_t pixel_at(const sampler *from, const sgi_texture *texture,
                         const sgi_body_sample *sample, uint32_t index)
{
    if (!texture->image)
        return UINT32_MAX;
    sgi_image image = readable_image(from->world, texture->image);
    if (!image.width)
        return UNKNOWN_PIXELS[index % 2];
    const sgi_float2 *uvs = texture->uv_set && from->mesh->material_uv != SGI_NONE
                                ? SGI_VERTICES(from->geometry, from->mesh, material_uv)
                                : SGI_VERTICES(from->geometry, from->mesh, uv0);
    vec2s uv = glms_vec2_zero();
    for (int c = 0; uvs && c < 2; c++)
        uv.raw[c] = interpolate(sample, uvs->v + c, 2);
    uint32_t pixel;
    memcpy(&pixel,
           (const char *)image.data + 4 * sgi_nearest_pixel(texture, uv, image.width, image.height),
           sizeof pixel);
    return pixel;
}

static float channel_of(uint32_t pixel, int channel)
{
    return (float)(pixel >> 8 * channel & 255) / 255.0f;
}

/* False if a mask cuts it away. */
static bool paint(const sampler *from, const sgi_material *material, uint32_t index,
                  sgi_body_sample *sample)
{
    const sgi_float4 *colors = SGI_VERTICES(from->geometry, from->mesh, colors);
    uint32_t base = pixel_at(from, &material->base_color_texture, sample, index);
    uint32_t glow = pixel_at(from, &material->emission_texture, sample, index);
    for (int c = 0; c < 3; c++) {
        sample->albedo.raw[c] = sgi_srgb_to_linear(channel_of(base, c)) *
                                (colors ? interpolate(sample, colors->v + c, 4) : 1.0f);
        sample->emission.raw[c] = sgi_srgb_to_linear(channel_of(glow, c));
    }
    sample->double_sided = material->double_sided;
    float alpha = material->base_color[3] * channel_of(base, 3) *
                  (colors ? interpolate(sample, colors->v + 3, 4) : 1.0f);
    return material->alpha_mode != SGI_ALPHA_MASK || alpha >= material->alpha_cutoff;
}

static uint32_t main_joint(const sampler *from, const sgi_body_sample *sample)
{
    const sgi_joint_indices *joints = SGI_VERTICES(from->geometry, from->mesh, joints);
    const sgi_float4 *weights = SGI_VERTICES(from->geometry, from->mesh, weights);
    uint32_t joint = 0;
    float most = 0.0f;
    for (int i = 0; joints && weights && i < 12; i++) {
        uint32_t vertex = sample->triangle.v[i / 4];
        float weight = sample->weights[i / 4] * weights[vertex].v[i % 4];
        if (weight > most) {
            most = weight;
            joint = joints[vertex].v[i % 4];
        }
    }
    return joint;
}

/* `along` is from 0 to 1 through the triangle's area; across it, samples follow the golden ratio.
 */
static sgi_body_sample sample_triangle(const sampler *from, uint32_t triangle, float along,
                                       uint32_t index)
{
    float root = sqrtf(glm_clamp_zo(along)), across = (float)(index * 0x9e3779b9u >> 8) * 0x1p-24f;
    sgi_body_sample sample = {.normal = sgi_unit_or(area_vector(from, triangle), glms_vec3_zero()),
                              .triangle = from->triangles[triangle],
                              .weights = {1.0f - root, root * (1.0f - across), root * across}};
    for (int c = 0; c < 3; c++)
        sample.position.raw[c] = interpolate(&sample, from->positions->v + c, 3);
    sample.joint = main_joint(from, &sample);
    return sample;
}

/* Where the sampling of one submesh has got to. */
typedef struct sample_run {
    uint32_t triangle, end, taken, count;
    double step, before; /* areas: of a sample, and of the triangles that have been passed */
} sample_run;

static sampler sampler_of(const sgi_world *world, const sgi_body *body)
{
    return (sampler){world, body->geometry, body->mesh,
                     SGI_VERTICES(body->geometry, body->mesh, positions),
                     body->geometry->triangles.at + body->mesh->triangles.first};
}

/* It takes its share, by area, of `among` samples on `total`; with that 0, all of them. */
static sample_run start_run(const sampler *from, uint32_t submesh, uint32_t among, double total)
{
    sgi_submesh run = from->geometry->submeshes.at[from->mesh->submeshes.first + submesh];
    double area = area_of(from, run);
    if (!(area > 0.0 && area <= FLT_MAX))
        return (sample_run){0};
    uint32_t count =
        total > 0.0 ? SGI_MAX((uint32_t)(among * area / total), LEAST_SUBMESH_SAMPLES) : among;
    return (sample_run){
        run.first_triangle, run.first_triangle + run.triangle_count, 0, count, area / count, 0.0};
}

static bool next_sample(const sampler *from, sample_run *run, sgi_body_sample *sample)
{
    for (; run->triangle < run->end && run->taken < run->count; run->triangle++) {
        double size = glms_vec3_norm(area_vector(from, run->triangle));
        double at = (run->taken + 0.5) * run->step - run->before;
        if (at < size) {
            *sample = sample_triangle(from, run->triangle, (float)(at / size), run->taken++);
            sample->area = (float)run->step;
            return true;
        }
        run->before += size;
    }
    return false;
}

bool sgi_body_sample_surface(const sgi_world *world, const sgi_body *body, sgi_heap *heap,
                             sgi_body_samples *samples)
{
    const sampler from = sampler_of(world, body);
    double total = area_of(&from, (sgi_submesh){0, body->mesh->triangles.count});
    for (uint32_t s = 0; s < body->mesh->submeshes.count; s++) {
        const sgi_material *material = sgi_world_material(world, body->materials[s]);
        sample_run run = start_run(&from, s, MESH_SAMPLES, total);
        sgi_body_sample sample;
        while (material->alpha_mode != SGI_ALPHA_BLEND && next_sample(&from, &run, &sample)) {
            sample.submesh = s;
            if (paint(&from, material, run.taken, &sample) && !SGI_PUSH(heap, *samples, sample))
                return false;
        }
    }
    return true;
}

float sgi_submesh_solid_share(const sgi_world *world, const sgi_body *body, uint32_t submesh)
{
    const sgi_material *material = sgi_world_material(world, body->materials[submesh]);
    if (material->alpha_mode != SGI_ALPHA_MASK)
        return material->alpha_mode == SGI_ALPHA_OPAQUE;
    const sampler from = sampler_of(world, body);
    sample_run run = start_run(&from, submesh, SHARE_SAMPLES, 0.0);
    sgi_body_sample sample;
    uint32_t solid = 0;
    while (next_sample(&from, &run, &sample))
        solid += paint(&from, material, run.taken, &sample);
    return (float)solid / (float)SGI_MAX(run.taken, 1u);
}
