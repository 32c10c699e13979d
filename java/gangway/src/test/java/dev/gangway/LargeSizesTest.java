package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static dev.gangway.testing.Primitives.assertSorted;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class LargeSizesTest {
  private static final long FIVE_GIB = 5L << 30;
  private static final long[] BORDERS = {1L << 31, 1L << 32, FIVE_GIB - 3};

  @OnEveryDevice
  void fiveGibibytesAreAddressedIn64Bits(Device device) {
    assumeRoomFor(device, FIVE_GIB);
    try (DeviceArray<byte[]> array = device.allocate(byte[].class, FIVE_GIB)) {
      checkMarks(array);
      assertRefused(IllegalArgumentException.class, array::toArray, "slice");
    }
    device.trim();
    try (PinnedArray<byte[]> pinned = device.allocatePinned(byte[].class, FIVE_GIB)) {
      checkMarks(pinned);
      assertRefused(IllegalArgumentException.class, pinned::asByteBuffer, "slice");
      assertEquals(3, pinned.slice(1L << 32, 1).asByteBuffer().get());
    }
    device.trim();
  }

  /** The CPU's memory is only ever touched near the marks, which keeps the tests quick. */
  @Test
  void fiveGibibytesCrossTheLinkInOneCopy() {
    Device gpu = Device.best();
    assumeTrue(gpu.isGpu(), "there is no GPU");
    assumeRoomFor(gpu, 2 * FIVE_GIB);
    try (Scope scope = gpu.newScope()) {
      DeviceArray<byte[]> first = scope.allocate(byte[].class, FIVE_GIB);
      DeviceArray<byte[]> pinned = scope.allocatePinned(byte[].class, FIVE_GIB);
      DeviceArray<byte[]> second = scope.allocate(byte[].class, FIVE_GIB);
      setMarks(first);
      pinned.copyFrom(first);
      second.copyFrom(pinned);
      first.fill(-1);
      first.copyFrom(second);
      assertMarks(first);
    }
    gpu.trim();
  }

  private static void checkMarks(DeviceArray<byte[]> array) {
    setMarks(array);
    assertMarks(array);
  }

  /** An offset that lost its high bits would land on another mark, or on a zero. */
  private static void setMarks(DeviceArray<byte[]> array) {
    for (int i = 0; i < BORDERS.length; i++) {
      array.slice(BORDERS[i] - 2, 2).copyFrom(new byte[] {(byte) (i + 11), (byte) (i + 21)});
      array.slice(BORDERS[i], 1).fill(i + 2);
      array.slice(BORDERS[i] + 1, 1).copyFrom(array.slice(BORDERS[i] - 1, 1));
    }
  }

  private static void assertMarks(DeviceArray<byte[]> array) {
    for (int i = 0; i < BORDERS.length; i++) {
      byte[] expected = {0, (byte) (i + 11), (byte) (i + 21), (byte) (i + 2), (byte) (i + 21), 0};
      assertArrayEquals(expected, array.slice(BORDERS[i] - 3, 6).toArray());
    }
    assertArrayEquals(new byte[4], array.slice(0, 4).toArray());
    assertArrayEquals(new byte[][] {{0}, {2}, {3}}, array.rows(3, 1, 1L << 31).toArray());
  }

  @OnEveryDevice
  void aJavaArrayOfMoreThanTwoGibibytesGoesBothWays(Device device) {
    assumeRoomFor(device, (long) Float.BYTES * HugeRoundTrip.LENGTH);
    new ChildJvm()
        .withoutJniChecks()
        .options("-Xmx3g", "-XX:+UseG1GC")
        .run(HugeRoundTrip.class, device.name());
  }

  private static void assumeRoomFor(Device device, long bytes) {
    assumeTrue(
        Math.min(device.memory().freeBytes(), Device.of("cpu").memory().freeBytes()) > bytes,
        "this machine has too little memory");
  }

  static final class HugeRoundTrip {
    static final int LENGTH = 600_000_000;
    private static final int STEP = 1009;

    private HugeRoundTrip() {}

    public static void main(String[] arguments) {
      Device device = Device.of(arguments[0]);
      float[] values = new float[LENGTH];
      for (int i = 0; i < LENGTH; i += STEP) {
        values[i] = mark(i);
      }
      try (DeviceArray<float[]> array = device.upload(values)) {
        Arrays.fill(values, -1);
        array.copyTo(values);
      }
      for (int i = 0; i < LENGTH - 1; i += STEP) {
        assertEquals(mark(i), values[i]);
        assertEquals(0, values[i + 1]);
      }

      int from = LENGTH - 1_000_000;
      float[] tail = Arrays.copyOfRange(values, from, LENGTH);
      device.sort(values, from, LENGTH);
      assertSorted(tail, Arrays.copyOfRange(values, from, LENGTH));
      if (device.isGpu()) {
        sortAll(device, values);
      }
    }

    /** The marks are the whole numbers from 0 on, and all else is 0. */
    private static void sortAll(Device device, float[] values) {
      device.sort(values);
      int greatest = (int) mark(LENGTH - 1);
      for (int i = 0; i < LENGTH; i++) {
        if (values[i] != Math.max(0, i - (LENGTH - 1 - greatest))) {
          fail(values[i] + " was sorted to " + i);
        }
      }
    }

    private static float mark(int index) {
      return Math.floorDiv(index, STEP);
    }
  }
}
