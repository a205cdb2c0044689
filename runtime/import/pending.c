#include <softgi/import.h>
sgi_result sgi_runtime_edit(sgi_runtime *runtime, const sgi_import_desc *desc, sgi_camera *cameras,
                            sgi_error *error)
{
    (void)runtime;
    (void)desc;
    (void)cameras;
    (void)error;
    return SGI_OK;
}
