package dev.gangway.bench;

import static dev.gangway.Aggregate.count;
import static dev.gangway.Aggregate.max;
import static dev.gangway.Aggregate.min;
import static dev.gangway.Aggregate.sum;
import static dev.gangway.bench.SortBench.LARGE;
import static dev.gangway.bench.Table.NO_TARGET;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.groupingByConcurrent;
import static java.util.stream.Collectors.summingDouble;

import dev.gangway.Aggregate;
import dev.gangway.ArrayOps;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.HostTables;
import dev.gangway.Order;
import dev.gangway.Scope;
import dev.gangway.Tables;
import dev.gangway.bench.Timing.Work;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Table operations beside CuPy on a GPU, and beside parallel streams. */
final class TablesBench {
  private static final int FEW_KEYS = 1000;
  private static final int MANY_KEYS = 10_000_000;
  private static final int CPU_ROWS = 10_000_000;
  private static final String HASH_JOIN = "a parallel HashMap join";

  private TablesBench() {}

  static void onGpu(Device device) throws Exception {
    String[] rows = {
      "sum 10^8 floats by 10^3 keys",
      "sum 10^8 floats by 10^7 keys",
      "median of 10^8 floats",
      "distinct of 10^8 ints, 10^7 of them"
    };
    String[] peers = {"CuPy's bincount", "CuPy's bincount", "CuPy", "CuPy's unique"};
    double[] targets = {5, 1.3, 3, 2};
    double[] theirs = Peers.python("cupy_tables.py", LARGE, FEW_KEYS, MANY_KEYS);
    try (Scope scope = device.newScope()) {
      DeviceArray<float[]> values = scope.upload(floatsBelow(1, LARGE));
      DeviceArray<int[]> few = scope.upload(intsBelow(FEW_KEYS, LARGE));
      DeviceArray<int[]> many = scope.upload(intsBelow(MANY_KEYS, LARGE));
      Work[] ours = {
        grouping(few, sum(values)),
        grouping(many, sum(values)),
        () -> Tables.median(values),
        () -> Tables.distinct(many, device).close()
      };
      for (int i = 0; i < rows.length; i++) {
        double seconds = Timing.median(ours[i]);
        if (theirs.length == 0) {
          Table.line(rows[i], Table.time(seconds), peers[i], "absent: not installed", "", "");
        } else {
          Table.compare(rows[i], seconds, peers[i], theirs[i], targets[i]);
        }
      }
      Aggregate[] four = {count(), sum(values), min(values), max(values)};
      alone("four aggregates by 10^3 keys", grouping(few, four));
      alone("four aggregates by 10^7 keys", grouping(many, four));
      ArrayOps.fillNormal(values, 1, 0);
      alone("sum 10^8 normal floats by 10^3 keys", ours[0]);
    }
    join(device, "join 10^8 rows with 10^6", LARGE, 10);
  }

  private static void alone(String what, Work work) throws Exception {
    Table.line(what, Table.time(Timing.median(work)), "", "", "", "");
  }

  private static Work grouping(DeviceArray<int[]> keys, Aggregate... aggregates) {
    return () -> {
      try (Scope scope = keys.device().newScope()) {
        Tables.groupBy(keys, scope, aggregates);
      }
    };
  }

