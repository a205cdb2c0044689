/* The fountain, the pool and the plants. */
#include "courtyard.h"

#define LEAF_GREEN V3(.10f, .26f, .035f)
#define BLOSSOM V3(.80f, .04f, .28f)

static void build_fountain(glb *g)
{
    static const vec2s step[] = {{{1.85f, 0}}, {{1.85f, .07f}}, {{1.83f, .09f}}, {{1.55f, .09f}}};
    static const vec2s side[] = {{{1.55f, .0f}}, {{1.55f, .5f}}};
    static const vec2s rim[] = {{{1.55f, .5f}}, {{1.63f, .5f}},  {{1.63f, .58f}}, {{1.6f, .6f}},
                                {{1.36f, .6f}}, {{1.33f, .58f}}, {{1.33f, .44f}}};
    static const vec2s stem[] = {{{.3f, .44f}},   {{.28f, .54f}}, {{.16f, .62f}},  {{.11f, .76f}},
                                 {{.15f, .9f}},   {{.12f, 1}},    {{.36f, 1.07f}}, {{.58f, 1.18f}},
                                 {{.68f, 1.32f}}, {{.7f, 1.36f}}, {{.62f, 1.36f}}, {{.6f, 1.31f}}};
    static const vec2s finial[] = {{{.1f, 1.31f}},  {{.05f, 1.42f}}, {{.06f, 1.5f}},
                                   {{.11f, 1.58f}}, {{.1f, 1.67f}},  {{0, 1.8f}}};
    const vec3s centre = {{0, 0, 0}};
    shaper *s = g->shaper;
    s->material = ZELLIGE;
    shape_lathe(s, centre, side, COUNT(side), 8);
    s->material = LIMESTONE;
    shape_lathe(s, centre, step, COUNT(step), 8);
    shape_lathe(s, centre, rim, COUNT(rim), 8);
    shape_lathe(s, centre, stem, COUNT(stem), 24);
    s->material = BRASS;
    shape_lathe(s, centre, finial, COUNT(finial), 24);
    s->material = WATER;
    for (int i = 0; i < 8; i++) {
        vec3s a = glms_vec3_rotate(V3(0, 0, 1), ((float)i + 0.5f) * GLM_PI_4f, V3(0, 1, 0));
        vec3s b = glms_vec3_rotate(a, GLM_PI_4f, V3(0, 1, 0));
        const vec2s pools[] = {{{1.34f, .53f}}, {{.665f, 1.32f}}};
        for (const vec2s *p = pools; p < pools + COUNT(pools); p++)
            shape_quad(s, V3(0, p->y, 0), V3(a.x * p->x, p->y, a.z * p->x),
                       V3(b.x * p->x, p->y, b.z * p->x), V3(0, p->y, 0));
    }
    glb_part(g, "fountain", NULL);
}

/* A long sheet of water between the fountain and the west arcade, nearly level with its kerb. */
static void build_pool(glb *g)
{
    const float west = -6.3f, east = -3.7f, half_width = 1.5f, kerb = 0.16f, top = 0.12f;
    shaper *s = g->shaper;
    s->material = LIMESTONE;
    for (int i = 0; i < 2; i++) {
        float x = i ? east : west - kerb, z = i ? half_width : -half_width - kerb;
        shape_box(s, V3(x, 0, -half_width), V3(x + kerb, top, half_width), 0);
        shape_box(s, V3(west - kerb, 0, z), V3(east + kerb, top, z + kerb), 0);
    }
    s->material = WATER;
    shape_floor(s, west, east, -half_width, half_width, top - 0.03f);
    glb_part(g, "pool", NULL);
}

static vec3s random_direction(int item, int purpose)
{
    float y = 2 * chance(item, purpose) - 1, angle = 2 * GLM_PIf * chance(item, purpose + 1);
    return V3(sqrtf(1 - y * y) * cosf(angle), y, sqrtf(1 - y * y) * sinf(angle));
}

