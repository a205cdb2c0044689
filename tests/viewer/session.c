#include "viewer/session.h"

#include "support/check.h"

cli_options yard_options(void)
{
    return (cli_options){.input = YARD_FILE,
                         .width = 96,
                         .height = 90,
                         .quality = SGI_QUALITY_PREVIEW,
                         .exposure = YARD_EXPOSURE,
                         .has_shading = true,
                         .host = {.struct_size = sizeof(sgi_host), .threads = 1}};
}

bool step(viewer *v)
{
    assert_ok(viewer_step(v, &error));
    return true;
}

void settle(viewer *v)
{
    await(step(v) && v->world && !v->progress.busy);
}

viewer *open_settled(const cli_options *options)
{
    viewer *v = NULL;
    assert_ok(viewer_open(options, &v, &error));
    settle(v);
    return v;
}

void drop(viewer *v, const char *path)
{
    SDL_Event event = {.type = SDL_DROPFILE};
    event.drop.file = SDL_strdup(path);
    require(SDL_PushEvent(&event) == 1);
    step(v);
}

int prepare(void **state)
{
    (void)state;
    yard_prepare();
    return setenv("SDL_VIDEODRIVER", "dummy", 1);
}
