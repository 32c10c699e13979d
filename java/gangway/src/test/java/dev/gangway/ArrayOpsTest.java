package dev.gangway;

import static dev.gangway.Order.ASCENDING;
import static dev.gangway.Order.DESCENDING;
import static dev.gangway.Reduction.ARG_MAX;
import static dev.gangway.Reduction.MAX;
import static dev.gangway.Reduction.MIN;
import static dev.gangway.Reduction.SUM;
import static dev.gangway.testing.Checks.assertRefused;
import static dev.gangway.testing.Primitives.assertSameBits;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.Primitives;
import dev.gangway.testing.Seeds;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

@AlsoOnDriverDouble
class ArrayOpsTest {
  @SuppressWarnings("unchecked") // boxed numbers of one type
  private static int[] stableOrder(Object keys, Order order) {
    Comparator<Integer> rising = Comparator.comparing(i -> (Comparable<Object>) Array.get(keys, i));
    return IntStream.range(0, Array.getLength(keys))
        .boxed()
        .sorted(order == ASCENDING ? rising : rising.reversed())
        .mapToInt(i -> i)
        .toArray();
  }

  private static Object rearranged(Object array, int[] order) {
    Object result = Primitives.copy(array);
    for (int i = 0; i < order.length; i++) {
      System.arraycopy(array, order[i], result, i, 1);
    }
    return result;
  }

  @OnEveryDevice
  @SuppressWarnings("deprecation") // the keys are of any type
  void javaArraysSortAsWithAComparator(Device device) {
    Seeds.forAll(
        24,
        random -> {
          int length = random.nextInt(4) == 0 ? 70_000 : random.nextInt(3000);
          long[] pool = random.longs(1 + length / 3).toArray();
          Object keys =
              Primitives.fromBits(
                  Primitives.ALL_TYPES.get(random.nextInt(8)),
                  length,
                  i -> pool[random.nextInt(pool.length)]);
          Object values =
              Primitives.random(Primitives.ALL_TYPES.get(random.nextInt(8)), length, random);
          Order order = random.nextBoolean() ? ASCENDING : DESCENDING;
          int[] expected = stableOrder(keys, order);
          assertArrayEquals(expected, ArrayOps.argsort(device, keys, order));
          Object sortedKeys = rearranged(keys, expected);
          Object sortedValues = rearranged(values, expected);
          ArrayOps.sortByKey(device, keys, values, order);
          assertSameBits(sortedKeys, keys);
          assertSameBits(sortedValues, values);
        });
  }

