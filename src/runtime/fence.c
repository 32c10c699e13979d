#include "runtime/fence.h"

#include "runtime/device.h"

#include <stdlib.h>

/* One mark for each stream that was busy. */
struct gw_fence {
  gw_fence *next;
  const gw_backend *backend;
  uint64_t stream_id;
  void *event;
};

/* Stands for work that could be neither marked nor waited for. It never passes. */
static gw_fence unknown;

static gw_status mark(gw_stream_state *stream, gw_fence **fence) {
  bool is_done = stream->settled == stream->queued;
  if (!is_done) GW_TRY(gw_stream_poll(stream, &is_done));
  if (is_done) return GW_OK;

  gw_fence *added = gw_calloc(1, sizeof *added);
  if (!added) return GW_OUT_OF_MEMORY;
  *added = (gw_fence){*fence, stream->resource.device->backend, stream->resource.object.id, NULL};
  *fence = added;
  GW_TRY(added->backend->event_create(0, &added->event));
  return added->backend->event_record(added->event, stream->native);
}

static gw_fence *fence_or_wait(gw_device *device, gw_fence *fence, gw_status marked) {
  if (marked == GW_OK) return fence;
  gw_fence_destroy(fence);
  return gw_device_wait(device) == GW_OK ? NULL : &unknown;
}

gw_fence *gw_fence_create_on(gw_stream_state *stream) {
  gw_fence *fence = NULL;
  gw_status status = mark(stream, &fence);
  return fence_or_wait(stream->resource.device, fence, status);
}

gw_fence *gw_fence_create(gw_device *device) {
  if (device->backend->is_host) return NULL;
  gw_stream_set *set = &device->streams;
  gw_fence *fence = NULL;
  gw_status status = GW_OK;
  pthread_mutex_lock(&set->lock);
  for (gw_link *link = set->all.next; link != &set->all && status == GW_OK; link = link->next)
    status = mark(GW_CONTAINER(link, gw_stream_state, in_device), &fence);
  pthread_mutex_unlock(&set->lock);
  return fence_or_wait(device, fence, status);
}

bool gw_fence_has_passed(gw_fence *fence, gw_stream ordered_after) {
  bool is_done = fence != &unknown;
  for (; fence && is_done; fence = fence->next)
    if (fence->stream_id != ordered_after.id &&
        fence->backend->event_poll(fence->event, &is_done) != GW_OK)
      return false;
  return is_done;
}

void gw_fence_wait(gw_fence *fence) {
  for (; fence && fence != &unknown; fence = fence->next) fence->backend->event_wait(fence->event);
}

void gw_fence_destroy(gw_fence *fence) {
  while (fence && fence != &unknown) {
    gw_fence *next = fence->next;
    if (fence->event) fence->backend->event_destroy(fence->event);
    free(fence);
    fence = next;
  }
}
