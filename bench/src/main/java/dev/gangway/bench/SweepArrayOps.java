package dev.gangway.bench;

import static dev.gangway.Order.ASCENDING;
import static dev.gangway.Order.DESCENDING;
import static dev.gangway.bench.SweepCase.HUGE;
import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCase.USUAL;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.bench.Timing.NOTHING;
import static dev.gangway.raw.ElementType.BYTE;
import static dev.gangway.raw.ElementType.DOUBLE;
import static dev.gangway.raw.ElementType.FLOAT;
import static dev.gangway.raw.ElementType.INT;
import static dev.gangway.raw.ElementType.LONG;
import static dev.gangway.raw.ElementType.SHORT;

import dev.gangway.ArrayOps;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceRows;
import dev.gangway.DeviceStream;
import dev.gangway.Half;
import dev.gangway.Reduction;
import dev.gangway.Scope;
import dev.gangway.Tables;
import dev.gangway.bench.Cub.Call;
import dev.gangway.bench.Timing.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The sweep's operations on resident arrays of one shape. The stock way uses the same arrays. */
final class SweepArrayOps {
  /** The C++ library would take seconds to sort or draw more. */
  private static final int LONGEST_SLOW_ON_CPU = 1_000_003;

  private static final int RUN = 7;

  private static final Set<Call> OF_SMALL_TYPES =
      Set.of(
          Call.SUM,
          Call.MIN,
          Call.INCLUSIVE_SCAN,
          Call.SORT_KEYS,
          Call.TO_FLOATS,
          Call.FROM_FLOATS);

  private record Operation(
      String name, Work setUp, Work prepare, Work ours, Call call, Work stock) {}

  private final SweepCase job;
  private final Device device;
  private final DeviceStream stream;
  private final DeviceArray<Object> input;
  private final DeviceArray<Object> output;
  private final DeviceArray<Object> stockInput;
  private final DeviceArray<Object> stockOutput;
  private final DeviceArray<Object> ints;
  private final DeviceArray<Object> moreInts;
  private final DeviceArray<byte[]> storage;
  private final List<Operation> operations = new ArrayList<>();

  private SweepArrayOps(Scope scope, SweepCase job, DeviceStream stream) {
    this(scope, job, stream, null);
  }

  /** With a format, the job's shorts hold it. C++ has no such type, so it gets floats. */
  private SweepArrayOps(Scope scope, SweepCase job, DeviceStream stream, Half format) {
    this.job = job;
    this.stream = stream;
    device = scope.device();
    SweepCase ofInts = new SweepCase(INT, job.count(), job.offset(), false);
    input = allocate(scope, format);
    output = allocate(scope, format);
    boolean needsFloats = format != null && !device.isGpu();
    stockInput = needsFloats ? SweepCase.of(FLOAT, job.count()).allocate(scope) : input;
    stockOutput = needsFloats ? SweepCase.of(FLOAT, job.count()).allocate(scope) : output;
    ints = ofInts.allocate(scope).on(stream);
    moreInts = ofInts.allocate(scope).on(stream);
    storage = StockOperation.storage(scope, job.count());
    draw();
    addReductions();
    addGroups();
    addOrders();
    addFills();
    addTables();
    if (job.type() != FLOAT) {
      DeviceArray<float[]> floats = scope.allocate(float[].class, job.count()).on(stream);
      add("convert to floats", Call.TO_FLOATS, done(() -> ArrayOps.convert(input, floats)));
      add("convert from floats", Call.FROM_FLOATS, done(() -> ArrayOps.convert(floats, output)));
    }
  }

  @SuppressWarnings("unchecked") // as in SweepCase.allocate
  private DeviceArray<Object> allocate(Scope scope, Half format) {
    DeviceArray<?> array =
        format == null ? job.allocate(scope) : scope.allocate(format, job.count());
    return (DeviceArray<Object>) array.on(stream);
  }

  static void run(Sweep sweep) throws Exception {
    Device device = sweep.device();
    int[] sizes =
        device.isGpu()
            ? new int[] {TINY, 9001, LARGE, HUGE}
            : new int[] {TINY, 9001, LONGEST_SLOW_ON_CPU, HUGE / 70, HUGE / 25};
    for (SweepCase job :
        SweepCase.all(sweep, List.of(FLOAT, INT, LONG, DOUBLE, BYTE, SHORT), sizes)) {
      try (Scope scope = device.newScope()) {
        for (Operation one : new SweepArrayOps(scope, job, device.defaultStream()).operations) {
          compare(job.row(sweep, one.name, API), one, peerOf(device, one.call));
        }
      }
    }
    if (sweep.isFull()) {
      onThreads(sweep, SweepCase.of(FLOAT, device.isGpu() ? USUAL : 9001));
    }
  }

  private static void compare(Sweep.Row row, Operation one, String peer) throws Exception {
    if (row.isWanted()) {
      one.setUp.run();
      row.prepare(one.prepare).compare(one.ours, peer, one.stock);
    }
  }

