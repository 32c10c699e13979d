package dev.gangway.bench;

import static dev.gangway.bench.Table.NO_TARGET;

import dev.gangway.Counter;
import dev.gangway.Device;
import dev.gangway.raw.ElementType;
import java.lang.reflect.Array;

/** Large sorts of random keys and timestamps in Java arrays. */
final class SortBench {
  static final int LARGE = 100_000_000;

  private SortBench() {}

  static void onGpu(Device device) throws Exception {
    for (ElementType type : Keys.TYPES) {
      onGpu(device, type, type + "s", Keys.random(type, 3_000_017));
      onGpu(device, type, type + "s", Keys.random(type, LARGE));
    }
    onGpu(device, ElementType.LONG, "timestamps", Keys.timestamps(LARGE));
  }

  private static void onGpu(Device device, ElementType type, String name, Object original)
      throws Exception {
    int count = Array.getLength(original);
    String what = String.format("sort %,d %s", count, name);
    Object ours = type.newArray(count);
    Object theirs = type.newArray(count);
    long bytes = type.bytes(count);
    device.trim();
    double whole = timeOnDevice(device, Counter.SORTS_ON_DEVICE, original, ours);
    double copies = (double) device.memory().pooledBytes() / (double) bytes;

    long workspace = Stock.allocate(3 * bytes + (1 << 20), false);
    double stock =
        Keys.timeSort(original, theirs, keys -> Stock.sort(keys, count, type.keyType(), workspace));
    Stock.free(workspace, false);
    Keys.requireEqual(ours, theirs);
    double target = type.size() == Integer.BYTES ? 6.5 : 3.5;
    Table.compare(what, whole, "copy + CUB + copy", stock, count == LARGE ? target : NO_TARGET);
    if (count != LARGE) {
      return;
    }

    double jdk = Keys.timeSort(original, theirs, Keys::jdkParallelSort);
    Table.compare(what, whole, "parallelSort", jdk, type == ElementType.INT ? 12 : NO_TARGET);
    Table.limit(what + ", scratch beside the keys", copies - 1, "copies", 2);
    device.setMemoryLimit(bytes / 2);
    double inPieces = timeOnDevice(device, Counter.SORTS_IN_PIECES, original, ours);
    device.setMemoryLimit(device.info().memoryBytes());
    Keys.requireEqual(ours, theirs);
    Table.compare(what + ", memory for half", inPieces, "parallelSort", jdk, 3);
  }

  static double timeOnDevice(Device device, Counter route, Object original, Object work)
      throws Exception {
    long before = device.counter(route);
    double seconds = Keys.timeSort(original, work, keys -> Keys.sort(device, keys));
    if (device.counter(route) == before) {
      throw new IllegalStateException("no sort counted as " + route);
    }
    return seconds;
  }

  static void onCpu(Device best) throws Exception {
    Device cpu = Device.of("cpu");
    double target = Runtime.version().feature() >= 25 ? 2 : NO_TARGET;
    for (ElementType type : Keys.TYPES) {
      for (int count = 1_000_000; count <= LARGE; count *= 10) {
        Object original = Keys.random(type, count);
        Object ours = type.newArray(count);
        Object theirs = type.newArray(count);
        double seconds = timeOnDevice(cpu, Counter.SORTS_ON_DEVICE, original, ours);
        double jdk = Keys.timeSort(original, theirs, Keys::jdkParallelSort);
        Keys.requireEqual(ours, theirs);
        Table.compare(
            String.format("CPU sort %,d %ss", count, type), seconds, "parallelSort", jdk, target);
      }
    }
  }
}
