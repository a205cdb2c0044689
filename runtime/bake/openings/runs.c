/* Storing each inlet's light at the texels. It is smooth, so a row is cut into runs along which it
 * is nearly linear. Texels whose light all has no inlet are left out. */
#include "bake/openings/estimate.h"
#include "base/boxes.h"
#include "format/opening_rays.h"

enum {
    STRETCH = 256, /* texels of a row that one job stores */
    SPREADS = 4    /* texels over which a buried or free one finds its stand-in */
};

/* A run may be wrong about an inlet by this share of its light, and of the light with no inlet; and
 * by that share of all the light. */
static const float TOLERANCE = 0.025f, LEAST_ERROR = 2e-5f;

typedef struct stored_stretch {
    sgi_range texels;
    const sgi_page *page; /* NULL for the texels after the pages */
    sgi_inlets out;
    bool failed;
} stored_stretch;

typedef struct run_writer {
    sgi_inlet_work *work;
    sgi_inlet_estimator estimator;
    uint32_t *stand_ins; /* one a texel of the pages: a texel that has a patch, or SGI_NONE */
    SGI_ARRAY(stored_stretch) stretches;
    sgi_inlet_light *lights; /* for each worker, two for each texel of a stretch */
} run_writer;

/* Of the neighbours' stand-ins, the one whose light is most like the texel's. */
static uint32_t choose_stand_in(const run_writer *writer, const sgi_page *page, uint32_t x,
                                uint32_t y)
{
    const sgi_texel *texels = writer->work->baking->level->baked.texels.at;
    uint32_t texel = page->first_texel + y * page->width + x, best = SGI_NONE;
    float own = sgi_luminance(sgi_texel_irradiance(texels[texel])), least = INFINITY;
    for (int d = 0; d < SGI_NEIGHBORS; d++) {
        if (x + (uint32_t)SGI_NEIGHBOR_X[d] >= page->width ||
            y + (uint32_t)SGI_NEIGHBOR_Y[d] >= page->height)
            continue;
        uint32_t other = sgi_texel_toward(texel, page, d, 1);
        if (writer->stand_ins[other] == SGI_NONE)
            continue;
        float difference = fabsf(sgi_luminance(sgi_texel_irradiance(texels[other])) - own);
        if (difference < least) {
            least = difference;
            best = writer->stand_ins[other];
        }
    }
    return best;
}

static sgi_result find_stand_ins(run_writer *writer)
{
    sgi_baking *baking = writer->work->baking;
    const sgi_baked *baked = &baking->level->baked;
    uint32_t count = baking->surfels->coverage.texel_count;
    uint32_t *next = SGI_NEW_LARGE(baking, &baking->scratch, uint32_t, count);
    writer->stand_ins = SGI_NEW_LARGE(baking, &baking->scratch, uint32_t, count);
    if (!next || !writer->stand_ins)
        return SGI_OUT_OF_MEMORY(baking->error);
    for (uint32_t texel = 0; texel < count; texel++)
        next[texel] = writer->work->patch_of[texel] == SGI_NONE ? SGI_NONE : texel;
    for (int spread = 0; spread < SPREADS; spread++) {
        memcpy(writer->stand_ins, next, count * sizeof *next);
        for (const sgi_page *page = baked->pages.at; page < SGI_END(baked->pages); page++)
            for (uint32_t i = 0; i < page->width * page->height; i++) {
                uint32_t texel = page->first_texel + i;
                SGI_TRY(sgi_baking_poll(baking, texel));
                if (next[texel] == SGI_NONE && baked->texels.at[texel].color)
                    next[texel] = choose_stand_in(writer, page, i % page->width, i / page->width);
            }
    }
    sgi_free(&baking->scratch, writer->stand_ins);
    writer->stand_ins = next;
    return SGI_OK;
}

/* Each channel has a little of the others, so that every inlet has a share in all three. */
static uint32_t pack_light(vec3s light)
{
    return sgi_cached_pack(glms_vec3_maxv(light, glms_vec3_broadcast(glms_vec3_max(light) / 256)));
}

/* Appends a part for each inlet of either end. */
static bool add_parts(sgi_heap *heap, sgi_inlets *out, const sgi_inlet_light *first,
                      const sgi_inlet_light *last, sgi_range *range)
{
    sgi_inlet_light both = *first;
    sgi_inlet_add_all(&both, last, glms_vec3_one());
    *range = (sgi_range){out->parts.count, both.count};
    for (uint32_t i = 0; i < both.count; i++) {
        uint32_t inlet = both.inlets[i];
        if (!SGI_PUSH(heap, out->parts,
                      (sgi_inlet_part){inlet,
                                       {pack_light(sgi_inlet_get(first, inlet)),
                                        pack_light(sgi_inlet_get(last, inlet))}}))
            return false;
    }
    return true;
}

