/* Merging the tiles' pieces into planes, and choosing those that get a view. Tiles are taken in
 * their order, so threads do not change the choice. */
#include "render/mirrors/mirrors.h"

#include "render/shading/materials.h"

enum { MOST_CANDIDATES = 4 * SGI_MOST_MIRRORS };

/* Radians between the normals of two pieces of one plane. */
#define MOST_BEND 0.01f

/* Of too many planes, one shows in full if its priority is this share above that of the first that
 * is left out. */
#define PRIORITY_FADE 0.5f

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

void sgi_mirror_absorb(sgi_mirror_plane *plane, const sgi_mirror_plane *piece, float distance)
{
    plane->thickness = SGI_MAX(plane->thickness, distance);
    plane->smoothest = SGI_MIN(plane->smoothest, piece->smoothest);
    plane->roughest = SGI_MAX(plane->roughest, piece->roughest);
    plane->traits |= piece->traits;
}

/* A plane is that of its nearest piece, which tolerates least. */
static void add_piece(plane_list *list, const sgi_mirror_plane *piece)
{
    sgi_mirror_plane *least = list->planes;
    for (sgi_mirror_plane *plane = list->planes; plane < list->planes + list->count; plane++) {
        const sgi_mirror_plane *near = piece->tolerance < plane->tolerance ? piece : plane;
        const sgi_mirror_plane *far = near == piece ? plane : piece;
        if (sgi_mirror_distance(near, far) <= far->tolerance) {
            const sgi_mirror_plane known = *plane;
            *plane = *near;
            plane->pixels = known.pixels + piece->pixels;
            plane->worth = known.worth + piece->worth;
            plane->priority = known.priority + piece->priority;
            return;
        }
        least = plane->priority < least->priority ? plane : least;
    }
    if (list->count < MOST_CANDIDATES)
        list->planes[list->count++] = *piece;
    else if (piece->priority > least->priority)
        *least = *piece;
}

/* Takes it out of the list. Its priority is 0 if there is none. */
static sgi_mirror_plane take_first(plane_list *list)
{
    if (!list->count)
        return (sgi_mirror_plane){.worth = 0.0f};
    sgi_mirror_plane *best = list->planes;
    for (uint32_t i = 1; i < list->count; i++)
        best = list->planes[i].priority > best->priority ? &list->planes[i] : best;
    sgi_mirror_plane taken = *best;
    *best = list->planes[--list->count];
    return taken;
}

/* Gives each piece the view that it is nearest to, if it tolerates that. */
static void assign_views(sgi_mirrors *mirrors, uint32_t count, sgi_mirror_tile *tile)
{
    for (uint32_t i = 0; i < tile->piece_count; i++) {
        const sgi_mirror_plane *piece = &tile->pieces[i].plane;
        uint32_t label = 0;
        float nearest = piece->tolerance;
        for (uint32_t view = count; view-- > 0;) {
            float distance = sgi_mirror_distance(&mirrors->views[view].plane, piece);
            label = distance <= nearest ? 1 + view : label;
            nearest = SGI_MIN(nearest, distance);
        }
        tile->views[1 + i] = (uint8_t)label;
        if (label)
            sgi_mirror_absorb(&mirrors->views[label - 1].plane, piece, nearest);
    }
}

/* Half the size loses nothing in a blur, and little in the faint image of what is no metal. Among
 * ripples it also keeps that from sparkling. */
static bool may_be_halved(const sgi_mirror_plane *plane, float leverage, sgi_shading shading)
{
    if (glm_pow2(plane->smoothest) * leverage >= HALVED_BLUR)
        return true;
    return !(plane->traits & SGI_MIRROR_METAL) &&
           (shading == SGI_SHADING_FAST || !(plane->traits & SGI_MIRROR_UNBUMPED));
}

