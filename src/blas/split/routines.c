#include "blas/split/routines.h"

#include "gangway/blas_routines.h"

#include "blas/split/gpu.h"
#include "blas/split/product.h"
#include "cuda/device_code.h"

/* Scratch comes in powers of two from this one up, so that few shapes need a new allocation. */
#define LEAST_SCRATCH (32 * GW_MIB)

typedef enum family { NONE, GEMM, SYMM, RANK_K, RANK_KX, RANK_2K, TRMM, TRSM } family;

typedef struct form {
  family family;
  bool is_hermitian;
} form;

static const form FORMS[GW_BLAS_ROUTINE_COUNT] = {
    [GW_SGEMM] = {GEMM, false},
    [GW_CGEMM] = {GEMM, false},
    [GW_CGEMM3M] = {GEMM, false},
    [GW_SGEMM_BATCHED] = {GEMM, false},
    [GW_CGEMM_BATCHED] = {GEMM, false},
    [GW_SGEMM_STRIDED_BATCHED] = {GEMM, false},
    [GW_CGEMM_STRIDED_BATCHED] = {GEMM, false},
    [GW_GEMM_EX] = {GEMM, false},
    [GW_GEMM_BATCHED_EX] = {GEMM, false},
    [GW_GEMM_STRIDED_BATCHED_EX] = {GEMM, false},
    [GW_SSYMM] = {SYMM, false},
    [GW_CSYMM] = {SYMM, false},
    [GW_CHEMM] = {SYMM, true},
    [GW_SSYRK] = {RANK_K, false},
    [GW_CSYRK] = {RANK_K, false},
    [GW_CHERK] = {RANK_K, true},
    [GW_SSYRKX] = {RANK_KX, false},
    [GW_CSYRKX] = {RANK_KX, false},
    [GW_CHERKX] = {RANK_KX, true},
    [GW_SSYR2K] = {RANK_2K, false},
    [GW_CSYR2K] = {RANK_2K, false},
    [GW_CHER2K] = {RANK_2K, true},
    [GW_STRMM] = {TRMM, false},
    [GW_CTRMM] = {TRMM, false},
    [GW_STRSM] = {TRSM, false},
    [GW_CTRSM] = {TRSM, false},
    [GW_STRSM_BATCHED] = {TRSM, false},
    [GW_CTRSM_BATCHED] = {TRSM, false},
};

/* A job is walked twice in the same way: first with no code, to plan it, and then to queue it. */
typedef struct walk {
  gw_device *device;
  gw_split_gpu gpu;
  gw_split_target target;
  gw_blas_step by_vendor;
  uint64_t scratch_bytes; /* the most that a product needs */
  bool has_refused_product;
} walk;

static form form_of(const gw_blas_job *job) {
  return FORMS[gw_blas_number(job)];
}

static bool is_complex(const gw_blas_operand *operand) {
  return operand->type == GW_BLAS_COMPLEX;
}

static gw_complex_factor factor_of(const gw_blas_job *job, const gw_blas_operand *scalar) {
  const float *at = gw_pointer(scalar->address);
  gw_factor parts[2] = {{0}};
  for (int i = 0; i <= is_complex(scalar); i++)
    parts[i] =
        job->has_device_scalars ? (gw_factor){.on_device = at + i} : (gw_factor){.value = at[i]};
  return (gw_complex_factor){.real = parts[0], .imaginary = parts[1]};
}

static gw_half half_of(const gw_blas_job *job) {
  return job->uplo == GW_LOWER ? GW_LOWER_HALF : GW_UPPER_HALF;
}

static gw_operand_view transposed(gw_operand_view view) {
  gw_operand_view turned = view;
  turned.line_stride = view.depth_stride;
  turned.depth_stride = view.line_stride;
  if (view.stored) turned.stored = view.stored == GW_LOWER_HALF ? GW_UPPER_HALF : GW_LOWER_HALF;
  return turned;
}

static gw_operand_view apply(int64_t operation, gw_operand_view view) {
  view.is_conjugate = operation == GW_OP_C;
  return operation == GW_OP_N ? view : transposed(view);
}

static gw_operand_view rows_of(const gw_blas_operand *matrix) {
  return (gw_operand_view){.values = gw_pointer(matrix->address),
                           .line_stride = 1,
                           .depth_stride = matrix->step,
                           .is_complex = is_complex(matrix)};
}

static gw_general_product into_c(const gw_blas_job *job, int64_t m, int64_t n, int64_t k) {
  return (gw_general_product){.size = {(uint64_t)m, (uint64_t)n, (uint64_t)k},
                              .c = gw_pointer(job->C.address),
                              .c_stride = job->C.step,
                              .alpha = factor_of(job, &job->alpha),
                              .beta = job->beta.address ? factor_of(job, &job->beta)
                                                        : (gw_complex_factor){.real.value = 0}};
}

static gw_general_product general_product(const gw_blas_job *job) {
  gw_general_product product = into_c(job, job->m, job->n, job->k);
  product.a = apply(job->transa, rows_of(&job->A));
  product.b = transposed(apply(job->transb, rows_of(&job->B)));
  return product;
}