  @OnEveryDevice
  void slicesAreSortedGatheredAndSelectedFrom(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<float[]> all = scope.upload(new float[] {9, 0f, Float.NaN, -0f, 2, -1, 2, 9});
      DeviceArray<float[]> keys = all.slice(1, 6);
      DeviceArray<long[]> order =
          ArrayOps.argsort(keys, DESCENDING, scope.allocate(long[].class, 6));
      assertArrayEquals(new long[] {1, 3, 5, 0, 2, 4}, order.toArray());
      DeviceArray<float[]> four = scope.allocate(float[].class, 4);
      assertArrayEquals(
          new float[] {Float.NaN, 2, 2, 0f},
          ArrayOps.gather(keys, order.slice(0, 4), four).toArray());
      ArrayOps.gather(keys.rows(2), scope.upload(new int[] {2, 0}), four);
      assertArrayEquals(new float[] {-1, 2, 0f, Float.NaN}, four.toArray());

      DeviceArray<int[]> places = scope.allocate(int[].class, 4);
      ArrayOps.topK(keys.rows(3), 2, ASCENDING, four, places);
      assertArrayEquals(new float[] {-0f, 0f, -1, 2}, four.toArray());
      assertArrayEquals(new int[] {2, 0, 1, 0}, places.toArray());
      ArrayOps.sortByKey(keys, order, ASCENDING);
      assertArrayEquals(new float[] {9, -1, -0f, 0f, 2, 2, Float.NaN, 9}, all.toArray());
      assertArrayEquals(new long[] {2, 5, 1, 0, 4, 3}, order.toArray());
    }
  }

  @OnEveryDevice
  void wholeArraysGiveNumbersOfTheFittingType(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> ints = scope.upload(new int[] {Integer.MAX_VALUE, -3, Integer.MAX_VALUE});
      assertEquals(2L * Integer.MAX_VALUE - 3, ArrayOps.sum(ints));
      assertEquals(-3, ArrayOps.min(ints));
      assertEquals(0, ArrayOps.argMax(ints));
      assertEquals(Long.MIN_VALUE, ArrayOps.min(scope.upload(new long[] {0, Long.MIN_VALUE})));
      assertEquals(0x1p24 + 1, ArrayOps.sum(scope.upload(new float[] {0x1p24f, 1})));
      DeviceArray<float[]> floats = scope.upload(new float[] {0f, Float.NaN, -0f});
      assertEquals(-0f, ArrayOps.min(floats));
      assertEquals(2, ArrayOps.argMin(floats));
      assertEquals(Float.NaN, ArrayOps.max(floats));
      assertEquals(0.5, ArrayOps.max(scope.upload(new double[] {0.25, 0.5})));
      assertEquals(0.0, ArrayOps.sum(floats.slice(0, 0)));
    }
  }

  @OnEveryDevice
  void rowsAndGroupsReduceAndSumsRun(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> x = scope.upload(new int[] {3, 1, 4, 1, 5, 9});
      DeviceArray<long[]> pair = scope.allocate(long[].class, 2);
      assertArrayEquals(new long[] {8, 15}, ArrayOps.reduce(x.rows(3), SUM, pair).toArray());
      assertArrayEquals(
          new long[] {0, 1}, ArrayOps.reduce(x.rows(2, 2, 3), ARG_MAX, pair).toArray());
      DeviceArray<int[]> room = scope.allocate(int[].class, 6);
      assertArrayEquals(new int[] {3, 4, 8, 9, 14, 23}, ArrayOps.inclusiveScan(x, room).toArray());
      assertArrayEquals(new int[] {0, 3, 4, 8, 9, 14}, ArrayOps.exclusiveScan(x, room).toArray());

      DeviceArray<double[]> keys = scope.upload(new double[] {7, 7, 2, Double.NaN, Double.NaN, 7});
      DeviceArray<double[]> groupKeys = scope.allocate(double[].class, 6);
      ArrayOps.Groups<double[], int[]> groups = ArrayOps.reduceRuns(keys, x, MAX, groupKeys, room);
      assertArrayEquals(new double[] {7, 2, Double.NaN, 7}, groups.keys().toArray());
      assertArrayEquals(new int[] {3, 4, 5, 9}, groups.results().toArray());
      assertArrayEquals(
          new int[] {2, 1, 2, 1}, ArrayOps.countRuns(keys, groupKeys, room).results().toArray());
    }
  }

  @OnEveryDevice
  void halvesKeepTheirFormatThroughEveryOperation(Device device) {
    for (Half format : Half.values()) {
      try (Scope scope = device.newScope()) {
        DeviceArray<short[]> x =
            ArrayOps.convert(scope.upload(new int[] {3, -1, 256, -2}), format, scope);
        assertEquals(256.0, ArrayOps.sum(x));
        assertEquals(-2f, ArrayOps.min(x));
        DeviceArray<int[]> order = ArrayOps.argsort(x, ASCENDING, scope);
        assertHalves(format, ArrayOps.gather(x, order, scope), -2, -1, 3, 256);
        assertHalves(
            format, ArrayOps.gather(x.rows(2), scope.upload(new long[] {1}), scope), 256, -2);
        assertHalves(format, ArrayOps.reduce(x.rows(2), MAX, short[].class, scope), 3, 256);
        assertHalves(format, ArrayOps.exclusiveScan(x, short[].class, scope), 0, 3, 2, 258);
        ArrayOps.Top<short[], int[]> top = ArrayOps.topK(x, 2, DESCENDING, scope);
        assertHalves(format, top.values(), 256, 3);
        assertArrayEquals(new int[] {2, 0}, top.indices().toArray());
        assertArrayEquals(
            new short[] {3, -1, 256, -2}, ArrayOps.convert(x, short[].class, scope).toArray());
        refuse(
            () -> ArrayOps.gather(x, order, scope.allocate(short[].class, 4)),
            "gather: the output holds shorts");
        x.sort();
        assertHalves(format, x, -2, -1, 3, 256);
      }
    }
  }

  private static void assertHalves(Half format, DeviceArray<short[]> array, float... values) {
    assertEquals(Optional.of(format), array.format());
    assertArrayEquals(values, format.decode(array.toArray()));
  }

  @OnEveryDevice
  void smallIntegersAndBooleansAreNumbers(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<boolean[]> mask = scope.upload(new boolean[] {true, false, true, true});
      assertEquals(3L, ArrayOps.sum(mask));
      assertEquals(0, ArrayOps.min(mask));
      assertArrayEquals(
          new int[] {0, 1, 1, 2}, ArrayOps.exclusiveScan(mask, int[].class, scope).toArray());
      assertEquals(65_535, ArrayOps.max(scope.upload(new char[] {1, 65_535})));
      assertEquals((short) -2, ArrayOps.min(scope.upload(new short[] {1, -2})));
      DeviceArray<byte[]> bytes = scope.upload(new byte[] {127, 127, 127, -1});
      assertEquals((byte) -1, ArrayOps.min(bytes));
      ArrayOps.Groups<boolean[], int[]> groups =
          ArrayOps.reduceRuns(mask, bytes, SUM, int[].class, scope);
      assertArrayEquals(new boolean[] {true, false, true}, groups.keys().toArray());
      assertArrayEquals(new int[] {127, 127, 126}, groups.results().toArray());
    }
    char[] chars = Primitives.fromBits(char[].class, 40_000, i -> i * 7919L);
    char[] sorted = chars.clone();
    Arrays.sort(sorted);
    device.sort(chars);
    assertArrayEquals(sorted, chars);
  }

  @OnEveryDevice
  void conversionsAreJavasCasts(Device device) {
    double[] values = {Double.NaN, -0.0, -1.9, 300.7, 3e9, -1e300, 0x1p63, 1 + 0x1p-30};
    try (Scope scope = device.newScope()) {
      DeviceArray<double[]> x = scope.upload(values);
      byte[] bytes = ArrayOps.convert(x, byte[].class, scope).toArray();
      char[] chars = ArrayOps.convert(x, char[].class, scope).toArray();
      int[] ints = ArrayOps.convert(x, int[].class, scope).toArray();
      long[] longs = ArrayOps.convert(x, long[].class, scope).toArray();
      float[] floats = ArrayOps.convert(x, float[].class, scope).toArray();
      for (int i = 0; i < values.length; i++) {
        double value = values[i];
        assertEquals(
            List.of((byte) value, (char) value, (int) value, (long) value, (float) value),
            List.of(bytes[i], chars[i], ints[i], longs[i], floats[i]));
      }
    }
  }

  @OnEveryDevice
  void newOutputsFitAndAreFreedByClosingOrByAFailure(Device device) {
    try (DeviceArray<int[]> keys =
        device.upload(IntStream.range(0, 140_002).map(i -> i / 2).toArray())) {
      long before = device.memory().liveBytes();
      ArrayOps.Groups<int[], int[]> groups = ArrayOps.countRuns(keys, device);
      assertArrayEquals(IntStream.range(0, 70_001).toArray(), groups.keys().toArray());
      assertEquals(140_002L, ArrayOps.sum(groups.results()));
      groups.keys().close();
      groups.results().close();
      assertRefused(
          IndexOutOfBoundsException.class,
          () -> ArrayOps.gather(keys.slice(0, 9), keys, device),
          "gather: ");
      refuse(() -> ArrayOps.topK(keys, Integer.MAX_VALUE, ASCENDING, device), "top k: k is");
      assertEquals(before, device.memory().liveBytes());
    }
  }

  @OnEveryDevice
  void aRecordedGatherReportsABadIndexAtTheNextWait(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<float[]> source = scope.upload(new float[] {1, 20, 300});
      DeviceArray<int[]> indices = scope.upload(new int[] {2, 2});
      DeviceArray<double[]> total = scope.allocate(double[].class, 1);
      Recording step =
          scope.record(stream -> ArrayOps.sum(ArrayOps.gather(source, indices, scope), total));
      step.replay();
      assertEquals(600, total.getDouble(0));
      indices.set(0, 3);
      assertRefused(
          IndexOutOfBoundsException.class,
          () -> {
            step.replay();
            device.synchronize();
          },
          "outside a source of 3");
      indices.set(0, 1);
      step.replay();
      assertEquals(320, total.getDouble(0));
    }
  }

  @OnEveryDevice
  void whatDoesNotWaitCanBeRecorded(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> x = scope.upload(new int[] {2, -1, 3});
      DeviceArray<int[]> tags = scope.upload(new int[] {10, 20, 30});
      DeviceArray<int[]> out = scope.allocate(int[].class, 4);
      Recording step =
          scope.record(
              stream -> {
                ArrayOps.sortByKey(x.on(stream), tags, DESCENDING);
                ArrayOps.inclusiveScan(x, x.on(stream));
                ArrayOps.reduce(x.on(stream).rows(3), SUM, out.slice(0, 1));
                ArrayOps.topK(
                    x.on(stream).rows(3), 1, DESCENDING, out.slice(1, 1), out.slice(2, 1));
                ArrayOps.fillUniform(out.slice(3, 1).on(stream), 0, 0);
                assertRefused(
                    IllegalArgumentException.class, () -> ArrayOps.sum(x.on(stream)), "recorded");
              });
      assertArrayEquals(new int[4], out.toArray());
      step.replay();
      step.replay();
      assertArrayEquals(new int[] {5, 9, 12}, x.toArray());
      assertArrayEquals(new int[] {10, 20, 30}, tags.toArray());
      assertArrayEquals(new int[] {26, 12, 2, 0x6627e8d5}, out.toArray());
    }
  }

  @OnEveryDevice
  @SuppressWarnings("deprecation") // the old calls keep their own names
  void aRefusalNamesTheCallThatWasMade(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> x = scope.upload(new int[] {3, 1, 2});
      DeviceArray<int[]> one = scope.allocate(int[].class, 1);
      DeviceArray<int[]> other = scope.allocate(int[].class, 1);
      Class<IndexOutOfBoundsException> noRoom = IndexOutOfBoundsException.class;
      assertRefused(noRoom, () -> ArrayOps.countRuns(x, one, other), "count runs: the keys form 3");
      assertRefused(noRoom, () -> ArrayOps.reduceRuns(x, x, SUM, one, other), "reduce runs: the");
      refuse(() -> ArrayOps.countRuns(x, one, one), "count runs: the output overlaps");
      refuse(() -> ArrayOps.reduceRuns(x, one, SUM, int[].class, scope), "reduce runs: the array");
      refuse(() -> ArrayOps.countByKey(x, one, one), "count by key: ");
      refuse(() -> ArrayOps.reduceByKey(x, x, SUM, one, one), "reduce by key: ");
      refuse(() -> Tables.median(x.slice(0, 0)), "median: ");
      refuse(() -> Tables.quantiles(x.slice(0, 0), 0.5), "quantiles: ");
    }
  }

  @OnEveryDevice
  void badInputIsRefusedAndChangesNothing(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> x = scope.upload(new int[] {3, 1, 2});
      DeviceArray<int[]> y = scope.allocate(int[].class, 3);
      assertRefused(
          IndexOutOfBoundsException.class,
          () -> ArrayOps.gather(x, x, y),
          "index 3, at position 0");
      refuse(() -> ArrayOps.sortByKey(x, y.slice(0, 2), ASCENDING), "2 elements, but must have 3");
      refuse(() -> ArrayOps.sortByKey(device, new int[3], new long[2], ASCENDING), "must have 3");
      refuse(() -> ArrayOps.topK(x.rows(3), 4, ASCENDING, y, y), "k is 4, but a row has 3");
      refuse(() -> ArrayOps.topK(x.rows(3), -1, ASCENDING, y, y), "k is -1");
      refuse(() -> ArrayOps.min(x.slice(0, 0)), "min: an empty array has no minimum");
      refuse(() -> ArrayOps.reduce(x.rows(3, 0, 0), MIN, y), "no minimum");
      refuse(
          () -> ArrayOps.inclusiveScan(x, float[].class, scope),
          "inclusive scan: the output holds floats, but must hold ints or longs for sums of ints");
      refuse(() -> ArrayOps.fillNormal(y, 0, 0), "floats or doubles");
      refuse(
          () -> ArrayOps.sortByKey(x.on(scope.newStream()), y.on(scope.newStream()), ASCENDING),
          "two streams");
      int[] both = {2, 1};
      refuse(() -> ArrayOps.sortByKey(device, both, both, ASCENDING), "one array");
      assertArrayEquals(new int[] {3, 1, 2}, x.toArray());
      assertArrayEquals(new int[3], y.toArray());
    }
  }

  @OnEveryDevice
  void anArrayOfAnotherDeviceIsRefused(Device device) {
    assumeTrue(device.isGpu(), "this needs a GPU beside the CPU");
    try (DeviceArray<int[]> x = device.upload(new int[] {3, 1, 2});
        DeviceArray<int[]> indices = device.allocate(int[].class, 3);
        DeviceArray<int[]> elsewhere = Device.of("cpu").allocate(int[].class, 3)) {
      refuse(() -> ArrayOps.sortByKey(x, elsewhere, ASCENDING), "is on cpu");
      refuse(() -> ArrayOps.gather(elsewhere, indices, x), "is on cpu");
      assertArrayEquals(new int[] {3, 1, 2}, x.toArray());
    }
  }

  private static void refuse(Executable call, String message) {
    assertRefused(IllegalArgumentException.class, call, message);
  }
}
