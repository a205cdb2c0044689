/* Placing a frame's effects for its viewpoint, and leaving out those that it cannot see. Memory
 * follows the counts that were given, never what is in view, so moving the camera allocates
 * nothing. */
#include "render/effects/place.h"

#include "base/error.h"
#include "format/pose.h"

/* A decal's depth, if it gives none, as a share of its smaller side. */
#define DECAL_DEPTH 0.25f
/* Pixels. A larger sprite is all but in the eye, and a smaller one adds nothing. */
#define LARGEST_SPRITE 1e9f
#define SMALLEST_SPRITE 1e-9f

typedef struct placing {
    sgi_pipeline *pipeline;
    const sgi_frame *frame;
    const sgi_viewpoint *viewpoint;
    sgi_image_part last; /* the image that was last looked up */
    uint32_t last_packed;
} placing;

/* ---- What all kinds share ---- */

static sgi_result place_image(placing *at, const sgi_image_part *part, sgi_placed_image *placed,
                              sgi_error *error)
{
    if (part->image && (part->image != at->last.image || part->filter != at->last.filter)) {
        SGI_TRY(sgi_materials_find_image(&at->pipeline->materials, part->image, part->filter,
                                         &at->last_packed, error));
        at->last = *part;
    }
    const float *rect = part->rect;
    bool whole = rect[0] == 0.0f && rect[1] == 0.0f && rect[2] == 0.0f && rect[3] == 0.0f;
    *placed =
        (sgi_placed_image){part->image ? at->last_packed : SGI_NONE,
                           {rect[0], rect[1]},
                           {whole ? 1.0f : rect[2] - rect[0], whole ? 1.0f : rect[3] - rect[1]}};
    return SGI_OK;
}

/* log2 of the texels in a pixel, where the part is drawn at this size in pixels. */
static float lod_of(const placing *at, const sgi_placed_image *image, float width, float height)
{
    if (image->packed == SGI_NONE)
        return 0.0f;
    const sgi_packed_texture *packed = &at->pipeline->materials.textures.at[image->packed];
    float texels = SGI_MAX(fabsf(image->span[0]) * packed->width / width,
                           fabsf(image->span[1]) * packed->height / height);
    return log2f(glm_clamp(texels, 1e-30f, 1e30f));
}

static bool box_about(const sgi_viewpoint *viewpoint, vec2s centre, vec2s reach, sgi_pixel_box *box)
{
    return box_between(viewpoint, glms_vec2_sub(centre, reach), glms_vec2_add(centre, reach), box);
}

static void add_span(sgi_tile_spans *to, uint32_t item, sgi_pixel_box box)
{
    uint32_t span = 0;
    for (int i = 0; i < 2; i++)
        span |= (box.first[i] / (uint32_t)SGI_TILE_SIZE | (box.end[i] - 1u) / SGI_TILE_SIZE << 8)
                << 16 * i;
    to->items.at[to->items.count++] = item;
    to->spans.at[to->spans.count++] = span;
}

static vec3s from_eye(const sgi_viewpoint *viewpoint, const float position[3])
{
    return glms_vec3_sub(sgi_v3(position), sgi_v3(viewpoint->eye));
}

/* ---- Sprites ---- */

/* A sprite's image faces the camera too. It is upside down in a floor or a ceiling, and turned left
 * to right in a wall. */
static void flip_in_mirror(const sgi_viewpoint *viewpoint, sgi_placed_image *image)
{
    int axis = glm_pow2(viewpoint->cut[1]) > 0.5f;
    image->corner[axis] += image->span[axis];
    image->span[axis] = -image->span[axis];
}

