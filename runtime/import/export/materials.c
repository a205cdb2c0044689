#include "format/descriptors.h"
#include "image/decode.h"
#include "import/export/exporter.h"

#include <stdio.h>

/* Adds an entry to a top-level list, unless an equal one is there. */
static int add_once(sgi_exporter *self, const char *list, json_t *entry)
{
    size_t size = json_dumpb(entry, NULL, 0, JSON_COMPACT);
    char *text = sgi_writer_alloc(&self->writer, size + 1, 1);
    const json_t *known = NULL;
    if (text && sgi_writer_check(&self->writer,
                                 size && json_dumpb(entry, text, size, JSON_COMPACT) == size))
        known = json_object_get(self->known, text);
    int index = known ? (int)json_integer_value(known)
                      : sgi_writer_add(&self->writer, self->writer.root, list, json_incref(entry));
    sgi_writer_set(&self->writer, self->known, text, json_integer(index));
    sgi_free(&self->writer.heap, text);
    json_decref(entry);
    return index;
}

static void measure_mean(const sgi_bitmap *bitmap, float mean[3])
{
    const size_t samples = 10007; /* a prime, so that they follow no column */
    for (size_t i = 0; i < samples; i++) {
        uint32_t pixel = bitmap->pixels[(uint64_t)bitmap->width * bitmap->height * i / samples];
        for (int c = 0; c < 3; c++)
            mean[c] += sgi_srgb_to_linear((float)(pixel >> 8 * c & 255) / 255.0f) / (float)samples;
    }
}

/* A file is copied if it is a PNG or a JPEG, which are all that glTF has. */
static int add_image(sgi_exporter *self, uint32_t index, sgi_image image, const sgi_bitmap *bitmap)
{
    const char *name = sgi_level_name(self->level, SGI_KIND_IMAGE, index);
    bool is_file = image.width == 0 && image.size >= 4;
    const char *type = is_file && memcmp(image.data, "\x89PNG", 4) == 0    ? "image/png"
                       : is_file && memcmp(image.data, "\xFF\xD8", 2) == 0 ? "image/jpeg"
                                                                           : NULL;
    if (type)
        return sgi_writer_add_image(&self->writer, name, type, (sgi_bytes){image.data, image.size});
    return sgi_writer_add_png(&self->writer, name, bitmap->width, bitmap->height, bitmap->pixels);
}

/* NULL when memory runs out. It lasts until the next call. */
static sgi_exported_image *find_image(sgi_exporter *self, uint32_t index)
{
    if (index < sgi_level_count(self->level, SGI_KIND_IMAGE))
        return &self->images[index];
    for (uint32_t i = 0; i < self->added_images.count; i++)
        if (self->added_images.at[i].handle == index)
            return &self->added_images.at[i];
    bool listed =
        SGI_PUSH(&self->writer.heap, self->added_images, (sgi_exported_image){.handle = index});
    return sgi_writer_check(&self->writer, listed) ? SGI_END(self->added_images) - 1 : NULL;
}

/* Writes the image on its first use. NULL if it is image 0 or damaged. */
static const sgi_exported_image *export_image(sgi_exporter *self, uint32_t index)
{
    sgi_exported_image *known = index && self->images ? find_image(self, index) : NULL;
    if (known && !known->tried) {
        *known = (sgi_exported_image){.handle = index, .tried = true, .index = -1};
        sgi_image image = {.struct_size = sizeof image};
        sgi_image_get(self->runtime, index, &image);
        sgi_bitmap bitmap = {0};
        sgi_error cause;
        sgi_result result =
            sgi_image_decode_from(self->level, index, &image, &self->writer.heap, &bitmap, &cause);
        if (result == SGI_OK) {
            measure_mean(&bitmap, known->mean);
            known->index = add_image(self, index, image, &bitmap);
            sgi_free(&self->writer.heap, bitmap.pixels);
        } else if (sgi_writer_check(&self->writer, result != SGI_ERROR_MEMORY) &&
                   self->desc.message) {
            sgi_error_prefix(&cause, "a texture is left out of the export");
            self->desc.message(self->desc.user, SGI_SEVERITY_WARNING, cause.message);
        }
    }
    return known && known->index >= 0 ? known : NULL;
}

/* OpenGL's names, which glTF uses. */
enum { NEAREST = 9728, LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987 };

typedef struct gltf_sampler {
    sgi_wrap wrap_u, wrap_v;
    int mag_filter, min_filter;
} gltf_sampler;

/* Mip levels would blend the charts of an atlas into each other. */
static const gltf_sampler LIGHTMAP_SAMPLER = {SGI_WRAP_CLAMP, SGI_WRAP_CLAMP, LINEAR, LINEAR};

static gltf_sampler sampler_of(const sgi_texture *texture)
{
    if (texture->filter == SGI_FILTER_NEAREST)
        return (gltf_sampler){texture->wrap_u, texture->wrap_v, NEAREST, NEAREST};
    return (gltf_sampler){texture->wrap_u, texture->wrap_v, LINEAR, LINEAR_MIPMAP_LINEAR};
}