  /** Each left row has one match. The right keys are spread over all ints, and have no order. */
  private static void join(Device device, String what, int rows, double target) throws Exception {
    int[] right = IntStream.range(0, rows / 100).map(i -> i * 0x9e3779b1).toArray();
    int[] left = intsBelow(right.length, rows);
    Arrays.parallelSetAll(left, i -> right[left[i]]);
    long[][] expected = new long[1][];
    Work byHash = () -> expected[0] = hashJoin(left, right);
    Work intoNewArrays = () -> Timing.keep(HostTables.join(device, left, right));
    // The first results land in pages of the heap that the system has yet to supply.
    double theirsAtFirst = Timing.median(byHash);
    double oursAtFirst = Timing.median(intoNewArrays);
    double theirs = Timing.median(byHash);
    double ours = Timing.median(intoNewArrays);
    Table.compare(what + ", Java arrays", ours, HASH_JOIN, theirs, target);
    Table.compare(
        "the same while the heap grows", oursAtFirst, HASH_JOIN, theirsAtFirst, NO_TARGET);

    Tables.Pairs<int[]> pairs = HostTables.join(device, left, right);
    Keys.requireEqual(
        IntStream.range(0, pairs.left().length)
            .parallel()
            .mapToLong(i -> pair(pairs.left()[i], pairs.right()[i]))
            .toArray(),
        expected[0]);
    Work intoOldArrays =
        () -> {
          try (Scope scope = device.newScope()) {
            var found = Tables.join(scope.upload(left), scope.upload(right), scope);
            found.left().copyTo(pairs.left());
            found.right().copyTo(pairs.right());
          }
        };
    Table.compare(
        "the same into arrays that exist",
        Timing.median(intoOldArrays),
        HASH_JOIN,
        theirs,
        NO_TARGET);
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> lefts = scope.upload(left);
      DeviceArray<int[]> rights = scope.upload(right);
      alone(
          "the same on device arrays",
          () -> {
            try (Scope own = scope.newScope()) {
              Tables.join(lefts, rights, own);
            }
          });
    }
  }

  private static long pair(long leftRow, int rightRow) {
    return leftRow << Integer.SIZE | rightRow;
  }

  /** The map has each key's first row, and {@code next} links the others. */
  private static long[] hashJoin(int[] left, int[] right) {
    Map<Integer, Integer> firsts = new HashMap<>(2 * right.length);
    int[] next = new int[right.length];
    for (int row = right.length - 1; row >= 0; row--) {
      Integer later = firsts.put(right[row], row);
      next[row] = later == null ? -1 : later;
    }
    return LongStream.range(0, left.length)
        .parallel()
        .mapMulti(
            (row, pairs) -> {
              for (int at = firsts.getOrDefault(left[(int) row], -1); at >= 0; at = next[at]) {
                pairs.accept(pair(row, at));
              }
            })
        .toArray();
  }

  static void onCpu(Device best) throws Exception {
    try (Scope scope = Device.of("cpu").newScope()) {
      float[] values = floatsBelow(1, CPU_ROWS);
      DeviceArray<float[]> column = scope.upload(values);
      for (int keyCount : new int[] {FEW_KEYS, CPU_ROWS / 10}) {
        groupOnCpu(scope, intsBelow(keyCount, CPU_ROWS), keyCount, values, column);
      }
      DeviceArray<long[]> counts = scope.allocate(long[].class, 100);
      besideStream(
          "histogram of 100 bins",
          () -> Tables.histogram(column, 0, 1, counts),
          () ->
              Timing.keep(
                  rows()
                      .collect(
                          () -> new long[100],
                          (bins, i) -> bins[(int) (values[i] * 100.0)]++,
                          (bins, more) -> Arrays.setAll(bins, bin -> bins[bin] + more[bin]))));
      besideStream(
          "median",
          () -> Tables.median(column),
          () -> Timing.keep(rows().mapToDouble(i -> values[i]).sorted().toArray()));
      placeOnCpu(scope, values, column);
    }
    join(Device.of("cpu"), "CPU join of 10^7 rows with 10^5", CPU_ROWS, 2);
  }

  private static void groupOnCpu(
      Scope scope, int[] keys, int keyCount, float[] values, DeviceArray<float[]> column)
      throws Exception {
    DeviceArray<int[]> keyColumn = scope.upload(keys);
    var sums = summingDouble((Integer i) -> values[i]);
    // Each collector is the quicker one for its number of keys.
    besideStream(
        "sum by %,d keys".formatted(keyCount),
        grouping(keyColumn, sum(column)),
        keyCount == FEW_KEYS
            ? () -> Timing.keep(rows().boxed().collect(groupingBy(i -> keys[i], sums)))
            : () -> Timing.keep(rows().boxed().collect(groupingByConcurrent(i -> keys[i], sums))));
    besideStream(
        "distinct, %,d keys".formatted(keyCount),
        () -> Tables.distinct(keyColumn, scope).close(),
        () -> Timing.keep(Arrays.stream(keys).parallel().unordered().distinct().toArray()));
  }

  private static void placeOnCpu(Scope scope, float[] values, DeviceArray<float[]> column)
      throws Exception {
    float[] sorted = Arrays.copyOf(values, CPU_ROWS / 100);
    Arrays.sort(sorted);
    DeviceArray<float[]> sortedColumn = scope.upload(sorted);
    DeviceArray<int[]> places = scope.allocate(int[].class, CPU_ROWS);
    int[] found = new int[CPU_ROWS];
    besideStream(
        "search among 10^5",
        () -> Tables.searchSorted(sortedColumn, column, Tables.Search.LEFT, places),
        () -> rows().forEach(i -> found[i] = Arrays.binarySearch(sorted, values[i])));
    int[] indices = ArrayOps.argsort(column, Order.ASCENDING, places).toArray();
    DeviceArray<float[]> output = scope.allocate(float[].class, CPU_ROWS);
    float[] scattered = new float[CPU_ROWS];
    besideStream(
        "scatter",
        () -> Tables.scatter(column, places, output),
        () -> rows().forEach(i -> scattered[indices[i]] = values[i]));
    Keys.requireEqual(output.toArray(), scattered);
  }

  private static IntStream rows() {
    return IntStream.range(0, CPU_ROWS).parallel();
  }

  private static void besideStream(String what, Work ours, Work theirs) throws Exception {
    double seconds = Timing.median(ours);
    Table.compare(
        "CPU, 10^7 rows: " + what, seconds, "a parallel stream", Timing.median(theirs), 2);
  }

  private static int[] intsBelow(int limit, int count) {
    return new SplittableRandom(limit).ints(count, 0, limit).parallel().toArray();
  }

  /** Each is an even draw from 2^24 steps. */
  static float[] floatsBelow(int limit, int count) {
    int[] steps = intsBelow(1 << 24, count);
    float[] numbers = new float[count];
    IntStream.range(0, count).parallel().forEach(i -> numbers[i] = steps[i] * 0x1p-24f * limit);
    return numbers;
  }
}
