/* A radix select of several ranks at once. Each pass counts the next digit of the values that match
 * a rank's known digits, which tells that rank's next one. Many ranks or few values are sorted. */
#include "array/table/call.h"
#include "backend/table_rows.h"

#include <math.h>

enum { MOST_COUNTERS = 1 << 13, FEW_VALUES = 1024, MOST_QUANTILES = 1 << 24 };

typedef struct arguments {
  gw_array values;
  const double *probabilities;
  size_t count;
  double *quantiles;
} arguments;

static double place_of(double probability, uint64_t length) {
  return probability * (double)(length - 1);
}

/* Quantile q lies between ranks 2q and 2q + 1 of this list. */
static uint64_t rank_of(const arguments *given, uint64_t length, size_t index) {
  double place = place_of(given->probabilities[index / 2], length);
  uint64_t below = (uint64_t)place;
  return gw_min(below + (index % 2 && (double)below < place), length - 1);
}

/* It starts from the nearer neighbour, so that the result cannot pass the other. */
static double between(double low, double high, double fraction) {
  double gap = high - low;
  if (fraction == 0 || low == high) return low;
  if (!isfinite(gap)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

static void interpolate(const arguments *given, uint64_t length, gw_operand neighbours) {
  for (size_t i = 0; i < given->count; i++) {
    double place = place_of(given->probabilities[i], length);
    given->quantiles[i] =
        between(gw_load_as_double(neighbours, 2 * i), gw_load_as_double(neighbours, 2 * i + 1),
                place - (double)(uint64_t)place);
  }
}

static unsigned add_prefix(gw_digits *digits, uint64_t code) {
  unsigned index = 0;
  while (index < digits->prefix_count && digits->prefixes[index] != code) index++;
  if (index == digits->prefix_count) digits->prefixes[digits->prefix_count++] = code;
  return index;
}

/* `ranks` count from the first value that has the known digits of their code. */
static gw_status find_next_digits(gw_table_call *self, gw_table_job *job, size_t count,
                                  uint64_t *ranks, uint64_t *codes) {
  gw_digits *digits = &job->digits;
  digits->prefixes[0] = codes[0];
  digits->prefix_count = 1;
  for (size_t i = 1; i < count; i++) add_prefix(digits, codes[i]);
  unsigned passes =
      (unsigned)gw_divide_up(digits->shift, gw_log2(MOST_COUNTERS / digits->prefix_count));
  digits->bits = (unsigned)gw_divide_up(digits->shift, passes);
  digits->shift -= digits->bits;
  job->slots = (uint64_t)digits->prefix_count << digits->bits;
  GW_TRY(gw_table_submit(self, *job));
  GW_TRY(gw_table_copy(self, gw_address(self->report), job->output, job->slots));
  GW_TRY(gw_table_wait(self));
  uint64_t last = ((uint64_t)1 << digits->bits) - 1;
  for (size_t i = 0; i < count; i++) {
    const uint64_t *counts = (uint64_t *)self->report + add_prefix(digits, codes[i]) * (last + 1);
    uint64_t digit = 0;
    while (digit < last && ranks[i] >= counts[digit]) ranks[i] -= counts[digit++];
    codes[i] |= digit << digits->shift;
  }
  digits->known |= last << digits->shift;
  return GW_OK;
}

/* These two leave the neighbours in the report. */
static gw_status select_neighbours(gw_table_call *self, const arguments *given, gw_column values) {
  gw_type type = values.at.type;
  size_t count = 2 * given->count;
  uint64_t ranks[GW_MOST_PREFIXES];
  uint64_t codes[GW_MOST_PREFIXES] = {0};
  for (size_t i = 0; i < count; i++) ranks[i] = rank_of(given, values.length, i);
  gw_table_job job = {.step = GW_TABLE_COUNT_DIGITS,
                      .length = values.length,
                      .keys = values.at,
                      .digits.shift = 8 * (unsigned)gw_type_size(type)};
  GW_TRY(gw_table_borrow(self, MOST_COUNTERS, GW_INT64, &job.output));
  while (job.digits.shift) GW_TRY(find_next_digits(self, &job, count, ranks, codes));
  for (size_t i = 0; i < count; i++)
    gw_store_word((gw_operand){gw_address(self->report), type}, i,
                  gw_key_of_ordered_bits((int64_t)(codes[i] - gw_code_of(type, 0)), type, 0));
  return GW_OK;
}

static gw_status sort_for_neighbours(gw_table_call *self, const arguments *given,
                                     gw_column values) {
  size_t count = 2 * given->count;
  uint64_t *ranks = (uint64_t *)self->report + count;
  for (size_t i = 0; i < count; i++) ranks[i] = rank_of(given, values.length, i);
  GW_TRY(gw_table_sort_sample(self, values.at, values.length, 1, &values.at));
  GW_TRY(gw_table_gather(self, values, (gw_operand){gw_address(ranks), GW_INT64}, count,
                         &(gw_operand){.address = gw_address(self->report)}));
  return gw_table_wait(self);
}

static gw_status find_quantiles(gw_table_call *self, const void *context) {
  const arguments *given = context;
  gw_column values;
  GW_TRY(gw_table_column(self, given->values, "the array of values", &values));
  if (!values.length) return GW_FAIL(GW_INVALID_ARGUMENT, "an empty array has no quantiles");
  if (!given->count) return GW_OK;
  bool sorts = values.length <= FEW_VALUES || gw_is_quickly_sorted(self, values) ||
               2 * given->count > GW_MOST_PREFIXES;
  GW_TRY((sorts ? sort_for_neighbours : select_neighbours)(self, given, values));
  interpolate(given, values.length, (gw_operand){gw_address(self->report), values.at.type});
  return GW_OK;
}

static gw_status check_probabilities(const double *probabilities, size_t count) {
  if (count > MOST_QUANTILES)
    return GW_FAIL(GW_INVALID_ARGUMENT, "a call takes up to 2^24 probabilities, not %zu", count);
  for (size_t i = 0; i < count; i++)
    if (!(probabilities[i] >= 0 && probabilities[i] <= 1))
      return GW_FAIL(GW_INVALID_ARGUMENT, "the probability %g is not from 0 to 1",
                     probabilities[i]);
  return GW_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the plan writes the quantiles
gw_status gw_quantiles(gw_stream stream, gw_array values, const double *probabilities, size_t count,
                       double *out_quantiles) {
  if (count) GW_REQUIRE(probabilities && out_quantiles);
  GW_TRY(gw_name_refusal("quantiles", check_probabilities(probabilities, count)));
  return gw_table_perform(
      stream,
      (gw_table_plan){.action = "quantiles",
                      .bytes = values.span.bytes,
                      .report_bytes = gw_max(MOST_COUNTERS, 4 * count) * sizeof(uint64_t),
                      .run = find_quantiles,
                      .arguments = &(arguments){values, probabilities, count, out_quantiles}});
}
// NOLINTEND(readability-non-const-parameter)
