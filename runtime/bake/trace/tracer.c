/* Building a tracer. Instances are flattened into the world, which Embree traces fastest. */
#include "bake/baking.h"
#include "bake/trace/tracer_data.h"
#include "lighting/world/world.h"

/* The build runs on the calling thread, so that no thread starts that the host did not ask for. */
static const char DEVICE_CONFIG[] = "threads=1";

/* Past this many faces, spatial splits take longer to build than they save. */
enum { MOST_FACES_FOR_SPLITS = 2000000 };

/* Rays start at least this far off a surface: a share of the scene's size up to a fixed length,
 * which clears faces that an exporter's rounding has moved apart, and never less than the rounding
 * of the farthest vertex. */
static const float LIFT_PER_SIZE = 1e-5f, USUAL_LIFT = 2e-4f, LIFT_PER_EXTENT = 0x1p-22f;

typedef struct tracer_desc {
    const sgi_level *level;
    const sgi_body *bodies; /* NULL: the static renderers, at rest */
    sgi_jobs *jobs;
    sgi_baking *baking; /* to cancel; may be NULL */
    bool sketch, untextured;
} tracer_desc;

static bool is_traced(const tracer_desc *desc, uint32_t renderer)
{
    return desc->bodies || desc->sketch || !desc->level->renderers.at[renderer].dynamic;
}

/* The submesh of each triangle of each mesh. */
static uint32_t *list_submeshes(const sgi_geometry *geometry, sgi_heap *heap)
{
    uint32_t *submeshes = SGI_NEW(heap, uint32_t, geometry->triangles.count);
    for (uint32_t m = 0; submeshes && m < geometry->meshes.count; m++) {
        const sgi_mesh_record *mesh = &geometry->meshes.at[m];
        for (uint32_t s = 0; s < mesh->submeshes.count; s++) {
            sgi_submesh run = geometry->submeshes.at[mesh->submeshes.first + s];
            for (uint32_t t = 0; t < run.triangle_count; t++)
                submeshes[mesh->triangles.first + run.first_triangle + t] = s;
        }
    }
    return submeshes;
}

static void place_renderer(sgi_tracer *tracer, const tracer_desc *desc, uint32_t renderer,
                           const uint32_t *submeshes)
{
    const sgi_level *level = tracer->level;
    const sgi_geometry *geometry = &level->geometry;
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, renderer);
    const sgi_body *body = desc->bodies ? &desc->bodies[renderer] : NULL;
    mat4s world = sgi_m4(body ? body->world : level->instances.at[renderer].world);
    const sgi_float3 *local = body ? body->positions : geometry->positions.at + mesh->positions;
    sgi_float3 *positions = tracer->positions + tracer->vertex_count;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        sgi_v3_store(positions[v].v, sgi_m4_point(world, sgi_v3(local[v].v)));
    tracer->vertex_count += mesh->vertex_count;
    tracer->placed[renderer] = (sgi_placed){
        .triangles = geometry->triangles.at + mesh->triangles.first,
        .submeshes = submeshes + mesh->triangles.first,
        .shells = tracer->shells.of_triangle + mesh->triangles.first,
        .positions = positions,
        .normals = body ? body->normals : SGI_VERTICES(geometry, mesh, normals),
        .colors = SGI_VERTICES(geometry, mesh, colors),
        .uv = {SGI_VERTICES(geometry, mesh, uv0), SGI_VERTICES(geometry, mesh, material_uv)},
        .triangle_count = mesh->triangles.count,
        .first_slot = level->instances.at[renderer].first_slot,
        .mirrored = sgi_m4_mirrors(world),
        .shadowless = level->renderers.at[renderer].no_shadows,
        .normal_matrix = sgi_m4_normal_matrix(world)};
}

static sgi_result place_renderers(sgi_tracer *tracer, const tracer_desc *desc, sgi_error *error)
{
    const sgi_level *level = tracer->level;
    uint64_t vertices = 0, triangles = 0;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        vertices += is_traced(desc, r) ? sgi_level_mesh_of(level, r)->vertex_count : 0;
        triangles += is_traced(desc, r) ? sgi_level_mesh_of(level, r)->triangles.count : 0;
    }
    SGI_REQUIRE(vertices < UINT32_MAX, SGI_ERROR_LIMIT, "the renderers have too many vertices");
    const uint32_t *submeshes = list_submeshes(&level->geometry, &tracer->heap);
    uint8_t *hidden_sides = SGI_NEW(&tracer->heap, uint8_t, triangles);
    tracer->placed = SGI_NEW(&tracer->heap, sgi_placed, level->renderers.count);
    /* Embree reads 16 bytes at the last vertex. */
    tracer->positions = SGI_NEW(&tracer->heap, sgi_float3, vertices + 1);
    if (!submeshes || !hidden_sides || !tracer->placed || !tracer->positions ||
        !sgi_shells_find(&tracer->shells, &tracer->heap, &level->geometry))
        return SGI_OUT_OF_MEMORY(error);

    sgi_box bounds = sgi_box_empty();
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        if (!is_traced(desc, r))
            continue;
        SGI_TRY(sgi_baking_poll(desc->baking, 0));
        place_renderer(tracer, desc, r, submeshes);
        tracer->placed[r].hidden_sides = hidden_sides;
        hidden_sides += tracer->placed[r].triangle_count;
        sgi_box_merge(&bounds, &level->instances.at[r].bounds);
    }
    float size = glms_vec3_norm(sgi_box_size(&bounds));
    tracer->least_lift = fmaxf(fminf(size * LIFT_PER_SIZE, USUAL_LIFT), size * LIFT_PER_EXTENT);
    return SGI_OK;
}

