/* Two rooms with no lamp: the hall, which the sun enters by its door, and the north room, which has
 * only what bounces in from the arcade. */
#include "courtyard.h"

const opening *north_room_opening(int bay)
{
    static const opening window = {0, 0.6f, DADO + 0.05f, 2.2f}, door = {0, 0.8f, 0, 2.2f};
    return bay == -1 ? &door : bay == -2 || bay == 0 ? &window : NULL;
}

/* `front` is the middle of the foot of the wall with the openings, from which the room faces. */
static void build_room(shaper *s, vec3s front, int facing, float half, float depth,
                       const opening *openings, int count)
{
    const float beam = 0.09f;
    const int beams = (int)(2 * half / 0.8f);
    shape_frame(s, front, (float)facing);
    s->material = FLOOR_TILES;
    shape_floor(s, -half, half, 0, depth, 0);
    s->material = WHITEWASH;
    shape_floor(s, -half, half, depth, 0, ROOM_HEIGHT);
    s->material = OAK;
    for (int i = 0; i < beams; i++) {
        float x = half * (2 * ((float)i + 0.5f) / (float)beams - 1);
        shape_box(s, V3(x - beam, ROOM_HEIGHT - 2 * beam, -0.02f),
                  V3(x + beam, ROOM_HEIGHT + 0.02f, depth + 0.02f), 0);
    }
    build_inner_wall(s, -half, half, ROOM_HEIGHT, openings, count);

    const opening niches[] = {
        {-1.7f, 0.42f, 1.35f, 2.2f}, {0, 0.42f, 1.35f, 2.2f}, {1.7f, 0.42f, 1.35f, 2.2f}};
    const vec3s middles[] = {V3(-half, 0, depth / 2), V3(0, 0, depth), V3(half, 0, depth / 2)};
    for (int i = 0; i < COUNT(middles); i++) {
        vec3s middle = glms_vec3_rotate(middles[i], (float)facing * GLM_PI_2f, V3(0, 1, 0));
        float reach = i == 1 ? half : depth / 2;
        int niche_count = i == 1 ? COUNT(niches) : 0;
        shape_frame(s, glms_vec3_add(front, middle), (float)(facing + 1 + i));
        build_inner_wall(s, -reach, reach, ROOM_HEIGHT, niches, niche_count);
        for (const opening *o = niches; o < niches + niche_count; o++) {
            shape_reveal(s, *o, 0, -0.3f);
            shape_panel(s, o->centre - o->radius, o->centre + o->radius, o->sill,
                        o->spring + o->radius, -0.3f);
        }
    }
}

void build_rooms(glb *g)
{
    build_room(g->shaper, V3(COURT_X + WALL, 0, 0), EAST, 3.2f, 4.8f, &HALL_DOOR, 1);
    glb_part(g, "hall", NULL);

    opening openings[3];
    for (int i = 0; i < COUNT(openings); i++) {
        openings[i] = *north_room_opening(-i);
        openings[i].centre = (float)(i - 1) * BAY;
    }
    build_room(g->shaper, V3(-BAY, 0, -COURT_Z - BAY - WALL), NORTH, 3.9f, 4.2f, openings,
               COUNT(openings));
    glb_part(g, "north room", NULL);
}
