package dev.gangway.bench;

import java.util.Arrays;

/** Median wall-clock times of warm runs, in seconds. */
final class Timing {
  private static final long MEASURE_NANOS = 120_000_000;
  private static final int FEWEST_RUNS = 5;
  private static final int MOST_RUNS = 20_000;

  /** Work that takes this long is run only three times after its warm-up. */
  private static final long SLOW_NANOS = 150_000_000;

  private static final int TURNS = 4;
  private static final int WARMING_CALLS = 20_000;
  private static final long SPINNING_MILLIS = 30;

  /** Threads that wake together can share a core for some ticks of the scheduler. */
  private static final long WAKING_NANOS = 20_000_000;

  /** Calls shorter than this are timed in batches, since reading the clock would count. */
  private static final long BATCH_NANOS = 10_000;

  /** Work to time. */
  @FunctionalInterface
  interface Work {
    void run() throws Exception;
  }

  /**
   * The times of two ways to do one job.
   *
   * @param ours Gangway's
   * @param theirs the peer's
   */
  record Pair(double ours, double theirs) {}

  static final Work NOTHING = () -> {};

  private static volatile Object unmatched = new Object();

  private Timing() {}

  /** Keeps the JIT compiler from dropping a result, with no store for threads to contend for. */
  static void keep(Object result) {
    if (result.equals(unmatched)) {
      unmatched = result;
    }
  }

  static double median(Work work) throws Exception {
    return median(NOTHING, work);
  }

  /** Runs {@code prepare}, untimed, before each run. */
  static double median(Work prepare, Work work) throws Exception {
    return measure(prepare, work, MEASURE_NANOS);
  }

  /** The same in a fifth of the time, for sweeps over many cases. */
  static double briefMedian(Work prepare, Work work) throws Exception {
    return measure(prepare, work, MEASURE_NANOS / 5);
  }

  private static double measure(Work prepare, Work work, long budgetNanos) throws Exception {
    long last;
    long start = System.nanoTime();
    do {
      last = once(prepare, work);
    } while (System.nanoTime() - start < budgetNanos / 3);

    int fewest = last > SLOW_NANOS ? 3 : FEWEST_RUNS;
    long[] nanos = new long[MOST_RUNS];
    int runs = 0;
    start = System.nanoTime();
    while (runs < fewest || (runs < MOST_RUNS && System.nanoTime() - start < budgetNanos)) {
      nanos[runs++] = once(prepare, work);
    }
    Arrays.sort(nanos, 0, runs);
    return nanos[runs / 2] / 1e9;
  }

  /** For work too short to time alone: the time of one call among many. */
  static double each(int calls, Work work) throws Exception {
    return median(repeated(calls, work)) / calls;
  }

  static Work repeated(int calls, Work work) {
    return () -> {
      for (int i = 0; i < calls; i++) {
        work.run();
      }
    };
  }

  static Work inOrder(Work... steps) {
    return () -> {
      for (Work step : steps) {
        step.run();
      }
    };
  }

  static void runFor(long nanos, Work work) throws Exception {
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
      work.run();
    }
  }

  /** Has the JIT compiler optimise work that takes next to no time. */
  static void warmUp(Work work) throws Exception {
    repeated(WARMING_CALLS, work).run();
  }

  /** The time of one call, with no warm-up. */
  static double single(Work prepare, Work work) throws Exception {
    return once(prepare, work) / 1e9;
  }

  /**
   * Lets two sides take turns, so that a slow spell of the machine meets both. The first turn warms
   * up, and a side that is too slow for the budget gets fewer turns unless the race is close.
   */
  static Pair inTurns(Work prepare, Work ours, Work theirs, long budgetNanos) throws Exception {
    long turnNanos = budgetNanos / (2 * TURNS);
    double[] ourTimes = new double[TURNS];
    double[] theirTimes = new double[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
      ourTimes[turn] = turn(prepare, ours, turnNanos);
      boolean isDecided =
          turn > 1 && theirTimes[1] * 1e9 > budgetNanos && theirTimes[1] > 3 * ourTimes[1];
      theirTimes[turn] = isDecided ? theirTimes[1] : turn(prepare, theirs, turnNanos);
    }
    return new Pair(middle(ourTimes, 1, TURNS), middle(theirTimes, 1, TURNS));
  }

  /** For sides with threads of their own, which go on spinning and would hold up the other's. */
  static Pair apart(Work prepare, Work ours, Work theirs, long budgetNanos) throws Exception {
    letThreadsSleep();
    double ourTime = turns(prepare, ours, budgetNanos / 2);
    turn(prepare, theirs, WAKING_NANOS);
    return new Pair(ourTime, turns(prepare, theirs, budgetNanos / 2));
  }

  static void letThreadsSleep() throws InterruptedException {
    Thread.sleep(SPINNING_MILLIS);
  }

  private static double turns(Work prepare, Work work, long budgetNanos) throws Exception {
    double[] times = new double[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
      times[turn] = turn(prepare, work, budgetNanos / TURNS);
    }
    return middle(times, 1, TURNS);
  }

  private static double turn(Work prepare, Work work, long turnNanos) throws Exception {
    double[] times = new double[(int) (turnNanos / BATCH_NANOS) + 1];
    int runs = 0;
    int calls = 1;
    long start = System.nanoTime();
    do {
      long nanos = once(prepare, calls == 1 ? work : repeated(calls, work));
      times[runs++] = nanos / 1e9 / calls;
      if (nanos < BATCH_NANOS && prepare.equals(NOTHING)) {
        calls *= 2;
      }
    } while (runs < times.length && System.nanoTime() - start < turnNanos);
    return middle(times, 0, runs);
  }

  static double middle(double[] values, int from, int to) {
    Arrays.sort(values, from, to);
    return values[(from + to - 1) / 2];
  }

  private static long once(Work prepare, Work work) throws Exception {
    prepare.run();
    long start = System.nanoTime();
    work.run();
    return System.nanoTime() - start;
  }
}
