#include "cpu/array/internal.h"

enum { LANES = 16, FEWEST_FOR_LANES = 64, SEARCHED_AT_ONCE = 1024, SHORT_ROW = 32 };

/* Separate lanes let the compiler use vectors without reordering a sum. */
GW_TYPED double sum_reals(gw_type type, uint64_t address, uint64_t first, uint64_t end) {
  double sum = 0;
  if (end - first >= FEWEST_FOR_LANES) {
    double lanes[LANES] = {0};
    for (; end - first >= LANES; first += LANES)
      for (unsigned lane = 0; lane < LANES; lane++)
        lanes[lane] += gw_real_at(type, address, first + lane);
    for (unsigned lane = 0; lane < LANES; lane++) sum += lanes[lane];
  }
  for (; end - first >= 4; first += 4)
    sum += (gw_real_at(type, address, first) + gw_real_at(type, address, first + 1)) +
           (gw_real_at(type, address, first + 2) + gw_real_at(type, address, first + 3));
  for (; first < end; first++) sum += gw_real_at(type, address, first);
  return sum;
}

/* Widening each element to 64 bits is slower than memory. So two 32-bit sums are kept for a
 * stretch: that of the elements' high halves, and their wrapped total. The sum of the low halves
 * follows from those two. */
GW_TYPED uint64_t sum_ints(const int32_t *values, uint64_t first, uint64_t end) {
  uint64_t sum = 0;
  while (first < end) {
    uint32_t wrapped = 0;
    int32_t highs = 0;
    for (uint64_t stop = gw_min(first + INT16_MAX, end); first < stop; first++) {
      wrapped += (uint32_t)values[first];
      highs += values[first] >> 16;
    }
    sum += ((uint64_t)(int64_t)highs << 16) + (wrapped - ((uint32_t)highs << 16));
  }
  return sum;
}

GW_TYPED gw_number sum_typed(gw_type type, uint64_t address, uint64_t first, uint64_t end) {
  if (gw_is_float(type)) return (gw_number){.real = sum_reals(type, address, first, end)};
  if (type == GW_INT32 && end - first >= FEWEST_FOR_LANES)
    return (gw_number){.integer = (int64_t)sum_ints(gw_pointer(address), first, end)};
  uint64_t sum = 0;
  for (; first < end; first++) sum += (uint64_t)gw_load_integer((gw_operand){address, type}, first);
  return (gw_number){.integer = (int64_t)sum};
}

GW_TYPED int64_t lowest_ordered_bits(gw_type type, const gw_array_job *job, uint64_t first,
                                     uint64_t end) {
  int32_t narrow = INT32_MAX;
  int64_t wide = INT64_MAX;
  for (; first < end; first++) {
    int64_t own = gw_ordered_bits_at(type, job->input, first, job->flip);
    narrow = (int32_t)own < narrow ? (int32_t)own : narrow;
    wide = own < wide ? own : wide;
  }
  return gw_is_narrow(type) ? narrow : wide;
}

#define WIDEN_RANGE(low, high, value)                                                              \
  (low) = (value) < (low) ? (value) : (low);                                                       \
  (high) = (value) > (high) ? (value) : (high)

/* The lowest and the highest bits, taken with a sign and without, are found in lanes of the keys'
 * own width. */
#define DEFINE_EXTREMES(name, signed_word, unsigned_word)                                          \
  GW_TYPED void name(const signed_word *keys, uint64_t count, signed_word out_extremes[4]) {       \
    signed_word low = keys[0], high = keys[0];                                                     \
    unsigned_word least = (unsigned_word)keys[0], most = least;                                    \
    for (uint64_t i = 0; i < count; i++) {                                                         \
      WIDEN_RANGE(low, high, keys[i]);                                                             \
      WIDEN_RANGE(least, most, (unsigned_word)keys[i]);                                            \
    }                                                                                              \
    out_extremes[0] = low;                                                                         \
    out_extremes[1] = high;                                                                        \
    out_extremes[2] = (signed_word)least;                                                          \
    out_extremes[3] = (signed_word)most;                                                           \
  }
DEFINE_EXTREMES(find_extreme_bytes, int8_t, uint8_t)
DEFINE_EXTREMES(find_extreme_shorts, int16_t, uint16_t)

/* One of those four comes first in the order of any small type. Only a NaN with its sign set can
 * hide it, by taking the place of the lowest number. */
