/* The arcade: a row of groin-vaulted bays round three sides of the court. */
#include "courtyard.h"

#define HALF (BAY / 2)
#define SPAN (HALF - PIER) /* the radius of an arch */

/* Bays are numbered from the fountain: -3 to 2 eastward, and -2 to 2 southward. */
static bool is_court(int x, int z)
{
    return x >= -2 && x <= 2 && z >= -1 && z <= 1;
}

static bool is_bay(int x, int z)
{
    return x >= -3 && x <= 2 && z >= -2 && z <= 2 && !is_court(x, z);
}

static vec3s on_vault(float x, float z)
{
    return V3(x, SPRING + sqrtf(HALF * HALF - x * x), z);
}

/* The quarter of a vault on the -Z side of its bay, and the face of the arch below it. */
static void build_web(shaper *s, opening arch)
{
    s->material = WHITEWASH;
    for (int i = 0; i < ARCH_STEPS; i++) {
        vec3s a = arch_point(arch, i, -SPAN), b = arch_point(arch, i + 1, -SPAN);
        vec3s top_a = on_vault(a.x, -SPAN), top_b = on_vault(b.x, -SPAN);
        shape_quad(s, a, b, top_b, top_a);
        shape_curved_quad(s, top_a, top_b, on_vault(b.x, -fabsf(b.x)), on_vault(a.x, -fabsf(a.x)),
                          V3(-a.x, SPRING - top_a.y, 0), V3(-b.x, SPRING - top_b.y, 0));
    }
}

/* A blind arch between two pilasters, or one with a way into the north room. */
static void build_back_wall(shaper *s, const opening *hole)
{
    build_inner_wall(s, -SPAN, SPAN, SPRING + SPAN, hole, hole != NULL);
    if (hole)
        build_surround(s, *hole, 0.16f);
}

/* The side of a bay that lies behind one who faces `facing` from its centre. */
static void build_side(shaper *s, int x, int z, int facing)
{
    static const int steps[4][2] = {
        [SOUTH] = {0, -1}, [EAST] = {-1, 0}, [NORTH] = {0, 1}, [WEST] = {1, 0}};
    const opening arch = {0, SPAN, 0, SPRING};
    int dx = steps[facing][0], dz = steps[facing][1];
    vec3s centre = V3((float)x * BAY, 0, (float)z * BAY);
    vec3s edge = glms_vec3_add(centre, V3((float)dx * HALF, 0, (float)dz * HALF));
    shape_frame(s, centre, (float)facing);
    build_web(s, arch);
    if (is_court(x + dx, z + dz)) {
        shape_frame(s, glms_vec3_add(edge, V3((float)dx * PIER, 0, (float)dz * PIER)),
                    (float)facing + 2);
        build_voussoirs(s, arch, PIER, 0, -2 * PIER);
        s->material = ASHLAR;
        shape_wall(s, -HALF, HALF, SPRING, EAVES, &(opening){0, HALF, 0, SPRING}, 1);
        return;
    }
    /* Of two bays, one builds the whole arch between them. */
    bool shared = is_bay(x + dx, z + dz);
    s->material = LIMESTONE;
    for (int i = 0; i < ARCH_STEPS && (!shared || dx + dz > 0); i++)
        shape_soffit(s, arch, i, -SPAN, shared ? -HALF - PIER : -HALF);
    if (!shared) {
        shape_frame(s, edge, (float)facing);
        build_back_wall(s, dz < 0 ? north_room_opening(x) : NULL);
    }
}

static void build_column(shaper *s)
{
    static const vec2s profile[] = {
        {{.245f, .2f}},  {{.26f, .24f}}, {{.245f, .28f}}, {{.2f, .3f}},    {{.2f, .33f}},
        {{.215f, .36f}}, {{.175f, .4f}}, {{.172f, 1}},    {{.15f, 1.92f}}, {{.18f, 1.95f}},
        {{.15f, 1.99f}}, {{.16f, 2.1f}}, {{.2f, 2.21f}},  {{.27f, 2.29f}}, {{.27f, 2.33f}}};
    s->material = LIMESTONE;
    shape_box(s, V3(-.28f, 0, -.28f), V3(.28f, .2f, .28f), 0.02f);
    shape_lathe(s, glms_vec3_zero(), profile, COUNT(profile), 18);
    shape_box(s, V3(-.3f, 2.33f, -.3f), V3(.3f, SPRING, .3f), 0.018f);
}

