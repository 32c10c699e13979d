/* The default SGEMM errs no more than the vendor's, against float64. Where the split method does
 * not apply, one small shape shows that the vendor's library runs. */
#include "blas/float_product.h"

#include <math.h>
#include <stdlib.h>

static const double NOISE = 1.1;

static float positive(cell at) {
  return (float)uniform_at(at, 0);
}

static float with_sign(cell at) {
  return (float)(2 * uniform_at(at, 0) - 1);
}

static float normal(cell at) {
  return (float)(sqrt(-2 * log(1 - uniform_at(at, 0))) * cos(2 * M_PI * uniform_at(at, 1)));
}

static float scaled(cell at, uint64_t by, int lowest, int highest) {
  double place = uniform_at((cell){.in = at.in, .line = by}, 2);
  return ldexpf(with_sign(at), lowest + (int)(place * (highest - lowest)));
}

static float lines_scaled(cell at) {
  return scaled(at, at.line, -20, 20);
}

/* The products reach from the subnormals to near the largest float. */
static float lines_scaled_fully(cell at) {
  return scaled(at, at.line, -64, 58);
}

/* So do A's own values. */
static float rows_scaled_fully(cell at) {
  return at.in == MATRIX_A ? scaled(at, at.line, -126, 117) : with_sign(at);
}

/* The columns of A cover the range, and the rows of B undo it. */
static float depth_scaled_fully(cell at) {
  int exponent = (int)(uniform_at((cell){.k = at.k}, 2) * 240) - 120;
  return ldexpf(with_sign(at), at.in == MATRIX_A ? exponent : -exponent);
}

static float tiny_rows(cell at) {
  return with_sign(at) * (at.in == MATRIX_A ? 1e-36F : 1);
}

/* Each line reaches from 1 to the subnormals. */
static float decaying(cell at) {
  return expf(-100 * positive(at));
}

/* A few terms outweigh the rest. */
static float depth_scaled(cell at) {
  return scaled(at, at.k, -10, 10);
}

static float cancelling(cell at, uint64_t twin, bool is_negated) {
  float value = positive((cell){at.in, at.line, twin, at.depth});
  return at.in == MATRIX_A && is_negated ? -value * (1 + with_sign(at) * 1e-4F) : value;
}

static float halves_cancel(cell at) {
  return cancelling(at, at.k % (at.depth / 2), at.k >= at.depth / 2);
}

static float neighbours_cancel(cell at) {
  return cancelling(at, at.k / 2, at.k % 2);
}

typedef struct reference {
  double *exact, *magnitudes; /* A B and |A| |B| */
} reference;

/* Of a large C, only the first columns are compared. */
static uint64_t compared_columns(const product *p) {
  enum { MOST_ELEMENTS = 3 << 20 };
  return gw_min(p->size.n, MOST_ELEMENTS / p->size.m);
}

/* The caller frees it. */
static double *in_float64(const product *p, const gw_span *operands) {
  double one = 1;
  double zero = 0;
  gw_span c = new_span(p->on, p->size.m * compared_columns(p) * sizeof(double), 0);
  assert_ok(gw_dgemm(&(gw_blas){.stream = p->on->stream}, operation_on(p, MATRIX_A),
                     operation_on(p, MATRIX_B), (int64_t)p->size.m, (int64_t)compared_columns(p),
                     (int64_t)p->size.k, GW_ON_HOST(one), operands[MATRIX_A], p->leading[MATRIX_A],
                     operands[MATRIX_B], p->leading[MATRIX_B], GW_ON_HOST(zero), c,
                     p->leading[MATRIX_C]));
  double *values = malloc(c.bytes);
  assert_ok(gw_download(p->on->stream, values, c));
  assert_ok(gw_buffer_close(c.buffer));
  for (matrix which = MATRIX_A; which <= MATRIX_B; which++)
    assert_ok(gw_buffer_close(operands[which].buffer));
  return values;
}

static reference reference_for(const product *p) {
  gw_span values[2];
  gw_span magnitudes[2];
  for (matrix which = MATRIX_A; which <= MATRIX_B; which++) {
    uint64_t count = p->spans[which].bytes / sizeof(float);
    float *narrow = download_matrix(p, which);
    double *wide = malloc(count * sizeof(double));
    for (uint64_t i = 0; i < count; i++) wide[i] = narrow[i];
    values[which] = upload_span(p->on, wide, count * sizeof(double));
    for (uint64_t i = 0; i < count; i++) wide[i] = fabs(wide[i]);
    magnitudes[which] = upload_span(p->on, wide, count * sizeof(double));
    free(narrow);
    free(wide);
  }
  return (reference){in_float64(p, values), in_float64(p, magnitudes)};
}

