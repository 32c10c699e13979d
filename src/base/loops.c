/* Parallel loops, as jobs for the workers. */
#include "base/workers.h"

#include "base/numbers.h"
#include "base/wait.h"

#define LONGEST_BRIEF_COPY (8 * GW_MIB)
#define CROWD_NANOS 20000000

typedef struct loop {
  gw_loop_body body;
  void *context;
  uint64_t count;
  atomic_uint seats_taken;
  gw_failure failure;
  _Alignas(64) _Atomic uint64_t next_index;
} loop;

static void run_loop(void *argument) {
  loop *self = argument;
  unsigned seat = self->seats_taken++;
  while (!gw_failure_happened(&self->failure)) {
    uint64_t index = atomic_fetch_add_explicit(&self->next_index, 1, memory_order_relaxed);
    if (index >= self->count) return;
    gw_status status = self->body(self->context, index, seat);
    if (status != GW_OK) gw_failure_keep(&self->failure, status);
  }
}

static unsigned loop_threads(gw_team team, unsigned threads, uint64_t count) {
  return (unsigned)gw_clamp(threads ? gw_min(threads, count) : count, 1, gw_team_size(team));
}

gw_status gw_parallel_for(gw_team team, unsigned threads, uint64_t count, gw_loop_body body,
                          void *context) {
  if (count == 1) return body(context, 0, 0);
  loop self = {.body = body, .context = context, .count = count};
  gw_job_share(team, loop_threads(team, threads, count), run_loop, &self);
  return gw_failure_take(&self.failure);
}

/* Part p has the indices from count * p / part_count on. */
typedef struct parted_loop {
  loop whole;
  unsigned part_count, caller_number;
  struct {
    _Alignas(64) _Atomic uint64_t taken;
  } parts[GW_MOST_PARTS];
} parted_loop;

static void run_part(parted_loop *self, unsigned part, unsigned seat) {
  loop *whole = &self->whole;
  uint64_t first = whole->count * part / self->part_count;
  uint64_t length = whole->count * (part + 1) / self->part_count - first;
  while (self->parts[part].taken < length && !gw_failure_happened(&whole->failure)) {
    uint64_t step = self->parts[part].taken++;
    gw_status status = step < length ? whole->body(whole->context, first + step, seat) : GW_OK;
    if (status != GW_OK) gw_failure_keep(&whole->failure, status);
  }
}

static void run_parts(void *argument) {
  parted_loop *self = argument;
  unsigned seat = self->whole.seats_taken++;
  unsigned home = gw_home_part(self->caller_number, self->part_count);
  for (unsigned i = 0; i < self->part_count; i++)
    run_part(self, (home + i) % self->part_count, seat);
}

gw_status gw_parallel_for_in_parts(gw_team team, unsigned threads, uint64_t count,
                                   gw_loop_body body, void *context) {
  threads = loop_threads(team, threads, count);
  if (threads == 1) return gw_parallel_for(team, 1, count, body, context);
  parted_loop self = {.whole = {.body = body, .context = context, .count = count},
                      .part_count = (unsigned)gw_min(threads, GW_MOST_PARTS),
                      .caller_number = gw_worker_number()};
  gw_job_share(team, threads, run_parts, &self);
  return gw_failure_take(&self.whole.failure);
}

/* The most callers at once of late. Otherwise the first of each burst would put a worker on every
 * core, and the rest would wake to find none free and double up. Races only blur the figure. */
static unsigned recent_crowd(unsigned callers) {
  static atomic_uint crowd;
  static _Atomic int64_t seen_at;
  int64_t now = gw_now_nanos();
  unsigned remembered = crowd;
  if (callers < remembered && now - seen_at < CROWD_NANOS) return remembered;
  crowd = callers;
  seen_at = now;
  return callers;
}

gw_status gw_parallel_copy(gw_team team, unsigned threads, uint64_t bytes, uint64_t count,
                           gw_loop_body body, void *context) {
  static atomic_uint callers;
  if (count == 1 || bytes > LONGEST_BRIEF_COPY)
    return gw_parallel_for_in_parts(team, threads, count, body, context);
  uint64_t share = gw_max(gw_team_size(team) / recent_crowd(++callers), 1);
  threads = (unsigned)gw_min(loop_threads(team, threads, count), share);
  gw_status status = gw_parallel_for_in_parts(team, threads, count, body, context);
  callers--;
  return status;
}

gw_status gw_parallel_for_on_workers(unsigned threads, uint64_t count, gw_loop_body body,
                                     void *context, gw_watch watch) {
  loop self = {.body = body, .context = context, .count = count};
  GW_TRY(gw_job_delegate(loop_threads(GW_TEAM_COMPUTE, threads, count), run_loop, &self, watch));
  return gw_failure_take(&self.failure);
}