/* The part of a pier that stands out from the wall at z = 0. */
static void build_pilaster(shaper *s)
{
    s->material = ASHLAR;
    shape_box(s, V3(-PIER, 0, -0.02f), V3(PIER, 2.33f, PIER), 0);
    s->material = LIMESTONE;
    shape_box(s, V3(-.29f, 2.33f, -0.02f), V3(.29f, SPRING, .29f), 0.018f);
}

static void place_supports(glb *g)
{
    build_column(g->shaper);
    int column = glb_mesh(g);
    build_pilaster(g->shaper);
    int pilaster = glb_mesh(g);
    /* At the north-west corner of each bay. */
    for (int x = -3; x <= 3; x++) {
        for (int z = -2; z <= 3; z++) {
            vec3s at = V3((float)x * BAY - HALF, 0, (float)z * BAY - HALF);
            if (!is_bay(x, z) && !is_bay(x - 1, z) && !is_bay(x, z - 1) && !is_bay(x - 1, z - 1))
                continue;
            int facing = z == -2 ? SOUTH : z == 3 ? NORTH : x == -3 ? EAST : x == 3 ? WEST : -1;
            if (facing < 0)
                glb_place(g, "column", column, at, 0, NULL);
            else
                glb_place(g, "pilaster", pilaster, at, (float)facing, NULL);
        }
    }
}

static void build_floors(shaper *s)
{
    const float west = -COURT_X - BAY, back = COURT_Z + BAY, kerb = 0.36f;
    s->material = PAVING;
    shape_floor(s, -COURT_X + kerb, COURT_X, -COURT_Z + kerb, COURT_Z - kerb, 0);
    s->material = LIMESTONE;
    shape_floor(s, -COURT_X + kerb, COURT_X, -COURT_Z - kerb, -COURT_Z + kerb, 0);
    shape_floor(s, -COURT_X + kerb, COURT_X, COURT_Z - kerb, COURT_Z + kerb, 0);
    shape_floor(s, -COURT_X - kerb, -COURT_X + kerb, -COURT_Z - kerb, COURT_Z + kerb, 0);
    s->material = FLOOR_TILES;
    shape_floor(s, west, COURT_X, -back, -COURT_Z - kerb, 0);
    shape_floor(s, west, COURT_X, COURT_Z + kerb, back, 0);
    shape_floor(s, west, -COURT_X - kerb, -COURT_Z - kerb, COURT_Z + kerb, 0);
}

static void build_eaves(glb *g)
{
    const float x = COURT_X - PIER, z = COURT_Z - PIER;
    const struct {
        vec3s origin;
        float facing, x0, x1;
        bool valleys[2];
    } sides[] = {{V3(0, 0, -z), SOUTH, -x, COURT_X, {true, false}},
                 {V3(-x, 0, 0), EAST, -z, z, {true, true}},
                 {V3(0, 0, z), NORTH, -COURT_X, x, {false, true}}};
    for (int i = 0; i < COUNT(sides); i++) {
        shape_frame(g->shaper, sides[i].origin, sides[i].facing);
        build_cornice(g->shaper, sides[i].x0, sides[i].x1, EAVES);
    }
    glb_part(g, "cornice", NULL);
    for (int i = 0; i < COUNT(sides); i++) {
        shape_frame(g->shaper, sides[i].origin, sides[i].facing);
        build_roof(g->shaper, sides[i].x0, sides[i].x1, EAVES, BAY + PIER, RIDGE - EAVES - 0.11f,
                   sides[i].valleys);
    }
    glb_part(g, "roofs", COARSE);
}

void build_arcade(glb *g)
{
    for (int x = -3; x <= 2; x++)
        for (int z = -2; z <= 2; z++)
            for (int facing = SOUTH; facing <= WEST && is_bay(x, z); facing++)
                build_side(g->shaper, x, z, facing);
    glb_part(g, "arcade", NULL);
    build_floors(g->shaper);
    glb_part(g, "floor", NULL);
    place_supports(g);
    build_eaves(g);
}