static void free_reference(reference truth) {
  free(truth.exact);
  free(truth.magnitudes);
}

typedef struct error {
  double frobenius, worst;
} error;

static error error_of(const product *p, reference truth) {
  uint64_t count = p->size.m * compared_columns(p);
  float *c = malloc(count * sizeof(float));
  assert_ok(gw_download(p->on->stream, c, part_of(p->spans[MATRIX_C], 0, count * sizeof(float))));
  double squared_errors = 0;
  double squares = 0;
  double worst = 0;
  for (uint64_t i = 0; i < count; i++) {
    double difference = fabs(c[i] - truth.exact[i]);
    squared_errors += difference * difference;
    squares += truth.exact[i] * truth.exact[i];
    if (difference > worst * truth.magnitudes[i]) worst = difference / truth.magnitudes[i];
  }
  free(c);
  return (error){sqrt(squared_errors / squares), worst};
}

typedef struct shape {
  gw_extent size;
  unsigned layout;
  bool is_split;
} shape;

/* The first is for other devices. cuBLAS cuts k finely, and errs least, in the middle ones. */
static const shape SHAPES[] = {
    {{96, 80, 300}, 0, false},
    {{1024, 1024, 64}, 0, false},
    {{2048, 1536, 256}, 0, true},
    {{1408, 1792, 512}, TRANSPOSED_A | TRANSPOSED_B, true},
    {{640, 4371, 1152}, TRANSPOSED_A, true},
    {{512, 512, 65536}, TRANSPOSED_B, true},
    {{8192, 8192, 1024}, 0, true},
};

static bool errs_no_more(const fixture *on, const shape *of, recipe values) {
  product p = new_product(on, of->size, of->layout, values);
  reference truth = reference_for(&p);
  multiply(&p, (gw_blas){0}, of->is_split);
  error ours = error_of(&p, truth);
  multiply_by_vendor(&p);
  error theirs = error_of(&p, truth);
  free_reference(truth);
  close_product(&p);
  print_message("%5" PRIu64 " x %4" PRIu64 " x %5" PRIu64
                ": Frobenius %.2e beside %.2e, worst %.2e beside %.2e\n",
                p.size.m, p.size.n, p.size.k, ours.frobenius, theirs.frobenius, ours.worst,
                theirs.worst);
  return ours.frobenius <= NOISE * theirs.frobenius && ours.worst <= NOISE * theirs.worst;
}

static void check_shapes(const fixture *on, recipe values) {
  int worse = 0;
  for (size_t i = 0; i < (splits_on(on) ? GW_COUNT_OF(SHAPES) : 1); i++)
    worse += !errs_no_more(on, &SHAPES[i], values);
  assert_int_equal(worse, 0);
}

#define RECIPES(X)                                                                                 \
  X(positive)                                                                                      \
  X(with_sign)                                                                                     \
  X(normal)                                                                                        \
  X(lines_scaled)                                                                                  \
  X(lines_scaled_fully)                                                                            \
  X(rows_scaled_fully)                                                                             \
  X(depth_scaled_fully)                                                                            \
  X(tiny_rows)                                                                                     \
  X(decaying)                                                                                      \
  X(depth_scaled)                                                                                  \
  X(halves_cancel)                                                                                 \
  X(neighbours_cancel)

#define DEFINE_TEST(values)                                                                        \
  static void on_##values(void **state) {                                                          \
    check_shapes(*state, values);                                                                  \
  }
RECIPES(DEFINE_TEST)

static void the_lesser_precisions_keep_their_bounds(void **state) {
  const fixture *on = *state;
  gw_extent size = splits_on(on) ? (gw_extent){2048, 2048, 2048} : SHAPES[0].size;
  product p = new_product(on, size, 0, lines_scaled);
  reference truth = reference_for(&p);
  multiply(&p, (gw_blas){.math = GW_MATH_FP16X2}, splits_on(on));
  error fp16 = error_of(&p, truth);
  multiply(&p, (gw_blas){.math = GW_MATH_TF32}, false);
  error tf32 = error_of(&p, truth);
  free_reference(truth);
  assert_true(fp16.frobenius < 0x1p-20 && fp16.worst < 0x1p-21);
  assert_true(tf32.frobenius < 0x1p-10 && tf32.worst < 0x1p-10);
}

int main(void) {
#define LIST_TEST(values) DEVICE_TEST(on_##values),
  const struct CMUnitTest tests[] = {
      RECIPES(LIST_TEST) DEVICE_TEST(the_lesser_precisions_keep_their_bounds),
  };
  return run_on_every_device(tests);
}
