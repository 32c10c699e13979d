/* The random fills of both back ends, a Philox block at a time. Also compiled as CUDA. */
#ifndef GW_BACKEND_RANDOM_FILL_H
#define GW_BACKEND_RANDOM_FILL_H

#include "gangway_philox.h"

#include "backend/array_job.h"

static_assert(GW_TYPE_COUNT == 10, "give the new type its random numbers in this file");

typedef union __attribute__((aligned(16), may_alias)) gw_random_block {
  gw_philox_words words;
  int32_t ints[4];
  int64_t longs[2];
  float floats[4];
  double doubles[2];
} gw_random_block;

GW_HOST_DEVICE gw_random_block gw_random_numbers(gw_philox_words words, gw_type type,
                                                 bool are_normal) {
  gw_random_block block = {words};
  if (type == GW_FLOAT32 && are_normal) {
    gw_normals_of_words(words.x, words.y, &block.floats[0], &block.floats[1]);
    gw_normals_of_words(words.z, words.w, &block.floats[2], &block.floats[3]);
  } else if (type == GW_FLOAT32) {
    block.floats[0] = gw_uniform_of_word(words.x);
    block.floats[1] = gw_uniform_of_word(words.y);
    block.floats[2] = gw_uniform_of_word(words.z);
    block.floats[3] = gw_uniform_of_word(words.w);
  } else if (type == GW_FLOAT64 && are_normal) {
    gw_normals_of_block(words, &block.doubles[0], &block.doubles[1]);
  } else if (type == GW_FLOAT64) {
    block.doubles[0] = gw_uniform_of_words(words.x, words.y);
    block.doubles[1] = gw_uniform_of_words(words.z, words.w);
  }
  return block;
}

/* The blocks that a fill touches. */
static inline uint64_t gw_random_blocks(const gw_array_job *job) {
  uint64_t per_block = sizeof(gw_random_block) / gw_type_size(gw_promoted(job->output.type));
  return (job->offset % per_block + job->length + per_block - 1) / per_block;
}

/* Makes an element of a small type from the int or float that its promoted type would get. */
GW_HOST_DEVICE int32_t gw_small_random(int32_t word, gw_type type, bool is_normal) {
  if (!gw_is_half(type)) return type == GW_BOOL ? word & 1 : word;
  float value = gw_float_of_bits((uint32_t)word);
  float steps = type == GW_FLOAT16 ? 0x1p11F : 0x1p8F; /* rounding to nearest could give 1 */
  return gw_half_of_float(is_normal ? value : (float)(int32_t)(value * steps) * (1 / steps), type);
}

/* `type` is the output's promoted type, as a constant. */
GW_HOST_DEVICE void gw_random_fill_block(const gw_array_job *job, gw_type type, uint64_t index) {
  const unsigned per_block = (unsigned)(sizeof(gw_random_block) / gw_type_size(type));
  gw_random_block block =
      gw_random_numbers(gw_philox_block(job->seed, 0, job->offset / per_block + index), type,
                        job->operation == GW_JOB_NORMAL);
  uint64_t first = index * per_block - job->offset % per_block; /* may wrap, to past the end */
  uint64_t address = job->output.address + first * (sizeof block / per_block);
  if (per_block == 4 && gw_is_small(job->output.type)) {
    for (unsigned i = 0; i < per_block; i++)
      block.ints[i] =
          gw_small_random(block.ints[i], job->output.type, job->operation == GW_JOB_NORMAL);
  } else if (first < job->length && job->length - first >= per_block &&
             address % sizeof block == 0) {
    *(gw_random_block *)address = block;
    return;
  }
  for (unsigned i = 0; i < per_block; i++)
    if (first + i < job->length)
      gw_store_word(job->output, first + i, per_block == 4 ? block.ints[i] : block.longs[i]);
}

#endif
