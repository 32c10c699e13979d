package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.raw.ElementType;
import java.lang.reflect.Array;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/** Arrays of any of the four key types. */
final class Keys {
  static final List<ElementType> TYPES =
      List.of(ElementType.INT, ElementType.LONG, ElementType.FLOAT, ElementType.DOUBLE);

  private Keys() {}

  static Object random(ElementType type, int count) {
    SplittableRandom random = new SplittableRandom(count);
    return of(type, count, i -> type == ElementType.INT ? random.nextInt() : random.nextLong());
  }

  /** A year's milliseconds since 1970, in random order. */
  static long[] timestamps(int count) {
    long start = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();
    long end = start + Duration.ofDays(365).toMillis();
    return new SplittableRandom(count).longs(count, start, end).parallel().toArray();
  }

  static Object of(ElementType type, int count, IntToLongFunction value) {
    Object keys = type.newArray(count);
    for (int i = 0; i < count; i++) {
      long key = value.applyAsLong(i);
      switch (type) {
        case INT -> ((int[]) keys)[i] = (int) key;
        case LONG -> ((long[]) keys)[i] = key;
        case FLOAT -> ((float[]) keys)[i] = (float) key;
        default -> ((double[]) keys)[i] = (double) key;
      }
    }
    return keys;
  }

  static void sort(Device device, Object keys) {
    dispatch(keys, device::sort, device::sort, device::sort, device::sort);
  }

  static void jdkSort(Object keys) {
    dispatch(keys, Arrays::sort, Arrays::sort, Arrays::sort, Arrays::sort);
  }

  static void jdkParallelSort(Object keys) {
    dispatch(
        keys,
        Arrays::parallelSort,
        Arrays::parallelSort,
        Arrays::parallelSort,
        Arrays::parallelSort);
  }

  /** Times a sort of fresh copies of {@code original}, and leaves the result in {@code work}. */
  static double timeSort(Object original, Object work, Consumer<Object> sort) throws Exception {
    return Timing.median(
        () -> System.arraycopy(original, 0, work, 0, Array.getLength(work)),
        () -> sort.accept(work));
  }

  static void requireEqual(Object ours, Object theirs) {
    if (!Objects.deepEquals(ours, theirs)) {
      throw new IllegalStateException("Gangway's result differs from its peer's");
    }
  }

  private static void dispatch(
      Object keys,
      Consumer<int[]> ints,
      Consumer<long[]> longs,
      Consumer<float[]> floats,
      Consumer<double[]> doubles) {
    if (keys instanceof int[] array) {
      ints.accept(array);
    } else if (keys instanceof long[] array) {
      longs.accept(array);
    } else if (keys instanceof float[] array) {
      floats.accept(array);
    } else {
      doubles.accept((double[]) keys);
    }
  }
}
