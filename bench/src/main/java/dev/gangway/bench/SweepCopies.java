package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.HUGE;
import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCase.USUAL;
import static dev.gangway.raw.ElementType.BOOLEAN;
import static dev.gangway.raw.ElementType.BYTE;
import static dev.gangway.raw.ElementType.CHAR;
import static dev.gangway.raw.ElementType.DOUBLE;
import static dev.gangway.raw.ElementType.FLOAT;
import static dev.gangway.raw.ElementType.INT;
import static dev.gangway.raw.ElementType.LONG;
import static dev.gangway.raw.ElementType.SHORT;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceRows;
import dev.gangway.Scope;
import dev.gangway.bench.Timing.Work;
import dev.gangway.raw.ElementType;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/** The sweep's copies and fills through dev.gangway, for one shape of array. */
final class SweepCopies implements AutoCloseable {
  static final String API = "dev.gangway";
  static final boolean[] UP_AND_DOWN = {true, false};
  private static final List<ElementType> TYPES =
      List.of(INT, BOOLEAN, BYTE, CHAR, SHORT, LONG, FLOAT, DOUBLE);

  /** Either side of where the transfer engine changes its route. */
  private static final int[] SIZES = {TINY, 1201, 5003, 17_011, 40_009, LARGE, HUGE / 50, HUGE};

  private final Sweep sweep;
  private final SweepCase job;
  private final Scope scope;
  private final DeviceArray<Object> array;
  private final StockArray stock;
  private final Object host;
  private final String peer;

  private SweepCopies(Sweep sweep, SweepCase job, boolean hasOwnStream) {
    this.sweep = sweep;
    this.job = job;
    scope = sweep.device().newScope();
    array = hasOwnStream ? job.allocate(scope).on(scope.newStream()) : job.allocate(scope);
    stock = StockArray.of(sweep.device(), job, hasOwnStream);
    host = job.newArray();
    peer = StockArray.copyName(sweep.device());
  }

  static void run(Sweep sweep) throws Exception {
    int[] sizes = SIZES.clone();
    sizes[sizes.length - 1] /= sweep.device().isGpu() ? 1 : 5;
    for (SweepCase job : SweepCase.all(sweep, TYPES, sizes)) {
      try (SweepCopies copies = new SweepCopies(sweep, job, false)) {
        copies.whole();
        if (job.type() == INT && job.count() <= LARGE) {
          copies.buffers();
        }
      }
    }
    int[][] shapes = {{67, 3001}, {3, 67}, {50_021, 3}, {2003, 1499}};
    for (int[] shape : sweep.isFull() ? shapes : new int[][] {shapes[0]}) {
      try (SweepCopies copies =
          new SweepCopies(sweep, SweepCase.of(FLOAT, shape[0] * shape[1]), false)) {
        copies.rows(shape[0], shape[1]);
      }
    }
    for (int count : SweepCase.onThreads(sweep)) {
      onThreads(sweep, SweepCase.of(INT, count));
    }
  }

  static String verb(boolean uploads) {
    return uploads ? "upload" : "download";
  }

  private Work done(Work work) {
    return () -> {
      work.run();
      array.stream().synchronize();
    };
  }

  private Work move(boolean uploads) {
    return uploads
        ? done(() -> array.copyFrom(host, job.offset(), job.count()))
        : () -> array.copyTo(host, job.offset(), job.count());
  }

  private Work fill() {
    return done(job.type() == BOOLEAN ? () -> array.fill(true) : () -> array.fill(1));
  }

  private void whole() throws Exception {
    for (boolean uploads : UP_AND_DOWN) {
      job.row(sweep, verb(uploads), API)
          .compare(move(uploads), peer, () -> stock.move(uploads, host));
    }
    job.row(sweep, "fill", API)
        .compare(fill(), StockArray.fillName(sweep.device()), () -> stock.fill(0, 0));
    DeviceArray<Object> other = job.allocate(scope);
    try (StockArray stockOther = StockArray.of(sweep.device(), job)) {
      job.row(sweep, "device copy", API)
          .compare(done(() -> other.copyFrom(array)), peer, () -> stockOther.copyFrom(stock, 0, 0));
    }
    if (job.count() <= LARGE) {
      job.row(sweep, "toArray", API)
          .compare(
              () -> Timing.keep(array.toArray()),
              "new, " + peer,
              () -> stock.move(false, job.newArray()));
    }
    if (job.count() == USUAL && job.type() == INT) {
      element();
    }
  }

