#include "runtime/transfers/transfer.h"

#include "runtime/trace.h"
#include "runtime/transfers/pipeline.h"

/* Up to here the driver copies an upload into its command queue, even from pinned memory. */
#define SMALL_UPLOAD (24 * GW_KIB)
#define SMALL_DOWNLOAD (64 * GW_KIB)

static gw_status upload_small(gw_call *call, gw_endpoint *host, gw_region device) {
  _Alignas(64) char bounce[SMALL_UPLOAD];
  GW_TRY(gw_endpoint_move_all(host, GW_UPLOAD, bounce));
  return gw_queue_packed_copy(call, GW_UPLOAD, device, 0, bounce, host->bytes);
}

static gw_status download_small(gw_call *call, gw_endpoint *host, gw_region device,
                                gw_block *bounce) {
  void *bytes = gw_pointer(bounce->address);
  gw_status status = gw_queue_packed_copy(call, GW_DOWNLOAD, device, 0, bytes, host->bytes);
  if (status == GW_OK) status = gw_stream_synchronize(call->stream);
  if (status == GW_OK) {
    status = gw_endpoint_move_all(host, GW_DOWNLOAD, bytes);
  } else {
    gw_stream_synchronize(call->stream); /* some rows may be on their way */
  }
  gw_pool_give_back(bounce, NULL);
  return status;
}

/* A transfer that had to wait for earlier work would keep its lane and its workers from others. So
 * it waits for that work before it takes a lane. The exception is an upload that fits in the ring,
 * if a lane is free. */
static gw_status take_lane(gw_call *call, gw_direction direction, const gw_endpoint *host,
                           gw_lane **out_lane) {
  if (direction == GW_UPLOAD && host->bytes <= GW_RING_BYTES) {
    *out_lane = gw_lane_continue(call->device, call->stream->resource.object.id, host->bytes);
    if (!*out_lane) GW_TRY(gw_lane_take(call->device, GW_LANE_IF_FREE, out_lane));
    if (*out_lane) return GW_OK;
  }
  GW_TRY(gw_stream_synchronize(call->stream));
  return gw_lane_take(call->device, host->may_block ? GW_LANE_STALLING : GW_LANE_PROMPT, out_lane);
}

static gw_status copy_chunk(void *host, gw_chunk chunk) {
  return gw_chunk_copy(chunk, host, chunk.offset);
}

/* An upload returns once its last DMA is queued, and leaves the lane pending. */
static gw_status move_through_lanes(gw_call *call, gw_lane **lanes, unsigned lane_count,
                                    gw_direction direction, gw_host_side *host, gw_region device) {
  gw_lane *lane = lanes[0];
  gw_ring ring = {.part_count = lane_count, .part_bytes = GW_RING_BYTES};
  for (unsigned i = 0; i < lane_count; i++)
    ring.parts[i] = lanes[i]->ring + lanes[i]->pending_bytes;
  uint64_t bytes = host->endpoint->bytes;
  uint64_t chunk_bytes = gw_flow_chunk_bytes(bytes);
  gw_flow flow;
  gw_pipeline pipeline = {.flows = &flow, .flow_count = 1, .is_pinned = host->pinned.memory};
  if (!pipeline.is_pinned) {
    chunk_bytes = gw_endpoint_piece(host->endpoint, chunk_bytes);
    pipeline.max_threads = host->endpoint->max_threads;
    pipeline.may_block = host->endpoint->may_block;
  }
  gw_flow_init(&flow, (gw_flow_setup){.call = call,
                                      .direction = direction,
                                      .bytes = bytes,
                                      .chunk_bytes = chunk_bytes,
                                      .ring = ring,
                                      .is_ring_long = call->expands_downloads,
                                      .events = lane->events,
                                      .move = copy_chunk,
                                      .context = host});
  gw_flow_set_target(&flow, device);
  gw_status status = gw_pipeline_run(&pipeline);
  if (status != GW_OK) return gw_transfer_finish(call, status); /* DMAs may still use the ring */
  if (direction == GW_UPLOAD)
    gw_lane_leave_pending(lane, gw_flow_last_event(&flow), call->stream->resource.object.id, bytes);
  return GW_OK;
}

