/* The public ray cast. */
#include "base/error.h"
#include "base/maths.h"
#include "format/descriptors.h"
#include "render/pipeline.h"
#include "render/raster/ray.h"

#include <softgi/rays.h>

typedef struct ray_filter {
    const sgi_raster_scene *scene;
    const sgi_ray *ray;
} ray_filter;

static bool accept_draw(const void *context, uint32_t draw)
{
    const ray_filter *filter = context;
    return filter->ray->accept(filter->ray->user, filter->scene->owners.at[draw].handle);
}

sgi_result sgi_pipeline_cast_ray(const sgi_pipeline *pipeline, const sgi_ray *ray, sgi_hit *hit,
                                 sgi_error *error)
{
    sgi_ray own;
    SGI_REQUIRE(pipeline && hit, SGI_ERROR_ARGUMENT, "the pipeline or the hit is NULL");
    SGI_TRY(SGI_STRUCT_READ(sgi_ray, &own, ray, error));
    SGI_REQUIRE(hit->struct_size == sizeof *hit, SGI_ERROR_ARGUMENT,
                "set the hit's struct_size to sizeof(sgi_hit)");
    SGI_REQUIRE(sgi_all_sane(own.origin, 3) && sgi_all_sane(own.direction, 3) && own.length >= 0,
                SGI_ERROR_ARGUMENT,
                "the ray's origin or direction is not a number or too large, or its length is not "
                "0 or more");
    const vec3s way = sgi_unit_or(sgi_v3(own.direction), glms_vec3_zero());
    SGI_REQUIRE(glms_vec3_norm2(way) > 0, SGI_ERROR_ARGUMENT, "the ray's direction is 0");
    SGI_REQUIRE(!pipeline->meshes.half_updated, SGI_ERROR_MEMORY,
                "the last frame failed: draw one before casting a ray");

    sgi_raster_ray inner = {.origin = {own.origin[0], own.origin[1], own.origin[2]},
                            .direction = {way.x, way.y, way.z},
                            .accept = own.accept ? accept_draw : NULL,
                            .context = &(ray_filter){pipeline->scene, &own}};
    sgi_raster_hit found = {.distance = own.length > 0 ? fminf(own.length, FLT_MAX) : FLT_MAX};
    *hit = (sgi_hit){.struct_size = sizeof *hit, .renderer = SGI_NONE};
    if (!SGI_KERNEL_PICK(pipeline->isa, sgi_raster_cast)(pipeline->scene->raster, &inner, &found))
        return SGI_OK;
    hit->renderer = pipeline->scene->owners.at[found.source.draw].handle;
    hit->submesh = found.source.submesh;
    hit->triangle = found.source.triangle;
    hit->distance = found.distance;
    sgi_v3_store(hit->position, sgi_v3_madd(sgi_v3(own.origin), way, found.distance));
    sgi_v3_store(hit->normal, sgi_unit_or(sgi_v3(found.normal), glms_vec3_negate(way)));
    return SGI_OK;
}
