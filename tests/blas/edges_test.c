/* Bad input, and the corners where cuBLAS and OpenBLAS differ. */
#include "gangway/blas_routines.h"

#include "blas/job.h"
#include "blas/matrix.h"
#include "blas/plain_numbers.h"
#include "support/devices.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const float ZERO = 0, ONE = 1;
static const gw_span NOWHERE;

#define FLOATS(on, ...) upload_span(on, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))
#define assert_floats(on, span, ...) assert_span_holds(on, span, ((float[]){__VA_ARGS__}))

static uint64_t address_of(gw_span span) {
  uint64_t address = 0;
  assert_ok(gw_buffer_address(span.buffer, &address));
  return address + span.offset;
}

static gw_span table_of(const fixture *on, uint64_t first, uint64_t second) {
  return upload_span(on, (uint64_t[]){first, second}, 2 * sizeof(uint64_t));
}

static void refusals_name_the_argument_and_change_nothing(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span a = FLOATS(on, 1, 2, 3, 4);
  gw_span c = FLOATS(on, 5, 6, 7, 8);
  gw_scalar one = GW_ON_HOST(ONE);
#define GEMM(op, m, alpha, a, lda)                                                                 \
  gw_sgemm(&blas, op, GW_OP_N, m, 2, 2, alpha, a, lda, c, 2, one, c, 2)
  assert_fails(GEMM(3, 2, one, a, 2), GW_INVALID_ARGUMENT, "sgemm: transa is 3");
  assert_fails(GEMM(0, -1, one, a, 2), GW_INVALID_ARGUMENT, "m is -1");
  assert_fails(GEMM(0, 2, one, a, 1), GW_INVALID_ARGUMENT, "leading dimension of A is 1");
  assert_fails(GEMM(0, 2, one, a, INT64_MAX), GW_OUT_OF_RANGE, "A needs");
  assert_fails(GEMM(0, 2, one, NOWHERE, 2), GW_INVALID_ARGUMENT, "A is NULL");
  assert_fails(GEMM(0, 2, one, gw_span_at(4096, 16), 2), GW_INVALID_ARGUMENT, "no allocation");
  assert_fails(GEMM(0, 1, one, part_of(a, 2, 14), 1), GW_INVALID_ARGUMENT, "not aligned");
  assert_fails(GEMM(0, 2, gw_on_device(a), a, 2), GW_INVALID_ARGUMENT,
               "beta must be on the device");
  assert_fails(GEMM(0, 2, GW_ON_HOST((double){1}), a, 2), GW_INVALID_ARGUMENT,
               "alpha needs 4 bytes");
  assert_fails(gw_sgemv(&blas, GW_OP_N, 2, 2, one, a, 2, a, 0, one, c, 1), GW_INVALID_ARGUMENT,
               "increment of x is zero");
  assert_fails(gw_sgeam(&blas, GW_OP_T, GW_OP_N, 2, 2, one, c, 2, one, a, 2, c, 2),
               GW_INVALID_ARGUMENT, "A is also C");
  assert_fails(gw_gemm_ex(&blas, GW_OP_N, GW_OP_N, 1, 1, 1, one, a, GW_BLAS_FP16, 1, a,
                          GW_BLAS_BF16, 1, one, c, GW_BLAS_FLOAT, 1, GW_COMPUTE_32F,
                          GW_BLAS_DEFAULT_ALGO),
               GW_UNAVAILABLE, "fp16 times bf16");
  assert_int_equal(gw_error_code(), GW_BLAS_NOT_SUPPORTED);
  assert_floats(on, c, 5, 6, 7, 8);
}

static void every_address_and_pivot_of_a_batch_is_checked(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span first = FLOATS(on, 1, 0, 0, 1);
  gw_span second = FLOATS(on, 5, 6, 7, 8);
  gw_span good = table_of(on, address_of(first), address_of(second));
  gw_span same = table_of(on, address_of(first), address_of(first));
  gw_scalar one = GW_ON_HOST(ONE);
#define BATCH(c) gw_sgemm_batched(&blas, 0, 0, 2, 2, 2, one, same, 2, same, 2, one, c, 2, 2)
  assert_fails(BATCH(table_of(on, address_of(second), 0)), GW_INVALID_ARGUMENT,
               "item 1: C is NULL");
  assert_fails(BATCH(table_of(on, address_of(second), address_of(second) + 4)), GW_OUT_OF_RANGE,
               "item 1");
  int info = 7;
  gw_span pivots = upload_span(on, (int32_t[]){1, 2, 3, 2}, 4 * sizeof(int32_t));
  assert_fails(
      gw_sgetrs_batched(&blas, GW_OP_N, 2, 2, same, 2, pivots, good, 2, GW_ON_HOST(info), 2),
      GW_INVALID_ARGUMENT, "a pivot is 3");
  assert_floats(on, second, 5, 6, 7, 8);
}

