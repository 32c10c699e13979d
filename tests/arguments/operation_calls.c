/* Sorts, array operations, files and linear algebra. */
#include "arguments/handles.h"

#include "base/blob.h"
#include "gangway/blas_routines.h"
#include "support/files.h"

#include <fcntl.h>

#define TYPE(valid) ENUM(valid, GW_TYPE_COUNT)
#define ORDER ENUM(GW_ASCENDING, GW_DESCENDING + 1)
#define REDUCTION ENUM(GW_SUM, GW_ARGMAX + 1)
#define BLAS_TYPE(valid) ENUM(valid, GW_BLAS_INT64 + 1)
#define EXTENT(valid) (int64_t)SIZE(valid)

static gw_array array(uint64_t length, gw_type type) {
  return gw_array_of(span(length * gw_type_size(type)), TYPE(type));
}

static gw_array ints(uint64_t length) {
  return array(length, GW_INT32);
}

static gw_array_rows two_by_two(void) {
  return (gw_array_rows){ints(4), SIZE(2), SIZE(2), SIZE(2)};
}

static gw_host_array host_ints(void) {
  return (gw_host_array){REQUIRED(watched_memory(16)), SIZE(4), TYPE(GW_INT32), NULL};
}

static gw_host_array ints_of_an_endpoint(void) {
  return (gw_host_array){NULL, 0, TYPE(GW_INT32), endpoint(16)};
}

static const gw_aggregate *aggregate(void) {
  static gw_aggregate made;
  made = (gw_aggregate){ENUM(GW_AGGREGATE_SUM, GW_AGGREGATE_MEAN + 1), ints(4)};
  return REQUIRED(&made);
}

static const char *path(void) {
  write_text(".", "data", "more than the sixteen bytes of a span");
  return text("data");
}

static uint64_t open_file(gw_scope owner) {
  gw_file made = {0};
  assert_ok(gw_file_open(owner, "data", GW_FILE_READ | GW_FILE_WRITE, &made));
  return made.id;
}

/* A zero id leaves the path. */
static gw_file file(void) {
  const char *name = path();
  return (gw_file){handle("a file", open_file), name, (unsigned)ANY(0)};
}

static const gw_file_options *options(void) {
  static gw_file_options made;
  made.swap_width = (unsigned)CHOOSE("a width", 2, 0, 4, 3, 16, UINT32_MAX);
  return OPTIONAL(&made);
}

#define OFFSET CHOOSE("an offset", 1, 0, INT64_MAX, TOP_BIT, UINT64_MAX)
#define FILE_RESULT OPTIONAL(&(gw_file_result){0})

static void free_index(void *index) {
  gw_tensor_index_free(*(gw_tensor_index **)index);
}

static gw_tensor_index **new_index(void) {
  static gw_tensor_index *made;
  made = NULL;
  afterwards(free_index, (void *)&made);
  return REQUIRED(&made);
}

/* Replaces the data of file(), which must come first. */
#define HOLDING(bytes) file_holding(file(), bytes, sizeof(bytes) - 1)
#define NPY "\x93NUMPY\1\0\x31\0{'descr':'<f4','fortran_order':False,'shape':(0)}"

static gw_file file_holding(gw_file chosen, const char *bytes, size_t count) {
  assert_ok(gw_blob_write(AT_FDCWD, "data", bytes, count));
  return chosen;
}

static const uint64_t *shape(void) {
  static uint64_t made[2];
  made[0] = SIZE(2);
  made[1] = 2;
  return REQUIRED(made);
}

#define DTYPE ENUM(GW_DTYPE_FLOAT32, GW_DTYPE_OTHER)
#define RANK CHOOSE("a rank", 1, 2, GW_TENSOR_MAX_RANK + 1, UINT64_MAX)

static const gw_tensor *tensor(void) {
  static gw_tensor made;
  made = (gw_tensor){NULL, DTYPE, NULL, RANK, shape(), OFFSET, SIZE(16), true, true};
  return REQUIRED(&made);
}

static const gw_blas *blas(void) {
  static gw_blas made;
  made = (gw_blas){stream(), ENUM(GW_MATH_DEFAULT, 1), FLAGS(0),
                   (int)CHOOSE("a processor count", 2, 0, INT32_MAX, UINT32_MAX),
                   gw_span_at(8, CHOOSE("a workspace's size", 1, 0, 256, UINT64_MAX))};
  return REQUIRED(&made);
}

