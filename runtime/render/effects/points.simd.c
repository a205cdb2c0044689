/* Light at single points, once a frame: at the centre of each sprite, and at the eye for the held
 * meshes, whose own places may be inside a wall or beyond it. */
#include "base/lanes_cookie.h"
#include "base/lanes_punctual.h"
#include "render/effects/fog.h"
#include "render/shading/submesh.h"
#include "render/shadow_maps/visibility.h"
#include "shaders_c/mixed.h"

enum { SPRITES_A_JOB = 256 };

/* The mean, over a ball, of the cosine to a lamp. */
#define BALL_COSINE 0.25f

/* Shadows at the eye are as fine as they would be this many times as far away as the held meshes
 * reach: about a centimetre for a rifle. */
#define HELD_SHADOW_DISTANCE 4.0f

/* `baked` is the probe's four channels. */
static vfloat lamp_visibility(const sgi_pipeline *pipeline, sgi_shadow_reader *reader,
                              const sgi_lamp *lamp, vvec3 position, vvec3 toward,
                              const vfloat baked[4], vint active)
{
    vfloat masked = lamp->channel == SGI_NONE ? vsplat(1.0f) : baked[lamp->channel];
    if (!lamp->has_map)
        return masked;
    const sgi_lamps *lamps = &pipeline->lamps;
    vfloat fade = shadow_fade(vdot3(position, position), lamps->fade_scale, lamps->fade_offset);
    active &= fade < 1.0f;
    shadow_receiver receiver = {position, toward, .height = vsplat(SHADOW_NO_FACE)};
    vfloat mapped = lamp->crowded
                        ? cube_visibility(reader, lamp->light, &receiver, active).visibility
                        : shadow_map_visibility(reader, lamp->light, &receiver, active);
    return lamp->distance_shadowmask ? distance_shadowmask_visibility(mapped, masked, fade)
                                     : shadowmask_visibility(mapped, masked, fade);
}

/* ---- Sprites ---- */

/* Some sprites, one in each lane. Spare lanes repeat the last. */
typedef struct sprite_lanes {
    vvec3 position;
    vfloat width; /* metres */
    vvec3 light;  /* what multiplies the colour */
    vfloat baked[4];
    vint lit;
} sprite_lanes;

static sprite_lanes read_sprites(const sgi_pipeline *pipeline, const sgi_placed_sprite *sprites,
                                 uint32_t count, uint32_t *cell)
{
    float position[3][LANES], light[3][LANES], baked[4][LANES], width[LANES];
    int32_t lit[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const sgi_placed_sprite *sprite = &sprites[SGI_MIN(lane, count - 1)];
        sgi_shader_probe probe = {.sh.a = {{[3] = 1.0f}, {[3] = 1.0f}, {[3] = 1.0f}}};
        lit[lane] = -(lane < count && sprite->mode == SGI_SPRITE_LIT);
        if (lit[lane])
            sgi_shader_probe_at(
                pipeline, glms_vec3_add(sgi_v3(sprite->position), sgi_v3(pipeline->viewpoint.eye)),
                cell, &probe);
        for (int i = 0; i < 3; i++) {
            position[i][lane] = sprite->position[i];
            /* Over all directions, zz has a mean of a third and the other terms of none. */
            light[i][lane] = SGI_MAX(probe.sh.a[i][3] + probe.sh.b[i][2] / 3.0f, 0.0f);
        }
        width[lane] = SGI_MAX(sprite->size[0], sprite->size[1]) / pipeline->viewpoint.focal *
                      (pipeline->viewpoint.orthographic ? 1.0f : sprite->distance);
        for (int i = 0; i < 4; i++)
            baked[i][lane] = probe.occlusion[i];
    }
    return (sprite_lanes){{vload(position[0]), vload(position[1]), vload(position[2])},
                          vload(width),
                          {vload(light[0]), vload(light[1]), vload(light[2])},
                          {vload(baked[0]), vload(baked[1]), vload(baked[2]), vload(baked[3])},
                          vload_int(lit)};
}

static void add_lamps(const sgi_pipeline *pipeline, sgi_shadow_reader *reader, sprite_lanes *to)
{
    for (const sgi_lamp *lamp = pipeline->lamps.all.at; lamp < SGI_END(pipeline->lamps.all);
         lamp++) {
        vvec3 offset = vsub3(to->position, vsplat3(lamp->centre));
        if (!vany(to->lit & (vdot3(offset, offset) / lamp->radius < lamp->radius)))
            continue;
        vincident incident = punctual_incident(&lamp->punctual, to->position);
        vint active = to->lit & (incident.attenuation > 0.0f);
        vfloat amount = incident.attenuation * lamp_visibility(pipeline, reader, lamp, to->position,
                                                               incident.toward, to->baked, active);
        vvec3 power = vsplat3(lamp->punctual.power);
        if (lamp->punctual.cookie)
            power = vmul3(power, cookie_tint(&lamp->punctual, to->position, to->width));
        to->light = vmadd3(to->light, power, vkeep(active, amount * (BALL_COSINE / SGI_PI)));
    }
}