static void geam_ignores_an_operand_whose_factor_is_zero(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span a = FLOATS(on, 1, 2, 3, 4, 5, 6);
  gw_span nans = FLOATS(on, NAN, NAN, NAN, NAN, NAN, NAN);
  gw_span factors = FLOATS(on, 1, 0);
  for (int i = 0; i < 4; i++) {
    gw_span c = FLOATS(on, NAN, NAN, NAN, NAN, NAN, NAN);
    assert_ok(gw_sgeam(&blas, GW_OP_T, GW_OP_N, 3, 2,
                       i & 1 ? gw_on_device(factors) : GW_ON_HOST(ONE), a, 2,
                       i & 1 ? gw_on_device(part_of(factors, 4, 4)) : GW_ON_HOST(ZERO),
                       i & 2 ? NOWHERE : nans, 3, c, 3));
    assert_floats(on, c, 1, 3, 5, 2, 4, 6);
  }
}

/* One bit for each float that is a NaN. */
static unsigned nans_among(const fixture *on, gw_span span) {
  float values[8];
  unsigned found = 0;
  assert_ok(gw_download(on->stream, values, span));
  for (size_t i = 0; i < span.bytes / sizeof(float); i++) found |= (isnan(values[i]) ? 1U : 0) << i;
  return found;
}

static void scaling_loses_no_nan(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_scalar not_a_number = GW_ON_HOST((float){NAN});
  gw_span x = FLOATS(on, NAN, INFINITY, 1, 2, 3);
  assert_ok(gw_sscal(&blas, 3, GW_ON_HOST(ZERO), x, 1));
  assert_int_equal(nans_among(on, x), 0x3);
  assert_floats(on, part_of(x, 8, 12), 0, 2, 3);
  assert_ok(gw_sscal(&blas, 3, not_a_number, x, 2));
  assert_int_equal(nans_among(on, x), 0x17);
  gw_span y = FLOATS(on, 1, 2, 3);
  gw_span ones = FLOATS(on, 1, 1);
  assert_ok(gw_sgemv(&blas, GW_OP_N, 2, 1, GW_ON_HOST(ONE), ones, 2, ones, 1, not_a_number, y, -2));
  assert_int_equal(nans_among(on, y), 0x5);
  gw_span pairs = FLOATS(on, NAN, NAN, 1, 2);
  assert_ok(gw_csscal(&blas, 2, GW_ON_HOST(ZERO), pairs, 1));
  assert_ok(gw_cscal(&blas, 2, gw_on_host((float[2]){0}, 8), pairs, 1));
  if (!on->is_gpu) assert_int_equal(nans_among(on, pairs), 0x3);
  assert_floats(on, part_of(pairs, 8, 8), 0, 0);
}

static void a_hermitian_diagonal_has_no_imaginary_part_to_read(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span one = FLOATS(on, 1, 0);
  gw_scalar alpha = gw_on_host((float[]){1, 0}, 2 * sizeof(float));
  gw_scalar two = GW_ON_HOST((float){2});
  float unread = on->is_gpu ? 5 : NAN; /* cuBLAS multiplies it by zero */
  gw_span c = FLOATS(on, 3, unread, 3, unread, 3, unread);
  assert_ok(gw_cherk(&blas, GW_LOWER, GW_OP_N, 1, 1, GW_ON_HOST(ONE), one, 1, two, c, 1));
  assert_ok(
      gw_cherkx(&blas, GW_LOWER, GW_OP_N, 1, 1, alpha, one, 1, one, 1, two, part_of(c, 8, 8), 1));
  assert_ok(
      gw_cher2k(&blas, GW_LOWER, GW_OP_N, 1, 1, alpha, one, 1, one, 1, two, part_of(c, 16, 8), 1));
  assert_floats(on, c, 7, 0, 7, 0, 8, 0);
}

static void a_rotation_is_found_where_the_squares_overflow(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  double a = 3e200;
  double b = -4e200;
  double c = 0;
  double s = 0;
  assert_ok(gw_drotg(&blas, GW_ON_HOST(a), GW_ON_HOST(b), GW_ON_HOST(c), GW_ON_HOST(s)));
  assert_true(fabs(a / 5e200 + 1) + fabs(b * 0.6 + 1) + fabs(c + 0.6) + fabs(s - 0.8) < 1e-14);
}

