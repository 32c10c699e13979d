package dev.gangway;

import dev.gangway.raw.Cleanup;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.Host;
import dev.gangway.raw.Monitoring;
import dev.gangway.raw.NativeLibrary;
import java.lang.reflect.Array;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** The calls of gangway/array.h. A device array crosses as its {@link #words}. */
final class ArrayCalls {
  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(ArrayCalls.class, "arrays");

  private ArrayCalls() {}

  /** Makes a call that writes the first {@code written} of its arrays, and only reads the rest. */
  static long call(LongUnaryOperator onStream, int written, View<?>... arrays) {
    long stream = streamOf(written, arrays).handle.id;
    long result = withRoom(() -> onStream.applyAsLong(stream));
    for (View<?> array : arrays) {
      array.keepAlive();
    }
    return result;
  }

  static DeviceStream streamOf(int written, View<?>... arrays) {
    StreamChoice choice = new StreamChoice(arrays[0].device());
    for (int i = 0; i < arrays.length; i++) {
      if (i < written) {
        choice.writes(arrays[i]);
      } else {
        choice.reads(arrays[i]);
      }
    }
    return choice.stream();
  }

  /** As {@link #call}, for a call with no result. */
  static void queue(LongConsumer onStream, int written, View<?>... arrays) {
    call(
        stream -> {
          onStream.accept(stream);
          return 0;
        },
        written,
        arrays);
  }

  /** Makes a call whose name in C is not the one that the user called, and renames its refusals. */
  static <T> T renamed(String inC, String inJava, Supplier<T> call) {
    try {
      return call.get();
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      if (e.getMessage() == null || !e.getMessage().startsWith(inC + ": ")) {
        throw e;
      }
      String message = inJava + e.getMessage().substring(inC.length());
      throw e instanceof IllegalArgumentException
          ? new IllegalArgumentException(message)
          : new IndexOutOfBoundsException(message);
    }
  }

  private static long withRoom(Cleanup.Attempt<RuntimeException> call) {
    NATIVES.bind();
    Monitoring.poll();
    return Cleanup.withRoom(call);
  }

  static long[] words(DeviceArray<?> array) {
    return words(array.view(), 1, array.length(), array.length());
  }

  static long[] words(DeviceRows<?> rows) {
    return words(rows.view(), rows.count(), rows.length(), rows.stride);
  }

  /** In the order of {@code gw_jni_array_rows} in src/jni/arrays.c. */
  private static long[] words(View<?> view, long count, long length, long stride) {
    return new long[] {
      view.buffer().id,
      view.offset(),
      view.bytes(),
      view.nativeType().arrayCode(),
      count,
      length,
      stride
    };
  }

  static void sortOnHeap(
      Device device, Object keys, Object others, Order order, boolean areValues) {
    if (keys == others && keys != null) {
      throw new IllegalArgumentException("sort by key: the keys and the values are one array");
    }
    withRoom(
        () -> {
          sortOnHeap(
              device.ordinal,
              keys,
              heapWords(keys),
              others,
              heapWords(others),
              order.code,
              areValues);
          return 0;
        });
  }

  private static native void sortOnHeap(
      int device,
      Object keys,
      long[] keyWords,
      Object others,
      long[] otherWords,
      int order,
      boolean areValues);

  private static long[] heapWords(Object array) {
    ElementType type = ElementType.of(array);
    return new long[] {
      Host.ofArray(array, 0).layout(), type.bytes(Array.getLength(array)), type.keyType()
    };
  }

  static native void sort(long stream, long[] keys, long[] others, int order, boolean areValues);

  static native void gather(long stream, long[] source, long[] indices, long[] output);

  static native void gatherQueued(
      long stream, long[] source, long[] indices, long[] output, long[] refused);

  static native void convert(long stream, long[] input, long[] output);

  /** Returns the bits of a gw_number. */
  static native long reduce(long stream, long[] input, int reduction);

  static native void reduceRows(long stream, long[] input, int reduction, long[] output);

  static native void scan(long stream, long[] input, long[] output, boolean isInclusive);

  /** Returns the number of groups. With null for the values it counts. */
  static native long reduceByKey(
      long stream,
      long[] keys,
      long[] values,
      int reduction,
      long[] groupKeys,
      long[] results,
      boolean mayLackRoom);

  static native void topK(
      long stream, long[] input, long k, int order, long[] values, long[] indices);

  static native void fillRandom(
      long stream, long[] output, long seed, long offset, boolean areNormal);
}
