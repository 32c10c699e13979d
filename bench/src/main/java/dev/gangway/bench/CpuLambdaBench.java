package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Parallel;
import dev.gangway.Scope;
import dev.gangway.bench.LambdaBench.Job;
import dev.gangway.bench.Timing.Work;
import java.util.List;

/** Lambdas on the CPU device, beside a parallel stream and a loop that is threaded by hand. */
final class CpuLambdaBench {
  private static final long WARMING_NANOS = 250_000_000;

  private CpuLambdaBench() {}

  static List<Job> jobs() {
    return List.of(
        job("saxpy", LambdaCase::saxpy, 10_000, 100_000, 1_000_000, 100_000_000),
        job("sum", LambdaCase::sum, 10_000, 100_000, 1_000_000, 100_000_000),
        job("Black-Scholes", LambdaCase::blackScholes, 10_000, 1_000_000),
        job("n-body", LambdaCase::nBody, 4096),
        job("Mandelbrot", LambdaCase::mandelbrot, 100, 700),
        job("stencil", LambdaCase::stencil, 100, 3000));
  }

  /**
   * Does what a larger program would have done before. It runs 20 other lambdas, on arrays of
   * several types, and reads and writes single elements between them.
   */
  static void useOtherLambdas(Device cpu) {
    int n = 50_000;
    Parallel parallel = cpu.parallel();
    int[] k = new int[n];
    double[] d = new double[n];
    try (Scope scope = cpu.newScope()) {
      DeviceArray<float[]> floats = scope.allocate(float[].class, n);
      DeviceArray<double[]> doubles = scope.allocate(double[].class, n);
      DeviceArray<int[]> ints = scope.allocate(int[].class, n);
      DeviceArray<long[]> longs = scope.allocate(long[].class, n);
      for (int round = 0; round < 20; round++) {
        parallel.forEach(n, i -> k[i] = i);
        parallel.forEach(n, i -> k[i] ^= k[i] >>> 3);
        parallel.forEach(n, i -> k[i] %= 1000);
        parallel.forEach(n, i -> d[i] = k[i]);
        parallel.forEach(n, i -> d[i] = Math.sqrt(d[i]));
        parallel.forEach((long) n, i -> d[(int) i] += 1);
        parallel.forEach(n, i -> floats.set(i, (float) d[i]));
        parallel.forEach(n, i -> doubles.set(i, floats.getFloat(i)));
        parallel.forEach(n, i -> ints.set(i, k[i]));
        parallel.forEach((long) n, i -> longs.set(i, ints.getInt(i) + i));
        parallel.forEach(n / 100, 100, (column, row) -> k[column * 100 + row] += row);
        parallel.forEach(100, n / 100, (column, row) -> k[row * 100 + column] -= row);
        parallel.forEach(100, n / 100, (column, row) -> d[row * 100 + column] *= 0.5);
        double total = parallel.sum(n, i -> d[i]) + parallel.sum(n, i -> d[i] * d[i]);
        total += parallel.sum(n, i -> doubles.getDouble(i));
        total += parallel.reduce(n, 0, i -> d[i], Math::max);
        long count = parallel.sumLong(n, i -> longs.getLong(i)) + parallel.count(n, i -> k[i] > 9);
        count += parallel.select(n, i -> k[i] == 5).length;
        floats.set(round, total + floats.getFloat(0) + doubles.getDouble(0));
        longs.set(round, count + ints.getInt(0));
      }
    }
  }

  private static Job job(String name, LambdaCase.Maker maker, int... sizes) {
    return new Job(
        name,
        scope -> {
          for (int size : sizes) {
            try (Scope own = scope.newScope()) {
              compare(name, maker.make(own, size), size == sizes[0]);
            }
          }
        });
  }

  private static void compare(String name, LambdaCase job, boolean isFirst) throws Exception {
    job.check();
    double[] times = new double[4];
    for (int way = 0; way < times.length; way++) {
      Work work = job.ways().all().get(way);
      Timing.letThreadsSleep();
      Timing.runFor(isFirst ? WARMING_NANOS : 0, work);
      times[way] = Timing.briefMedian(Timing.NOTHING, work);
    }
    String what = "CPU " + name + ", " + job.size();
    Table.compare(what, times[0], "a parallel stream", times[2], 1);
    Table.within(what, times[0], "threaded by hand", times[3], 1.3);
    Table.within(what + ", DeviceArrays", times[1], "threaded by hand", times[3], 2);
  }
}
