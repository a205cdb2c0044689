#include "state/runtime.h"
sgi_result sgi_transport_validate(const sgi_level *level, sgi_error *error)
{
    (void)level;
    (void)error;
    return SGI_OK;
}
uint32_t sgi_transport_texel_cluster(const sgi_level *level, uint32_t texel)
{
    (void)level;
    (void)texel;
    return SGI_NONE;
}
sgi_result sgi_solver_create(sgi_runtime *runtime, sgi_solver **solver, sgi_error *error)
{
    (void)runtime;
    (void)error;
    *solver = NULL;
    return SGI_OK;
}
bool sgi_solver_reserve(sgi_solver *solver, uint32_t lights, uint32_t occluders)
{
    (void)solver;
    (void)lights;
    (void)occluders;
    return true;
}
sgi_solver_report sgi_solver_step(sgi_solver *solver, float budget_ms, const sgi_solution *solution)
{
    (void)solver;
    (void)budget_ms;
    (void)solution;
    return (sgi_solver_report){.settled = true};
}
