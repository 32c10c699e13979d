/* Converts one element between any two types. Also compiled as CUDA.
 *
 * An element is given as a word: its bits, extended by their sign. Only as many of a result's bits
 * count as its type has. */
#ifndef GW_BACKEND_CONVERSION_H
#define GW_BACKEND_CONVERSION_H

#include "backend/element_kinds.h"

#include <math.h>
#include <string.h>

static_assert(GW_TYPE_COUNT == 10, "give the new type its conversions in this file");

#define GW_DEFINE_BIT_CAST(name, To, From)                                                         \
  GW_HOST_DEVICE To name(From from) {                                                              \
    To to = 0;                                                                                     \
    memcpy(&to, &from, sizeof to);                                                                 \
    return to;                                                                                     \
  }
GW_DEFINE_BIT_CAST(gw_float_bits, uint32_t, float)
GW_DEFINE_BIT_CAST(gw_float_of_bits, float, uint32_t)
GW_DEFINE_BIT_CAST(gw_double_bits, int64_t, double)
GW_DEFINE_BIT_CAST(gw_double_of_bits, double, int64_t)
#undef GW_DEFINE_BIT_CAST

enum { GW_FP16_INFINITY = 0x7c00, GW_BF16_INFINITY = 0x7f80, GW_FP16_REBIAS = (127 - 15) << 23 };

GW_HOST_DEVICE uint32_t gw_shift_to_nearest_even(uint32_t bits, unsigned places) {
  return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

GW_HOST_DEVICE uint16_t gw_bf16_of_float(float value) {
  uint32_t bits = gw_float_bits(value);
  bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return (uint16_t)(is_nan ? bits >> 16 | 0x40 : gw_shift_to_nearest_even(bits, 16));
}

GW_HOST_DEVICE float gw_float_of_fp16(uint16_t half) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
#else
  enum { LEAST_NORMAL = 0x400 };
  uint32_t size = half & 0x7fffU;
  uint32_t bits = (size << 13) + (size >= GW_FP16_INFINITY ? 2 * GW_FP16_REBIAS : GW_FP16_REBIAS);
  if (size < LEAST_NORMAL) bits = gw_float_bits((float)size * 0x1p-24F);
  return gw_float_of_bits(bits | (half & 0x8000U) << 16);
#endif
}

GW_HOST_DEVICE uint16_t gw_fp16_of_float(float value) {
#ifdef __CUDA_ARCH__
  uint16_t half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
#else
  uint32_t size = gw_float_bits(value) & 0x7fffffff;
  uint32_t half = gw_shift_to_nearest_even(size - GW_FP16_REBIAS, 13);
  /* Floats near 0.5 are as far apart as fp16's subnormals, so the addition does the rounding. */
  if (size < gw_float_bits(0x1p-14F))
    half = gw_float_bits(gw_float_of_bits(size) + 0.5F) - gw_float_bits(0.5F);
  if (size >= gw_float_bits(0x1p16F))
    half = size > 0x7f800000 ? GW_FP16_INFINITY | 0x200 : GW_FP16_INFINITY;
  return (uint16_t)(half | (gw_float_bits(value) >> 16 & 0x8000));
#endif
}

GW_HOST_DEVICE float gw_float_of_half(int32_t word, gw_type type) {
  return type == GW_FLOAT16 ? gw_float_of_fp16((uint16_t)word)
                            : gw_float_of_bits((uint32_t)word << 16);
}

GW_HOST_DEVICE uint16_t gw_half_of_float(float value, gw_type type) {
  return type == GW_FLOAT16 ? gw_fp16_of_float(value) : gw_bf16_of_float(value);
}

/* Rounding twice could make a tie of a value that is not one. So the first rounding sets the last
 * bit if it cuts anything off. */
GW_HOST_DEVICE uint16_t gw_half_of_double(double value, gw_type type) {
  float near = (float)value;
  uint32_t bits = gw_float_bits(near);
  if (near < value || near > value) bits = (bits - (fabs((double)near) > fabs(value))) | 1;
  return gw_half_of_float(gw_float_of_bits(bits), type);
}

