#include "import/gltf/contents.h"

#include <stdio.h>

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

/* Gives the scene's index, which is 0 for an image that had to be left out. */
static uint32_t read_image(sgi_gltf *gltf, sgi_gltf_item image)
{
    if (!image.json)
        return 0;
    if (gltf->images[image.index])
        return gltf->images[image.index] - 1;
    char place[32];
    snprintf(place, sizeof place, "images[%u]", image.index);
    const char *name = sgi_gltf_text(gltf, image, "name", ""), *path = NULL;
    sgi_bytes bytes;
    if (sgi_gltf_has(image, "uri") ? !sgi_gltf_uri(gltf, image, &bytes, &path)
                                   : !sgi_gltf_view(gltf, image, &bytes))
        return 0;
    uint32_t index = 0;
    const char *model = gltf->model->path;
    sgi_gltf_check(gltf, image,
                   path ? sgi_reader_add_image_file(gltf->reader, model, path, &index, gltf->error)
                        : sgi_reader_add_image(gltf->reader, model, *name ? name : place, bytes,
                                               &index, gltf->error));
    gltf->images[image.index] = index + 1;
    return index;
}

/* A level can store the plain `source` as it is, so that comes before a WebP. */
uint32_t sgi_gltf_read_source(sgi_gltf *gltf, sgi_gltf_item texture)
{
    sgi_gltf_item webp = sgi_gltf_extension(gltf, texture, "EXT_texture_webp");
    if (!sgi_gltf_has(texture, "source") && !sgi_gltf_has(webp, "source"))
        sgi_gltf_warn(gltf, texture, "left out, for want of a PNG, JPEG or WebP image");
    uint32_t image = read_image(gltf, sgi_gltf_follow(gltf, texture, "source", "images"));
    return image ? image : read_image(gltf, sgi_gltf_follow(gltf, webp, "source", "images"));
}

static sgi_wrap read_wrap(sgi_gltf *gltf, sgi_gltf_item sampler, const char *key)
{
    uint32_t wrap = sgi_gltf_integer(gltf, sampler, key, 0);
    return wrap == CLAMP_TO_EDGE     ? SGI_WRAP_CLAMP
           : wrap == MIRRORED_REPEAT ? SGI_WRAP_MIRROR
                                     : SGI_WRAP_REPEAT;
}

/* KHR_texture_transform: scale, then rotate, then offset. */
static void read_transform(sgi_gltf *gltf, sgi_gltf_item transform, float matrix[6])
{
    float scale[2] = {1, 1}, angle = sgi_gltf_number(gltf, transform, "rotation", 0);
    sgi_gltf_numbers(gltf, transform, "scale", scale, 2);
    sgi_gltf_numbers(gltf, transform, "offset", matrix + 4, 2);
    matrix[0] = cosf(angle) * scale[0];
    matrix[1] = 0.0f - sinf(angle) * scale[0];
    matrix[2] = sinf(angle) * scale[1];
    matrix[3] = cosf(angle) * scale[1];
}

/* `second_set` is the one TEXCOORD set besides 0 that the material can use. */
static sgi_texture read_texture(sgi_gltf *gltf, sgi_gltf_item owner, const char *key,
                                uint32_t *second_set)
{
    sgi_gltf_item use = sgi_gltf_child(gltf, owner, key);
    sgi_gltf_item texture = sgi_gltf_follow(gltf, use, "index", "textures");
    sgi_gltf_item transform = sgi_gltf_extension(gltf, use, "KHR_texture_transform");
    uint32_t set =
        sgi_gltf_integer(gltf, transform, "texCoord", sgi_gltf_integer(gltf, use, "texCoord", 0));
    if (!texture.json || !SGI_GLTF_OK(gltf))
        return (sgi_texture){0};
    if (set && *second_set && set != *second_set) {
        sgi_gltf_warn(gltf, owner,
                      "%s is left out: a material can use TEXCOORD_0 and one other set", key);
        return (sgi_texture){0};
    }
    if (set)
        *second_set = set;
    sgi_gltf_item sampler = sgi_gltf_follow(gltf, texture, "sampler", "samplers");
    sgi_texture result = {.image = sgi_gltf_read_source(gltf, texture), .uv_set = set != 0};
    result.wrap_u = read_wrap(gltf, sampler, "wrapS");
    result.wrap_v = read_wrap(gltf, sampler, "wrapT");
    if (sgi_gltf_integer(gltf, sampler, "magFilter", 0) == NEAREST)
        result.filter = SGI_FILTER_NEAREST;
    read_transform(gltf, transform, result.transform);
    return result;
}

static float read_fraction(sgi_gltf *gltf, sgi_gltf_item item, const char *key, float fallback)
{
    return glm_clamp_zo(sgi_gltf_number(gltf, item, key, fallback));
}

static bool leave_out(sgi_gltf *gltf, sgi_gltf_item item, const char *key)
{
    if (sgi_gltf_has(item, key))
        sgi_gltf_warn(gltf, item, "%s is left out", key);
    return sgi_gltf_has(item, key);
}

/* What the index of refraction reflects head on, as a multiple of what glTF's usual 1.5 does. */
static float read_ior(sgi_gltf *gltf, sgi_gltf_item item)
{
    float ior =
        sgi_gltf_number(gltf, sgi_gltf_extension(gltf, item, "KHR_materials_ior"), "ior", 1.5f);
    return glm_pow2(5.0f * (ior - 1.0f) / (fabsf(ior) + 1.0f));
}