/* Counts each group's faces, and lists them once the group has room. */
static sgi_result sort_faces(sgi_tracer *tracer)
{
    const sgi_level *level = tracer->level;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        const sgi_placed *placed = &tracer->placed[r];
        int casting = placed->shadowless ? SGI_GROUP_SHADOWLESS : 0;
        for (uint32_t t = 0; t < placed->triangle_count; t++) {
            SGI_TRY(sgi_baking_poll(tracer->baking, t));
            const sgi_material *material =
                sgi_level_slot_material(level, placed->first_slot + placed->submeshes[t]);
            placed->hidden_sides[t] = material->double_sided ? 0 : SGI_BACK_HIDDEN;
            if (material->alpha_mode == SGI_ALPHA_BLEND)
                continue;
            int masking = material->alpha_mode == SGI_ALPHA_MASK && tracer->coarse_textures
                              ? SGI_GROUP_MASKED
                              : 0;
            sgi_face_group *group = &tracer->groups[casting | masking];
            uint32_t face = group->count++;
            if (!group->faces)
                continue;
            group->faces[face] = (sgi_face){r, t};
            for (int i = 0; i < 3; i++)
                group->triangles[face].v[i] =
                    (uint32_t)(placed->positions - tracer->positions) + placed->triangles[t].v[i];
        }
    }
    return SGI_OK;
}

static sgi_result group_faces(sgi_tracer *tracer, sgi_error *error)
{
    SGI_TRY(sort_faces(tracer));
    for (int g = 0; g < SGI_GROUP_COUNT; g++) {
        uint32_t count = tracer->groups[g].count;
        tracer->groups[g] =
            (sgi_face_group){.tracer = tracer,
                             .faces = SGI_NEW(&tracer->heap, sgi_face, count),
                             .triangles = SGI_NEW(&tracer->heap, sgi_triangle, count + 1),
                             .masked = g & SGI_GROUP_MASKED,
                             .shadowless = g & SGI_GROUP_SHADOWLESS};
        if (!tracer->groups[g].faces || !tracer->groups[g].triangles)
            return SGI_OUT_OF_MEMORY(error);
    }
    return sort_faces(tracer);
}

static void attach_group(sgi_tracer *tracer, unsigned index, enum RTCBuildQuality quality)
{
    sgi_face_group *group = &tracer->groups[index];
    RTCGeometry geometry = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry)
        return;
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               tracer->positions, 0, sizeof(sgi_float3), tracer->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               group->triangles, 0, sizeof(sgi_triangle), group->count);
    rtcSetGeometryMask(geometry, ~0u);
    rtcSetGeometryBuildQuality(geometry, quality);
    rtcSetGeometryUserData(geometry, group);
    if (group->masked || group->shadowless) {
        rtcSetGeometryIntersectFilterFunction(geometry, sgi_tracer_filter);
        rtcSetGeometryOccludedFilterFunction(geometry, sgi_tracer_filter);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(tracer->scene, geometry, index);
    rtcReleaseGeometry(geometry);
}

static bool keep_building(void *baking, double fraction)
{
    (void)fraction;
    return !sgi_baking_cancelled(baking);
}

static sgi_result embree_result(RTCDevice device, sgi_error *error)
{
    enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_CANCELLED)
        return SGI_ERROR_CANCELLED;
    if (code == RTC_ERROR_OUT_OF_MEMORY)
        return SGI_OUT_OF_MEMORY(error);
    SGI_REQUIRE(device && code == RTC_ERROR_NONE, SGI_ERROR_MEMORY,
                "Embree cannot build the scene (its error %d)", (int)code);
    return SGI_OK;
}

/* Both are options of Embree's own build. With the wrong one, light would pass through walls or be
 * stopped by cut-outs, and nothing would fail. Ray masks are not used, so either choice will do. */
static sgi_result check_embree(RTCDevice device, sgi_error *error)
{
    SGI_REQUIRE(rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED),
                SGI_ERROR_FORMAT,
                "this Embree has no filter functions; build it with EMBREE_FILTER_FUNCTION=ON");
    SGI_REQUIRE(!rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED),
                SGI_ERROR_FORMAT,
                "this Embree culls back faces; build it with EMBREE_BACKFACE_CULLING=OFF");
    return SGI_OK;
}