static void zero_and_negative_steps_repeat_and_reverse(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span x = FLOATS(on, 2, 3, 5);
  gw_span y = FLOATS(on, 0, 0, 0);
  assert_ok(gw_scopy(&blas, 3, part_of(x, 4, 4), 0, y, 1));
  assert_ok(gw_saxpy(&blas, -3, GW_ON_HOST(ONE), NOWHERE, 1, NOWHERE, 1));
  assert_floats(on, y, 3, 3, 3);
  assert_ok(gw_sgemm_strided_batched(&blas, GW_OP_N, GW_OP_N, 1, 1, 1, GW_ON_HOST(ONE),
                                     part_of(x, 8, 4), 1, -1, x, 1, 0, GW_ON_HOST(ZERO), y, 1, 1,
                                     3));
  assert_floats(on, y, 10, 6, 4);
}

static void a_huge_increment_of_a_lone_element_is_harmless(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span x = FLOATS(on, 1, 2);
  gw_span y = FLOATS(on, 0, 0);
  float factors[2][2] = {{1, 0}, {0, 0}};
  assert_ok(gw_cdotc(&blas, 1, x, INT32_MAX, x, -INT32_MAX, gw_on_device(y)));
  assert_floats(on, y, 5, 0);
  assert_ok(gw_cgemv(&blas, GW_OP_N, 1, 1, GW_ON_HOST(factors[0]), x, 1, x, INT32_MAX,
                     GW_ON_HOST(factors[1]), y, INT32_MAX));
  assert_floats(on, y, -3, 4);
}

static void vectors_beyond_32_bits_work_on_a_gpu_and_are_refused_on_the_cpu(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  int64_t n = (INT64_C(1) << 31) + 5;
  gw_span two = FLOATS(on, 2);
  if (!on->is_gpu) {
    assert_fails(gw_scopy(&blas, n, two, 0, two, 0), GW_UNAVAILABLE, "n does not fit in 32 bits");
    return;
  }
  if (memory_usage(on->device).free_bytes < 10 * GW_GIB) skip();
  gw_span x = new_span(on, (uint64_t)n * sizeof(float), GW_ZEROED);
  int64_t index = 0;
  assert_ok(gw_copy(on->stream, part_of(x, x.bytes - 8, 4), two));
  assert_ok(gw_isamax_64(&blas, n, x, 1, GW_ON_HOST(index)));
  assert_int_equal(index, n - 1);
}

static void a_singular_matrix_is_reported_by_its_item(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span a = FLOATS(on, 1, 2, 3, 4, 1, 2, 2, 4);
  gw_span table = table_of(on, address_of(a), address_of(a) + 16);
  gw_span pivots = new_span(on, 4 * sizeof(int32_t), 0);
  gw_span info = new_span(on, 2 * sizeof(int32_t), 0);
  assert_ok(gw_sgetrf_batched(&blas, 2, table, 2, pivots, info, 2));
  assert_span_holds(on, pivots, ((int32_t[]){2, 2, 2, 2}));
  assert_span_holds(on, info, ((int32_t[]){0, 2}));
}

enum { LU_SIDE = 600 };

static void *factor_large_matrix(void *context) {
  const fixture *on = context;
  static float values[LU_SIDE * LU_SIDE];
  uint64_t seed = 1;
  for (size_t i = 0; i < GW_COUNT_OF(values); i++) values[i] = (float)(next_random(&seed) % 100);
  gw_blas blas = {.stream = on->stream};
  gw_span table = table_of(on, address_of(upload_span(on, values, sizeof values)), 0);
  gw_span info = upload_span(on, &(int32_t){-1}, sizeof(int32_t));
  assert_ok(gw_sgetrf_batched(&blas, LU_SIDE, table, LU_SIDE,
                              new_span(on, LU_SIDE * sizeof(int32_t), 0), info, 1));
  assert_span_holds(on, info, &(int32_t){0});
  return NULL;
}

static void lu_runs_on_a_thread_with_a_small_stack(void **state) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 512 * GW_KIB);
  assert_int_equal(pthread_create(&thread, &attributes, factor_large_matrix, *state), 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
}

