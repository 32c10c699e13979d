package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCase.VERY_LARGE;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.raw.ElementType.FLOAT;

import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.Scope;
import dev.gangway.bench.LambdaCase.Ways;
import dev.gangway.bench.LambdaJobs.Kernels;
import dev.gangway.bench.Timing.Work;
import java.util.List;

/**
 * The sweep's lambdas, on Java arrays and on device arrays. The stock way is a threaded Java loop
 * on the CPU. On a GPU it is CUDA C or CUB, with stock copies for Java arrays.
 */
final class SweepLambdas {
  private static final long WARMING_NANOS = 40_000_000;

  private enum Job {
    SAXPY("saxpy", LambdaCase::saxpy),
    BLACK_SCHOLES("Black-Scholes", LambdaCase::blackScholes),
    STENCIL("stencil", (scope, n) -> LambdaCase.stencil(scope, sideOf(n))),
    SUM("sum", LambdaCase::sum),
    SELECT("select", LambdaCase::select);

    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // it has no state
    final LambdaCase.Maker maker;

    Job(String title, LambdaCase.Maker maker) {
      this.title = title;
      this.maker = maker;
    }
  }

  private record Peer(String name, Work onJavaArrays, Work onDeviceArrays) {}

  private SweepLambdas() {}

  static void run(Sweep sweep) throws Exception {
    if (sweep.pass() == Sweep.Pass.FIRST_CALL) {
      return; // the suite "lambdas" times that, beside NVRTC
    }
    boolean isGpu = sweep.device().isGpu();
    int[] sizes = isGpu ? new int[] {TINY, LARGE, VERY_LARGE} : new int[] {TINY, 1_100_009};
    for (SweepCase size : SweepCase.sizes(sweep, FLOAT, sizes)) {
      try (Scope scope = sweep.device().newScope()) {
        OnGpu stock = isGpu ? new OnGpu(sweep, scope, size.count()) : null;
        for (Job job : Job.values()) {
          compare(sweep, job, size, stock);
        }
      }
    }
  }

  private static int sideOf(int count) {
    return (int) Math.sqrt(count);
  }

  private static void compare(Sweep sweep, Job job, SweepCase size, OnGpu stock) throws Exception {
    Sweep.Row onJavaArrays = size.row(sweep, job.title + " by a lambda, Java arrays", API);
    Sweep.Row onDeviceArrays = size.row(sweep, job.title + " by a lambda", API);
    if (!onJavaArrays.isWanted() && !onDeviceArrays.isWanted()) {
      return;
    }
    try (Scope scope = sweep.device().newScope()) {
      LambdaCase both = job.maker.make(scope, size.count());
      Ways ways = both.ways();
      if (stock == null) {
        both.check();
      }
      Peer peer =
          stock == null
              ? new Peer("Java on all cores", ways.byHand(), ways.byHand())
              : stock.peerOf(job);
      Work resident = sweep.toTheEnd(ways.onDeviceArrays());
      if (size.count() <= SweepCase.USUAL) {
        for (Work work : List.of(ways.onJavaArrays(), resident, peer.onJavaArrays)) {
          work.run(); // compiles
          Timing.runFor(WARMING_NANOS, work);
        }
      }
      onJavaArrays.compare(ways.onJavaArrays(), peer.name, peer.onJavaArrays);
      onDeviceArrays.compare(resident, peer.name, peer.onDeviceArrays);
    }
  }

  /** The stock way's arrays for one size. */
  private static final class OnGpu {
    private final Sweep sweep;
    private final Kernels kernels;
    private final int count;
    private final float[] input;
    private final float[] output;
    private final DeviceArray<float[]> x;
    private final DeviceArray<float[]> y;
    private final DeviceArray<byte[]> storage;

    OnGpu(Sweep sweep, Scope scope, int count) throws Exception {
      this.sweep = sweep;
      this.count = count;
      kernels = LambdaJobs.byHand(scope, false);
      input = LambdaJobs.uniform(count);
      output = new float[count];
      x = scope.upload(input);
      y = scope.upload(output);
      storage = StockOperation.storage(scope, count);
    }

    Peer peerOf(Job job) {
      int side = sideOf(count);
      return switch (job) {
        case SAXPY -> byHand(true, () -> kernels.saxpy(Grid.cover(count), count, 0.3f, x, y));
        case BLACK_SCHOLES ->
            byHand(false, () -> kernels.blackScholes(Grid.cover(count), count, x, y));
        case STENCIL -> byHand(false, () -> kernels.stencil(Grid.cover(side, side), side, x, y));
        case SUM -> sum();
        case SELECT -> select();
      };
    }

    private void copy(DeviceArray<float[]> array, float[] host, boolean uploads) {
      Stock.copyArray(array.address(), host, (long) host.length * Float.BYTES, uploads);
    }

    private Peer byHand(boolean readsOutput, Work launch) {
      Work withCopies =
          () -> {
            copy(x, input, true);
            if (readsOutput) {
              copy(y, output, true);
            }
            launch.run();
            copy(y, output, false);
          };
      return new Peer("CUDA C", withCopies, sweep.toTheEnd(launch));
    }

    private Peer sum() {
      Work sum = new StockOperation(Cub.Call.SUM, count, x, y, y, y, storage).work();
      return new Peer("CUB", Timing.inOrder(() -> copy(x, input, true), sum), sum);
    }

    /** CUB keeps the values and the lambda their indices, which take as many bytes. */
    private Peer select() {
      long[] at = {x.address(), y.address(), storage.address()};
      long[] found = new long[1];
      Work select =
          () ->
              found[0] =
                  Cub.select(at[0], count, LambdaCase.SELECTED, at[1], at[2], storage.length());
      Work download = () -> copy(y, new float[(int) found[0]], false);
      return new Peer("CUB", Timing.inOrder(() -> copy(x, input, true), select, download), select);
    }
  }
}
