/* What cuBLAS has and OpenBLAS lacks, or does differently. */
#include "blas/cpu/routines.h"

#include "gangway/blas_routines.h"

#include "base/workers.h"
#include "blas/types.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TILE = 64, ELEMENTS_PER_TASK = 1 << 16 };

typedef void (*column_loop)(const gw_blas_job *job, int64_t first, int64_t end);

typedef struct loops {
  column_loop geam, dgmm, syr2;
  void (*scale)(const gw_blas_operand *vector, double complex factor, bool is_real);
  void (*factor_without_pivots)(const gw_blas_job *job);
  int32_t (*first_zero_on_diagonal)(const gw_blas_operand *matrix); /* from 1; 0 for none */
  const void *one;
} loops;

/* The rows of a column that lie in the job's triangle of an n by n matrix. */
static int64_t triangle_start(const gw_blas_job *job, int64_t column) {
  return job->uplo == GW_UPPER ? 0 : column;
}

static int64_t triangle_end(const gw_blas_job *job, int64_t n, int64_t column) {
  return job->uplo == GW_UPPER ? column + 1 : n;
}

#define ELEMENT float
#define CONJUGATE(value) (+(value))
#define TYPED(name) name##_s
#include "blas/cpu/loops.inc"

#define ELEMENT double
#define CONJUGATE(value) (+(value))
#define TYPED(name) name##_d
#include "blas/cpu/loops.inc"

#define ELEMENT float complex
#define CONJUGATE conjf
#define TYPED(name) name##_c
#include "blas/cpu/loops.inc"

#define ELEMENT double complex
#define CONJUGATE conj
#define TYPED(name) name##_z
#include "blas/cpu/loops.inc"

static const loops *loops_for(const gw_blas_job *job) {
  static const loops *const ALL[] = {&LOOPS_s, &LOOPS_d, &LOOPS_c, &LOOPS_z};
  return ALL[gw_blas_precision(job->type)];
}

/* A routine's four precisions have consecutive numbers. */
static gw_status run_in_precision(unsigned single, const gw_blas_job *job) {
  return gw_cpu_blas_run_as(single + gw_blas_precision(job->type), job);
}

typedef struct columns {
  const gw_blas_job *job;
  column_loop loop;
  uint64_t per_task;
} columns;

static gw_status run_columns(void *context, uint64_t task, unsigned thread_index) {
  const columns *self = context;
  uint64_t end = gw_min((task + 1) * self->per_task, (uint64_t)self->job->n);
  self->loop(self->job, (int64_t)(task * self->per_task), (int64_t)end);
  return GW_OK;
}

static gw_status for_all_columns(const gw_blas_job *job, int64_t rows, column_loop loop) {
  columns all = {job, loop, gw_round_up(gw_divide_up(ELEMENTS_PER_TASK, (uint64_t)rows), TILE)};
  return gw_parallel_for(GW_TEAM_COMPUTE, 0, gw_divide_up((uint64_t)job->n, all.per_task),
                         run_columns, &all);
}

gw_status gw_cpu_geam(const gw_blas_job *job) {
  return for_all_columns(job, job->m, loops_for(job)->geam);
}

gw_status gw_cpu_dgmm(const gw_blas_job *job) {
  return for_all_columns(job, job->m, loops_for(job)->dgmm);
}

gw_status gw_cpu_syr2(const gw_blas_job *job) {
  return for_all_columns(job, job->n, loops_for(job)->syr2);
}

double complex gw_cpu_load_scalar(const gw_blas_operand *scalar) {
  const void *value = gw_pointer(scalar->address);
  switch (scalar->type) {
  case GW_BLAS_FLOAT: return *(const float *)value;
  case GW_BLAS_DOUBLE: return *(const double *)value;
  case GW_BLAS_COMPLEX: return *(const float complex *)value;
  default: return *(const double complex *)value;
  }
}

static bool has_nan(double complex value) {
  return isnan(creal(value)) || isnan(cimag(value));
}

bool gw_cpu_scale_if_special(size_t routine, const gw_blas_job *job) {
  bool is_scal = routine >= GW_SSCAL && routine <= GW_ZDSCAL;
  if (!is_scal && !((job->routine->traits & GW_TRAIT_LEVEL2) && job->beta.address)) return false;
  double complex factor = gw_cpu_load_scalar(is_scal ? &job->alpha : &job->beta);
  if (!has_nan(factor) && !(is_scal && factor == 0)) return false;
  loops_for(job)->scale(is_scal ? &job->x : &job->y, factor, routine >= GW_CSSCAL && is_scal);
  return true;
}

