#include "cpu/matrix.h"

#include "base/numbers.h"
#include "base/workers.h"

/* A task copies up to this many lines and elements. It goes in squares, so that a transposed side
 * uses all of each cache line before that is evicted. */
enum { TASK_LINES = 64, TASK_LENGTH = 1024, TASK_ELEMENTS = TASK_LINES * TASK_LENGTH, SQUARE = 16 };

static void raise_to(uint64_t address, uint64_t value) {
  _Atomic uint64_t *greatest = gw_pointer(address);
  uint64_t seen = *greatest;
  while (seen < value && !atomic_compare_exchange_weak(greatest, &seen, value)) continue;
}

typedef struct range {
  uint64_t first, end;
} range;

static range part_of(uint64_t first, uint64_t most, uint64_t end) {
  return (range){first, gw_min(first + most, end)};
}

GW_HOST_DEVICE void copy_block(const gw_matrix_copy_job *job, range lines, range elements,
                               unsigned size, gw_matrix_summary *seen) {
  for (uint64_t line = lines.first; line < lines.end; line++) {
    const char *from = gw_pointer(job->from + line * job->from_stride * size);
    char *to = gw_pointer(job->to + line * job->to_stride * size);
    for (uint64_t i = elements.first; i < elements.end; i++) {
      uint64_t bits = 0;
      if (gw_copy_reads(job, line, i)) memcpy(&bits, from + i * size, size);
      bits = gw_copy_element(job, line, i, bits, size, seen);
      if (job->to) memcpy(to + i * job->to_step * size, &bits, size);
    }
  }
}

/* Short lines make a task take more of them. */
static uint64_t task_lines(const gw_matrix_copy_job *job) {
  return gw_round_up(TASK_ELEMENTS / gw_min(job->length, TASK_LENGTH), TASK_LINES);
}

GW_HOST_DEVICE void copy_task(gw_matrix_copy_job job, uint64_t task, unsigned size) {
  uint64_t across = gw_divide_up(job.length, TASK_LENGTH);
  range lines = part_of(task / across * task_lines(&job), task_lines(&job), job.lines);
  range elements = part_of(task % across * TASK_LENGTH, TASK_LENGTH, job.length);
  uint64_t width = job.to_step == 1 ? TASK_LENGTH : SQUARE;
  gw_matrix_summary seen = {0};
  for (uint64_t line = lines.first; line < lines.end; line += SQUARE)
    for (uint64_t i = elements.first; i < elements.end; i += width)
      copy_block(&job, part_of(line, SQUARE, lines.end), part_of(i, width, elements.end), size,
                 &seen);
  if (!job.summary) return;
  raise_to(job.summary + offsetof(gw_matrix_summary, largest), seen.largest);
  raise_to(job.summary + offsetof(gw_matrix_summary, not_finite), seen.not_finite);
}

static gw_status copy(void *context, uint64_t task, unsigned thread_index) {
  const gw_matrix_job *job = context;
  switch (job->size) {
  case 2: copy_task(job->copy, task, 2); break;
  case 4: copy_task(job->copy, task, 4); break;
  default: copy_task(job->copy, task, 8);
  }
  return GW_OK;
}

/* Interleaves the two halves of the source, in a loop that the compiler vectorises. */
GW_HOST_DEVICE void interleave(const gw_reversal_job *job, range pairs, size_t size) {
  const char *restrict first = gw_pointer(job->from);
  const char *restrict second = first + job->count / 2 * size;
  char *restrict to = gw_pointer(job->to);
  for (uint64_t i = pairs.first; i < pairs.end; i++) {
    memcpy(to + 2 * i * size, first + i * size, size);
    memcpy(to + (2 * i + 1) * size, second + i * size, size);
  }
}

static gw_status reverse_axes(void *context, uint64_t task, unsigned thread_index) {
  const gw_matrix_job *job = context;
  const gw_reversal_job *own = &job->reversal;
  range elements = part_of(task * TASK_ELEMENTS, TASK_ELEMENTS, own->count);
  range pairs = {elements.first / 2, elements.end / 2};
  bool is_pairs = own->rank == 2 && own->extents[1] == 2; /* as when a tensor is widened */
  if (is_pairs && job->size == 1)
    interleave(own, pairs, 1);
  else if (is_pairs && job->size == 4)
    interleave(own, pairs, 4);
  else
    for (uint64_t i = elements.first; i < elements.end; i++)
      memcpy(gw_pointer(own->to + i * job->size),
             gw_pointer(own->from + gw_reversal_source(own, i) * job->size), job->size);
  return GW_OK;
}

/* A task sums the terms of SQUARE pivots side by side, since their rows of L share cache lines. */
GW_HOST_DEVICE void check_some_pivots(const gw_pivots_job *job, uint64_t task, unsigned size) {
  range own = part_of(task * SQUARE, SQUARE, job->count);
  double reciprocals[SQUARE] = {0};
  gw_pivot_terms terms[SQUARE] = {0};
  for (uint64_t k = own.first; k < own.end; k++)
    reciprocals[k % SQUARE] = 1 / gw_pivot(job, k, size);
  for (uint64_t j = 0; j < own.end && job->factorization != GW_CHOLESKY; j++)
    for (uint64_t k = gw_max(own.first, j + 1); k < own.end; k++)
      gw_add_pivot_terms(job, k, j, reciprocals[k % SQUARE], size, &terms[k % SQUARE]);
  for (uint64_t k = own.first; k < own.end; k++)
    raise_to(job->finding, gw_pivot_finding(job, k, terms[k % SQUARE], size));
}

static gw_status check_pivots(void *context, uint64_t task, unsigned thread_index) {
  const gw_matrix_job *job = context;
  if (job->size == sizeof(float)) {
    check_some_pivots(&job->pivots, task, sizeof(float));
  } else {
    check_some_pivots(&job->pivots, task, sizeof(double));
  }
  return GW_OK;
}

static gw_status run_tasks(const gw_matrix_job *job, uint64_t elements, uint64_t tasks,
                           gw_loop_body body) {
  return gw_parallel_for(GW_TEAM_COMPUTE, elements > TASK_ELEMENTS ? 0 : 1, tasks, body,
                         (void *)job);
}

gw_status gw_cpu_matrix_run(void *stream, const gw_matrix_job *job) {
  switch (job->operation) {
  case GW_MATRIX_COPY:
    return run_tasks(job, job->copy.lines * job->copy.length,
                     gw_divide_up(job->copy.lines, task_lines(&job->copy)) *
                         gw_divide_up(job->copy.length, TASK_LENGTH),
                     copy);
  case GW_MATRIX_REVERSAL:
    return run_tasks(job, job->reversal.count, gw_divide_up(job->reversal.count, TASK_ELEMENTS),
                     reverse_axes);
  case GW_MATRIX_PIVOTS:
    return run_tasks(job,
                     job->pivots.factorization == GW_CHOLESKY
                         ? job->pivots.count
                         : job->pivots.count * job->pivots.count,
                     gw_divide_up(job->pivots.count, SQUARE), check_pivots);
  case GW_MATRIX_QUOTIENT:
  case GW_MATRIX_ROOT: gw_compute_scalar(job);
  }
  return GW_OK;
}
