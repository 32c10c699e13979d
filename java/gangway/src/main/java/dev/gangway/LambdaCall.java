package dev.gangway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.raw.Cleanup;
import dev.gangway.raw.Monitoring;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** One call of a loop. The native side reads the lambda's captures, and asks this for the rest. */
final class LambdaCall implements Cleanup.Attempt<RuntimeException> {
  // The bits of a loop's description, above its kind.
  private static final int LONG_INDEX = 16;
  private static final int FAST_MATH = 32;
  private static final int ROW_TABLES = 64;
  private static final int THREADS_SHIFT = 8;

  // The places in `numbers`. Each DeviceArray of a batch has its buffer, offset, length and type.
  private static final int WANTS_REPORT = 0;
  private static final int COUNTS = 1;
  private static final int INDICES = 4;
  private static final int RUNS_IN_JVM = 8;
  private static final int OWNER = 9;
  private static final int STREAM = 10;
  private static final int ARRAYS = 11;
  private static final int ARRAY_NUMBERS = 4;
  private static final int NUMBER_COUNT = ARRAYS + 4 * ARRAY_NUMBERS;

  // What the native call returns when it has not run the loop.
  private static final long HAS_OTHER_CLASSES = -1;
  private static final long NEEDS_ROW_TABLES = -2;

  private static final int MOST_PARTIALS = 1024;

  /** A new array for them can take longer than a short loop does. */
  private static final AtomicReference<long[]> SPARE_PARTIALS = new AtomicReference<>();

  /** A lambda's classes can change between its translation and its launch only if it has a race. */
  private static final int MOST_TRANSLATIONS = 16;

  final LoopKind kind;
  final boolean hasLongIndex;
  final long width;
  final int height;
  Object combiner;

  /** What the JVM runs: the body, or a copy that the native side has given stand-in arrays. */
  Object runningBody;

  /** A reduction's partial results, or a bit for each index of a select. */
  long[] results;

  private final Object body;
  private final Parallel parallel;
  private final LambdaClass lambdaClass;
  private final long[] numbers = new long[NUMBER_COUNT];
  private View<?> indices;
  private StreamChoice choice;
  private DeviceStream stream;
  private List<DeviceArray<?>> lent;
  private AtomicTurn turn;
  private List<Ticket> tickets;
  private volatile Throwable thrown;
  private String source;
  private List<LambdaReport.Movement> movements;

  LambdaCall(
      Parallel parallel,
      LoopKind kind,
      boolean hasLongIndex,
      Object body,
      long width,
      int height,
      int depth) {
    this.parallel = parallel;
    this.kind = kind;
    this.hasLongIndex = hasLongIndex;
    this.body = Objects.requireNonNull(body, "the lambda");
    this.width = width;
    this.height = height;
    this.lambdaClass = LambdaClass.of(body.getClass());
    numbers[WANTS_REPORT] = parallel.listener == null ? 0 : 1;
    numbers[COUNTS] = width;
    numbers[COUNTS + 1] = height;
    numbers[COUNTS + 2] = depth;
  }

  LambdaCall with(Object combiner) {
    this.combiner = Objects.requireNonNull(combiner, "the combiner");
    return this;
  }

  double foldDoubles(double first, Parallel.DoubleCombiner combine) {
    double total = first;
    for (int i = 0, count = findPartials(); i < count; i++) {
      total = combine.apply(total, Double.longBitsToDouble(results[i]));
    }
    SPARE_PARTIALS.setRelease(results);
    return total;
  }

  long foldLongs(long first, Parallel.LongCombiner combine) {
    long total = first;
    for (int i = 0, count = findPartials(); i < count; i++) {
      total = combine.apply(total, results[i]);
    }
    SPARE_PARTIALS.setRelease(results);
    return total;
  }

  private int findPartials() {
    long[] spare = SPARE_PARTIALS.getAndSet(null);
    results = spare == null ? new long[MOST_PARTIALS] : spare;
    return (int) run();
  }

  long[] findBits() {
    results = new long[DeviceArray.javaLength((width + Long.SIZE - 1) / Long.SIZE)];
    run();
    return results;
  }

  /** Returns how many indices pass, and writes them only if the array has room for them all. */
  long findIndices(DeviceArray<?> array) {
    indices = array.view();
    if (prefersJvm()) {
      Selection selection = new Selection(findBits());
      if (selection.count() <= array.length()) {
        selection.copyTo(array.on(stream));
      }
      return selection.count();
    }
    numbers[INDICES] = indices.buffer().id;
    numbers[INDICES + 1] = indices.offset();
    numbers[INDICES + 2] = indices.bytes();
    numbers[INDICES + 3] = indices.type().size();
    results = new long[1];
    run();
    return results[0];
  }

