/* Merging the tiles' pieces into planes, and choosing those that get a view. Tiles are taken in
 * their order, so threads do not change the choice. */
#include "render/mirrors/mirrors.h"

enum { MOST_CANDIDATES = 4 * SGI_MOST_MIRRORS };

/* Radians between the normals of two pieces of one plane. */
#define MOST_BEND 0.01f

/* A mirror that is worth less than this share of the frame's pixels is left to the probes, and one
 * that is worth twice as much shows in full: for silver, 15 pixels square at 720p. */
#define LEAST_WORTH (1.0f / 8192)

/* A plane is drawn at half size if GGX's alpha, times the leverage, is this many pixels. */
#define HALVED_BLUR 5.0f

typedef struct plane_list {
    uint32_t count;
    sgi_mirror_plane planes[MOST_CANDIDATES];
} plane_list;

float sgi_mirror_distance(const sgi_mirror_plane *plane, const sgi_mirror_plane *piece)
{
    float bend2 = glms_vec3_distance2(plane->normal, piece->normal);
    if (plane->layer != piece->layer || bend2 > MOST_BEND * MOST_BEND)
        return INFINITY;
    return fabsf(glms_vec3_dot(glms_vec3_sub(piece->anchor, plane->anchor), plane->normal)) +
           sqrtf(bend2) * piece->radius + piece->thickness;
}

/* A plane is that of its nearest piece, which tolerates least. */
static void add_piece(plane_list *list, const sgi_mirror_plane *piece)
{
    sgi_mirror_plane *least = list->planes;
    for (sgi_mirror_plane *plane = list->planes; plane < list->planes + list->count; plane++) {
        const sgi_mirror_plane *near = piece->tolerance < plane->tolerance ? piece : plane;
        const sgi_mirror_plane *far = near == piece ? plane : piece;
        if (sgi_mirror_distance(near, far) <= far->tolerance) {
            float worth = plane->worth + piece->worth;
            *plane = *near;
            plane->worth = worth;
            return;
        }
        least = plane->worth < least->worth ? plane : least;
    }
    if (list->count < MOST_CANDIDATES)
        list->planes[list->count++] = *piece;
    else if (piece->worth > least->worth)
        *least = *piece;
}

/* Takes it out of the list. Its worth is 0 if there is none. */
static sgi_mirror_plane take_worthiest(plane_list *list)
{
    if (!list->count)
        return (sgi_mirror_plane){.worth = 0.0f};
    sgi_mirror_plane *best = list->planes;
    for (uint32_t i = 1; i < list->count; i++)
        best = list->planes[i].worth > best->worth ? &list->planes[i] : best;
    sgi_mirror_plane taken = *best;
    *best = list->planes[--list->count];
    return taken;
}

/* Gives each piece the view that it is nearest to, if it tolerates that. */
static void assign_views(sgi_mirrors *mirrors, uint32_t count, sgi_mirror_tile *tile)
{
    for (uint32_t i = 0; i < tile->piece_count; i++) {
        const sgi_mirror_plane *piece = &tile->pieces[i];
        uint32_t label = 0;
        float nearest = piece->tolerance;
        for (uint32_t view = count; view-- > 0;) {
            float distance = sgi_mirror_distance(&mirrors->views[view].plane, piece);
            label = distance <= nearest ? 1 + view : label;
            nearest = SGI_MIN(nearest, distance);
        }
        tile->views[1 + i] = (uint8_t)label;
        if (!label)
            continue;
        sgi_mirror_plane *plane = &mirrors->views[label - 1].plane;
        plane->thickness = SGI_MAX(plane->thickness, nearest);
        plane->roughness = SGI_MIN(plane->roughness, piece->roughness);
        plane->blurs |= piece->blurs;
        tile->written = true;
    }
}

uint32_t sgi_mirrors_choose(sgi_mirrors *mirrors, const sgi_viewpoint *viewpoint)
{
    plane_list list;
    list.count = 0;
    const sgi_mirror_layer *layers = mirrors->layers;
    for (int layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        for (const sgi_mirror_tile *tile = layers[layer].tiles.at;
             tile < SGI_END(layers[layer].tiles); tile++)
            for (uint32_t i = 0; i < tile->piece_count; i++)
                add_piece(&list, &tile->pieces[i]);

    /* The first plane that is left out sets the worth at which the others have faded away. */
    for (uint32_t i = 0; i < SGI_MOST_MIRRORS; i++)
        mirrors->views[i].plane = take_worthiest(&list);
    float least = fmaxf(take_worthiest(&list).worth,
                        LEAST_WORTH * (float)viewpoint->width * (float)viewpoint->height);
    uint32_t count = 0;
    while (count < SGI_MOST_MIRRORS && mirrors->views[count].plane.worth > least)
        count++;

    for (int layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        for (uint32_t i = 0; i < layers[layer].tiles.count; i++)
            assign_views(mirrors, count, &layers[layer].tiles.at[i]);
    for (sgi_mirror_view *view = mirrors->views; view < mirrors->views + count; view++) {
        view->share = fminf(view->plane.worth / least - 1.0f, 1.0f);
        view->level =
            (viewpoint->width | viewpoint->height) % 2 == 0 &&
            glm_pow2(view->plane.roughness) * sgi_mirror_leverage(viewpoint) >= HALVED_BLUR;
    }
    return count;
}
