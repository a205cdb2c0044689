/* What moves: the doors, two figures, a lantern, and a ball for the user to carry about. */
#include "courtyard.h"

#include <string.h>

#define DOOR_SECONDS 14.0f
#define WALKING_SPEED 0.95f /* metres a second */

enum { DOOR_KEYS = 141, KEYS_PER_STEP = 4, MAX_WALK_KEYS = 512 };

/* From its hinge toward `side` along Z. It is larger than the opening, behind which it shuts. */
static void build_leaf(shaper *s, float side)
{
    const float width = HALL_DOOR.radius + 0.1f,
                height = HALL_DOOR.spring + HALL_DOOR.radius + 0.08f;
    float z0 = fminf(0, side * (width + 0.005f)), z1 = fmaxf(0, side * (width + 0.005f));
    s->material = BLUE_WOOD;
    shape_box(s, V3(0, 0, z0), V3(0.07f, height, z1), 0);
    s->material = IRON;
    for (int strap = 0; strap < 3; strap++) {
        float y = 0.4f + 0.95f * (float)strap;
        shape_box(s, V3(-0.012f, y, z0 + 0.06f), V3(0.082f, y + 0.07f, z1 - 0.06f), 0.006f);
    }
    s->material = BRASS;
    shape_ball(s, V3(-0.04f, 1.15f, side * (width - 0.13f)), 0.045f, 10);
}

/* They stand open for half of the time, and shut for a fifth. */
void build_doors(glb *g)
{
    const float widest = glm_rad(125);
    for (int side = -1; side <= 1; side += 2) {
        build_leaf(g->shaper, (float)side);
        vec3s hinge = V3(COURT_X + WALL + 0.03f, 0, (float)-side * (HALL_DOOR.radius + 0.1f));
        int node = glb_place(g, "door", glb_mesh(g), hinge, 0, NULL);
        float rotations[DOOR_KEYS][4];
        for (int i = 0; i < DOOR_KEYS; i++) {
            float t = (float)i / (DOOR_KEYS - 1);
            float shut = glm_smoothstep(0.45f, 0.62f, t) - glm_smoothstep(0.82f, 1, t);
            versors q = glms_quat((float)side * widest * (1 - shut), 0, 1, 0);
            memcpy(rotations[i], q.raw, sizeof q.raw);
        }
        glb_animate(g, node, "rotation", (const float *)rotations, DOOR_KEYS, DOOR_SECONDS);
    }
}

/* A long robe, from the neck down, in folds that deepen toward the hem. */
static vec3s robe_at(const void *shape, float u, float v)
{
    static const vec3s outline[] = {
        {{.05f, 1.5f, .05f}}, {{.17f, 1.43f, .1f}}, {{.205f, 1.3f, .135f}}, {{.17f, 1.05f, .125f}},
        {{.2f, .8f, .16f}},   {{.235f, .4f, .2f}},  {{.27f, .03f, .25f}}};
    (void)shape;
    vec3s p = spline_at(outline, COUNT(outline), false, v);
    float angle = 2 * GLM_PIf * u, fold = 1 + 0.09f * v * v * sinf(8 * angle + 2 * v);
    return V3(p.x * fold * sinf(angle), p.y, p.z * fold * cosf(angle));
}

/* Facing +Z, with its hands joined in its sleeves. */
static void build_figure(shaper *s, vec3s robe, vec3s hat)
{
    static const vec2s brim[] = {{{0, .03f}},    {{.29f, 0}},     {{.29f, .012f}},
                                 {{.11f, .07f}}, {{.085f, .15f}}, {{0, .17f}}};
    s->material = PAINT;
    s->color = robe;
    shape_surface(s, robe_at, NULL, 40, 12);
    for (int side = -1; side <= 1; side += 2) {
        float x = (float)side;
        const vec3s arm[] = {V3(.11f * x, 1.39f, 0), V3(.215f * x, 1.3f, 0),
                             V3(.225f * x, 1.1f, .04f), V3(.12f * x, 1.04f, .15f),
                             V3(-.02f * x, 1.05f, .17f)};
        shape_tube(s, arm, COUNT(arm), 0.058f);
    }
    s->color = V3(.55f, .33f, .21f);
    shape_ball(s, V3(0, 1.59f, .01f), 0.108f, 16);
    s->color = hat;
    shape_lathe(s, V3(0, 1.62f, 0), brim, COUNT(brim), 20);
}