static bool place_sprite(const placing *at, const sgi_sprite *sprite, sgi_placed_sprite *placed)
{
    const sgi_viewpoint *viewpoint = at->viewpoint;
    vec3s position = from_eye(viewpoint, sprite->position), seen = sgi_to_view(viewpoint, position);
    if (!(seen.z > viewpoint->near_plane) || sprite->color[3] == 0.0f ||
        glms_vec3_dot(position, sgi_v3(viewpoint->cut)) + viewpoint->cut[3] < 0.0f)
        return false;
    float zoom = 1.0f / sgi_pixel_width(viewpoint, seen.z);
    float width = sprite->size[0] * zoom, height = sprite->size[1] * zoom;
    if (!(SGI_MIN(width, height) > SMALLEST_SPRITE && width + height < LARGEST_SPRITE))
        return false;
    vec2s centre = sgi_to_screen(viewpoint, seen);
    float angle = glm_rad(viewpoint->mirrored ? -sprite->angle : sprite->angle);
    if (viewpoint->mirrored)
        flip_in_mirror(viewpoint, &placed->image);
    float cosine = cosf(angle), sine = sinf(angle);
    vec2s reach = {{0.5f * (fabsf(cosine) * (width + 1.0f) + fabsf(sine) * (height + 1.0f)),
                    0.5f * (fabsf(sine) * (width + 1.0f) + fabsf(cosine) * (height + 1.0f))}};
    if (!box_about(viewpoint, centre, reach, &placed->box))
        return false;
    *placed =
        (sgi_placed_sprite){.position = {position.x, position.y, position.z},
                            .distance = seen.z,
                            .centre = {centre.x, centre.y},
                            .size = {width, height},
                            .cosine = cosine,
                            .sine = sine,
                            .box = placed->box,
                            .image = placed->image,
                            .lod = lod_of(at, &placed->image, width, height),
                            .color = {sprite->color[0], sprite->color[1], sprite->color[2]},
                            .alpha = sprite->color[3],
                            .hardness = sprite->softness > FLT_MIN ? 1.0f / sprite->softness : 0.0f,
                            .mode = sprite->mode,
                            .smooth = sprite->part.filter != SGI_FILTER_NEAREST &&
                                      !(at->frame->disabled & SGI_FEATURE_ANTIALIASING)};
    return true;
}

/* A radix sort by the high 32 bits, which keeps the order of equals. qsort may allocate. */
static void sort_keys(uint64_t *keys, uint64_t *spare, uint32_t count)
{
    for (int shift = 32; shift < 64; shift += 8) {
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(keys[i] >> shift & 255) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[starts[keys[i] >> shift & 255]++] = keys[i];
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
}

/* From front to back. Of two at one distance, the later is in front. */
static void order_sprites(sgi_effects *effects)
{
    uint32_t count = effects->sprites.count;
    uint64_t *keys = effects->sorting.at;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &effects->sprites.at[i].distance, sizeof bits);
        bits ^= bits >> 31 ? UINT32_MAX : 0x80000000u;
        keys[count - 1 - i] = (uint64_t)bits << 32 | i;
    }
    if (count > 1)
        sort_keys(keys, keys + count, count);
    for (uint32_t i = 0; i < count; i++)
        add_span(&effects->sprite_spans, (uint32_t)keys[i],
                 effects->sprites.at[(uint32_t)keys[i]].box);
}

static sgi_result place_sprites(placing *at, sgi_effects *effects, sgi_error *error)
{
    for (uint32_t i = 0; sgi_view_is_radiance(at->frame->view) && i < at->frame->sprite_count;
         i++) {
        const sgi_sprite *sprite = &at->frame->sprites[i];
        sgi_placed_sprite *placed = &effects->sprites.at[effects->sprites.count];
        SGI_TRY(place_image(at, &sprite->part, &placed->image, error));
        effects->sprites.count += place_sprite(at, sprite, placed);
        effects->has_lit_sprites |= sprite->mode == SGI_SPRITE_LIT;
    }
    order_sprites(effects);
    return SGI_OK;
}

/* ---- Decals ---- */