GW_TYPED int64_t lowest_small_bits(gw_type type, const gw_array_job *job, uint64_t first,
                                   uint64_t end) {
  const void *keys = gw_pointer(gw_operand_from(job->input, first).address);
  int8_t bytes[4];
  int16_t shorts[4];
  gw_array_job extremes = {.input.type = job->input.type, .flip = job->flip};
  if (type == GW_INT8) {
    find_extreme_bytes(keys, end - first, bytes);
    extremes.input.address = gw_address(bytes);
  } else {
    find_extreme_shorts(keys, end - first, shorts);
    extremes.input.address = gw_address(shorts);
    bool is_nan = gw_is_half(job->input.type) &&
                  gw_ordered_bits16(shorts[3], job->input.type, 0) == INT16_MAX;
    if (is_nan && shorts[3] < 0) return lowest_ordered_bits(type, job, first, end);
  }
  return lowest_ordered_bits(type, &extremes, 0, 4);
}

/* Finds the best value of each stretch first, and then searches only the best stretch for that
 * value's position. */
GW_TYPED gw_partial first_typed(gw_type type, const gw_array_job *job, uint64_t first,
                                uint64_t end) {
  gw_partial best = {{.integer = INT64_MAX}, first};
  for (; first < end; first += SEARCHED_AT_ONCE) {
    uint64_t stop = gw_min(first + SEARCHED_AT_ONCE, end);
    int64_t lowest = gw_is_small(type) ? lowest_small_bits(type, job, first, stop)
                                       : lowest_ordered_bits(type, job, first, stop);
    if (lowest < best.value.integer) best = (gw_partial){{.integer = lowest}, first};
  }
  while (best.index + 1 < end &&
         gw_ordered_bits_at(type, job->input, best.index, job->flip) != best.value.integer)
    best.index++;
  return best;
}

GW_ALSO_FOR_AVX2 static gw_partial reduce_range(const gw_array_job *job, uint64_t first,
                                                uint64_t end) {
  if (!gw_job_sums(job)) return GW_BY_ORDER(job->input.type, first_typed, job, first, end);
  return (gw_partial){GW_BY_LARGE_TYPE(job->input.type, sum_typed, job->input.address, first, end),
                      0};
}

static gw_partial sum_small(const gw_array_job *job, uint64_t first, uint64_t end) {
  gw_stage stage;
  gw_array_job staged = {.operation = GW_JOB_SUM,
                         .input = {gw_address(&stage), gw_promoted(job->input.type)}};
  gw_partial sum = {0};
  for (; first < end; first += GW_STAGED_ELEMENTS) {
    uint64_t count = gw_min(end - first, GW_STAGED_ELEMENTS);
    gw_convert_run(staged.input, gw_operand_from(job->input, first), count);
    sum = gw_partial_join(job, sum, reduce_range(&staged, 0, count));
  }
  return sum;
}

gw_partial gw_partial_of(const gw_array_job *job, uint64_t first, uint64_t end) {
  if (!job->input.address) return (gw_partial){{.integer = (int64_t)(end - first)}, 0};
  return gw_is_small(job->input.type) && gw_job_sums(job) ? sum_small(job, first, end)
                                                          : reduce_range(job, first, end);
}

gw_partial gw_partial_join(const gw_array_job *job, gw_partial earlier, gw_partial later) {
  if (!gw_job_sums(job)) return later.value.integer < earlier.value.integer ? later : earlier;
  if (gw_is_float(job->input.type)) {
    earlier.value.real += later.value.real;
  } else {
    earlier.value.integer =
        (int64_t)((uint64_t)earlier.value.integer + (uint64_t)later.value.integer);
  }
  return earlier;
}

/* `type` is the input's. */
GW_TYPED void store_sum(gw_type type, gw_operand to, uint64_t at, gw_number sum) {
  if (gw_is_float(type)) {
    gw_store_real(to, at, sum.real);
  } else {
    gw_store_word(to, at, sum.integer);
  }
}

static void store_row(const gw_array_job *job, uint64_t row, gw_partial result) {
  if (gw_job_sums(job)) {
    store_sum(job->input.type, job->output, row, result.value);
  } else {
    gw_store_found(job, row, row, result.index - row * job->stride);
  }
}

typedef struct reduction {
  const gw_array_job *job;
  uint64_t pieces;
  gw_partial *partials;
} reduction;

/* Each row gets one lane of a vector, so that vectors help even when rows are shorter than a
 * vector. */
