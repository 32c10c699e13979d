/* One step of a table operation, checked, as a back end gets it. Also compiled as CUDA. */
#ifndef GW_BACKEND_TABLE_JOB_H
#define GW_BACKEND_TABLE_JOB_H

#include "gangway/table.h"

#include "backend/array_job.h"

/* Each works on `length` rows, which is never 0. */
typedef enum gw_table_step {
  /* Puts the gw_key_range of `keys` in `report`. */
  GW_TABLE_MEASURE_KEYS,
  /* Puts the gw_bit_range of the float `values` in `report`. Only a GPU's tally needs it. */
  GW_TABLE_MEASURE_BITS,
  /* Fills `cells` with the count, and the sum, minimum or maximum of `values`, for each key.
   * Values that are summed have a large type. */
  GW_TABLE_TALLY,
  /* Lists in `order` those of the `length` cells that have rows, and their number in `report`. */
  GW_TABLE_LIST_CELLS,
  /* Stores the `aggregate` of each listed cell in `output`, and its key in `second_output`. Either
   * may be absent. */
  GW_TABLE_STORE_CELLS,
  /* Fills `cells` as a bitmap of `slots` bits, in which the bit of each of `keys` is set. */
  GW_TABLE_MARK,
  /* These two take `length` words of that bitmap. The first stores each word's number of marks in
   * `order`. Once those are scanned, the second stores the key of each mark in `output`. */
  GW_TABLE_COUNT_MARKS,
  GW_TABLE_STORE_MARKS,
  /* Sorts `keys` stably into `output`, and `values` with them into `second_output`. The keys'
   * ordered bits differ only in the lowest `key_bits`. */
  GW_TABLE_SORT_COPY,
  /* Stores `values` as doubles in `output`, each divided by its element of `keys`. */
  GW_TABLE_DIVIDE,
  /* Fills the directory of `sorted`, which has `length` entries. */
  GW_TABLE_INDEX,
  /* Stores the place of each of `keys` within `sorted` in `output`. */
  GW_TABLE_SEARCH,
  /* Stores how many equals each of `keys` has within `sorted` in `matches.ends`, and the place of
   * the first in `matches.places`. */
  GW_TABLE_MATCH,
  /* Stores the left row of each pair in `output`, and its right row in `second_output`. `order` has
   * the right row for each place. */
  GW_TABLE_PAIR,
  /* These three count how many of `keys` fall into each of `slots` bins, in `output`. */
  GW_TABLE_COUNT_EVEN_BINS,
  GW_TABLE_COUNT_BETWEEN_EDGES, /* the edges are `sorted` */
  GW_TABLE_COUNT_DIGITS,
  /* Puts the gw_index_check of `keys`, which must be below `slots`, in `report`. */
  GW_TABLE_CHECK_INDICES,
  /* Copies each row of `values` to the row of `output` that `keys` names. If the check found that
   * rows may race, either the keys are ascending, or `order` is their argsort. */
  GW_TABLE_SCATTER,
} gw_table_step;

/* The lowest and the highest ordered bits. */
typedef struct gw_key_range {
  int64_t low, high;
} gw_key_range;

/* Every finite value is a multiple of 2^low, and is below 2^high in magnitude. */
typedef struct gw_bit_range {
  int32_t low, high;
  int32_t has_non_finite;
} gw_bit_range;

typedef struct gw_index_check {
  uint64_t from_first_bad; /* the rows from the first bad index to the end, or 0 */
  uint64_t safe_rows;      /* if fewer than all, two rows may race for one place */
  uint64_t jumps;          /* about how many indices are far from the one before; the CPU gives 0 */
} gw_index_check;

/* One key's part of a tally. A minimum or maximum is kept as the lowest of the ordered bits, which
 * are flipped for a maximum. */
typedef struct gw_cell {
  gw_number value;
  uint64_t count;
} gw_cell;

/* Ascending keys, perhaps with a directory that shortens each search. The directory cuts the range
 * of the keys into at most 2^bits equal parts, and has the uint32_t place where each starts. */
typedef struct gw_sorted_keys {
  gw_operand keys;
  uint64_t length;
  uint64_t directory;
  unsigned bits;
} gw_sorted_keys;

/* For each left row of a join. Once scanned, `ends` has the number of pairs up to that row's last.
 */
typedef struct gw_matches {
  uint64_t ends;   /* of int64_t */
  uint64_t places; /* of uint32_t */
  uint64_t rows;
} gw_matches;

typedef struct gw_even_bins {
  double low, high, width, per_unit;
} gw_even_bins;

enum { GW_MOST_PREFIXES = 32 };

/* A code is a key's ordered bits, shifted to be unsigned. Codes whose `known` bits equal a prefix
 * are counted by their next digit, and each prefix has 2^bits bins of its own. */
typedef struct gw_digits {
  uint64_t known, prefixes[GW_MOST_PREFIXES];
  unsigned prefix_count, shift, bits;
} gw_digits;

typedef struct gw_table_job {
  gw_table_step step;
  uint64_t length;
  gw_operand keys, values, order, output, second_output;
  uint64_t slots;   /* how many cells, bins or rows of the output there are */
  uint64_t report;  /* memory that the host reads after a wait */
  uint64_t scratch; /* aligned to 256 bytes */

  gw_aggregate_kind aggregate;
  uint64_t cells;
  int64_t lowest_key; /* the ordered bits of the first cell's */
  gw_bit_range bit_range;
  unsigned key_bits;

  gw_sorted_keys sorted;
  gw_search search;
  gw_matches matches;
  gw_even_bins bins;
  gw_digits digits;
  uint64_t row_length, row_stride;
} gw_table_job;

enum { GW_MARKS_PER_WORD = 32 };

GW_HOST_DEVICE uint64_t gw_words_of_marks(uint64_t slots) {
  return (slots + GW_MARKS_PER_WORD - 1) / GW_MARKS_PER_WORD;
}

GW_HOST_DEVICE bool gw_aggregate_sums(gw_aggregate_kind kind) {
  return kind == GW_AGGREGATE_SUM || kind == GW_AGGREGATE_MEAN;
}

GW_HOST_DEVICE int64_t gw_aggregate_flip(gw_aggregate_kind kind) {
  return kind == GW_AGGREGATE_MAX ? -1 : 0;
}

/* A GPU's threads reach a cell in any order, and only integers add up to the same in every order.
 * So it sums floats in fixed point. Each limb of such a sum has 32 bits of the number, and 32 more
 * for the carries of up to 2^31 rows. */
enum { GW_LIMB_BITS = 32, GW_MOST_LIMBS = 16, GW_GPU_TALLY_BYTES = 48 << 10 };

GW_HOST_DEVICE unsigned gw_limbs_for(gw_bit_range range) {
  return (unsigned)(range.high - range.low + GW_LIMB_BITS - 1) / GW_LIMB_BITS;
}

/* How many 64-bit words a GPU keeps for each cell, beside its count. The one after the limbs counts
 * infinities and NaNs. */
GW_HOST_DEVICE unsigned gw_tally_words(gw_aggregate_kind kind, gw_type type, gw_bit_range range) {
  if (!gw_aggregate_sums(kind) || !gw_is_float(type)) return kind != GW_AGGREGATE_COUNT;
  return gw_limbs_for(range) + (range.has_non_finite != 0);
}

/* The shared memory that one block needs for a cell. */
GW_HOST_DEVICE unsigned gw_tally_cell_bytes(unsigned words) {
  return (unsigned)(words * sizeof(uint64_t) + sizeof(uint32_t));
}

#endif
