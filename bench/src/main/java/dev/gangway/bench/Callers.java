package dev.gangway.bench;

import dev.gangway.bench.Timing.Work;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Threads that make calls at the same time. */
final class Callers implements AutoCloseable {
  /** A round is long enough for the threads' waking not to count. */
  private static final double ROUND_SECONDS = 4e-3;

  private static final int MOST_CALLS = 1 << 16;

  private final int count;
  private final ExecutorService threads;

  Callers(int count) {
    this.count = count;
    threads = Executors.newFixedThreadPool(count);
  }

  /** Each thread doing its own work {@code calls} times. */
  record Round(ExecutorService threads, List<Work> works, int calls) implements Work {
    @Override
    public void run() throws Exception {
      for (Future<Void> done : threads.invokeAll(works.stream().map(this::task).toList())) {
        done.get();
      }
    }

    private Callable<Void> task(Work work) {
      return () -> {
        Timing.repeated(calls, work).run();
        return null;
      };
    }
  }

  Round round(IntFunction<Work> workOfThread) throws Exception {
    List<Work> works = IntStream.range(0, count).mapToObj(workOfThread).toList();
    Round round = new Round(threads, works, 1);
    round.run();
    while (round.calls < MOST_CALLS && Timing.single(Timing.NOTHING, round) < ROUND_SECONDS / 2) {
      round = new Round(threads, works, round.calls * 4);
    }
    return round;
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
