#include "import/live_edit/changes.h"

/* Makes a change, and turns it into the one that undoes it, where there is one. */
static sgi_result apply_and_invert(sgi_runtime *runtime, sgi_change *change, sgi_error *error)
{
    const sgi_change wanted = *change;
    uint32_t index = change->index;
    switch (change->kind) {
    case SGI_CHANGE_SETTINGS:
        sgi_settings_get(runtime, &change->settings);
        return sgi_settings_set(runtime, &wanted.settings, error);
    case SGI_CHANGE_LIGHT:
        sgi_light_get(runtime, index, &change->light);
        return sgi_light_set(runtime, index, &wanted.light, error);
    case SGI_CHANGE_NEW_LIGHT:
        return sgi_light_add(runtime, &wanted.light, &change->index, error);
    case SGI_CHANGE_OBJECT:
        sgi_object_get(runtime, index, &change->object);
        return sgi_object_set(runtime, index, &wanted.object, error);
    case SGI_CHANGE_SKY:
        return sgi_sky_set(runtime, &wanted.sky, wanted.image.rgb ? &wanted.image : NULL, error);
    case SGI_CHANGE_REMOVE_LIGHT:
        return sgi_light_remove(runtime, index, error);
    case SGI_CHANGE_BASE_COLOR:
        return sgi_renderer_set_base_color(runtime, index, wanted.color, error);
    case SGI_CHANGE_EMISSION:
        return sgi_renderer_set_emission(runtime, index, wanted.color, error);
    case SGI_CHANGE_FLAG:
        return sgi_renderer_set_flags(runtime, index, wanted.flag, wanted.on, error);
    default:
        return sgi_renderer_set_probe_mode(runtime, index, wanted.renderer.probe_mode,
                                           wanted.renderer.has_anchor ? wanted.renderer.anchor
                                                                      : NULL,
                                           &wanted.renderer.custom_sh, error);
    }
}

static void undo(sgi_runtime *runtime, sgi_change *changes, uint32_t count)
{
    for (sgi_change *change = changes; change < changes + count; change++) {
        if (change->kind == SGI_CHANGE_NEW_LIGHT)
            sgi_light_remove(runtime, change->index, NULL);
        else if (change->kind < SGI_CHANGE_SKY)
            apply_and_invert(runtime, change, NULL);
    }
}

/* What can be undone comes first, then the sky, and then what cannot fail. */
static int stage_of(const sgi_change *change)
{
    return (change->kind >= SGI_CHANGE_SKY) + (change->kind > SGI_CHANGE_SKY);
}

sgi_result sgi_changes_apply(sgi_runtime *runtime, sgi_change *changes, uint32_t count,
                             sgi_error *error)
{
    for (int stage = 0; stage < 3; stage++) {
        for (uint32_t i = 0; i < count; i++) {
            sgi_result result = stage_of(&changes[i]) == stage
                                    ? apply_and_invert(runtime, &changes[i], error)
                                    : SGI_OK;
            if (result != SGI_OK) {
                undo(runtime, changes, stage == 0 ? i : count);
                return sgi_blame(changes[i].where, result, error);
            }
        }
    }
    return SGI_OK;
}
