/* What the steps of table_job.h do for one row, for both back ends. Also compiled as CUDA.
 *
 * A `type` is a constant for the job's keys, as gw_ordered_bits_at takes it. */
#ifndef GW_BACKEND_TABLE_ROWS_H
#define GW_BACKEND_TABLE_ROWS_H

#include "backend/table_job.h"

#ifdef __CUDACC__
#define GW_ROW_FUNCTION __device__ static __forceinline__
#define GW_COUNT_ONES __popc
#else
#define GW_ROW_FUNCTION static inline __attribute__((always_inline))
#define GW_COUNT_ONES __builtin_popcount
#endif

GW_ROW_FUNCTION int64_t gw_key_at(gw_type type, gw_operand keys, uint64_t at) {
  return gw_ordered_bits_at(type, keys, at, 0);
}

GW_HOST_DEVICE double gw_load_as_double(gw_operand from, uint64_t at) {
  return gw_is_float(from.type) ? gw_load_real(from, at) : (double)gw_load_integer(from, at);
}

GW_ROW_FUNCTION void gw_store_cell(const gw_table_job *job, uint64_t group) {
  int32_t slot = ((const int32_t *)job->order.address)[group];
  gw_cell cell = ((const gw_cell *)job->cells)[slot];
  if (job->second_output.address)
    gw_store_word(job->second_output, group,
                  gw_key_of_ordered_bits(job->lowest_key + slot, job->second_output.type, 0));
  if (!job->output.address) return;
  if (job->aggregate == GW_AGGREGATE_COUNT)
    cell.value.integer = (int64_t)cell.count;
  else if (job->aggregate == GW_AGGREGATE_MEAN)
    cell.value.real =
        (gw_is_float(job->values.type) ? cell.value.real : (double)cell.value.integer) /
        (double)cell.count;
  else if (job->aggregate != GW_AGGREGATE_SUM)
    cell.value.integer = gw_key_of_ordered_bits(cell.value.integer, job->output.type,
                                                gw_aggregate_flip(job->aggregate));
  gw_store_word(job->output, group, cell.value.integer);
}

GW_ROW_FUNCTION void gw_store_quotient(const gw_table_job *job, uint64_t at) {
  ((double *)job->output.address)[at] =
      gw_load_as_double(job->values, at) / (double)gw_load_word(job->keys, at);
}

GW_ROW_FUNCTION void gw_store_marked_keys(const gw_table_job *job, uint64_t word) {
  uint32_t marks = ((const uint32_t *)job->cells)[word];
  uint64_t place = (uint64_t)(((const int32_t *)job->order.address)[word] - GW_COUNT_ONES(marks));
  int64_t first = job->lowest_key + (int64_t)(word * GW_MARKS_PER_WORD);
  for (; marks; marks &= marks - 1)
    gw_store_word(
        job->output, place++,
        gw_key_of_ordered_bits(first + GW_COUNT_ONES(~marks & (marks - 1)), job->output.type, 0));
}

/* Sorted keys that are ready for searches. A key's part is its distance from `low`, shifted. */
typedef struct gw_finder {
  gw_operand keys;
  uint64_t length;
  const uint32_t *directory;
  int64_t low, high;
  unsigned shift;
} gw_finder;

GW_ROW_FUNCTION gw_finder gw_finder_of(gw_type type, gw_sorted_keys sorted) {
  gw_finder self = {sorted.keys, sorted.length, (const uint32_t *)sorted.directory, 0, 0, 0};
  if (!sorted.directory) return self;
  self.low = gw_key_at(type, self.keys, 0);
  self.high = gw_key_at(type, self.keys, self.length - 1);
  uint64_t excess = ((uint64_t)self.high - (uint64_t)self.low) >> sorted.bits;
#ifdef __CUDACC__
  self.shift = 64 - __clzll(excess);
#else
  self.shift = excess ? 64 - (unsigned)__builtin_clzll(excess) : 0;
#endif
  return self;
}

typedef struct gw_places {
  uint64_t first, end;
} gw_places;

/* The first of the places whose key is above `key`, or not below it. If none is, their end. */
GW_ROW_FUNCTION uint64_t gw_bisect(gw_type type, gw_operand keys, gw_places among, int64_t key,
                                   bool passes_equals) {
  enum { FEW = 4 };
  if (!among.end) return 0;
  while (among.first + FEW < among.end) {
    uint64_t middle = (among.first + among.end) / 2;
    int64_t there = gw_key_at(type, keys, middle);
    bool is_before = passes_equals ? there <= key : there < key;
    among.first = is_before ? middle + 1 : among.first;
    among.end = is_before ? among.end : middle;
  }
  /* A fixed number of looks has no branch to mispredict, and none of them waits for another. */
  uint64_t place = among.first;
  for (unsigned look = 0; look < FEW; look++) {
    bool exists = among.first + look < among.end;
    int64_t there = gw_key_at(type, keys, exists ? among.first + look : among.end - 1);
    place += exists & (passes_equals ? there <= key : there < key);
  }
  return place;
}

GW_ROW_FUNCTION void gw_store_directory_entry(const gw_table_job *job, uint64_t part) {
  gw_type type = job->sorted.keys.type;
  gw_finder finder = gw_finder_of(type, job->sorted);
  gw_places all = {0, finder.length};
  uint64_t last = ((uint64_t)finder.high - (uint64_t)finder.low) >> finder.shift;
  int64_t start = (int64_t)((uint64_t)finder.low + (part << finder.shift));
  ((uint32_t *)job->sorted.directory)[part] =
      (uint32_t)(part > last ? all.end : gw_bisect(type, finder.keys, all, start, false));
}