void gw_cpu_store_scalar(const gw_blas_operand *scalar, double complex value) {
  float complex single = (float complex)value;
  bool is_single = gw_blas_real_type((gw_blas_type)scalar->type) == GW_BLAS_FLOAT;
  memcpy(gw_pointer(scalar->address), is_single ? (void *)&single : (void *)&value,
         gw_blas_element_size(scalar));
}

/* As BLAS defines, b is overwritten with one number from which c and s can be recovered. */
static gw_status find_real_rotation(const gw_blas_job *job, double a, double b) {
  bool a_leads = fabs(a) > fabs(b);
  double length = copysign(hypot(a, b), a_leads ? a : b);
  double c = length == 0 ? 1 : a / length;
  double s = length == 0 ? 0 : b / length;
  double inverse = c == 0 ? 1 : 1 / c;
  gw_cpu_store_scalar(&job->a, length);
  gw_cpu_store_scalar(&job->b, a_leads || length == 0 ? s : inverse);
  gw_cpu_store_scalar(&job->c, c);
  gw_cpu_store_scalar(&job->s, s);
  return GW_OK;
}

/* OpenBLAS's real rotg overflows, and 0.3.26's complex one gives a NaN for ordinary input. */
gw_status gw_cpu_rotg(const gw_blas_job *job) {
  double complex a = gw_cpu_load_scalar(&job->a);
  double complex b = gw_cpu_load_scalar(&job->b);
  if (gw_blas_real_type(job->type) == job->type) return find_real_rotation(job, creal(a), creal(b));
  double length = hypot(cabs(a), cabs(b));
  double complex phase = a == 0 ? 1 : a / cabs(a);
  gw_cpu_store_scalar(&job->c, a == 0 ? 0 : cabs(a) / length);
  gw_cpu_store_scalar(&job->s, a == 0 ? 1 : phase * (conj(b) / length));
  gw_cpu_store_scalar(&job->a, a == 0 ? b : phase * length);
  return GW_OK;
}

static size_t bytes_of(const gw_blas_job *job, int64_t elements) {
  return (size_t)elements * gw_blas_type_size(job->type);
}

gw_status gw_cpu_trmm(const gw_blas_job *job) {
  for (int64_t j = 0; j < job->n && job->B.address != job->C.address; j++)
    memmove(gw_blas_element(&job->C, 0, j), gw_blas_element(&job->B, 0, j), bytes_of(job, job->m));
  return gw_openblas_trmm(job);
}

/* A matrix with no leading dimension is packed. */
static void copy_triangle(const gw_blas_job *job, int64_t n, const gw_blas_operand *to,
                          const gw_blas_operand *from) {
  for (int64_t j = 0, done = 0; j < n; j++) {
    int64_t start = triangle_start(job, j);
    int64_t count = triangle_end(job, n, j) - start;
    memmove(gw_blas_element(to, to->step ? start : done, j),
            gw_blas_element(from, from->step ? start : done, j), bytes_of(job, count));
    done += count;
  }
}

gw_status gw_cpu_tpttr(const gw_blas_job *job) {
  copy_triangle(job, job->n, &job->B, &job->A);
  return GW_OK;
}

gw_status gw_cpu_trttp(const gw_blas_job *job) {
  return gw_cpu_tpttr(job);
}

static uint64_t row_address(const gw_blas_operand *matrix, int64_t row) {
  if (!matrix->address) return 0;
  return gw_address(matrix->is_transposed ? gw_blas_element(matrix, 0, row)
                                          : gw_blas_element(matrix, row, 0));
}

/* One block of op(A) op(B)', by gemm. */
static gw_status multiply_block(const gw_blas_job *job, int64_t row, int64_t rows, int64_t column,
                                int64_t count, gw_blas_operand into) {
  gw_blas_job block = *job;
  block.m = rows;
  block.n = count;
  block.A.address = row_address(&job->A, row);
  block.B.address = row_address(&job->B, column);
  block.C = into;
  return run_in_precision(GW_SGEMM, &block);
}

static gw_blas_operand from_corner(gw_blas_operand matrix, int64_t row, int64_t column) {
  matrix.address = gw_address(gw_blas_element(&matrix, row, column));
  return matrix;
}

/* gemm writes whole rectangles, but only one triangle of C may change. So this halves the triangle
 * until each piece on the diagonal fits in `spare`, computes it there, and copies one half back. */
