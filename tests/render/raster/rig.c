#include "render/raster/rig.h"

#include "base/maths.h"
#include "support/check.h"

test_rig *test_rig_new(sgi_isa max_isa)
{
    test_rig *rig = sgi_heap_new_owner(NULL, sizeof *rig);
    require(rig);
    rig->raster = sgi_raster_new(&rig->heap, sgi_isa_select(max_isa));
    rig->tile = sgi_tile_new(&rig->heap);
    require(rig->raster && rig->tile && sgi_tile_reserve_blending(rig->tile, &rig->heap));
    assert_ok(sgi_raster_commit(rig->raster, &error));
    return rig;
}

void test_rig_free(test_rig *rig)
{
    sgi_heap_clear(&rig->heap);
}

sgi_shape_tree *test_rig_add(test_rig *rig, test_soup soup)
{
    uint32_t *indices = SGI_NEW(&rig->heap, uint32_t, 3 * soup.triangles);
    sgi_submesh *submesh = SGI_NEW(&rig->heap, sgi_submesh, 1);
    sgi_raster_state *coverage = SGI_NEW(&rig->heap, sgi_raster_state, 1);
    require(indices && submesh && coverage);
    for (uint32_t i = 0; i < 3 * soup.triangles; i++)
        indices[i] = i;
    submesh->triangle_count = soup.triangles;
    *coverage = soup.coverage;
    sgi_mesh mesh = {.vertex_count = 3 * soup.triangles,
                     .triangle_count = soup.triangles,
                     .submesh_count = 1,
                     .indices = indices,
                     .submeshes = submesh,
                     .positions.data = soup.corners,
                     .uv0.data = soup.uvs};
    sgi_shape_tree *shape = sgi_shape_new(&rig->heap, &mesh, soup.dynamic);
    require(shape);
    sgi_draw draw = {shape, coverage, {0}, soup.dynamic, !soup.no_shadows, 0};
    sgi_m4_store(draw.world, soup.world ? sgi_m4(soup.world) : glms_mat4_identity());
    assert_ok(sgi_raster_set_draw(rig->raster, rig->draws++, &draw, &error));
    assert_ok(sgi_raster_commit(rig->raster, &error));
    return shape;
}

static void read_tile(test_rig *rig, test_frame *frame)
{
    sgi_tile *tile = rig->tile;
    uint32_t width = frame->viewpoint.width, first = tile->y * width + tile->x;
    for (uint32_t y = 0; y < tile->height; y++) {
        for (uint32_t x = 0; x < tile->width; x++) {
            frame->depth[first + y * width + x] = tile->solid.depth[sgi_tile_index(x, y)];
            frame->ids[first + y * width + x] = tile->solid.ids[sgi_tile_index(x, y)];
        }
    }
    frame->triangles += tile->triangles;
}

test_frame test_rig_draw(test_rig *rig, sgi_camera camera, uint32_t width, uint32_t height)
{
    test_frame frame = {sgi_viewpoint_of(&camera, width, height), width * height, 0,
                        SGI_NEW(&rig->heap, float, width *height),
                        SGI_NEW(&rig->heap, uint32_t, width * height)};
    require(frame.depth && frame.ids);
    for (uint32_t y = 0; y < height; y += SGI_TILE_SIZE) {
        for (uint32_t x = 0; x < width; x += SGI_TILE_SIZE) {
            sgi_raster_draw_tile(rig->raster, &frame.viewpoint, x, y, rig->tile);
            read_tile(rig, &frame);
        }
    }
    return frame;
}

/* A point of a cube's grid. Faces that share it give it the same place. */
static sgi_float3 ball_point(const uint32_t grid[3], uint32_t cuts, float radius, uint64_t seed)
{
    sgi_random random = {seed << 48 ^ (uint64_t)grid[0] << 32 ^ (uint64_t)grid[1] << 16 ^ grid[2]};
    vec3s point;
    for (int i = 0; i < 3; i++)
        point.raw[i] = 2.0f * (float)grid[i] - (float)cuts;
    sgi_float3 result;
    sgi_v3_store(result.v, glms_vec3_scale(glms_vec3_normalize(point),
                                           radius * sgi_random_between(&random, 0.6f, 1.0f)));
    return result;
}

sgi_float3 *test_rig_ball(test_rig *rig, uint32_t cuts, float radius, uint64_t seed)
{
    static const uint32_t steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    sgi_float3 *corners = SGI_NEW(&rig->heap, sgi_float3, 36 * cuts * cuts), *next = corners;
    require(corners);
    for (uint32_t face = 0; face < 6; face++) {
        for (uint32_t i = 0; i < 6 * cuts * cuts; i++) {
            uint32_t axis = face / 2, far = face % 2, cell = i / 6, grid[3];
            grid[axis] = far * cuts;
            grid[(axis + 2 - far) % 3] = cell % cuts + steps[i % 6][0];
            grid[(axis + 1 + far) % 3] = cell / cuts + steps[i % 6][1];
            *next++ = ball_point(grid, cuts, radius, seed);
        }
    }
    return corners;
}

void test_quad(sgi_float3 corners[6], const float centre[3], const float a[3], const float b[3])
{
    static const float signs[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    for (int c = 0; c < 6; c++)
        for (int i = 0; i < 3; i++)
            corners[c].v[i] = centre[i] + signs[c][0] * a[i] + signs[c][1] * b[i];
}
