package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.testing.Primitives;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Random arrays, made and compared about as quickly as they are copied. */
final class Values {
  /** A prime, so that a piece that lands in the wrong place shows. */
  private static final int PERIOD = 100_003;

  private static final Map<Class<?>, Object> NOISE =
      Primitives.ALL_TYPES.stream()
          .collect(
              Collectors.toMap(
                  type -> type, type -> Primitives.random(type, PERIOD, new SplittableRandom(1))));

  private Values() {}

  static <T> T random(Class<T> type, int length, SplittableRandom random) {
    T values = Primitives.zeros(type, length);
    int start = random.nextInt(PERIOD);
    for (int done = 0; done < length; start = 0) {
      int count = Math.min(length - done, PERIOD - start);
      System.arraycopy(NOISE.get(type), start, values, done, count);
      done += count;
    }
    return values;
  }

  /** From 1 to {@code most}, with each power of two about as likely. */
  static int length(int most, SplittableRandom random) {
    return Math.min(most, (int) Math.pow(most + 1.0, random.nextDouble()));
  }

  static int[] plus(int[] values, int amount) {
    int[] sums = new int[values.length];
    Arrays.setAll(sums, i -> values[i] + amount);
    return sums;
  }

  /** All NaNs count as equal, since a sort may leave them in any order. */
  static void assertEqual(Object expected, Object actual, String what) {
    if (Objects.deepEquals(expected, actual)) {
      return;
    }
    int length = Array.getLength(expected);
    assertEquals(length, Array.getLength(actual), what);
    for (int i = 0; i < length; i++) {
      if (!Array.get(expected, i).equals(Array.get(actual, i))) {
        assertEquals(Array.get(expected, i), Array.get(actual, i), "element " + i + " of " + what);
      }
    }
  }
}
