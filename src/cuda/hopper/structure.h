/* How triangular, symmetric and complex products become real ones. Also compiled as CUDA.
 *
 * An element of a complex A becomes a 2 x 2 square of floats, and one of B or C a column of two. */
#ifndef GW_CUDA_HOPPER_STRUCTURE_H
#define GW_CUDA_HOPPER_STRUCTURE_H

#include "backend/host_device.h"
#include "cuda/hopper/calls.h"

GW_HOST_DEVICE bool gw_is_in_half(gw_half half, int64_t row, int64_t column) {
  return half == GW_BOTH_HALVES || (half == GW_LOWER_HALF ? column <= row : column >= row);
}

typedef struct gw_depths {
  int first, end;
} gw_depths;

/* The range of k that lies inside the triangular operand, for one element of C. */
GW_HOST_DEVICE gw_depths gw_depths_at(gw_halves halves, int depth, int row, int column) {
  int line = halves.diagonal + (halves.of_a ? row >> halves.is_complex : column);
  gw_half half = halves.of_a ? halves.of_a : halves.of_b;
  int end = (line + 1) << halves.is_complex;
  gw_depths range = {half == GW_UPPER_HALF ? line << halves.is_complex : 0,
                     half == GW_LOWER_HALF && end < depth ? end : depth};
  return range;
}

/* The same for a square of C: what any of its elements needs, or what all of them do. */
GW_HOST_DEVICE gw_depths gw_depths_of_square(gw_halves halves, int depth, int a_band, int b_band,
                                             bool is_shared) {
  enum { LAST = GW_BLOCK_LINES - 1 };
  int row = a_band * GW_BLOCK_LINES;
  int column = b_band * GW_BLOCK_LINES;
  gw_depths start = gw_depths_at(halves, depth, row, column);
  gw_depths end = gw_depths_at(halves, depth, row + LAST, column + LAST);
  gw_depths any = {start.first, end.end};
  gw_depths all = {end.first < start.end ? end.first : start.end, start.end};
  return is_shared ? all : any;
}

/* To share a triangle of squares evenly, its right half is turned round and set into the gap above
 * its left half. That makes a rectangle of this many rows and columns, for C's bands of columns. */
GW_HOST_DEVICE int gw_folded_rows(gw_halves halves, int bands) {
  return (bands + 1) << halves.is_complex;
}

GW_HOST_DEVICE int gw_folded_columns(int bands) {
  return (bands + 1) / 2;
}

/* Turns a place in that rectangle into a square. False for a place that stands for none. */
GW_HOST_DEVICE bool gw_unfold(gw_halves halves, int a_bands, int b_bands, int *a_band,
                              int *b_band) {
  int row = *a_band >> halves.is_complex;
  int column = *b_band;
  bool is_turned = row <= column;
  int far = is_turned ? b_bands - 1 - row : row - 1;
  int near = is_turned ? b_bands - 1 - column : column;
  bool is_lower = halves.of_c == GW_LOWER_HALF;
  *a_band = (is_lower ? far : near) << halves.is_complex | (*a_band & halves.is_complex);
  *b_band = is_lower ? near : far;
  return *a_band < a_bands && !(is_turned && near == column);
}

typedef struct gw_complex {
  float real, imaginary;
} gw_complex;

GW_HOST_DEVICE gw_complex gw_element_of(const gw_operand_view *view, int64_t line, int64_t k) {
  gw_complex value = {0, 0};
  bool is_stored = gw_is_in_half(view->stored, line, k);
  bool is_triangular = view->structure >= GW_TRIANGULAR;
  if (line == k && view->structure == GW_UNIT_TRIANGULAR) {
    value.real = 1;
  } else if (is_stored || !is_triangular) {
    int64_t index = is_stored ? line * view->line_stride + k * view->depth_stride
                              : k * view->line_stride + line * view->depth_stride;
    const float *at = view->values + (index << view->is_complex);
    bool is_hermitian = view->structure == GW_HERMITIAN;
    value.real = at[0];
    if (view->is_complex && !(is_hermitian && line == k))
      value.imaginary = view->is_conjugate != (is_hermitian && !is_stored) ? -at[1] : at[1];
  }
  return value;
}

/* Does an expansion's work for one element. */
GW_HOST_DEVICE void gw_expand(const gw_expansion *job, int64_t line, int64_t k) {
  gw_complex value = gw_element_of(&job->from, job->first_line + line, job->first_k + k);
  bool is_complex = job->from.is_complex;
  bool is_square = is_complex && job->is_a;
  float *to =
      job->to + (line << is_square) * job->line_stride + (k << is_complex) * job->depth_stride;
  to[0] = value.real;
  if (is_complex) to[job->depth_stride] = is_square ? -value.imaginary : value.imaginary;
  if (!is_square) return;
  to[job->line_stride] = value.imaginary;
  to[job->line_stride + job->depth_stride] = value.real;
}

GW_HOST_DEVICE gw_complex gw_value_of_factor(const gw_complex_factor *factor) {
  gw_complex value = {factor->real.value, factor->imaginary.value};
  if (factor->real.on_device) value.real = *factor->real.on_device;
  if (factor->imaginary.on_device) value.imaginary = *factor->imaginary.on_device;
  if (factor->is_conjugate) value.imaginary = -value.imaginary;
  return value;
}

/* A part of the factor that is zero hides what it multiplies, even a NaN. */
GW_HOST_DEVICE void gw_add_scaled(gw_complex *sum, gw_complex factor, const float *parts,
                                  bool has_imaginary) {
  if (factor.real == 0 && factor.imaginary == 0) return;
  float real = parts[0];
  float imaginary = has_imaginary ? parts[1] : 0;
  if (factor.real != 0) {
    sum->real += factor.real * real;
    sum->imaginary += factor.real * imaginary;
  }
  if (factor.imaginary != 0) {
    sum->real -= factor.imaginary * imaginary;
    sum->imaginary += factor.imaginary * real;
  }
}

/* Does a blend's work for one element. */
GW_HOST_DEVICE void gw_blend(const gw_blending *job, int64_t row, int64_t column) {
  if (!gw_is_in_half(job->half, row, column)) return;
  float *c = job->c + ((row + column * job->c_stride) << job->is_complex);
  bool has_imaginary = job->is_complex && !(job->has_real_diagonal && row == column);
  gw_complex sum = {0, 0};
  gw_add_scaled(&sum, gw_value_of_factor(&job->beta), c, has_imaginary);
  gw_add_scaled(&sum, gw_value_of_factor(&job->alpha),
                job->sums + ((row + column * job->rows) << job->is_complex), job->is_complex);
  c[0] = sum.real;
  if (job->is_complex) c[1] = has_imaginary ? sum.imaginary : 0;
}

#endif
