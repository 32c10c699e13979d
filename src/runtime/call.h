/* One operation on a stream. It makes the device current, checks the operands, keeps them alive,
 * and lends scratch:
 *
 *   gw_call call;
 *   GW_TRY(gw_call_begin(&call, stream, GW_CALL_QUEUES));
 *   return gw_call_end(&call, do_the_work(&call));
 */
#ifndef GW_RUNTIME_CALL_H
#define GW_RUNTIME_CALL_H

#include "runtime/device.h"

typedef enum gw_call_kind {
  GW_CALL_QUEUES,    /* queues work; on the CPU it holds its stream's lock */
  GW_CALL_SUBMITS,   /* the same, only through gw_call_submit, so it may be recorded */
  GW_CALL_TRANSFERS, /* queues work and calls endpoints, which must not hold up a CPU stream */
  GW_CALL_OBSERVES,  /* queues nothing that touches memory */
} gw_call_kind;

enum { GW_CALL_INLINE_HOLDS = 12 };

typedef struct gw_call {
  gw_device *device;
  const gw_backend *backend;
  gw_stream_state *stream;
  void *native; /* the back end's stream */

  bool is_recorded; /* `stream` is a recording: nothing may be queued or waited for */

  /* The drop-ins set this to get CUDA's rule, under which an operand may be on another GPU if this
   * GPU's kernels can reach it. `peers` then gets a bit for that GPU's ordinal. */
  bool accepts_peer_memory;
  uint64_t peers;

  /* The endpoint writes several bytes for each that arrives, so the host limits the speed. */
  bool expands_downloads;

  bool has_recordings_scratch;
  gw_call_kind kind;
  gw_device_guard guard;
  gw_link scratch, steps;
  size_t held_count, held_room;
  gw_object **held;
  gw_object *inline_held[GW_CALL_INLINE_HOLDS];
} gw_call;

/* Where a checked span is. */
typedef struct gw_place {
  uint64_t address;
  gw_device *device;
  bool is_on_host; /* plain loads and stores reach it */
} gw_place;

/* If this fails, do not call gw_call_end. */
GW_MUST_CHECK gw_status gw_call_begin(gw_call *call, gw_stream stream, gw_call_kind kind);
/* Returns `status`. */
GW_MUST_CHECK gw_status gw_call_end(gw_call *call, gw_status status);

/* Runs `work` as a call on a stream of Gangway's own, which is ordered with no other. */
GW_MUST_CHECK gw_status gw_call_on_internal_stream(gw_device *device,
                                                   gw_status (*work)(gw_call *, void *),
                                                   void *context);

/* Queues one piece of work on a stream of the current device. It must not wait or allocate. */
typedef gw_status (*gw_step)(gw_device *device, void *native_stream, const void *arguments);

/* Runs `step` now. On a recording's stream it instead notes the step with a copy of `arguments`,
 * and if the call succeeds, the recording takes over the call's operands and scratch. */
GW_MUST_CHECK gw_status gw_call_submit(gw_call *call, gw_step step, const void *arguments,
                                       size_t bytes);

/* Takes over a reference until the call ends. On failure it releases it. */
GW_MUST_CHECK gw_status gw_call_keep(gw_call *call, gw_object *object);

/* The next three look up an operand, and hold a reference to it until the call ends. `role` names
 * the operand in error messages. */

/* A resource of the call's device. */
GW_MUST_CHECK gw_status gw_call_resource(gw_call *call, uint64_t id, const gw_object_type *type,
                                         const char *role, gw_resource **out_resource);
/* A span on any device. An empty span given by address is never looked up. */
GW_MUST_CHECK gw_status gw_call_place(gw_call *call, gw_span span, const char *role,
                                      gw_place *out_place);
/* A span on the call's device, at a multiple of `alignment`. */
GW_MUST_CHECK gw_status gw_call_operand(gw_call *call, gw_span span, size_t alignment,
                                        const char *role, gw_place *out_place);

/* Lends device memory for work that this call queues on its own stream. A size of 0 gives the
 * address 0. In a recording, the steps of other calls may use the same memory. */
GW_MUST_CHECK gw_status gw_call_scratch(gw_call *call, uint64_t bytes, uint64_t *out_address);

#endif
