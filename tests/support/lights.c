#include "support/lights.h"

#include "support/check.h"

#include <softgi/runtime.h>

double test_rectangle_irradiance(sgi_light light, vec3s point, vec3s normal)
{
    enum { PARTS = 64 };
    vec3s right, up, forward = glms_vec3_normalize(sgi_v3(light.direction));
    light.struct_size = sizeof light;
    assert_ok(sgi_light_get_axes(&light, right.raw, up.raw));
    double sum = 0.0;
    for (int y = 0; y < PARTS; y++)
        for (int x = 0; x < PARTS; x++) {
            vec3s way = glms_vec3_sub(sgi_v3(light.position), point);
            way = sgi_v3_madd(way, right, light.size[0] * (((float)x + 0.5f) / PARTS - 0.5f));
            way = sgi_v3_madd(way, up, light.size[1] * (((float)y + 0.5f) / PARTS - 0.5f));
            sum += fmaxf(glms_vec3_dot(way, normal), 0) * fmaxf(-glms_vec3_dot(way, forward), 0) /
                   glm_pow2(glms_vec3_norm2(way));
        }
    return light.intensity * sum / (PARTS * PARTS);
}

sgi_image test_panes(void)
{
    enum { SIDE = 64, HALF = SIDE / 2 };
    static uint32_t pixels[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            pixels[y][x] = x < HALF ? 0xFF0000FF : y < HALF ? 0xFF00FF00 : 0xFF000000;
    return (sgi_image){sizeof(sgi_image), SIDE, SIDE, sizeof pixels, pixels};
}

uint32_t test_add_panes(sgi_scene *scene)
{
    const sgi_image image = test_panes();
    uint32_t index = 0;
    assert_ok(sgi_scene_add_image(scene, "panes", &image, &index, &error));
    return index;
}
