package dev.gangway.bench;

import dev.gangway.DeviceArray;
import dev.gangway.Parallel;
import dev.gangway.Scope;
import dev.gangway.bench.Timing.Work;
import java.util.List;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One job as lambdas on any device, and in plain Java.
 *
 * @param size its size in words
 * @param ways to do it
 * @param ours where the lambda on Java arrays leaves its result
 * @param onDevice fetches that of the lambda on device arrays
 * @param theirs where plain Java leaves its own
 */
record LambdaCase(String size, Ways ways, Object ours, Supplier<?> onDevice, Object theirs) {
  /** The limit below which {@link #select} keeps a number. */
  static final float SELECTED = 1f / 3;

  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** A plain loop from one index up to another. */
  @FunctionalInterface
  private interface Loop {
    void run(int from, int to);
  }

  /** Four ways to do one job. */
  record Ways(Work onJavaArrays, Work onDeviceArrays, Work stream, Work byHand) {
    List<Work> all() {
      return List.of(onJavaArrays, onDeviceArrays, stream, byHand);
    }
  }

  @FunctionalInterface
  interface Maker {
    LambdaCase make(Scope scope, int size);
  }

  /** Fails unless the lambdas give Java's bits. It must come before any other run. */
  void check() throws Exception {
    for (Work work : List.of(ways.onJavaArrays, ways.onDeviceArrays, ways.byHand)) {
      work.run();
    }
    Keys.requireEqual(ours, theirs);
    Keys.requireEqual(onDevice.get(), theirs);
  }

  /** Gives each core one share of the indices, or several if the work for an index varies. */
  private static Work byHand(int count, int sharesOfCore, Loop loop) {
    long shares = (long) CORES * sharesOfCore;
    return () ->
        IntStream.range(0, (int) shares)
            .parallel()
            .forEach(
                share ->
                    loop.run(
                        (int) ((long) count * share / shares),
                        (int) (count * (share + 1L) / shares)));
  }

  private static IntStream indices(int count) {
    return IntStream.range(0, count).parallel();
  }

  private static String label(int count) {
    return String.format("%,d", count);
  }

  static LambdaCase saxpy(Scope scope, int n) {
    Parallel parallel = scope.device().parallel();
    float a = 0.3f;
    float[] x = LambdaJobs.uniform(n);
    float[] y = x.clone();
    float[] z = x.clone();
    DeviceArray<float[]> from = scope.upload(x);
    DeviceArray<float[]> to = scope.upload(x);
    Loop loop =
        (first, end) -> {
          for (int i = first; i < end; i++) {
            z[i] = a * x[i] + z[i];
          }
        };
    Ways ways =
        new Ways(
            () -> parallel.forEach(n, i -> y[i] = a * x[i] + y[i]),
            () -> parallel.forEach(n, i -> to.set(i, a * from.getFloat(i) + to.getFloat(i))),
            () -> indices(n).forEach(i -> z[i] = a * x[i] + z[i]),
            byHand(n, 1, loop));
    return new LambdaCase(label(n), ways, y, to::toArray, z);
  }

  /** The terms are multiples of 2^-24, so any order of additions gives the same double. */
  static LambdaCase sum(Scope scope, int n) {
    Parallel parallel = scope.device().parallel();
    float[] x = LambdaJobs.uniform(n);
    DeviceArray<float[]> from = scope.upload(x);
    double[][] sums = new double[3][1];
    DoubleAdder total = new DoubleAdder();
    Loop loop =
        (first, end) -> {
          double own = 0;
          for (int i = first; i < end; i++) {
            own += x[i];
          }
          total.add(own);
        };
    Work threaded = byHand(n, 1, loop);
    Ways ways =
        new Ways(
            () -> sums[0][0] = parallel.sum(n, i -> x[i]),
            () -> sums[1][0] = parallel.sum(n, i -> from.getFloat(i)),
            () -> sums[2][0] = indices(n).mapToDouble(i -> x[i]).reduce(0, Double::sum),
            () -> {
              threaded.run();
              sums[2][0] = total.sumThenReset();
            });
    return new LambdaCase(label(n), ways, sums[0], () -> sums[1], sums[2]);
  }

  /** Keeps the indices of a third of the elements. The stream also stands for the loop by hand. */
  static LambdaCase select(Scope scope, int n) {
    Parallel parallel = scope.device().parallel();
    float[] x = LambdaJobs.uniform(n);
    DeviceArray<float[]> from = scope.upload(x);
    DeviceArray<int[]> to = scope.allocate(int[].class, n);
    int[][] ours = new int[1][];
    int[][] theirs = new int[1][];
    long[] count = new long[1];
    Work stream = () -> theirs[0] = indices(n).filter(i -> x[i] < SELECTED).toArray();
    Ways ways =
        new Ways(
            () -> ours[0] = parallel.select(n, i -> x[i] < SELECTED),
            () -> count[0] = parallel.select(n, i -> from.getFloat(i) < SELECTED, to),
            stream,
            stream);
    return new LambdaCase(
        label(n), ways, ours, () -> new int[][] {to.slice(0, count[0]).toArray()}, theirs);
  }

