package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.raw.ElementType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;

/** Copies of a MemorySegment beside those of an int[]. */
final class SegmentBench {
  private static final int[] SIZES = {4 << 10, 1 << 20, 16 << 20, 1 << 30};

  /** Equal speed, less the noise between two timings. */
  private static final double TARGET = 0.95;

  private SegmentBench() {}

  /** Returns the sweep's copies of each kind of segment, from an index of the values on. */
  static Map<String, Timing.Work> moves(
      DeviceArray<?> array, int[] values, int from, boolean uploads) {
    MemorySegment heap = MemorySegment.ofArray(values);
    Map<String, Timing.Work> moves = new TreeMap<>();
    for (MemorySegment whole :
        new MemorySegment[] {heap, Arena.ofAuto().allocate(heap.byteSize(), 64)}) {
      MemorySegment part = whole.asSlice((long) from * Integer.BYTES);
      moves.put(
          whole.isNative() ? " native segment" : " heap segment",
          uploads ? () -> array.copyFrom(part) : () -> array.copyTo(part));
    }
    return moves;
  }

  static void run(Device device) throws Exception {
    compare(device, 4000, false); // the JIT compiler needs longer than one row's warm-up
    for (int bytes : SIZES) {
      compare(device, bytes, true);
    }
  }

  private static void compare(Device device, int bytes, boolean prints) throws Exception {
    int[] values = (int[]) Keys.random(ElementType.INT, bytes / Integer.BYTES);
    try (Arena arena = Arena.ofShared();
        DeviceArray<int[]> array = device.upload(values)) {
      MemorySegment heap = MemorySegment.ofArray(values);
      MemorySegment offHeap = arena.allocate(bytes).copyFrom(heap);
      for (boolean uploads : new boolean[] {true, false}) {
        for (MemorySegment segment : new MemorySegment[] {offHeap, heap}) {
          double ours = time(array, segment, uploads);
          double ofArray = CopyBench.time(array, values, uploads);
          String what =
              (uploads ? "upload " : "download ")
                  + Table.size(bytes)
                  + (segment.isNative() ? ", native segment" : ", heap segment");
          if (prints) {
            Table.compareRates(what, bytes, ours, "int[]", ofArray, TARGET);
          }
        }
      }
      if (offHeap.mismatch(heap) != -1) {
        throw new IllegalStateException("the copies differ");
      }
    }
  }

  private static double time(DeviceArray<int[]> array, MemorySegment segment, boolean uploads)
      throws Exception {
    if (!uploads) {
      return Timing.median(() -> array.copyTo(segment));
    }
    return Timing.median(
        () -> {
          array.copyFrom(segment);
          array.stream().synchronize();
        });
  }
}