/* The same for an integer, which may have 11 bits more than a double holds. */
GW_HOST_DEVICE uint16_t gw_half_of_integer(int64_t value, gw_type type) {
  bool is_exact = value >= -(INT64_C(1) << 53) && value <= INT64_C(1) << 53;
  int64_t kept = is_exact ? value : (value | ((value & 0x7ff) + 0x7ff)) & ~INT64_C(0x7ff);
  return gw_half_of_double((double)kept, type);
}

/* These two give the value of a boolean, a byte, a short or a char, and have no branch. Any byte
 * but 0 is true. */
GW_HOST_DEVICE int32_t gw_int_of_byte(int32_t word, gw_type type) {
  uint32_t most = UINT32_C(1) | (0 - (uint32_t)(type != GW_BOOL));
  return (int32_t)((uint32_t)word < most ? (uint32_t)word : most);
}

GW_HOST_DEVICE int32_t gw_int_of_short(int32_t word, gw_type type) {
  return word & (UINT16_MAX | -(int32_t)(type != GW_UINT16));
}

GW_HOST_DEVICE int32_t gw_int_of_small(int32_t word, gw_type type) {
  return gw_int_of_short(gw_int_of_byte(word, type), type);
}

/* A caller that knows only the size of a type at compile time says so with this. */
typedef struct gw_sized_type {
  gw_type type;
  size_t size;
} gw_sized_type;

GW_HOST_DEVICE gw_sized_type gw_sized(gw_type type) {
  gw_sized_type sized = {type, gw_type_size(type)};
  return sized;
}

/* Java's cast from a float or a double: NaN gives 0, what is out of range gives the nearest int or
 * long, and narrower integers take the int's low bits. */
#define GW_DEFINE_WORD_OF_REAL(name, Real, half_of)                                                \
  GW_HOST_DEVICE int64_t name(Real value, gw_sized_type to) {                                      \
    if (to.size == 1 && to.type == GW_BOOL) return value != 0;                                     \
    if (to.size == 2 && gw_is_half(to.type)) return half_of(value, to.type);                       \
    if (to.size == 4 && to.type == GW_FLOAT32) return gw_float_bits((float)value);                 \
    if (to.size == 8 && to.type == GW_FLOAT64) return gw_double_bits(value);                       \
    Real limit = to.size == 8 ? 0x1p63F : 0x1p31F;                                                 \
    int64_t highest = to.size == 8 ? INT64_MAX : INT32_MAX;                                        \
    if (value > -limit && value < limit) return to.size == 8 ? (int64_t)value : (int32_t)value;    \
    return value > 0 ? highest : value < 0 ? ~highest : 0;                                         \
  }
GW_DEFINE_WORD_OF_REAL(gw_word_of_float, float, gw_half_of_float)
GW_DEFINE_WORD_OF_REAL(gw_word_of_double, double, gw_half_of_double)
#undef GW_DEFINE_WORD_OF_REAL

/* `size` is that of the value's own type. Fewer bits convert more quickly. */
GW_HOST_DEVICE int64_t gw_word_of_integer(int64_t value, size_t size, gw_sized_type to) {
  if (to.size == 1 && to.type == GW_BOOL) return value != 0;
  if (to.size == 2 && gw_is_half(to.type))
    return size <= 2   ? gw_half_of_float((float)(int32_t)value, to.type)
           : size == 4 ? gw_half_of_double((int32_t)value, to.type)
                       : gw_half_of_integer(value, to.type);
  if (to.size == 4 && to.type == GW_FLOAT32) return gw_float_bits((float)value);
  if (to.size == 8 && to.type == GW_FLOAT64) return gw_double_bits((double)value);
  return value;
}

/* The two types differ. */
GW_HOST_DEVICE int64_t gw_convert_word(int64_t word, gw_sized_type from, gw_sized_type to) {
  if (from.size == 8 && from.type == GW_FLOAT64)
    return gw_word_of_double(gw_double_of_bits(word), to);
  if (from.size == 4 && from.type == GW_FLOAT32)
    return gw_word_of_float(gw_float_of_bits((uint32_t)word), to);
  if (from.size == 2 && gw_is_half(from.type))
    return gw_word_of_float(gw_float_of_half((int32_t)word, from.type), to);
  int64_t value = from.size == 1   ? gw_int_of_byte((int32_t)word, from.type)
                  : from.size == 2 ? gw_int_of_short((int32_t)word, from.type)
                                   : word;
  return gw_word_of_integer(value, from.size, to);
}

#endif
