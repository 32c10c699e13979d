package dev.gangway.bench;

import static dev.gangway.Order.ASCENDING;
import static dev.gangway.bench.SweepCase.HUGE;
import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.raw.ElementType.INT;
import static dev.gangway.raw.ElementType.LONG;

import com.ibm.gpu.Maths;
import dev.gangway.ArrayOps;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Scope;
import dev.gangway.bench.Timing.Work;
import dev.gangway.raw.ElementType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sweep's sorts of Java arrays of one shape. */
final class SweepSorts {
  private final Device device;
  private final SweepCase job;
  private final DeviceArray<Object> original;
  private final Object keys;
  private final long workspace;

  private SweepSorts(Scope scope, SweepCase job) {
    this.job = job;
    device = scope.device();
    SweepCase whole = SweepCase.of(job.type(), job.offset() + job.count());
    original = ArrayOps.fillUniform(whole.allocate(scope), 1, 0);
    keys = job.newArray();
    long room = (job.count() < SortBench.LARGE ? 4 : 3) * job.bytes() + (2 << 20);
    workspace = device.isGpu() ? scope.allocateUninitialized(byte[].class, room).address() : 0;
  }

  static void run(Sweep sweep) throws Exception {
    Device device = sweep.device();
    int[] sizes = {TINY, 9001, 60_013, LARGE, device.isGpu() ? HUGE : HUGE / 30};
    for (SweepCase job : SweepCase.all(sweep, Keys.TYPES, sizes)) {
      try (Scope scope = device.newScope()) {
        SweepSorts sorts = new SweepSorts(scope, job);
        sorts.alone(sweep, "sort");
        if (job.count() <= LARGE) {
          job.row(sweep, "sort", "OpenJ9")
              .prepare(sorts::restore)
              .compare(sorts::sortArray, sorts.peer(), sorts::stockSort);
        }
      }
    }
    for (SweepCase job :
        SweepCase.sizes(sweep, LONG, TINY, 9001, device.isGpu() ? LARGE : 600_011)) {
      try (Scope scope = device.newScope()) {
        new SweepSorts(scope, job).pairs(sweep, "key", "a Java array");
      }
    }
    for (int count : SweepCase.onThreads(sweep)) {
      onThreads(sweep, SweepCase.of(INT, count));
    }
  }

  /** Timestamps, and each type from just past the size at which a GPU packs the sorted keys. */
  static void packed(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    boolean isGpu = sweep.device().isGpu();
    for (int count : isGpu ? List.of(2_200_013, SweepCase.VERY_LARGE) : List.<Integer>of()) {
      for (ElementType type : Keys.TYPES) {
        try (Scope scope = sweep.device().newScope()) {
          new SweepSorts(scope, SweepCase.of(type, count)).alone(sweep, "sort");
        }
      }
    }
    for (int count : List.of(9001, isGpu ? 1_100_009 : 100_003, isGpu ? 13_000_027 : LARGE)) {
      try (Scope scope = sweep.device().newScope()) {
        SweepSorts sorts = new SweepSorts(scope, SweepCase.of(LONG, count));
        sorts.original.copyFrom(Keys.timestamps(count));
        sorts.alone(sweep, "sort timestamps");
        if (isGpu || count < LARGE) { // the JDK would take seconds to sort as many indices
          sorts.pairs(sweep, "timestamp", "timestamps");
        }
      }
    }
  }

  private void alone(Sweep sweep, String operation) throws Exception {
    job.row(sweep, operation, API)
        .prepare(this::restore)
        .compare(this::sort, peer(), this::stockSort);
  }

  private static void onThreads(Sweep sweep, SweepCase job) throws Exception {
    try (Scope scope = sweep.device().newScope()) {
      List<SweepSorts> each =
          Stream.generate(() -> new SweepSorts(scope, job)).limit(Sweep.THREADS).toList();
      Object unsorted = each.get(0).original.toArray();
      job.rowOnThreads(sweep, "sort", API)
          .compareOnThreads(
              i -> each.get(i).afresh(unsorted, each.get(i)::sort),
              each.get(0).peer(),
              i -> each.get(i).afresh(unsorted, each.get(i)::stockSort));
    }
  }

  private Work afresh(Object unsorted, Work sort) {
    return () -> {
      System.arraycopy(unsorted, 0, keys, 0, job.count());
      sort.run();
    };
  }

  private String peer() {
    return device.isGpu() ? "copy, CUB and copy" : "parallelSort";
  }

  private void restore() {
    original.copyTo(keys);
  }

  private void sort() {
    if (job.offset() == 0) {
      Keys.sort(device, keys);
    } else {
      device.sort((int[]) keys, job.offset(), job.offset() + job.count());
    }
  }

  private void sortArray() throws Exception {
    switch (job.type()) {
      case INT -> Maths.sortArray((int[]) keys, job.offset(), job.offset() + job.count());
      case LONG -> Maths.sortArray((long[]) keys);
      case FLOAT -> Maths.sortArray((float[]) keys);
      default -> Maths.sortArray((double[]) keys);
    }
  }

  private void stockSort() {
    if (device.isGpu()) {
      Stock.sort(keys, job.count(), job.type().keyType(), workspace);
    } else {
      Keys.jdkParallelSort(keys);
    }
  }

  /** For long keys with int values. */
  private void pairs(Sweep sweep, String key, String array) throws Exception {
    long[] longs = (long[]) keys;
    int[] values = new int[job.count()];
    Work stock =
        device.isGpu()
            ? () -> Cub.sortPairs(longs, values, workspace)
            : () -> {
              Integer[] order = IntStream.range(0, values.length).boxed().toArray(Integer[]::new);
              Arrays.parallelSort(order, (a, b) -> Long.compare(longs[a], longs[b]));
            };
    String peer = device.isGpu() ? peer() : "parallelSort of indices";
    job.row(sweep, "sort Java arrays by " + key, API)
        .prepare(this::restore)
        .compare(() -> ArrayOps.sortByKey(device, longs, values, ASCENDING), peer, stock);
    job.row(sweep, "argsort " + array, API)
        .prepare(this::restore)
        .compare(() -> ArrayOps.argsort(device, longs, ASCENDING), peer, stock);
  }
}