  /** Some operations on the types of one and two bytes, at more sizes than {@link #run} has. */
  static void onSmallTypes(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    for (int count : List.of(9001, sweep.device().isGpu() ? SweepCase.VERY_LARGE : 400_009)) {
      onSmallType(sweep, SweepCase.of(BYTE, count), null);
      onSmallType(sweep, SweepCase.of(SHORT, count), null);
      for (Half format : Half.values()) {
        onSmallType(sweep, SweepCase.of(SHORT, count), format);
      }
    }
  }

  private static void onSmallType(Sweep sweep, SweepCase job, Half format) throws Exception {
    Device device = sweep.device();
    String variant = format == null ? job.toString() : format + "[" + job.count() + "]";
    String standIn = format == null || device.isGpu() ? "" : ", floats";
    try (Scope scope = device.newScope()) {
      for (Operation one :
          new SweepArrayOps(scope, job, device.defaultStream(), format).operations) {
        if (OF_SMALL_TYPES.contains(one.call)) {
          compare(sweep.row(one.name, API, variant), one, peerOf(device, one.call) + standIn);
        }
      }
    }
  }

  private static void onThreads(Sweep sweep, SweepCase job) throws Exception {
    try (Scope scope = sweep.device().newScope()) {
      List<List<Operation>> each =
          Stream.generate(() -> new SweepArrayOps(scope, job, scope.newStream()).operations)
              .limit(Sweep.THREADS)
              .toList();
      for (int number = 0; number < each.get(0).size(); number++) {
        int at = number;
        List<Operation> same = each.stream().map(all -> all.get(at)).toList();
        Operation first = same.get(0);
        Sweep.Row row = job.rowOnThreads(sweep, first.name, API);
        if (row.isWanted() && first.prepare.equals(NOTHING)) {
          for (Operation one : same) {
            one.setUp.run();
          }
          row.compareOnThreads(
              i -> same.get(i).ours, peerOf(sweep.device(), first.call), i -> same.get(i).stock);
        }
      }
    }
  }

  private static String peerOf(Device device, Call call) {
    return switch (call) {
      case UNIFORM, NORMAL -> device.isGpu() ? "cuRAND" : "C++ <random>";
      case GATHER, GATHER_ROWS, TO_FLOATS, FROM_FLOATS, SEARCH, SCATTER ->
          device.isGpu() ? "Thrust" : "C++ <algorithm>";
      default -> device.isGpu() ? "CUB" : "C++ <algorithm>";
    };
  }

  private void addReductions() {
    add("sum", Call.SUM, () -> ArrayOps.sum(input));
    add("min", Call.MIN, () -> ArrayOps.min(input));
    add("argmax", Call.ARG_MAX, () -> ArrayOps.argMax(input));
    for (int length : new int[] {RUN, 241}) {
      DeviceRows<Object> rows = rowsOf(length);
      DeviceArray<Object> sums = output.slice(0, rows.count());
      DeviceArray<Object> places = moreInts.slice(0, rows.count());
      add(
          "sums of rows of " + length,
          NOTHING,
          NOTHING,
          done(() -> ArrayOps.reduce(rows, Reduction.SUM, sums)),
          Call.ROW_SUMS,
          length,
          0);
      add(
          "argmins of rows of " + length,
          NOTHING,
          NOTHING,
          done(() -> ArrayOps.reduce(rows, Reduction.ARG_MIN, places)),
          Call.ROW_ARG_MINS,
          length,
          0);
    }
    add("inclusive scan", Call.INCLUSIVE_SCAN, done(() -> ArrayOps.inclusiveScan(input, output)));
    add("exclusive scan", Call.EXCLUSIVE_SCAN, done(() -> ArrayOps.exclusiveScan(input, output)));
  }

  private void addGroups() {
    add(
        "sum by key",
        this::drawRuns,
        NOTHING,
        () -> ArrayOps.reduceRuns(ints, input, Reduction.SUM, moreInts, output),
        Call.SUM_BY_KEY,
        1,
        0);
    add(
        "min by key",
        this::drawRuns,
        NOTHING,
        () -> ArrayOps.reduceRuns(ints, input, Reduction.MIN, moreInts, output),
        Call.MIN_BY_KEY,
        1,
        0);
    if (job.type() == INT) {
      add(
          "count by key",
          this::drawRuns,
          NOTHING,
          () -> ArrayOps.countRuns(ints, moreInts, output),
          Call.COUNT_BY_KEY,
          1,
          0);
    }
  }

