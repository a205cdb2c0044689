#include "support/hosts.h"

#include "support/check.h"

#include <string.h>

static void *allocate(void *user, size_t size)
{
    test_allocator *allocator = user;
    if (++allocator->calls == allocator->fail_at)
        return NULL;
    allocator->live++;
    return malloc(size);
}

static void release(void *user, void *block)
{
    ((test_allocator *)user)->live--;
    free(block);
}

sgi_host test_host(test_allocator *allocator, uint32_t threads)
{
    return (sgi_host){.struct_size = sizeof(sgi_host),
                      .threads = threads,
                      .user = allocator,
                      .allocate = allocate,
                      .release = release};
}

long test_fail_each_allocation(sgi_result attempt(const sgi_host *host, void *user,
                                                  sgi_error *error),
                               void *user)
{
    for (long n = 1;; n++) {
        test_allocator allocator = {.fail_at = n};
        sgi_host host = test_host(&allocator, 1);
        sgi_error error = {0};
        sgi_result result = attempt(&host, user, &error);
        assert_int_equal(allocator.live, 0);
        if (allocator.calls < n) {
            assert_int_equal(result, SGI_OK);
            return allocator.calls;
        }
        if (result != SGI_ERROR_MEMORY || !strstr(error.message, "memory"))
            fail_msg("allocation %ld failed, and gave %d: %s", n, (int)result, error.message);
    }
}