/* Row-major, with two columns. */
static gw_matrix matrix(int64_t rows) {
  return (gw_matrix){.span = span((uint64_t)rows * 2 * sizeof(float)),
                     .type = BLAS_TYPE(GW_BLAS_FLOAT),
                     .is_row_major = true,
                     .rows = EXTENT((uint64_t)rows),
                     .columns = EXTENT(2),
                     .stride = (int64_t)(rows == 1 ? ANY(2) : SIZE(2)),
                     .count = (int64_t)ANY(1),
                     .batch_stride = (int64_t)ANY(0)};
}

static gw_matrix on_host(void) {
  gw_matrix made = gw_row_major(gw_span_at(0, 16), GW_BLAS_FLOAT, EXTENT(2), EXTENT(2));
  made.stride = EXTENT(2);
  made.memory = REQUIRED(watched_memory(16));
  return made;
}

static gw_matrix identity(void) {
  static const float VALUES[] = {1, 0, 0, 1};
  gw_matrix made = on_host();
  if (made.memory) made.memory = (void *)VALUES;
  return made;
}

static const gw_matrix *optional_matrix(int which) {
  static gw_matrix made[2];
  made[which] = matrix(2);
  return OPTIONAL(&made[which]);
}

static gw_blas_factor factor(void) {
  return (gw_blas_factor){.constant = 2, .denominator = span(4)};
}

static const gw_blas_argument *sdot_arguments(void) {
  static gw_blas_argument made[6];
  made[0].integer = (int64_t)ANY(4);
  made[1].span = span(16);
  made[2].integer = (int64_t)ANY(1);
  made[3].span = span(16);
  made[4].integer = (int64_t)ANY(1);
  made[5].scalar = gw_on_device(span(sizeof(float)));
  return REQUIRED(made);
}

/* Two signals of two complex floats. */
static const gw_transform *transform(void) {
  static gw_transform made;
  made = gw_transform_1d(ENUM(GW_FFT_FORWARD, GW_FFT_REAL_INVERSE + 1), TYPE(GW_FLOAT32), SIZE(2),
                         SIZE(2));
  made.rank = CHOOSE("a rank", 1, 1, 0, 4, UINT64_MAX);
  made.input = (gw_fft_layout){SIZE(1), ANY(2), {ANY(2)}};
  made.output = (gw_fft_layout){SIZE(1), ANY(2), {ANY(2)}};
  return REQUIRED(&made);
}

