/* Shares a launch's blocks among the host's threads. */
#include "cpu/program/internal.h"

#include "base/numbers.h"
#include "base/wait.h"
#include "base/workers.h"
#include "cpu/program/crew.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

enum {
  BRIEF_NANOS = 10 * 1000, /* less work than this is done sooner alone than with workers */
  BRIEF_THREADS = 1 << 16,
  MOST_PARTS = 64,
  SHARES_PER_PART = 4,
};

/* Each host thread starts on a part of its own, which its cache may still hold from the launch
 * before, and then helps with the others. */
typedef struct part {
  _Alignas(64) _Atomic uint64_t next;
  uint64_t end;
} part;

typedef struct launch {
  gw_cpu_grid grid;
  uint64_t blocks, done_alone;
  unsigned hosts, part_count;
  part *parts;
  gw_failure failure;
  _Alignas(64) _Atomic int64_t busy_nanos; /* counted only as far as BRIEF_NANOS */
} launch;

/* Shares shrink toward the end, so that hosts finish together. Whole rows of blocks run fastest. */
static bool take_share(launch *self, part *from, uint64_t least, uint64_t *out_first,
                       uint64_t *out_end) {
  uint64_t row = self->grid.size.x;
  *out_first = from->next;
  do {
    if (*out_first == from->end || gw_failure_happened(&self->failure)) return false;
    uint64_t share = gw_max((from->end - *out_first) / SHARES_PER_PART, least);
    *out_end = gw_min(gw_round_up(*out_first + share, share >= row / 2 ? row : 1), from->end);
  } while (!atomic_compare_exchange_weak(&from->next, out_first, *out_end));
  return true;
}

static void run_shares(void *context) {
  launch *self = context;
  const gw_cpu_kernel *kernel = self->grid.kernel;
  bool is_even = self->hosts == 1 || (kernel->entry->is_stride_loop && !kernel->can_wait);
  uint64_t least = is_even ? gw_divide_up(self->blocks, self->hosts) : 1;
  int64_t started = gw_now_nanos();
  int64_t now = started;
  unsigned home = gw_worker_number();
  for (unsigned i = 0; i < self->part_count; i++) {
    part *from = &self->parts[(home + i) % self->part_count];
    for (uint64_t first = 0, end = 0; take_share(self, from, least, &first, &end);) {
      gw_failure_keep(&self->failure, gw_cpu_run_blocks(&self->grid, first, end));
      int64_t before = now;
      now = gw_now_nanos();
      if (!is_even)
        least = 1 + gw_min(end - first, INT_MAX) * BRIEF_NANOS / (uint64_t)(now - before + 1);
    }
  }
  if (self->busy_nanos < BRIEF_NANOS) self->busy_nanos += now - started;
}

static gw_status run_together(launch *self, bool on_workers) {
  part parts[MOST_PARTS];
  self->parts = parts;
  self->part_count = (unsigned)gw_min(self->hosts, MOST_PARTS);
  uint64_t each = gw_divide_up(self->blocks - self->done_alone, self->part_count);
  for (unsigned i = 0; i < self->part_count; i++) {
    atomic_init(&parts[i].next, gw_min(self->done_alone + i * each, self->blocks));
    parts[i].end = gw_min(self->done_alone + (i + 1) * each, self->blocks);
  }
  gw_status status = GW_OK;
  if (on_workers) {
    status = gw_job_delegate(self->hosts, run_shares, self, (gw_watch){0});
  } else {
    gw_job_share(GW_TEAM_COMPUTE, self->hosts, run_shares, self);
  }
  self->parts = NULL;
  return status == GW_OK ? gw_failure_take(&self->failure) : status;
}

/* A kernel that was brief may not be so with other arguments, so the clock is watched. */
static gw_status run_while_brief(launch *self) {
  int64_t started = gw_now_nanos();
  int64_t elapsed = 0;
  uint64_t done = 0;
  while (done < self->blocks && elapsed < BRIEF_NANOS) {
    uint64_t end = gw_min(8 * done + 1, self->blocks);
    GW_TRY(gw_cpu_run_blocks(&self->grid, done, end));
    done = end;
    elapsed = gw_now_nanos() - started;
  }
  self->done_alone = done;
  atomic_init(&self->busy_nanos, elapsed);
  return GW_OK;
}

static bool caller_has_stack(void) {
  static _Thread_local uint64_t stack_bottom;
  if (!stack_bottom) {
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    pthread_attr_destroy(&attributes);
    stack_bottom = gw_address(bottom);
  }
  uint64_t guards = 128 * GW_KIB; /* a JVM keeps some of the stack for itself */
  return gw_address(__builtin_frame_address(0)) > stack_bottom + guards + GW_KERNEL_STACK_BYTES;
}

static gw_status run_grid(launch *self) {
  gw_cpu_kernel *kernel = self->grid.kernel;
  if (kernel->can_wait)
    self->hosts = (unsigned)gw_min(self->hosts, gw_crew_limit(self->grid.block_threads));
  if (kernel->can_wait || !caller_has_stack()) return run_together(self, true);
  if (self->blocks == 1) return gw_cpu_run_blocks(&self->grid, 0, 1);
  if (self->blocks <= BRIEF_THREADS / self->grid.block_threads &&
      atomic_load_explicit(&kernel->was_brief, memory_order_relaxed))
    GW_TRY(run_while_brief(self));
  if (self->done_alone < self->blocks) GW_TRY(run_together(self, false));
  atomic_store_explicit(&kernel->was_brief, self->busy_nanos < BRIEF_NANOS, memory_order_relaxed);
  return GW_OK;
}

gw_status gw_cpu_launch(const gw_kernel_info *kernel, const gw_launch_shape *shape,
                        const void *arguments, void *stream) {
  _Alignas(GW_ARGUMENT_ALIGNMENT) char aligned[GW_MOST_ARGUMENT_BYTES];
  if (kernel->argument_bytes) memcpy(aligned, arguments, kernel->argument_bytes);
  const unsigned *grid = shape->grid;
  const unsigned *block = shape->block;
  launch self = {.grid = {.kernel = kernel->function,
                          .arguments = aligned,
                          .size = {grid[0], grid[1], grid[2]},
                          .block_size = {block[0], block[1], block[2]},
                          .block_threads = block[0] * block[1] * block[2]},
                 .blocks = (uint64_t)grid[0] * grid[1] * grid[2]};
  self.hosts = (unsigned)gw_min(self.blocks, gw_team_size(GW_TEAM_COMPUTE));
  gw_status status = run_grid(&self);
  if (self.grid.kernel->can_print) fflush(stdout);
  return status;
}
