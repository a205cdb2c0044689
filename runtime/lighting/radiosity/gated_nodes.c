/* Doors in realtime GI. A link whose rays cross openings reads a gated node: a copy of its node,
 * dimmed by how far each of those openings is shut. So the gather itself knows nothing of doors,
 * and what a door keeps out is missing from every later bounce too. Splitting the transport by the
 * doors that it passes follows Seyb et al. 2020, "The Design and Evolution of the UberBake Light
 * Baking System". */
#include "lighting/openings/doors.h"
#include "lighting/radiosity/solver_state.h"

static bool has_moved(const sgi_solver *solver, sgi_range gated)
{
    const sgi_door *doors = solver->world->doors->at;
    for (uint32_t i = gated.first; i < sgi_range_end(gated); i++) {
        const sgi_gate_set *set = &solver->transport->gated_nodes.at[i].gates;
        for (uint32_t k = 0; k < sgi_gate_count(set); k++)
            if (doors[set->openings[k]].revision > solver->seen)
                return true;
    }
    return false;
}

bool sgi_gated_nodes_notice(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    if (solver->world->doors->revision <= solver->seen)
        return false;
    for (uint32_t s = 0; s < t->system_gated_nodes.count; s++)
        if (has_moved(solver, t->system_gated_nodes.at[s]))
            solver->systems[s].stale |= SGI_STALE_GATHER;
    return true;
}

float sgi_gates_open(const sgi_solver *solver, const sgi_gate_set *set)
{
    float open = 1.0f;
    for (uint32_t k = 0; k < sgi_gate_count(set); k++)
        open *= solver->world->doors->at[set->openings[k]].open;
    return open;
}

void sgi_gated_nodes_dim(const sgi_solver *solver, uint32_t system, sgi_rgb *nodes)
{
    const sgi_transport *t = solver->transport;
    sgi_range gated = sgi_gated_nodes_of(t, system);
    sgi_rgb *copies = nodes + sgi_first_gated_node(t);
    for (uint32_t i = gated.first; i < sgi_range_end(gated); i++)
        copies[i] =
            nodes[t->gated_nodes.at[i].node] * sgi_gates_open(solver, &t->gated_nodes.at[i].gates);
}
