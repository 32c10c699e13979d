package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import java.util.Map;

/** On JDK 22 and later the jar replaces this with the class in src/main/java22. */
final class SegmentBench {
  private SegmentBench() {}

  static Map<String, Timing.Work> moves(
      DeviceArray<?> array, int[] values, int from, boolean uploads) {
    return Map.of();
  }

  static void run(Device device) throws Exception {
    Table.absent("MemorySegment on " + device.name(), "", "it needs JDK 22 or later");
  }
}
