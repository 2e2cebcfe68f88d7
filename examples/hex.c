/* Four ways to write bytes in hex.
 *
 *     baretick versus examples/hex.c --function scalar,table,sse2,avx2 --args 'u8[n], n, u8[2*n]' --arg 64,4K,1M
 */
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

static const uint8_t digits[] = "0123456789abcdef";
static uint16_t pairs[256];

size_t scalar(const uint8_t *in, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i++) {
        out[2 * i] = digits[in[i] >> 4];
        out[2 * i + 1] = digits[in[i] & 15];
    }
    return 2 * count;
}

__attribute__((constructor)) static void make_pairs(void) {
    for (size_t i = 0; i < 256; i++)
        pairs[i] = (uint16_t)(digits[i >> 4] | digits[i & 15] << 8);
}

size_t table(const uint8_t *in, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i++)
        __builtin_memcpy(out + 2 * i, &pairs[in[i]], sizeof *pairs);
    return 2 * count;
}

static __m128i spell(__m128i nibbles) {
    __m128i letters = _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)), _mm_set1_epi8('a' - '0' - 10));
    return _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters);
}

size_t sse2(const uint8_t *in, size_t count, uint8_t *out) {
    const __m128i nibble = _mm_set1_epi8(15);
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(in + i));
        __m128i high = spell(_mm_and_si128(_mm_srli_epi16(bytes, 4), nibble));
        __m128i low = spell(_mm_and_si128(bytes, nibble));
        _mm_storeu_si128((__m128i *)(out + 2 * i), _mm_unpacklo_epi8(high, low));
        _mm_storeu_si128((__m128i *)(out + 2 * i + 16), _mm_unpackhi_epi8(high, low));
    }
    return 2 * i + scalar(in + i, count - i, out + 2 * i);
}

/* Unpacking works within each half. Leave out the permute, and baretick says that this differs. */
__attribute__((target("avx2"))) size_t avx2(const uint8_t *in, size_t count, uint8_t *out) {
    const __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)digits));
    const __m256i nibble = _mm256_set1_epi8(15);
    size_t i = 0;
    for (; i + 32 <= count; i += 32) {
        __m256i bytes = _mm256_permute4x64_epi64(_mm256_loadu_si256((const __m256i *)(in + i)), 0xd8);
        __m256i high = _mm256_shuffle_epi8(both, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), nibble));
        __m256i low = _mm256_shuffle_epi8(both, _mm256_and_si256(bytes, nibble));
        _mm256_storeu_si256((__m256i *)(out + 2 * i), _mm256_unpacklo_epi8(high, low));
        _mm256_storeu_si256((__m256i *)(out + 2 * i + 32), _mm256_unpackhi_epi8(high, low));
    }
    return 2 * i + scalar(in + i, count - i, out + 2 * i);
}
