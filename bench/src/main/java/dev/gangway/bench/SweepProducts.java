package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.CUBLAS;
import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.CCalls.Library.OPENBLAS;

import dev.gangway.Blas;
import dev.gangway.Matrix;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The sweep's one-call products of matrices on the host. */
final class SweepProducts {
  private static final String OPERATION = "product on the host";

  /** A is m by k and B is k by n. Each is row-major. */
  record Shape(boolean isDouble, int m, int n, int k) {
    int elementBytes() {
      return isDouble ? Double.BYTES : Float.BYTES;
    }

    ByteBuffer filled(int elements) {
      ByteBuffer memory = CCalls.memory(elements * elementBytes());
      for (int i = 0; i < elements; i++) {
        memory = isDouble ? memory.putDouble(valueAt(i)) : memory.putFloat(valueAt(i));
      }
      return memory.rewind();
    }

    Object array(int elements) {
      if (isDouble) {
        double[] values = new double[elements];
        filled(elements).asDoubleBuffer().get(values);
        return values;
      }
      float[] values = new float[elements];
      filled(elements).asFloatBuffer().get(values);
      return values;
    }

    /** The first is 1. */
    private static float valueAt(int index) {
      return 1 - ((index * 0x9e3779b1) >>> 8) * 0x1p-24f;
    }

    @Override
    public String toString() {
      return (isDouble ? "double, " : "float, ") + m + " x " + k + " x " + n;
    }
  }

  private final Sweep sweep;
  private final ComputeRig rig;
  private final Cell handle;

  private SweepProducts(Sweep sweep, ComputeRig rig) throws Exception {
    this.sweep = sweep;
    this.rig = rig;
    rig.device.blas().multiply(new float[1], new float[1], 1, 1, 1); // finds the vendor's library
    handle = SweepBlas.newStockHandle(rig, 0);
  }

  static void run(Sweep sweep) throws Exception {
    if (sweep.pass() == Sweep.Pass.FIRST_CALL) {
      return; // see SweepFirstCalls
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      SweepProducts rows = new SweepProducts(sweep, rig);
      Shape middling = new Shape(false, 203, 211, 197);
      rows.flat(middling, true);
      rows.onThreads(new Shape(false, 101, 97, 103));
      if (sweep.isFull()) {
        int large = rig.device.isGpu() ? 3001 : 1003;
        rows.flat(new Shape(false, 7, 5, 9), true);
        rows.flat(new Shape(false, large, large + 2, large - 2), true);
        rows.flat(new Shape(true, 61, 67, 59), false);
        rows.flat(new Shape(true, 701, 703, 699), false);
        rows.flat(new Shape(false, 2003, 1, 2001), false);
        rows.flat(new Shape(true, 100_003, 5, 19), false);
        rows.flat(new Shape(false, 11, 13, 200_003), false);
        rows.ofRows(new Shape(true, 203, 211, 197));
      }
    }
  }

  private Work ours(Shape s) {
    Blas blas = rig.device.blas();
    Object a = s.array(s.m * s.k);
    Object b = s.array(s.k * s.n);
    Object c = s.array(s.m * s.n);
    return () ->
        blas.gemm(
            Matrix.rowMajor(a, s.m, s.k),
            Matrix.rowMajor(b, s.k, s.n),
            Matrix.rowMajor(c, s.m, s.n));
  }

  private void flat(Shape s, boolean grows) throws Exception {
    Work stock = rig.stock(stock(rig, handle, s), 1);
    double size = grows ? (double) s.m * s.n * s.k : 0;
    String peer = SweepBlas.peer(rig);
    sweep.row(OPERATION, "dev.gangway", s.toString()).grows(size).compare(ours(s), peer, stock);
    CCalls inC =
        GANGWAY.call(
            "gemm_on_host",
            rig.streamInC,
            s.isDouble ? 1 : 0,
            s.m,
            s.n,
            s.k,
            s.filled(s.m * s.k),
            s.filled(s.k * s.n),
            s.filled(s.m * s.n));
    sweep.row(OPERATION, "gangway.h", s.toString()).grows(size).compare(inC, peer, stock);
  }

  /** The stock way is spared putting the rows together. */
  private void ofRows(Shape s) throws Exception {
    Blas blas = rig.device.blas();
    double[][] a = new double[s.m][];
    double[][] b = new double[s.k][];
    double[][] c = new double[s.m][s.n];
    Arrays.setAll(a, i -> s.array(s.k));
    Arrays.setAll(b, i -> s.array(s.n));
    sweep
        .row(OPERATION, "dev.gangway", s + ", arrays of rows")
        .compare(
            () -> blas.gemm(Matrix.ofRows(a), Matrix.ofRows(b), Matrix.ofRows(c)),
            SweepBlas.peer(rig),
            rig.stock(stock(rig, handle, s), 1));
  }

  /** All use the default stream, as a program that knows nothing of streams does. */
  private void onThreads(Shape s) throws Exception {
    List<Work> theirs = new ArrayList<>();
    for (int i = 0; i < Sweep.THREADS; i++) {
      theirs.add(rig.stock(stock(rig, SweepBlas.newStockHandle(rig, 0), s), 1));
    }
    sweep
        .row(OPERATION, "dev.gangway", s + ", 16 threads")
        .compareOnThreads(i -> ours(s), SweepBlas.peer(rig), theirs::get);
  }

  /** On a GPU it copies pageable memory, to and from device memory that it keeps. */
  static CCalls stock(ComputeRig rig, Cell handle, Shape s) {
    ByteBuffer a = s.filled(s.m * s.k);
    ByteBuffer b = s.filled(s.k * s.n);
    ByteBuffer c = s.filled(s.m * s.n);
    ByteBuffer one = s.filled(1);
    ByteBuffer zero = CCalls.memory(Double.BYTES);
    if (!rig.device.isGpu()) {
      ByteBuffer m = CCalls.words(List.of(s.m));
      ByteBuffer n = CCalls.words(List.of(s.n));
      ByteBuffer k = CCalls.words(List.of(s.k));
      String name = s.isDouble ? "dgemm_" : "sgemm_";
      return OPENBLAS.call(name, "N", "N", n, m, k, one, b, n, a, k, zero, c, n);
    }
    long[] rooms =
        List.of(a, b, c).stream()
            .mapToLong(host -> rig.scope.allocate(byte[].class, host.capacity()).address())
            .toArray();
    String name = s.isDouble ? "cublasDgemm_v2" : "cublasSgemm_v2";
    return DRIVER
        .call("cuMemcpyHtoD_v2", rooms[0], a, a.capacity())
        .then(DRIVER, "cuMemcpyHtoD_v2", rooms[1], b, b.capacity())
        .then(
            CUBLAS, name, handle, 0, 0, s.n, s.m, s.k, one, rooms[1], s.n, rooms[0], s.k, zero,
            rooms[2], s.n)
        .then(DRIVER, "cuMemcpyDtoH_v2", c, rooms[2], c.capacity());
  }
}
