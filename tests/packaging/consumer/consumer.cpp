// Every public header from C++. With -Wpadded it also shows that no public struct has a hole.
#include <softgi/bake.h>
#include <softgi/base.h>
#include <softgi/import.h>
#include <softgi/level.h>
#include <softgi/probes.h>
#include <softgi/rays.h>
#include <softgi/render.h>
#include <softgi/runtime.h>
#include <softgi/scene.h>
#include <softgi/shadows.h>
#include <softgi/spans.h>

#include <cstring>

int main(int count, char **arguments)
{
    sgi_level *level = nullptr;
    sgi_runtime *runtime = nullptr;
    sgi_probe probe{};
    const float point[3] = {0, 1, 0};
    bool ran = count == 2 && sgi_level_load(arguments[1], nullptr, &level, nullptr) == SGI_OK &&
               sgi_runtime_create(level, nullptr, &runtime, nullptr) == SGI_OK &&
               sgi_runtime_settle(runtime) == SGI_OK &&
               sgi_probe_sample(runtime, point, nullptr, &probe) == SGI_OK;
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    return ran && probe.sh.c[0] > 0 && std::strcmp(sgi_version(), SGI_VERSION) == 0 ? 0 : 1;
}