static bool has_inlets(const sgi_inlet_light *light)
{
    return light->count > 1 || (light->count && light->inlets[0] != SGI_NO_INLET);
}

static bool is_between(const sgi_inlet_light *first, const sgi_inlet_light *last, float t,
                       const sgi_inlet_light *light)
{
    sgi_inlet_light error = *light;
    sgi_inlet_light mixed = {0};
    sgi_inlet_add_all(&mixed, first, glms_vec3_broadcast(1.0f - t));
    sgi_inlet_add_all(&mixed, last, glms_vec3_broadcast(t));
    sgi_inlet_add_all(&error, &mixed, glms_vec3_one());
    float floor = LEAST_ERROR * sgi_luminance(sgi_inlet_total(light));
    float own = sgi_luminance(sgi_inlet_get(light, SGI_NO_INLET));
    for (uint32_t i = 0; i < error.count; i++) {
        uint32_t inlet = error.inlets[i];
        float wanted = sgi_luminance(sgi_inlet_get(light, inlet));
        if (fabsf(sgi_luminance(sgi_inlet_get(&mixed, inlet)) - wanted) >
            TOLERANCE * fmaxf(wanted, own) + floor)
            return false;
    }
    return true;
}

/* The longest of a few lengths that a run from `lights` can have. */
static uint32_t run_length(const sgi_inlet_light *lights, uint32_t most)
{
    uint32_t length = 1;
    while (length < SGI_MIN(most, SGI_MAX_INLET_RUN) && has_inlets(&lights[length]))
        length++;
    for (; length > 2; length -= SGI_MAX(length / 4, 1)) {
        uint32_t last = length - 1, i = 1;
        /* From the middle on, where the error is greatest. */
        for (uint32_t at = last / 2; i < last; i++, at = at + 1 < last ? at + 1 : 1)
            if (!is_between(lights, &lights[last], (float)at / (float)last, &lights[at]))
                break;
        if (i == last)
            break;
    }
    return length;
}

/* The opening that a door may cross this texel's footprint in, or SGI_NONE. */
static uint32_t find_sill(const sgi_gates *gates, const sgi_surfel *surfel, float *z)
{
    const float most_cosine = 0.7f; /* the wall's faces are no part of it */
    float depth = SGI_DOOR_STANDOFF + 2.0f * surfel->size;
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, surfel->origin);
    box = sgi_bounds_grown(&box, depth + surfel->size);
    for (uint32_t cursor = 0, i; (i = sgi_gates_touch(gates, &box, &cursor)) != SGI_NONE;) {
        const sgi_opening *opening = &gates->openings[i];
        vec3s at = sgi_opening_local(opening, surfel->origin);
        *z = at.z;
        if (fabsf(at.x) < opening->half_size[0] + surfel->size &&
            fabsf(at.y) < opening->half_size[1] + surfel->size &&
            fabsf(at.z) < opening->half_size[2] + depth &&
            fabsf(glms_vec3_dot(surfel->face_normal, sgi_v3(opening->axes[2]))) < most_cosine)
            return i;
    }
    return SGI_NONE;
}

/* Finds a side of a wall across the texel's footprint whose light has other inlets than its own. */
static bool find_other_side(const run_writer *writer, const sgi_page *page, uint32_t texel,
                            const sgi_inlet_light *own, sgi_inlet_light *other)
{
    const sgi_inlet_work *work = writer->work;
    for (int d = 0; page && d < SGI_NEIGHBORS; d++) {
        if (!(work->surfels[texel].foreign >> d & 1) ||
            work->patch_of[sgi_texel_toward(texel, page, d, 1)] == SGI_NONE)
            continue;
        sgi_inlet_estimate(&writer->estimator, sgi_texel_toward(texel, page, d, 1), other);
        for (uint32_t i = 0; i < other->count; i++)
            if (other->count != own->count || sgi_inlet_find(own, other->inlets[i]) == own->count)
                return true;
    }
    return false;
}

/* A sill is stored at once, and leaves `light` empty. `other` is that of a wall's other side. */
static bool estimate_texel(const run_writer *writer, stored_stretch *stretch, uint32_t texel,
                           sgi_inlet_light *light, sgi_inlet_light *other)
{
    sgi_baking *baking = writer->work->baking;
    const sgi_surfels *surfels = baking->surfels;
    uint32_t source =
        stretch->page ? texel : surfels->extras.at[texel - surfels->coverage.texel_count].source;
    uint32_t stand_in = source == SGI_NONE ? SGI_NONE : writer->stand_ins[source];
    light->count = other->count = 0;
    if (stand_in == SGI_NONE)
        return true;
    sgi_inlet_estimate(&writer->estimator, stand_in, light);
    const sgi_surfel *surfel = &writer->work->surfels[stand_in];
    sgi_sill sill = {.texel = texel, .size = surfel->size};
    sill.opening = find_sill(baking->gates, surfel, &sill.z);
    if (sill.opening == SGI_NONE) {
        if (!find_other_side(writer, stretch->page, texel, light, other))
            other->count = 0;
        return true;
    }
    bool stored = add_parts(&baking->scratch, &stretch->out, light, light, &sill.parts) &&
                  SGI_PUSH(&baking->scratch, stretch->out.sills, sill);
    light->count = 0;
    return stored;
}