static void read_reflectance(sgi_gltf *gltf, sgi_gltf_item item, sgi_material *material,
                             uint32_t *second_set)
{
    sgi_gltf_item pbr = sgi_gltf_child(gltf, item, "pbrMetallicRoughness");
    sgi_gltf_item older = sgi_gltf_extension(gltf, item, "KHR_materials_pbrSpecularGlossiness");
    if (older.json && !pbr.json) { /* taken as a dielectric */
        sgi_gltf_numbers(gltf, older, "diffuseFactor", material->base_color, 4);
        material->base_color_texture = read_texture(gltf, older, "diffuseTexture", second_set);
        leave_out(gltf, older, "specularFactor");
        material->roughness = leave_out(gltf, older, "specularGlossinessTexture")
                                  ? 0.5f
                                  : 1.0f - read_fraction(gltf, older, "glossinessFactor", 1);
    } else {
        sgi_gltf_numbers(gltf, pbr, "baseColorFactor", material->base_color, 4);
        material->metallic = read_fraction(gltf, pbr, "metallicFactor", 1);
        material->roughness = read_fraction(gltf, pbr, "roughnessFactor", 1);
        material->base_color_texture = read_texture(gltf, pbr, "baseColorTexture", second_set);
        material->metallic_roughness_texture =
            read_texture(gltf, pbr, "metallicRoughnessTexture", second_set);
    }
    for (int c = 0; c < 4; c++)
        material->base_color[c] = glm_clamp_zo(material->base_color[c]);

    /* A highlight here has no tint, so the specular colour counts by its brightest channel. */
    sgi_gltf_item specular = sgi_gltf_extension(gltf, item, "KHR_materials_specular");
    vec3s tint = glms_vec3_one();
    sgi_gltf_numbers(gltf, specular, "specularColorFactor", tint.raw, 3);
    material->specular = glm_clamp_zo(read_fraction(gltf, specular, "specularFactor", 1) *
                                      glms_vec3_max(tint) * read_ior(gltf, item));
    if (glms_vec3_min(tint) < glms_vec3_max(tint))
        sgi_gltf_warn(gltf, item, "the hue of specularColorFactor is left out");
    leave_out(gltf, specular, "specularTexture");
    leave_out(gltf, specular, "specularColorTexture");
}

static void read_emission(sgi_gltf *gltf, sgi_gltf_item item, sgi_material *material,
                          uint32_t *second_set)
{
    sgi_gltf_item strength = sgi_gltf_extension(gltf, item, "KHR_materials_emissive_strength");
    sgi_gltf_numbers(gltf, item, "emissiveFactor", material->emission, 3);
    material->emission_texture = read_texture(gltf, item, "emissiveTexture", second_set);
    /* Without the texture that picks out its lamps, the whole surface would glow. */
    bool lost = sgi_gltf_has(item, "emissiveTexture") && !material->emission_texture.image;
    float factor = lost ? 0.0f : sgi_gltf_number(gltf, strength, "emissiveStrength", 1);
    sgi_v3_store(material->emission, glms_vec3_scale(sgi_v3(material->emission), factor));
}

static void read_coverage(sgi_gltf *gltf, sgi_gltf_item item, sgi_material *material)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    material->alpha_mode = (sgi_alpha_mode)sgi_gltf_word(gltf, item, "alphaMode", modes);
    material->alpha_cutoff = fmaxf(sgi_gltf_number(gltf, item, "alphaCutoff", 0.5f), 0.0f);
    material->double_sided = sgi_gltf_flag(gltf, item, "doubleSided");
}

static void read_transmission(sgi_gltf *gltf, sgi_gltf_item item, sgi_material *material,
                              uint32_t *second_set)
{
    sgi_gltf_item glass = sgi_gltf_extension(gltf, item, "KHR_materials_transmission");
    float factor = read_fraction(gltf, glass, "transmissionFactor", 0);
    if (factor == 0.0f)
        return;
    sgi_texture texture = read_texture(gltf, glass, "transmissionTexture", second_set);
    /* Without the texture that picks out its panes, the whole surface would be clear. */
    if (SGI_GLTF_OK(gltf) && (texture.image || !sgi_gltf_has(glass, "transmissionTexture")))
        sgi_gltf_apply_transmission(gltf, item, factor, &texture, material);
}

sgi_gltf_material sgi_gltf_read_material(sgi_gltf *gltf, sgi_gltf_item primitive)
{
    sgi_gltf_item item = sgi_gltf_follow(gltf, primitive, "material", "materials");
    if (!item.json)
        return (sgi_gltf_material){0};
    sgi_gltf_material *known = &gltf->materials[item.index];
    if (known->index)
        return *known;
    sgi_material material = {.struct_size = sizeof material, .base_color = {1, 1, 1, 1}};
    read_reflectance(gltf, item, &material, &known->uv_set);
    read_emission(gltf, item, &material, &known->uv_set);
    read_coverage(gltf, item, &material);
    material.normal_texture = read_texture(gltf, item, "normalTexture", &known->uv_set);
    material.normal_scale =
        sgi_gltf_number(gltf, sgi_gltf_child(gltf, item, "normalTexture"), "scale", 1);
    material.occlusion_texture = read_texture(gltf, item, "occlusionTexture", &known->uv_set);
    material.occlusion_strength =
        read_fraction(gltf, sgi_gltf_child(gltf, item, "occlusionTexture"), "strength", 1);
    material.unlit = sgi_gltf_extension(gltf, item, "KHR_materials_unlit").json != NULL;
    read_transmission(gltf, item, &material, &known->uv_set);

    sgi_model_material entry = {sgi_gltf_text(gltf, item, "name", ""), material, 0};
    if (sgi_gltf_allocated(gltf, SGI_PUSH(&gltf->reader->heap, gltf->model->materials, entry)))
        known->index = gltf->model->materials.count - 1;
    return *known;
}
