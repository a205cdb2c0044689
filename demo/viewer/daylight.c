#include "viewer/daylight.h"

#define RADIANS_PER_HOUR (GLM_PIf / 12)
#define USUAL_NOON_ELEVATION 0.95f /* radians: a Mediterranean spring */

#define DUSK_PER_IRRADIANCE 0.002f

/* A day passes in 40 s and a night in 15. Dusk and dawn, where most happens, take their time. */
#define DAY_HOURS_PER_SECOND 0.3f
#define NIGHT_HOURS_PER_SECOND 1.1f

/* Chosen by eye, with far less range than nature's so that lamps count by day and the moon by
 * night. The sky is radiance for a high sun of irradiance 1. */
typedef struct palette {
    float height; /* the sine of the sun's elevation */
    vec3s light;
    vec3s zenith, horizon;
} palette;

#define RGB(r, g, b) \
    { \
        { \
            (r) / 1000.0f, (g) / 1000.0f, (b) / 1000.0f \
        } \
    }

/* clang-format off */
static const palette palettes[] = { /* in thousandths */
    {-0.30f, RGB(0.5f, 0.9f, 2),  RGB(.01f, .03f, .12f), RGB(.03f, .07f, 0.2f)},
    {-0.12f, RGB(.2f, .3f, .6f),  RGB(0.2f, 0.7f, 3),    RGB(1.4f, 1.8f, 4)},
    { 0.00f, RGB(0, 0, 0),        RGB(1.5f, 7.5f, 26),   RGB(34, 21, 20)},
    { 0.08f, RGB(480, 170, 45),   RGB(4, 16, 52),        RGB(70, 48, 40)},
    { 0.25f, RGB(880, 560, 280),  RGB(7, 28, 95),        RGB(80, 85, 105)},
    { 0.55f, RGB(1000, 870, 690), RGB(8, 35, 130),       RGB(70, 110, 165)},
    { 1.00f, RGB(1000, 950, 860), RGB(8, 38, 140),       RGB(70, 115, 175)}};
/* clang-format on */

static palette palette_at(float height)
{
    const palette *low = palettes, *last = &palettes[sizeof palettes / sizeof *palettes - 1];
    while (low + 1 < last && low[1].height < height)
        low++;
    const palette *high = low + 1;
    float t = glm_clamp_zo((height - low->height) / (high->height - low->height));
    return (palette){height, glms_vec3_lerp(low->light, high->light, t),
                     glms_vec3_lerp(low->zenith, high->zenith, t),
                     glms_vec3_lerp(low->horizon, high->horizon, t)};
}

/* The sun runs on a great circle, as at an equinox. */
bearing daylight_sun(const daylight *day)
{
    float angle = (day->hour - 12) * RADIANS_PER_HOUR;
    vec3s west = bearing_vector((bearing){day->noon.azimuth + GLM_PI_2f, 0});
    return bearing_of(
        vec_along(glms_vec3_scale(west, sinf(angle)), bearing_vector(day->noon), cosf(angle)));
}

void daylight_place_sun(daylight *day, bearing sun)
{
    day->noon = (bearing){0, fmaxf(fabsf(sun.elevation), USUAL_NOON_ELEVATION)};
    float from_noon = acosf(glm_clamp(sinf(sun.elevation) / sinf(day->noon.elevation), -1, 1));
    day->hour = 12 + (day->hour < 12 ? -from_noon : from_noon) / RADIANS_PER_HOUR;
    day->noon.azimuth = sun.azimuth - daylight_sun(day).azimuth;
}

daylight daylight_through(const sgi_light *sun)
{
    daylight day = {.hour = 12, .irradiance = sun->intensity * glms_vec3_max(vec_load(sun->color))};
    daylight_place_sun(&day, bearing_of(glms_vec3_negate(vec_load(sun->direction))));
    return day;
}

void daylight_advance(daylight *day, float seconds)
{
    float night = glm_smoothstep(0.15f, 0.5f, -sinf(daylight_sun(day).elevation));
    float pace = glm_lerp(DAY_HOURS_PER_SECOND, NIGHT_HOURS_PER_SECOND, night);
    day->hour = fmodf(day->hour + seconds * pace, 24);
}

daylight_state daylight_evaluate(const daylight *day)
{
    const float ground_albedo = 0.4f;
    vec3s sun = bearing_vector(daylight_sun(day));
    palette colors = palette_at(sun.y);
    float brightest = glms_vec3_max(colors.light);
    daylight_state state = {.color = {1, 1, 1},
                            .intensity = brightest * day->irradiance,
                            .sky = {.struct_size = sizeof state.sky,
                                    .type = SGI_SKY_GRADIENT,
                                    .intensity = day->irradiance}};
    /* The moon is full, and so opposite the sun. The light is out when they change places. */
    vec_store(state.direction, sun.y > 0 ? glms_vec3_negate(sun) : sun);
    if (brightest > 0)
        vec_store(state.color, glms_vec3_divs(colors.light, brightest));
    vec_store(state.sky.color, colors.zenith);
    vec_store(state.sky.horizon, colors.horizon);
    vec_store(state.sky.ground, glms_vec3_scale(colors.horizon, ground_albedo));
    return state;
}

float daylight_dusk_radiance(const daylight *day)
{
    return DUSK_PER_IRRADIANCE * day->irradiance;
}
