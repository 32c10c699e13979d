/* What kind of number each type of element is. Also compiled as CUDA. */
#ifndef GW_BACKEND_ELEMENT_KINDS_H
#define GW_BACKEND_ELEMENT_KINDS_H

#include "backend/host_device.h"
#include "base/element_types.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

static_assert(GW_TYPE_COUNT == 10, "say in this file what kind of number the new type is");

GW_HOST_DEVICE bool gw_is_half(gw_type type) {
  return type == GW_FLOAT16 || type == GW_BFLOAT16;
}

GW_HOST_DEVICE bool gw_is_float(gw_type type) {
  return type == GW_FLOAT32 || type == GW_FLOAT64 || gw_is_half(type);
}

/* A small type has fewer than 4 bytes. Its elements are worked on in 32 bits, by code that the
 * small types share. */
GW_HOST_DEVICE bool gw_is_small(gw_type type) {
  return type >= GW_BOOL;
}

/* The large type that holds each value exactly, as in Java's numeric promotion. */
GW_HOST_DEVICE gw_type gw_promoted(gw_type type) {
  return !gw_is_small(type) ? type : gw_is_half(type) ? GW_FLOAT32 : GW_INT32;
}

/* The greatest signed integer of the type's size. */
GW_HOST_DEVICE int64_t gw_highest_word(gw_type type) {
  return INT64_MAX >> (64 - 8 * gw_type_size(type));
}

#endif
