/* The work on matrices that no vendor's library does, as a back end gets it. Also compiled as CUDA.
 */
#ifndef GW_BACKEND_MATRIX_JOB_H
#define GW_BACKEND_MATRIX_JOB_H

#include "backend/host_device.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* What a copy saw. Both fields start as zero and only grow. */
typedef struct gw_matrix_summary {
  uint64_t largest; /* the bits of the largest magnitude */
  /* Of the first element that is NaN or infinite: the complement of row << 32 | column. */
  uint64_t not_finite;
} gw_matrix_summary;

/* Element i of a line is read at from[line * from_stride + i], and written to
 * to[line * to_stride + i * to_step]. The two sides are either the same elements or apart. */
typedef struct gw_matrix_copy_job {
  uint64_t from, to; /* with no `to`, it only fills in the summary */
  uint64_t lines, length;
  uint64_t from_stride, to_stride, to_step;
  /* The rest is for float and double. */
  double scale;
  uint64_t summary;    /* the address of a gw_matrix_summary of the scaled elements, or 0 */
  bool is_lower;       /* what is above the diagonal is not read, and is written as zeros */
  bool has_rows;       /* the lines are rows and not columns */
  uint64_t first_line; /* the number of line 0 in the whole matrix */
} gw_matrix_copy_job;

typedef enum gw_factorization { GW_LU, GW_QR, GW_CHOLESKY } gw_factorization;

/* Looks for the first useless pivot on the diagonal of column-major factors. */
typedef struct gw_pivots_job {
  uint64_t factors, count, stride;
  gw_factorization factorization;
  uint64_t diagonal;             /* in Cholesky, the address of the matrix's own diagonal */
  double of_length, of_products; /* the shares of its gw_pivot_terms that a pivot must exceed */
  uint64_t finding;              /* the address of the greatest gw_pivot_finding so far */
} gw_pivots_job;

/* Writes constant * numerator / denominator. An absent one, which has no address, is 1. */
typedef struct gw_quotient_job {
  uint64_t to, numerator, denominator;
  double constant;
} gw_quotient_job;

/* Replaces a float sum of squares by its root. If the sum has left float's range and there is a
 * bf16 norm, it takes that instead. */
typedef struct gw_root_job {
  uint64_t squares, bf16_norm;
} gw_root_job;

enum { GW_REVERSAL_MAX_RANK = 64 };

/* Copies a tensor whose first axis varies fastest to one whose last axis does. */
typedef struct gw_reversal_job {
  uint64_t from, to, count;
  unsigned rank;
  uint64_t extents[GW_REVERSAL_MAX_RANK];
} gw_reversal_job;

typedef enum gw_matrix_operation {
  GW_MATRIX_COPY,
  GW_MATRIX_REVERSAL,
  GW_MATRIX_PIVOTS,
  GW_MATRIX_QUOTIENT,
  GW_MATRIX_ROOT,
} gw_matrix_operation;

/* A job is never empty. */
typedef struct gw_matrix_job {
  gw_matrix_operation operation;
  unsigned size; /* of an element: 4 for float, 8 for double, in a plain copy also 2, and in a
                    reversal any power of two */
  union {
    gw_matrix_copy_job copy;
    gw_reversal_job reversal;
    gw_pivots_job pivots;
    gw_quotient_job quotient;
    gw_root_job root;
  };
} gw_matrix_job;

GW_HOST_DEVICE double gw_real_of_bits(uint64_t bits, unsigned size) {
  uint32_t narrow = (uint32_t)bits;
  float single;
  double twice;
  memcpy(&single, &narrow, sizeof single);
  memcpy(&twice, &bits, sizeof twice);
  return size == sizeof single ? single : twice;
}

GW_HOST_DEVICE uint64_t gw_bits_of_real(double value, unsigned size) {
  float single = (float)value;
  uint32_t narrow;
  uint64_t wide;
  memcpy(&narrow, &single, sizeof narrow);
  memcpy(&wide, &value, sizeof wide);
  return size == sizeof single ? narrow : wide;
}

GW_HOST_DEVICE double gw_real_at(uint64_t address, uint64_t index, unsigned size) {
  return size == sizeof(float) ? ((const float *)address)[index] : ((const double *)address)[index];
}

GW_HOST_DEVICE bool gw_copy_reads(const gw_matrix_copy_job *job, uint64_t line, uint64_t i) {
  uint64_t number = job->first_line + line;
  return !job->is_lower || (job->has_rows ? i <= number : i >= number);
}

/* Gives the bits to write for those that were read, and adds them to `seen`. */
GW_HOST_DEVICE uint64_t gw_copy_element(const gw_matrix_copy_job *job, uint64_t line, uint64_t i,
                                        uint64_t bits, unsigned size, gw_matrix_summary *seen) {
  if (size < sizeof(float)) return bits;
  if (job->scale != 1) bits = gw_bits_of_real(gw_real_of_bits(bits, size) * job->scale, size);
  uint64_t magnitude = bits & (UINT64_MAX >> (65 - 8 * size));
  if (magnitude <= seen->largest && !seen->not_finite) return bits;
  if (magnitude > seen->largest) seen->largest = magnitude;
  if (magnitude >= gw_bits_of_real(INFINITY, size)) {
    uint64_t number = job->first_line + line;
    uint64_t place = ~(job->has_rows ? number << 32 | i : i << 32 | number);
    if (place > seen->not_finite) seen->not_finite = place;
  }
  return bits;
}

