package jcuda.jcublas;

import static java.util.Objects.requireNonNull;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;

import dev.gangway.jcuda.Allocations;
import dev.gangway.jcuda.Contexts;
import dev.gangway.jcuda.Native;
import dev.gangway.jcuda.Status;
import dev.gangway.jcuda.StreamCalls;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.runtime.cudaStream_t;

/**
 * cuBLAS's legacy API. A routine returns no status: {@link #cublasGetError} has it, unless
 * exceptions are enabled. A range beyond an array or an allocation always throws.
 */
public class JCublas {
  // The build appends the routines of src/blas/routines.txt, and the transfers.

  private static final Status STATUS = new Status(cublasStatus::stringFor);
  private static final AtomicInteger ROUTINE_STATUS = new AtomicInteger();
  private static final AtomicInteger MEMORY_STATUS = new AtomicInteger();
  private static volatile boolean throwsExceptions;
  private static volatile long kernelStream;

  private JCublas() {}

  private static Call call(int routine) {
    return new Call(new Settings(Contexts.runtime(), kernelStream), routine);
  }

  /** Without exceptions a failure stays until it is read, whatever succeeds after it. */
  private static Call run(Call call) {
    int status = call.run();
    if (status != ROUTINE_STATUS.get() && (status != CUBLAS_STATUS_SUCCESS || throwsExceptions)) {
      ROUTINE_STATUS.set(status);
    }
    STATUS.check(status);
    return call;
  }

  private static int noteMemoryStatus(int status) {
    MEMORY_STATUS.set(status);
    return STATUS.check(status);
  }

  /** Loads the native library, which the first call would otherwise do. */
  public static void initialize() {
    Native.bind();
  }

  /** From {@code LOG_WARNING} up, the reason for each failure is printed. */
  public static void setLogLevel(LogLevel logLevel) {
    STATUS.setLogLevel(logLevel);
  }

  /** Makes a failure throw a {@link jcuda.CudaException}. */
  public static void setExceptionsEnabled(boolean enabled) {
    throwsExceptions = enabled;
    STATUS.setExceptionsEnabled(enabled);
  }

  /** Starts BLAS on the current device, which the first routine would otherwise do. */
  public static int cublasInit() {
    return STATUS.check(Native.startBlas(Contexts.runtime()));
  }

  /** Goes back to the default stream. Allocations stay. */
  public static int cublasShutdown() {
    kernelStream = 0;
    return CUBLAS_STATUS_SUCCESS;
  }

  /** Returns and clears a routine's failure, or else the latest allocation's or free's status. */
  public static int cublasGetError() {
    int status = ROUTINE_STATUS.getAndSet(CUBLAS_STATUS_SUCCESS);
    return status != CUBLAS_STATUS_SUCCESS || throwsExceptions
        ? status
        : MEMORY_STATUS.getAndSet(CUBLAS_STATUS_SUCCESS);
  }

  /** Allocates ordinary device memory. */
  public static int cublasAlloc(int n, int elemSize, Pointer ptr) {
    requireNonNull(ptr, "ptr");
    if (n <= 0 || elemSize <= 0) {
      return noteMemoryStatus(
          Status.refuse(CUBLAS_STATUS_INVALID_VALUE, "n and elemSize must be positive"));
    }
    long bytes = (long) n * elemSize;
    return noteMemoryStatus(
        Transfer.statusOf(
            Allocations.allocate(Contexts.runtime(), ptr, bytes, Allocations.DEVICE)));
  }

  /** Waits for the device, and frees the memory. */
  public static int cublasFree(Pointer ptr) {
    return noteMemoryStatus(Transfer.statusOf(Allocations.free(Contexts.runtime(), ptr, false)));
  }

  /** Sets the stream of later routines, on all threads. */
  public static int cublasSetKernelStream(cudaStream_t stream) {
    kernelStream = StreamCalls.value(stream);
    return CUBLAS_STATUS_SUCCESS;
  }

  /** Prints floats that are on the device. */
  public static void printVector(int n, Pointer x) {
    print(1, n, x);
  }

  /** Prints a matrix of floats that is on the device, and then an empty line. */
  public static void printMatrix(int cols, Pointer A, int lda) {
    print(lda, cols, A);
    System.out.println();
  }

