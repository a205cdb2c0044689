/* What a mirror's pixels reflect. A bump turns the reflected ray, and roughness spreads it. Either
 * moves the place that is read in the image, by more the farther off the reflected thing is. So an
 * image is sharp where it touches the floor, and at a slant its blur is a streak toward the viewer.
 */
#include "render/mirrors/image.h"
#include "render/shading/batch.h"

/* Three taps in a row are smooth up to this many times the deviation of one. */
#define LONGEST_STREAK 1.75f

/* Where less than this of what is read is on the mirror, something else makes it up. */
#define LEAST_COVERAGE 0.125f

/* Steps of the edge key over all remoteness, so that outlines in the image are anti-aliased. */
#define KEY_STEPS 200.0f

typedef struct mirror_reader {
    const sgi_mirrors *mirrors;
    const sgi_mirror_view *view;
    vint label;
} mirror_reader;

/* Adds a Gaussian of a deviation in pixels. With a streak, that is three, a streak apart. */
static void add_blurred(const mirror_reader *from, const vfloat place[2], vfloat deviation,
                        const vfloat *streak, mirror_sum *sum)
{
    vfloat wanted =
        vclamp(vlog2_rough(vmax(deviation * (1.0f / SGI_MIRROR_TAP_DEVIATION), vsplat(1.0f))),
               (float)from->view->level, (float)from->view->last_level);
    vint whole = vto_int(wanted);
    vfloat coarser = vkeep(deviation > SGI_MIRROR_TAP_DEVIATION, wanted - vto_float(whole));
    for (int i = 0; i < 1 + vany(coarser > 0.0f); i++) {
        const mirror_level level = mirror_level_of(from->mirrors, from->view->plane.layer,
                                                   whole - (i ? coarser > 0.0f : (vint){0}));
        const vfloat weight = (i ? coarser : 1.0f - coarser) * (streak ? 1.0f / 3 : 1.0f);
        SGI_KERNEL(sgi_tap_mirror)(&level, &from->label, place, &weight, sum);
        for (int side = -1; streak && side <= 1; side += 2) {
            const vfloat beside[2] = {place[0] + (float)side * streak[0],
                                      place[1] + (float)side * streak[1]};
            SGI_KERNEL(sgi_tap_mirror)(&level, &from->label, beside, &weight, sum);
        }
    }
}

/* How a pixel's place changes as its ray does, over the leverage. */
VINLINE void turn_on_screen(const sgi_viewpoint *viewpoint, vvec3 view, vvec3 turn,
                            vfloat change[2])
{
    vfloat per_ahead = -1.0f / vdot3(view, vsplat3(viewpoint->forward));
    turn = vmadd3(turn, view, vdot3(turn, vsplat3(viewpoint->forward)) * per_ahead);
    change[0] = vdot3(turn, vsplat3(viewpoint->right)) * per_ahead;
    change[1] = vdot3(turn, vsplat3(viewpoint->up)) * -per_ahead;
}

static mirror_sum read_mirror(const mirror_reader *from, const sgi_viewpoint *viewpoint,
                              const packet *p, const vfloat place[2])
{
    const float leverage = sgi_mirror_leverage(viewpoint), unseen = 1.0f / 8; /* pixels */
    vvec3 normal = vsplat3(from->view->plane.normal.raw);
    vfloat spread = p->roughness * p->roughness * SGI_MIRROR_LOBE_DEVIATION;
    mirror_sum here = {.weight = {0}}, there = here;
    add_blurred(from, place, spread * (0.25f * leverage), NULL, &here);
    vfloat reach = leverage * here.remoteness / vmax(here.weight, vsplat(FLT_MIN));

    /* To first order in the slope, and as seen from in front of the mirror. */
    vvec3 slope = vmadd3(p->normal, normal, -vdot3(p->normal, normal));
    vfloat cosine = vdot3(normal, p->view), moved[2], streak[2];
    turn_on_screen(viewpoint, p->view,
                   vmadd3(vscale3(slope, cosine), normal, -vdot3(slope, p->view)), moved);
    moved[0] *= 2.0f * reach;
    moved[1] *= 2.0f * reach;
    if (!vany((vabs(moved[0]) + vabs(moved[1]) > unseen) |
              (spread * leverage > SGI_MIRROR_TAP_DEVIATION)))
        return here;

    vfloat along = spread * reach, across = along * vmax(cosine, vsplat(1.0f / LONGEST_STREAK));
    turn_on_screen(viewpoint, p->view, normal, streak);
    vfloat apart = vsqrt(vmax(1.5f * (along * along - across * across), vsplat(0.0f)) /
                         (streak[0] * streak[0] + streak[1] * streak[1] + FLT_MIN));
    streak[0] *= apart;
    streak[1] *= apart;
    add_blurred(from, (const vfloat[]){place[0] + moved[0], place[1] + moved[1]}, across,
                vany(along > unseen) ? streak : NULL, &there);
    vfloat lacking = vsaturate(1.0f - there.weight * (1.0f / LEAST_COVERAGE));
    there.radiance = vmadd3(there.radiance, here.radiance, lacking);
    there.remoteness += here.remoteness * lacking;
    there.weight += here.weight * lacking;
    return there;
}

