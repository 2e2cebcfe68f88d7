/* Loops for explain.sh, each built to have one limit on any recent core, and the remedies of some. */
#include <stddef.h>
#include <stdint.h>

/* Keeps a branch from becoming a conditional move, and a value from being vectorised. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

uint64_t fnv(const uint8_t *bytes, size_t count) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3U;
    return hash;
}

/* The same work, in four chains. */
uint64_t fnv_in_lanes(const uint8_t *bytes, size_t count) {
    uint64_t hashes[] = {1, 2, 3, 4};
    for (size_t i = 0; i + 4 <= count; i += 4) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < 4; lane++)
            hashes[lane] = (hashes[lane] ^ bytes[i + lane]) * 0x100000001b3U;
    }
    return hashes[0] ^ hashes[1] ^ hashes[2] ^ hashes[3];
}

double horner(const uint8_t *bytes, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * 0.75 + bytes[i];
    return sum;
}

uint32_t small_table[256];

uint32_t table_crc(const uint8_t *bytes, size_t count) {
    uint32_t crc = 1;
    for (size_t i = 0; i < count; i++)
        crc = small_table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
    return crc;
}

uint64_t quotients(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += 0x7fffffffU / (bytes[i] | 1U);
    return sum;
}

double roots[512];

void square_roots(size_t count) {
    for (size_t i = 0; i < count; i++) {
        double root;
        __asm__ volatile("xorps %0, %0; sqrtsd %1, %0" : "=&x"(root) : "x"(3.0));
        roots[i % 512] = root;
    }
}

void padded(size_t count) {
    for (size_t i = 0; i < count; i++)
        __asm__ volatile(".rept 46; nop; .endr");
}

void zeroing(size_t count) {
    for (size_t i = 0; i < count; i++)
        __asm__ volatile(".rept 15; xor %%r8d, %%r8d; xorps %%xmm1, %%xmm1; nop; .endr" : : : "r8", "xmm1", "cc");
}

uint64_t sum_large(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] >= 128) {
            sum += bytes[i];
            OPAQUE(sum);
        }
    }
    return sum;
}

/* The same jump, which now goes one way. */
uint64_t sum_nearly_all(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0, least = 0;
    OPAQUE(least);
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] >= least) {
            sum += bytes[i];
            OPAQUE(sum);
        }
    }
    return sum;
}

uint64_t classify(const uint8_t *bytes, size_t count) {
    uint64_t low = 0, middle = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] < 80) {
            low++;
            OPAQUE(low);
        } else if (bytes[i] < 160) {
            middle += i;
            OPAQUE(middle);
        } else {
            high ^= i;
            OPAQUE(high);
        }
    }
    return low + middle + high;
}

static uint64_t state = 88172645463325252U;

uint64_t coin(size_t count) {
    uint64_t heads = 0, x = state;
    for (size_t i = 0; i < count; i++) {
        x = x * 6364136223846793005U + 1;
        if (x >> 63) {
            heads++;
            OPAQUE(heads);
        }
    }
    state = x;
    return heads;
}

uint64_t rises(const uint8_t *bytes, size_t count) {
    uint64_t total = 0;
    for (size_t i = 1; i < count; i++) {
        if (bytes[i] > bytes[i - 1]) {
            total += i;
            OPAQUE(total);
        }
    }
    return total;
}

/* Each address waits for the last load. `count` is a power of two. */
uint64_t chase(const uint8_t *bytes, size_t count) {
    uint64_t at = 0;
    for (size_t i = 0; i < 3000; i++)
        at = (at * 5 + bytes[at] * 4160U + i * 64) & (count - 1);
    return at;
}

uint64_t gather(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count / 512; i++)
        sum += bytes[(i * 0x9e3779b97f4a7c15U >> 20) & (count - 1)];
    return sum;
}

/* Rows of 4 KiB, which all fall into one set of the first cache. */
uint64_t columns(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 4000; i++) {
        sum += bytes[i * 4096 & (count - 1)];
        OPAQUE(sum);
    }
    return sum;
}

uint64_t lines(const uint8_t *bytes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i += 64)
        sum += bytes[i];
    return sum;
}