  private static void print(int rows, int columns, Pointer matrix) {
    int count = Math.multiplyExact(Math.max(rows, 0), Math.max(columns, 0));
    // The last element goes first, so that a size beyond the matrix takes none of the heap.
    Pointer last = requireNonNull(matrix, "the source").withByteOffset((count - 1L) * Sizeof.FLOAT);
    if (count > 0 && cublasGetVector(1, Sizeof.FLOAT, last, 1, Pointer.to(new float[1]), 1) != 0) {
      return;
    }
    float[] values = new float[count];
    if (cublasGetMatrix(rows, columns, Sizeof.FLOAT, matrix, rows, Pointer.to(values), rows) != 0) {
      return;
    }
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        System.out.printf(Locale.ROOT, "%2.1f  ", values[column * rows + row]);
      }
      System.out.println();
    }
  }

  private static int move(Transfer transfer, ComplexArray host, Pointer device, int step) {
    return STATUS.check(host.move(transfer, device, step));
  }

  /** Copies a vector of objects to the device. */
  public static int cublasSetVector(
      int n, cuComplex[] x, int offsetx, int incx, Pointer y, int incy) {
    return move(Transfer.SET, new ComplexArray(x, offsetx, 1, n, incx), y, incy);
  }

  /** Copies a vector from the device into the objects that the array holds. */
  public static int cublasGetVector(
      int n, Pointer x, int incx, cuComplex[] y, int offsety, int incy) {
    return move(Transfer.GET, new ComplexArray(y, offsety, 1, n, incy), x, incx);
  }

  /** Copies a matrix of objects to the device. */
  public static int cublasSetMatrix(
      int rows, int cols, cuComplex[] A, int offsetA, int lda, Pointer B, int ldb) {
    return move(Transfer.SET, new ComplexArray(A, offsetA, rows, cols, lda), B, ldb);
  }

  /** Copies a matrix from the device into the objects that the array holds. */
  public static int cublasGetMatrix(
      int rows, int cols, Pointer A, int lda, cuComplex[] B, int offsetB, int ldb) {
    return move(Transfer.GET, new ComplexArray(B, offsetB, rows, cols, ldb), A, lda);
  }

  /** Copies a vector of objects to the device. */
  public static int cublasSetVector(
      int n, cuDoubleComplex[] x, int offsetx, int incx, Pointer y, int incy) {
    return move(Transfer.SET, new ComplexArray(x, offsetx, 1, n, incx), y, incy);
  }

  /** Copies a vector from the device into the objects that the array holds. */
  public static int cublasGetVector(
      int n, Pointer x, int incx, cuDoubleComplex[] y, int offsety, int incy) {
    return move(Transfer.GET, new ComplexArray(y, offsety, 1, n, incy), x, incx);
  }

  /** Copies a matrix of objects to the device. */
  public static int cublasSetMatrix(
      int rows, int cols, cuDoubleComplex[] A, int offsetA, int lda, Pointer B, int ldb) {
    return move(Transfer.SET, new ComplexArray(A, offsetA, rows, cols, lda), B, ldb);
  }

  /** Copies a matrix from the device into the objects that the array holds. */
  public static int cublasGetMatrix(
      int rows, int cols, Pointer A, int lda, cuDoubleComplex[] B, int offsetB, int ldb) {
    return move(Transfer.GET, new ComplexArray(B, offsetB, rows, cols, ldb), A, lda);
  }

  private static void rotm(
      int routine, int n, Pointer x, int incx, Pointer y, int incy, Pointer param, int size) {
    run(
        call(routine)
            .integer(n)
            .array(x, "x")
            .integer(incx)
            .array(y, "y")
            .integer(incy)
            .input(param, "param", 5 * size));
  }

  /** Applies a modified Givens rotation. */
  public static void cublasSrotm(int n, Pointer x, int incx, Pointer y, int incy, float[] param) {
    rotm(srotm, n, x, incx, y, incy, Pointer.to(param), Sizeof.FLOAT);
  }

  /** Applies a modified Givens rotation. */
  public static void cublasDrotm(int n, Pointer x, int incx, Pointer y, int incy, double[] param) {
    rotm(drotm, n, x, incx, y, incy, Pointer.to(param), Sizeof.DOUBLE);
  }

  private static Call rotmg(int routine, Pointer d1, Pointer d2, Pointer x1, int size) {
    return call(routine).output(d1, "d1", size).output(d2, "d2", size).output(x1, "x1", size);
  }

  /** Finds a modified Givens rotation. */
  public static void cublasSrotmg(float[] d1, float[] d2, float[] x1, float y1, float[] param) {
    Call call = rotmg(srotmg, Pointer.to(d1), Pointer.to(d2), Pointer.to(x1), Sizeof.FLOAT);
    run(call.value(y1).output(Pointer.to(param), "param", 5 * Sizeof.FLOAT));
  }

  /** Finds a modified Givens rotation. */
  public static void cublasDrotmg(
      double[] d1, double[] d2, double[] x1, double y1, double[] param) {
    Call call = rotmg(drotmg, Pointer.to(d1), Pointer.to(d2), Pointer.to(x1), Sizeof.DOUBLE);
    run(call.value(y1).output(Pointer.to(param), "param", 5 * Sizeof.DOUBLE));
  }

  private static void rotg(
      int routine, Pointer a, Pointer b, Pointer c, Pointer s, int size, int realSize) {
    run(
        call(routine)
            .output(a, "a", size)
            .output(b, "b", size)
            .output(c, "c", realSize)
            .output(s, "s", size));
  }

  /** Finds a Givens rotation; all four are on the host. */
  public static void cublasSrotg(Pointer a, Pointer b, Pointer c, Pointer s) {
    rotg(srotg, a, b, c, s, Sizeof.FLOAT, Sizeof.FLOAT);
  }

  /** Finds a Givens rotation; all four are on the host. */
  public static void cublasDrotg(Pointer a, Pointer b, Pointer c, Pointer s) {
    rotg(drotg, a, b, c, s, Sizeof.DOUBLE, Sizeof.DOUBLE);
  }

  /** Finds a Givens rotation; all four are on the host. */
  public static void cublasCrotg(Pointer a, cuComplex b, Pointer c, Pointer s) {
    rotg(crotg, a, Pointer.to(new float[] {b.x, b.y}), c, s, 2 * Sizeof.FLOAT, Sizeof.FLOAT);
  }

  /** Finds a Givens rotation; all four are on the host. */
  public static void cublasZrotg(Pointer a, cuDoubleComplex b, Pointer c, Pointer s) {
    rotg(zrotg, a, Pointer.to(new double[] {b.x, b.y}), c, s, 2 * Sizeof.DOUBLE, Sizeof.DOUBLE);
  }

  private static Call beginTrmm(
      int routine, char side, char uplo, char trans, char diag, int m, int n) {
    return call(routine)
        .letter(side, "LR")
        .letter(uplo, "LU")
        .letter(trans, "NTC")
        .letter(diag, "NU")
        .integer(m)
        .integer(n);
  }

  private static void finishTrmm(Call call, Pointer A, int lda, Pointer B, int ldb) {
    run(call.array(A, "A").integer(lda).array(B, "B").integer(ldb).array(B, "B").integer(ldb));
  }

  /** Multiplies B, in place, by a triangular matrix. */
  public static void cublasStrmm(
      char side,
      char uplo,
      char trans,
      char diag,
      int m,
      int n,
      float alpha,
      Pointer A,
      int lda,
      Pointer B,
      int ldb) {
    finishTrmm(beginTrmm(strmm, side, uplo, trans, diag, m, n).value(alpha), A, lda, B, ldb);
  }

  /** Multiplies B, in place, by a triangular matrix. */
  public static void cublasDtrmm(
      char side,
      char uplo,
      char trans,
      char diag,
      int m,
      int n,
      double alpha,
      Pointer A,
      int lda,
      Pointer B,
      int ldb) {
    finishTrmm(beginTrmm(dtrmm, side, uplo, trans, diag, m, n).value(alpha), A, lda, B, ldb);
  }

  /** Multiplies B, in place, by a triangular matrix. */
  public static void cublasCtrmm(
      char side,
      char uplo,
      char trans,
      char diag,
      int m,
      int n,
      cuComplex alpha,
      Pointer A,
      int lda,
      Pointer B,
      int ldb) {
    finishTrmm(beginTrmm(ctrmm, side, uplo, trans, diag, m, n).value(alpha), A, lda, B, ldb);
  }

  /** Multiplies B, in place, by a triangular matrix. */
  public static void cublasZtrmm(
      char side,
      char uplo,
      char trans,
      char diag,
      int m,
      int n,
      cuDoubleComplex alpha,
      Pointer A,
      int lda,
      Pointer B,
      int ldb) {
    finishTrmm(beginTrmm(ztrmm, side, uplo, trans, diag, m, n).value(alpha), A, lda, B, ldb);
  }
}
