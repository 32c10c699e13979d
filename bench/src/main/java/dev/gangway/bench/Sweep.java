package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.MemoryUsage;
import dev.gangway.bench.Timing.Pair;
import dev.gangway.bench.Timing.Work;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** One pass over one device, as a part of the sweep sees it. */
final class Sweep {
  /** The least that a row should reach, as a multiple of the stock way's speed. */
  static final double TARGET = 0.9;

  static final int THREADS = 16;

  private static final long BRIEF_NANOS = 12_000_000;
  private static final long THOROUGH_NANOS = 64_000_000;

  enum Pass {
    WARM(""),
    TWO_CORES(", 2 cores"),
    /** Times one call of the first row that each operation has in each interface. */
    FIRST_CALL(", first call");

    private final String label;

    Pass(String label) {
      this.label = label;
    }
  }

  private final Device device;
  private final Pass pass;
  private final Pattern wanted;
  private final Set<String> called = new HashSet<>();

  Sweep(Device device, Pass pass, Pattern wanted) {
    this.device = device;
    this.pass = pass;
    this.wanted = wanted;
  }

  Device device() {
    return device;
  }

  Pass pass() {
    return pass;
  }

  /** Tells whether to vary every dimension. The other passes take each operation's usual case. */
  boolean isFull() {
    return pass == Pass.WARM;
  }

  /** Returns work that also waits for the device's default stream. */
  Work toTheEnd(Work work) {
    return ArrayOpsBench.toTheEnd(device, work);
  }

  /** Starts a row, such as ("upload", "dev.gangway", "int[1001]"). */
  Row row(String operation, String api, String variant) {
    return new Row(operation, api, variant);
  }

  /** A row to be timed by {@link #compare}. */
  final class Row {
    private final String operation;
    private final String api;
    private final String variant;
    private Work prepare = Timing.NOTHING;
    private double size;
    private boolean isApart;

    private Row(String operation, String api, String variant) {
      this.operation = operation;
      this.api = api;
      this.variant = variant + pass.label;
    }

    /** Runs {@code work}, untimed, before each call of either side. */
    Row prepare(Work work) {
      prepare = work;
      return this;
    }

    /**
     * Enters the row in the growth check, which compares the two largest jobs of its operation and
     * interface. The size is in any unit that the work is proportional to.
     */
    Row grows(double jobSize) {
      size = isFull() ? jobSize : 0;
      return this;
    }

    /** On the CPU, times one side after the other: for a stock way whose idle threads spin. */
    Row apart() {
      isApart = !device.isGpu();
      return this;
    }

    /** Tells whether the row will be timed, for those that cost much to set up. */
    boolean isWanted() {
      return wanted.matcher(SweepResult.name(kind(), variant)).find()
          && !(pass == Pass.FIRST_CALL && called.contains(kind()));
    }

    /** Times the two sides in turns. Each returns when its work is done. */
    void compare(Work ours, String peer, Work stock) throws Exception {
      if (!isWanted()) {
        return;
      }
      if (isApart && pass == Pass.FIRST_CALL) {
        Timing.letThreadsSleep();
      }
      long memory = size > 0 ? memoryOf(ours) : 0;
      Pair times =
          pass == Pass.FIRST_CALL
              ? new Pair(Timing.single(prepare, ours), Timing.single(prepare, stock))
              : steady(ours, stock);
      add(times, peer, memory);
    }

    /** The same with {@link #THREADS} callers at once, each of which gets its work by number. */
    void compareOnThreads(IntFunction<Work> ours, String peer, IntFunction<Work> stock)
        throws Exception {
      if (!isWanted() || pass == Pass.FIRST_CALL) {
        return;
      }
      try (Callers callers = new Callers(THREADS)) {
        Callers.Round ourRound = callers.round(ours);
        Callers.Round stockRound = callers.round(stock);
        Pair rounds = steady(ourRound, stockRound, (double) ourRound.calls() / stockRound.calls());
        add(
            new Pair(rounds.ours() / ourRound.calls(), rounds.theirs() / stockRound.calls()),
            peer,
            0);
      }
    }

    /** Adds times that were measured elsewhere, as by a C program. */
    void report(double ours, String peer, double stock) {
      if (isWanted()) {
        add(new Pair(ours, stock), peer, 0);
      }
    }

    private String kind() {
      return String.join(" / ", device.isGpu() ? "GPU" : "CPU", operation, api);
    }

    private void add(Pair times, String peer, long memory) {
      called.add(kind());
      System.out.println(
          new SweepResult(kind(), variant, times.ours(), peer, times.theirs(), size, memory)
              .toLine());
    }

    private Pair steady(Work ours, Work stock) throws Exception {
      return steady(ours, stock, 1);
    }

    /** A miss is measured again at length, and that result stands, whether better or worse. */
    private Pair steady(Work ours, Work stock, double weight) throws Exception {
      Pair brief = time(ours, stock, BRIEF_NANOS);
      boolean isMet = weight * brief.theirs() / brief.ours() >= TARGET;
      return isMet ? brief : time(ours, stock, THOROUGH_NANOS);
    }

    private Pair time(Work ours, Work stock, long nanos) throws Exception {
      return isApart
          ? Timing.apart(prepare, ours, stock, nanos)
          : Timing.inTurns(prepare, ours, stock, nanos);
    }

    /** Returns what one call takes from the device's pools, which keep it afterwards. */
    private long memoryOf(Work work) throws Exception {
      prepare.run();
      device.trim();
      long before = held(device.memory());
      work.run();
      return held(device.memory()) - before;
    }
  }

  private static long held(MemoryUsage usage) {
    return usage.liveBytes() + usage.pooledBytes() + usage.pinnedBytes() + usage.stagingBytes();
  }
}
