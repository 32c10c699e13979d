/* Most of the keys are sorted on a second stream while the rest are being uploaded. Between the
 * upload and the download, the GPU then only has to sort the rest and merge the two parts. */
#include "array/sort_overlapped.h"

#include "array/sorted_download.h"
#include "runtime/transfers/transfer.h"

/* The workspace holds both parts' keys, then both sorts' scratch, which the merge reuses. */
typedef struct plan {
  gw_call *call;
  gw_endpoint *keys;
  gw_merge job;
  uint64_t key_bytes[2], scratch_bytes[2], merge_bytes;
} plan;

static gw_status upload_and_sort(const plan *self, gw_call *call, int part) {
  const gw_merge *job = &self->job;
  size_t size = gw_type_size(job->type);
  gw_window_endpoint keys = gw_endpoint_window(self->keys, part ? job->counts[0] * size : 0,
                                               gw_one_row(job->counts[part] * size));
  GW_TRY(gw_transfer_at(call, GW_UPLOAD, &keys.base, job->runs[part]));
  return call->backend->sort(call->native, job->runs[part], job->counts[part], job->type,
                             job->merged + (part ? self->scratch_bytes[0] : 0),
                             self->scratch_bytes[part]);
}

/* The scratch's fence does not cover the second stream, so that stream's work must be finished
 * before this returns. */
static gw_status sort_both_parts(gw_call *internal, void *context) {
  const plan *self = context;
  gw_status status = upload_and_sort(self, internal, 0);
  return gw_transfer_finish(internal,
                            status == GW_OK ? upload_and_sort(self, self->call, 1) : status);
}

static gw_status measure(plan *self, gw_type type) {
  size_t size = gw_type_size(type);
  uint64_t count = self->keys->bytes / size;
  /* The second part is sized so that its upload takes about as long as the first part's sort. */
  uint64_t late = size == 4 ? count / 5 : count / 10 * 3;
  self->job = (gw_merge){.counts = {count - late, late}, .type = type};
  for (int part = 0; part < 2; part++) {
    GW_TRY(self->call->backend->sort_scratch(self->job.counts[part], type,
                                             &self->scratch_bytes[part]));
    self->scratch_bytes[part] = gw_round_up(self->scratch_bytes[part], 256);
    self->key_bytes[part] = gw_round_up(self->job.counts[part] * size, 256);
  }
  return self->call->backend->merge(NULL, &self->job, 0, &self->merge_bytes);
}

gw_status gw_sort_overlapped(gw_call *call, gw_endpoint *keys, gw_type type, bool *out_sorted) {
  *out_sorted = false;
  plan self = {.call = call, .keys = keys};
  GW_TRY(measure(&self, type));
  if (!self.merge_bytes) return GW_OK;
  uint64_t key_bytes = self.key_bytes[0] + self.key_bytes[1];
  uint64_t scratch_bytes =
      gw_max(self.scratch_bytes[0] + self.scratch_bytes[1], key_bytes + self.merge_bytes);
  gw_status status = gw_call_scratch(call, key_bytes + scratch_bytes, &self.job.runs[0]);
  if (status != GW_OK) return status == GW_OUT_OF_MEMORY ? GW_OK : status;
  self.job.runs[1] = self.job.runs[0] + self.key_bytes[0];
  self.job.merged = self.job.runs[0] + key_bytes;

  GW_TRY(
      gw_stream_synchronize(call->stream)); /* scratch may still be in use by this stream alone */
  GW_TRY(gw_call_on_internal_stream(call->device, sort_both_parts, &self));
  GW_TRY(call->backend->merge(call->native, &self.job, self.job.merged + key_bytes,
                              &self.merge_bytes));
  *out_sorted = true;
  return gw_write_back_sorted(call, keys, type, self.job.merged,
                              (gw_sort_workspace){self.job.runs[0], key_bytes});
}