static json_t *use_image(sgi_exporter *self, int image, int uv_set, gltf_sampler how)
{
    static const int wraps[] = {
        [SGI_WRAP_REPEAT] = 10497, [SGI_WRAP_CLAMP] = 33071, [SGI_WRAP_MIRROR] = 33648};
    int sampler =
        add_once(self, "samplers",
                 json_pack("{si si si si}", "magFilter", how.mag_filter, "minFilter",
                           how.min_filter, "wrapS", wraps[how.wrap_u], "wrapT", wraps[how.wrap_v]));
    int texture =
        add_once(self, "textures", json_pack("{si si}", "source", image, "sampler", sampler));
    return json_pack("{si si}", "index", texture, "texCoord", uv_set);
}

static json_t *use_texture(sgi_exporter *self, int image, const sgi_texture *texture)
{
    json_t *use =
        use_image(self, image, texture->uv_set ? SGI_MATERIAL_UV_SET : 0, sampler_of(texture));
    const float *m = texture->transform;
    if (m[0] != 1 || m[1] != 0 || m[2] != 0 || m[3] != 1 || m[4] != 0 || m[5] != 0) {
        float angle = atan2f(-m[1], m[0]);
        float scale[2] = {hypotf(m[0], m[1]), m[2] * sinf(angle) + m[3] * cosf(angle)};
        sgi_writer_extend(&self->writer, use, "KHR_texture_transform",
                          json_pack("{so so so}", "offset", sgi_json_floats(m + 4, 2), "rotation",
                                    sgi_json_float(angle), "scale", sgi_json_floats(scale, 2)));
    }
    return use;
}

/* Gives the new member of `owner`, or NULL if there is no texture. */
static json_t *set_texture(sgi_exporter *self, json_t *owner, const char *key,
                           const sgi_texture *texture)
{
    const sgi_exported_image *image = export_image(self, texture->image);
    if (!image)
        return NULL;
    sgi_writer_set(&self->writer, owner, key, use_texture(self, image->index, texture));
    return json_object_get(owner, key);
}

/* Gives the file's index of a copy of a sound image, times `tint`. */
static int add_tinted_image(sgi_exporter *self, uint32_t index, vec3s tint)
{
    sgi_writer *writer = &self->writer;
    char key[80];
    snprintf(key, sizeof key, "%u times %a %a %a", index, (double)tint.r, (double)tint.g,
             (double)tint.b);
    if (json_object_get(self->known, key))
        return (int)json_integer_value(json_object_get(self->known, key));
    sgi_image image = {.struct_size = sizeof image};
    sgi_image_get(self->runtime, index, &image);
    sgi_bitmap bitmap = {0};
    if (!sgi_writer_check(writer, sgi_image_decode_from(self->level, index, &image, &writer->heap,
                                                        &bitmap, NULL) == SGI_OK))
        return 0;
    uint8_t tinted[3][256], *bytes = (uint8_t *)bitmap.pixels;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 256; i++)
            tinted[c][i] = sgi_export_srgb(sgi_srgb_to_linear((float)i / 255.0f) * tint.raw[c]);
    for (size_t i = 0; i < (size_t)bitmap.width * bitmap.height * 4; i++)
        bytes[i] = i % 4 == 3 ? 255 : tinted[i % 4][bytes[i]];
    int copy = sgi_writer_add_png(writer, sgi_level_name(self->level, SGI_KIND_IMAGE, index),
                                  bitmap.width, bitmap.height, bytes);
    sgi_free(&writer->heap, bytes);
    sgi_writer_set(writer, self->known, key, json_integer(copy));
    return copy;
}

static void set_radiance(sgi_exporter *self, json_t *entry, vec3s radiance, bool unlit)
{
    radiance = glms_vec3_scale(radiance, self->exposure);
    float strength = fmaxf(glms_vec3_max(radiance), 1.0f);
    vec3s factor = glms_vec3_divs(radiance, strength);
    sgi_writer_set(&self->writer, entry, "emissiveFactor", sgi_json_floats(factor.raw, 3));
    if (strength > 1.0f && !unlit)
        sgi_writer_extend(&self->writer, entry, "KHR_materials_emissive_strength",
                          json_pack("{so}", "emissiveStrength", sgi_json_float(strength)));
}

/* A surface that does not glow gives off what it reflects of its lightmap, which is the one way to
 * have any glTF viewer show that. Blender 3.4 reads a tinted factor with a texture as black, so
 * that factor is grey, and for Blender a tint goes into the texture. */
