/* Cloth, rugs, benches and jars. */
#include "courtyard.h"

typedef struct drape {
    float width, top, foot;
    float folds, depth; /* how many, and how deep at the foot */
} drape;

static vec3s drape_at(const void *shape, float u, float v)
{
    const drape *d = shape;
    float phase = 2 * GLM_PIf * d->folds * u + 1.1f * sinf(9 * u + 2 * v + d->width);
    float fold = d->depth * (0.35f + 0.65f * v) * sinf(phase);
    float waist = 1 - 0.05f * sinf(GLM_PIf * v * 0.8f);
    return V3((u - 0.5f) * d->width * waist, glm_lerp(d->top, d->foot, v) + 0.2f * v * fold, fold);
}

static void hang(glb *g, material_id cloth, vec3s at, int facing, drape d, float rod)
{
    shaper *s = g->shaper;
    s->material = cloth;
    shape_surface(s, drape_at, &d, (int)d.folds * 7, 5);
    glb_place(g, material_of(cloth)->name, glb_mesh(g), at, (float)facing, NULL);
    s->material = IRON;
    shape_tube(s, (vec3s[]){V3(-rod / 2, d.top, 0), V3(rod / 2, d.top, 0)}, 2, 0.03f);
    glb_place(g, "rod", glb_mesh(g), at, (float)facing, PROBE_LIT);
}

static vec3s rug_at(const void *shape, float u, float v)
{
    const vec2s *size = shape;
    return V3((u - 0.5f) * size->x, 0.012f, (v - 0.5f) * size->y);
}

static void lay_rug(glb *g, material_id cloth, vec3s at, float quarters, float width, float length)
{
    g->shaper->material = cloth;
    shape_surface(g->shaper, rug_at, &(vec2s){{width, length}}, 1, 1);
    glb_place(g, "rug", glb_mesh(g), at, quarters, NULL);
}

static void place_benches(glb *g)
{
    static const struct {
        vec3s at;
        float facing;
    } benches[] = {{{{BAY, 0, -6.65f}}, SOUTH},   {{{-BAY, 0, 6.65f}}, NORTH},
                   {{{BAY, 0, 6.65f}}, NORTH},    {{{-9.45f, 0, 0}}, EAST},
                   {{{-BAY, 0, -11.25f}}, SOUTH}, {{{11.85f, 0, 0}}, WEST}};
    shaper *s = g->shaper;
    s->material = OAK;
    shape_box(s, V3(-.9f, .4f, -.23f), V3(.9f, .47f, .23f), 0.012f);
    s->material = LIMESTONE;
    shape_box(s, V3(-.72f, 0, -.19f), V3(-.56f, .4f, .19f), 0);
    shape_box(s, V3(.56f, 0, -.19f), V3(.72f, .4f, .19f), 0);
    int mesh = glb_mesh(g);
    for (int i = 0; i < COUNT(benches); i++)
        glb_place(g, "bench", mesh, benches[i].at, benches[i].facing, NULL);
}

static void place_jars(glb *g, material_id ware, float height, const vec3s *places, int count)
{
    vec2s profile[] = {{{.13f, 0}},   {{.22f, .14f}}, {{.3f, .36f}},   {{.32f, .54f}},
                       {{.28f, .7f}}, {{.18f, .82f}}, {{.125f, .88f}}, {{.13f, .94f}},
                       {{.17f, 1}},   {{.12f, 1}},    {{0, .8f}}};
    for (int i = 0; i < COUNT(profile); i++)
        profile[i] = glms_vec2_scale(profile[i], height);
    g->shaper->material = ware;
    shape_lathe(g->shaper, glms_vec3_zero(), profile, COUNT(profile), 18);
    int mesh = glb_mesh(g);
    for (int i = 0; i < count; i++)
        glb_place(g, "jar", mesh, places[i], (float)i, NULL);
}

void build_furnishings(glb *g)
{
    const drape curtain = {2.2f, SPRING + 0.06f, 0.12f, 7, 0.07f},
                banner = {1, 4.15f, 0.9f, 3, 0.04f};
    const float arch = BAY - 2 * PIER + 0.05f;
    hang(g, RED_CLOTH, V3(0, 0, -COURT_Z), SOUTH, curtain, arch);
    hang(g, GREEN_CLOTH, V3(2 * BAY, 0, -COURT_Z), SOUTH, curtain, arch);
    hang(g, RED_CLOTH, V3(COURT_X - 0.09f, 0, 3.15f), WEST, banner, 1.2f);
    hang(g, BLUE_CLOTH, V3(COURT_X - 0.09f, 0, -3.15f), WEST, banner, 1.2f);

    lay_rug(g, KILIM, V3(9.3f, 0, -0.7f), EAST, 2.6f, 3.6f);
    lay_rug(g, KILIM, V3(-BAY, 0, -9.6f), EAST, 2, 3);
    lay_rug(g, RED_CLOTH, V3(4.2f, 0, -5.45f), EAST, 1.7f, 3.2f);
    lay_rug(g, SAFFRON_CLOTH, V3(-1.3f, 0, -5.45f), WEST, 1.7f, 3.2f);
    place_benches(g);

    const vec3s tall[] = {V3(6.2f, 0, 6.2f), V3(11.5f, 0, 2.5f), V3(11.5f, 0, -2.5f),
                          V3(-6, 0, -10.9f), V3(-8.9f, 0, -6.2f)};
    const vec3s small[] = {V3(12.33f, 1.35f, 1.7f), V3(12.33f, 1.35f, -1.7f),
                           V3(-BAY, 1.35f, -11.73f)};
    place_jars(g, CLAY, 1.1f, tall, COUNT(tall));
    place_jars(g, BRASS, 0.5f, small, COUNT(small));
}
