/* The objects and renderers of a world, as the user has moved and marked them. */
#include "viewer/draft.h"
#include "viewer/world.h"

static sgi_renderer renderer_of(const world *w, uint32_t index)
{
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_level_get_renderer(w->level, index, &renderer);
    return renderer;
}

bool world_is_dynamic(const world *w, uint32_t renderer)
{
    return renderer != SGI_NONE && renderer_of(w, renderer).dynamic;
}

/* NULL if the name does not tell it from the others, as it may not in a level that a program made.
 */
static const char *own_name(const world *w, sgi_kind kind, uint32_t index)
{
    const char *name = sgi_level_name(w->level, kind, index);
    return *name && sgi_level_find(w->level, kind, name) == index ? name : NULL;
}

static bool same_pose(const sgi_object *a, const sgi_object *b)
{
    return glms_vec3_eqv(vec_load(a->position), vec_load(b->position)) &&
           glms_vec3_eqv(vec_load(a->rotation), vec_load(b->rotation)) &&
           glms_vec3_eqv(vec_load(a->scale), vec_load(b->scale));
}

static vec3s offset_in(const json_t *keys)
{
    vec3s offset = {0};
    draft_read_numbers(keys, "offset", offset.raw);
    return offset;
}

static json_t *baked_keys(const world *w, uint32_t renderer)
{
    return draft_entry(w->baked_draft, "renderers",
                       sgi_level_name(w->level, SGI_KIND_RENDERER, renderer));
}

/* `shift` is from where it was baked, in the mesh's space. */
static void shift_renderer(world *w, uint32_t index, vec3s shift)
{
    mat4s transform;
    memcpy(transform.raw, renderer_of(w, index).transform, sizeof transform.raw);
    transform = glms_translate(transform.m33 == 0 ? glms_mat4_identity() : transform, shift);
    sgi_renderer_set_transform(w->runtime, index, (const float *)&transform, NULL);
    w->shifts[index] = shift;
}

void world_move_renderer(world *w, uint32_t index, vec3s by, json_t *changes)
{
    uint32_t owner = renderer_of(w, index).object;
    sgi_object object = {.struct_size = sizeof object};
    if (owner != 0 && sgi_object_get(w->runtime, owner, &object) == SGI_OK) {
        vec_store(object.position, glms_vec3_add(vec_load(object.position), by));
        if (sgi_object_set(w->runtime, owner, &object, NULL) == SGI_OK) {
            draft_put(changes, "objects", own_name(w, SGI_KIND_OBJECT, owner), "position",
                      draft_numbers(object.position, 3));
            return;
        }
    }
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    sgi_renderer_get_pose(w->runtime, index, &pose);
    mat4s to_world;
    memcpy(to_world.raw, pose.world, sizeof pose.world);
    vec3s shift = glms_vec3_add(w->shifts[index], glms_mat4_mulv3(glms_mat4_inv(to_world), by, 0));
    if (!glms_vec3_isvalid(shift))
        return;
    shift_renderer(w, index, shift);
    vec3s offset = glms_vec3_add(offset_in(baked_keys(w, index)), shift);
    draft_put(changes, "renderers", own_name(w, SGI_KIND_RENDERER, index), "offset",
              draft_numbers(offset.raw, 3));
}

static bool show_object(world *w, uint32_t index, const json_t *draft)
{
    const char *name = sgi_level_name(w->level, SGI_KIND_OBJECT, index);
    json_t *keys = draft_entry(draft, "objects", name);
    sgi_object wanted = w->poses[index], shown = wanted;
    sgi_object_get(w->runtime, index, &shown);
    draft_read_numbers(keys, "position", wanted.position);
    draft_read_numbers(keys, "rotation", wanted.rotation);
    draft_read_numbers(keys, "scale", wanted.scale);
    return same_pose(&wanted, &shown) || !own_name(w, SGI_KIND_OBJECT, index) ||
           sgi_object_set(w->runtime, index, &wanted, NULL) == SGI_OK ||
           draft_same(keys, draft_entry(w->baked_draft, "objects", name));
}

static bool show_renderer(world *w, uint32_t index, const json_t *draft)
{
    json_t *keys =
        draft_entry(draft, "renderers", sgi_level_name(w->level, SGI_KIND_RENDERER, index));
    json_t *baked = baked_keys(w, index), *fixed = json_object_get(keys, "static");
    bool dynamic = world_is_dynamic(w, index);
    bool moved = !draft_same(json_object_get(keys, "offset"), json_object_get(baked, "offset"));
    vec3s shift = moved ? glms_vec3_sub(offset_in(keys), offset_in(baked)) : glms_vec3_zero();
    if (dynamic && !glms_vec3_eqv(shift, w->shifts[index]) && own_name(w, SGI_KIND_RENDERER, index))
        shift_renderer(w, index, shift);
    return (dynamic || !moved) && (draft_same(fixed, json_object_get(baked, "static")) ||
                                   (fixed && json_is_true(fixed) != dynamic));
}

void world_show_props(world *w, const json_t *draft)
{
    w->outdated_prop = NULL;
    for (uint32_t i = 1; i < sgi_level_count(w->level, SGI_KIND_OBJECT); i++)
        if (!show_object(w, i, draft))
            w->outdated_prop = sgi_level_name(w->level, SGI_KIND_OBJECT, i);
    for (uint32_t i = 0; i < sgi_level_count(w->level, SGI_KIND_RENDERER); i++)
        if (!show_renderer(w, i, draft))
            w->outdated_prop = sgi_level_name(w->level, SGI_KIND_RENDERER, i);
}
