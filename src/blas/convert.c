/* Conversions between the narrow types and those that the CPU computes them in. */
#include "blas/types.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint32_t bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static float float_of(uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static float from_bf16(uint16_t half) {
  return float_of((uint32_t)half << 16);
}

static uint32_t shift_to_nearest_even(uint32_t bits, unsigned places) {
  return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

static uint16_t to_bf16(float value) {
  uint32_t bits = bits_of(value);
  bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return (uint16_t)(is_nan ? bits >> 16 | 0x40 : shift_to_nearest_even(bits, 16));
}

enum { FP16_INFINITY = 0x7c00, FP16_LEAST_NORMAL = 0x400, FP16_REBIAS = (127 - 15) << 23 };

static float from_fp16(uint16_t half) {
  uint32_t size = half & 0x7fffU;
  uint32_t bits = (size << 13) + (size >= FP16_INFINITY ? 2 * FP16_REBIAS : FP16_REBIAS);
  if (size < FP16_LEAST_NORMAL) bits = bits_of((float)size * 0x1p-24F);
  return float_of(bits | (half & 0x8000U) << 16);
}

static uint16_t to_fp16(float value) {
  uint32_t size = bits_of(value) & 0x7fffffff;
  uint32_t half = shift_to_nearest_even(size - FP16_REBIAS, 13);
  /* Floats near 0.5 are as far apart as fp16's subnormals, so the addition does the rounding. */
  if (size < bits_of(0x1p-14F)) half = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
  if (size >= bits_of(0x1p16F)) half = size > 0x7f800000 ? FP16_INFINITY | 0x200 : FP16_INFINITY;
  return (uint16_t)(half | (bits_of(value) >> 16 & 0x8000));
}

/* Wraps, as sums of 32-bit integers do. */
static int32_t to_int32(double value) {
  return value > -0x1p63 && value < 0x1p63 ? (int32_t)(int64_t)value : 0;
}

__attribute__((always_inline)) static inline bool
convert_each(void *to, int64_t to_type, const void *from, int64_t from_type, uint64_t count) {
#define CONVERSION(source, Source, target, Target, convert)                                        \
  if (from_type == GW_BLAS_##source && to_type == GW_BLAS_##target) {                              \
    for (uint64_t i = 0; i < count; i++) ((Target *)to)[i] = convert(((const Source *)from)[i]);   \
    return true;                                                                                   \
  }
  CONVERSION(FP16, uint16_t, FLOAT, float, from_fp16)
  CONVERSION(BF16, uint16_t, FLOAT, float, from_bf16)
  CONVERSION(FLOAT, float, FP16, uint16_t, to_fp16)
  CONVERSION(FLOAT, float, BF16, uint16_t, to_bf16)
  CONVERSION(INT8, int8_t, FLOAT, float, (float))
  CONVERSION(INT8, int8_t, DOUBLE, double, (double))
  CONVERSION(INT32, int32_t, DOUBLE, double, (double))
  CONVERSION(DOUBLE, double, INT32, int32_t, to_int32)
  return false;
}

#ifdef __x86_64__
__attribute__((target("avx2,f16c"))) static bool
convert_with_avx2(void *to, int64_t to_type, const void *from, int64_t from_type, uint64_t count) {
  bool widens = from_type == GW_BLAS_FP16 && to_type == GW_BLAS_FLOAT;
  bool narrows = from_type == GW_BLAS_FLOAT && to_type == GW_BLAS_FP16;
  for (; widens && count >= 8; count -= 8, to = (float *)to + 8, from = (const uint16_t *)from + 8)
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(from)));
  for (; narrows && count >= 8; count -= 8, to = (uint16_t *)to + 8, from = (const float *)from + 8)
    _mm_storeu_si128(to, _mm256_cvtps_ph(_mm256_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
  return convert_each(to, to_type, from, from_type, count);
}
#endif

bool gw_blas_convert_run(void *to, int64_t to_type, const void *from, int64_t from_type,
                         uint64_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) /* every such processor has F16C */
    return convert_with_avx2(to, to_type, from, from_type, count);
#endif
  return convert_each(to, to_type, from, from_type, count);
}

gw_status gw_blas_convert(void *to, gw_blas_type to_type, const void *from, gw_blas_type from_type,
                          uint64_t count) {
  if (count) GW_REQUIRE(to);
  if (count) GW_REQUIRE(from);
  GW_REQUIRE_COUNT(count, sizeof(float));
  if (gw_blas_convert_run(to, to_type, from, from_type, count)) return GW_OK;
  return GW_FAIL(GW_INVALID_ARGUMENT, "there is no conversion from %s to %s",
                 gw_blas_type_name(from_type), gw_blas_type_name(to_type));
}
