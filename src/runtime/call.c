#include "runtime/call.h"

#include "base/numbers.h"
#include "runtime/discovery.h"
#include "runtime/memory/buffer.h"
#include "runtime/memory/registry.h"
#include "runtime/streams/recording.h"

#include <stdlib.h>
#include <string.h>

static bool locks_stream(const gw_call *call) {
  return (call->kind == GW_CALL_QUEUES || call->kind == GW_CALL_SUBMITS) &&
         call->backend->is_host && !call->is_recorded;
}

static gw_status acquire_stream(gw_stream stream, gw_call_kind kind, gw_object **out_object) {
  gw_status status = gw_handle_acquire(stream.id, &gw_stream_type, "the stream", out_object);
  if (status != GW_INVALID_ARGUMENT) return status;
  if (gw_handle_acquire(stream.id, &gw_recording_type, "the stream", out_object) != GW_OK)
    return gw_handle_acquire(stream.id, &gw_stream_type, "the stream", out_object);
  if (kind == GW_CALL_SUBMITS) return GW_OK;
  gw_handle_release(*out_object);
  return GW_FAIL(GW_INVALID_ARGUMENT, "this call cannot be recorded; make it on a real stream, "
                                      "before or after the replay");
}

gw_status gw_call_begin(gw_call *call, gw_stream stream, gw_call_kind kind) {
  gw_object *object = NULL;
  GW_TRY(acquire_stream(stream, kind, &object));
  call->is_recorded = object->type == &gw_recording_type;
  call->stream = (gw_stream_state *)object;
  call->native = call->stream->native;
  call->device = call->stream->resource.device;
  call->backend = call->device->backend;
  call->kind = kind;
  call->accepts_peer_memory = call->expands_downloads = call->has_recordings_scratch = false;
  call->peers = 0;
  call->held = call->inline_held;
  call->held_count = 0;
  call->held_room = GW_CALL_INLINE_HOLDS;
  gw_list_init(&call->scratch);
  gw_list_init(&call->steps);
  gw_status status = gw_device_enter(call->device, &call->guard);
  if (status != GW_OK) {
    gw_device_leave(call->guard);
    gw_handle_release(object);
    return status;
  }
  if (locks_stream(call)) gw_stream_lock(call->stream);
  return GW_OK;
}

static void release_held(gw_call *call) {
  if (locks_stream(call)) gw_stream_unlock(call->stream);
  /* The work is counted before anything is released. A release may free memory, and that memory's
   * fence must include this work. */
  if (call->kind != GW_CALL_OBSERVES) call->stream->queued++;
  while (!gw_list_is_empty(&call->scratch)) {
    gw_block *block = GW_CONTAINER(call->scratch.next, gw_block, in_age);
    gw_list_remove(&block->in_age);
    gw_pool_give_back(block,
                      call->is_recorded ? NULL : gw_fence_create_without_event(call->stream));
  }
  for (size_t i = 0; i < call->held_count; i++) gw_handle_release(call->held[i]);
  if (call->held != call->inline_held) free((void *)call->held);
  gw_handle_release(&call->stream->resource.object);
  gw_device_leave(call->guard);
}

gw_status gw_call_end(gw_call *call, gw_status status) {
  if (call->is_recorded) status = gw_recording_adopt(call, status);
  /* Releasing may fail too, and its message must not replace the call's own. */
  gw_failure cause = {0};
  if (status != GW_OK) gw_failure_keep(&cause, status);
  release_held(call);
  return status == GW_OK ? GW_OK : gw_failure_take(&cause);
}

gw_status gw_call_on_internal_stream(gw_device *device, gw_status (*work)(gw_call *, void *),
                                     void *context) {
  gw_stream stream;
  GW_TRY(gw_stream_borrow(device, &stream));
  gw_call call;
  gw_status status = gw_call_begin(&call, stream, GW_CALL_TRANSFERS);
  if (status == GW_OK) status = gw_call_end(&call, work(&call, context));
  gw_stream_give_back(stream);
  return status;
}

gw_status gw_call_submit(gw_call *call, gw_step step, const void *arguments, size_t bytes) {
  return call->is_recorded ? gw_recording_note(call, step, arguments, bytes)
                           : step(call->device, call->native, arguments);
}