/* Round a closed path whose points are about evenly spaced, rising and swaying with each step. */
static void walk(glb *g, const char *name, const vec3s *path, int count)
{
    const float stride = 0.55f;
    float length = 0, places[MAX_WALK_KEYS][3], rotations[MAX_WALK_KEYS][4];
    for (int i = 0; i < count; i++)
        length += glms_vec3_distance(path[i], path[(i + 1) % count]);
    int paces = (int)fminf(length / (2 * stride), (MAX_WALK_KEYS - 1.0f) / (2 * KEYS_PER_STEP));
    int keys = paces * 2 * KEYS_PER_STEP + 1;
    for (int i = 0; i < keys; i++) {
        float t = (float)(i % (keys - 1)) / (float)(keys - 1),
              swing = sinf(GLM_PIf * (float)i / KEYS_PER_STEP);
        vec3s at = spline_at(path, count, true, t);
        vec3s ahead = glms_vec3_sub(spline_at(path, count, true, fmodf(t + 0.01f, 1)), at);
        versors q = glms_quat_mul(glms_quat(atan2f(ahead.x, ahead.z) + 0.07f * swing, 0, 1, 0),
                                  glms_quat(0.02f * swing, 0, 0, 1));
        at.y += 0.025f * swing * swing;
        memcpy(places[i], at.raw, sizeof at.raw);
        memcpy(rotations[i], q.raw, sizeof q.raw);
    }
    int node = glb_place(g, name, glb_mesh(g), path[0], 0, NULL);
    glb_animate(g, node, "translation", (const float *)places, keys, length / WALKING_SPEED);
    glb_animate(g, node, "rotation", (const float *)rotations, keys, length / WALKING_SPEED);
}

/* Through the sunny court and the shade of the south arcade, past the sign. */
void build_stroller(glb *g)
{
    static const vec3s path[] = {{{3.3f, 0, .6f}},    {{2.3f, 0, -1.7f}}, {{0, 0, -2.6f}},
                                 {{-2.3f, 0, -1.6f}}, {{-2.9f, 0, .8f}},  {{-2.8f, 0, 3.3f}},
                                 {{-2, 0, 5.5f}},     {{.5f, 0, 5.6f}},   {{3, 0, 5.6f}},
                                 {{5.3f, 0, 5.4f}},   {{5.8f, 0, 3.1f}},  {{5.4f, 0, 1}}};
    build_figure(g->shaper, V3(.82f, .8f, .76f), V3(.7f, .5f, .2f));
    walk(g, "stroller", path, COUNT(path));
}

/* A paper lantern on a cane, in a figure's hands. It has no light: its glow is emission alone. */
static void build_paper_lantern(shaper *s)
{
    const vec3s cane[] = {V3(0, 1.05f, .18f), V3(0, 1.3f, .45f), V3(0, 1.36f, .68f),
                          V3(0, 1.2f, .72f)};
    s->material = OAK;
    shape_tube(s, cane, COUNT(cane), 0.009f);
    s->material = LAMP_PAPER;
    shape_ball(s, V3(0, 1.08f, .72f), 0.125f, 16);
}

/* Along the north arcade, between the coloured cloths, and in and out of the north room. */
void build_visitor(glb *g)
{
    static const vec3s path[] = {{{2.8f, 0, -4.2f}},  {{1.7f, 0, -2.8f}},  {{-.3f, 0, -3.3f}},
                                 {{-2.3f, 0, -3.5f}}, {{-3, 0, -5.5f}},    {{-3.1f, 0, -7.5f}},
                                 {{-3.9f, 0, -9.3f}}, {{-2.2f, 0, -9.7f}}, {{-2.5f, 0, -7.7f}},
                                 {{-2.1f, 0, -5.8f}}, {{0, 0, -5.6f}},     {{2, 0, -5.6f}}};
    build_figure(g->shaper, V3(.78f, .78f, .8f), V3(.5f, .05f, .04f));
    walk(g, "visitor", path, COUNT(path));
    build_paper_lantern(g->shaper);
    walk(g, "carried lantern", path, COUNT(path));
}

void build_ball(glb *g)
{
    g->shaper->material = BRASS;
    shape_ball(g->shaper, V3(0, 0.36f, 0), 0.36f, 40);
    glb_part(g, "ball", NULL);
}
