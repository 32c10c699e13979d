package dev.gangway;

import dev.gangway.raw.Memory;
import dev.gangway.raw.NativeLibrary;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/** The calls of gangway/table.h. A device array crosses as its {@link ArrayCalls#words}. */
final class TableCalls {
  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(TableCalls.class, "tables");

  private TableCalls() {}

  /** The type of an array that native code allocates. The format may be null. */
  record Result(Class<?> arrayType, Half format) {
    static Result like(View<?> model) {
      return new Result(model.arrayType(), model.format());
    }

    <T> DeviceArray<T> arrayOf(View<T> view) {
      return new DeviceArray<>(format == null ? view : view.as(format));
    }
  }

  /** Puts the buffer of each result in {@code buffers}, and returns the length of them all. */
  @FunctionalInterface
  interface Allocating {
    long call(long stream, long scope, long[] buffers);
  }

  /** Makes a call that allocates its results, and gives them to the owner. */
  static List<DeviceArray<?>> allocate(
      Allocator owner, List<Result> results, Allocating call, View<?>... inputs) {
    Handle scope = Objects.requireNonNull(owner, "the owner").scope;
    long[] buffers = new long[results.size()];
    List<DeviceArray<?>> arrays = new ArrayList<>(buffers.length);
    NATIVES.bind();
    long length = ArrayCalls.call(on -> call.call(on, scope.id, buffers), 0, inputs);
    try {
      for (Result result : results) {
        long buffer = buffers[arrays.size()];
        arrays.add(result.arrayOf(owner.newView(result.arrayType, length, () -> buffer)));
      }
      return arrays;
    } catch (RuntimeException | Error e) { // the heap is full
      for (long buffer : buffers) {
        Memory.close(buffer);
      }
      throw e;
    }
  }

  /** As {@link ArrayCalls#queue}. */
  static void queue(LongConsumer onStream, int written, View<?>... arrays) {
    NATIVES.bind();
    ArrayCalls.queue(onStream, written, arrays);
  }

  /** A count has null as its column. */
  static native long groupBy(
      long stream, long scope, long[] keys, int[] kinds, long[][] columns, long[] buffers);

  static native long distinct(long stream, long scope, long[] keys, long[] buffers);

  static native long join(
      long stream, long scope, long[] left, long[] right, int indexType, long[] buffers);

  static native void searchSorted(
      long stream, long[] sorted, long[] keys, int search, long[] places);

  static native void scatter(long stream, long[] source, long[] indices, long[] output);

  static native void histogram(long stream, long[] values, double low, double high, long[] counts);

  static native void histogramByEdges(long stream, long[] values, long[] edges, long[] counts);

  static native void quantiles(
      long stream, long[] values, double[] probabilities, double[] quantiles);
}