/* Beside an upload, or while they unpack, a download's workers have no time to demote the lines
 * that they have read. In a longer ring those lines leave the cores' caches by themselves before
 * the next DMA comes. */
static unsigned lanes_wanted(const gw_call *call, gw_direction direction, const gw_endpoint *host) {
  bool is_long = direction == GW_DOWNLOAD && host->bytes > 2 * GW_RING_BYTES && !host->may_block;
  return is_long && (call->expands_downloads || call->device->lanes.link_threads[GW_UPLOAD]) ? 2
                                                                                             : 1;
}

static gw_status move_staged(gw_call *call, gw_direction direction, gw_endpoint *host,
                             gw_region device) {
  gw_lane *lanes[GW_MOST_LANES_EACH];
  GW_TRY(take_lane(call, direction, host, &lanes[0]));
  unsigned count = 1;
  gw_status status =
      gw_lanes_take_extra(call->device, lanes_wanted(call, direction, host), lanes, &count);
  if (status == GW_OK) {
    gw_host_side side = {host, gw_endpoint_pin_rows(host)};
    status = move_through_lanes(call, lanes, count, direction, &side, device);
    gw_endpoint_unpin(side.pinned.owner, side.pinned.pin);
  }
  while (count) gw_lane_give_back(lanes[--count]);
  return status;
}

static gw_status route(gw_call *call, gw_direction direction, gw_endpoint *host, gw_place place,
                       gw_rows rows, gw_counter *out_route) {
  gw_region device = {place.address, gw_rows_merged(rows)};
  *out_route = GW_TRANSFERS_DIRECT;
  if (place.is_on_host) {
    GW_TRY(gw_stream_synchronize(call->stream));
    return gw_endpoint_move_rows(host, direction, gw_pointer(place.address), rows);
  }
  if (direction == GW_UPLOAD && host->bytes <= SMALL_UPLOAD && call->device->stages_pageable)
    return upload_small(call, host, device);
  if (direction == GW_DOWNLOAD && host->bytes <= SMALL_DOWNLOAD) {
    gw_block *bounce = NULL;
    gw_status status = gw_pool_take(&call->device->bounce, SMALL_DOWNLOAD, (gw_stream){0}, &bounce);
    if (status == GW_OK) return download_small(call, host, device, bounce);
    if (status != GW_OUT_OF_MEMORY) return status;
  }
  *out_route = GW_TRANSFERS_STAGED;
  return move_staged(call, direction, host, device);
}

gw_status gw_transfer_finish(gw_call *call, gw_status status) {
  gw_failure failure = {0};
  gw_failure_keep(&failure, status);
  if (gw_failure_keep(&failure, gw_stream_synchronize(call->stream)) != GW_OK)
    call->backend->wait();
  return gw_failure_take(&failure);
}

void gw_count_transfer(gw_call *call, gw_direction direction, gw_counter route_taken,
                       uint64_t bytes) {
  gw_counter_add(call->device, route_taken, 1);
  gw_counter_add(call->device, direction == GW_UPLOAD ? GW_BYTES_UPLOADED : GW_BYTES_DOWNLOADED,
                 bytes);
}

gw_status gw_transfer(gw_call *call, gw_direction direction, gw_endpoint *host, gw_place device,
                      gw_rows rows) {
  if (!host->bytes) return GW_OK;
  gw_counter route_taken = GW_TRANSFERS_DIRECT;
  GW_TRACE_BEGIN(trace, GW_TRACE_COPY, call->device, gw_direction_name(direction),
                 .bytes = host->bytes);
  GW_TRY(gw_trace_end(&trace, route(call, direction, host, device, rows, &route_taken)));
  gw_count_transfer(call, direction, route_taken, host->bytes);
  return GW_OK;
}
