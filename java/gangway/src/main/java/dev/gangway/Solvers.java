package dev.gangway;

import dev.gangway.raw.NativeLibrary;

/**
 * Dense solvers in float and double on one device, through cuSOLVER or LAPACK. It is immutable and
 * needs no closing.
 *
 * <pre>{@code
 * double[][] a = {{2, 1}, {1, 3}};
 * double[] b = {3, 5};
 * device.solvers().solve(Matrix.ofRows(a), Matrix.vector(b));  // b is now {0.8, 1.4}
 * }</pre>
 *
 * <p>Each matrix may have either layout, and be on the device or in a Java array. A call works on
 * copies of its inputs, and writes its outputs only once it has the whole answer. So a failed call
 * changes nothing, and an output may share elements with an input, though not with another output.
 *
 * <p>A call goes to a stream by the {@linkplain DeviceStream usual rule} and waits for it, so it
 * cannot be recorded. An input with a NaN or an infinity gives an {@link IllegalArgumentException}.
 * An answer beyond the type's range, or an iteration that does not converge, gives an {@link
 * ArithmeticException}.
 */
public final class Solvers {
  /** The codes are those of src/jni/solvers.c. */
  private enum Kind {
    SOLVE(0),
    CHOLESKY(1),
    LEAST_SQUARES(2),
    EIGEN_SYMMETRIC(3),
    SVD(4);

    final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(Solvers.class, "solvers");

  private final Device device;

  Solvers(Device device) {
    NATIVES.bind();
    this.device = device;
  }

  /**
   * Replaces B with the X of {@code A X = B}, for a square A, which stays as it is.
   *
   * @throws SingularMatrixException if a column of A depends on those before it, to within rounding
   */
  public <T> void solve(Matrix<T> a, Matrix<T> b) {
    run(Kind.SOLVE, 1, a, b);
  }

  /**
   * Reads the lower triangle of a symmetric A, and writes the lower triangular L of {@code A = L
   * L'}, with zeros above the diagonal.
   *
   * @throws NotPositiveDefiniteException if there is no such L to the precision of the type
   */
  public <T> void cholesky(Matrix<T> a, Matrix<T> l) {
    run(Kind.CHOLESKY, 1, a, l);
  }

  /** The same, with L replacing A. */
  public void cholesky(Matrix<?> a) {
    run(Kind.CHOLESKY, 1, a, a);
  }

  /**
   * Writes the X that brings {@code A X} closest to B, column by column. If A has fewer rows than
   * columns, that is the shortest exact solution.
   *
   * @throws SingularMatrixException if a column of A, or a row of a wide A, depends on those before
   *     it, to within rounding
   */
  public <T> void leastSquares(Matrix<T> a, Matrix<T> b, Matrix<T> x) {
    run(Kind.LEAST_SQUARES, 2, a, b, x);
  }

  /** Reads the lower triangle of a symmetric A, and writes its eigenvalues in ascending order. */
  public <T> void eigenSymmetric(Matrix<T> a, Matrix<T> values) {
    run(Kind.EIGEN_SYMMETRIC, 1, a, values);
  }

  /** The same, and writes the matching eigenvectors as columns, of length 1 and at right angles. */
  public <T> void eigenSymmetric(Matrix<T> a, Matrix<T> values, Matrix<T> vectors) {
    run(Kind.EIGEN_SYMMETRIC, 1, a, values, vectors);
  }

  /** Writes the singular values of an m by n matrix, min(m, n) of them, in descending order. */
  public <T> void svd(Matrix<T> a, Matrix<T> values) {
    run(Kind.SVD, 1, a, values);
  }

  /**
   * The same, with the factors of {@code A = U diag(values) V'}. For k values, U is m by k, and
   * {@code vt}, which is V', is k by n.
   */
  public <T> void svd(Matrix<T> a, Matrix<T> u, Matrix<T> values, Matrix<T> vt) {
    run(Kind.SVD, 1, a, values, u, vt);
  }

  /** The operands after the first {@code inputCount} are outputs. */
  private void run(Kind kind, int inputCount, Matrix<?>... operands) {
    int count = operands.length;
    Matrix<?>[] outputsFirst = new Matrix<?>[count];
    for (int i = 0; i < count; i++) {
      outputsFirst[i] = operands[count - 1 - i];
    }
    MatrixCall call = new MatrixCall(device, count - inputCount, outputsFirst);
    long[][] words = new long[count][];
    Object[] arrays = new Object[count];
    for (int i = 0; i < count; i++) {
      words[i] = operands[i].words();
      arrays[i] = operands[i].storage.checkedArray();
      for (int earlier = inputCount; earlier < i; earlier++) {
        operands[i].storage.requireNoRowsOf(operands[earlier].storage, "two outputs share rows");
      }
    }
    call.queue(on -> run(kind.code, on, words, arrays));
  }

  private static native void run(int kind, long stream, long[][] words, Object[] arrays);
}
