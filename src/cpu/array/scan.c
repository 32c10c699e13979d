/* One pass adds up each piece, and a second scans it from the sum of those before. */
#include "cpu/array/internal.h"

typedef struct scan {
  const gw_array_job *job;
  gw_partial before[GW_MOST_PIECES];
} scan;

static void add_up_piece(void *context, uint64_t piece, uint64_t first, uint64_t end) {
  scan *self = context;
  if (end < self->job->length) self->before[piece + 1] = gw_partial_of(self->job, first, end);
}

/* Additions take several cycles, so each pair is added up apart from the running sum. */
GW_TYPED void scan_reals(uint64_t from, gw_operand to, bool is_inclusive, double sum, uint64_t at,
                         uint64_t end) {
#pragma GCC unroll 2
  for (; at + 1 < end; at += 2) {
    double one = gw_real_at(to.type, from, at);
    double with_both = sum + (one + gw_real_at(to.type, from, at + 1));
    gw_store_real(to, at, is_inclusive ? sum + one : sum);
    gw_store_real(to, at + 1, is_inclusive ? with_both : sum + one);
    sum = with_both;
  }
  if (at < end) gw_store_real(to, at, is_inclusive ? sum + gw_real_at(to.type, from, at) : sum);
}

GW_TYPED void scan_integers(uint64_t from, gw_operand to, bool is_inclusive, uint64_t sum,
                            uint64_t at, uint64_t end) {
#pragma GCC unroll 4
  for (; at < end; at++) {
    uint64_t with_own = sum + (uint64_t)gw_word_at(to.type, from, at);
    gw_store_word(to, at, (int64_t)(is_inclusive ? with_own : sum));
    sum = with_own;
  }
}

GW_TYPED void scan_typed(gw_type type, const gw_array_job *job, bool is_inclusive, gw_number sum,
                         uint64_t first, uint64_t end) {
  gw_operand to = {job->output.address, type};
  if (gw_is_float(type)) {
    scan_reals(job->input.address, to, is_inclusive, sum.real, first, end);
  } else {
    scan_integers(job->input.address, to, is_inclusive, (uint64_t)sum.integer, first, end);
  }
}

static void scan_piece(void *context, uint64_t piece, uint64_t first, uint64_t end) {
  const scan *self = context;
  const gw_array_job *job = self->job;
  if (job->operation == GW_JOB_INCLUSIVE_SCAN) {
    GW_BY_TYPE(job->input.type, scan_typed, job, true, self->before[piece].value, first, end);
  } else {
    GW_BY_TYPE(job->input.type, scan_typed, job, false, self->before[piece].value, first, end);
  }
}

void gw_cpu_scan(const gw_array_job *job) {
  scan self;
  self.job = job;
  self.before[0] = (gw_partial){0};
  gw_for_pieces(job->length, add_up_piece, &self);
  for (uint64_t piece = 1; piece < gw_pieces_of(1, job->length); piece++)
    self.before[piece] = gw_partial_join(job, self.before[piece - 1], self.before[piece]);
  gw_for_pieces(job->length, scan_piece, &self);
}
