/* Spawns, animates and removes ever larger crowds of one model, on one thread, and gives the
 * processor time for each object. Usage: spawning LEVEL.sgi MODEL */
#include "base/error.h"

#include <softgi/import.h>
#include <stdio.h>
#include <time.h>

enum { MOST_OBJECTS = 10000 };

/* Microseconds for each of `count`, since the last call. */
static double lap(uint32_t count)
{
    static clock_t last;
    clock_t since = clock() - last;
    last += since;
    return (double)since * 1e6 / CLOCKS_PER_SEC / count;
}

static sgi_result measure(sgi_runtime *runtime, uint32_t model, uint32_t count, double times[3],
                          sgi_error *error)
{
    static uint32_t objects[MOST_OBJECTS];
    SGI_TRY(sgi_runtime_set_time(runtime, 0.0, error));
    lap(1);
    for (uint32_t i = 0; i < count; i++)
        SGI_TRY(sgi_object_spawn(runtime, model, NULL, &objects[i], error));
    times[0] = lap(count);
    SGI_TRY(sgi_runtime_set_time(runtime, 0.3, error));
    times[1] = lap(count);
    for (uint32_t i = 0; i < count; i++)
        SGI_TRY(sgi_object_remove(runtime, objects[i], error));
    times[2] = lap(count);
    return SGI_OK;
}

static sgi_result measure_all(sgi_runtime *runtime, const char *path, sgi_error *error)
{
    uint32_t model = 0;
    SGI_TRY(sgi_model_import(runtime, path, NULL, &model, error));
    printf("objects   spawn animate  remove  (microseconds each)\n");
    for (uint32_t count = 100; count <= MOST_OBJECTS; count *= 10) {
        double times[3];
        for (int round = 0; round < 2; round++) /* the first one allocates */
            SGI_TRY(measure(runtime, model, count, times, error));
        printf("%7u %7.2f %7.2f %7.2f\n", count, times[0], times[1], times[2]);
    }
    return SGI_OK;
}

int main(int argc, char **argv)
{
    sgi_error error = {SGI_ERROR_ARGUMENT, "usage: spawning LEVEL.sgi MODEL"};
    sgi_level *level = NULL;
    sgi_runtime *runtime = NULL;
    bool done = argc == 3 && sgi_level_load(argv[1], NULL, &level, &error) == SGI_OK &&
                sgi_runtime_create(level, NULL, &runtime, &error) == SGI_OK &&
                measure_all(runtime, argv[2], &error) == SGI_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    return !done;
}
