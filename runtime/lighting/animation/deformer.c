#include "lighting/animation/deformer.h"

#include "base/error.h"
#include "base/maths.h"
#include "format/descriptors.h"

enum {
    /* Some tens of microseconds of work: worth a job, and small enough to share one large mesh. */
    VERTICES_PER_JOB = 4096,
    JOBS_AT_ONCE = 256
};

sgi_deformer *sgi_deformer_new(sgi_heap *heap, const sgi_geometry *geometry,
                               const sgi_mesh_record *mesh)
{
    size_t joints = sgi_joints_used(geometry, mesh), vertices = mesh->vertex_count;
    sgi_deformer *deformer = sgi_alloc(heap, 1,
                                       sizeof *deformer + joints * sizeof(sgi_matrix) +
                                           2 * vertices * sizeof(sgi_float3) +
                                           (joints + mesh->morphs.count) * sizeof(float));
    if (!deformer)
        return NULL;
    deformer->joint_count = (uint32_t)joints;
    deformer->joints = (sgi_matrix *)(deformer + 1);
    deformer->positions = (sgi_float3 *)(deformer->joints + joints);
    deformer->joint_shares = (float *)(deformer->positions + 2 * vertices);
    deformer->weights = deformer->joint_shares + joints;
    deformer->work = (sgi_deformation){
        .geometry = geometry,
        .mesh = mesh,
        .positions = deformer->positions,
        .normals = mesh->normals != SGI_NONE ? deformer->positions + vertices : NULL};
    if (joints)
        sgi_sum_joint_weights(geometry, mesh, deformer->joint_shares, deformer->joint_count);
    return deformer;
}

/* ---- An engine's pose ---- */

static sgi_float3 read_vector(sgi_stream stream, size_t vertex)
{
    sgi_float3 vector;
    size_t stride = stream.stride ? stream.stride : sizeof vector;
    memcpy(&vector, (const char *)stream.data + vertex * stride, sizeof vector);
    return vector;
}

static sgi_result check_vectors(sgi_stream stream, uint32_t count, const char *name,
                                sgi_error *error)
{
    for (uint32_t v = 0; stream.data && v < count; v++) {
        sgi_float3 vector = read_vector(stream, v);
        SGI_REQUIRE(sgi_all_sane(vector.v, 3), SGI_ERROR_ARGUMENT,
                    "vertex %u: its %s is not a number, or is beyond %g", v, name,
                    (double)SGI_MAX_MAGNITUDE);
    }
    return SGI_OK;
}

static sgi_result check_pose(const sgi_deformer *deformer, const sgi_mesh_pose *pose,
                             sgi_error *error)
{
    const sgi_mesh_record *mesh = deformer->work.mesh;
    SGI_REQUIRE(!pose->joints == !pose->joint_count && !pose->morph_weights == !pose->morph_count,
                SGI_ERROR_ARGUMENT, "joints and morph weights each need an array and a count");
    SGI_REQUIRE(pose->positions.data ? !pose->joints && !pose->morph_weights : !pose->normals.data,
                SGI_ERROR_ARGUMENT,
                "new normals need new positions, and those leave no room for joints or weights");
    SGI_REQUIRE(!pose->joints || deformer->joint_count, SGI_ERROR_ARGUMENT,
                "the mesh has no joints and weights");
    SGI_REQUIRE(!pose->joints || pose->joint_count >= deformer->joint_count, SGI_ERROR_ARGUMENT,
                "there are %u joints, and the mesh uses %u", pose->joint_count,
                deformer->joint_count);
    for (size_t j = 0; pose->joints && j < deformer->joint_count; j++) {
        float unused[16];
        if (sgi_matrix_accept(unused, pose->joints + 16 * j, error) != SGI_OK) {
            sgi_error_prefix(error, "joint %zu", j);
            return SGI_ERROR_ARGUMENT;
        }
    }
    SGI_REQUIRE(!pose->morph_weights || pose->morph_count == mesh->morphs.count, SGI_ERROR_ARGUMENT,
                "there are %u morph weights for %u targets", pose->morph_count, mesh->morphs.count);
    SGI_REQUIRE(sgi_all_sane(pose->morph_weights, pose->morph_count), SGI_ERROR_ARGUMENT,
                "a morph weight is not a number, or is beyond %g", (double)SGI_MAX_MAGNITUDE);
    SGI_TRY(check_vectors(pose->positions, mesh->vertex_count, "position", error));
    return check_vectors(pose->normals, mesh->vertex_count, "normal", error);
}