/* Leaves in an ellipsoid. One probe lights a whole plant, so the inner ones are painted darker. */
static void grow(shaper *s, vec3s centre, vec3s radii, int leaves, float length, float blossoms)
{
    s->material = FOLIAGE;
    for (int n = 0; n < leaves; n++) {
        int i = s->count;
        vec3s out = random_direction(i, 10);
        float reach = 0.45f + 0.55f * sqrtf(chance(i, 12));
        vec3s at = glms_vec3_add(centre, glms_vec3_mul(glms_vec3_scale(out, reach), radii));
        vec3s normal = glms_vec3_add(glms_vec3_add(out, V3(0, 0.5f, 0)),
                                     glms_vec3_scale(random_direction(i, 13), 0.7f));
        vec3s along =
            glms_vec3_scale_as(glms_vec3_cross(normal, random_direction(i, 15)), length / 2);
        vec3s across = glms_vec3_scale_as(glms_vec3_cross(normal, along), length * 0.3f);
        s->color = glms_vec3_scale(chance(i, 17) < blossoms * reach ? BLOSSOM : LEAF_GREEN,
                                   reach * reach * (0.6f + 0.6f * chance(i, 18)));
        shape_quad(s, glms_vec3_sub(at, along), glms_vec3_sub(at, across), glms_vec3_add(at, along),
                   glms_vec3_add(at, across));
    }
}

static void build_orange_tree(shaper *s)
{
    const vec3s crown = {{0, 1.95f, 0}};
    const float radius = 0.68f;
    s->material = PAINT;
    s->color = V3(.12f, .08f, .05f);
    shape_tube(s, (vec3s[]){V3(0, .5f, 0), V3(.03f, 1, .02f), V3(-.02f, 1.5f, 0), crown}, 4, 0.04f);
    s->color = glms_vec3_scale(LEAF_GREEN, 0.15f);
    shape_ball(s, crown, 0.55f * radius, 8);
    s->color = V3(.95f, .3f, .01f);
    for (int i = 0; i < 14; i++)
        shape_ball(s,
                   glms_vec3_add(crown, glms_vec3_scale(random_direction(i, 20), 0.93f * radius)),
                   0.048f, 6);
    grow(s, crown, V3(radius, radius * 0.92f, radius), 620, 0.19f, 0);
}

static void plant_trees(glb *g)
{
    static const vec3s places[] = {{{4.6f, 0, -2.7f}}, {{4.6f, 0, 2.7f}}, {{-5.6f, 0, -2.8f}}};
    static const vec2s pot[] = {{{.25f, 0}},   {{.35f, .22f}}, {{.4f, .5f}},  {{.44f, .52f}},
                                {{.44f, .6f}}, {{.37f, .6f}},  {{.36f, .53f}}};
    shaper *s = g->shaper;
    s->material = CLAY;
    shape_lathe(s, glms_vec3_zero(), pot, COUNT(pot), 20);
    s->material = SOIL;
    shape_lathe(s, glms_vec3_zero(), (vec2s[]){{{.36f, .53f}}, {{0, .55f}}}, 2, 20);
    int pot_mesh = glb_mesh(g);
    build_orange_tree(s);
    int tree = glb_mesh(g);
    for (int i = 0; i < COUNT(places); i++) {
        glb_place(g, "pot", pot_mesh, places[i], 0, NULL);
        glb_place(g, "orange tree", tree, places[i], 1.3f * (float)i,
                  "{\"receive_gi\": \"probes\", \"probe_anchor\": [0, 2.9, 0]}");
    }
}

/* It spills over the north eaves, and down between the arches. */
static void plant_bougainvillea(glb *g)
{
    static const struct {
        vec3s centre, radii;
    } clumps[] = {{{{0, 4.62f, .3f}}, {{.95f, .32f, .42f}}},
                  {{{1.2f, 4.55f, .35f}}, {{.7f, .25f, .3f}}},
                  {{{-1.05f, 4.5f, .38f}}, {{.55f, .22f, .25f}}},
                  {{{0, 4, .3f}}, {{.5f, .5f, .26f}}},
                  {{{.05f, 3.35f, .18f}}, {{.25f, .5f, .16f}}}};
    for (int i = 0; i < COUNT(clumps); i++) {
        vec3s r = clumps[i].radii;
        grow(g->shaper, clumps[i].centre, r, (int)(1100 * r.x * r.y), 0.14f, 0.85f);
    }
    int mesh = glb_mesh(g);
    const char *extras = "{\"receive_gi\": \"probes\", \"probe_anchor\": [0, 4, 1]}";
    glb_place(g, "bougainvillea", mesh, V3(1.5f * BAY, 0, -COURT_Z + PIER), SOUTH, extras);
    glb_place(g, "bougainvillea", mesh, V3(-0.5f * BAY, 0, -COURT_Z + PIER), SOUTH, extras);
}

void build_garden(glb *g)
{
    build_fountain(g);
    build_pool(g);
    plant_trees(g);
    plant_bougainvillea(g);
}