gw_status gw_call_keep(gw_call *call, gw_object *object) {
  if (call->held_count == call->held_room) {
    gw_object **larger = (gw_object **)gw_calloc(call->held_room * 4, sizeof(gw_object *));
    if (!larger) {
      gw_handle_release(object);
      return GW_OUT_OF_MEMORY;
    }
    memcpy((void *)larger, (void *)call->held, call->held_count * sizeof(gw_object *));
    if (call->held != call->inline_held) free((void *)call->held);
    call->held = larger;
    call->held_room *= 4;
  }
  call->held[call->held_count++] = object;
  return GW_OK;
}

static gw_status require_device(const gw_call *call, const gw_device *device, const char *role) {
  if (device == call->device) return GW_OK;
  return GW_FAIL(GW_INVALID_ARGUMENT, "%s is on %s, but the call runs on %s", role,
                 device->info.name, call->device->info.name);
}

gw_status gw_call_resource(gw_call *call, uint64_t id, const gw_object_type *type, const char *role,
                           gw_resource **out_resource) {
  gw_object *object = NULL;
  GW_TRY(gw_handle_acquire(id, type, role, &object));
  GW_TRY(gw_call_keep(call, object));
  *out_resource = (gw_resource *)object;
  return require_device(call, (*out_resource)->device, role);
}

__attribute__((noinline)) static gw_status place_foreign(gw_call *call, gw_span span,
                                                         const char *role, gw_place *out_place) {
  gw_foreign_memory memory;
  GW_TRY(call->backend->find_foreign(span.offset, &memory));
  if (!memory.bytes)
    return GW_FAIL(GW_INVALID_ARGUMENT, "%s: no allocation known to %s holds the address %#" PRIx64,
                   role, call->device->info.name, span.offset);
  GW_TRY(gw_require_inside(span.offset - memory.address, span.bytes, memory.bytes, role));
  *out_place = (gw_place){span.offset, call->device, memory.is_on_host};
  return memory.is_on_host ? GW_OK : gw_gpu_device(memory.ordinal, &out_place->device);
}

gw_status gw_call_place(gw_call *call, gw_span span, const char *role, gw_place *out_place) {
  if (!span.buffer.id) {
    *out_place = (gw_place){span.offset, call->device, false};
    if (!span.bytes) return GW_OK;
    if (!gw_registry_find(span.offset, &span.buffer, &span.offset))
      return place_foreign(call, span, role, out_place);
  }
  gw_object *object = NULL;
  GW_TRY(gw_handle_acquire(span.buffer.id, &gw_buffer_type, role, &object));
  GW_TRY(gw_call_keep(call, object));
  const gw_buffer_state *buffer = (gw_buffer_state *)object;
  if (!gw_range_fits(span.offset, span.bytes, buffer->bytes))
    return gw_require_inside(span.offset, span.bytes, buffer->bytes, role);
  *out_place =
      (gw_place){buffer->address + span.offset, buffer->resource.device, buffer->is_on_host};
  return GW_OK;
}

__attribute__((noinline)) static gw_status require_reach(gw_call *call, const gw_place *place,
                                                         const char *role) {
  if (!call->accepts_peer_memory || place->device->backend != call->backend)
    return require_device(call, place->device, role);
  bool can_reach = false;
  GW_TRY(call->backend->can_reach(place->address, &can_reach));
  if (!can_reach)
    return GW_FAIL(GW_INVALID_ARGUMENT,
                   "%s is on %s, which %s cannot reach. Enable peer access, or copy it", role,
                   place->device->info.name, call->device->info.name);
  call->peers |= UINT64_C(1) << place->device->info.ordinal;
  return GW_OK;
}

gw_status gw_call_operand(gw_call *call, gw_span span, size_t alignment, const char *role,
                          gw_place *out_place) {
  GW_TRY(gw_call_place(call, span, role, out_place));
  if (out_place->address & (alignment - 1))
    return GW_FAIL(GW_INVALID_ARGUMENT, "%s is not aligned to %zu bytes", role, alignment);
  return out_place->device == call->device ? GW_OK : require_reach(call, out_place, role);
}

gw_status gw_call_scratch(gw_call *call, uint64_t bytes, uint64_t *out_address) {
  *out_address = 0;
  if (!bytes || (call->is_recorded && gw_recording_lend_scratch(call, bytes, out_address)))
    return GW_OK;
  gw_block *block = NULL;
  gw_stream stream = {call->stream->resource.object.id};
  GW_TRY(gw_pool_take(&call->device->memory, bytes, stream, &block));
  gw_list_push_back(&call->scratch, &block->in_age);
  *out_address = block->address;
  return GW_OK;
}
