package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static dev.gangway.testing.Primitives.ALL_TYPES;
import static dev.gangway.testing.Primitives.assertSameBits;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.raw.Host;
import dev.gangway.raw.Region;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.Primitives;
import dev.gangway.testing.Seeds;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

@AlsoOnDriverDouble
class RowsTest {
  @OnEveryDevice
  void aMatrixIsItsRowsInOrderAndMovesAsOneTransfer(Device device) {
    SplittableRandom random = new SplittableRandom(1);
    for (Class<?> type : ALL_TYPES) {
      checkMatrix(device, type, 3, 5, random);
      checkMatrix(device, type, 20_001, 3, random);
      checkMatrix(device, type, 3, 100_003, random);
    }
    checkMatrix(device, double[].class, 1201, 1301, random);
  }

  private static <T> void checkMatrix(
      Device device, Class<T> type, int count, int length, SplittableRandom random) {
    T flat = Primitives.random(type, count * length, random);
    @SuppressWarnings("unchecked") // an array of Ts
    T[] rows = (T[]) Array.newInstance(type, count);
    Arrays.setAll(rows, row -> Primitives.copy(flat, row * length, length));
    long before = transfers(device);
    try (DeviceArray<T> array = device.upload(rows)) {
      assertEquals(before + 1, transfers(device));
      assertSameBits(flat, array.toArray());
      T[] back = array.toRows(length);
      assertEquals(count, back.length);
      for (int row = 0; row < count; row++) {
        assertSameBits(rows[row], back[row]);
      }
    }
  }

  private static long transfers(Device device) {
    return device.counter(Counter.TRANSFERS_DIRECT) + device.counter(Counter.TRANSFERS_STAGED);
  }

  @OnEveryDevice
  void stridedCopiesLeaveTheGapsAlone(Device device) {
    Seeds.forAll(
        48,
        random -> checkStrides(device, ALL_TYPES.get(random.nextInt(ALL_TYPES.size())), random));
  }

  private static <T> void checkStrides(Device device, Class<T> type, SplittableRandom random) {
    int count = 1 + random.nextInt(400);
    int length = 1 + random.nextInt(1 << random.nextInt(1, 12));
    int stride = length + random.nextInt(9);
    int otherStride = length + random.nextInt(9);
    int start = random.nextInt(5);
    T model = Primitives.random(type, count * stride, random);
    T source = Primitives.random(type, start + count * otherStride, random);
    T blank = Primitives.random(type, start + count * otherStride, random);
    T expected = Primitives.copy(blank);
    try (DeviceArray<T> array = Overloads.upload(device, model);
        DeviceArray<T> second = Overloads.upload(device, blank)) {
      DeviceRows<T> rows = array.rows(count, length, stride);
      rows.copyFrom(source, start, otherStride);
      second.slice(start, second.length() - start).rows(count, length, otherStride).copyFrom(rows);
      rows.copyTo(blank, start, otherStride);

      for (int row = 0; row < count; row++) {
        int there = start + row * otherStride;
        System.arraycopy(source, there, model, row * stride, length);
        System.arraycopy(source, there, expected, there, length);
      }
      assertSameBits(model, array.toArray());
      assertSameBits(expected, second.toArray());
      assertSameBits(expected, blank);
    }
  }

  @OnEveryDevice
  void aBlockOfAMatrixMovesToAndFromRows(Device device) {
    try (DeviceArray<int[]> matrix = device.allocate(int[].class, 9)) {
      DeviceRows<int[]> corner = matrix.slice(4, 5).rows(2, 2, 3);
      corner.copyFrom(new int[][] {{1, 2}, {3, 4}});
      int[][] whole = new int[3][3];
      matrix.copyTo(whole);
      assertArrayEquals(new int[][] {{0, 0, 0}, {0, 1, 2}, {0, 3, 4}}, whole);
      assertArrayEquals(new int[][] {{1, 2}, {3, 4}}, corner.toArray());
    }
  }

  /** The rows are short, and so many that the pieces of the transfer end inside them. */
  @OnEveryDevice
  void aBlockOfManyShortRowsMovesAndLeavesTheRestAlone(Device device) {
    int count = 70_001;
    int[][] rows = new int[count + 3][];
    Arrays.setAll(rows, row -> new int[] {-1, 3 * row - 6, 3 * row - 5, 3 * row - 4, -1});
    int[][] back = new int[count + 3][5];
    try (DeviceArray<int[]> array = device.allocate(int[].class, 3L * count)) {
      Region region = new Region(array.view().buffer().id, 0, count, 12, 12);
      array.view().upload(region, Host.ofRows(rows, 2, 4), 0);
      assertArrayEquals(IntStream.range(0, 3 * count).toArray(), array.toArray());
      array.view().download(Host.ofRows(back, 1, 8), 0, region);
    }
    assertArrayEquals(new int[5], back[0]);
    assertArrayEquals(new int[5], back[count + 1]);
    for (int row = 0; row < count; row++) {
      assertArrayEquals(new int[] {0, 0, 3 * row, 3 * row + 1, 3 * row + 2}, back[row + 1]);
    }
  }

  @OnEveryDevice
  void booleansComeBackAsZeroOrOneWhateverTheDeviceHolds(Device device) {
    for (int length : new int[] {3, 5003}) {
      boolean[][] rows = new boolean[101][length];
      boolean[] truths = new boolean[length];
      Arrays.fill(truths, true);
      try (DeviceArray<boolean[]> array = device.allocate(boolean[].class, 101L * length)) {
        array.view().fill(0x82);
        array.copyTo(rows);
      }
      assertTrue(Arrays.stream(rows).allMatch(row -> Arrays.equals(truths, row)));
    }
  }

  @OnEveryDevice
  void emptyMatricesAreEmptyArrays(Device device) {
    for (int[][] rows : List.of(new int[0][0], new int[3][0])) {
      try (DeviceArray<int[]> array = device.upload(rows)) {
        assertEquals(0, array.length());
        array.copyTo(rows);
      }
    }
  }

  @OnEveryDevice
  void badShapesChangeNothing(Device device) {
    int[][] ragged = {{7, 7}, {7}, {7, 7, 7}};
    int[][] holed = {{7, 7, 7}, null};
    try (DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3, 4, 5, 6})) {
      assertRefused(IllegalArgumentException.class, () -> array.copyFrom(ragged), "row 1");
      assertRefused(NullPointerException.class, () -> array.copyTo(holed), "row 1");
      assertThrows(IllegalArgumentException.class, () -> array.copyFrom(new int[2][2]));
      assertThrows(IllegalArgumentException.class, () -> array.toRows(4));
      assertThrows(IllegalArgumentException.class, () -> array.rows(2, 3, 2));
      assertThrows(
          IllegalArgumentException.class, () -> array.rows(2, 3, 3).copyFrom(array.rows(3, 2, 2)));
      assertThrows(IndexOutOfBoundsException.class, () -> array.rows(2, 3, 4));
      assertThrows(IndexOutOfBoundsException.class, () -> array.rows(Long.MAX_VALUE, 2, 2));
      assertThrows(
          IndexOutOfBoundsException.class, () -> array.rows(2, 3, 3).copyFrom(new int[6], 0, 4));
      assertThrows(IllegalArgumentException.class, () -> device.upload(new String[] {"row"}));
      assertArrayEquals(new int[] {1, 2, 3, 4, 5, 6}, array.toArray());
      assertArrayEquals(new int[] {7, 7, 7}, holed[0]);
    }
  }
}