  private void element() throws Exception {
    SweepCase one = SweepCase.of(INT, 1);
    int[] cell = new int[1];
    try (StockArray stockOne = StockArray.of(sweep.device(), one)) {
      job.row(sweep, "get an element", API)
          .compare(() -> array.getInt(7), peer, () -> stockOne.move(false, cell));
      job.row(sweep, "set an element", API)
          .compare(done(() -> array.set(7, 1)), peer, () -> stockOne.move(true, cell));
    }
  }

  private void buffers() throws Exception {
    int skipped = job.offset() * Integer.BYTES;
    int bytes = (int) job.bytes();
    ByteBuffer direct = ByteBuffer.allocateDirect(skipped + bytes).slice(skipped, bytes);
    ByteBuffer pinned =
        scope.allocatePinned(byte[].class, skipped + bytes).asByteBuffer().slice(skipped, bytes);
    for (boolean uploads : UP_AND_DOWN) {
      buffer(uploads, " direct", direct.order(ByteOrder.nativeOrder()));
      buffer(uploads, " pinned", pinned.order(ByteOrder.nativeOrder()));
      for (var segment :
          SegmentBench.moves(array, (int[]) host, job.offset(), uploads).entrySet()) {
        job.row(sweep, verb(uploads) + segment.getKey(), API)
            .compare(
                uploads ? done(segment.getValue()) : segment.getValue(),
                peer,
                () -> stock.move(uploads, host));
      }
    }
  }

  private void buffer(boolean uploads, String kind, ByteBuffer buffer) throws Exception {
    job.row(sweep, verb(uploads) + kind, API)
        .compare(
            uploads ? done(() -> array.copyFrom(buffer)) : () -> array.copyTo(buffer),
            peer,
            stock.moveDirect(uploads, buffer));
  }

  private void rows(int count, int stride) throws Exception {
    String shape = "float[" + count + "][" + stride + "]";
    Object[] rows = (Object[]) Array.newInstance(float.class, count, stride);
    int length = stride - 1;
    DeviceRows<Object> spaced = array.rows(count, length, stride);
    for (boolean uploads : UP_AND_DOWN) {
      if (count < 10_000 || !sweep.device().isGpu()) { // the stock way would take a second a call
        sweep
            .row(verb(uploads) + " x[][]", API, shape)
            .compare(
                uploads ? done(() -> array.copyFrom(rows)) : () -> array.copyTo(rows),
                peer + " of each row",
                () -> stock.moveRows(uploads, rows));
      }
      sweep
          .row(verb(uploads) + " spaced rows", API, shape)
          .compare(
              uploads
                  ? done(() -> spaced.copyFrom(host, 0, stride))
                  : () -> spaced.copyTo(host, 0, stride),
              peer,
              () -> stock.moveSpaced(uploads, host, length, stride));
    }
    DeviceRows<Object> other = job.allocate(scope).rows(count, length, stride);
    try (StockArray stockOther = StockArray.of(sweep.device(), job)) {
      sweep
          .row("device copy of spaced rows", API, shape)
          .compare(
              done(() -> other.copyFrom(spaced)),
              peer,
              () -> stockOther.copyFrom(stock, length, stride));
    }
  }

  private static void onThreads(Sweep sweep, SweepCase job) throws Exception {
    List<SweepCopies> each =
        Stream.generate(() -> new SweepCopies(sweep, job, true)).limit(Sweep.THREADS).toList();
    Device device = sweep.device();
    for (boolean uploads : UP_AND_DOWN) {
      job.rowOnThreads(sweep, verb(uploads), API)
          .compareOnThreads(
              i -> each.get(i).move(uploads),
              StockArray.copyName(device),
              i -> () -> each.get(i).stock.move(uploads, each.get(i).host));
    }
    job.rowOnThreads(sweep, "fill", API)
        .compareOnThreads(
            i -> each.get(i).fill(),
            StockArray.fillName(device),
            i -> () -> each.get(i).stock.fill(0, 0));
    each.forEach(SweepCopies::close);
  }

  @Override
  public void close() {
    stock.close();
    scope.close();
  }
}
