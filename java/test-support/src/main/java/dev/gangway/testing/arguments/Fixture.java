package dev.gangway.testing.arguments;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The values that calls are given, the files in the working folder, and what became of them. */
public final class Fixture {
  private record Watch(String fault, Callable<?> state, BiPredicate<Object, Object> isSound) {}

  private final Map<Integer, IdentityHashMap<Sample, Object>> valuesBySlot = new HashMap<>();
  private final List<Watch> watches = new ArrayList<>();
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  Fixture() {}

  /** Closes something along with the values, unless a call has done so. */
  public <T extends AutoCloseable> T own(T value) {
    owned.push(value);
    return value;
  }

  /** Closes something now, for use as a stale value. */
  public static <T extends AutoCloseable> T closed(T value) throws Exception {
    value.close();
    return value;
  }

  /**
   * Returns a new file in the working folder. The same names recur, which suits the compile cache.
   */
  public static Path newFile(int bytes) throws IOException {
    return Files.writeString(Path.of("file" + listFiles().size()), "f".repeat(bytes));
  }

  /** Puts a device's numbered settings back afterwards, since a huge one may fail later calls. */
  public void restore(int count, IntToLongFunction get, BiConsumer<Integer, Long> set) {
    for (int i = 0; i < count; i++) {
      int setting = i;
      long was = get.applyAsLong(setting);
      owned.push(
          () -> {
            if (get.applyAsLong(setting) != was) {
              set.accept(setting, was);
            }
          });
    }
  }

  /** Names some state that a refused call must leave as it is. */
  public void watch(String what, Callable<?> state) {
    watches.add(new Watch("changes " + what, state, Objects::deepEquals));
  }

  /** Names an amount that a refused call must not raise. A cleaner may lower it at any time. */
  public void gauge(String fault, LongSupplier amount) {
    watches.add(new Watch(fault, amount::getAsLong, (was, is) -> (long) is <= (long) was));
  }

  Object valueOf(int slot, Sample sample) throws Exception {
    IdentityHashMap<Sample, Object> values =
        valuesBySlot.computeIfAbsent(slot, s -> new IdentityHashMap<>());
    if (!values.containsKey(sample)) {
      Object value = sample.maker().call();
      values.put(sample, value);
      watch(sample.label(), () -> Arrays.deepHashCode(new Object[] {value}));
    }
    return values.get(sample);
  }

  Object[] valuesOf(Call call) throws Exception {
    Object[] values = new Object[call.samples().size()];
    for (int slot = 0; slot < values.length; slot++) {
      values[slot] = valueOf(slot, call.samples().get(slot));
    }
    return values;
  }

  /** Returns what some work does that a refusal must not. */
  List<String> harmDoneBy(Callable<?> work) throws Exception {
    watch("files", Fixture::files);
    gauge("leaks a file descriptor", Fixture::descriptors);
    List<Object> before = watches.stream().map(Fixture::stateOf).toList();
    long pauses = pauses();
    work.call();
    List<String> harm = new ArrayList<>(pauses() > pauses ? List.of("sleeps") : List.of());
    for (int i = 0; i < before.size(); i++) {
      Watch watch = watches.get(i);
      if (!watch.isSound().test(before.get(i), stateOf(watch))) {
        harm.add(watch.fault());
      }
    }
    return harm;
  }

  private static Object stateOf(Watch watch) {
    try {
      return watch.state().call();
    } catch (Exception closed) {
      return closed.getClass();
    }
  }

  private static long pauses() {
    return ManagementFactory.getThreadMXBean()
        .getThreadInfo(Thread.currentThread().getId())
        .getWaitedCount();
  }

  private static long descriptors() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }

  private static List<Path> listFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("."))) {
      return files.toList();
    }
  }

  /** A write at a huge position may have made a file huge. */
  private static Map<Path, String> files() throws IOException {
    Map<Path, String> summaries = new TreeMap<>();
    for (Path file : listFiles()) {
      try (InputStream bytes = Files.newInputStream(file)) {
        summaries.put(file, Files.size(file) + " " + Arrays.hashCode(bytes.readNBytes(1 << 16)));
      }
    }
    return summaries;
  }

  void clear() throws IOException {
    while (!owned.isEmpty()) {
      try {
        owned.pop().close();
      } catch (Exception closedAlready) {
        // Some of the replaced APIs refuse a second close.
      }
    }
    for (Path file : listFiles()) {
      Files.delete(file);
    }
    valuesBySlot.clear();
    watches.clear();
  }
}