/* Gives the index in the source of the element that goes to `index`. */
GW_HOST_DEVICE uint64_t gw_reversal_source(const gw_reversal_job *job, uint64_t index) {
  uint64_t source = 0;
  for (unsigned axis = job->rank - 1; axis > 0; axis--) {
    source = (source + index % job->extents[axis]) * job->extents[axis - 1];
    index /= job->extents[axis];
  }
  return source + index;
}

/* What a pivot is measured against, relative to itself, so that a column's scale has no effect. */
typedef struct gw_pivot_terms {
  double squares;  /* of the elements above it */
  double products; /* in LU, the magnitudes of what was subtracted to give it */
} gw_pivot_terms;

/* Adds what row j gives to the terms of pivot k. */
GW_HOST_DEVICE void gw_add_pivot_terms(const gw_pivots_job *job, uint64_t k, uint64_t j,
                                       double reciprocal, unsigned size, gw_pivot_terms *sums) {
  double above = gw_real_at(job->factors, k * job->stride + j, size);
  sums->squares += (above * reciprocal) * (above * reciprocal);
  if (job->factorization == GW_LU)
    sums->products +=
        fabs(above * gw_real_at(job->factors, j * job->stride + k, size) * reciprocal);
}

/* In LU, a pivot may be short beside its column only because its row is small. So there the length
 * counts only if the pivot has also lost nearly all its digits. */
GW_HOST_DEVICE bool gw_is_rounding_error(const gw_pivots_job *job, gw_pivot_terms terms) {
  bool is_short = sqrt(terms.squares) * job->of_length >= 1;
  if (job->factorization == GW_QR) return is_short;
  return terms.products * job->of_products * (is_short ? 64 : 1) >= 1;
}

GW_HOST_DEVICE double gw_pivot(const gw_pivots_job *job, uint64_t k, unsigned size) {
  return gw_real_at(job->factors, k * job->stride + k, size);
}

/* Cholesky subtracts from the diagonal to get a pivot's square. For a column that repeats an
 * earlier one, rounding leaves up to 3.5 epsilon of it. A wider margin would refuse the float
 * covariances that are commonly made definite by adding 1e-6. */
GW_HOST_DEVICE bool gw_root_is_sound(const gw_pivots_job *job, uint64_t k, unsigned size) {
  double epsilon = size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  return gw_pivot(job, k, size) >
         sqrt(4 * epsilon) * sqrt(fabs(gw_real_at(job->diagonal, k, size)));
}

/* 0 for a good pivot. Otherwise 2 (count - k), plus 1 if it is NaN or infinite. A subnormal pivot
 * counts as zero, since the libraries multiply by its reciprocal. */
GW_HOST_DEVICE uint64_t gw_pivot_finding(const gw_pivots_job *job, uint64_t k, gw_pivot_terms terms,
                                         unsigned size) {
  double pivot = gw_pivot(job, k, size);
  if (!(fabs(pivot) <= DBL_MAX)) return 2 * (job->count - k) + 1;
  bool is_good = job->factorization == GW_CHOLESKY
                     ? gw_root_is_sound(job, k, size)
                     : fabs(pivot) >= (size == sizeof(float) ? FLT_MIN : DBL_MIN) &&
                           !gw_is_rounding_error(job, terms);
  return is_good ? 0 : 2 * (job->count - k);
}

GW_HOST_DEVICE bool gw_squares_are_in_range(float squares) {
  return squares > FLT_MIN / FLT_EPSILON && squares <= FLT_MAX;
}

/* Does the whole of a GW_MATRIX_QUOTIENT or a GW_MATRIX_ROOT. */
GW_HOST_DEVICE void gw_compute_scalar(const gw_matrix_job *job) {
  if (job->operation == GW_MATRIX_ROOT) {
    float *squares = (float *)job->root.squares;
    const uint16_t *norm = (const uint16_t *)job->root.bf16_norm;
    *squares = !norm || gw_squares_are_in_range(*squares)
                   ? sqrtf(*squares)
                   : (float)gw_real_of_bits((uint64_t)*norm << 16, sizeof(float));
    return;
  }
  const gw_quotient_job *own = &job->quotient;
  double numerator = own->numerator ? gw_real_at(own->numerator, 0, job->size) : 1;
  double denominator = own->denominator ? gw_real_at(own->denominator, 0, job->size) : 1;
  double value = denominator == 0 ? 0 : own->constant * (numerator / denominator);
  if (job->size == sizeof(float)) {
    *(float *)own->to = (float)value;
  } else {
    *(double *)own->to = value;
  }
}

#endif