  /** Returns the number of results. */
  long run() {
    Monitoring.poll();
    long count = Cleanup.withRoom(this);
    if (source != null) {
      parallel.listener.accept(new LambdaReport(source, movements));
    }
    return count;
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // gw_loop_kind has the same order
  public long make() {
    int description =
        kind.ordinal()
            | (hasLongIndex ? LONG_INDEX : 0)
            | (parallel.hasFastMath ? FAST_MATH : 0)
            | (kind == LoopKind.BLOCKS ? height << THREADS_SHIFT : 0);
    long outcome = runAs(description);
    return outcome == NEEDS_ROW_TABLES ? runAs(description | ROW_TABLES) : outcome;
  }

  private long runAs(int description) {
    for (Translation known : lambdaClass.translations()) {
      long outcome = known.description == description ? runWith(known) : HAS_OTHER_CLASSES;
      if (outcome != HAS_OTHER_CLASSES) {
        return outcome;
      }
    }
    for (int i = 0; i < MOST_TRANSLATIONS; i++) {
      long outcome = runWith(lambdaClass.translate(description, body, combiner));
      if (outcome != HAS_OTHER_CLASSES) {
        return outcome;
      }
    }
    throw new IllegalStateException(
        "another thread keeps replacing the objects that the lambda uses");
  }

  private long runWith(Translation translation) {
    choice = new StreamChoice(parallel.device, parallel.stream).writes(indices);
    chooseStream();
    runningBody = body;
    try {
      return LambdaCalls.run(translation.id, this, body, combiner, numbers, results);
    } catch (GangwayException failure) {
      if (thrown != null) {
        LambdaCall.<RuntimeException>rethrow(withCallersFrames(thrown));
      }
      throw failure;
    } finally {
      for (int i = 0; lent != null && i < lent.size(); i++) {
        lent.get(i).endLoan();
      }
      lent = null;
      for (int i = 0; tickets != null && i < tickets.size(); i++) {
        tickets.get(i).cancel();
      }
      tickets = null;
      if (turn != null) {
        turn.end();
        turn = null;
      }
      Reference.reachabilityFence(translation);
    }
  }

  /** Kotlin and Scala throw checked exceptions without declaring them. */
  @SuppressWarnings("unchecked")
  private static <X extends Throwable> void rethrow(Throwable thrown) throws X {
    throw (X) thrown;
  }

  /**
   * A worker's stack trace ends at {@link #runChunk}, and so does not show who started the loop.
   * JDK 17's source launcher even fails on so short a trace.
   */
  private static Throwable withCallersFrames(Throwable thrown) {
    StackTraceElement[] own = thrown.getStackTrace();
    if (own.length > 0 && own[own.length - 1].getClassName().equals(LambdaCall.class.getName())) {
      thrown.setStackTrace(
          Stream.concat(Arrays.stream(own), Arrays.stream(new Throwable().getStackTrace()).skip(1))
              .toArray(StackTraceElement[]::new));
    }
    return thrown;
  }

  private boolean prefersJvm() {
    return !parallel.device.isGpu();
  }

  /**
   * A recording must keep the values that fields have now, which the JVM would read again at each
   * replay. So even on the CPU it holds the translated code.
   */
  private void chooseStream() {
    stream = choice.stream();
    numbers[RUNS_IN_JVM] = prefersJvm() && !stream.isRecording ? 1 : 0;
    numbers[OWNER] = stream.isRecording ? stream.recordedThrows.owner() : LambdaCalls.threadId();
    numbers[STREAM] = stream.handle.id;
  }

  /** Takes DeviceArrays and then nulls, and a bit for each that is written. */
  @SuppressWarnings("unused") // called from C
  private void addArrays(
      Object first, Object second, Object third, Object fourth, int written, boolean areLast) {
    addArray(0, first, written);
    addArray(1, second, written);
    addArray(2, third, written);
    addArray(3, fourth, written);
    if (areLast) {
      chooseStream();
    }
  }

  private void addArray(int place, Object captured, int written) {
    if (!(captured instanceof DeviceArray<?> array)) {
      return;
    }
    View<?> view = array.view();
    choice = ((written >> place) & 1) != 0 ? choice.writes(view) : choice.reads(view);
    int at = ARRAYS + place * ARRAY_NUMBERS;
    numbers[at] = view.buffer().id;
    numbers[at + 1] = view.offset();
    numbers[at + 2] = view.length();
    numbers[at + 3] = LambdaCalls.descriptorOf(view);
    if (prefersJvm() && view.device() == parallel.device) {
      lent = lent == null ? new ArrayList<>() : lent;
      array.lend();
      lent.add(array);
    }
  }

  @SuppressWarnings("unused") // called from C
  private int[] columnsOf(Object[] arrays, long written) {
    return RowPools.columnsIfRegular(arrays, written);
  }

  @SuppressWarnings("unused") // called from C
  private Object[] poolRows(Object[] arrays, long unused) {
    return RowPools.layout(arrays);
  }

  @SuppressWarnings("unused") // called from C
  private Object takeTurn(Object[] arrays, long updated) {
    turn = new AtomicTurn(numbers[RUNS_IN_JVM] != 0);
    turn.await(arrays, updated);
    return turn;
  }

  @SuppressWarnings("unused") // called from C
  private long ticketFor(Object shown) {
    Ticket ticket = Ticket.issue(shown);
    if (stream.isRecording) {
      stream.recordedThrows.keep(shown);
    } else {
      tickets = tickets == null ? new ArrayList<>() : tickets;
      tickets.add(ticket);
    }
    return ticket.number;
  }

  /** Runs on the caller and on the workers. Returns false if the body threw. */
  @SuppressWarnings("unused") // called from C
  private boolean runChunk(int chunk, long first, long end) {
    if (lent != null) {
      LambdaThreads.enter();
    }
    try {
      lambdaClass.loops().run(this, chunk, first, end);
      return true;
    } catch (Throwable failure) {
      thrown = thrown == null ? failure : thrown;
      return false;
    } finally {
      if (lent != null) {
        LambdaThreads.leave();
      }
    }
  }

  @SuppressWarnings("unused") // called from C
  private void noteSource(byte[] utf8) {
    source = new String(utf8, UTF_8);
    movements = new ArrayList<>();
  }

  /** The arrays come last first. */
  @SuppressWarnings("unused") // called from C
  private void noteMovement(byte[] utf8, Object array, long up, long down, boolean wasStreamed) {
    String name = new String(utf8, UTF_8);
    boolean isNameless = name.isEmpty() || name.startsWith("arg$");
    movements.add(
        0,
        new LambdaReport.Movement(
            isNameless ? array.getClass().getSimpleName() : name, array, up, down, wasStreamed));
  }
}
