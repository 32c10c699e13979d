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
  SHARES_PER_PART = 8,
  STRETCHES_LEFT_ALONE = 3,
};

/* Each host thread starts on a part of its own, which its cache may still hold from the launch
 * before, and then helps with the others. */
typedef struct part {
  _Alignas(64) _Atomic uint64_t next;
  uint64_t first, end;
  _Atomic int64_t busy_nanos; /* of the hosts that start here */
} part;

typedef struct launch {
  gw_cpu_grid grid;
  uint64_t blocks, done_alone, brief_blocks;
  int64_t busy_nanos;
  unsigned hosts, part_count, caller_number;
  bool on_workers;
  bool is_even; /* each host takes one share, of the same size */
  atomic_uint arrivals;
  part *parts;
  gw_failure failure;
} launch;

typedef struct host {
  uint64_t least_share;
  const part *opened; /* whoever takes a part's first share sees it to the end */
  uint64_t first, end;
} host;

static uint64_t count_brief_blocks(uint64_t blocks, int64_t nanos) {
  return gw_min(blocks, INT_MAX) * BRIEF_NANOS / (uint64_t)(nanos + 1);
}

/* Shares shrink toward the end, so that hosts finish together, but the last few brief stretches are
 * left to the cache that holds them. Whole rows of blocks run fastest. */
static bool take_share(launch *self, part *from, host *taker) {
  uint64_t row = self->grid.size.x;
  uint64_t left_alone = (self->is_even ? 1 : STRETCHES_LEFT_ALONE) * (taker->least_share - 1);
  taker->first = from->next;
  do {
    uint64_t left = from->end - taker->first;
    bool is_own = taker->first == from->first || taker->opened == from;
    if (left <= (is_own ? 0 : left_alone) || gw_failure_happened(&self->failure)) return false;
    uint64_t share = gw_max(left / SHARES_PER_PART, taker->least_share);
    bool takes_rows = share >= row || self->brief_blocks >= row / 2;
    taker->end = gw_min(gw_round_up(taker->first + share, takes_rows ? row : 1), from->end);
  } while (!atomic_compare_exchange_weak(&from->next, &taker->first, taker->end));
  if (taker->first == from->first) taker->opened = from;
  return true;
}

/* Some host must start on the first part, since a block may spin until an earlier one is done. */
static unsigned choose_home(launch *self) {
  return self->on_workers ? self->arrivals++ % self->part_count
                          : gw_home_part(self->caller_number, self->part_count);
}

static void run_shares(void *context) {
  launch *self = context;
  host own = {.least_share = self->is_even ? gw_divide_up(self->blocks, self->hosts) : 1};
  unsigned home = choose_home(self);
  int64_t started = gw_now_nanos();
  int64_t now = started;
  for (unsigned i = 0; i < self->part_count; i++) {
    while (take_share(self, &self->parts[(home + i) % self->part_count], &own)) {
      gw_failure_keep(&self->failure, gw_cpu_run_blocks(&self->grid, own.first, own.end));
      int64_t before = now;
      now = gw_now_nanos();
      /* Quick blocks may border on slow ones, so the kernel's average counts too. */
      uint64_t brief = count_brief_blocks(own.end - own.first, now - before);
      if (!self->is_even) own.least_share = 1 + gw_min(brief, self->brief_blocks);
    }
  }
  self->parts[home].busy_nanos += now - started;
}

static void lay_out_parts(launch *self) {
  uint64_t row = self->grid.size.x;
  uint64_t rest = self->blocks - self->done_alone;
  uint64_t unit = rest / row >= 2 * (uint64_t)self->part_count ? row : 1;
  uint64_t units = gw_divide_up(rest, unit);
  uint64_t first = self->done_alone;
  for (unsigned i = 0; i < self->part_count; i++) {
    uint64_t share = units / self->part_count + (i < units % self->part_count);
    uint64_t end = gw_min(first + share * unit, self->blocks);
    self->parts[i] = (part){.next = first, .first = first, .end = end};
    first = end;
  }
}

static gw_status run_together(launch *self) {
  const gw_cpu_kernel *kernel = self->grid.kernel;
  part parts[GW_MOST_PARTS];
  self->is_even = self->hosts == 1 || (kernel->entry->is_stride_loop && !kernel->can_wait);
  self->parts = parts;
  self->part_count = (unsigned)gw_min(self->hosts, GW_MOST_PARTS);
  self->caller_number = gw_worker_number();
  lay_out_parts(self);
  gw_status status = GW_OK;
  if (self->on_workers) {
    status = gw_job_delegate(self->hosts, run_shares, self, (gw_watch){0});
  } else {
    gw_job_share(GW_TEAM_COMPUTE, self->hosts, run_shares, self);
  }
  for (unsigned i = 0; i < self->part_count; i++) self->busy_nanos += parts[i].busy_nanos;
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
  self->busy_nanos = elapsed;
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
  self->on_workers = kernel->can_wait || !caller_has_stack();
  if (self->on_workers) return run_together(self);
  if (self->blocks == 1) return gw_cpu_run_blocks(&self->grid, 0, 1);
  if (self->blocks <= gw_min(BRIEF_THREADS / self->grid.block_threads, self->brief_blocks))
    GW_TRY(run_while_brief(self));
  return self->done_alone < self->blocks ? run_together(self) : GW_OK;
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
  _Atomic uint64_t *remembered = &self.grid.kernel->brief_blocks;
  self.brief_blocks = atomic_load_explicit(remembered, memory_order_relaxed);
  gw_status status = run_grid(&self);
  if (self.busy_nanos)
    atomic_store_explicit(remembered, count_brief_blocks(self.blocks, self.busy_nanos),
                          memory_order_relaxed);
  if (self.grid.kernel->can_print) fflush(stdout);
  return status;
}
