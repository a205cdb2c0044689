/* The steps of body_grid.h, in order. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_BODY_NODES_H
#define SGI_RENDER_SHADING_BODY_NODES_H

#include "render/shading/batch.h"

/* Every fourth node each way, and every other one close to a body. Then the gaps are halved twice:
 * first along the rows that have nodes, and then between those rows. */
enum { NODE_PASSES = 6 };

/* Nodes that are to be lit together. The last pixel repeats to the end of its packet. */
typedef struct node_list {
    sgi_proxy_points points;
    float positions[3][SGI_PROXY_POINTS]; /* from the camera */
    uint32_t nodes[SGI_PROXY_POINTS], pixels[SGI_PROXY_POINTS];
    uint32_t count;
} node_list;

/* Once the layer has been culled. Returns the grid's patches. */
uint32_t SGI_KERNEL(sgi_start_body_grid)(const sgi_pipeline *pipeline, const sgi_worker *worker);
/* Fills in the nodes of one pass that lie between two that are alike, and lists the others. `*done`
 * starts at 0, and marks how far it has come; the list is empty at the end. */
void SGI_KERNEL(sgi_list_body_nodes)(const sgi_worker *worker, uint32_t pass, uint32_t *done,
                                     node_list *list);
/* The batch is one interpolated packet: the list's from `first` on. Owners are the caller's to set.
 */
void SGI_KERNEL(sgi_keep_body_nodes)(const batch *work, uint32_t first, node_list *list);
void SGI_KERNEL(sgi_light_body_nodes)(const batch *work, node_list *list);
/* After each of the first two passes: forgets the bodies that have acted on no node. After the
 * first, those that are close to a patch must be kept. */
void SGI_KERNEL(sgi_drop_idle_bodies)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                      bool keep_close);

/* Changes a batch's `irradiance` and `reflected`. */
void SGI_KERNEL(sgi_add_bodies)(batch *work);

#endif
