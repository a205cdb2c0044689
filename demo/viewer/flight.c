#include "viewer/flight.h"

#define STEEP 1.55f            /* radians: past this pitch, +Y no longer tells which way is up */
#define RESPONSE_SECONDS 0.09f /* in which the velocity gets most of the way to the thrust */

/* Right, up and forward, without the roll. */
static mat3s level_axes(const flight *f)
{
    vec3s forward = bearing_vector(f->heading);
    vec3s right = glms_vec3_cross(bearing_vector((bearing){f->heading.azimuth, 0}), VEC_UP);
    return (mat3s){.col = {right, glms_vec3_cross(right, forward), forward}};
}

static mat3s axes(const flight *f)
{
    mat3s level = level_axes(f);
    vec3s up = vec_along(glms_vec3_scale(level.col[1], cosf(f->roll)), level.col[0], sinf(f->roll));
    return (mat3s){.col = {glms_vec3_cross(level.col[2], up), up, level.col[2]}};
}

void flight_jump(flight *f, const sgi_camera *camera)
{
    f->position = vec_load(camera->position);
    f->velocity = glms_vec3_zero();
    f->heading = bearing_of(glms_vec3_sub(vec_load(camera->target), f->position));
    if (camera->target[0] == camera->position[0] && camera->target[2] == camera->position[2])
        f->heading.azimuth = 0;
    f->fov = camera->fov > 0 ? camera->fov : DEFAULT_FOV;
    f->near_plane = camera->near_plane;
    f->ortho_height = camera->ortho_height;
    vec3s up = glms_mat3_mulv(glms_mat3_transpose(level_axes(f)), vec_load(camera->up));
    bool is_upright = camera->up[0] == 0 && camera->up[1] >= 0 && camera->up[2] == 0;
    f->roll = is_upright ? 0 : atan2f(up.x, up.y);
}

sgi_camera flight_camera(const flight *f)
{
    /* Far from the origin, a near target would round to a few directions. */
    float reach = fmaxf(glms_vec3_norm(f->position), 1);
    sgi_camera camera = {.struct_size = sizeof camera,
                         .fov = f->fov,
                         .near_plane = f->near_plane,
                         .ortho_height = f->ortho_height};
    if (f->roll != 0 || fabsf(f->heading.elevation) > STEEP)
        vec_store(camera.up, axes(f).col[1]);
    vec_store(camera.position, f->position);
    vec_store(camera.target, vec_along(f->position, bearing_vector(f->heading), reach));
    return camera;
}

void flight_turn(flight *f, float right, float up)
{
    f->heading.azimuth = remainderf(f->heading.azimuth + right, 2 * GLM_PIf);
    f->heading.elevation = glm_clamp(f->heading.elevation + up, -GLM_PI_2f, GLM_PI_2f);
}

void flight_advance(flight *f, vec3s thrust, float seconds)
{
    mat3s directions = level_axes(f);
    directions.col[1] = VEC_UP;
    vec3s wanted = glms_vec3_scale(glms_mat3_mulv(directions, thrust), f->speed);
    f->velocity = glms_vec3_lerp(wanted, f->velocity, expf(-seconds / RESPONSE_SECONDS));
    if (glms_vec3_norm(f->velocity) < f->speed * 1e-3f)
        f->velocity = glms_vec3_zero();
    f->position = vec_along(f->position, f->velocity, seconds);
}

vec3s flight_to_view(const flight *f, vec3s position)
{
    return glms_mat3_mulv(glms_mat3_transpose(axes(f)), glms_vec3_sub(position, f->position));
}

vec3s flight_to_world(const flight *f, vec3s seen)
{
    return glms_vec3_add(f->position, glms_mat3_mulv(axes(f), seen));
}

/* Pixels in a metre, at a depth. */
static float zoom_at(const flight *f, point screen, float depth)
{
    return screen.y /
           (f->ortho_height > 0 ? f->ortho_height : 2 * tanf(glm_rad(f->fov) / 2) * depth);
}

point flight_project(const flight *f, point screen, vec3s seen)
{
    float zoom = zoom_at(f, screen, seen.z);
    return (point){screen.x / 2 + seen.x * zoom, screen.y / 2 - seen.y * zoom};
}

vec3s flight_unproject(const flight *f, point screen, point at, float depth)
{
    float zoom = zoom_at(f, screen, depth);
    return (vec3s){{(at.x - screen.x / 2) / zoom, (screen.y / 2 - at.y) / zoom, depth}};
}