/* For symm, hemm and trmm, in which half of a square A is stored. */
static gw_general_product sided_product(const gw_blas_job *job) {
  gw_operand_view square = rows_of(&job->A);
  square.stored = half_of(job);
  square.structure = form_of(job).is_hermitian ? GW_HERMITIAN : GW_SYMMETRIC;
  if (form_of(job).family == TRMM) {
    square.structure = job->diag == GW_UNIT ? GW_UNIT_TRIANGULAR : GW_TRIANGULAR;
    square = apply(job->trans, square);
  }
  bool is_left = job->side == GW_LEFT;
  gw_general_product product = into_c(job, job->m, job->n, is_left ? job->m : job->n);
  product.a = is_left ? square : rows_of(&job->B);
  product.b = transposed(is_left ? rows_of(&job->B) : square);
  return product;
}

static gw_general_product rank_update(const gw_blas_job *job, const gw_blas_operand *left,
                                      const gw_blas_operand *right) {
  bool is_hermitian = form_of(job).is_hermitian;
  int64_t operation = job->trans == GW_OP_N ? GW_OP_N : is_hermitian ? GW_OP_C : GW_OP_T;
  gw_general_product product = into_c(job, job->n, job->n, job->k);
  product.a = apply(operation, rows_of(left));
  product.b = apply(operation, rows_of(right));
  product.b.is_conjugate ^= is_hermitian;
  product.half = half_of(job);
  product.has_real_diagonal = is_hermitian;
  return product;
}

typedef struct planned {
  gw_general_product product;
  gw_split_task task;
  gw_split_plan plan;
} planned;

/* cuBLAS's gemm3m makes three real products in place of four. Its trsm may overlap its updates with
 * its small solves, and its updates share the cost of starting one call. */
static bool plan(walk *self, const gw_blas_job *job, gw_general_product product, planned *out) {
  enum { UPDATES_IN_A_SOLVE = 8 };
  bool is_solve = form_of(job).family == TRSM;
  bool has_advantage = is_solve || gw_blas_number(job) == GW_CGEMM3M;
  out->product = product;
  out->task =
      (gw_split_task){.split = job->blas.math == GW_MATH_FP16X2 ? GW_SPLIT_FP16 : GW_SPLIT_BF16,
                      .count = (uint64_t)job->batch * (is_solve ? UPDATES_IN_A_SOLVE : 1),
                      .vendor_share = has_advantage ? 0.75 : 1,
                      .most_scratch = GW_MOST_SPLIT_SCRATCH};
  gw_describe_product(&product, &out->task);
  if (!gw_plan_split(&self->gpu, &out->task, &out->plan)) return false;
  self->scratch_bytes = gw_max(self->scratch_bytes, out->plan.scratch_bytes);
  return true;
}

static gw_status queue(const walk *self, const planned *work) {
  return self->target.code
             ? gw_queue_product(&self->target, &work->product, &work->task, &work->plan)
             : GW_OK;
}

static gw_status multiply(walk *self, const gw_blas_job *job, gw_general_product product) {
  planned work;
  if (plan(self, job, product, &work)) return queue(self, &work);
  self->has_refused_product = true;
  return GW_OK;
}

static uint64_t address_in(const gw_blas_operand *matrix, int64_t row, int64_t column) {
  return matrix->address + (uint64_t)(row + column * matrix->step) * gw_blas_element_size(matrix);
}

/* The solve with a square on A's diagonal, and the lines of B that go with it. */
static gw_blas_job part_of_solve(const gw_blas_job *whole, int64_t first, int64_t count) {
  gw_blas_job part = *whole;
  bool is_left = whole->side == GW_LEFT;
  part.A.address = address_in(&whole->A, first, first);
  part.B.address = address_in(&whole->B, is_left ? first : 0, is_left ? 0 : first);
  *(is_left ? &part.m : &part.n) = count;
  return part;
}

/* Takes what the solved lines contribute from the lines that wait, which it also scales by alpha.
 * `cut` is where A's two squares meet. */
static gw_general_product update_of(const gw_blas_job *whole, int64_t cut,
                                    const gw_blas_job *solved, const gw_blas_job *waiting) {
  gw_blas_operand corner = whole->A;
  corner.address =
      whole->uplo == GW_LOWER ? address_in(&corner, cut, 0) : address_in(&corner, 0, cut);
  gw_operand_view weights = apply(whole->trans, rows_of(&corner));
  bool is_left = whole->side == GW_LEFT;
  return (gw_general_product){.a = is_left ? weights : rows_of(&solved->B),
                              .b = transposed(is_left ? rows_of(&solved->B) : weights),
                              .size = {(uint64_t)waiting->m, (uint64_t)waiting->n,
                                       (uint64_t)(is_left ? solved->m : solved->n)},
                              .c = gw_pointer(waiting->B.address),
                              .c_stride = whole->B.step,
                              .alpha.real.value = -1,
                              .beta = factor_of(whole, &whole->alpha)};
}

/* Block substitution, which halves the triangle for as long as the update between the halves pays.
 * It inverts nothing, so it is as stable as plain substitution. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the size */
