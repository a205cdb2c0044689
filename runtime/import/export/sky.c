/* glTF has no sky, and Blender's importer makes no world. So a glowing dome stands in for it, with
 * a hole toward each sun. The sky itself is in the extras, for softgi. */
#include "lighting/level/sky.h"
#include "import/export/exporter.h"
#include "import/scene_file/entries.h"

#include <stdio.h>

enum { DOME_ROWS = 32, DOME_COLUMNS = 2 * DOME_ROWS, HOLE_SPLITS = 4, GRADIENT_ROWS = 256 };

/* In radii of the level. A larger dome has smaller holes, but costs shadow maps their precision. */
static const float DOME_RADIUS = 32.0f;
/* Radians: the level as the dome sees it, and the disc that Blender gives a sun. */
static const float HOLE_RADIUS = 1.0f / 32.0f + 0.005f;
/* An 8-bit texture holds this many times its mean without bands. */
static const float TEXTURE_RANGE = 16.0f;

typedef struct dome {
    sgi_exporter *exporter;
    sgi_sky sky;
    sgi_sky_image image; /* the sky's, or a column of it; before its intensity */
    SGI_ARRAY(vec3s) holes;
    vec3s center;
    float radius;
    SGI_ARRAY(vec3s) positions;
    SGI_ARRAY(vec2s) uvs;
} dome;

static int add_pfm(sgi_writer *writer, const sgi_sky_image *image)
{
    char header[32];
    size_t start =
        (size_t)snprintf(header, sizeof header, "PF\n%u %u\n-1\n", image->width, image->height);
    size_t row = (size_t)image->width * 3 * sizeof(float), size = start + row * image->height;
    uint8_t *file = sgi_writer_alloc(writer, size, 1);
    if (!file)
        return 0;
    memcpy(file, header, start);
    for (size_t y = 0; y < image->height; y++)
        memcpy(file + size - (y + 1) * row, image->rgb + y * image->width * 3, row);
    int view = sgi_writer_add_bytes(writer, (sgi_bytes){file, size});
    sgi_free(&writer->heap, file);
    return view;
}

static void describe_sky(const dome *self)
{
    sgi_writer *writer = &self->exporter->writer;
    json_t *keys = json_object();
    sgi_writer_check(writer, sgi_write_sky(&self->sky, keys));
    if (self->sky.type == SGI_SKY_IMAGE)
        sgi_writer_set(writer, keys, "bufferView", json_integer(add_pfm(writer, &self->image)));
    sgi_writer_set(writer, self->exporter->extras, "sky", keys);
}

/* The sky, split at a radiance. */
typedef struct split_sky {
    float peak, mean_below;
    vec3s irradiance_above, toward_above;
} split_sky;

static split_sky split_at(const dome *self, float white)
{
    const sgi_sky_image *image = &self->image;
    split_sky split = {0};
    for (size_t y = 0; y < image->height; y++) {
        float v = ((float)y + 0.5f) / (float)image->height, row_sum = 0.0f;
        float solid_angle =
            2 * SGI_PI * SGI_PI * sinf(v * SGI_PI) / ((float)image->width * (float)image->height);
        for (size_t x = 0; x < image->width; x++) {
            vec3s radiance = sgi_v3(image->rgb + 3 * (y * image->width + x));
            float brightest = glms_vec3_max(radiance);
            split.peak = fmaxf(split.peak, brightest);
            row_sum += fminf(brightest, white);
            if (brightest <= white)
                continue;
            vec3s above = glms_vec3_maxv(glms_vec3_subs(radiance, white), glms_vec3_zero());
            split.irradiance_above = sgi_v3_madd(split.irradiance_above, above, solid_angle);
            split.toward_above = sgi_v3_madd(
                split.toward_above,
                sgi_sky_direction(&self->sky, ((float)x + 0.5f) / (float)image->width, v),
                (brightest - white) * solid_angle);
        }
        split.mean_below += row_sum * solid_angle / (4 * SGI_PI);
    }
    return split;
}

/* The first mean may be mostly a sun's, so it is taken again without. */
static float choose_white(const dome *self)
{
    float white = FLT_MAX;
    for (int pass = 0; pass < 2; pass++) {
        split_sky split = split_at(self, white);
        white = fminf(split.peak, TEXTURE_RANGE * split.mean_below);
    }
    return white;
}

static json_t *stand_in_extras(void)
{
    return json_pack("{sb}", "softgi_stand_in", true);
}

static void add_hole(dome *self, const float light_direction[3])
{
    sgi_writer *writer = &self->exporter->writer;
    sgi_writer_check(
        writer, SGI_PUSH(&writer->heap, self->holes, glms_vec3_negate(sgi_v3(light_direction))));
}

/* What the texture cannot hold becomes a sun. */
static void add_sun(dome *self, float white)
{
    split_sky split = split_at(self, white);
    if (glms_vec3_max(split.irradiance_above) == 0.0f)
        return;
    sgi_light sun = {.struct_size = sizeof sun, .intensity = self->sky.intensity};
    sgi_v3_store(sun.color, split.irradiance_above);
    sgi_v3_store(sun.direction, glms_vec3_negate(sgi_unit_or(split.toward_above, GLMS_YUP)));
    sgi_export_light(self->exporter, "sun of the sky", &sun, stand_in_extras(), true);
    add_hole(self, sun.direction);
}

static void add_holes_for_lights(dome *self)
{
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    sgi_runtime_get_stats(self->exporter->runtime, &stats);
    for (uint32_t i = 0; i < stats.light_slots; i++) {
        sgi_light light = {.struct_size = sizeof light};
        if (sgi_light_get(self->exporter->runtime, i, &light) == SGI_OK &&
            light.type == SGI_LIGHT_DIRECTIONAL && light.intensity > 0.0f)
            add_hole(self, light.direction);
    }
}

