#include "courtyard.h"

#define RELIEF 0.04f   /* by which stonework stands out from a wall */
#define OVERHANG 0.34f /* of the eaves */
#define TILE_WIDTH 0.28f

void build_inner_wall(shaper *s, float x0, float x1, float top, const opening *openings, int count)
{
    s->material = ZELLIGE;
    shape_wall(s, x0, x1, 0, DADO, openings, count);
    s->material = WHITEWASH;
    shape_wall(s, x0, x1, DADO, top, openings, count);
}

void build_voussoirs(shaper *s, opening o, float width, float z, float back)
{
    opening outer = o;
    outer.radius += width;
    float front = z + RELIEF;
    for (int i = 0; i < ARCH_STEPS; i++) {
        s->material = i / 2 % 2 ? BRICK : LIMESTONE;
        shape_soffit(s, o, i, front, back);
        shape_quad(s, arch_point(o, i, front), arch_point(o, i + 1, front),
                   arch_point(outer, i + 1, front), arch_point(outer, i, front));
        shape_curved_quad(s, arch_point(outer, i, front), arch_point(outer, i + 1, front),
                          arch_point(outer, i + 1, z), arch_point(outer, i, z), arch_ray(i),
                          arch_ray(i + 1));
    }
}

void build_surround(shaper *s, opening o, float width)
{
    const float lip = 0.015f; /* the jambs line the opening, so no two faces coincide */
    build_voussoirs(s, o, width, 0, -WALL);
    s->material = LIMESTONE;
    for (int side = -1; side <= 1; side += 2) {
        float inner = o.centre + (float)side * (o.radius - lip);
        float outer = o.centre + (float)side * (o.radius + width + lip);
        shape_box(s, V3(fminf(inner, outer), o.sill, -WALL - lip),
                  V3(fmaxf(inner, outer), o.spring, RELIEF + lip), 0);
    }
    float reach = o.radius + width + 2 * RELIEF;
    if (o.sill > 0)
        shape_box(s, V3(o.centre - reach, o.sill - 0.1f, -WALL - RELIEF),
                  V3(o.centre + reach, o.sill + lip, 3 * RELIEF), lip);
    else
        shape_floor(s, o.centre - o.radius, o.centre + o.radius, -WALL, 0, 0);
}

void build_cornice(shaper *s, float x0, float x1, float height)
{
    vec2s profile[] = {{{0, -.34f}},    {{.05f, -.34f}}, {{.05f, -.27f}},    {{.08f, -.19f}},
                       {{.16f, -.13f}}, {{.27f, -.1f}},  {{OVERHANG, -.1f}}, {{OVERHANG, 0}}};
    for (int i = 0; i < COUNT(profile); i++)
        profile[i].y += height;
    s->material = LIMESTONE;
    shape_moulding(s, x0, x1, profile, COUNT(profile));
}

void build_roof(shaper *s, float x0, float x1, float height, float run, float rise,
                const bool valleys[2])
{
    enum { STEPS = 5 }; /* across a tile */
    const float step = TILE_WIDTH / STEPS, crown = 0.085f, length = run + OVERHANG;
    int first = (int)floorf((x0 - (valleys[0] ? run : 0)) / step + 0.5f);
    int last = (int)floorf((x1 + (valleys[1] ? run : 0)) / step + 0.5f);
    s->material = ROOF;
    for (int i = first; i < last; i++) {
        vec3s foot[2], head[2], normal[2];
        for (int k = 0; k < 2; k++) {
            float x = (float)(i + k) * step;
            float angle = GLM_PIf * (float)((i % STEPS + STEPS) % STEPS + k) / STEPS;
            float start =
                fmaxf(valleys[0] ? x0 + OVERHANG - x : 0, valleys[1] ? x - x1 + OVERHANG : 0);
            float cut = glm_clamp_zo(start / length), y = height + 0.02f + crown * sinf(angle);
            foot[k] = V3(x, y + cut * rise, OVERHANG - cut * length);
            head[k] = V3(x, y + rise, -run);
            normal[k] = V3(-cosf(angle) * crown * GLM_PIf / TILE_WIDTH, 1, rise / length);
        }
        shape_curved_quad(s, foot[0], foot[1], head[1], head[0], normal[0], normal[1]);
        if (foot[0].z == OVERHANG || foot[1].z == OVERHANG)
            shape_quad(s, V3(foot[0].x, height, foot[0].z), V3(foot[1].x, height, foot[1].z),
                       foot[1], foot[0]);
    }
}
