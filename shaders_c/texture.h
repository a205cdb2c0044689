/* Trilinear sampling of a sheet. Finding the texels is apart from reading them, so that a caller
 * can do other work while they arrive. */
#ifndef SGI_SHADERS_TEXTURE_H
#define SGI_SHADERS_TEXTURE_H

#include "render/sheet.h"
#include "shaders_c/filter.h"

/* Two levels are blended over this much of each step between them. For the rest one is enough, and
 * the picture is as continuous. */
#define MIP_BLEND_WIDTH 0.5f

typedef struct vsample {
    vfootprint levels[2];
    bool blends; /* some lane needs the second */
} vsample;

/* Into 0..1, whatever it was. */
VINLINE vfloat wrap_coordinate(vfloat u, sgi_wrap wrap)
{
    if (wrap == SGI_WRAP_REPEAT)
        u -= vfloor(u);
    else if (wrap == SGI_WRAP_MIRROR)
        u = 1.0f - vabs(u - 2.0f * vfloor(0.5f * u) - 1.0f);
    return vsaturate(u);
}

VINLINE void sheet_locate_level(const sgi_sheet *sheet, vint level, vfloat u, vfloat v, vint share,
                                vfootprint *footprint)
{
    /* Half a texel back to the centres, and one on for the border. */
    const float origin = 0.5f * FRACTION_UNIT;
    vfloat height = (vfloat)vlookup(sheet->height, level);
    vint x = vround(u * FRACTION_UNIT * (vfloat)vlookup(sheet->width, level) + origin);
    vint y = vround(v * FRACTION_UNIT * height + origin);
    vint column = x >> FRACTION_BITS;
    vint row = (column >> SGI_STRIP_SHIFT) * vto_int(height + 2.0f) + (y >> FRACTION_BITS);
    vint within = row * SGI_STRIP_PITCH + (column & (SGI_STRIP_WIDTH - 1));
    vstore_indices(footprint->index, vlookup(sheet->first, level) + within);
    footprint_weigh(footprint, x, y, share);
}

/* `detail` is log2 of the first level's texels in a pixel's width. */
VINLINE void sheet_locate(const sgi_sheet *sheet, vfloat u, vfloat v, vfloat detail,
                          vsample *sample)
{
    const float lead = 0.5f - 0.5f * MIP_BLEND_WIDTH;
    u = wrap_coordinate(u, sheet->recipe.wrap[0]);
    v = wrap_coordinate(v, sheet->recipe.wrap[1]);
    detail = vclamp(detail + lead, 0.0f, SGI_SHEET_LEVELS - 2);
    vint level = vto_int(detail);
    vfloat blend = (detail - vto_float(level) - 2.0f * lead) * (FULL_SHARE / MIP_BLEND_WIDTH);
    vint share = vto_int(vclamp(blend, 0.0f, FULL_SHARE));
    sheet_locate_level(sheet, level, u, v, FULL_SHARE - share, &sample->levels[0]);
    sample->blends = vany(share > 0);
    if (sample->blends)
        sheet_locate_level(sheet, level + 1, u, v, share, &sample->levels[1]);
}

VINLINE void sheet_prefetch(const sgi_sheet *sheet, const vsample *sample)
{
    for (int level = 0; level <= sample->blends; level++) {
        VUNROLL
        for (int lane = 0; lane < LANES; lane++)
            __builtin_prefetch(sheet->texels + sample->levels[level].index[lane] +
                               (lane & 1) * SGI_STRIP_PITCH);
    }
}

VINLINE vchannels sheet_read(const sgi_sheet *sheet, const vsample *sample)
{
    return filter_texels(sheet->texels, SGI_STRIP_PITCH, &sample->levels[0],
                         sample->blends ? &sample->levels[1] : NULL);
}

#endif