static int add_material(const dome *self, float white)
{
    sgi_writer *writer = &self->exporter->writer;
    size_t count = (size_t)self->image.width * self->image.height * 4;
    uint8_t *rgba = sgi_writer_alloc(writer, count, 1);
    for (size_t i = 0; rgba && i < count; i++)
        rgba[i] = i % 4 == 3 ? 255 : sgi_export_srgb(self->image.rgb[i / 4 * 3 + i % 4] / white);
    int image = sgi_writer_add_png(writer, "sky", self->image.width, self->image.height, rgba);
    sgi_free(&writer->heap, rgba);
    return sgi_export_glow(self->exporter, "sky", image, white * self->sky.intensity);
}

/* A part of one of the dome's flat faces. Its corners go clockwise in the image. */
typedef struct patch {
    vec3s corners[4];
    vec2s uvs[4];
} patch;

static void add_patch(dome *self, const patch *whole, int splits)
{
    vec3s middle = glms_vec3_center(glms_vec3_center(whole->corners[0], whole->corners[1]),
                                    glms_vec3_center(whole->corners[2], whole->corners[3]));
    float reach = 0.0f, gap = FLT_MAX;
    for (int i = 0; i < 4; i++)
        reach = fmaxf(reach, glms_vec3_distance(middle, whole->corners[i]));
    for (uint32_t i = 0; i < self->holes.count; i++)
        gap = fminf(gap, glms_vec3_distance(middle, self->holes.at[i]) - HOLE_RADIUS);
    static const int facing_inward[] = {0, 2, 1, 0, 3, 2};
    sgi_writer *writer = &self->exporter->writer;
    for (int i = 0; i < 6 && gap > reach; i++) {
        vec3s position = sgi_v3_madd(self->center, whole->corners[facing_inward[i]], self->radius);
        sgi_writer_check(writer,
                         SGI_PUSH(&writer->heap, self->positions, position) &&
                             SGI_PUSH(&writer->heap, self->uvs, whole->uvs[facing_inward[i]]));
    }
    for (int quarter = 0; quarter < 4 && splits > 0 && fabsf(gap) <= reach; quarter++) {
        patch part;
        for (int i = 0; i < 4; i++) {
            part.corners[i] = i == (quarter + 2) % 4
                                  ? middle
                                  : glms_vec3_center(whole->corners[i], whole->corners[quarter]);
            part.uvs[i] = glms_vec2_lerp(whole->uvs[i], whole->uvs[quarter], 0.5f);
        }
        add_patch(self, &part, splits - 1);
    }
}

static void add_mesh(dome *self, int material)
{
    for (int face = 0; face < DOME_ROWS * DOME_COLUMNS; face++) {
        patch whole;
        for (int i = 0; i < 4; i++) {
            int column = face % DOME_COLUMNS + (i == 1 || i == 2),
                row = face / DOME_COLUMNS + i / 2;
            whole.uvs[i] = (vec2s){{(float)column / DOME_COLUMNS, (float)row / DOME_ROWS}};
            whole.corners[i] = sgi_sky_direction(&self->sky, whole.uvs[i].x, whole.uvs[i].y);
        }
        add_patch(self, &whole, HOLE_SPLITS);
    }
    sgi_writer *writer = &self->exporter->writer;
    uint32_t count = self->positions.count;
    if (count == 0 || writer->result != SGI_OK)
        return;
    int positions = sgi_writer_add_positions(writer, (const float *)self->positions.at, count);
    int uvs = sgi_writer_add_attribute(writer, (const float *)self->uvs.at, count, 2);
    int mesh =
        sgi_writer_add(writer, writer->root, "meshes",
                       json_pack("{ss s[{si s{si si}}]}", "name", "sky", "primitives", "material",
                                 material, "attributes", "POSITION", positions, "TEXCOORD_0", uvs));
    sgi_writer_add_node(
        writer, json_pack("{ss si so}", "name", "sky", "mesh", mesh, "extras", stand_in_extras()));
}

void sgi_export_sky(sgi_exporter *exporter)
{
    vec3s low = glms_vec3_minv(sgi_v3(exporter->bounds.min), sgi_v3(exporter->viewpoints.min));
    vec3s high = glms_vec3_maxv(sgi_v3(exporter->bounds.max), sgi_v3(exporter->viewpoints.max));
    dome self = {.exporter = exporter,
                 .sky.struct_size = sizeof self.sky,
                 .center = glms_vec3_center(low, high),
                 .radius = DOME_RADIUS * glms_vec3_distance(low, high) / 2};
    sgi_sky_get(exporter->runtime, &self.sky, &self.image);
    describe_sky(&self);
    float column[GRADIENT_ROWS][3];
    if (self.sky.type != SGI_SKY_IMAGE) {
        sgi_sky plain = self.sky;
        plain.intensity = 1.0f;
        for (int y = 0; y < GRADIENT_ROWS; y++) {
            vec3s direction = sgi_sky_direction(&plain, 0.0f, ((float)y + 0.5f) / GRADIENT_ROWS);
            sgi_v3_store(column[y], sgi_sky_radiance(&plain, NULL, direction));
        }
        self.image = (sgi_sky_image){1, GRADIENT_ROWS, (const float *)column};
    }
    float white = choose_white(&self);
    if (white * self.sky.intensity == 0.0f)
        return;
    add_sun(&self, white);
    add_holes_for_lights(&self);
    add_mesh(&self, add_material(&self, white));
}
