package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.VERY_LARGE;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.bench.Timing.NOTHING;
import static dev.gangway.bench.Timing.inOrder;
import static dev.gangway.raw.ElementType.FLOAT;
import static dev.gangway.raw.ElementType.INT;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;

import dev.gangway.Aggregate;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.HostTables;
import dev.gangway.Scope;
import dev.gangway.Tables;
import dev.gangway.bench.Cub.Call;
import dev.gangway.bench.Timing.Work;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The sweep's groups, joins and quantiles for one number of rows, on device arrays and on Java
 * arrays. The other table operations are among {@link SweepArrayOps}.
 */
final class SweepTables {
  /** CUB sorts fewer than 5,000 pairs in one pass, and then leaves them in its second array. */
  private static final int FEWEST_ROWS = 9001;

  /** Spreads keys over all ints, and keeps them distinct. */
  private static final int SPREAD = 0x9e3779b1;

  private static final double[] PROBABILITIES = {0.01, 0.25, 0.5, 0.75, 0.99};

  /** On a GPU, the stock way on Java arrays adds an upload before its work and a download after. */
  private record Peer(String name, Work upload, Work work, Work download) {}

  private final Sweep sweep;
  private final Device device;
  private final Scope scope;
  private final SweepCase job;
  private final float[] values;
  private final DeviceArray<float[]> column;

  private SweepTables(Sweep sweep, Scope scope, SweepCase job) {
    this.sweep = sweep;
    this.scope = scope;
    this.job = job;
    device = sweep.device();
    values = LambdaJobs.uniform(job.count());
    column = scope.upload(values);
  }

  static void run(Sweep sweep) throws Exception {
    int[] sizes =
        sweep.device().isGpu()
            ? new int[] {FEWEST_ROWS, LARGE, VERY_LARGE}
            : new int[] {FEWEST_ROWS, 1_100_009};
    for (SweepCase job : SweepCase.sizes(sweep, FLOAT, sizes)) {
      try (Scope scope = sweep.device().newScope()) {
        SweepTables rows = new SweepTables(sweep, scope, job);
        rows.groups("37 small keys", rows.keys(37, 1));
        rows.groups("many scattered keys", rows.keys(job.count() / 13, SPREAD));
        rows.join(job.count() / 37);
        rows.quantiles();
      }
    }
  }

  private int[] keys(int distinct, int factor) {
    return new SplittableRandom(distinct)
        .ints(job.count(), 0, distinct)
        .parallel()
        .map(key -> key * factor)
        .toArray();
  }

  private IntStream rows() {
    return IntStream.range(0, job.count()).parallel();
  }

  private void compare(String name, Consumer<Scope> resident, Work ofJavaArrays, Peer peer)
      throws Exception {
    Work withOwnScope =
        () -> {
          try (Scope own = scope.newScope()) {
            resident.accept(own);
          }
        };
    job.row(sweep, name, API)
        .prepare(peer.upload)
        .compare(sweep.toTheEnd(withOwnScope), peer.name, peer.work);
    job.row(sweep, name + ", Java arrays", API)
        .compare(ofJavaArrays, peer.name, inOrder(peer.upload, peer.work, peer.download));
  }

  /** On Java arrays Gangway also finds each key's count, minimum and maximum. */
  private void groups(String name, int[] keys) throws Exception {
    DeviceArray<int[]> keyColumn = scope.upload(keys);
    Work stream =
        () ->
            Timing.keep(
                rows().boxed().collect(groupingBy(i -> keys[i], summingDouble(i -> values[i]))));
    compare(
        "sum by " + name,
        own -> Tables.groupBy(keyColumn, own, Aggregate.sum(column)),
        () -> Timing.keep(HostTables.groupBy(device, keys, values)),
        device.isGpu()
            ? sortAndSum(keys)
            : new Peer("a parallel stream", NOTHING, stream, NOTHING));
  }

  private Peer sortAndSum(int[] keys) {
    DeviceArray<int[]> sortedKeys = ints(keys.length);
    DeviceArray<int[]> found = ints(keys.length);
    DeviceArray<float[]> carried = scope.allocate(float[].class, keys.length);
    DeviceArray<float[]> sums = scope.allocate(float[].class, keys.length);
    DeviceArray<byte[]> storage = StockOperation.storage(scope, keys.length);
    int n = keys.length;
    return new Peer(
        "CUB's sort and sum",
        inOrder(upload(sortedKeys, keys), upload(carried, values)),
        inOrder(
            new StockOperation(Call.SORT, n, sortedKeys, found, carried, sums, storage).work(),
            new StockOperation(Call.SUM_BY_KEY, n, carried, sums, sortedKeys, found, storage)
                .work()),
        NOTHING);
  }

  /** Each left row has one match. The stock way relies on that, and lists only the right rows. */
  private void join(int rightRows) throws Exception {
    int[] right = IntStream.range(0, rightRows).map(key -> key * SPREAD).toArray();
    int[] left = keys(rightRows, SPREAD);
    DeviceArray<int[]> lefts = scope.upload(left);
    DeviceArray<int[]> rights = scope.upload(right);
    Work lookUp =
        () -> {
          Map<Integer, Integer> places = new HashMap<>(2 * rightRows);
          IntStream.range(0, rightRows).forEach(row -> places.put(right[row], row));
          Timing.keep(Arrays.stream(left).parallel().map(places::get).toArray());
        };
    compare(
        "join",
        own -> Tables.join(lefts, rights, own),
        () -> Timing.keep(HostTables.join(device, left, right)),
        device.isGpu()
            ? sortAndSearch(lefts, rights, inOrder(upload(lefts, left), upload(rights, right)))
            : new Peer("a HashMap and a stream", NOTHING, lookUp, NOTHING));
  }

  private Peer sortAndSearch(DeviceArray<int[]> left, DeviceArray<int[]> right, Work upload) {
    int n = job.count();
    int m = (int) right.length();
    DeviceArray<int[]> sorted = ints(m);
    DeviceArray<int[]> order = ints(m);
    DeviceArray<int[]> places = ints(n);
    DeviceArray<int[]> matches = ints(n);
    DeviceArray<byte[]> storage = StockOperation.storage(scope, n);
    return new Peer(
        "CUB's sort and Thrust",
        upload,
        inOrder(
            new StockOperation(Call.ARGSORT, m, right, sorted, places, order, storage).work(),
            new StockOperation(Call.SEARCH, n, left, sorted, order, places, storage).work(m, 0),
            new StockOperation(Call.GATHER, n, order, matches, places, places, storage).work()),
        () -> Stock.copyArray(matches.address(), new int[n], INT.bytes(n), false));
  }

  private void quantiles() throws Exception {
    DeviceArray<byte[]> storage = StockOperation.storage(scope, job.count());
    Work sort =
        new StockOperation(Call.MEDIAN, job.count(), column, column, column, column, storage)
            .work();
    compare(
        PROBABILITIES.length + " quantiles",
        own -> Tables.quantiles(column, PROBABILITIES),
        () -> Timing.keep(HostTables.quantiles(device, values, PROBABILITIES)),
        device.isGpu()
            ? new Peer("CUB's sort", upload(column, values), sort, NOTHING)
            : new Peer(
                "parallelSort", NOTHING, () -> Arrays.parallelSort(values.clone()), NOTHING));
  }

  private DeviceArray<int[]> ints(int count) {
    return scope.allocate(int[].class, count);
  }

  private static Work upload(DeviceArray<?> array, Object host) {
    return () -> Stock.copyArray(array.address(), host, array.byteSize(), true);
  }
}
