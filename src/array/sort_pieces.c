/* Two passes over the link. The first sorts each piece into a run in host memory. The second cuts
 * the runs at the ranks where output pieces begin, and sorts the parts that make up each one. */
#include "array/sort_pieces.h"

#include "array/write_back.h"
#include "base/bytes.h"
#include "base/key_order.h"
#include "runtime/discovery.h"

#include <stdlib.h>

/* Cutting takes time in the square of this. */
enum { MOST_RUNS = 1024 };

static uint64_t key_area(uint64_t count, gw_type type) {
  return gw_round_up(count * gw_type_size(type), 256);
}

gw_status gw_sort_workspace_bytes(gw_call *call, uint64_t count, gw_type type,
                                  uint64_t *out_bytes) {
  GW_TRY(call->backend->sort_scratch(count, type, out_bytes));
  *out_bytes += key_area(count, type);
  return GW_OK;
}

gw_status gw_sort_round_trip(gw_call *call, gw_endpoint *from, gw_endpoint *to, gw_type type,
                             gw_sort_workspace workspace) {
  uint64_t count = from->bytes / gw_type_size(type);
  uint64_t keys_bytes = key_area(count, type);
  GW_TRY(gw_transfer_at(call, GW_UPLOAD, from, workspace.address));
  GW_TRY(call->backend->sort(call->native, workspace.address, count, type,
                             workspace.address + keys_bytes, workspace.bytes - keys_bytes));
  return (to == from ? gw_write_back : gw_transfer_at)(call, GW_DOWNLOAD, to, workspace.address);
}

/* Positions count keys from the start of all the runs. */
typedef struct run {
  uint64_t start, end;       /* what is not yet in the output */
  uint64_t low, probe, high; /* the cut lies between low and high, and ends up in low */
  uint64_t gathered_before;  /* bytes that earlier runs give to this output piece */
} run;

/* As an endpoint, the runs' parts before their cuts, one after another. */
typedef struct merge {
  gw_endpoint base;
  const char *keys;
  gw_type type;
  run *runs;
  size_t run_count;
} merge;