/* Does one row of a step whose rows are independent, and too few to need code for each type. */
GW_ROW_FUNCTION void gw_visit_row(const gw_table_job *job, uint64_t row) {
  switch (job->step) {
  case GW_TABLE_STORE_CELLS: gw_store_cell(job, row); break;
  case GW_TABLE_COUNT_MARKS:
    ((int32_t *)job->order.address)[row] = GW_COUNT_ONES(((const uint32_t *)job->cells)[row]);
    break;
  case GW_TABLE_STORE_MARKS: gw_store_marked_keys(job, row); break;
  case GW_TABLE_DIVIDE: gw_store_quotient(job, row); break;
  default: gw_store_directory_entry(job, row);
  }
}

/* Places that include all of the key's equals. Those before are lower, and those after higher. */
GW_ROW_FUNCTION gw_places gw_candidates(const gw_finder *finder, int64_t key) {
  gw_places among = {0, finder->length};
  if (!finder->directory) return among;
  if (key < finder->low) {
    among.end = 0;
  } else if (key > finder->high) {
    among.first = among.end;
  } else {
    uint64_t part = ((uint64_t)key - (uint64_t)finder->low) >> finder->shift;
    among.first = finder->directory[part];
    among.end = finder->directory[part + 1];
  }
  return among;
}

/* Whether each part of the directory is one key, so that all candidates are equals. */
GW_ROW_FUNCTION bool gw_finds_directly(const gw_finder *finder) {
  return finder->directory && !finder->shift;
}

GW_ROW_FUNCTION int64_t gw_place_of(gw_type type, const gw_finder *finder, int64_t key,
                                    gw_search search) {
  gw_places among = gw_candidates(finder, key);
  bool is_direct = gw_finds_directly(finder);
  if (search == GW_SEARCH_RIGHT)
    return (int64_t)(is_direct ? among.end : gw_bisect(type, finder->keys, among, key, true));
  uint64_t place = is_direct ? among.first : gw_bisect(type, finder->keys, among, key, false);
  if (search == GW_SEARCH_LEFT) return (int64_t)place;
  return place < among.end && gw_key_at(type, finder->keys, place) == key ? (int64_t)place : -1;
}

GW_ROW_FUNCTION void gw_store_matches(gw_type type, const gw_finder *finder, gw_matches matches,
                                      int64_t key, uint64_t row) {
  gw_places equals = gw_candidates(finder, key);
  if (!gw_finds_directly(finder)) {
    uint64_t first = gw_bisect(type, finder->keys, equals, key, false);
    equals.end = gw_bisect(type, finder->keys, equals, key, true);
    equals.first = first;
  }
  ((uint64_t *)matches.ends)[row] = equals.end - equals.first;
  ((uint32_t *)matches.places)[row] = (uint32_t)equals.first;
}

GW_ROW_FUNCTION uint64_t gw_row_of_pair(gw_matches matches, gw_places among, uint64_t pair) {
  gw_operand ends = {matches.ends, GW_INT64};
  return gw_bisect(GW_INT64, ends, among, (int64_t)pair, true);
}

/* `type` is that of the indices. */
GW_ROW_FUNCTION void gw_store_pair(gw_type type, const gw_table_job *job, uint64_t pair,
                                   uint64_t row) {
  gw_operand left = {job->output.address, type};
  gw_operand right = {job->second_output.address, type};
  gw_operand order = {job->order.address, type};
  uint64_t earlier = row ? ((const uint64_t *)job->matches.ends)[row - 1] : 0;
  uint64_t place = ((const uint32_t *)job->matches.places)[row] + (pair - earlier);
  gw_store_word(left, pair, (int64_t)row);
  gw_store_word(right, pair, gw_load_word(order, place));
}

/* Rounded twice, as NumPy's edges are. A fused multiply-add would give other ones. */
GW_ROW_FUNCTION double gw_lower_edge(gw_even_bins bins, double bin) {
#ifdef __CUDACC__
  return __dmul_rn(bin, bins.width) + bins.low;
#else
  return bin * bins.width + bins.low;
#endif
}

/* These two give `count` for a value that is in no bin. Adding 2^52 rounds the value to the number
 * of the nearest edge, and a comparison with that edge then picks the bin on either side. */
GW_ROW_FUNCTION int32_t gw_even_bin_of(gw_even_bins bins, int32_t count, double value) {
  double nearest = (value - bins.low) * bins.per_unit + 0x1p52;
  uint32_t bin =
      (uint32_t)gw_double_bits(nearest) - (value < gw_lower_edge(bins, nearest - 0x1p52));
  bin = bin < (uint32_t)count ? bin : (uint32_t)count - 1;
  return ((value >= bins.low) & (value <= bins.high)) ? (int32_t)bin : count;
}

GW_ROW_FUNCTION int32_t gw_bin_between(gw_type type, const gw_finder *edges, int32_t count,
                                       int64_t key) {
  int32_t above = (int32_t)gw_place_of(type, edges, key, GW_SEARCH_RIGHT);
  if (above > count) return count - (key == gw_key_at(type, edges->keys, (uint64_t)count));
  return above ? above - 1 : count;
}

/* The code of gw_digits. */
GW_HOST_DEVICE uint64_t gw_code_of(gw_type type, int64_t ordered_bits) {
  return (uint64_t)ordered_bits + (uint64_t)gw_highest_word(type) + 1;
}

#endif