/* A thread's first commit starts TBB, which takes megabytes. If that fails, releasing the scene
 * tries again, from a destructor, and ends the program. So the first commit is of the empty scene,
 * which is small enough to abandon. */
static sgi_result start_scene(sgi_tracer *tracer, sgi_error *error)
{
    tracer->device = rtcNewDevice(DEVICE_CONFIG);
    SGI_TRY(embree_result(tracer->device, error));
    SGI_TRY(check_embree(tracer->device, error));
    RTCScene scene = rtcNewScene(tracer->device);
    SGI_TRY(embree_result(tracer->device, error));
    rtcCommitScene(scene);
    SGI_TRY(embree_result(tracer->device, error));
    tracer->scene = scene;
    return SGI_OK;
}

static sgi_result build_scene(sgi_tracer *tracer, const tracer_desc *desc, sgi_error *error)
{
#if RTC_VERSION_MAJOR >= 4
    const int filter_per_ray = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#else
    const int filter_per_ray = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#endif
    SGI_TRY(start_scene(tracer, error));
    enum RTCBuildQuality quality =
        !desc->sketch && tracer->level->header.at->triangles <= MOST_FACES_FOR_SPLITS
            ? RTC_BUILD_QUALITY_HIGH
            : RTC_BUILD_QUALITY_MEDIUM;
    rtcSetSceneFlags(tracer->scene, (enum RTCSceneFlags)(RTC_SCENE_FLAG_ROBUST | filter_per_ray));
    rtcSetSceneBuildQuality(tracer->scene, quality);
    if (desc->baking)
        rtcSetSceneProgressMonitorFunction(tracer->scene, keep_building, desc->baking);
    for (unsigned g = 0; g < SGI_GROUP_COUNT; g++)
        if (tracer->groups[g].count)
            attach_group(tracer, g, quality);
    rtcCommitScene(tracer->scene);
    return embree_result(tracer->device, error);
}

static sgi_result build(sgi_tracer *tracer, const tracer_desc *desc, sgi_error *error)
{
    SGI_TRY(place_renderers(tracer, desc, error));
    if (!desc->untextured)
        SGI_TRY(sgi_coarse_textures_make(desc->level, &tracer->heap, desc->jobs, desc->baking,
                                         &tracer->coarse_textures, error));
    SGI_TRY(group_faces(tracer, error));
    return build_scene(tracer, desc, error);
}

static sgi_result create(const tracer_desc *desc, const sgi_heap *like, sgi_tracer **created,
                         sgi_error *error)
{
    sgi_host host = {.user = like->user, .allocate = like->allocate, .release = like->release};
    sgi_tracer *tracer = sgi_heap_new_owner(&host, sizeof *tracer);
    if (!tracer)
        return SGI_OUT_OF_MEMORY(error);
    tracer->level = desc->level;
    tracer->baking = desc->baking;
    sgi_result result = build(tracer, desc, error);
    if (result == SGI_OK)
        *created = tracer;
    else
        sgi_tracer_destroy(tracer);
    return result;
}

sgi_result sgi_tracer_create(const sgi_level *level, const sgi_heap *like, sgi_jobs *jobs,
                             sgi_tracer **tracer, sgi_error *error)
{
    return create(&(tracer_desc){level, .jobs = jobs}, like, tracer, error);
}

sgi_result sgi_tracer_create_posed(const sgi_level *level, const sgi_body *bodies,
                                   const sgi_heap *like, sgi_jobs *jobs, sgi_tracer **tracer,
                                   sgi_error *error)
{
    return create(&(tracer_desc){level, bodies, .jobs = jobs}, like, tracer, error);
}

sgi_result sgi_tracer_create_sketch(const sgi_level *level, bool textures, const sgi_heap *like,
                                    sgi_tracer **tracer, sgi_error *error)
{
    sgi_heap heap;
    sgi_heap_init_like(&heap, like);
    tracer_desc desc = {level, .sketch = true, .untextured = !textures};
    sgi_result result = sgi_jobs_start(&heap, &(sgi_host){.threads = 1}, &desc.jobs, error);
    if (result == SGI_OK)
        result = create(&desc, like, tracer, error);
    sgi_jobs_stop(desc.jobs);
    sgi_heap_clear(&heap);
    return result;
}

sgi_result sgi_bake_tracer(sgi_baking *baking)
{
    return create(&(tracer_desc){baking->level, NULL, baking->jobs, .baking = baking},
                  &baking->heap, &baking->tracer, baking->error);
}

void sgi_tracer_destroy(sgi_tracer *tracer)
{
    if (!tracer)
        return;
    if (tracer->scene)
        rtcReleaseScene(tracer->scene);
    if (tracer->device)
        rtcReleaseDevice(tracer->device);
    sgi_heap_clear(&tracer->heap);
}
