/* Moves a tensor from its file to a device, and there puts its axes in order and widens it. */
#include "gangway/array.h"

#include "base/numbers.h"
#include "blas/copy.h"
#include "file/handle.h"
#include "tensor/dtypes.h"
#include "tensor/header.h"

_Static_assert((int)GW_TENSOR_MAX_RANK <= GW_REVERSAL_MAX_RANK, "a job must hold every axis");

/* Axes of length 1 have no effect on the order. */
static gw_reversal_job reversal_of(const gw_tensor *tensor) {
  gw_reversal_job job = {.count = tensor->bytes / gw_dtypes[tensor->dtype].size};
  for (size_t axis = 0; axis < tensor->rank; axis++)
    if (tensor->shape[axis] > 1) job.extents[job.rank++] = tensor->shape[axis];
  return job;
}

/* A matrix's transposition goes in tiles, which is several times as quick. */
static gw_matrix_job job_for(gw_reversal_job reversal, unsigned size) {
  if (reversal.rank > 2 || size == 1 || size > sizeof(double))
    return (gw_matrix_job){GW_MATRIX_REVERSAL, size, .reversal = reversal};
  uint64_t rows = reversal.extents[0];
  uint64_t columns = reversal.extents[1];
  return (gw_matrix_job){GW_MATRIX_COPY, size,
                         .copy = {.from = reversal.from,
                                  .to = reversal.to,
                                  .lines = columns,
                                  .length = rows,
                                  .from_stride = rows,
                                  .to_stride = 1,
                                  .to_step = columns,
                                  .scale = 1}};
}

/* Zeros follow the tensor, as many bytes again. As one more axis, they end up above each element.
 */
static gw_matrix_job widening(gw_reversal_job reversal, unsigned size) {
  reversal.extents[reversal.rank++] = 2;
  reversal.count *= 2;
  return (gw_matrix_job){GW_MATRIX_REVERSAL, size, .reversal = reversal};
}

static gw_status reverse_axes(gw_call *call, gw_span to, gw_span stored, const gw_tensor *tensor) {
  unsigned size = gw_dtypes[tensor->dtype].size;
  gw_place source;
  gw_place target;
  GW_TRY(gw_call_operand(call, stored, 1, "the tensor", &source));
  GW_TRY(gw_call_operand(call, to, size, "the destination", &target));
  gw_reversal_job reversal = reversal_of(tensor);
  reversal.from = source.address;
  reversal.to = target.address;
  gw_matrix_job job = to.bytes > tensor->bytes ? widening(reversal, size) : job_for(reversal, size);
  return gw_matrix_submit(call, &job);
}

static gw_status read_as_stored(gw_stream stream, gw_span to, gw_file file,
                                const gw_tensor *tensor) {
  gw_file_options options = {.swap_width =
                                 tensor->is_big_endian ? gw_dtypes[tensor->dtype].number_size : 0};
  return gw_file_read(stream, to, file, tensor->offset, &options, NULL);
}

static gw_status read_through(gw_stream stream, gw_span to, gw_buffer stored, gw_file file,
                              const gw_tensor *tensor) {
  GW_TRY(read_as_stored(stream, gw_span_of(stored, 0, tensor->bytes), file, tensor));
  if (to.bytes > tensor->bytes)
    GW_TRY(gw_fill(stream, gw_span_of(stored, tensor->bytes, tensor->bytes), 0, 1));
  gw_call call;
  GW_TRY(gw_call_begin(&call, stream, GW_CALL_SUBMITS));
  return gw_call_end(&call, reverse_axes(&call, to, gw_span_of(stored, 0, to.bytes), tensor));
}

static gw_status read_rearranged(gw_stream stream, gw_span to, gw_file file,
                                 const gw_tensor *tensor) {
  gw_call call;
  GW_TRY(gw_call_begin(&call, stream, GW_CALL_OBSERVES));
  gw_scope scope = gw_device_scope(call.device);
  GW_TRY(gw_call_end(&call, GW_OK));
  gw_buffer stored;
  GW_TRY(gw_allocate(scope, to.bytes, 0, &stored));
  gw_status status = read_through(stream, to, stored, file, tensor);
  gw_buffer_close(stored);
  return status;
}

static bool is_transposed(const gw_tensor *tensor) {
  return tensor->is_fortran_order && tensor->bytes && reversal_of(tensor).rank > 1;
}