static gw_status solve(walk *self, const gw_blas_job *job) {
  static const float ONE[] = {1, 0};
  bool is_left = job->side == GW_LEFT;
  int64_t size = is_left ? job->m : job->n;
  int64_t cut = size / 2 / GW_BLOCK_LINES * GW_BLOCK_LINES;
  bool goes_forward = ((job->uplo == GW_LOWER) == (job->trans == GW_OP_N)) == is_left;
  gw_blas_job halves[] = {part_of_solve(job, 0, cut), part_of_solve(job, cut, size - cut)};
  gw_blas_job *first = &halves[!goes_forward];
  gw_blas_job *second = &halves[goes_forward];
  planned update;
  if (!cut || !plan(self, job, update_of(job, cut, first, second), &update))
    return self->target.code ? self->by_vendor(self->device, self->target.stream, job) : GW_OK;
  GW_TRY(solve(self, first));
  GW_TRY(queue(self, &update));
  second->alpha.address = gw_address(ONE);
  return solve(self, second);
}

static gw_status add_both_updates(walk *self, const gw_blas_job *job) {
  GW_TRY(multiply(self, job, rank_update(job, &job->A, &job->B)));
  gw_general_product mirrored = rank_update(job, &job->B, &job->A);
  mirrored.alpha.is_conjugate = form_of(job).is_hermitian;
  mirrored.beta = (gw_complex_factor){.real.value = 1};
  return multiply(self, job, mirrored);
}

static gw_status walk_item(walk *self, gw_blas_job *item) {
  switch (form_of(item).family) {
  case GEMM: return multiply(self, item, general_product(item));
  case RANK_K: return multiply(self, item, rank_update(item, &item->A, &item->A));
  case RANK_KX: return multiply(self, item, rank_update(item, &item->A, &item->B));
  case RANK_2K: return add_both_updates(self, item);
  case TRSM:
    item->routine = &gw_blas_routines[is_complex(&item->A) ? GW_CTRSM : GW_STRSM];
    return solve(self, item);
  default: return multiply(self, item, sided_product(item));
  }
}

/* The items are alike, so planning needs only the first. */
static gw_status walk_items(walk *self, const gw_blas_job *job) {
  for (int64_t i = 0; i < (self->target.code ? job->batch : 1); i++) {
    gw_blas_job item = gw_blas_item_of(job, i);
    GW_TRY(walk_item(self, &item));
  }
  return GW_OK;
}

static bool has_plain_floats(const gw_blas_job *job) {
  if (!(job->routine->traits & GW_TRAIT_MIXED)) return true;
  return (job->A.type == GW_BLAS_FLOAT || is_complex(&job->A)) && job->compute == GW_COMPUTE_32F &&
         job->algo == GW_BLAS_DEFAULT_ALGO;
}

/* An alpha of zero leaves nothing to multiply. In a solve it must also hide a singular A, which
 * block substitution would not do, so there the host has to know it. */
static bool alpha_allows_it(const gw_blas_job *job) {
  if (job->has_device_scalars) return form_of(job).family != TRSM;
  gw_complex_factor alpha = factor_of(job, &job->alpha);
  return alpha.real.value != 0 || alpha.imaginary.value != 0;
}

static bool is_candidate(const gw_call *call, const gw_blas_job *job) {
  const gw_blas *blas = &job->blas;
  return form_of(job).family != NONE && gw_blas_has_large_items(job) && has_plain_floats(job) &&
         (blas->math == GW_MATH_DEFAULT || blas->math == GW_MATH_FP16X2) && !blas->processors &&
         gw_split_serves(&call->device->info) && alpha_allows_it(job);
}

gw_status gw_split_prepare(gw_call *call, gw_blas_job *job) {
  job->split_scratch = 0;
  if (!is_candidate(call, job)) return GW_OK;
  walk self = {.device = call->device};
  GW_TRY(gw_split_gpu_of(&call->device->info, &self.gpu));
  GW_TRY(walk_items(&self, job));
  if (self.has_refused_product || !self.scratch_bytes ||
      gw_hopper_code_load(&self.target.code) != GW_OK)
    return GW_OK;
  uint64_t bytes = (uint64_t)2 << gw_log2(gw_max(self.scratch_bytes, LEAST_SCRATCH) - 1);
  uint64_t scratch = 0;
  gw_status status = gw_call_scratch(call, bytes, &scratch);
  if (status != GW_OK) return status == GW_OUT_OF_MEMORY ? GW_OK : status;
  job->split_scratch = scratch;
  gw_counter_add(call->device, GW_PRODUCTS_SPLIT, 1);
  return GW_OK;
}

bool gw_split_uses_vendor(const gw_blas_job *job) {
  return form_of(job).family == TRSM;
}

gw_status gw_split_queue(gw_device *device, void *stream, const gw_blas_job *job,
                         gw_blas_step by_vendor) {
  walk self = {.device = device,
               .target = {.stream = stream, .scratch = gw_pointer(job->split_scratch)},
               .by_vendor = by_vendor};
  GW_TRY(gw_split_gpu_of(&device->info, &self.gpu));
  GW_TRY(gw_hopper_code_load(&self.target.code));
  return walk_items(&self, job);
}
