package dev.gangway.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntConsumer;

/** Runs test code on other threads, and passes their failures on. */
public final class Threads {
  private Threads() {}

  /** Makes virtual threads if they are wanted and this JDK has them, and else ordinary ones. */
  public static ThreadFactory factory(boolean virtual) {
    if (!virtual || Runtime.version().feature() < 21) {
      return Thread::new;
    }
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      return (ThreadFactory)
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK should have virtual threads", e);
    }
  }

  /** Starts that many threads together, gives each its number, and waits for all. */
  public static void together(int count, IntConsumer work) {
    Phaser start = new Phaser(count);
    List<Runnable> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      tasks.add(
          () -> {
            start.arriveAndAwaitAdvance();
            work.accept(number);
          });
    }
    runAll(Executors.newCachedThreadPool(), tasks);
  }

  /** Runs the tasks, waits for all, and shuts the executor down. */
  public static void runAll(ExecutorService executor, List<Runnable> tasks) {
    try {
      for (Future<Object> result :
          executor.invokeAll(tasks.stream().map(Executors::callable).toList())) {
        result.get();
      }
    } catch (ExecutionException e) {
      throw new AssertionError("another thread failed: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("interrupted while waiting for other threads", e);
    } finally {
      executor.shutdownNow();
    }
  }
}
