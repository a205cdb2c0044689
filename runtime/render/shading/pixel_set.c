/* The table of pixel_set.h. Entry k of a byte's row is its set bit that has k others below it,
 * which is the number of its first few bits that hold no more than k. */
#include <stdint.h>

#define UP_TO(byte, bits, k) (__builtin_popcount((byte) % (1 << (bits))) <= (k))
#define BIT(n, k) \
    (UP_TO(n, 1, k) + UP_TO(n, 2, k) + UP_TO(n, 3, k) + UP_TO(n, 4, k) + UP_TO(n, 5, k) + \
     UP_TO(n, 6, k) + UP_TO(n, 7, k))
#define ROW(n) \
    { \
        BIT(n, 0), BIT(n, 1), BIT(n, 2), BIT(n, 3), BIT(n, 4), BIT(n, 5), BIT(n, 6), BIT(n, 7) \
    }
#define ROWS_4(n) ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
#define ROWS_16(n) ROWS_4(n), ROWS_4((n) + 4), ROWS_4((n) + 8), ROWS_4((n) + 12)
#define ROWS_64(n) ROWS_16(n), ROWS_16((n) + 16), ROWS_16((n) + 32), ROWS_16((n) + 48)

const uint16_t SGI_BITS_OF_BYTES[256][8] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
