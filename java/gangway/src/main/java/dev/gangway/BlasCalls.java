package dev.gangway;

import dev.gangway.raw.NativeLibrary;

/** The calls of gangway/blas.h. A matrix crosses as its {@link Matrix#words}. */
final class BlasCalls {
  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(BlasCalls.class, "blas");

  private BlasCalls() {}

  static void bind() {
    NATIVES.bind();
  }

  static native double dot(long stream, int math, long[] x, long[] y);

  static native double nrm2(long stream, int math, long[] x);

  static native void axpy(long stream, int math, double alpha, long[] x, long[] y);

  static native void scal(long stream, int math, double alpha, long[] x);

  static native void dotOnDevice(long stream, int math, long[] x, long[] y, long[] result);

  static native void nrm2OnDevice(long stream, int math, long[] x, long[] result);

  static native void axpyBy(
      long stream,
      int math,
      double constant,
      long[] numerator,
      long[] denominator,
      long[] x,
      long[] y);

  static native void scalBy(
      long stream, int math, double constant, long[] numerator, long[] denominator, long[] x);

  static native void copy(
      long stream, long[] to, Object arrayOfTo, long[] from, Object arrayOfFrom);

  static native void trsm(
      long stream, int math, boolean isUpper, boolean isUnit, long[] a, long[] b);

  static native void gemm(
      long stream,
      int math,
      double alpha,
      long[] a,
      Object arrayOfA,
      long[] b,
      Object arrayOfB,
      double beta,
      long[] c,
      Object arrayOfC);

  static void convert(boolean narrows, Half format, float[] floats, short[] halves) {
    bind();
    convert(narrows, format.code, floats, halves);
  }

  private static native void convert(boolean narrows, int type, float[] floats, short[] halves);
}
