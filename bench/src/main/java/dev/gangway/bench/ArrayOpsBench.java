package dev.gangway.bench;

import static dev.gangway.Order.ASCENDING;
import static dev.gangway.Order.DESCENDING;
import static dev.gangway.bench.SortBench.LARGE;
import static dev.gangway.bench.Timing.NOTHING;

import dev.gangway.ArrayOps;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Reduction;
import dev.gangway.Scope;
import dev.gangway.bench.Cub.Call;
import dev.gangway.bench.Timing.Work;
import dev.gangway.raw.ElementType;
import java.lang.reflect.Array;

/** Each array operation on resident data of one type, beside CUB on the same arrays. */
final class ArrayOpsBench<T> {
  private static final double TARGET = 1.1;

  private final ElementType type;
  private final DeviceArray<T> input;
  private final DeviceArray<T> output;
  private final DeviceArray<int[]> ints;
  private final DeviceArray<int[]> moreInts;
  private final DeviceArray<byte[]> storage;

  private ArrayOpsBench(Scope scope, Class<T> arrayType) {
    type = ElementType.ofArray(arrayType);
    input = scope.allocate(arrayType, LARGE);
    output = scope.allocate(arrayType, LARGE);
    ints = scope.allocate(int[].class, LARGE);
    moreInts = scope.allocate(int[].class, LARGE);
    storage = scope.allocate(byte[].class, 16L * LARGE);
  }

  static void run(Device device) throws Exception {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> runs = scope.upload((int[]) Keys.of(ElementType.INT, LARGE, i -> i / 100));
      for (ElementType type : Keys.TYPES) {
        try (Scope own = scope.newScope()) {
          new ArrayOpsBench<>(own, type.arrayType()).compareAll(runs);
        }
      }
    }
  }

  private void compareAll(DeviceArray<int[]> runs) throws Exception {
    Work draw = () -> ArrayOps.fillUniform(input, 1, 0);
    compare("sort by key", Call.SORT, 1, draw, () -> ArrayOps.sortByKey(input, ints, ASCENDING));
    compare(
        "sort by key, descending",
        Call.SORT_DESCENDING,
        1,
        draw,
        () -> ArrayOps.sortByKey(input, ints, DESCENDING));
    draw.run();
    compare("argsort", Call.ARGSORT, () -> ArrayOps.argsort(input, ASCENDING, ints));
    ints.copyFrom(moreInts); // CUB's permutation
    compare("gather", Call.GATHER, () -> ArrayOps.gather(input, ints, output));
    compare("sum", Call.SUM, () -> ArrayOps.sum(input));
    compare("min", Call.MIN, () -> ArrayOps.min(input));
    compare("argmax", Call.ARG_MAX, () -> ArrayOps.argMax(input));
    for (int length : new int[] {100, 100_000}) {
      DeviceArray<T> sums = output.slice(0, LARGE / length);
      DeviceArray<int[]> places = moreInts.slice(0, LARGE / length);
      compare(
          "sums of rows of " + length,
          Call.ROW_SUMS,
          length,
          NOTHING,
          () -> ArrayOps.reduce(input.rows(length), Reduction.SUM, sums));
      compare(
          "argmins of rows of " + length,
          Call.ROW_ARG_MINS,
          length,
          NOTHING,
          () -> ArrayOps.reduce(input.rows(length), Reduction.ARG_MIN, places));
    }
    compare("inclusive scan", Call.INCLUSIVE_SCAN, () -> ArrayOps.inclusiveScan(input, output));
    compare("exclusive scan", Call.EXCLUSIVE_SCAN, () -> ArrayOps.exclusiveScan(input, output));
    Work sumByKey = () -> ArrayOps.reduceByKey(ints, input, Reduction.SUM, moreInts, output);
    compare("sum by key, all distinct", Call.SUM_BY_KEY, sumByKey);
    ints.copyFrom(runs);
    compare("sum by key, runs of 100", Call.SUM_BY_KEY, sumByKey);
    if (type == ElementType.LONG) {
      Object theirs = output.slice(0, LARGE / 100).toArray();
      sumByKey.run();
      Keys.requireEqual(output.slice(0, Array.getLength(theirs)).toArray(), theirs);
    }
  }

  private void compare(String what, Call call, Work ours) throws Exception {
    compare(what, call, 1, NOTHING, ours);
  }

  @SuppressWarnings("EnumOrdinal") // the native enum has the same order
  private void compare(String what, Call call, int rowLength, Work prepare, Work ours)
      throws Exception {
    Device device = input.device();
    Work prepared = toTheEnd(device, prepare);
    long[] at = {
      input.address(), output.address(), ints.address(), moreInts.address(), storage.address()
    };
    double seconds = Timing.briefMedian(prepared, toTheEnd(device, ours));
    double theirs =
        Timing.briefMedian(
            prepared,
            () ->
                Cub.run(
                    call.ordinal(),
                    type.keyType(),
                    LARGE,
                    rowLength,
                    0,
                    at[0],
                    at[1],
                    at[2],
                    at[3],
                    at[4],
                    storage.length(),
                    false));
    Table.within(
        "10^8 " + type + "s: " + what,
        seconds,
        call == Call.GATHER ? "Thrust" : "CUB",
        theirs,
        TARGET);
  }

  static Work toTheEnd(Device device, Work work) {
    return () -> {
      work.run();
      device.defaultStream().synchronize();
    };
  }
}
