package dev.gangway.testing;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;

/** Makes and compares arrays of any primitive type, by their elements' bits. */
public final class Primitives {
  /** The classes of the arrays that can be sorted. */
  public static final List<Class<?>> KEY_TYPES =
      List.of(int[].class, long[].class, float[].class, double[].class);

  /** The classes of all arrays of primitives. */
  public static final List<Class<?>> ALL_TYPES =
      List.of(
          boolean[].class,
          byte[].class,
          char[].class,
          short[].class,
          int[].class,
          long[].class,
          float[].class,
          double[].class);

  private Primitives() {}

  /** Returns an array whose elements have the low bits that a function gives for their index. */
  public static <T> T fromBits(Class<T> type, int length, IntToLongFunction bits) {
    Object array = Array.newInstance(type.getComponentType(), length);
    for (int i = 0; i < length; i++) {
      setBits(array, i, bits.applyAsLong(i));
    }
    return type.cast(array);
  }

  /** Returns an array of random bits, so floating-point arrays hold NaNs with payloads too. */
  public static <T> T random(Class<T> type, int length, SplittableRandom random) {
    return fromBits(type, length, i -> random.nextLong());
  }

  /** Returns an array of zeros. */
  public static <T> T zeros(Class<T> type, int length) {
    return type.cast(Array.newInstance(type.getComponentType(), length));
  }

  /** Returns a copy of some elements. */
  public static <T> T copy(T array, int from, int length) {
    @SuppressWarnings("unchecked") // an object's class is its type
    T copy = zeros((Class<T>) array.getClass(), length);
    System.arraycopy(array, from, copy, 0, length);
    return copy;
  }

  /** Returns a copy. */
  public static <T> T copy(T array) {
    return copy(array, 0, Array.getLength(array));
  }

  /** Returns a copy in the order of {@link Arrays#sort}. */
  public static <T> T sorted(T keys) {
    return sorted(keys, 0, Array.getLength(keys));
  }

  private static <T> T sorted(T keys, int from, int to) {
    T copy = copy(keys);
    if (copy instanceof int[] ints) {
      Arrays.sort(ints, from, to);
    } else if (copy instanceof long[] longs) {
      Arrays.sort(longs, from, to);
    } else if (copy instanceof float[] floats) {
      Arrays.sort(floats, from, to);
    } else {
      Arrays.sort((double[]) copy, from, to);
    }
    return copy;
  }

  /** Asserts that two arrays have one type and the same bits. */
  public static void assertSameBits(Object expected, Object actual) {
    assertEquals(expected.getClass(), actual.getClass());
    assertArrayEquals(bits(expected), bits(actual), expected.getClass().getSimpleName());
  }

  /**
   * Asserts that {@code actual} is what {@link Arrays#sort} makes of a range of {@code original},
   * bit for bit. Only the order of the NaNs among themselves is free.
   */
  public static void assertSorted(Object original, int from, int to, Object actual) {
    Object expected = sorted(original, from, to);
    int firstNan = to;
    while (firstNan > from && Double.isNaN(Array.getDouble(expected, firstNan - 1))) {
      firstNan--;
    }
    long[] expectedBits = bits(expected);
    long[] actualBits = bits(actual);
    Arrays.sort(expectedBits, firstNan, to);
    Arrays.sort(actualBits, firstNan, to);
    assertArrayEquals(expectedBits, actualBits, original.getClass().getSimpleName());
  }

  /** Asserts that {@code actual} is all of {@code original}, sorted. */
  public static void assertSorted(Object original, Object actual) {
    assertSorted(original, 0, Array.getLength(original), actual);
  }

  private static long[] bits(Object array) {
    long[] bits = new long[Array.getLength(array)];
    Arrays.setAll(bits, reader(array));
    return bits;
  }

  private static IntToLongFunction reader(Object array) {
    if (array instanceof boolean[] booleans) {
      return i -> booleans[i] ? 1 : 0;
    } else if (array instanceof byte[] bytes) {
      return i -> bytes[i];
    } else if (array instanceof char[] chars) {
      return i -> chars[i];
    } else if (array instanceof short[] shorts) {
      return i -> shorts[i];
    } else if (array instanceof int[] ints) {
      return i -> ints[i];
    } else if (array instanceof long[] longs) {
      return i -> longs[i];
    } else if (array instanceof float[] floats) {
      return i -> Float.floatToRawIntBits(floats[i]);
    }
    return i -> Double.doubleToRawLongBits(((double[]) array)[i]);
  }

  private static void setBits(Object array, int i, long bits) {
    if (array instanceof boolean[] booleans) {
      booleans[i] = (bits & 1) != 0;
    } else if (array instanceof byte[] bytes) {
      bytes[i] = (byte) bits;
    } else if (array instanceof char[] chars) {
      chars[i] = (char) bits;
    } else if (array instanceof short[] shorts) {
      shorts[i] = (short) bits;
    } else if (array instanceof int[] ints) {
      ints[i] = (int) bits;
    } else if (array instanceof long[] longs) {
      longs[i] = bits;
    } else if (array instanceof float[] floats) {
      floats[i] = Float.intBitsToFloat((int) bits);
    } else {
      ((double[]) array)[i] = Double.longBitsToDouble(bits);
    }
  }
}
