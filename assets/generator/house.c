/* The house on the east side of the court, its tower, and the outside of the whole. */
#include "courtyard.h"

#define HOUSE_TOP 7.5f
#define HOUSE_Z (COURT_Z + BAY + WALL)
#define EAST_END 13.0f
#define WEST_END (-COURT_X - BAY - WALL)
#define NORTH_END (-12.4f)

static void build_window(shaper *s, opening o)
{
    const float depth = -0.2f, bar = 0.025f;
    float left = o.centre - o.radius, right = o.centre + o.radius, top = o.spring + o.radius;
    build_surround(s, o, 0.16f);
    s->material = DARK_GLASS;
    shape_panel(s, left, right, o.sill, top, depth);
    s->material = BLUE_WOOD;
    shape_panel(s, o.centre - bar, o.centre + bar, o.sill, top, depth + 0.02f);
    for (int i = 1; i <= 2; i++) {
        float y = glm_lerp(o.sill, o.spring, (float)i / 2);
        shape_panel(s, left, right, y - bar, y + bar, depth + 0.025f);
    }
    shape_box(s, V3(left - 0.2f - o.radius, o.sill + 0.05f, -0.01f),
              V3(left - 0.2f, o.spring + 0.1f, 0.06f), 0);
    shape_box(s, V3(right + 0.2f, o.sill + 0.05f, -0.01f),
              V3(right + 0.2f + o.radius, o.spring + 0.1f, 0.06f), 0);
}

static void build_front(glb *g)
{
    static const vec2s string_course[] = {{{0, EAVES - .2f}},
                                          {{.06f, EAVES - .17f}},
                                          {{.12f, EAVES - .08f}},
                                          {{.12f, EAVES}},
                                          {{0, EAVES + .03f}}};
    static const opening windows[] = {
        {-2.6f, .42f, 5.2f, 6.25f}, {0, .42f, 5.2f, 6.25f}, {2.6f, .42f, 5.2f, 6.25f}};
    shaper *s = g->shaper;
    shape_frame(s, V3(COURT_X, 0, 0), WEST);
    s->material = ASHLAR;
    shape_wall(s, -COURT_Z, COURT_Z, 0, 1.05f, &HALL_DOOR, 1);
    s->material = OCHRE;
    shape_wall(s, -COURT_Z, COURT_Z, 1.05f, EAVES, &HALL_DOOR, 1);
    shape_wall(s, -HOUSE_Z, HOUSE_Z, EAVES, HOUSE_TOP, windows, COUNT(windows));
    build_surround(s, HALL_DOOR, 0.36f);
    for (int i = 0; i < COUNT(windows); i++)
        build_window(s, windows[i]);
    s->material = LIMESTONE;
    shape_moulding(s, -COURT_Z, COURT_Z, string_course, COUNT(string_course));
    build_cornice(s, -HOUSE_Z, HOUSE_Z, HOUSE_TOP);
    glb_part(g, "house front", NULL);

    shape_frame(s, V3(COURT_X, 0, 0), WEST);
    build_roof(s, -HOUSE_Z, HOUSE_Z, HOUSE_TOP, EAST_END - COURT_X, 1.6f, (bool[]){false, false});
    glb_part(g, "house roof", HARDLY_SEEN);
}

static void build_tower(glb *g)
{
    const float half = 1.6f, belfry = 8.6f, top = 11.4f, reach = half * GLM_SQRT2f;
    const vec3s centre = V3(COURT_X + 1.4f, 0, -HOUSE_Z - half - 0.05f);
    const opening bells[] = {{-.62f, .42f, 9, 10.2f}, {.62f, .42f, 9, 10.2f}};
    const vec2s band[] = {
        {{reach, -.2f}}, {{reach + .2f, -.08f}}, {{reach + .2f, 0}}, {{reach - .5f, .02f}}};
    const vec2s spire[] = {{{0, 0}}, {{reach + .5f, 0}}, {{reach + .5f, .08f}}, {{0, 1.6f}}};
    shaper *s = g->shaper;
    for (int side = SOUTH; side <= WEST; side++) {
        vec3s out = glms_vec3_rotate(V3(0, 0, half), (float)side * GLM_PI_2f, V3(0, 1, 0));
        shape_frame(s, glms_vec3_add(centre, out), (float)side);
        s->material = ASHLAR;
        shape_wall(s, -half, half, RIDGE, top, bells, COUNT(bells));
        for (int i = 0; i < COUNT(bells); i++)
            shape_reveal(s, bells[i], 0, -WALL);
        s->material = SOIL;
        shape_panel(s, -half + WALL, half - WALL, belfry, top, -WALL);
    }
    shape_frame(s, centre, 0);
    s->material = LIMESTONE;
    shape_lathe(s, V3(0, belfry, 0), band, COUNT(band), 4);
    shape_lathe(s, V3(0, top - 0.03f, 0), band, COUNT(band), 4);
    s->material = ROOF;
    shape_lathe(s, V3(0, top, 0), spire, COUNT(spire), 4);
    glb_part(g, "tower", COARSE);
}

/* Plain walls and flat roofs, for those who fly out. */
static void build_outside(glb *g)
{
    const float back = COURT_Z + BAY, peak = HOUSE_TOP + 1.7f;
    const vec3s outline[] = {V3(WEST_END, 0, NORTH_END), V3(WEST_END, 0, HOUSE_Z),
                             V3(EAST_END, 0, HOUSE_Z), V3(EAST_END, 0, NORTH_END)};
    shaper *s = g->shaper;
    s->material = OCHRE;
    for (int i = 0; i < COUNT(outline); i++) {
        vec3s a = outline[i], b = outline[(i + 1) % COUNT(outline)];
        shape_quad(s, a, b, V3(b.x, RIDGE, b.z), V3(a.x, RIDGE, a.z));
    }
    shape_quad(s, V3(COURT_X, RIDGE, HOUSE_Z), V3(EAST_END, RIDGE, HOUSE_Z),
               V3(EAST_END, peak, HOUSE_Z), V3(COURT_X, HOUSE_TOP + 0.1f, HOUSE_Z));
    shape_quad(s, V3(EAST_END, RIDGE, -HOUSE_Z), V3(COURT_X, RIDGE, -HOUSE_Z),
               V3(COURT_X, HOUSE_TOP + 0.1f, -HOUSE_Z), V3(EAST_END, peak, -HOUSE_Z));
    shape_quad(s, V3(EAST_END, RIDGE, HOUSE_Z), V3(EAST_END, RIDGE, -HOUSE_Z),
               V3(EAST_END, peak, -HOUSE_Z), V3(EAST_END, peak, HOUSE_Z));
    s->material = PAVING;
    shape_floor(s, WEST_END, EAST_END, NORTH_END, -HOUSE_Z, RIDGE);
    s->material = LIMESTONE;
    shape_box(s, V3(WEST_END - 0.02f, RIDGE - 0.2f, -HOUSE_Z),
              V3(COURT_X, RIDGE + 0.1f, -back + 0.05f), 0);
    shape_box(s, V3(WEST_END - 0.02f, RIDGE - 0.2f, back - 0.05f),
              V3(COURT_X, RIDGE + 0.1f, HOUSE_Z + 0.02f), 0);
    shape_box(s, V3(WEST_END - 0.02f, RIDGE - 0.2f, -back + 0.05f),
              V3(WEST_END + WALL + 0.05f, RIDGE + 0.1f, back - 0.05f), 0);
    glb_part(g, "outside", HARDLY_SEEN);
}

void build_house(glb *g)
{
    build_front(g);
    build_tower(g);
    build_outside(g);
}