static void copy_vertices(sgi_deformer *deformer, const sgi_mesh_pose *pose)
{
    uint32_t count = deformer->work.mesh->vertex_count;
    sgi_float3 *normals = pose->normals.data ? deformer->positions + count : NULL;
    deformer->bounds = sgi_box_empty();
    for (uint32_t v = 0; v < count; v++) {
        deformer->positions[v] = read_vector(pose->positions, v);
        sgi_box_add(&deformer->bounds, sgi_v3(deformer->positions[v].v));
        if (!normals)
            continue;
        sgi_float3 normal = read_vector(pose->normals, v);
        sgi_v3_store(normals[v].v, sgi_unit_or(sgi_v3(normal.v), glms_vec3_zero()));
    }
    deformer->normals = normals;
    deformer->flipped = false;
}

static sgi_result take_pose(sgi_deformer *deformer, const sgi_mesh_pose *pose, sgi_error *error)
{
    sgi_mesh_pose own = {0};
    if (pose)
        SGI_TRY(SGI_STRUCT_READ(sgi_mesh_pose, &own, pose, error));
    SGI_TRY(check_pose(deformer, &own, error));
    deformer->has_joints = own.joints != NULL;
    deformer->has_weights = own.morph_weights != NULL;
    deformer->has_vertices = own.positions.data != NULL;
    for (size_t j = 0; own.joints && j < deformer->joint_count; j++)
        sgi_matrix_accept(deformer->joints[j].m, own.joints + 16 * j, NULL);
    if (own.morph_weights)
        memcpy(deformer->weights, own.morph_weights, own.morph_count * sizeof(float));
    if (own.positions.data)
        copy_vertices(deformer, &own);
    return SGI_OK;
}

/* ---- Running ---- */

/* Whether most of a mesh hangs on joints that mirror it. */
static bool is_mirrored(const sgi_deformer *deformer)
{
    float vote = 0.0f;
    for (uint32_t j = 0; j < deformer->work.joint_count; j++)
        vote += sgi_m4_mirrors(sgi_m4(deformer->work.joints[j].m)) ? deformer->joint_shares[j]
                                                                   : -deformer->joint_shares[j];
    return vote > 0.0f;
}

static void choose_inputs(sgi_deformer *deformer)
{
    sgi_deformation *work = &deformer->work;
    work->morph_weights = deformer->has_weights ? deformer->weights : deformer->clip_weights;
    work->joint_count = deformer->has_joints
                            ? deformer->joint_count
                            : SGI_MIN(deformer->clip_joint_count, deformer->joint_count);
    work->joints = !work->joint_count     ? NULL
                   : deformer->has_joints ? deformer->joints
                                          : deformer->clip_joints;
    deformer->flipped = work->flip_x = is_mirrored(deformer);
    deformer->normals = work->normals;
    deformer->bounds = sgi_box_empty();
}

typedef struct deform_job {
    sgi_deformer *deformer;
    sgi_range vertices;
    sgi_box bounds;
} deform_job;

static void deform_vertices(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    deform_job *job = (deform_job *)context + index;
    job->bounds = sgi_deform(&job->deformer->work, job->vertices);
}

static void run_jobs(sgi_jobs *jobs, deform_job *queue, uint32_t count)
{
    sgi_jobs_run(jobs, count, deform_vertices, queue);
    for (uint32_t i = 0; i < count; i++)
        sgi_box_merge(&queue[i].deformer->bounds, &queue[i].bounds);
}

void sgi_deformers_run(sgi_deformer *first, sgi_jobs *jobs)
{
    deform_job queue[JOBS_AT_ONCE];
    uint32_t queued = 0;
    for (sgi_deformer *deformer = first; deformer; deformer = deformer->next) {
        if (deformer->has_vertices)
            continue;
        choose_inputs(deformer);
        uint32_t count = deformer->work.mesh->vertex_count;
        for (uint32_t v = 0; v < count; v += VERTICES_PER_JOB) {
            if (queued == JOBS_AT_ONCE) {
                run_jobs(jobs, queue, queued);
                queued = 0;
            }
            queue[queued++] = (deform_job){.deformer = deformer,
                                           .vertices = {v, SGI_MIN(count - v, VERTICES_PER_JOB)}};
        }
    }
    if (queued)
        run_jobs(jobs, queue, queued);
}

sgi_result sgi_deformer_apply(sgi_deformer **deformer, sgi_heap *heap, const sgi_geometry *geometry,
                              const sgi_mesh_record *mesh, const sgi_mesh_pose *pose,
                              sgi_jobs *jobs, sgi_error *error)
{
    sgi_deformer *used = *deformer ? *deformer : sgi_deformer_new(heap, geometry, mesh);
    sgi_result result = used ? take_pose(used, pose, error) : SGI_OUT_OF_MEMORY(error);
    if (result != SGI_OK) {
        sgi_free(heap, *deformer ? NULL : used);
        return result;
    }
    *deformer = used;
    used->next = NULL;
    sgi_deformers_run(used, jobs);
    return SGI_OK;
}