/* `halves` lead from the centre to three sides of a box. */
static bool box_on_screen(const sgi_viewpoint *viewpoint, vec3s centre, const vec3s halves[3],
                          sgi_pixel_box *box)
{
    vec3s seen = sgi_to_view(viewpoint, centre), reach = glms_vec3_zero();
    for (int i = 0; i < 3; i++)
        reach = glms_vec3_add(reach, glms_vec3_abs(sgi_to_view(viewpoint, halves[i])));
    vec3s low = glms_vec3_sub(seen, reach), high = glms_vec3_add(seen, reach);
    if (high.z <= viewpoint->near_plane)
        return false;
    const float ends[2] = {fmaxf(low.z, 1e-6f * high.z), high.z};
    vec2s first = {{FLT_MAX, FLT_MAX}}, last = {{-FLT_MAX, -FLT_MAX}};
    for (int i = 0; i < 2; i++) {
        low.z = high.z = ends[i];
        first = glms_vec2_minv(first, sgi_to_screen(viewpoint, low));
        last = glms_vec2_maxv(last, sgi_to_screen(viewpoint, high));
    }
    return box_between(viewpoint, glms_vec2_subs(first, 1.0f), glms_vec2_adds(last, 1.0f), box);
}

/* As a camera that faces it has them, and then turned. A floor that is level to within rounding
 * counts as level. */
static sgi_camera_axes decal_axes(const sgi_decal *decal)
{
    const float level = 0.9999f;
    vec3s normal = sgi_unit_or(sgi_v3(decal->normal), (vec3s){{0.0f, 1.0f, 0.0f}});
    sgi_camera facing = {.position = {normal.x, normal.y, normal.z}};
    facing.up[2] = fabsf(normal.y) > level ? -normal.y : 0.0f;
    sgi_camera_axes axes = sgi_camera_axes_of(&facing);
    float cosine = cosf(glm_rad(decal->angle)), sine = sinf(glm_rad(decal->angle));
    return (sgi_camera_axes){sgi_v3_madd(glms_vec3_scale(axes.right, cosine), axes.up, sine),
                             sgi_v3_madd(glms_vec3_scale(axes.up, cosine), axes.right, -sine),
                             axes.forward};
}

static bool place_decal(const placing *at, const sgi_decal *decal, sgi_placed_decal *placed,
                        sgi_pixel_box *box)
{
    float width = decal->size[0], height = decal->size[1], smaller = fminf(width, height);
    if (smaller < FLT_MIN / DECAL_DEPTH || decal->color[3] == 0.0f)
        return false;
    float depth = decal->depth >= FLT_MIN ? decal->depth : DECAL_DEPTH * smaller;
    sgi_camera_axes axes = decal_axes(decal);
    vec3s position = from_eye(at->viewpoint, decal->position), reach = glms_vec3_zero();
    const vec3s halves[3] = {glms_vec3_scale(axes.right, 0.5f * width),
                             glms_vec3_scale(axes.up, 0.5f * height),
                             glms_vec3_scale(axes.forward, -depth)};
    if (!box_on_screen(at->viewpoint, position, halves, box))
        return false;
    sgi_decal_box whole;
    memcpy(whole.centre, decal->position, sizeof whole.centre);
    for (int i = 0; i < 3; i++) {
        sgi_v3_store(whole.halves[i], halves[i]);
        reach = glms_vec3_add(reach, glms_vec3_abs(halves[i]));
    }
    placed->walls = sgi_walls_of(&at->pipeline->effects.walls,
                                 sgi_raster_scene_draws(at->pipeline->scene), &whole);
    sgi_v3_store(placed->bounds.min, glms_vec3_sub(position, reach));
    sgi_v3_store(placed->bounds.max, glms_vec3_add(position, reach));
    sgi_v3_store(placed->position, position);
    sgi_v3_store(placed->normal, glms_vec3_negate(axes.forward));
    sgi_v3_store(placed->across, glms_vec3_divs(axes.right, width));
    sgi_v3_store(placed->down, glms_vec3_divs(axes.up, -height));
    placed->per_depth = 1.0f / depth;
    placed->lod =
        lod_of(at, &placed->image, width * at->viewpoint->focal, height * at->viewpoint->focal);
    placed->given = decal;
    return true;
}

