/* Groups rows in a table with one cell for each possible key. Keys that are few but far apart are
 * first replaced by their places in a dictionary, which is made from a sample. */
#include "array/table/group_by.h"

enum {
  MOST_SAMPLED = 1 << 16,
  ROWS_PER_SAMPLED = 16,
  /* If the sample has each key this often on average, it is likely to have them all. */
  SIGHTINGS = 16,
  /* A GPU sorts integers that are closer together than this in three passes or fewer. */
  FAR_APART = 1 << 24,
  SMALL_TABLE = 1024
};

typedef struct tally {
  const gw_grouping *grouping;
  gw_bit_range bit_ranges[GW_MOST_AGGREGATES];
  gw_operand keys, dictionary;
  int64_t lowest_key;
  uint64_t slots;
} tally;

static gw_status measure_bits(gw_table_call *self, tally *plan, size_t index) {
  const gw_grouping *grouping = plan->grouping;
  gw_operand values = grouping->values[index];
  if (!gw_aggregate_sums(grouping->kinds[index]) || !gw_is_float(values.type)) return GW_OK;
  GW_TRY(gw_table_ask(self, (gw_table_job){.step = GW_TABLE_MEASURE_BITS,
                                           .length = grouping->keys.length,
                                           .values = values}));
  plan->bit_ranges[index] = *(const gw_bit_range *)self->report;
  return GW_OK;
}

/* The CPU's table is in its memory, and pays while it is no longer than the column. A GPU's is in
 * each block's shared memory. */
static gw_status check_room(gw_table_call *self, tally *plan, uint64_t width, bool *out_fits) {
  const gw_grouping *grouping = plan->grouping;
  plan->slots = width + 1;
  if (self->call.backend->is_host) {
    *out_fits = width < gw_clamp(grouping->keys.length, SMALL_TABLE, INT32_MAX);
    return GW_OK;
  }
  *out_fits =
      width < GW_GPU_TALLY_BYTES / gw_tally_cell_bytes(0) && grouping->keys.length <= INT32_MAX;
  for (size_t i = 0; *out_fits && i < grouping->count; i++) {
    GW_TRY(measure_bits(self, plan, i));
    unsigned words =
        gw_tally_words(grouping->kinds[i], grouping->values[i].type, plan->bit_ranges[i]);
    *out_fits =
        words <= GW_MOST_LIMBS && plan->slots * gw_tally_cell_bytes(words) <= GW_GPU_TALLY_BYTES;
  }
  return GW_OK;
}

/* Leaves the dictionary absent unless it has every key. */
static gw_status encode_keys(gw_table_call *self, tally *plan) {
  gw_column keys = plan->grouping->keys;
  gw_column sample = {.length = gw_min(keys.length / ROWS_PER_SAMPLED, MOST_SAMPLED)};
  if (sample.length < SMALL_TABLE || gw_is_quickly_sorted(self, keys)) return GW_OK;
  /* Keys often repeat with a round period, and a stride with its factors would miss some. */
  uint64_t stride = keys.length / sample.length;
  while (stride % 2 == 0 || stride % 3 == 0 || stride % 5 == 0) stride--;
  uint64_t room = sample.length / SIGHTINGS;
  gw_operand dictionary;
  gw_operand counts;
  GW_TRY(gw_table_sort_sample(self, keys.at, sample.length, stride, &sample.at));
  GW_TRY(gw_table_borrow(self, room, keys.at.type, &dictionary));
  GW_TRY(gw_table_borrow(self, room, GW_INT32, &counts));
  GW_TRY(
      gw_reduce_runs(self, sample, GW_AGGREGATE_COUNT, (gw_operand){0}, room, dictionary, counts));
  GW_TRY(gw_table_wait(self));
  uint64_t entries = *(const uint64_t *)self->report;
  bool fits = false;
  if (entries <= room) GW_TRY(check_room(self, plan, entries - 1, &fits));
  if (!fits) return GW_OK;

  gw_table_job job = {
      .step = GW_TABLE_SEARCH, .length = keys.length, .keys = keys.at, .search = GW_SEARCH_EXACT};
  gw_key_range places;
  GW_TRY(gw_table_borrow(self, keys.length, GW_INT32, &job.output));
  GW_TRY(gw_table_index(self, dictionary, entries, keys.length, &job.sorted));
  GW_TRY(gw_table_submit(self, job));
  GW_TRY(gw_measure_keys(self, (gw_column){.at = job.output, .length = keys.length}, &places));
  if (places.low < 0) return GW_OK;
  plan->keys = job.output;
  plan->lowest_key = 0;
  plan->dictionary = dictionary;
  return GW_OK;
}

