/* Two ways to write bytes in hex.
 *
 *     baretick versus examples/hex.c --function scalar,ssse3 --args 'u8[n], n, u8[2*n]' --arg 64..64K
 */
#include <stddef.h>
#include <stdint.h>
#include <tmmintrin.h>

static const uint8_t digits[] = "0123456789abcdef";

size_t scalar(const uint8_t *in, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i++) {
        out[2 * i] = digits[in[i] >> 4];
        out[2 * i + 1] = digits[in[i] & 15];
    }
    return 2 * count;
}

__attribute__((target("ssse3"))) size_t ssse3(const uint8_t *in, size_t count, uint8_t *out) {
    const __m128i table = _mm_loadu_si128((const __m128i *)digits), nibble = _mm_set1_epi8(15);
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(in + i));
        __m128i high = _mm_shuffle_epi8(table, _mm_and_si128(_mm_srli_epi16(bytes, 4), nibble));
        __m128i low = _mm_shuffle_epi8(table, _mm_and_si128(bytes, nibble));
        _mm_storeu_si128((__m128i *)(out + 2 * i), _mm_unpacklo_epi8(high, low));
        _mm_storeu_si128((__m128i *)(out + 2 * i + 16), _mm_unpackhi_epi8(high, low));
    }
    return 2 * i + scalar(in + i, count - i, out + 2 * i);
}
