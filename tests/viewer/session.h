/* The viewer in this process, on SDL's dummy driver. */
#ifndef TESTS_SESSION_H
#define TESTS_SESSION_H

#include "viewer/viewer.h"
#include "viewer/yard.h"

/* A set-up for cmocka. */
int prepare(void **state);
cli_options yard_options(void);
viewer *open_settled(const cli_options *options);

/* Always true. */
bool step(viewer *v);
/* Until there is a world, and no bake is running. */
void settle(viewer *v);
void drop(viewer *v, const char *path);

#endif
