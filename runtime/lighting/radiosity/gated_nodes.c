/* Doors in realtime GI. A link whose rays cross openings reads a gated node: a copy of its node,
 * dimmed by how far each of those openings is shut. So the gather itself knows nothing of doors,
 * and what a door keeps out is missing from every later bounce too. Splitting the transport by the
 * doors that it passes follows Seyb et al. 2020, "The Design and Evolution of the UberBake Light
 * Baking System". */
#include "lighting/openings/doors.h"
#include "lighting/radiosity/solver_state.h"

/* Returns whether any has changed. */
static bool find_open_shares(const sgi_solver *solver, sgi_range gated)
{
    const sgi_door *doors = solver->world->doors->at;
    bool changed = false;
    for (uint32_t i = gated.first; i < sgi_range_end(gated); i++) {
        const sgi_gate_set *set = &solver->transport->gated_nodes.at[i].gates;
        float open = 1.0f;
        for (uint32_t k = 0; k < SGI_MAX_GATES && set->openings[k] != SGI_NO_GATE; k++)
            open *= doors[set->openings[k]].open;
        changed |= open != solver->open_shares[i];
        solver->open_shares[i] = open;
    }
    return changed;
}

bool sgi_gated_nodes_create(sgi_solver *solver)
{
    const uint32_t count = solver->transport->gated_nodes.count;
    solver->open_shares = SGI_NEW(solver->heap, float, count);
    if (solver->open_shares)
        find_open_shares(solver, (sgi_range){0, count});
    return solver->open_shares != NULL;
}

bool sgi_gated_nodes_notice(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    if (solver->world->doors->revision <= solver->seen)
        return false;
    for (uint32_t s = 0; s < t->system_gated_nodes.count; s++)
        if (find_open_shares(solver, t->system_gated_nodes.at[s]))
            solver->systems[s].stale |= SGI_STALE_GATHER;
    return true;
}

void sgi_gated_nodes_dim(const sgi_solver *solver, uint32_t system, sgi_rgb *nodes)
{
    const sgi_transport *t = solver->transport;
    sgi_range gated = sgi_gated_nodes_of(t, system);
    sgi_rgb *copies = nodes + sgi_first_gated_node(t);
    for (uint32_t i = gated.first; i < sgi_range_end(gated); i++)
        copies[i] = nodes[t->gated_nodes.at[i].node] * solver->open_shares[i];
}