static sgi_result place_decals(placing *at, sgi_effects *effects, sgi_error *error)
{
    for (uint32_t i = 0; i < at->frame->decal_count; i++) {
        const sgi_decal *decal = &at->frame->decals[i];
        sgi_placed_decal *placed = &effects->decals.at[effects->decals.count];
        sgi_pixel_box box;
        SGI_TRY(place_image(at, &decal->part, &placed->image, error));
        if (place_decal(at, decal, placed, &box))
            add_span(&effects->decal_spans, effects->decals.count++, box);
    }
    return SGI_OK;
}

/* ---- Overlays ---- */

static sgi_result place_overlays(placing *at, sgi_effects *effects, sgi_error *error)
{
    for (uint32_t i = 0; i < at->frame->overlay_count; i++) {
        const sgi_overlay *overlay = &at->frame->overlays[i];
        sgi_placed_overlay *placed = &effects->overlays.at[effects->overlays.count];
        SGI_TRY(place_image(at, &overlay->part, &placed->image, error));
        vec2s corner = {{overlay->position[0], overlay->position[1]}};
        vec2s size = {{overlay->size[0], overlay->size[1]}};
        if (overlay->color[3] == 0.0f ||
            !box_between(at->viewpoint, corner, glms_vec2_add(corner, size), &placed->box))
            continue;
        placed->lod = lod_of(at, &placed->image, size.x, size.y);
        placed->given = overlay;
        store_for_target(placed->color, overlay->color, at->frame);
        effects->overlays.count++;
    }
    return SGI_OK;
}

/* ---- All of them ---- */

/* Spans are read a whole vector at a time. */
static bool empty_spans(sgi_tile_spans *spans, sgi_heap *heap, uint32_t room)
{
    spans->items.count = spans->spans.count = 0;
    return !room || (SGI_RESERVE(heap, spans->items, room) &&
                     SGI_RESERVE(heap, spans->spans, room + SGI_WIDEST_VECTOR));
}

static bool empty_effects(sgi_pipeline *pipeline, const sgi_frame *frame)
{
    sgi_heap *heap = &pipeline->heap;
    sgi_effects *effects = &pipeline->effects;
    effects->sprites.count = effects->decals.count = 0;
    effects->lines.count = effects->overlays.count = 0;
    effects->has_lit_sprites = false;
    for (uint32_t i = 0; i < sgi_jobs_workers(pipeline->jobs); i++) {
        sgi_tile_effects *of_tile = &pipeline->workers[i].effects;
        if (!SGI_RESERVE(heap, of_tile->sprites, frame->sprite_count) ||
            !SGI_RESERVE(heap, of_tile->decals, frame->decal_count))
            return false;
    }
    return SGI_RESERVE(heap, effects->sprites, frame->sprite_count) &&
           SGI_RESERVE(heap, effects->sorting, 2 * (size_t)frame->sprite_count) &&
           SGI_RESERVE(heap, effects->decals, frame->decal_count) &&
           SGI_RESERVE(heap, effects->lines, frame->line_count) &&
           SGI_RESERVE(heap, effects->overlays, frame->overlay_count) &&
           SGI_RESERVE(heap, effects->held_lamps, pipeline->lamps.ranges.count) &&
           SGI_RESERVE(heap, effects->held_list, pipeline->lamps.ranges.count) &&
           sgi_wall_cache_begin(&effects->walls, heap, sgi_raster_scene_draws(pipeline->scene),
                                frame->decal_count) &&
           empty_spans(&effects->sprite_spans, heap, frame->sprite_count) &&
           empty_spans(&effects->decal_spans, heap, frame->decal_count);
}

sgi_result sgi_effects_place(sgi_pipeline *pipeline, const sgi_frame *frame,
                             const sgi_viewpoint *viewpoint, sgi_error *error)
{
    placing at = {.pipeline = pipeline, .frame = frame, .viewpoint = viewpoint};
    if (!empty_effects(pipeline, frame))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(place_sprites(&at, &pipeline->effects, error));
    SGI_TRY(place_decals(&at, &pipeline->effects, error));
    SGI_TRY(sgi_place_lines(pipeline, frame, viewpoint, error));
    return place_overlays(&at, &pipeline->effects, error);
}