static void light_sprites(void *context, uint32_t job, uint32_t worker)
{
    const sgi_pipeline *pipeline = context;
    uint32_t end = SGI_MIN((job + 1) * SPRITES_A_JOB, pipeline->effects.sprites.count), cell = 0;
    for (uint32_t first = job * SPRITES_A_JOB; first < end; first += LANES) {
        sgi_placed_sprite *sprites = pipeline->effects.sprites.at + first;
        uint32_t count = SGI_MIN(end - first, (uint32_t)LANES);
        sprite_lanes lanes = read_sprites(pipeline, sprites, count, &cell);
        if (vany(lanes.lit))
            add_lamps(pipeline, pipeline->workers[worker].shadows, &lanes);
        vfloat clear = has_fog(pipeline) ? fog_to_point(pipeline, lanes.position) : vsplat(1.0f);
        const vfloat scales[3] = {lanes.light.x * clear, lanes.light.y * clear,
                                  lanes.light.z * clear};
        for (uint32_t lane = 0; lane < count; lane++) {
            float foggy = sprites[lane].mode == SGI_SPRITE_ADDITIVE ? 0.0f : 1.0f - clear[lane];
            for (int c = 0; c < 3; c++) {
                sprites[lane].color[c] *= scales[c][lane];
                sprites[lane].haze[c] = pipeline->frame.fog.color[c] * foggy;
            }
        }
    }
}

/* ---- Held meshes ---- */

static float held_reach(const sgi_pipeline *pipeline)
{
    return sgi_raster_held_reach(sgi_raster_scene_draws(pipeline->scene), &pipeline->viewpoint);
}

static void find_held_lamps(void *context, uint32_t job, uint32_t worker)
{
    (void)job;
    sgi_pipeline *pipeline = context;
    sgi_effects *effects = &pipeline->effects;
    float reach = held_reach(pipeline);
    sgi_shader_probe probe;
    sgi_shader_probe_at(pipeline, sgi_v3(pipeline->viewpoint.eye), NULL, &probe);
    const vfloat baked[4] = {vsplat(probe.occlusion[0]), vsplat(probe.occlusion[1]),
                             vsplat(probe.occlusion[2]), vsplat(probe.occlusion[3])};
    const vvec3 eye = vgrey3(vsplat(0.0f));
    for (const sgi_lamp *lamp = pipeline->lamps.all.at; lamp < SGI_END(pipeline->lamps.all);
         lamp++) {
        if (glms_vec3_norm(sgi_v3(lamp->centre)) - reach >= lamp->radius)
            continue;
        float visibility = lamp_visibility(pipeline, pipeline->workers[worker].shadows, lamp, eye,
                                           punctual_incident(&lamp->punctual, eye).toward, baked,
                                           vlane_index() == 0)[0];
        if (!(visibility > 0.0f))
            continue;
        sgi_lamp *dimmed = &effects->held_lamps.at[effects->held_lamps.count++];
        *dimmed = (sgi_lamp){.light = lamp->light, .channel = SGI_NONE, .punctual = lamp->punctual};
        glm_vec3_scale(dimmed->punctual.power, visibility, dimmed->punctual.power);
        effects->held_list.at[effects->held_list.count++] = (sgi_culled_lamp){.lamp = dimmed};
    }
}

void SGI_KERNEL(sgi_light_effects)(sgi_pipeline *pipeline)
{
    sgi_effects *effects = &pipeline->effects;
    if (effects->sprites.count && (effects->has_lit_sprites || has_fog(pipeline)))
        sgi_jobs_run(pipeline->jobs, (effects->sprites.count - 1) / SPRITES_A_JOB + 1,
                     light_sprites, pipeline);
    effects->held_lamps.count = effects->held_list.count = 0;
    float distance = HELD_SHADOW_DISTANCE * held_reach(pipeline);
    if (distance == 0.0f)
        return;
    sgi_shadows_set_sight(pipeline->shadows,
                          glms_vec3_scale(sgi_v3(pipeline->viewpoint.forward), distance).raw);
    sgi_jobs_run(pipeline->jobs, 1, find_held_lamps, pipeline);
    sgi_shadows_set_sight(pipeline->shadows, NULL);
}
