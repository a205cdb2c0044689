/* The lanterns, whose lights are in the scene file, and the neon sign. */
#include "courtyard.h"

#define LANTERN \
    "{\"receive_gi\": \"probes\", \"cast_shadows\": false, \"emission_mode\": \"baked\"}"

/* About its flame, with a chain that reaches `hook` above it. */
static void build_lantern(shaper *s, float hook)
{
    static const vec2s glass[] = {{{.085f, -.15f}}, {{.135f, .13f}}};
    static const vec2s foot[] = {{{0, -.25f}}, {{.03f, -.19f}}, {{.105f, -.17f}}, {{.1f, -.145f}}};
    const vec2s cap[] = {{{.13f, .125f}}, {{.175f, .13f}}, {{.07f, .24f}},
                         {{.03f, .32f}},  {{.011f, .34f}}, {{.011f, hook}}};
    const vec3s centre = {{0, 0, 0}};
    s->material = LAMP_GLASS;
    shape_lathe(s, centre, glass, COUNT(glass), 6);
    s->material = IRON;
    shape_lathe(s, centre, foot, COUNT(foot), 6);
    shape_lathe(s, centre, cap, COUNT(cap), 6);
    for (int i = 0; i < 6; i++) {
        vec3s ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = glms_vec3_rotate(V3(0, glass[k].y, glass[k].x),
                                       ((float)i + 0.5f) * GLM_PIf / 3, V3(0, 1, 0));
        shape_tube(s, ends, 2, 0.011f);
    }
}

static void hang_lanterns(glb *g)
{
    static const vec2s bays[] = {{{-3, -2}}, {{1, -2}}, {{-3, 2}}, {{-1, 2}}, {{1, 2}}};
    const float flame = 2.75f;
    build_lantern(g->shaper, SPRING + BAY / 2 - flame);
    int mesh = glb_mesh(g);
    for (int i = 0; i < COUNT(bays); i++)
        glb_place(g, "lantern", mesh, V3(bays[i].x * BAY, flame, bays[i].y * BAY), 0, LANTERN);

    const vec3s bracket[] = {V3(.5f, .1f, 0), V3(.36f, .42f, 0), V3(.12f, .52f, 0), V3(0, .42f, 0)};
    build_lantern(g->shaper, 0.44f);
    shape_tube(g->shaper, bracket, COUNT(bracket), 0.016f);
    mesh = glb_mesh(g);
    for (int side = -1; side <= 1; side += 2)
        glb_place(g, "door lantern", mesh, V3(COURT_X - 0.5f, flame, (float)side * 2), 0, LANTERN);
}

/* The strokes of "softgi", in x-heights. */
static void build_sign(glb *g)
{
    static const struct {
        int count;
        vec2s points[9];
    } strokes[] = {
        {7,
         {{{.6f, .88f}},
          {{.3f, 1}},
          {{.05f, .76f}},
          {{.32f, .5f}},
          {{.6f, .25f}},
          {{.32f, 0}},
          {{0, .14f}}}},
        {9,
         {{{1.35f, 1}},
          {{1.03f, .85f}},
          {{.92f, .5f}},
          {{1.03f, .15f}},
          {{1.35f, 0}},
          {{1.67f, .15f}},
          {{1.78f, .5f}},
          {{1.67f, .85f}},
          {{1.35f, 1}}}},
        {5, {{{2.25f, 0}}, {{2.25f, .7f}}, {{2.26f, 1.3f}}, {{2.42f, 1.58f}}, {{2.68f, 1.58f}}}},
        {2, {{{2, 1}}, {{3.3f, 1}}}},
        {5, {{{2.92f, 1.35f}}, {{2.92f, .8f}}, {{2.93f, .25f}}, {{3.08f, .02f}}, {{3.32f, .04f}}}},
        {7,
         {{{4.4f, .75f}},
          {{4.05f, 1}},
          {{3.7f, .85f}},
          {{3.6f, .5f}},
          {{3.7f, .15f}},
          {{4.05f, 0}},
          {{4.4f, .25f}}}},
        {6,
         {{{4.42f, 1}},
          {{4.42f, .4f}},
          {{4.41f, -.15f}},
          {{4.25f, -.48f}},
          {{3.95f, -.53f}},
          {{3.68f, -.4f}}}},
        {2, {{{4.85f, 0}}, {{4.85f, 1}}}},
        {2, {{{4.85f, 1.3f}}, {{4.85f, 1.46f}}}}};
    const float height = 0.37f, middle = 2.43f;
    shaper *s = g->shaper;
    s->material = NEON;
    for (int i = 0; i < COUNT(strokes); i++) {
        vec3s points[COUNT(strokes[0].points)];
        for (int k = 0; k < strokes[i].count; k++)
            points[k] =
                V3((strokes[i].points[k].x - middle) * height, strokes[i].points[k].y * height, 0);
        shape_tube(s, points, strokes[i].count, 0.028f);
    }
    glb_place(g, "sign", glb_mesh(g), V3(COURT_X - 0.2f, 2, 2 * BAY), WEST, PROBE_LIT);
    s->material = IRON;
    shape_box(s, V3(-1.06f, -.34f, -.01f), V3(1.06f, .74f, .1f), 0.01f);
    glb_place(g, "signboard", glb_mesh(g), V3(COURT_X, 2, 2 * BAY), WEST, NULL);
}

void build_lamps(glb *g)
{
    hang_lanterns(g);
    build_sign(g);
}
