/* Sort by key and argsort, of arrays on the host. */
#include "array/request.h"
#include "array/write_back.h"
#include "base/numbers.h"
#include "runtime/discovery.h"
#include "runtime/trace.h"

#define WORTH_OVERLAPPING (16 * GW_MIB)

/* It may point into itself. */
typedef struct column {
  gw_endpoint *host;
  gw_memory_endpoint memory;
  gw_operand device;
  uint64_t count;
} column;

typedef struct plan {
  column keys, others; /* values, or else indices */
  bool has_values;
  gw_array_job job;
  gw_call *call;
  uint64_t sorted_values;
} plan;

static gw_status open_column(column *self, gw_host_array array, const char *role) {
  self->host = array.endpoint;
  self->device.type = array.type;
  if (!self->host) {
    if (array.count && !array.memory) return GW_FAIL(GW_INVALID_ARGUMENT, "%s is NULL", role);
    if (array.count > INT64_MAX / gw_type_size(array.type))
      return GW_FAIL(GW_OUT_OF_RANGE, "the size of %s overflows", role);
    self->memory = gw_endpoint_of_memory(array.memory, array.count * gw_type_size(array.type));
    self->host = &self->memory.base;
  }
  GW_REQUIRE(self->host->read && self->host->write);
  return gw_count_elements(self->host->bytes, array.type, role, &self->count);
}

static gw_status move(gw_call *call, gw_direction direction, const column *self) {
  return (direction == GW_UPLOAD ? gw_transfer_at : gw_write_back)(call, direction, self->host,
                                                                   self->device.address);
}

static gw_status sort_in_turn(plan *self) {
  if (self->has_values) GW_TRY(move(self->call, GW_UPLOAD, &self->others));
  *(self->has_values ? &self->job.values : &self->job.indices) = self->others.device;
  GW_TRY(gw_array_submit(self->call, self->job));
  if (self->has_values) GW_TRY(move(self->call, GW_DOWNLOAD, &self->keys));
  return move(self->call, GW_DOWNLOAD, &self->others);
}

/* The values cross the link while the keys are sorted, and follow them while the keys come back. */
static gw_status move_values(gw_call *aside, const plan *self) {
  GW_TRY(move(aside, GW_UPLOAD, &self->others));
  GW_TRY(gw_stream_settle(self->call->stream));
  gw_array_job gather = {.operation = GW_JOB_GATHER,
                         .input = self->others.device,
                         .rows = self->job.length,
                         .length = 1,
                         .stride = 1,
                         .output = {self->sorted_values, self->others.device.type},
                         .indices = self->job.indices,
                         .count = self->job.length};
  GW_TRY(gw_array_submit(aside, gather));
  GW_TRY(move(self->call, GW_DOWNLOAD, &self->keys));
  return gw_write_back(aside, GW_DOWNLOAD, self->others.host, self->sorted_values);
}

static gw_status move_values_aside(gw_call *aside, void *context) {
  gw_failure failure = {0};
  gw_failure_keep(&failure, move_values(aside, context));
  /* The scratch's fence does not cover this stream, so it must be idle whatever happened. */
  if (gw_failure_keep(&failure, gw_stream_settle(aside->stream)) != GW_OK) aside->backend->wait();
  return gw_failure_take(&failure);
}

static gw_status sort_overlapped(plan *self) {
  gw_call *call = self->call;
  self->job.indices.type = self->job.length > INT32_MAX ? GW_INT64 : GW_INT32;
  GW_TRY(gw_call_scratch(call, self->job.length * gw_type_size(self->job.indices.type),
                         &self->job.indices.address));
  GW_TRY(gw_call_scratch(call, self->others.host->bytes, &self->sorted_values));
  GW_TRY(gw_array_submit(call, self->job));
  return gw_call_aside(call->device, move_values_aside, self);
}

static gw_status sort_on_device(gw_call *call, void *context) {
  plan *self = context;
  self->call = call;
  bool overlaps =
      self->has_values && !call->backend->is_host && self->others.host->bytes >= WORTH_OVERLAPPING;
  GW_TRY(gw_call_scratch(call, self->keys.host->bytes, &self->keys.device.address));
  GW_TRY(gw_call_scratch(call, self->others.host->bytes, &self->others.device.address));
  if (overlaps) GW_TRY(gw_stream_settle(call->stream)); /* it may still be using that scratch */
  self->job.input = self->keys.device;
  if (self->has_values) self->job.output = self->keys.device;
  GW_TRY(move(call, GW_UPLOAD, &self->keys));
  return overlaps ? sort_overlapped(self) : sort_in_turn(self);
}

static bool share_memory(const column *one, const column *other) {
  if (one->host == other->host) return true;
  uint64_t start = gw_address(one->memory.memory);
  uint64_t other_start = gw_address(other->memory.memory);
  return gw_max(start, other_start) <
         gw_min(start + one->memory.base.bytes, other_start + other->memory.base.bytes);
}

static gw_status sort(gw_device *device, gw_host_array keys, gw_host_array others, gw_order order,
                      bool has_values) {
  const char *role = has_values ? "the array of values" : "the array of indices";
  plan self = {.has_values = has_values, .job = {.operation = GW_JOB_SORT, .rows = 1}};
  GW_TRY(gw_flip_of(order, &self.job.flip));
  GW_TRY(open_column(&self.keys, keys, "the array of keys"));
  GW_TRY(open_column(&self.others, others, role));
  self.job.length = self.keys.count;
  GW_TRY(gw_require_length(self.others.count, self.job.length, role));
  if (!has_values) GW_TRY(gw_require_indices(others.type, self.job.length, role));
  if (!self.job.length) return GW_OK;
  if (share_memory(&self.keys, &self.others))
    return GW_FAIL(GW_INVALID_ARGUMENT, "%s overlaps the array of keys", role);

  bool is_small = self.job.length < device->sort_thresholds[keys.type];
  gw_device *chosen = device;
  if (is_small) GW_TRY(gw_cpu_device(&chosen));
  GW_TRACE_BEGIN(trace, GW_TRACE_OPERATION, device, "sort", .bytes = self.keys.host->bytes);
  GW_TRY(gw_trace_end(&trace, gw_call_aside(chosen, sort_on_device, &self)));
  gw_device_tally(device, is_small ? GW_SORTS_ON_HOST : GW_SORTS_ON_DEVICE, 1);
  return GW_OK;
}

gw_status gw_sort_by_key_host(gw_device *device, gw_host_array keys, gw_host_array values,
                              gw_order order) {
  GW_REQUIRE(device);
  return sort(device, keys, values, order, true);
}

gw_status gw_argsort_host(gw_device *device, gw_host_array keys, gw_order order,
                          gw_host_array indices) {
  GW_REQUIRE(device);
  return sort(device, keys, indices, order, false);
}