GW_TYPED void find_in_short_rows(gw_type type, const gw_array_job *job, uint64_t row,
                                 unsigned rows) {
  int32_t narrow[LANES];
  int64_t wide[LANES];
  uint32_t places[LANES] = {0};
  for (unsigned lane = 0; lane < rows; lane++) {
    narrow[lane] = INT32_MAX;
    wide[lane] = INT64_MAX;
  }
  for (uint32_t i = 0; i < job->length; i++) {
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < rows; lane++) {
      int64_t own = gw_ordered_bits_at(type, job->input, (row + lane) * job->stride + i, job->flip);
      bool is_lower = gw_is_narrow(type) ? (int32_t)own < narrow[lane] : own < wide[lane];
      places[lane] ^= (places[lane] ^ i) & -(uint32_t)is_lower;
      narrow[lane] = (int32_t)own < narrow[lane] ? (int32_t)own : narrow[lane];
      wide[lane] = own < wide[lane] ? own : wide[lane];
    }
  }
  for (unsigned lane = 0; lane < rows; lane++)
    gw_store_found(job, row + lane, row + lane, places[lane]);
}

GW_TYPED void search_short_rows(gw_type type, gw_array_job job, uint64_t row, uint64_t end) {
  if (!gw_is_small(type)) job.input.type = type;
  for (; end - row >= LANES; row += LANES) find_in_short_rows(type, &job, row, LANES);
  for (; row < end; row++) find_in_short_rows(type, &job, row, 1);
}

GW_TYPED void sum_short_rows(gw_type type, gw_array_job job, uint64_t row, uint64_t end) {
  for (uint64_t start = row * job.stride; row < end; row++, start += job.stride)
    store_sum(type, job.output, row, sum_typed(type, job.input.address, start, start + job.length));
}

/* The rows have a large type if they are to be summed. */
GW_ALSO_FOR_AVX2 static void reduce_short_rows(const gw_array_job *job, uint64_t row,
                                               uint64_t end) {
  gw_job_sums(job) ? GW_BY_LARGE_TYPE(job->input.type, sum_short_rows, *job, row, end)
                   : GW_BY_ORDER(job->input.type, search_short_rows, *job, row, end);
}

static void sum_short_small_rows(const gw_array_job *job, uint64_t row, uint64_t end) {
  gw_stage stage;
  gw_array_job staged = *job;
  staged.input = (gw_operand){gw_address(&stage), gw_promoted(job->input.type)};
  for (uint64_t rows = 0; row < end; row += rows) {
    rows = gw_clamp(GW_STAGED_ELEMENTS / gw_max(job->stride, 1), 1, end - row);
    gw_convert_run(staged.input, gw_operand_from(job->input, row * job->stride),
                   (rows - 1) * job->stride + job->length);
    staged.output = gw_operand_from(job->output, row);
    reduce_short_rows(&staged, 0, rows);
  }
}

static void reduce_rows(const void *context, uint64_t row, uint64_t end, unsigned thread_index) {
  const gw_array_job *job = context;
  if (job->length <= SHORT_ROW) {
    bool is_staged = gw_is_small(job->input.type) && gw_job_sums(job);
    (is_staged ? sum_short_small_rows : reduce_short_rows)(job, row, end);
    return;
  }
  for (; row < end; row++)
    store_row(job, row, gw_partial_of(job, row * job->stride, row * job->stride + job->length));
}

static void reduce_pieces(const void *context, uint64_t unit, uint64_t end, unsigned thread_index) {
  const reduction *self = context;
  const gw_array_job *job = self->job;
  for (; unit < end; unit++) {
    uint64_t row_start = unit / self->pieces * job->stride;
    uint64_t piece = unit % self->pieces;
    self->partials[unit] =
        gw_partial_of(job, row_start + gw_piece_start(job->length, self->pieces, piece),
                      row_start + gw_piece_start(job->length, self->pieces, piece + 1));
  }
}

void gw_cpu_reduce(const gw_array_job *job) {
  gw_partial partials[GW_MOST_PIECES];
  reduction self = {job, gw_pieces_of(job->rows, job->length), partials};
  if (self.pieces == 1) {
    gw_for_ranges(job->rows, job->length, reduce_rows, job);
    return;
  }
  gw_for_ranges(job->rows * self.pieces, GW_PIECE_ELEMENTS, reduce_pieces, &self);
  for (uint64_t row = 0; row < job->rows; row++) {
    const gw_partial *own = partials + row * self.pieces;
    gw_partial result = own[0];
    for (uint64_t piece = 1; piece < self.pieces; piece++)
      result = gw_partial_join(job, result, own[piece]);
    store_row(job, row, result);
  }
}
