/* One array operation, checked, as a back end gets it. Also compiled as CUDA. */
#ifndef GW_BACKEND_ARRAY_JOB_H
#define GW_BACKEND_ARRAY_JOB_H

#include "gangway/array.h"

#include "backend/key_order.h"

typedef enum gw_array_operation {
  /* The input is the keys. It moves `values` with them, or else fills `indices`. `output` is the
   * input if the keys are to be sorted too. */
  GW_JOB_SORT,
  /* The `count` rows that `indices` names go to `output`. If `values` is present, the indices are
   * checked first, and it gets whether one was out of range and so nothing was written. */
  GW_JOB_GATHER,
  /* Each row's sum goes to `output`. */
  GW_JOB_SUM,
  /* Each row's first element in the order goes to `output`, and its place to `indices`. Either may
   * be absent. */
  GW_JOB_FIRST,
  /* The same for the first `count`, with both present. */
  GW_JOB_TOP_K,
  /* The output has the input's type, or a larger one of the same kind. */
  GW_JOB_INCLUSIVE_SCAN,
  GW_JOB_EXCLUSIVE_SCAN,
  /* For runs of `keys`. `group_keys` and `output` have room for `count`, and the number of runs
   * goes to `indices`. A sum with no input counts, and with no output either gives just the keys.
   */
  GW_JOB_SUM_BY_KEY,
  GW_JOB_FIRST_BY_KEY,
  /* `length` numbers go to `output`. */
  GW_JOB_UNIFORM,
  GW_JOB_NORMAL,
  /* `length` elements go to `output`, in its type. */
  GW_JOB_CONVERT,
} gw_array_operation;

/* An absent one has no address. */
typedef struct gw_operand {
  uint64_t address;
  gw_type type;
} gw_operand;

/* A job always has something to write. */
typedef struct gw_array_job {
  gw_array_operation operation;
  gw_operand input;
  uint64_t rows, length, stride;
  gw_operand output, indices, values, keys, group_keys;
  uint64_t count;
  int64_t flip; /* the order: see gw_ordered_bits32 */
  uint64_t seed, offset;
  uint64_t scratch; /* aligned to 256 bytes */
} gw_array_job;

GW_HOST_DEVICE gw_operand gw_operand_from(gw_operand array, uint64_t first) {
  array.address += first * gw_type_size(array.type);
  return array;
}

/* These two take an element as its bits, extended by its sign. */
GW_HOST_DEVICE int64_t gw_load_word(gw_operand from, uint64_t at) {
  size_t size = gw_type_size(from.type);
  return size == 1   ? ((const int8_t *)from.address)[at]
         : size == 2 ? ((const int16_t *)from.address)[at]
         : size == 4 ? ((const int32_t *)from.address)[at]
                     : ((const int64_t *)from.address)[at];
}

GW_HOST_DEVICE void gw_store_word(gw_operand to, uint64_t at, int64_t word) {
  switch (gw_type_size(to.type)) {
  case 1: ((int8_t *)to.address)[at] = (int8_t)word; break;
  case 2: ((int16_t *)to.address)[at] = (int16_t)word; break;
  case 4: ((int32_t *)to.address)[at] = (int32_t)word; break;
  default: ((int64_t *)to.address)[at] = word;
  }
}

/* `type` is that of the keys, or for small ones the signed integer of their size. A caller that
 * passes a constant gets code with no branch. */
GW_HOST_DEVICE int64_t gw_ordered_bits_at(gw_type type, gw_operand keys, uint64_t at,
                                          int64_t flip) {
  gw_operand words = {keys.address, type};
  int64_t word = gw_load_word(words, at);
  return type == GW_INT8    ? gw_ordered_bits8((int32_t)word, keys.type, (int32_t)flip)
         : type == GW_INT16 ? gw_ordered_bits16((int32_t)word, keys.type, (int32_t)flip)
                            : gw_ordered_bits_of(word, type, flip);
}

/* The value of an integer or a boolean. */
GW_HOST_DEVICE int64_t gw_load_integer(gw_operand from, uint64_t at) {
  int64_t word = gw_load_word(from, at);
  return gw_is_small(from.type) ? gw_int_of_small((int32_t)word, from.type) : word;
}

/* These two take an element of any floating-point type by its value. */
GW_HOST_DEVICE double gw_load_real(gw_operand from, uint64_t at) {
  if (from.type == GW_FLOAT32) return ((const float *)from.address)[at];
  if (from.type == GW_FLOAT64) return ((const double *)from.address)[at];
  return gw_float_of_half(((const int16_t *)from.address)[at], from.type);
}

GW_HOST_DEVICE void gw_store_real(gw_operand to, uint64_t at, double value) {
  if (to.type == GW_FLOAT32) {
    ((float *)to.address)[at] = (float)value;
  } else if (to.type == GW_FLOAT64) {
    ((double *)to.address)[at] = value;
  } else {
    ((uint16_t *)to.address)[at] = gw_half_of_double(value, to.type);
  }
}

/* The result of GW_JOB_FIRST or GW_JOB_TOP_K that is element `index` of a row. */
GW_HOST_DEVICE void gw_store_found(const gw_array_job *job, uint64_t at, uint64_t row,
                                   uint64_t index) {
  if (job->output.address)
    gw_store_word(job->output, at, gw_load_word(job->input, row * job->stride + index));
  if (job->indices.address) gw_store_word(job->indices, at, (int64_t)index);
}

/* The greatest index that a gather may have. One that is read without its sign compares alike. */
GW_HOST_DEVICE uint64_t gw_last_index(const gw_array_job *job) {
  uint64_t greatest = (uint64_t)gw_highest_word(job->indices.type);
  return job->rows - 1 < greatest ? job->rows - 1 : greatest;
}

/* Where one of a few hundred or thousand nearly equal pieces of a row starts, or the last ends. */
GW_HOST_DEVICE uint64_t gw_piece_start(uint64_t length, uint64_t pieces, uint64_t piece) {
  return piece >= pieces ? length : length / 64 * piece / pieces * 64;
}

#endif