static void choose_levels(sgi_mirror_view *view, const sgi_viewpoint *viewpoint,
                          sgi_shading shading)
{
    const float leverage = sgi_mirror_leverage(viewpoint);
    const float blur = glm_pow2(fminf(view->plane.roughest, SGI_POLISHED_ROUGHNESS)) *
                       SGI_MIRROR_LOBE_DEVIATION * leverage;
    view->last_level = view->level = (viewpoint->width | viewpoint->height) % 2 == 0 &&
                                     may_be_halved(&view->plane, leverage, shading);
    while (view->last_level < SGI_MIRROR_LEVELS - 1 &&
           SGI_MIRROR_TAP_DEVIATION * (float)(1u << view->last_level) < blur)
        view->last_level++;
}

static void note_levels(const sgi_mirrors *mirrors, sgi_mirror_tile *tile)
{
    for (uint32_t label = 1; label <= tile->piece_count; label++) {
        if (!tile->views[label])
            continue;
        const sgi_mirror_view *view = &mirrors->views[tile->views[label] - 1];
        tile->blurred |= (uint8_t)((2u << view->last_level) - (2u << view->level));
        tile->written |= (uint8_t)(tile->blurred | 1u << view->level);
    }
}

/* The middle of the frame comes first, or a wall of like mirrors would all fade together. */
static void list_planes(const sgi_mirrors *mirrors, const sgi_mirror_layer *layer, plane_list *list)
{
    const vec2s middle = {{0.5f * (float)mirrors->width, 0.5f * (float)mirrors->height}};
    for (uint32_t index = 0; index < layer->tiles.count; index++) {
        const sgi_mirror_tile *tile = &layer->tiles.at[index];
        const uint32_t column = index % mirrors->columns, row = index / mirrors->columns;
        const vec2s centre = {
            {((float)column + 0.5f) * SGI_TILE_SIZE, ((float)row + 0.5f) * SGI_TILE_SIZE}};
        for (uint32_t i = 0; i < tile->piece_count; i++) {
            sgi_mirror_plane piece = tile->pieces[i].plane;
            piece.priority = piece.worth / (glms_vec2_distance2(centre, middle) + SGI_TILE_PIXELS);
            add_piece(list, &piece);
        }
    }
}

/* A view fades as it comes near to being worth too little, or to losing its place. */
static uint32_t take_views(sgi_mirrors *mirrors, plane_list *list)
{
    const float least = SGI_MIRROR_LEAST_WORTH * (float)mirrors->width * (float)mirrors->height;
    for (uint32_t i = list->count; i-- > 0;) {
        list->planes[i].priority *= fminf(list->planes[i].worth / least - 1.0f, 1.0f);
        if (!(list->planes[i].priority > 0.0f))
            list->planes[i] = list->planes[--list->count];
    }
    const uint32_t count = SGI_MIN(list->count, (uint32_t)SGI_MOST_MIRRORS);
    for (uint32_t i = 0; i < count; i++)
        mirrors->views[i].plane = take_first(list);
    const float left_out = fmaxf(take_first(list).priority, FLT_MIN);
    for (sgi_mirror_view *view = mirrors->views; view < mirrors->views + count; view++)
        view->share = glm_clamp_zo(fminf(view->plane.worth / least - 1.0f,
                                         (view->plane.priority / left_out - 1.0f) / PRIORITY_FADE));
    return count;
}

uint32_t sgi_mirrors_choose(sgi_mirrors *mirrors, const sgi_viewpoint *viewpoint,
                            sgi_shading shading)
{
    const sgi_mirror_layer *layers = mirrors->layers;
    plane_list list;
    list.count = 0;
    for (int layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        list_planes(mirrors, &layers[layer], &list);
    const uint32_t count = take_views(mirrors, &list);
    for (int layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        for (uint32_t i = 0; i < layers[layer].tiles.count; i++)
            assign_views(mirrors, count, &layers[layer].tiles.at[i]);
    for (uint32_t i = 0; i < count; i++)
        choose_levels(&mirrors->views[i], viewpoint, shading);
    for (int layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        for (uint32_t i = 0; i < layers[layer].tiles.count; i++)
            note_levels(mirrors, &layers[layer].tiles.at[i]);
    return count;
}