static const char *name_of(const gw_tensor *tensor) {
  return tensor->name ? tensor->name : "";
}

static gw_status refuse_type(gw_file file, const gw_tensor *tensor) {
  gw_file_use use;
  GW_TRY(gw_file_use_begin(&use, file));
  return gw_file_use_end(&use,
                         GW_FAIL_FORMAT("'%.200s' has the unknown type %.20s", name_of(tensor),
                                        tensor->dtype_name ? tensor->dtype_name : ""),
                         "read a tensor");
}

static gw_status check_size(const gw_tensor *tensor, gw_span to) {
  GW_TRY(gw_tensor_check(tensor->dtype, tensor->rank, tensor->shape, to));
  if (tensor->bytes == to.bytes) return GW_OK;
  return GW_FAIL(GW_INVALID_ARGUMENT, "the tensor's size does not match its shape");
}

gw_status gw_tensor_read(gw_stream stream, gw_span to, gw_file file, const gw_tensor *tensor) {
  GW_REQUIRE(tensor);
  if (tensor->dtype == GW_DTYPE_OTHER) return refuse_type(file, tensor);
  GW_TRY(check_size(tensor, to));
  return (is_transposed(tensor) ? read_rearranged : read_as_stored)(stream, to, file, tensor);
}

static gw_status check_whole_destination(gw_stream stream, gw_span to) {
  gw_call call;
  gw_place unused;
  GW_TRY(gw_call_begin(&call, stream, GW_CALL_QUEUES));
  return gw_call_end(&call, gw_call_operand(&call, to, 1, "the destination", &unused));
}

/* A tensor that is in order already goes in pieces, which bounds the memory that is borrowed. */
static gw_status read_widened(gw_stream stream, gw_span to, gw_file file, const gw_tensor *tensor) {
  enum { PIECE_BYTES = 16 << 20 };
  if (to.bytes % 2 || to.bytes / 2 != tensor->bytes)
    return GW_FAIL(GW_INVALID_ARGUMENT, "the values of a %s tensor need twice its size",
                   gw_dtypes[tensor->dtype].name);
  GW_TRY(check_size(tensor, gw_span_of(to.buffer, to.offset, tensor->bytes)));
  GW_TRY(check_whole_destination(stream, to));
  if (is_transposed(tensor)) return read_rearranged(stream, to, file, tensor);
  for (uint64_t done = 0; done < tensor->bytes; done += PIECE_BYTES) {
    gw_tensor piece = *tensor;
    piece.offset += done;
    piece.bytes = gw_min(tensor->bytes - done, PIECE_BYTES);
    uint64_t length = piece.bytes / gw_dtypes[tensor->dtype].size;
    piece.rank = 1;
    piece.shape = &length;
    gw_span part = gw_span_of(to.buffer, to.offset + 2 * done, 2 * piece.bytes);
    GW_TRY(read_rearranged(stream, part, file, &piece));
  }
  return GW_OK;
}

static gw_status require_signed(gw_stream stream, gw_span read, gw_file file,
                                const gw_tensor *tensor) {
  gw_number least = {0};
  if (read.bytes) GW_TRY(gw_reduce(stream, (gw_array){read, GW_INT64}, GW_MIN, &least));
  if (least.integer >= 0) return GW_OK;
  gw_file_use use;
  GW_TRY(gw_file_use_begin(&use, file));
  return gw_file_use_end(&use,
                         GW_FAIL_FORMAT("the uint64 tensor '%.200s' holds %" PRIu64
                                        ", which no long does; its bits "
                                        "can be read with readBits, readNpyBits or gw_tensor_read",
                                        name_of(tensor), (uint64_t)least.integer),
                         "read a tensor");
}

gw_status gw_tensor_read_values(gw_stream stream, gw_span to, gw_file file,
                                const gw_tensor *tensor) {
  GW_REQUIRE(tensor);
  if (tensor->dtype == GW_DTYPE_UINT8 || tensor->dtype == GW_DTYPE_UINT32)
    return read_widened(stream, to, file, tensor);
  GW_TRY(gw_tensor_read(stream, to, file, tensor));
  return tensor->dtype == GW_DTYPE_UINT64 ? require_signed(stream, to, file, tensor) : GW_OK;
}