  private void addOrders() {
    add(
        "gather",
        () -> drawIndices(job.count()),
        NOTHING,
        done(() -> ArrayOps.gather(input, ints, output)),
        Call.GATHER,
        1,
        0);
    DeviceRows<Object> rows = rowsOf(31);
    DeviceArray<Object> chosen = ints.slice(0, rows.count());
    DeviceArray<Object> gathered = output.slice(0, rows.count() * 31);
    add(
        "gather rows of 31",
        () -> drawIndices(rows.count()),
        NOTHING,
        done(() -> ArrayOps.gather(rows, chosen, gathered)),
        Call.GATHER_ROWS,
        31,
        0);
    addTopK("top 10", job.count(), 10);
    if (isQuickEnough()) {
      addTopK("top 5 of rows of 241", 241, 5);
      addTopK("top hundredth", job.count(), job.count() / 100);
      add("argsort", Call.ARGSORT, done(() -> ArrayOps.argsort(input, ASCENDING, moreInts)));
      add(
          "sort by key",
          NOTHING,
          this::draw,
          done(() -> ArrayOps.sortByKey(input, ints, ASCENDING)),
          Call.SORT,
          1,
          0);
      add("sort resident", NOTHING, this::draw, done(input::sort), Call.SORT_KEYS, 1, 0);
    }
  }

  private void addTopK(String name, int length, int k) {
    DeviceRows<Object> rows = rowsOf(length);
    DeviceArray<Object> values = output.slice(0, rows.count() * k);
    DeviceArray<Object> places = moreInts.slice(0, values.length());
    add(
        name,
        NOTHING,
        NOTHING,
        done(() -> ArrayOps.topK(rows, k, DESCENDING, values, places)),
        Call.TOP_K,
        length,
        k);
  }

  private void addFills() {
    if (isQuickEnough()
        && job.type().size() >= Integer.BYTES
        && (!device.isGpu() || Cub.hasCurand())) {
      add("uniform numbers", Call.UNIFORM, done(() -> ArrayOps.fillUniform(output, 1, 0)));
      if (job.type() == FLOAT || job.type() == DOUBLE) {
        add("normal numbers", Call.NORMAL, done(() -> ArrayOps.fillNormal(output, 1, 0)));
      }
    }
  }

  private void addTables() {
    add(
        "scatter",
        () -> drawIndices(job.count()),
        NOTHING,
        done(() -> Tables.scatter(input, ints, output)),
        Call.SCATTER,
        1,
        0);
    DeviceArray<Object> counts = moreInts.slice(0, Math.min(job.count(), 100));
    int bins = (int) counts.length();
    add(
        "histogram",
        NOTHING,
        NOTHING,
        done(() -> Tables.histogram(input, 0, bins, counts)),
        Call.HISTOGRAM,
        1,
        bins);
    if (isQuickEnough()) {
      DeviceArray<Object> sorted = output.slice(0, job.count() / 100 + 1);
      add(
          "search sorted",
          done(() -> ArrayOps.fillUniform(sorted, 2, 0).sort()),
          NOTHING,
          done(() -> Tables.searchSorted(sorted, input, Tables.Search.LEFT, moreInts)),
          Call.SEARCH,
          (int) sorted.length(),
          0);
      add("distinct", Call.DISTINCT, () -> Tables.distinct(input, device).close());
      add("median", Call.MEDIAN, () -> Tables.median(input));
    }
  }

  private boolean isQuickEnough() {
    return device.isGpu() || job.count() <= LONGEST_SLOW_ON_CPU;
  }

  private DeviceRows<Object> rowsOf(int length) {
    return input.rows(job.count() / length, length, length);
  }

  private void draw() {
    ArrayOps.fillUniform(input, 1, 0);
    if (!stockInput.equals(input)) {
      ArrayOps.convert(input, stockInput);
    }
    stream.synchronize();
  }

  private void drawIndices(long count) {
    ArrayOps.argsort(input.slice(0, count), ASCENDING, ints.slice(0, count));
    stream.synchronize();
  }

  /** Runs of {@link #RUN} equal keys on average, and of no fixed length. */
  private void drawRuns() {
    int period = Math.min(job.count(), 100_003);
    SplittableRandom random = new SplittableRandom(1);
    ints.slice(0, period).copyFrom(Keys.of(INT, period, i -> random.nextInt(RUN) == 0 ? 1 : 0));
    for (long done = period; done < job.count(); done *= 2) {
      long more = Math.min(done, job.count() - done);
      ints.slice(done, more).copyFrom(ints.slice(0, more));
    }
    ArrayOps.inclusiveScan(ints, ints);
    stream.synchronize();
  }

  private Work done(Work work) {
    return () -> {
      work.run();
      stream.synchronize();
    };
  }

  private void add(String name, Call call, Work ours) {
    add(name, NOTHING, NOTHING, ours, call, 1, 0);
  }

  private void add(String name, Work setUp, Work prepare, Work ours, Call call, int length, int k) {
    StockOperation stock =
        new StockOperation(call, job.count(), stockInput, stockOutput, ints, moreInts, storage);
    operations.add(new Operation(name, setUp, prepare, ours, call, stock.work(length, k)));
  }
}
