/* Groups rows by a stable sort of copies, so each group's values are reduced in a fixed order. */
#include "array/table/group_by.h"

/* Results for every possible key are allocated, to save a pass that counts the groups, if there are
 * this many rows for each. */
enum { ROWS_PER_POSSIBLE_KEY = 8 };

typedef struct sorted_rows {
  gw_column keys;
  gw_operand order;          /* if the sort did not carry the values */
  gw_operand source, values; /* a column, and its copy in the order of the keys */
  uint64_t room;
  gw_operand group_keys, counts;
} sorted_rows;

gw_status gw_reduce_runs(gw_table_call *self, gw_column keys, gw_aggregate_kind kind,
                         gw_operand values, uint64_t room, gw_operand group_keys,
                         gw_operand results) {
  bool compares = kind == GW_AGGREGATE_MIN || kind == GW_AGGREGATE_MAX;
  return gw_array_submit(
      &self->call, (gw_array_job){.operation = compares ? GW_JOB_FIRST_BY_KEY : GW_JOB_SUM_BY_KEY,
                                  .input = values.address ? values : (gw_operand){0, GW_INT32},
                                  .rows = 1,
                                  .length = keys.length,
                                  .stride = keys.length,
                                  .keys = keys.at,
                                  .group_keys = group_keys,
                                  .output = results,
                                  .indices = {gw_address(self->report), GW_INT64},
                                  .count = room,
                                  .flip = gw_aggregate_flip(kind)});
}

static const gw_operand NO_COUNTS = {0, GW_INT64};

/* Also stores the groups' keys, as far as there is room. */
static gw_status count_runs(gw_table_call *self, const sorted_rows *rows, gw_operand counts) {
  return gw_reduce_runs(self, rows->keys, GW_AGGREGATE_COUNT, (gw_operand){0}, rows->room,
                        rows->group_keys, counts);
}

/* The sort carries the column of values if there is only one, and otherwise the rows' positions. */
static gw_status sort_rows(gw_table_call *self, const gw_grouping *grouping, sorted_rows *rows) {
  gw_column keys = grouping->keys;
  gw_operand column = {0};
  bool has_several = false;
  for (size_t i = 0; i < grouping->count; i++) {
    if (!grouping->values[i].address) continue;
    has_several |= column.address && !gw_is_same_operand(column, grouping->values[i]);
    column = grouping->values[i];
  }
  rows->keys.length = keys.length;
  if (!column.address) return gw_table_sort_sample(self, keys.at, keys.length, 1, &rows->keys.at);
  GW_TRY(gw_table_borrow(self, keys.length, has_several ? GW_INT64 : column.type, &rows->values));
  GW_TRY(gw_table_borrow(self, keys.length, keys.at.type, &rows->keys.at));
  if (has_several) {
    GW_TRY(gw_table_argsort(self, keys, gw_index_type_for(keys.length), &rows->order));
    return gw_table_gather(self, keys, rows->order, keys.length, &rows->keys.at);
  }
  rows->source = column;
  uint64_t differing = (uint64_t)(grouping->range.low ^ grouping->range.high);
  return gw_table_submit(
      self, (gw_table_job){.step = GW_TABLE_SORT_COPY,
                           .length = keys.length,
                           .keys = keys.at,
                           .values = column,
                           .output = rows->keys.at,
                           .second_output = rows->values,
                           .key_bits = (unsigned)gw_min(gw_log2(differing) + 1,
                                                        8 * gw_type_size(keys.at.type))});
}

static gw_status find_room(gw_table_call *self, const gw_grouping *grouping, sorted_rows *rows) {
  uint64_t width = gw_width_of(grouping->range);
  if (width < rows->keys.length / ROWS_PER_POSSIBLE_KEY) {
    rows->room = width + 1;
    return GW_OK;
  }
  rows->group_keys.type = rows->keys.at.type;
  GW_TRY(count_runs(self, rows, NO_COUNTS));
  GW_TRY(gw_table_wait(self));
  rows->room = *(const uint64_t *)self->report;
  return GW_OK;
}

static gw_status ensure_counts(gw_table_call *self, sorted_rows *rows) {
  if (rows->counts.address) return GW_OK;
  GW_TRY(gw_table_borrow(self, rows->room, gw_index_type_for(rows->keys.length), &rows->counts));
  return count_runs(self, rows, rows->counts);
}

static gw_status aggregate(gw_table_call *self, sorted_rows *rows, gw_aggregate_kind kind,
                           gw_operand source, gw_operand results) {
  if (kind == GW_AGGREGATE_COUNT) {
    rows->counts = results;
    return count_runs(self, rows, results);
  }
  uint64_t length = rows->keys.length;
  if (!gw_is_same_operand(source, rows->source))
    GW_TRY(gw_table_gather(self, (gw_column){.at = source, .length = length}, rows->order, length,
                           &rows->values));
  rows->source = source;
  gw_operand reduced = results;
  if (kind == GW_AGGREGATE_MEAN) reduced.type = gw_type_of_sum(source.type);
  GW_TRY(
      gw_reduce_runs(self, rows->keys, kind, rows->values, rows->room, rows->group_keys, reduced));
  if (kind != GW_AGGREGATE_MEAN) return GW_OK;
  GW_TRY(ensure_counts(self, rows));
  return gw_table_submit(self, (gw_table_job){.step = GW_TABLE_DIVIDE,
                                              .length = rows->room,
                                              .keys = rows->counts,
                                              .values = reduced,
                                              .output = results});
}

gw_status gw_group_by_sort(gw_table_call *self, const gw_grouping *grouping) {
  sorted_rows rows = {0};
  GW_TRY(sort_rows(self, grouping, &rows));
  GW_TRY(find_room(self, grouping, &rows));
  GW_TRY(gw_table_result(self, rows.room, rows.keys.at.type, &rows.group_keys));
  if (!grouping->count) GW_TRY(count_runs(self, &rows, NO_COUNTS));
  for (size_t i = 0; i < grouping->count; i++) {
    gw_operand results;
    GW_TRY(gw_table_result(self, rows.room, gw_type_of_aggregate(grouping, i), &results));
    GW_TRY(aggregate(self, &rows, grouping->kinds[i], grouping->values[i], results));
  }
  GW_TRY(gw_table_wait(self));
  /* There are more groups than room only if another stream has changed the keys. */
  uint64_t groups = gw_min(*(const uint64_t *)self->report, rows.room);
  for (unsigned i = 0; i < self->result_count; i++)
    self->results[i].span.bytes = groups * gw_type_size(self->results[i].type);
  return GW_OK;
}