/* A blended pixel has the label of the first mirror along its ray, which may be another face. */
VINLINE vint lies_in(const sgi_mirror_plane *plane, const sgi_viewpoint *viewpoint, const packet *p,
                     vfloat depth)
{
    vvec3 normal = vsplat3(plane->normal.raw);
    vfloat height = vdot3(vsub3(p->position, vsplat3(plane->anchor.raw)), normal);
    return (vabs(height) <= 2.0f * plane->thickness + pixel_width(viewpoint, depth)) &
           (vdot3(p->face, normal) > 0.99f);
}

void SGI_KERNEL(sgi_read_mirrors)(batch *work, bool blended)
{
    const sgi_mirrors *mirrors = &work->pipeline->mirrors;
    const sgi_viewpoint *viewpoint = &work->pipeline->viewpoint;
    const sgi_tile *tile = work->worker->tile;
    const sgi_mirror_tile *shown = sgi_mirror_tile_of(
        mirrors, blended, tile->y / SGI_TILE_SIZE * mirrors->columns + tile->x / SGI_TILE_SIZE);
    for (uint32_t i = 0; shown && i < work->packet_count; i++) {
        const packet *p = &work->packets[i];
        const packet_source *source = &work->sources[i];
        vfloat polish = vsaturate((SGI_POLISHED_ROUGHNESS - p->roughness) *
                                  (1.0f / (SGI_POLISHED_ROUGHNESS - SGI_MIRROR_FADE_ROUGHNESS)));
        if (!vany(polish > 0.0f))
            continue;
        mirror_image *image = &work->images[i];
        *image = (mirror_image){.share = {0}};
        int32_t views[LANES];
        for (int lane = 0; lane < LANES; lane++)
            views[lane] = shown->views[shown->labels[source->pixels[lane]]];
        vint labels = vload_int(views), pixels = vload_int(source->pixels);
        const vfloat place[2] = {corner_of(tile).x + pixel_column(pixels),
                                 corner_of(tile).y + pixel_row(pixels)};
        for (uint32_t left = vbits((labels != 0) & (polish > 0.0f)); left;) {
            int32_t label = views[__builtin_ctz(left)];
            const mirror_reader from = {mirrors, &mirrors->views[label - 1], vsplat_int(label)};
            vint own = labels == label;
            left &= ~vbits(own);
            if (blended)
                own &= lies_in(&from.view->plane, viewpoint, p, vload(source->depths));
            if (!vany(own))
                continue;
            mirror_sum sum = read_mirror(&from, viewpoint, p, place);
            vfloat scale = 1.0f / vmax(sum.weight, vsplat(FLT_EPSILON));
            vvec3 light = vscale3(sum.radiance, SGI_PI * scale);
            image->key |= own & vround(sum.remoteness * scale * KEY_STEPS);
            vfloat share =
                polish * from.view->share * vsaturate(sum.weight * (4.0f / LEAST_COVERAGE));
            image->reflected = vselect3(own, light, image->reflected);
            image->share = vselect(own, share, image->share);
        }
        work->mirrored |= (uint32_t)vany(image->share > 0.0f) << i;
        work->wholly_mirrored |= (uint32_t)vall(image->share == 1.0f) << i;
    }
}
