/* The order of Arrays.sort on floats, as an order on signed integers. Also compiled as CUDA.
 *
 * Flipping a negative float's magnitude gives the usual radix order, with negative NaNs first.
 * Subtracting their number then wraps them round to the end. Both steps can be undone exactly. */
#ifndef GW_BACKEND_KEY_ORDER_H
#define GW_BACKEND_KEY_ORDER_H

#include "gangway/sort.h"

#include "backend/conversion.h"

static_assert(GW_TYPE_COUNT == 10, "give the new type its rank and its ordered bits in this file");

#define GW_NEGATIVE_NANS_32 UINT32_C(0x7fffff)
#define GW_NEGATIVE_NANS_64 UINT64_C(0xfffffffffffff)

GW_HOST_DEVICE int32_t gw_rank_of_float32(int32_t bits) {
  return (int32_t)((uint32_t)(bits ^ ((bits >> 31) & INT32_MAX)) - GW_NEGATIVE_NANS_32);
}

GW_HOST_DEVICE int32_t gw_float32_of_rank(int32_t rank) {
  int32_t flipped = (int32_t)((uint32_t)rank + GW_NEGATIVE_NANS_32);
  return flipped ^ ((flipped >> 31) & INT32_MAX);
}

GW_HOST_DEVICE int64_t gw_rank_of_float64(int64_t bits) {
  return (int64_t)((uint64_t)(bits ^ ((bits >> 63) & INT64_MAX)) - GW_NEGATIVE_NANS_64);
}

GW_HOST_DEVICE int64_t gw_float64_of_rank(int64_t rank) {
  int64_t flipped = (int64_t)((uint64_t)rank + GW_NEGATIVE_NANS_64);
  return flipped ^ ((flipped >> 63) & INT64_MAX);
}

/* The functions for small types have no branch, so one loop serves all the types of a size. An
 * integer counts as a float with no NaNs and no magnitude to flip. */
GW_HOST_DEVICE int32_t gw_small_nans(gw_type type) {
  return (type == GW_FLOAT16) * (INT16_MAX - GW_FP16_INFINITY) +
         (type == GW_BFLOAT16) * (INT16_MAX - GW_BF16_INFINITY);
}

GW_HOST_DEVICE int32_t gw_flip_small_magnitude(int32_t bits, gw_type type) {
  return bits ^ ((bits >> 31) & (gw_is_half(type) * INT16_MAX));
}

/* Flipping this makes chars compare as signed numbers do. */
GW_HOST_DEVICE int32_t gw_small_sign(gw_type type) {
  return (type == GW_UINT16) * INT16_MIN;
}

/* For a key of any small type, extended by its sign. A boolean counts as a byte without a sign. */
GW_HOST_DEVICE int32_t gw_rank_of_small(int32_t bits, gw_type type) {
  int32_t sign = gw_small_sign(type) + (type == GW_BOOL) * INT8_MIN;
  return (int16_t)((gw_flip_small_magnitude(bits, type) ^ sign) - gw_small_nans(type));
}

GW_HOST_DEVICE int32_t gw_small_of_rank(int32_t rank, gw_type type) {
  int32_t sign = gw_small_sign(type) + (type == GW_BOOL) * INT8_MIN;
  return gw_flip_small_magnitude((int16_t)(rank + gw_small_nans(type)) ^ sign, type);
}

/* A key's ordered bits are a signed integer that compares as the key does. They serve where equal
 * keys must tie: unlike a rank, they are the same for every NaN. The lowest come first, and they
 * are XORed with `flip`, so a `flip` of -1 gives the descending order. */
GW_HOST_DEVICE int32_t gw_ordered_bits32(int32_t bits, bool is_float, int32_t flip) {
  int32_t of_float =
      (bits & INT32_MAX) > 0x7f800000 ? 0x7fc00000 : bits ^ ((bits >> 31) & INT32_MAX);
  return (is_float ? of_float : bits) ^ flip;
}

GW_HOST_DEVICE int64_t gw_ordered_bits64(int64_t bits, bool is_float, int64_t flip) {
  int64_t of_float = (bits & INT64_MAX) > INT64_C(0x7ff0000000000000)
                         ? INT64_C(0x7ff8000000000000)
                         : bits ^ ((bits >> 63) & INT64_MAX);
  return (is_float ? of_float : bits) ^ flip;
}

/* These take a key that is extended by its sign, and give a number that fits the key's size. */
GW_HOST_DEVICE int32_t gw_ordered_bits8(int32_t bits, gw_type type, int32_t flip) {
  return gw_int_of_byte(bits, type) ^ flip;
}

GW_HOST_DEVICE int32_t gw_ordered_bits16(int32_t bits, gw_type type, int32_t flip) {
  bool is_nan = (bits & INT16_MAX) > INT16_MAX - gw_small_nans(type);
  return (is_nan ? INT16_MAX : gw_flip_small_magnitude(bits, type)) ^ (gw_small_sign(type) ^ flip);
}

GW_HOST_DEVICE int32_t gw_ordered_bits_small(int32_t bits, gw_type type, int32_t flip) {
  return gw_ordered_bits16(gw_int_of_byte(bits, type), type, flip);
}

/* For a key of any type, extended by its sign. */
GW_HOST_DEVICE int64_t gw_ordered_bits_of(int64_t bits, gw_type type, int64_t flip) {
  if (gw_is_small(type)) return gw_ordered_bits_small((int32_t)bits, type, (int32_t)flip);
  return gw_type_size(type) == sizeof(int32_t)
             ? gw_ordered_bits32((int32_t)bits, gw_is_float(type), (int32_t)flip)
             : gw_ordered_bits64(bits, gw_is_float(type), flip);
}

/* Turns ordered bits of any width, extended by their sign, back into the key's bits. */
GW_HOST_DEVICE int64_t gw_key_of_ordered_bits(int64_t ordered_bits, gw_type type, int64_t flip) {
  int64_t bits = ordered_bits ^ flip ^ gw_small_sign(type);
  return bits >= 0 || !gw_is_float(type) ? bits : bits ^ gw_highest_word(type);
}

GW_HOST_DEVICE int64_t gw_rank_of_key(const void *key, gw_type type) {
  switch (type) {
  case GW_INT32: return *(const int32_t *)key;
  case GW_INT64: return *(const int64_t *)key;
  case GW_FLOAT32: return gw_rank_of_float32(*(const int32_t *)key);
  case GW_FLOAT64: return gw_rank_of_float64(*(const int64_t *)key);
  case GW_BOOL:
  case GW_INT8: return gw_rank_of_small(*(const int8_t *)key, type);
  default: return gw_rank_of_small(*(const int16_t *)key, type);
  }
}

#endif