static void a_rotation_that_would_never_be_scaled_is_refused(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  const float weights[][2] = {{INFINITY, 1}, {1, -INFINITY}, {3e38F, -2.999999e38F}};
  for (size_t i = 0; i < GW_COUNT_OF(weights); i++) {
    float all[9] = {weights[i][0], weights[i][1], 1, 1};
    gw_span copy = upload_span(on, all, sizeof all);
    assert_fails(gw_srotmg(&blas, gw_on_host(all, 4), gw_on_host(all + 1, 4),
                           gw_on_host(all + 2, 4), gw_on_host(all + 3, 4), gw_on_host(all + 4, 20)),
                 GW_INVALID_ARGUMENT, "too large");
    assert_fails(gw_srotmg(&blas, gw_on_device(part_of(copy, 0, 4)),
                           gw_on_device(part_of(copy, 4, 4)), gw_on_device(part_of(copy, 8, 4)),
                           gw_on_device(part_of(copy, 12, 4)), gw_on_device(part_of(copy, 16, 20))),
                 GW_INVALID_ARGUMENT, "too large");
  }
}

static gw_blas_argument any_argument(const gw_blas_parameter *p, gw_span memory, uint64_t *seed) {
  static const int64_t WILD[] = {-1, 0, 3, 4, 1000, INT32_MAX, INT64_MAX, INT64_MIN, -(1LL << 32)};
  bool is_wild = next_random(seed) % 8 == 0;
  int64_t wild = WILD[next_random(seed) % GW_COUNT_OF(WILD)];
  if (is_wild) memory.offset += (uint64_t)wild;
  if (p->kind == GW_KIND_SCALAR) return (gw_blas_argument){.scalar = gw_on_device(memory)};
  if (gw_is_array(p->kind)) return (gw_blas_argument){.span = memory};
  int64_t tame = (int64_t)(next_random(seed) % 2) + (p->kind == GW_KIND_STEP ? 2 : 0);
  return (gw_blas_argument){.integer = is_wild ? wild : tame};
}

/* Both libraries print when they refuse an argument, so silence shows that none reached them. */
static void wild_arguments_never_reach_the_library(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span memory = new_span(on, 256, GW_ZEROED);
  int printed = memfd_create("printed", MFD_CLOEXEC);
  int kept[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  fflush(stdout);
  for (int i = 0; i < 2; i++) dup2(printed, STDOUT_FILENO + i);
  int accepted = 0;
  char problem[256] = "";
  for (uint64_t round = 0, seed = 0; round < (uint64_t)GW_BLAS_ROUTINE_COUNT * 100; round++) {
    unsigned number = (unsigned)(round / 100);
    const gw_blas_routine *routine = &gw_blas_routines[number];
    gw_blas_argument arguments[GW_BLAS_MOST_PARAMETERS];
    for (size_t i = 0; i < routine->count; i++)
      arguments[i] = any_argument(&routine->parameters[i], memory, &seed);
    gw_status status = gw_blas_call(&blas, number, arguments, routine->count);
    accepted += status == GW_OK;
    if (status != GW_OK && strstr(gw_error_message(), "cublas") && !*problem)
      snprintf(problem, sizeof problem, "round %" PRIu64 ": %s", round, gw_error_message());
  }
  fflush(stdout);
  for (int i = 0; i < 2; i++) dup2(kept[i], STDOUT_FILENO + i);
  char text[4096] = "";
  assert_true(pread(printed, text, sizeof text - 1, 0) >= 0);
  close(printed);
  assert_string_equal(text, "");
  assert_string_equal(problem, "");
  assert_ok(gw_stream_wait(on->stream));
  assert_true(accepted > GW_BLAS_ROUTINE_COUNT * 30);
}

static void no_item_of_a_batch_may_share_the_output(void **state) {
  const fixture *on = *state;
  gw_blas blas = {.stream = on->stream};
  gw_span values = FLOATS(on, 1, 2, 3, 4);
  gw_matrix two = gw_row_major(FLOATS(on, 2), GW_BLAS_FLOAT, 1, 1);
  gw_matrix a = gw_row_major(values, GW_BLAS_FLOAT, 1, 1);
  a.count = 3;
  a.batch_stride = 1;
  gw_matrix c = a;
  c.span = part_of(values, 4, 12);
  assert_fails(gw_gemm(&blas, 1, a, two, 0, c), GW_INVALID_ARGUMENT, "A and C share");
  a.count = c.count = a.batch_stride = c.batch_stride = 2;
  assert_ok(gw_gemm(&blas, 1, a, two, 0, c));
  assert_floats(on, values, 1, 2, 3, 6);
}

/* Marks its elements in `taken`, and says whether `mark`'s opposite was on any of them. */
static bool place_any_batch(gw_matrix *out, int *taken, int mark, uint64_t *seed) {
  int64_t picks[6];
  for (size_t i = 0; i < GW_COUNT_OF(picks); i++) picks[i] = (int64_t)(next_random(seed) % 24);
  *out = gw_row_major(gw_span_at((uint64_t)picks[0] * sizeof(float), 4096), GW_BLAS_FLOAT,
                      picks[1] % 4, 1 + picks[2] % 2);
  out->stride += picks[3] % 6;
  out->count = picks[4] % 5;
  out->batch_stride = picks[5] % 12;
  bool meets = false;
  for (int64_t item = 0; item < out->count; item++)
    for (int64_t i = 0; i < out->rows * out->columns; i++) {
      int *element = taken + picks[0] + item * out->batch_stride + i / out->columns * out->stride +
                     i % out->columns;
      meets |= *element == -mark;
      *element = mark;
    }
  return meets;
}

static void overlap_is_exact(void **state) {
  uint64_t seed = 1;
  for (int round = 0; round < 200000; round++) {
    int taken[128] = {0};
    gw_matrix one;
    gw_matrix other;
    place_any_batch(&one, taken, 1, &seed);
    bool meet = place_any_batch(&other, taken, -1, &seed);
    assert_int_equal(gw_matrices_overlap(&one, &other), meet);
  }
}

static uint16_t narrowed(float value, gw_blas_type type) {
  uint16_t half = 0;
  assert_ok(gw_blas_convert(&half, type, &value, GW_BLAS_FLOAT, 1));
  return half;
}

static void check_rounding(gw_blas_type type) {
  for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
    uint16_t half = (uint16_t)bits;
    uint16_t next = (uint16_t)(bits + 1);
    float value = 0;
    assert_ok(gw_blas_convert(&value, GW_BLAS_FLOAT, &half, type, 1));
    if (isnan(creal(load(&half, type)))) {
      assert_true(isnan(value) && isnan(creal(load(&(uint16_t){narrowed(value, type)}, type))));
      continue;
    }
    assert_true(value == creal(load(&half, type)) && narrowed(value, type) == half);
    if (!isfinite(creal(load(&next, type)))) continue;
    float middle = (float)((value + creal(load(&next, type))) / 2);
    assert_int_equal(narrowed(middle, type), half % 2 ? next : half);
    assert_int_equal(narrowed(nextafterf(middle, 0), type), half);
    assert_int_equal(narrowed(nextafterf(middle, middle * 2), type), next);
  }
}