static uint64_t first_above(const merge *self, uint64_t low, uint64_t high, int64_t rank) {
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (gw_rank_of_key(self->keys + middle * gw_type_size(self->type), self->type) <= rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* Bisects on the key's value until only equal keys lie between each run's low and high. */
static void narrow_cuts(merge *self, uint64_t count) {
  run *end = self->runs + self->run_count;
  for (int64_t least = INT64_MIN, most = INT64_MAX; least < most;) {
    int64_t middle = (least & most) + ((least ^ most) >> 1);
    uint64_t up_to_middle = 0;
    for (run *r = self->runs; r < end; r++) {
      r->probe = first_above(self, r->low, r->high, middle);
      up_to_middle += r->probe - r->start;
    }
    bool is_enough = up_to_middle >= count;
    for (run *r = self->runs; r < end; r++) *(is_enough ? &r->high : &r->low) = r->probe;
    if (is_enough) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
}

/* Moves past the previous piece, and cuts off the `count` smallest keys that are left. */
static void cut(merge *self, uint64_t count) {
  run *end = self->runs + self->run_count;
  for (run *r = self->runs; r < end; r++) {
    r->start = r->low;
    r->high = r->end;
  }
  narrow_cuts(self, count);
  uint64_t ties = count;
  for (run *r = self->runs; r < end; r++) ties -= r->low - r->start;
  self->base.bytes = 0;
  for (run *r = self->runs; r < end; r++) {
    uint64_t taken = gw_min(ties, r->high - r->low);
    ties -= taken;
    r->low += taken;
    r->gathered_before = self->base.bytes;
    self->base.bytes += (r->low - r->start) * gw_type_size(self->type);
  }
}

static gw_status gather(gw_endpoint *endpoint, uint64_t offset, void *to, size_t bytes) {
  const merge *self = (merge *)endpoint;
  size_t size = gw_type_size(self->type);
  size_t done = 0;
  for (const run *r = self->runs; done < bytes; r++) {
    uint64_t skipped = offset + done - r->gathered_before;
    uint64_t part_bytes = (r->low - r->start) * size;
    if (skipped >= part_bytes) continue;
    size_t part = gw_min(bytes - done, part_bytes - skipped);
    gw_copy_streaming((char *)to + done, self->keys + r->start * size + skipped, part);
    done += part;
  }
  return GW_OK;
}

typedef struct plan {
  gw_call *call;
  gw_endpoint *keys;
  gw_sort_workspace workspace;
  uint64_t count, piece_keys;
  gw_memory_endpoint all_runs;
  merge merge;
} plan;

static gw_window_endpoint piece_of(const plan *self, gw_endpoint *whole, size_t index) {
  size_t size = gw_type_size(self->merge.type);
  uint64_t first = index * self->piece_keys;
  return gw_endpoint_window(whole, first * size,
                            gw_one_row(gw_min(self->piece_keys, self->count - first) * size));
}

static gw_status make_runs(plan *self) {
  for (size_t i = 0; i < self->merge.run_count; i++) {
    gw_window_endpoint from = piece_of(self, self->keys, i);
    gw_window_endpoint to = piece_of(self, &self->all_runs.base, i);
    GW_TRY(gw_sort_round_trip(self->call, &from.base, &to.base, self->merge.type, self->workspace));
    uint64_t first = i * self->piece_keys;
    self->merge.runs[i] = (run){.low = first, .end = gw_min(first + self->piece_keys, self->count)};
  }
  return GW_OK;
}

static gw_status merge_runs(plan *self) {
  gw_failure failure = {0};
  for (size_t i = 0; i < self->merge.run_count && !gw_failure_happened(&failure); i++) {
    gw_window_endpoint to = piece_of(self, self->keys, i);
    cut(&self->merge, to.base.bytes / gw_type_size(self->merge.type));
    gw_failure_keep(&failure, gw_sort_round_trip(self->call, &self->merge.base, &to.base,
                                                 self->merge.type, self->workspace));
  }
  if (gw_failure_happened(&failure)) /* some keys now exist only in the runs */
    gw_failure_keep(&failure, gw_endpoint_move_all(self->keys, GW_DOWNLOAD, self->all_runs.memory));
  return gw_failure_take(&failure);
}

static gw_status choose_piece(plan *self) {
  gw_type type = self->merge.type;
  uint64_t fewest = gw_divide_up(self->count, MOST_RUNS);
  uint64_t keys = gw_min(self->workspace.bytes / gw_type_size(type) / 2, self->count);
  for (; keys >= fewest; keys -= keys / 32 + 1) {
    uint64_t needed = 0;
    GW_TRY(gw_sort_workspace_bytes(self->call, keys, type, &needed));
    if (needed > self->workspace.bytes) continue;
    self->piece_keys = keys;
    self->merge.run_count = gw_divide_up(self->count, keys);
    return GW_OK;
  }
  return GW_FAIL(GW_OUT_OF_MEMORY,
                 "%" PRIu64 " bytes on %s are too few to sort %" PRIu64 " keys in %d pieces. Close "
                 "arrays, or raise the memory limit",
                 self->workspace.bytes, self->call->device->info.name, self->count, MOST_RUNS);
}

static gw_status sort_with_runs(plan *self, void *memory) {
  self->all_runs = gw_endpoint_of_memory(memory, self->keys->bytes);
  self->merge.keys = memory;
  self->merge.runs = gw_calloc(self->merge.run_count, sizeof(run));
  if (!self->merge.runs) return GW_OUT_OF_MEMORY;
  gw_status status = make_runs(self);
  if (status == GW_OK) status = merge_runs(self);
  free(self->merge.runs);
  return status;
}

gw_status gw_sort_in_pieces(gw_call *call, gw_endpoint *keys, gw_type type,
                            gw_sort_workspace workspace) {
  plan self = {.call = call,
               .keys = keys,
               .workspace = workspace,
               .count = keys->bytes / gw_type_size(type),
               .merge = {.base.read = gather, .type = type}};
  GW_TRY(choose_piece(&self));
  gw_block *runs = NULL;
  GW_TRY(gw_host_scratch_take(keys->bytes, &runs));
  gw_status status = sort_with_runs(&self, gw_pointer(runs->address));
  gw_pool_give_back(runs, NULL);
  if (status == GW_OK) gw_device_tally(call->device, GW_SORTS_IN_PIECES, 1);
  return status;
}
