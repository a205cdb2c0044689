#include "render/raster/shapes.h"

#include <string.h>

static sgi_shape_tree **variant_of(sgi_mesh_shapes *shapes, bool deforms)
{
    return deforms ? &shapes->deforming : &shapes->rigid;
}

static const sgi_shape_tree *build(sgi_heap *heap, const sgi_geometry *geometry, uint32_t index,
                                   sgi_mesh_shapes *shapes, bool deforms)
{
    sgi_shape_tree **shape = variant_of(shapes, deforms);
    if (!*shape) {
        const sgi_mesh mesh = sgi_geometry_view_mesh(geometry, index);
        *shape = deforms ? sgi_shape_new(heap, &mesh, true)
                         : sgi_shape_with_levels(heap, geometry, index);
    }
    return *shape;
}

typedef struct preparation {
    const sgi_shape_store *store;
    const bool *needed; /* two a mesh: rigid, and deforming */
    atomic_bool failed;
} preparation;

static void prepare(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    preparation *work = context;
    const sgi_shape_store *store = work->store;
    if (work->needed[index] && !work->failed &&
        !build(store->heap, &store->world->level->geometry, index / 2, &store->of_level[index / 2],
               index % 2))
        work->failed = true;
}

bool sgi_shapes_start(sgi_shape_store *store, const sgi_world *world, sgi_heap *heap,
                      sgi_jobs *jobs)
{
    const sgi_level *level = world->level;
    uint32_t meshes = level->geometry.meshes.count;
    *store = (sgi_shape_store){
        .world = world, .heap = heap, .of_level = SGI_NEW(heap, sgi_mesh_shapes, meshes)};
    bool *needed = SGI_NEW(heap, bool, 2 * (size_t)meshes);
    if (!store->of_level || !needed)
        return false;
    for (uint32_t i = 0; i < level->renderers.count; i++)
        needed[2 * level->renderers.at[i].mesh + world->bodies.at[i].deforms] = true;
    preparation work = {.store = store, .needed = needed};
    sgi_jobs_run(jobs, 2 * meshes, prepare, &work);
    sgi_free(heap, needed);
    return !work.failed;
}

static void forget(sgi_heap *heap, sgi_added_shapes *added)
{
    sgi_shape_free(heap, added->shapes.rigid);
    sgi_shape_free(heap, added->shapes.deforming);
    if (added->geometry)
        sgi_geometry_free(added->geometry, heap);
    sgi_free(heap, added->geometry);
    *added = (sgi_added_shapes){0};
}

static bool take_in(sgi_heap *heap, sgi_added_shapes *added, const sgi_asset *asset)
{
    sgi_mesh mesh = sgi_geometry_view_mesh(asset->geometry, asset->mesh);
    bool deforms = mesh.joints.data || asset->geometry->meshes.at[asset->mesh].morphs.count;
    mesh.tangents = mesh.uv1 = mesh.uv2 = mesh.joints = mesh.weights = mesh.remap = (sgi_stream){0};
    added->geometry = SGI_NEW(heap, sgi_geometry, 1);
    if (!added->geometry || sgi_geometry_add_mesh(added->geometry, heap, &mesh, NULL) != SGI_OK ||
        !build(heap, added->geometry, 0, &added->shapes, deforms))
        return false;
    added->handle = asset->handle;
    return true;
}

bool sgi_shapes_follow(sgi_shape_store *store)
{
    const sgi_world *world = store->world;
    if (store->assets_revision == world->assets_revision)
        return true;
    if (!SGI_RESIZE(store->heap, store->added, world->assets.count))
        return false;
    for (uint32_t i = 0; i < world->assets.count; i++) {
        const sgi_asset *asset = world->assets.at[i];
        bool is_mesh = asset && asset->kind == SGI_THING_MESH;
        sgi_added_shapes *added = &store->added.at[i];
        if (is_mesh && added->handle == asset->handle)
            continue;
        forget(store->heap, added);
        if (is_mesh && !take_in(store->heap, added, asset))
            return false;
    }
    store->assets_revision = world->assets_revision;
    return true;
}

const sgi_shape_tree *sgi_shapes_require(sgi_shape_store *store, uint32_t mesh, bool deforms)
{
    uint32_t slot = sgi_handle_find(&store->world->handles, SGI_THING_MESH, mesh);
    if (slot == SGI_NONE)
        return build(store->heap, &store->world->level->geometry, mesh, &store->of_level[mesh],
                     deforms);
    sgi_added_shapes *added = &store->added.at[slot];
    return build(store->heap, added->geometry, 0, &added->shapes, deforms);
}

sgi_shape_tree *sgi_shape_copy(sgi_heap *heap, const sgi_shape_tree *deforming)
{
    enum { HEAD = (sizeof(sgi_shape_tree) + 63) / 64 * 64 }; /* the nodes stay aligned */
    size_t nodes = deforming->tree.nodes.count * sizeof(sgi_tree_node);
    size_t meshlets = deforming->meshlets.count * sizeof(sgi_meshlet);
    size_t coordinates = ((size_t)deforming->coordinates.count + SGI_WIDEST_VECTOR) * sizeof(float);
    char *block = sgi_alloc(heap, 1, HEAD + nodes + meshlets + coordinates);
    if (!block)
        return NULL;
    sgi_shape_tree *copy = memcpy(block, deforming, sizeof *copy);
    copy->tree.nodes.at = memcpy(block + HEAD, deforming->tree.nodes.at, nodes);
    copy->meshlets.at = memcpy(block + HEAD + nodes, deforming->meshlets.at, meshlets);
    copy->coordinates.at = (void *)(block + HEAD + nodes + meshlets);
    return copy;
}