static bool store_stretch(const run_writer *writer, stored_stretch *stretch,
                          sgi_inlet_light *lights)
{
    sgi_heap *heap = &writer->work->baking->scratch;
    sgi_inlet_light *others = lights + STRETCH;
    uint32_t count = stretch->texels.count;
    for (uint32_t i = 0; i < count; i++)
        if (!estimate_texel(writer, stretch, stretch->texels.first + i, &lights[i], &others[i]))
            return false;
    for (uint32_t i = 0, length; i < count; i += length) {
        length = 1;
        if (!has_inlets(&lights[i]) && !others[i].count)
            continue;
        uint32_t most = 1;
        while (i + most < count && most < SGI_MAX_INLET_RUN && !others[i].count &&
               !others[i + most].count)
            most++;
        length = run_length(lights + i, most);
        sgi_inlet_run run = {.texels = {stretch->texels.first + i, length}};
        const sgi_inlet_light *last = others[i].count ? &others[i] : &lights[i + length - 1];
        if (!add_parts(heap, &stretch->out, &lights[i], last, &run.parts) ||
            !SGI_PUSH(heap, stretch->out.runs, run))
            return false;
    }
    return true;
}

static void stretch_job(void *context, uint32_t index, uint32_t worker)
{
    const run_writer *writer = context;
    stored_stretch *stretch = &writer->stretches.at[index];
    stretch->failed =
        !store_stretch(writer, stretch, writer->lights + (size_t)worker * 2 * STRETCH);
}

static bool list_stretches(run_writer *writer, const sgi_page *page, uint32_t first, uint32_t count)
{
    for (uint32_t at = 0; at < count; at += STRETCH)
        if (!SGI_PUSH(&writer->work->baking->scratch, writer->stretches,
                      (stored_stretch){.texels = {first + at, SGI_MIN(count - at, STRETCH)},
                                       .page = page}))
            return false;
    return true;
}

static bool append_stretch(sgi_level *level, const stored_stretch *stretch)
{
    const sgi_inlets *from = &stretch->out;
    sgi_inlets *to = &level->inlets;
    for (uint32_t i = 0; i < from->runs.count; i++)
        from->runs.at[i].parts.first += to->parts.count;
    for (uint32_t i = 0; i < from->sills.count; i++)
        from->sills.at[i].parts.first += to->parts.count;
    return !stretch->failed &&
           SGI_APPEND(&level->heap, to->parts, from->parts.at, from->parts.count) &&
           SGI_APPEND(&level->heap, to->runs, from->runs.at, from->runs.count) &&
           SGI_APPEND(&level->heap, to->sills, from->sills.at, from->sills.count);
}

static int compare_sills(const void *left, const void *right)
{
    const sgi_sill *a = left, *b = right;
    if (a->opening != b->opening)
        return a->opening < b->opening ? -1 : 1;
    return (a->texel > b->texel) - (a->texel < b->texel);
}

sgi_result sgi_inlet_texels_store(sgi_inlet_work *work, float share)
{
    sgi_baking *baking = work->baking;
    sgi_level *level = baking->level;
    run_writer writer = {.work = work,
                         .lights = SGI_NEW(&baking->scratch, sgi_inlet_light,
                                           (size_t)sgi_jobs_workers(baking->jobs) * 2 * STRETCH)};
    SGI_TRY(sgi_inlet_estimator_start(&writer.estimator, work, 0.1f * share));
    SGI_TRY(find_stand_ins(&writer));
    bool ok = writer.lights;
    for (const sgi_page *page = level->baked.pages.at; page < SGI_END(level->baked.pages); page++)
        for (uint32_t y = 0; y < page->height; y++)
            ok = ok &&
                 list_stretches(&writer, page, page->first_texel + y * page->width, page->width);
    if (!ok || !list_stretches(&writer, NULL, baking->surfels->coverage.texel_count,
                               baking->surfels->extras.count))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_baking_run(baking, 0.9f * share, writer.stretches.count, stretch_job, &writer));
    for (uint32_t i = 0; i < writer.stretches.count; i++)
        if (!append_stretch(level, &writer.stretches.at[i]))
            return SGI_OUT_OF_MEMORY(baking->error);
    if (level->inlets.sills.count)
        qsort(level->inlets.sills.at, level->inlets.sills.count, sizeof(sgi_sill), compare_sills);
    return SGI_OK;
}