static void set_emission(sgi_exporter *self, json_t *entry, const sgi_material *material,
                         sgi_shown_lightmap lightmap)
{
    const sgi_texture *texture = &material->emission_texture;
    vec3s radiance = sgi_v3(material->emission);
    float brightest = glms_vec3_max(radiance);
    if (sgi_export_is_for_blender(self) && glms_vec3_min(radiance) < brightest &&
        export_image(self, texture->image)) {
        int image = add_tinted_image(self, texture->image, glms_vec3_divs(radiance, brightest));
        sgi_writer_set(&self->writer, entry, "emissiveTexture", use_texture(self, image, texture));
        radiance = glms_vec3_broadcast(brightest);
    } else if (brightest > 0.0f) {
        set_texture(self, entry, "emissiveTexture", texture);
    } else if (lightmap.white > 0.0f && !material->unlit) {
        float metallic = material->metallic_roughness_texture.image ? 0.0f : material->metallic;
        const sgi_exported_image *image = export_image(self, material->base_color_texture.image);
        radiance = glms_vec3_mul(sgi_v3(material->base_color),
                                 image ? sgi_v3(image->mean) : glms_vec3_one());
        radiance = glms_vec3_broadcast(sgi_luminance(radiance) * (1.0f - metallic) *
                                       lightmap.white / SGI_PI);
        sgi_writer_set(&self->writer, entry, "emissiveTexture",
                       use_image(self, lightmap.image, lightmap.uv_set, LIGHTMAP_SAMPLER));
    }
    set_radiance(self, entry, radiance, material->unlit);
}

int sgi_export_glow(sgi_exporter *exporter, const char *name, int image, float white)
{
    json_t *entry =
        json_pack("{ss s{s[iiii]} so}", "name", name, "pbrMetallicRoughness", "baseColorFactor", 0,
                  0, 0, 1, "emissiveTexture", use_image(exporter, image, 0, LIGHTMAP_SAMPLER));
    set_radiance(exporter, entry, glms_vec3_broadcast(white), false);
    return add_once(exporter, "materials", entry);
}

/* Blender 3.4 reads only the colour. */
static json_t *describe_specular(const sgi_exporter *self, float specular)
{
    return sgi_export_is_for_blender(self)
               ? json_pack("{so}", "specularColorFactor",
                           sgi_json_floats(glms_vec3_broadcast(specular).raw, 3))
               : json_pack("{so}", "specularFactor", sgi_json_float(specular));
}

bool sgi_export_is_textured(const sgi_exporter *exporter, uint32_t renderer, uint32_t submesh)
{
    sgi_material material = {.struct_size = sizeof material};
    sgi_renderer_get_material(exporter->runtime, renderer, submesh, &material);
    bool found = false;
    for (int i = 0; i < SGI_MATERIAL_TEXTURES; i++)
        found |= sgi_material_texture(&material, i)->image != 0;
    return found;
}

int sgi_export_material(sgi_exporter *exporter, uint32_t renderer, uint32_t submesh,
                        bool has_material_uv, sgi_shown_lightmap lightmap)
{
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND"};
    sgi_writer *writer = &exporter->writer;
    sgi_material material = {.struct_size = sizeof material};
    sgi_renderer_get_material(exporter->runtime, renderer, submesh, &material);
    for (int i = 0; i < SGI_MATERIAL_TEXTURES && !has_material_uv; i++)
        sgi_material_texture(&material, i)->uv_set = 0;
    const char *name = sgi_level_name(exporter->level, SGI_KIND_MATERIAL,
                                      sgi_renderer_material(exporter->runtime, renderer, submesh));
    json_t *entry = json_pack("{so ss sb s{so so so}}", "name", sgi_writer_text(writer, name),
                              "alphaMode", alpha_modes[material.alpha_mode], "doubleSided",
                              material.double_sided != 0, "pbrMetallicRoughness", "baseColorFactor",
                              sgi_json_floats(material.base_color, 4), "metallicFactor",
                              sgi_json_float(material.metallic), "roughnessFactor",
                              sgi_json_float(material.roughness));
    json_t *pbr = json_object_get(entry, "pbrMetallicRoughness");
    set_texture(exporter, pbr, "baseColorTexture", &material.base_color_texture);
    set_texture(exporter, pbr, "metallicRoughnessTexture", &material.metallic_roughness_texture);
    json_t *normal = set_texture(exporter, entry, "normalTexture", &material.normal_texture);
    if (normal)
        sgi_writer_set(writer, normal, "scale", sgi_json_float(material.normal_scale));
    json_t *occlusion =
        set_texture(exporter, entry, "occlusionTexture", &material.occlusion_texture);
    if (occlusion)
        sgi_writer_set(writer, occlusion, "strength", sgi_json_float(material.occlusion_strength));
    set_emission(exporter, entry, &material, lightmap);
    if (material.alpha_mode == SGI_ALPHA_MASK)
        sgi_writer_set(writer, entry, "alphaCutoff", sgi_json_float(material.alpha_cutoff));
    if (material.specular < 1.0f && !material.unlit)
        sgi_writer_extend(writer, entry, "KHR_materials_specular",
                          describe_specular(exporter, material.specular));
    if (material.unlit)
        sgi_writer_extend(writer, entry, "KHR_materials_unlit", json_object());
    return add_once(exporter, "materials", entry);
}

int sgi_export_cookie(sgi_exporter *exporter, uint32_t image, sgi_wrap wrap)
{
    const sgi_exported_image *known = export_image(exporter, image);
    json_t *use = known ? use_image(exporter, known->index, 0,
                                    (gltf_sampler){wrap, wrap, LINEAR, LINEAR_MIPMAP_LINEAR})
                        : NULL;
    int texture = use ? (int)json_integer_value(json_object_get(use, "index")) : -1;
    json_decref(use);
    return texture;
}
