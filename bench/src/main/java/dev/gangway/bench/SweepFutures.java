package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.raw.ElementType.INT;

import dev.gangway.DeviceArray;
import dev.gangway.Scope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The sweep's futures. The stock way hands the same work to a thread that waits for it. */
final class SweepFutures {
  private SweepFutures() {}

  static void run(Sweep sweep) throws Exception {
    ExecutorService waiter = Executors.newSingleThreadExecutor();
    try {
      for (SweepCase job : SweepCase.sizes(sweep, INT, TINY, LARGE)) {
        compare(sweep, job, waiter);
      }
    } finally {
      waiter.shutdown();
    }
  }

  private static void compare(Sweep sweep, SweepCase job, ExecutorService waiter) throws Exception {
    try (Scope scope = sweep.device().newScope();
        StockArray stock = StockArray.of(sweep.device(), job)) {
      DeviceArray<Object> array = job.allocate(scope);
      String peer = "an executor's thread";
      job.row(sweep, "fill, and join a future", API)
          .compare(
              () -> {
                array.fill(1);
                array.stream().whenDone().join();
              },
              peer,
              () -> CompletableFuture.runAsync(() -> stock.fill(0, 0), waiter).join());
      job.row(sweep, "download, and join a future", API)
          .compare(
              () -> Timing.keep(array.toArrayAsync().join()),
              peer,
              () ->
                  CompletableFuture.runAsync(() -> stock.move(false, job.newArray()), waiter)
                      .join());
    }
  }
}
