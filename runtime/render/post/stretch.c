#include "render/post/stretch.h"

#include "base/error.h"
#include "format/descriptors.h"
#include "render/pipeline.h"

typedef struct stretching {
    sgi_byte_picture from, to;
    sgi_stretch_rows_fn *kernel;
} stretching;

static void stretch_band(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const stretching *work = context;
    uint32_t first = index * SGI_STRETCH_ROWS;
    work->kernel(&work->from, &work->to, first, SGI_MIN(first + SGI_STRETCH_ROWS, work->to.height));
}

static sgi_result accept_picture(sgi_byte_picture *picture, sgi_error *error)
{
    size_t row = sizeof(uint32_t) * picture->width;
    picture->pitch = picture->pitch ? picture->pitch : row;
    SGI_REQUIRE(picture->pixels && picture->width && picture->height && picture->pitch >= row,
                SGI_ERROR_ARGUMENT,
                "a picture needs pixels, a width, a height and a pitch of at least a row");
    SGI_REQUIRE(SGI_MAX(picture->width, picture->height) <= SGI_MAX_IMAGE_SIZE, SGI_ERROR_LIMIT,
                "a side of a picture is at most %u pixels", SGI_MAX_IMAGE_SIZE);
    return SGI_OK;
}

sgi_result sgi_pipeline_stretch(sgi_pipeline *pipeline, const sgi_frame *drawn, uint32_t width,
                                uint32_t height, void *pixels, size_t pitch, sgi_error *error)
{
    sgi_frame frame;
    SGI_REQUIRE(pipeline, SGI_ERROR_ARGUMENT, "the pipeline is NULL");
    SGI_TRY(SGI_STRUCT_READ(sgi_frame, &frame, drawn, error));
    SGI_REQUIRE(frame.format == SGI_TARGET_RGBA8 || frame.format == SGI_TARGET_BGRA8,
                SGI_ERROR_ARGUMENT, "only a frame of bytes can be stretched");
    SGI_REQUIRE(frame.pixels != pixels, SGI_ERROR_ARGUMENT, "a frame cannot be stretched in place");
    stretching work = {{frame.pixels, frame.pitch, frame.width, frame.height},
                       {pixels, pitch, width, height},
                       SGI_KERNEL_PICK(pipeline->isa, sgi_stretch_rows)};
    SGI_TRY(accept_picture(&work.from, error));
    SGI_TRY(accept_picture(&work.to, error));
    sgi_jobs_run(pipeline->jobs, (height + SGI_STRETCH_ROWS - 1) / SGI_STRETCH_ROWS, stretch_band,
                 &work);
    return SGI_OK;
}
