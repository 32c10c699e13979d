/* What the calls of gangway/table.h share. Each is a plan of steps, and may wait between them to
 * choose the next from what a step has reported. */
#ifndef GW_ARRAY_TABLE_CALL_H
#define GW_ARRAY_TABLE_CALL_H

#include "array/request.h"
#include "backend/table_job.h"
#include "base/numbers.h"
#include "runtime/memory/pool.h"

typedef struct gw_table_call {
  gw_call call;
  gw_scope scope;
  void *report;
  gw_block *report_block;
  uint64_t scratch, scratch_bytes; /* each step's in turn */
  unsigned result_count;
  gw_array results[GW_MOST_AGGREGATES + 1];
} gw_table_call;

typedef struct gw_table_plan {
  const char *action; /* for messages and profilers */
  uint64_t bytes;
  uint64_t report_bytes; /* a plan with no report never waits, and may be recorded */
  gw_status (*run)(gw_table_call *self, const void *arguments);
  const void *arguments;

  /* For a plan that allocates: where its results go, in the order in which it made them. */
  gw_scope scope;
  gw_array *first_result, *other_results;
} gw_table_plan;

GW_MUST_CHECK gw_status gw_table_perform(gw_stream stream, gw_table_plan plan);

/* An array that has been found on the call's device. */
typedef struct gw_column {
  gw_operand at;
  uint64_t length;
  const char *role;
} gw_column;

GW_MUST_CHECK gw_status gw_table_column(gw_table_call *self, gw_array array, const char *role,
                                        gw_column *out_column);
GW_MUST_CHECK gw_status gw_require_apart(gw_column written, gw_column other);

/* Scratch that lasts until the call ends. It has an address even if it is empty. */
GW_MUST_CHECK gw_status gw_table_borrow(gw_table_call *self, uint64_t length, gw_type type,
                                        gw_operand *out_operand);
/* Allocates the next result in the plan's scope. */
GW_MUST_CHECK gw_status gw_table_result(gw_table_call *self, uint64_t length, gw_type type,
                                        gw_operand *out_operand);

/* Queues a step. One with no rows does nothing. */
GW_MUST_CHECK gw_status gw_table_submit(gw_table_call *self, gw_table_job job);
GW_MUST_CHECK gw_status gw_table_wait(gw_table_call *self);
/* Runs a step, and waits until `self->report` has its answer. */
GW_MUST_CHECK gw_status gw_table_ask(gw_table_call *self, gw_table_job job);

/* These queue operations of array.h, and all but the first give their result in scratch. */
GW_MUST_CHECK gw_status gw_table_copy(gw_table_call *self, uint64_t to, gw_operand from,
                                      uint64_t length);
GW_MUST_CHECK gw_status gw_table_convert(gw_table_call *self, gw_column *column, gw_type type);
GW_MUST_CHECK gw_status gw_table_argsort(gw_table_call *self, gw_column keys, gw_type index_type,
                                         gw_operand *out_order);
/* If `out_gathered` has an address already, the result goes there. */
GW_MUST_CHECK gw_status gw_table_gather(gw_table_call *self, gw_column source, gw_operand indices,
                                        uint64_t count, gw_operand *out_gathered);
/* Sorts every `stride`-th of the keys, `count` in all. */
GW_MUST_CHECK gw_status gw_table_sort_sample(gw_table_call *self, gw_operand keys, uint64_t count,
                                             uint64_t stride, gw_operand *out_sorted);

/* Turns counts into their running sums, and waits for the last. */
GW_MUST_CHECK gw_status gw_table_scan(gw_table_call *self, gw_operand counts, uint64_t length,
                                      uint64_t *out_total);

/* Prepares ascending keys for that many searches. */
GW_MUST_CHECK gw_status gw_table_index(gw_table_call *self, gw_operand keys, uint64_t length,
                                       uint64_t searches, gw_sorted_keys *out_sorted);

static inline gw_type gw_index_type_for(uint64_t places) {
  return places <= INT32_MAX ? GW_INT32 : GW_INT64;
}

/* A GPU sorts a short column in less time than the waits of a cleverer plan take. */
static inline bool gw_is_quickly_sorted(const gw_table_call *self, gw_column column) {
  return !self->call.backend->is_host && column.length <= 1 << 19;
}

#endif
