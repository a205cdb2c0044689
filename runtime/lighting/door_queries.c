/* The public queries of a runtime's doors. */
#include "lighting/runtime.h"

sgi_result sgi_opening_get_open_share(const sgi_runtime *runtime, uint32_t index, float *share)
{
    if (!runtime || !share || index >= runtime->published.light.doors.count)
        return SGI_ERROR_ARGUMENT;
    *share = runtime->published.light.doors.at[index].open;
    return SGI_OK;
}
