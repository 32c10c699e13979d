/* Vectors that the CPU copies, and so takes in pieces: 16-bit ones, and complex ones with gaps. */
#include "gangway/blas_routines.h"

#include "support/devices.h"

#include <math.h>
#include <stdlib.h>

enum { LENGTH = 50021, WIDEST_STEP = 3, ROOM = 2 * LENGTH * WIDEST_STEP };
static const int64_t STEPS[][2] = {{1, 1}, {3, -2}, {-1, 2}};

/* From -1 to 1, and seldom other than 0, so that 16 bits hold every sum. */
static float *sparse_signs(uint64_t seed) {
  float *values = malloc(ROOM * sizeof *values);
  for (int i = 0; i < ROOM; i++)
    values[i] = next_random(&seed) % 8 ? 0 : (float)(next_random(&seed) % 3) - 1;
  return values;
}

static int64_t place_of(int64_t index, int64_t step) {
  return step < 0 ? (index + 1 - LENGTH) * step : index * step;
}

static uint16_t *narrowed(const float *values, gw_blas_type type) {
  uint16_t *halves = malloc(ROOM * sizeof *halves);
  assert_ok(gw_blas_convert(halves, type, values, GW_BLAS_FLOAT, ROOM));
  return halves;
}

static gw_span upload_as(const fixture *on, const float *values, gw_blas_type type) {
  uint16_t *halves = narrowed(values, type);
  gw_span span = upload_span(on, halves, ROOM * sizeof *halves);
  free(halves);
  return span;
}

static float widened(uint16_t half, gw_blas_type type) {
  float value = 0;
  assert_ok(gw_blas_convert(&value, GW_BLAS_FLOAT, &half, type, 1));
  return value;
}

static void check_halves(const fixture *on, gw_blas_type type, int64_t x_step, int64_t y_step) {
  gw_blas blas = {.stream = on->stream};
  float *x = sparse_signs(1);
  float *y = sparse_signs(2);
  gw_span xs = upload_as(on, x, type);
  gw_span ys = upload_as(on, y, type);
  float sum = 0;
  float squares = 0;
  for (int64_t i = 0; i < LENGTH; i++) {
    sum += x[place_of(i, x_step)] * y[place_of(i, y_step)];
    squares += x[i * llabs(x_step)] * x[i * llabs(x_step)];
    y[place_of(i, y_step)] += 2 * x[place_of(i, x_step)];
  }
  uint16_t result = 0;
  assert_ok(gw_dot_ex(&blas, LENGTH, xs, type, x_step, ys, type, y_step, GW_ON_HOST(result), type,
                      GW_BLAS_FLOAT));
  assert_true(widened(result, type) == sum);
  assert_ok(
      gw_nrm2_ex(&blas, LENGTH, xs, type, llabs(x_step), GW_ON_HOST(result), type, GW_BLAS_FLOAT));
  assert_true(fabsf(widened(result, type) - sqrtf(squares)) <= sqrtf(squares) / 128);
  gw_matrix column = gw_row_major(xs, type, LENGTH, 1);
  column.stride = llabs(x_step);
  double exact = 0;
  assert_ok(gw_dot(&blas, column, column, &exact));
  assert_true(exact == squares);

  float two = 2;
  assert_ok(gw_axpy_ex(&blas, LENGTH, GW_ON_HOST(two), GW_BLAS_FLOAT, xs, type, x_step, ys, type,
                       y_step, GW_BLAS_FLOAT));
  uint16_t *expected = narrowed(y, type);
  assert_span_holds(on, ys, expected);
  free(expected);
  free(x);
  free(y);
}

static void halves_add_up_across_pieces(void **state) {
  for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS; i++) {
    check_halves(*state, GW_BLAS_FP16, STEPS[i][0], STEPS[i][1]);
    check_halves(*state, GW_BLAS_BF16, STEPS[i][0], STEPS[i][1]);
  }
}

static void a_complex_dot_with_gaps_adds_up_across_pieces(void **state) {
  const fixture *on = *state;
  float *x = sparse_signs(3);
  float *y = sparse_signs(4);
  float expected[2] = {0};
  for (int64_t i = 0; i < LENGTH; i++) {
    const float *left = x + 2 * place_of(i, 3);
    const float *right = y + 2 * place_of(i, -2);
    expected[0] += left[0] * right[0] + left[1] * right[1];
    expected[1] += left[0] * right[1] - left[1] * right[0];
  }
  float sum[2];
  assert_ok(gw_cdotc(&(gw_blas){.stream = on->stream}, LENGTH, upload_span(on, x, ROOM * sizeof *x),
                     3, upload_span(on, y, ROOM * sizeof *y), -2, GW_ON_HOST(sum)));
  assert_true(sum[0] == expected[0] && sum[1] == expected[1]);
  free(x);
  free(y);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DEVICE_TEST(halves_add_up_across_pieces),
      DEVICE_TEST(a_complex_dot_with_gaps_adds_up_across_pieces),
  };
  return run_on_every_device(tests);
}