static gw_status fill_cells(gw_table_call *self, const tally *plan, size_t index,
                            gw_table_job *job) {
  const gw_grouping *grouping = plan->grouping;
  if (index < grouping->count) {
    job->aggregate = grouping->kinds[index];
    job->values = grouping->values[index];
    job->bit_range = plan->bit_ranges[index];
  }
  return gw_table_submit(self, *job);
}

static bool has_result(const gw_table_job *filled, gw_aggregate_kind kind, gw_operand values) {
  return kind == GW_AGGREGATE_COUNT ||
         (gw_is_same_operand(filled->values, values) && gw_aggregate_sums(filled->aggregate) &&
          gw_aggregate_sums(kind));
}

static gw_status store_keys(gw_table_call *self, const tally *plan, gw_table_job store) {
  GW_TRY(gw_table_result(self, store.length, plan->grouping->keys.at.type, &store.second_output));
  if (!plan->dictionary.address) return gw_table_submit(self, store);
  return gw_table_gather(self, (gw_column){.at = plan->dictionary, .length = plan->slots},
                         store.order, store.length, &store.second_output);
}

static gw_status run_tally(gw_table_call *self, const tally *plan) {
  const gw_grouping *grouping = plan->grouping;
  gw_table_job fill = {.step = GW_TABLE_TALLY,
                       .length = grouping->keys.length,
                       .keys = plan->keys,
                       .lowest_key = plan->lowest_key,
                       .slots = plan->slots};
  GW_TRY(gw_call_scratch(&self->call, plan->slots * sizeof(gw_cell), &fill.cells));
  /* Every pass counts the rows too, so a count needs none of its own. */
  size_t first = 0;
  while (first < grouping->count && grouping->kinds[first] == GW_AGGREGATE_COUNT) first++;
  GW_TRY(fill_cells(self, plan, first, &fill));

  gw_table_job job = {.step = GW_TABLE_LIST_CELLS,
                      .length = plan->slots,
                      .cells = fill.cells,
                      .lowest_key = plan->lowest_key};
  GW_TRY(gw_table_borrow(self, plan->slots, GW_INT32, &job.order));
  GW_TRY(gw_table_ask(self, job));
  job.step = GW_TABLE_STORE_CELLS;
  job.length = *(const uint64_t *)self->report;
  GW_TRY(store_keys(self, plan, job));
  for (size_t i = 0; i < grouping->count; i++) {
    job.aggregate = grouping->kinds[i];
    job.values = grouping->values[i];
    if (i != first && !has_result(&fill, job.aggregate, job.values))
      GW_TRY(fill_cells(self, plan, i, &fill));
    GW_TRY(gw_table_result(self, job.length, gw_type_of_aggregate(grouping, i), &job.output));
    GW_TRY(gw_table_submit(self, job));
  }
  return GW_OK;
}

gw_status gw_group_by_tally(gw_table_call *self, const gw_grouping *grouping, bool *out_is_done) {
  tally plan = {.grouping = grouping, .keys = grouping->keys.at, .lowest_key = grouping->range.low};
  uint64_t width = gw_width_of(grouping->range);
  GW_TRY(check_room(self, &plan, width, out_is_done));
  if (!*out_is_done &&
      (width >= FAR_APART || gw_is_float(plan.keys.type) || self->call.backend->is_host)) {
    GW_TRY(encode_keys(self, &plan));
    *out_is_done = plan.dictionary.address != 0;
  }
  return *out_is_done ? run_tally(self, &plan) : GW_OK;
}
