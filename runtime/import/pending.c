#include <softgi/import.h>
sgi_result sgi_scene_import(const char *path, const sgi_import_desc *desc, sgi_scene **scene,
                            sgi_error *error)
{
    (void)path;
    (void)desc;
    (void)scene;
    (void)error;
    return SGI_ERROR_FORMAT;
}
sgi_result sgi_runtime_edit(sgi_runtime *runtime, const sgi_import_desc *desc, sgi_camera *cameras,
                            sgi_error *error)
{
    (void)runtime;
    (void)desc;
    (void)cameras;
    (void)error;
    return SGI_OK;
}