  static LambdaCase blackScholes(Scope scope, int n) {
    Parallel parallel = scope.device().parallel();
    float[] x = LambdaJobs.uniform(n);
    float[] y = new float[n];
    float[] z = new float[n];
    DeviceArray<float[]> from = scope.upload(x);
    DeviceArray<float[]> to = scope.upload(y);
    Loop loop =
        (first, end) -> {
          for (int i = first; i < end; i++) {
            z[i] = LambdaJobs.blackScholes(x[i]);
          }
        };
    Ways ways =
        new Ways(
            () -> parallel.forEach(n, i -> y[i] = LambdaJobs.blackScholes(x[i])),
            () -> parallel.forEach(n, i -> to.set(i, LambdaJobs.blackScholes(from.getFloat(i)))),
            () -> indices(n).forEach(i -> z[i] = LambdaJobs.blackScholes(x[i])),
            byHand(n, 1, loop));
    return new LambdaCase(label(n), ways, y, to::toArray, z);
  }

  static LambdaCase nBody(Scope scope, int n) {
    Parallel parallel = scope.device().parallel();
    float[] bodies = LambdaJobs.uniform(4 * n);
    float[] y = new float[3 * n];
    float[] z = new float[3 * n];
    DeviceArray<float[]> from = scope.upload(bodies);
    DeviceArray<float[]> to = scope.upload(y);
    Loop loop =
        (first, end) -> {
          for (int i = first; i < end; i++) {
            LambdaJobs.nBody(i, n, bodies, z);
          }
        };
    Ways ways =
        new Ways(
            () -> parallel.forEach(n, i -> LambdaJobs.nBody(i, n, bodies, y)),
            () -> parallel.forEach(n, i -> LambdaJobs.nBody(i, n, from, to)),
            () -> indices(n).forEach(i -> LambdaJobs.nBody(i, n, bodies, z)),
            byHand(n, 1, loop));
    return new LambdaCase(label(n), ways, y, to::toArray, z);
  }

  static LambdaCase mandelbrot(Scope scope, int side) {
    Parallel parallel = scope.device().parallel();
    int[] y = new int[side * side];
    int[] z = new int[y.length];
    DeviceArray<int[]> to = scope.upload(y);
    Loop loop =
        (first, end) -> {
          for (int row = first; row < end; row++) {
            for (int column = 0; column < side; column++) {
              z[row * side + column] = LambdaJobs.mandelbrot(column, row, side);
            }
          }
        };
    Ways ways =
        new Ways(
            () ->
                parallel.forEach(
                    side,
                    side,
                    (column, row) ->
                        y[row * side + column] = LambdaJobs.mandelbrot(column, row, side)),
            () ->
                parallel.forEach(
                    side,
                    side,
                    (column, row) ->
                        to.set(
                            (long) row * side + column, LambdaJobs.mandelbrot(column, row, side))),
            () ->
                indices(z.length)
                    .forEach(i -> z[i] = LambdaJobs.mandelbrot(i % side, i / side, side)),
            byHand(side, 8, loop));
    return new LambdaCase(label(side) + "^2", ways, y, to::toArray, z);
  }

  static LambdaCase stencil(Scope scope, int side) {
    Parallel parallel = scope.device().parallel();
    float[] x = LambdaJobs.uniform(side * side);
    float[] y = x.clone();
    float[] z = y.clone();
    DeviceArray<float[]> from = scope.upload(x);
    DeviceArray<float[]> to = scope.upload(y);
    Loop loop =
        (first, end) -> {
          for (int row = first; row < end; row++) {
            for (int column = 0; column < side; column++) {
              LambdaJobs.stencil(column, row, side, x, z);
            }
          }
        };
    Ways ways =
        new Ways(
            () ->
                parallel.forEach(
                    side, side, (column, row) -> LambdaJobs.stencil(column, row, side, x, y)),
            () ->
                parallel.forEach(
                    side, side, (column, row) -> LambdaJobs.stencil(column, row, side, from, to)),
            () ->
                indices(z.length).forEach(i -> LambdaJobs.stencil(i % side, i / side, side, x, z)),
            byHand(side, 1, loop));
    return new LambdaCase(label(side) + "^2", ways, y, to::toArray, z);
  }
}
