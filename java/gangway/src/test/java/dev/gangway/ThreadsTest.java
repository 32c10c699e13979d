package dev.gangway;

import static dev.gangway.testing.Primitives.assertSorted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.Primitives;
import dev.gangway.testing.Seeds;
import dev.gangway.testing.Threads;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledForJreRange;

@AlsoOnDriverDouble
class ThreadsTest {
  private static void copyAndSort(Device device, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] original = random.longs(random.nextInt(200_000)).toArray();
    try (DeviceStream stream = device.newStream();
        DeviceArray<long[]> array = device.allocateUninitialized(long[].class, original.length)) {
      DeviceArray<long[]> view = array.on(stream);
      view.copyFrom(original);
      view.sort();
      long[] keys = original.clone();
      device.sort(keys);
      assertSorted(original, keys);
      assertArrayEquals(keys, view.toArray());
    }
  }

  @OnEveryDevice
  void sixteenThreadsUseStreamsOfTheirOwn(Device device) {
    Threads.together(
        16,
        thread -> {
          for (int i = 0; i < 50; i++) {
            device.newStream().close();
          }
          copyAndSort(device, thread);
        });
  }

  @OnEveryDevice
  void threadsFillPartsOfOneJavaArray(Device device) {
    int part = 250_001;
    byte[] values = Primitives.random(byte[].class, 8 * part, new SplittableRandom(1));
    byte[] back = new byte[values.length];
    try (DeviceArray<byte[]> array = device.upload(values)) {
      Threads.together(8, i -> array.slice((long) i * part, part).copyTo(back, i * part, part));
    }
    assertArrayEquals(values, back);
  }

  /** Allocates, launches and frees, each through its own call of {@code elsewhere}. */
  private static void passOn(Device device, Consumer<Runnable> elsewhere) {
    try (Program program = device.compile(AddTo.SOURCE)) {
      AtomicReference<DeviceArray<int[]>> array = new AtomicReference<>();
      elsewhere.accept(() -> array.set(device.upload(new int[] {3, 1, 2})));
      elsewhere.accept(() -> program.bind(AddTo.class).add(array.get(), 10));
      assertArrayEquals(new int[] {13, 11, 12}, array.get().toArray());
      long live = device.memory().liveBytes();
      elsewhere.accept(array.get()::close);
      assertTrue(device.memory().liveBytes() < live);
      assertThrows(IllegalStateException.class, array.get()::toArray);
    }
  }

  private static void runOn(ThreadFactory threads, List<Runnable> tasks) {
    Threads.runAll(Executors.newCachedThreadPool(threads), tasks);
  }

  @OnEveryDevice
  void oneThreadAllocatesASecondLaunchesAndAThirdFrees(Device device) {
    passOn(device, step -> runOn(Threads.factory(false), List.of(step)));
  }

  @OnEveryDevice
  @EnabledForJreRange(minVersion = 21)
  void soDoVirtualThreads(Device device) {
    passOn(device, step -> runOn(Threads.factory(true), List.of(step)));
    runOn(
        Threads.factory(true),
        IntStream.range(0, 16).<Runnable>mapToObj(i -> () -> copyAndSort(device, i)).toList());
  }

  @OnEveryDevice
  void soDoCleaners(Device device) {
    passOn(
        device,
        step -> {
          CompletableFuture<Void> found = new CompletableFuture<>();
          CompletableFuture<Void> done = found.thenRun(step);
          Cleaner.create().register(new Object(), () -> found.complete(null));
          while (!done.isDone()) {
            System.gc();
          }
          done.join();
        });
  }

  @OnEveryDevice
  void anInterruptedThreadStillCopiesAndStaysInterrupted(Device device) {
    Threads.together(
        1,
        thread -> {
          Thread.currentThread().interrupt();
          copyAndSort(device, 1);
          assertTrue(Thread.interrupted());
        });
  }

  /** Each use gives all the right data or is refused; none sees the memory's next owner. */
  @OnEveryDevice
  void closeMayRaceWithUse(Device device) {
    Seeds.forAll(
        60,
        random -> {
          int[] values = random.ints(1 + random.nextInt(1 << random.nextInt(4, 20))).toArray();
          Scope scope = device.newScope();
          DeviceArray<int[]> array = scope.upload(values);
          DeviceArray<int[]> view = array.on(scope.newStream());
          List<Runnable> closers = List.of(array::close, scope::close, view.stream()::close);
          Runnable closer = closers.get(random.nextInt(closers.size()));
          long pause = random.nextLong(200_000);
          Threads.together(
              3,
              thread -> {
                if (thread > 0) {
                  readUntilClosed(view, values);
                } else {
                  LockSupport.parkNanos(pause);
                  closer.run();
                  device.allocate(int[].class, values.length).close();
                }
              });
          scope.close();
        });
  }

  private static void readUntilClosed(DeviceArray<int[]> array, int[] values) {
    assertThrows(
        IllegalStateException.class,
        () -> {
          while (!Thread.currentThread().isInterrupted()) {
            assertArrayEquals(values, array.toArray());
          }
        });
  }
}