/* clang-format off */
#define CALLS(S, V) \
  S(gw_sort, stream(), span(16), TYPE(GW_FLOAT32)) \
  S(gw_sort_host, device(), REQUIRED(watched_memory(16)), SIZE(4), TYPE(GW_INT32), FLAGS(GW_SORT_ON_DEVICE)) \
  S(gw_sort_endpoint, device(), endpoint(16), TYPE(GW_INT32), FLAGS(GW_SORT_ON_DEVICE)) \
  S(gw_sort_threshold, device(), TYPE(GW_INT32), OUT(uint64_t)) \
  S(gw_sort_by_key, stream(), ints(4), ints(4), ORDER) \
  S(gw_argsort, stream(), ints(4), ORDER, ints(4)) \
  S(gw_sort_by_key_host, device(), host_ints(), ints_of_an_endpoint(), ORDER) \
  S(gw_argsort_host, device(), ints_of_an_endpoint(), ORDER, host_ints()) \
  S(gw_sort_set_threshold, device(), TYPE(GW_INT32), ANY(100)) \
  S(gw_gather, stream(), two_by_two(), ints(2), ints(4)) \
  S(gw_gather_queued, stream(), two_by_two(), ints(2), ints(4), ints(1)) \
  S(gw_convert, stream(), ints(4), array(4, GW_FLOAT16)) \
  S(gw_reduce, stream(), ints(4), REDUCTION, OUT(gw_number)) \
  S(gw_reduce_rows, stream(), two_by_two(), REDUCTION, ints(2)) \
  S(gw_inclusive_scan, stream(), ints(4), ints(4)) \
  S(gw_exclusive_scan, stream(), ints(4), ints(4)) \
  S(gw_reduce_by_key, stream(), ints(4), ints(4), REDUCTION, ints(4), ints(4), OUT(uint64_t)) \
  S(gw_count_by_key, stream(), ints(4), ints(4), ints(4), OUT(uint64_t)) \
  S(gw_top_k, stream(), two_by_two(), SIZE(1), ORDER, ints(2), ints(2)) \
  S(gw_fill_uniform, stream(), ints(4), ANY(1), ANY(1)) \
  S(gw_fill_normal, stream(), array(4, GW_FLOAT32), ANY(1), ANY(1)) \
  S(gw_group_by, stream(), scope(), ints(4), aggregate(), SIZE(1), OUT(gw_array), OUT(gw_array)) \
  S(gw_distinct, stream(), scope(), ints(4), OUT(gw_array)) \
  S(gw_join, stream(), scope(), ints(4), ints(2), TYPE(GW_INT32), OUT(gw_array), OUT(gw_array)) \
  S(gw_search_sorted, stream(), ints(4), ints(2), ENUM(GW_SEARCH_LEFT, GW_SEARCH_EXACT + 1), ints(2)) \
  S(gw_scatter, stream(), ints(4), ints(2), two_by_two()) \
  S(gw_histogram, stream(), ints(4), 0, 1, ints(2)) \
  S(gw_histogram_by_edges, stream(), ints(4), ints(3), ints(2)) \
  S(gw_quantiles, stream(), ints(4), OUT(double), SIZE(1), OUT(double)) \
  S(gw_fft, stream(), transform(), span(32), span(32)) \
  S(gw_fft_host, stream(), transform(), REQUIRED(watched_memory(32)), HOST_BYTES(32), REQUIRED(watched_memory(32)), HOST_BYTES(32)) \
  S(gw_fft_endpoints, stream(), transform(), endpoint(32), endpoint(32)) \
  S(gw_file_open, scope(), path(), FLAGS(GW_FILE_READ), OUT(gw_file)) \
  S(gw_file_close, file()) \
  S(gw_file_size, file(), OUT(uint64_t)) \
  S(gw_file_flush, file()) \
  S(gw_file_read, stream(), span(16), file(), OFFSET, options(), FILE_RESULT) \
  S(gw_file_write, stream(), file(), OFFSET, span(16), options(), FILE_RESULT) \
  S(gw_file_append, stream(), file(), span(16), options(), FILE_RESULT) \
  S(gw_npy_index, HOLDING(NPY), new_index()) \
  S(gw_safetensors_index, HOLDING("\2\0\0\0\0\0\0\0{}"), new_index()) \
  V(gw_tensor_index_free, NULL) \
  S(gw_tensor_read, stream(), span(16), file(), tensor()) \
  S(gw_tensor_read_values, stream(), span(16), file(), tensor()) \
  S(gw_npy_write, stream(), path(), span(16), DTYPE, RANK, shape()) \
  S(gw_blas_start, device()) \
  V(gw_blas_type_size, BLAS_TYPE(GW_BLAS_FLOAT)) \
  S(gw_blas_convert, REQUIRED(watched_memory(8)), BLAS_TYPE(GW_BLAS_FP16), REQUIRED(watched_memory(16)), BLAS_TYPE(GW_BLAS_FLOAT), SIZE(4)) \
  S(gw_dot, blas(), matrix(1), matrix(1), OUT(double)) \
  S(gw_nrm2, blas(), matrix(1), OUT(double)) \
  S(gw_axpy, blas(), 2, matrix(1), matrix(1)) \
  S(gw_scal, blas(), 2, matrix(1)) \
  S(gw_matrix_copy, stream(), matrix(2), on_host()) \
  S(gw_dot_on_device, blas(), matrix(1), matrix(1), span(4)) \
  S(gw_nrm2_on_device, blas(), matrix(1), span(4)) \
  S(gw_axpy_by, blas(), factor(), matrix(1), matrix(1)) \
  S(gw_scal_by, blas(), factor(), matrix(1)) \
  S(gw_solve, stream(), identity(), matrix(2)) \
  S(gw_cholesky, stream(), identity(), matrix(2)) \
  S(gw_least_squares, stream(), identity(), identity(), matrix(2)) \
  S(gw_eigen_symmetric, stream(), identity(), matrix(1), optional_matrix(0)) \
  S(gw_svd, stream(), identity(), optional_matrix(0), matrix(1), optional_matrix(1)) \
  S(gw_gemm, blas(), 1, on_host(), matrix(2), 1, matrix(2)) \
  S(gw_trsm, blas(), ENUM(GW_LOWER, GW_UPPER + 1), ENUM(GW_UNIT, GW_UNIT + 1), 1, matrix(2), matrix(2)) \
  S(gw_blas_call, blas(), ENUM(GW_SDOT, GW_BLAS_ROUTINE_COUNT), sdot_arguments(), SIZE(6))
/* clang-format on */

DEFINE_CALLS(OPERATION_CALLS, CALLS);
