/* The calls of gangway.h that take structs, with arguments that CCalls can pass. Those that do not
 * are found through this library too. */
#include <gangway.h>

#define EXPORT(name, ...)                                                                          \
  GW_API gw_status name(__VA_ARGS__);                                                              \
  gw_status name(__VA_ARGS__)

static gw_span from(uint64_t address) {
  return gw_span_at(address, INT64_MAX);
}

EXPORT(open_device, const char *name, gw_scope *out_scope, gw_stream *out_stream) {
  gw_device *device = NULL;
  gw_status status = gw_device_named(name, &device);
  *out_scope = gw_device_scope(device);
  *out_stream = gw_default_stream(device);
  return status;
}

EXPORT(compile, gw_scope scope, const char *text, gw_program *out_program) {
  return gw_program_compile(scope, &(gw_source){.text = text}, out_program);
}

EXPORT(launch_nothing, gw_stream stream, const gw_kernel *kernel) {
  gw_launch_shape shape = gw_shape_of(1, 32);
  return gw_launch(stream, *kernel, &shape, NULL, 0);
}

EXPORT(launch_add, gw_stream stream, const gw_kernel *kernel, int n, uint64_t x, uint64_t y) {
  gw_launch_shape shape = gw_shape_of((unsigned)(n + 255) / 256, 256);
  gw_argument arguments[] = {gw_int_argument(n),
                             gw_array_argument(GW_ARG_FLOAT32, gw_span_at(x, 4 * (uint64_t)n)),
                             gw_array_argument(GW_ARG_FLOAT32, gw_span_at(y, 4 * (uint64_t)n))};
  return gw_launch(stream, *kernel, &shape, arguments, 3);
}

EXPORT(axpy, gw_stream stream, gw_blas_type type, int64_t n, uint64_t x, uint64_t y) {
  gw_matrix left = gw_column_major(from(x), type, n, 1);
  return gw_axpy(&(gw_blas){.stream = stream}, 1, left, gw_column_major(from(y), type, n, 1));
}

static gw_matrix square(uint64_t address, gw_blas_type type, int64_t n, int64_t stride) {
  gw_matrix matrix = gw_column_major(from(address), type, n, n);
  matrix.stride = stride;
  return matrix;
}

/* C = A B', as the sweep's other interfaces compute it. */
EXPORT(gemm, gw_stream stream, gw_blas_type type, int64_t n, int64_t stride, uint64_t a, uint64_t b,
       uint64_t c) {
  return gw_gemm(&(gw_blas){.stream = stream}, 1, square(a, type, n, stride),
                 gw_transposed(square(b, type, n, stride)), 0, square(c, type, n, stride));
}

EXPORT(gemm_on_host, gw_stream stream, gw_blas_type type, int64_t m, int64_t n, int64_t k, void *a,
       void *b, void *c) {
  return gw_gemm(&(gw_blas){.stream = stream}, 1, gw_row_major_on_host(a, type, m, k),
                 gw_row_major_on_host(b, type, k, n), 0, gw_row_major_on_host(c, type, m, n));
}
