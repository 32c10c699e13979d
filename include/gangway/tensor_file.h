/* NumPy's .npy files and .safetensors files, to and from device memory.
 *
 * A file that is cut off, damaged or of a kind that cannot be read gives GW_IO_ERROR. The message
 * starts with the path. gw_error_code is ENODATA if the file ends too soon, and otherwise EBADMSG.
 */
#ifndef GANGWAY_TENSOR_FILE_H
#define GANGWAY_TENSOR_FILE_H

#include "file.h"

/* What a tensor's elements stand for. A complex number is its real part, then its imaginary part.
 */
typedef enum gw_dtype {
  GW_DTYPE_BOOL,
  GW_DTYPE_INT8,
  GW_DTYPE_UINT8,
  GW_DTYPE_INT16,
  GW_DTYPE_UINT16,
  GW_DTYPE_INT32,
  GW_DTYPE_UINT32,
  GW_DTYPE_INT64,
  GW_DTYPE_UINT64,
  GW_DTYPE_FLOAT16,
  GW_DTYPE_BFLOAT16,
  GW_DTYPE_FLOAT32,
  GW_DTYPE_FLOAT64,
  GW_DTYPE_COMPLEX64,
  GW_DTYPE_COMPLEX128,
  GW_DTYPE_FLOAT8_E4M3,
  GW_DTYPE_FLOAT8_E5M2,
  GW_DTYPE_OTHER, /* in a .safetensors file: the tensor is listed, but cannot be read */
} gw_dtype;

enum { GW_TENSOR_MAX_RANK = 64 };

typedef struct gw_tensor {
  const char *name; /* UTF-8, and empty in a .npy file */
  gw_dtype dtype;
  const char *dtype_name; /* as the file spells it */
  size_t rank;
  const uint64_t *shape;
  uint64_t offset, bytes; /* of the elements in the file */
  /* How the file holds the elements. gw_tensor_read undoes both. */
  bool is_big_endian, is_fortran_order;
} gw_tensor;

typedef struct gw_tensor_note {
  const char *key, *value;
} gw_tensor_note;

/* What a file holds. The tensors are in the order of their data. */
typedef struct gw_tensor_index {
  size_t count;
  const gw_tensor *tensors;
  size_t metadata_count;
  const gw_tensor_note *metadata;
} gw_tensor_index;

/* These read a header, and check that the file holds all the data that it describes. The index of
 * a .npy file has one tensor. */
GW_API GW_MUST_CHECK gw_status gw_npy_index(gw_file file, gw_tensor_index **out_index);
GW_API GW_MUST_CHECK gw_status gw_safetensors_index(gw_file file, gw_tensor_index **out_index);
GW_API void gw_tensor_index_free(gw_tensor_index *index);

/* Fills a span of the tensor's size with its elements, in the machine's byte order and with the
 * last axis varying fastest. Fortran order borrows as much memory again. */
GW_API GW_MUST_CHECK gw_status gw_tensor_read(gw_stream stream, gw_span to, gw_file file,
                                              const gw_tensor *tensor);

/* The same for gangway/array.h, which has no uint8, uint32 or uint64. The first two arrive as int16
 * and int64, in a span of twice the tensor's size. A uint64 that no int64 holds gives GW_IO_ERROR.
 */
GW_API GW_MUST_CHECK gw_status gw_tensor_read_values(gw_stream stream, gw_span to, gw_file file,
                                                     const gw_tensor *tensor);

/* Creates or replaces a .npy file, which is then either whole or as it was. The shape must cover
 * the span exactly. NumPy has no bf16 and no 8-bit floats, so those are refused. */
GW_API GW_MUST_CHECK gw_status gw_npy_write(gw_stream stream, const char *path, gw_span from,
                                            gw_dtype dtype, size_t rank, const uint64_t *shape);

#endif
