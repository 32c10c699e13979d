package dev.gangway.spark;

import dev.gangway.DeviceArray;
import dev.gangway.Scope;
import dev.gangway.raw.ElementType;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Iterator;
import java.util.Objects;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.reflect.ClassTag;

/** Operations on RDDs whose elements are arrays of primitives. They never change those arrays. */
public final class SparkArrays {
  private SparkArrays() {}

  /**
   * Queues the kernels for one array.
   *
   * @param <K> the program's interface
   * @param <T> the input's Java array
   * @param <U> the output's
   */
  @FunctionalInterface
  public interface Launch<K, T, U> extends Serializable {
    /** The output has the input's length, and starts as zeros. Both are freed afterwards. */
    void run(K kernels, DeviceArray<T> input, DeviceArray<U> output);
  }

  /**
   * Returns an RDD with a result of the same length for each array, computed on its task's device.
   *
   * <pre>{@code
   * SparkArrays.map(arrays, float[].class, program, Kernels.class,
   *     (kernels, x, y) -> kernels.scale(Grid.cover(x.length()), x.length(), 2f, x, y));
   * }</pre>
   */
  public static <K, T, U> JavaRDD<U> map(
      JavaRDD<T> arrays,
      Class<U> resultType,
      SparkProgram program,
      Class<K> kernels,
      Launch<K, T, U> launch) {
    ElementType.ofArray(Objects.requireNonNull(resultType, "resultType"));
    Objects.requireNonNull(program, "program");
    Objects.requireNonNull(kernels, "kernels");
    Objects.requireNonNull(launch, "launch");
    JavaRDD<U> results =
        arrays.mapPartitions(
            inputs -> new Mapper<>(inputs, resultType, program.bind(kernels), launch));
    return JavaRDD.fromRDD(results.rdd().retag(resultType), ClassTag.apply(resultType));
  }

  private record Mapper<K, T, U>(
      Iterator<T> inputs, Class<U> resultType, K kernels, Launch<K, T, U> launch)
      implements Iterator<U> {
    @Override
    public boolean hasNext() {
      return inputs.hasNext();
    }

    @Override
    public U next() {
      T values = Objects.requireNonNull(inputs.next(), "an array of the RDD is null");
      @SuppressWarnings("unchecked") // an array of primitives has no subclasses
      Class<T> inputType = (Class<T>) values.getClass();
      try (Scope scope = SparkTasks.scope().newScope()) {
        DeviceArray<T> input = scope.allocateUninitialized(inputType, Array.getLength(values));
        DeviceArray<U> output = scope.allocate(resultType, input.length());
        input.copyFrom(values);
        launch.run(kernels, input, output);
        return output.toArray();
      }
    }
  }

  /**
   * Sorts keys with their values across the cluster, into as many partitions as keep each near 4
   * million pairs, and at least as many as the input has.
   *
   * @see #sortByKey(JavaPairRDD, Class, Class, int)
   */
  public static <K, V> JavaPairRDD<K, V> sortByKey(
      JavaPairRDD<K, V> batches, Class<K> keyType, Class<V> valueType) {
    return new RangeSort<>(keyType, valueType).sort(batches, Ranges.AS_NEEDED);
  }

  /**
   * Sorts keys with their values across the cluster. It runs a job at once to sample the keys, so
   * cache an input that is costly to compute.
   *
   * <p>Each element is a batch: an array of keys and one of values, of one length, and each an
   * int[], long[], float[] or double[]. The result has one batch in each partition that is not
   * empty. Keys ascend through the partitions in the order of {@link java.util.Arrays#sort}. Equal
   * keys keep the input's order, and may go on in the next partition.
   */
  public static <K, V> JavaPairRDD<K, V> sortByKey(
      JavaPairRDD<K, V> batches, Class<K> keyType, Class<V> valueType, int partitions) {
    if (partitions < 1 || partitions > Ranges.MOST) {
      throw new IllegalArgumentException(
          "a sort has 1 to " + Ranges.MOST + " partitions, not " + partitions);
    }
    return new RangeSort<>(keyType, valueType).sort(batches, partitions);
  }
}
