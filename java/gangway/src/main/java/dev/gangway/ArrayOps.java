package dev.gangway;

import static dev.gangway.ArrayCalls.call;
import static dev.gangway.ArrayCalls.queue;
import static dev.gangway.ArrayCalls.words;
import static dev.gangway.Outputs.allocatedBy;
import static dev.gangway.Outputs.lengthOfRows;

import dev.gangway.raw.ElementType;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Conversions, sorts that carry values, gathers, reductions, scans, the top k and random numbers,
 * for arrays of every type, {@linkplain DeviceArray#format 16-bit floats} too.
 *
 * <pre>{@code
 * DeviceArray<int[]> order = ArrayOps.argsort(prices, DESCENDING, scope);
 * double total = ArrayOps.sum(prices).doubleValue();
 * }</pre>
 *
 * <p>A call takes its outputs, or an {@link Allocator} that is to own new ones, and returns them.
 * Outputs overlap no other operand, and indices are ints or longs. A call goes to a stream by the
 * {@linkplain DeviceStream usual rule}, and can be {@linkplain Allocator#record recorded} unless it
 * waits.
 *
 * <p>Floats are ordered as by {@link Float#compare}, and booleans count as 0 and 1. A sum has the
 * same bits on every run on one device.
 */
public final class ArrayOps {
  /** New outputs have room for this many groups at first. More groups take a second pass. */
  private static final long LIKELY_GROUPS = 1 << 16;

  private ArrayOps() {}

  /**
   * Converts each element as a cast does in Java. 16-bit floats are rounded to nearest even, and a
   * boolean is true for all but zero. The output may be the input.
   */
  public static <T> DeviceArray<T> convert(DeviceArray<?> input, DeviceArray<T> output) {
    queue(
        on -> ArrayCalls.convert(on, words(input), words(output)), 1, output.view(), input.view());
    return output;
  }

  /** The same into a new array of a type such as {@code float[].class}. */
  public static <T> DeviceArray<T> convert(DeviceArray<?> input, Class<T> type, Allocator owner) {
    return allocatedBy(owner, made -> convert(input, made.of(type, (Half) null, input.length())));
  }

  /** The same into new 16-bit floats. */
  public static DeviceArray<short[]> convert(DeviceArray<?> input, Half format, Allocator owner) {
    Objects.requireNonNull(format, "the format");
    return allocatedBy(
        owner, made -> convert(input, made.of(short[].class, format, input.length())));
  }

  /** Sorts the keys in place, and moves each value with its key. Equal keys keep their order. */
  public static void sortByKey(DeviceArray<?> keys, DeviceArray<?> values, Order order) {
    queue(
        on -> ArrayCalls.sort(on, words(keys), words(values), order.code, true),
        2,
        keys.view(),
        values.view());
  }

  /**
   * The same for Java arrays; the values are primitives of any type. It waits, and runs on the CPU
   * below the device's {@linkplain Device#sortThreshold threshold}.
   */
  public static void sortByKey(Device device, boolean[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with bytes as keys. */
  public static void sortByKey(Device device, byte[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with chars as keys. */
  public static void sortByKey(Device device, char[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with shorts as keys. */
  public static void sortByKey(Device device, short[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with ints as keys. */
  public static void sortByKey(Device device, int[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with longs as keys. */
  public static void sortByKey(Device device, long[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with floats as keys. */
  public static void sortByKey(Device device, float[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** The same for Java arrays, with doubles as keys. */
  public static void sortByKey(Device device, double[] keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /**
   * The same for Java arrays of primitives.
   *
   * @deprecated the compiler cannot check these keys; give them their own type
   */
  @Deprecated
  public static void sortByKey(Device device, Object keys, Object values, Order order) {
    ArrayCalls.sortOnHeap(device, keys, values, order, true);
  }

  /** Gives the keys' positions in the order of a stable sort, and leaves the keys alone. */
  public static <I> DeviceArray<I> argsort(
      DeviceArray<?> keys, Order order, DeviceArray<I> indices) {
    queue(
        on -> ArrayCalls.sort(on, words(keys), words(indices), order.code, false),
        1,
        indices.view(),
        keys.view());
    return indices;
  }

  /** The same into new ints. */
  public static DeviceArray<int[]> argsort(DeviceArray<?> keys, Order order, Allocator owner) {
    return allocatedBy(owner, made -> argsort(keys, order, made.ints(keys.length())));
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, boolean[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, byte[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, char[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, short[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, int[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, long[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, float[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /** The same for a Java array. It waits. */
  public static int[] argsort(Device device, double[] keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  /**
   * The same for a Java array of primitives.
   *
   * @deprecated the compiler cannot check these keys; give them their own type
   */
  @Deprecated
  public static int[] argsort(Device device, Object keys, Order order) {
    return argsortOnHeap(device, keys, order);
  }

  private static int[] argsortOnHeap(Device device, Object keys, Order order) {
    int[] indices = new int[ElementType.lengthOf(keys)];
    ArrayCalls.sortOnHeap(device, keys, indices, order, false);
    return indices;
  }

  /**
   * Sets {@code output[i] = source[indices[i]]}. It waits, unless it is being recorded.
   *
   * @throws IndexOutOfBoundsException for a bad index, with nothing written. After a replay it
   *     comes from the thread's next call that waits, as a {@linkplain Parallel lambda}'s does
   */
  public static <T> DeviceArray<T> gather(
      DeviceArray<T> source, DeviceArray<?> indices, DeviceArray<T> output) {
    return gather(source.rows(1), indices, output);
  }

  /** The same into a new array. */
  public static <T> DeviceArray<T> gather(
      DeviceArray<T> source, DeviceArray<?> indices, Allocator owner) {
    return gather(source.rows(1), indices, owner);
  }

  /** The same for whole rows, which the output gets with no gaps between them. */
  public static <T> DeviceArray<T> gather(
      DeviceRows<T> source, DeviceArray<?> indices, DeviceArray<T> output) {
    View<?>[] arrays = {output.view(), source.view(), indices.view()};
    DeviceStream stream = ArrayCalls.streamOf(1, arrays);
    if (stream.isRecording) {
      RecordedGather.note(stream, source, indices, output);
    } else {
      queue(on -> ArrayCalls.gather(on, words(source), words(indices), words(output)), 1, arrays);
    }
    return output;
  }

  /** The same for whole rows, into a new array. */
  public static <T> DeviceArray<T> gather(
      DeviceRows<T> source, DeviceArray<?> indices, Allocator owner) {
    long length = lengthOfRows(indices.length(), source.length());
    return allocatedBy(owner, made -> gather(source, indices, made.like(source.view(), length)));
  }

  /** Waits for the sum: a Double for floating-point numbers, and otherwise a Long. */
  public static Number sum(DeviceArray<?> input) {
    long bits = reduceWhole(input, Reduction.SUM);
    if (input.view().isFloatingPoint()) {
      return Double.longBitsToDouble(bits);
    }
    return bits;
  }

  /** Leaves the sum in an array of one element, typed as by {@link #reduce}, and does not wait. */
  public static <R> DeviceArray<R> sum(DeviceArray<?> input, DeviceArray<R> result) {
    return reduce(asRow(input), Reduction.SUM, Objects.requireNonNull(result, "the result"));
  }

  private static <T> DeviceRows<T> asRow(DeviceArray<T> input) {
    return input.rows(1, input.length(), input.length());
  }

  /**
   * Waits for the least element, which is NaN only if all are. A 16-bit float comes as a Float, and
   * a char or a boolean as an Integer.
   */
  public static Number min(DeviceArray<?> input) {
    return boxed(input, reduceWhole(input, Reduction.MIN));
  }

  /** Waits for the greatest element, which is NaN if any is. */
  public static Number max(DeviceArray<?> input) {
    return boxed(input, reduceWhole(input, Reduction.MAX));
  }

  /** Waits for the first index of the least element. */
  public static long argMin(DeviceArray<?> input) {
    return reduceWhole(input, Reduction.ARG_MIN);
  }

  /** Waits for the first index of the greatest element. */
  public static long argMax(DeviceArray<?> input) {
    return reduceWhole(input, Reduction.ARG_MAX);
  }

  private static long reduceWhole(DeviceArray<?> input, Reduction reduction) {
    return call(on -> ArrayCalls.reduce(on, words(input), reduction.code), 0, input.view());
  }

  private static Number boxed(DeviceArray<?> input, long bits) {
    return switch (input.format().isPresent() ? ElementType.FLOAT : input.view().type()) {
      case BYTE -> (byte) bits;
      case SHORT -> (short) bits;
      case BOOLEAN, CHAR, INT -> (int) bits;
      case LONG -> bits;
      case FLOAT -> (float) Double.longBitsToDouble(bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
    };
  }

  /**
   * Gives one result for each row: an index within it, or a number of the input's type. Sums may
   * also go to a wider type of their kind: ints or longs, or floats or doubles. Those of booleans
   * must.
   */
  public static <R> DeviceArray<R> reduce(
      DeviceRows<?> input, Reduction reduction, DeviceArray<R> output) {
    queue(
        on -> ArrayCalls.reduceRows(on, words(input), reduction.code, words(output)),
        1,
        output.view(),
        input.view());
    return output;
  }

  /** The same into a new array of the given type. Shorts keep the input's format. */
  public static <R> DeviceArray<R> reduce(
      DeviceRows<?> input, Reduction reduction, Class<R> type, Allocator owner) {
    return allocatedBy(
        owner, made -> reduce(input, reduction, made.of(type, input.view(), input.count())));
  }

  /**
   * Gives each element's sum with those before it, typed as by {@link #reduce}. The output may be
   * the input.
   */
  public static <T> DeviceArray<T> inclusiveScan(DeviceArray<?> input, DeviceArray<T> output) {
    return scan(input, output, true);
  }

  /** The same into a new array of the given type. */
  public static <T> DeviceArray<T> inclusiveScan(
      DeviceArray<?> input, Class<T> type, Allocator owner) {
    return allocatedBy(
        owner, made -> scan(input, made.of(type, input.view(), input.length()), true));
  }

  /**
   * Gives the sum of the elements before each, typed as by {@link #reduce}. The output may be the
   * input.
   */
  public static <T> DeviceArray<T> exclusiveScan(DeviceArray<?> input, DeviceArray<T> output) {
    return scan(input, output, false);
  }

  /** The same into a new array of the given type. */
  public static <T> DeviceArray<T> exclusiveScan(
      DeviceArray<?> input, Class<T> type, Allocator owner) {
    return allocatedBy(
        owner, made -> scan(input, made.of(type, input.view(), input.length()), false));
  }

  private static <T> DeviceArray<T> scan(
      DeviceArray<?> input, DeviceArray<T> output, boolean isInclusive) {
    queue(
        on -> ArrayCalls.scan(on, words(input), words(output), isInclusive),
        1,
        output.view(),
        input.view());
    return output;
  }

  /**
   * The results of a reduction by key, with one element for each group. They are slices if the call
   * was given its outputs.
   *
   * @param <K> the Java array that matches the keys
   * @param <R> the Java array that matches the results
   * @param keys each group's key
   * @param results each group's sum, minimum, maximum or size
   */
  public record Groups<K, R>(DeviceArray<K> keys, DeviceArray<R> results) {}

  /**
   * Gives the sum, minimum or maximum of the values in each group, typed as by {@link #reduce}, and
   * waits. A group is a run of equal neighbouring keys; {@link Tables#groupBy} makes one for each
   * distinct key. The two outputs have one length, which may exceed the number of groups.
   *
   * @throws IndexOutOfBoundsException if the outputs are too short; they then hold the first groups
   */
  public static <K, R> Groups<K, R> reduceRuns(
      DeviceArray<K> keys,
      DeviceArray<?> values,
      Reduction reduction,
      DeviceArray<K> groupKeys,
      DeviceArray<R> results) {
    return reducingRuns(() -> reduceByKey(keys, values, reduction, groupKeys, results));
  }

  /** The same into new arrays, with results of the given type. Shorts keep the values' format. */
  public static <K, R> Groups<K, R> reduceRuns(
      DeviceArray<K> keys,
      DeviceArray<?> values,
      Reduction reduction,
      Class<R> type,
      Allocator owner) {
    View<?> input = values.view();
    return reducingRuns(
        () ->
            groupAnew(keys, values, reduction, owner, (made, room) -> made.of(type, input, room)));
  }

  /** The same with each group's size, as an int or a long. */
  public static <K, R> Groups<K, R> countRuns(
      DeviceArray<K> keys, DeviceArray<K> groupKeys, DeviceArray<R> counts) {
    return countingRuns(() -> countByKey(keys, groupKeys, counts));
  }

  /** The same into new arrays. */
  public static <K> Groups<K, int[]> countRuns(DeviceArray<K> keys, Allocator owner) {
    return countingRuns(() -> groupAnew(keys, null, Reduction.SUM, owner, Outputs::ints));
  }

  private static <T> T reducingRuns(Supplier<T> call) {
    return ArrayCalls.renamed("reduce by key", "reduce runs", call);
  }

  private static <T> T countingRuns(Supplier<T> call) {
    return ArrayCalls.renamed("count by key", "count runs", call);
  }

  /**
   * The same as {@link #reduceRuns}.
   *
   * @deprecated keys that are not sorted get several groups each. Use {@link Tables#groupBy}, or
   *     {@link #reduceRuns} if runs are what you mean
   */
  @Deprecated
  public static <K, R> Groups<K, R> reduceByKey(
      DeviceArray<K> keys,
      DeviceArray<?> values,
      Reduction reduction,
      DeviceArray<K> groupKeys,
      DeviceArray<R> results) {
    Objects.requireNonNull(values, "the values");
    long groups = group(keys, values, reduction, groupKeys, results, false);
    return new Groups<>(groupKeys.slice(0, groups), results.slice(0, groups));
  }

  /**
   * The same as {@link #countRuns}.
   *
   * @deprecated keys that are not sorted get several groups each. Use {@link Tables#groupBy}, or
   *     {@link #countRuns} if runs are what you mean
   */
  @Deprecated
  public static <K, R> Groups<K, R> countByKey(
      DeviceArray<K> keys, DeviceArray<K> groupKeys, DeviceArray<R> counts) {
    Objects.requireNonNull(counts, "the counts");
    long groups = group(keys, null, Reduction.SUM, groupKeys, counts, false);
    return new Groups<>(groupKeys.slice(0, groups), counts.slice(0, groups));
  }

  /** Returns the number of groups. With null for the values it counts. */
  private static long group(
      DeviceArray<?> keys,
      DeviceArray<?> values,
      Reduction reduction,
      DeviceArray<?> groupKeys,
      DeviceArray<?> results,
      boolean mayLackRoom) {
    long[] valueWords = values == null ? null : words(values);
    return call(
        on ->
            ArrayCalls.reduceByKey(
                on,
                words(keys),
                valueWords,
                reduction.code,
                words(groupKeys),
                words(results),
                mayLackRoom),
        2,
        groupKeys.view(),
        results.view(),
        keys.view(),
        (values == null ? keys : values).view());
  }

  private static <K, R> Groups<K, R> groupAnew(
      DeviceArray<K> keys,
      DeviceArray<?> values,
      Reduction reduction,
      Allocator owner,
      BiFunction<Outputs, Long, DeviceArray<R>> newResults) {
    return allocatedBy(
        owner,
        made -> {
          for (long room = Math.min(keys.length(), LIKELY_GROUPS); ; made.free()) {
            DeviceArray<K> groupKeys = made.like(keys.view(), room);
            DeviceArray<R> results = newResults.apply(made, room);
            long groups = group(keys, values, reduction, groupKeys, results, true);
            if (groups <= room) {
              // Unlike slices, these own their memory.
              return new Groups<>(
                  new DeviceArray<>(groupKeys.view().slice(0, groups)),
                  new DeviceArray<>(results.view().slice(0, groups)));
            }
            room = groups;
          }
        });
  }

  /**
   * The results of {@link #topK}, with {@code k} elements for each row.
   *
   * @param <T> the Java array that matches the values
   * @param <I> the Java array that matches the indices
   * @param values the first elements of each row, in order
   * @param indices where each is within its row
   */
  public record Top<T, I>(DeviceArray<T> values, DeviceArray<I> indices) {}

  /**
   * Gives the first {@code k} elements that a stable sort of each row would, and their indices
   * within it. Both outputs have {@code k} elements for each row.
   *
   * @param order {@link Order#DESCENDING} for the greatest
   */
  public static <T, I> Top<T, I> topK(
      DeviceRows<T> input, int k, Order order, DeviceArray<T> values, DeviceArray<I> indices) {
    topK(input, (long) k, order, values, indices);
    return new Top<>(values, indices);
  }

  /** The same for a {@code k} that need not fit an int. */
  public static <T> void topK(
      DeviceRows<T> input, long k, Order order, DeviceArray<T> values, DeviceArray<?> indices) {
    queue(
        on -> ArrayCalls.topK(on, words(input), k, order.code, words(values), words(indices)),
        2,
        values.view(),
        indices.view(),
        input.view());
  }

  /** The same into new arrays. */
  public static <T> Top<T, int[]> topK(DeviceRows<T> input, int k, Order order, Allocator owner) {
    // A bad k gets no room, and is then refused.
    long length = k < 0 || k > input.length() ? 0 : input.count() * k;
    return allocatedBy(
        owner, made -> topK(input, k, order, made.like(input.view(), length), made.ints(length)));
  }

  /** The same for a whole array. */
  public static <T> Top<T, int[]> topK(DeviceArray<T> input, int k, Order order, Allocator owner) {
    return topK(asRow(input), k, order, owner);
  }

  /**
   * Fills an array with random bits, or with floating-point numbers in [0, 1), the same on every
   * device. Element i gets number {@code offset + i} of the seed's Philox sequence.
   */
  public static <T> DeviceArray<T> fillUniform(DeviceArray<T> output, long seed, long offset) {
    queue(on -> ArrayCalls.fillRandom(on, words(output), seed, offset, false), 1, output.view());
    return output;
  }

  /**
   * The same with floating-point numbers of mean 0 and variance 1, whose last bits vary by device.
   */
  public static <T> DeviceArray<T> fillNormal(DeviceArray<T> output, long seed, long offset) {
    queue(on -> ArrayCalls.fillRandom(on, words(output), seed, offset, true), 1, output.view());
    return output;
  }
}