static void conversions_round_to_the_nearest_even(void **state) {
  check_rounding(GW_BLAS_FP16);
  check_rounding(GW_BLAS_BF16);
  assert_int_equal(narrowed(65519, GW_BLAS_FP16), 0x7bff);
  assert_int_equal(narrowed(65520, GW_BLAS_FP16), 0x7c00);
  assert_int_equal(narrowed(-1e30F, GW_BLAS_FP16), 0xfc00);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DEVICE_TEST(refusals_name_the_argument_and_change_nothing),
      DEVICE_TEST(every_address_and_pivot_of_a_batch_is_checked),
      DEVICE_TEST(geam_ignores_an_operand_whose_factor_is_zero),
      DEVICE_TEST(scaling_loses_no_nan),
      DEVICE_TEST(a_hermitian_diagonal_has_no_imaginary_part_to_read),
      DEVICE_TEST(a_rotation_is_found_where_the_squares_overflow),
      DEVICE_TEST(no_item_of_a_batch_may_share_the_output),
      DEVICE_TEST(a_huge_increment_of_a_lone_element_is_harmless),
      DEVICE_TEST(vectors_beyond_32_bits_work_on_a_gpu_and_are_refused_on_the_cpu),
      DEVICE_TEST(a_singular_matrix_is_reported_by_its_item),
      DEVICE_TEST(lu_runs_on_a_thread_with_a_small_stack),
      DEVICE_TEST(zero_and_negative_steps_repeat_and_reverse),
      DEVICE_TEST(a_rotation_that_would_never_be_scaled_is_refused),
      DEVICE_TEST(wild_arguments_never_reach_the_library),
  };
  const struct CMUnitTest on_host[] = {cmocka_unit_test(conversions_round_to_the_nearest_even),
                                       cmocka_unit_test(overlap_is_exact)};
  return run_on_every_device(tests) + cmocka_run_group_tests(on_host, NULL, NULL);
}
