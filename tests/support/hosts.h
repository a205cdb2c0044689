/* A host whose allocator counts, and fails on demand. */
#ifndef TESTS_HOSTS_H
#define TESTS_HOSTS_H

#include <softgi/base.h>
#include <stdatomic.h>

typedef struct test_allocator {
    atomic_long calls, live;
    long fail_at; /* the call that fails, from 1; 0: none */
} test_allocator;

sgi_host test_host(test_allocator *allocator, uint32_t threads);

/* Runs `attempt` with each of its allocations failing in turn. It must give SGI_ERROR_MEMORY with a
 * message, and free all that it took. Returns how many allocations a whole run makes. */
long test_fail_each_allocation(sgi_result attempt(const sgi_host *host, void *user,
                                                  sgi_error *error),
                               void *user);

#endif