static gw_status multiply_triangle(const gw_blas_job *job, int64_t first, int64_t n,
                                   gw_blas_operand spare) {
  if (n <= TILE) {
    gw_blas_operand corner = from_corner(job->C, first, first);
    copy_triangle(job, n, &spare, &corner);
    GW_TRY(multiply_block(job, first, n, first, n, spare));
    copy_triangle(job, n, &corner, &spare);
    return GW_OK;
  }
  int64_t half = n / 2;
  int64_t middle = first + half;
  GW_TRY(multiply_triangle(job, first, half, spare));
  GW_TRY(multiply_triangle(job, middle, n - half, spare));
  if (job->uplo == GW_UPPER)
    return multiply_block(job, first, half, middle, n - half, from_corner(job->C, first, middle));
  return multiply_block(job, middle, n - half, first, half, from_corner(job->C, middle, first));
}

static gw_status update_triangle(gw_blas_job *job, gw_transpose across) {
  job->transa = job->trans == GW_OP_N ? GW_OP_N : across;
  job->transb = job->trans == GW_OP_N ? across : GW_OP_N;
  int64_t side = job->n < TILE ? job->n : TILE;
  void *memory = gw_calloc(1, bytes_of(job, side * side));
  if (!memory) return GW_OUT_OF_MEMORY;
  gw_blas_operand spare = {.address = gw_address(memory), .type = job->type, .step = side};
  gw_status status = multiply_triangle(job, 0, job->n, spare);
  free(memory);
  return status;
}

gw_status gw_cpu_syrkx(const gw_blas_job *job) {
  gw_blas_job product = *job;
  return update_triangle(&product, GW_OP_T);
}

static void make_diagonal_real(const gw_blas_job *job) {
  size_t part = bytes_of(job, 1) / 2;
  for (int64_t i = 0; i < job->n; i++) memset(gw_blas_element(&job->C, i, i) + part, 0, part);
}

/* The diagonal's imaginary parts may hold anything, and a NaN there would spread. */
gw_status gw_cpu_herkx(const gw_blas_job *job) {
  double beta[2] = {0};
  memcpy(beta, gw_pointer(job->beta.address), bytes_of(job, 1) / 2);
  gw_blas_job product = *job;
  product.beta.address = gw_address(beta);
  make_diagonal_real(job);
  GW_TRY(update_triangle(&product, GW_OP_C));
  make_diagonal_real(job);
  return GW_OK;
}

static void report_singularity(const gw_blas_job *job) {
  *(int32_t *)gw_pointer(job->info.address) = loops_for(job)->first_zero_on_diagonal(&job->A);
}

gw_status gw_cpu_getrf(const gw_blas_job *job) {
  if (job->pivots.address) return gw_openblas_getrf(job);
  loops_for(job)->factor_without_pivots(job);
  report_singularity(job);
  return GW_OK;
}

static void exchange_rows(const gw_blas_job *job, bool backwards) {
  const int32_t *pivots = gw_pointer(job->pivots.address);
  size_t size = bytes_of(job, 1);
  for (int64_t j = 0; pivots && j < job->nrhs; j++) {
    char *column = gw_blas_element(&job->B, 0, j);
    for (int64_t step = 0; step < job->n; step++) {
      size_t i = (size_t)(backwards ? job->n - 1 - step : step);
      char *other = column + (size_t)(pivots[i] - 1) * size;
      char kept[sizeof(double complex)];
      memcpy(kept, other, size);
      memmove(other, column + i * size, size);
      memcpy(column + i * size, kept, size);
    }
  }
}

static gw_status solve_with_factor(const gw_blas_job *job, gw_triangle factor) {
  gw_blas_job solve = *job;
  solve.side = GW_LEFT;
  solve.uplo = factor;
  solve.diag = factor == GW_LOWER ? GW_UNIT : GW_NON_UNIT;
  solve.m = job->n;
  solve.n = job->nrhs;
  solve.alpha.address = gw_address(loops_for(job)->one);
  return run_in_precision(GW_STRSM, &solve);
}

gw_status gw_cpu_getrs(const gw_blas_job *job) {
  bool is_plain = job->trans == GW_OP_N;
  if (is_plain) exchange_rows(job, false);
  GW_TRY(solve_with_factor(job, is_plain ? GW_LOWER : GW_UPPER));
  GW_TRY(solve_with_factor(job, is_plain ? GW_UPPER : GW_LOWER));
  if (!is_plain) exchange_rows(job, true);
  return GW_OK;
}

gw_status gw_cpu_getri(const gw_blas_job *job) {
  report_singularity(job);
  for (int64_t j = 0; j < job->n; j++) {
    memset(gw_blas_element(&job->C, 0, j), 0, bytes_of(job, job->n));
    memcpy(gw_blas_element(&job->C, j, j), loops_for(job)->one, bytes_of(job, 1));
  }
  gw_blas_job solve = *job;
  solve.trans = GW_OP_N;
  solve.nrhs = job->n;
  solve.B = job->C;
  return gw_cpu_getrs(&solve);
}
