package dev.gangway;

import static dev.gangway.ArrayCalls.words;
import static dev.gangway.Outputs.allocatedBy;
import static dev.gangway.TableCalls.queue;

import dev.gangway.TableCalls.Result;
import dev.gangway.raw.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Grouping, joining, searching, scattering, histograms and quantiles, for columns that are device
 * arrays of any type. {@link HostTables} has the same for Java arrays.
 *
 * <pre>{@code
 * var byShop = Tables.groupBy(shop, scope, count(), sum(price));
 * double[] takings = byShop.result(1, double[].class).toArray();
 * }</pre>
 *
 * <p>Keys are compared as by {@link Double#compare}: -0.0 and 0.0 differ, and all NaNs are one key,
 * the greatest. Every result has the same bits on every run on one device. Outputs and streams
 * follow the rules of {@link ArrayOps}.
 */
public final class Tables {
  private Tables() {}

  /**
   * The results of {@link #groupBy}, with one element for each group.
   *
   * @param <K> the Java array that matches the keys
   * @param keys each key once, ascending
   * @param results an array for each aggregate, in their order
   */
  public record Grouping<K>(DeviceArray<K> keys, List<DeviceArray<?>> results) {
    /** Returns an aggregate's results, which must have the given type. */
    public <R> DeviceArray<R> result(int index, Class<R> type) {
      return typed(results.get(index), type);
    }
  }

  @SuppressWarnings("unchecked") // it is checked here
  private static <T> DeviceArray<T> typed(DeviceArray<?> array, Class<T> type) {
    array.view().requireType(ElementType.ofArray(Objects.requireNonNull(type, "the type")));
    return (DeviceArray<T>) array;
  }

  /** Works out up to 64 aggregates for each distinct key, and waits. The keys need no order. */
  public static <K> Grouping<K> groupBy(
      DeviceArray<K> keys, Allocator owner, Aggregate... aggregates) {
    int[] kinds = new int[aggregates.length];
    long[][] columns = new long[aggregates.length][];
    List<View<?>> inputs = new ArrayList<>(List.of(keys.view()));
    List<Result> types = new ArrayList<>(List.of(Result.like(keys.view())));
    for (int i = 0; i < kinds.length; i++) {
      Aggregate aggregate = Objects.requireNonNull(aggregates[i], "an aggregate");
      kinds[i] = aggregate.code;
      types.add(aggregate.result);
      if (aggregate.values != null) {
        columns[i] = words(aggregate.values);
        inputs.add(aggregate.values.view());
      }
    }
    List<DeviceArray<?>> results =
        TableCalls.allocate(
            owner,
            types,
            (on, scope, out) -> TableCalls.groupBy(on, scope, words(keys), kinds, columns, out),
            inputs.toArray(View<?>[]::new));
    return new Grouping<>(
        typed(results.get(0), keys.arrayType()), List.copyOf(results.subList(1, results.size())));
  }

  /** Waits for each key once, ascending. */
  public static <K> DeviceArray<K> distinct(DeviceArray<K> keys, Allocator owner) {
    List<DeviceArray<?>> results =
        TableCalls.allocate(
            owner,
            List.of(Result.like(keys.view())),
            (on, scope, out) -> TableCalls.distinct(on, scope, words(keys), out),
            keys.view());
    return typed(results.get(0), keys.arrayType());
  }

  /**
   * The results of a join, with one element for each pair of rows.
   *
   * @param <A> an array of indices
   * @param left each pair's row on the left side
   * @param right its row on the right side
   */
  public record Pairs<A>(A left, A right) {}

  /**
   * Waits for every pair of rows that have equal keys, ordered by left row and then by right row.
   * It is quickest with the shorter side on the right, which must have fewer than 2^32 rows.
   */
  public static <K> Pairs<DeviceArray<int[]>> join(
      DeviceArray<K> left, DeviceArray<K> right, Allocator owner) {
    return join(left, right, int[].class, owner);
  }

  /** The same with indices of a given type: ints, or longs for more than 2^31 rows. */
  public static <K, I> Pairs<DeviceArray<I>> join(
      DeviceArray<K> left, DeviceArray<K> right, Class<I> indexType, Allocator owner) {
    int code = ElementType.ofArray(Objects.requireNonNull(indexType, "the index type")).keyType();
    Result indices = new Result(indexType, null);
    List<DeviceArray<?>> rows =
        TableCalls.allocate(
            owner,
            List.of(indices, indices),
            (on, scope, out) -> TableCalls.join(on, scope, words(left), words(right), code, out),
            left.view(),
            right.view());
    return new Pairs<>(typed(rows.get(0), indexType), typed(rows.get(1), indexType));
  }

  /** Which place {@link #searchSorted} gives for a key. */
  public enum Search {
    /** The number of elements below the key. */
    LEFT(0),
    /** The number of elements below the key or equal to it. */
    RIGHT(1),
    /** The index of the first equal element, or -1. */
    EXACT(2);

    /** The gw_search. */
    private final int code;

    Search(int code) {
      this.code = code;
    }
  }

  /**
   * Finds each key's place in an ascending array. If that array is not ascending, the places have
   * no meaning, but are still in range.
   */
  public static <K, I> DeviceArray<I> searchSorted(
      DeviceArray<K> sorted, DeviceArray<K> keys, Search search, DeviceArray<I> places) {
    queue(
        on -> TableCalls.searchSorted(on, words(sorted), words(keys), search.code, words(places)),
        1,
        places.view(),
        sorted.view(),
        keys.view());
    return places;
  }

  /** The same into new ints. */
  public static <K> DeviceArray<int[]> searchSorted(
      DeviceArray<K> sorted, DeviceArray<K> keys, Search search, Allocator owner) {
    return allocatedBy(owner, made -> searchSorted(sorted, keys, search, made.ints(keys.length())));
  }

  /**
   * Sets {@code output[indices[i]] = source[i]}, and waits for the check of the indices. Where an
   * index is repeated, the last element wins.
   *
   * @throws IndexOutOfBoundsException for a bad index, with nothing written
   */
  public static <T> DeviceArray<T> scatter(
      DeviceArray<T> source, DeviceArray<?> indices, DeviceArray<T> output) {
    scatter(source, indices, output.rows(1));
    return output;
  }

  /** The same into a new array of the given length, which has zeros where no index points. */
  public static <T> DeviceArray<T> scatter(
      DeviceArray<T> source, DeviceArray<?> indices, long length, Allocator owner) {
    return allocatedBy(owner, made -> scatter(source, indices, made.zeros(source.view(), length)));
  }

  /** The same for whole rows, which the source has with no gaps between them. */
  public static <T> DeviceRows<T> scatter(
      DeviceArray<T> source, DeviceArray<?> indices, DeviceRows<T> output) {
    queue(
        on -> TableCalls.scatter(on, words(source), words(indices), words(output)),
        1,
        output.view(),
        source.view(),
        indices.view());
    return output;
  }

  /**
   * Counts the values in bins of equal width, one for each int or long of {@code counts}. A bin
   * includes its lower edge, and the last one {@code high} too. Values in no bin are left out.
   */
  public static <C> DeviceArray<C> histogram(
      DeviceArray<?> values, double low, double high, DeviceArray<C> counts) {
    queue(
        on -> TableCalls.histogram(on, words(values), low, high, words(counts)),
        1,
        counts.view(),
        values.view());
    return counts;
  }

  /** The same into new longs. */
  public static DeviceArray<long[]> histogram(
      DeviceArray<?> values, double low, double high, int bins, Allocator owner) {
    // A bad number of bins gets no room, and is then refused.
    return allocatedBy(owner, made -> histogram(values, low, high, made.longs(Math.max(bins, 0))));
  }

  /** The same for bins between ascending edges, which are one more than the bins. */
  public static <T, C> DeviceArray<C> histogram(
      DeviceArray<T> values, DeviceArray<T> edges, DeviceArray<C> counts) {
    queue(
        on -> TableCalls.histogramByEdges(on, words(values), words(edges), words(counts)),
        1,
        counts.view(),
        values.view(),
        edges.view());
    return counts;
  }

  /** The same between edges, into new longs. */
  public static <T> DeviceArray<long[]> histogram(
      DeviceArray<T> values, DeviceArray<T> edges, Allocator owner) {
    return allocatedBy(
        owner, made -> histogram(values, edges, made.longs(Math.max(edges.length() - 1, 0))));
  }

  /**
   * Waits for the quantile of each probability in [0, 1]. That of p lies at place {@code p *
   * (length - 1)} of the sorted values, by linear interpolation. The values do not change.
   */
  public static double[] quantiles(DeviceArray<?> values, double... probabilities) {
    double[] quantiles = new double[probabilities.length];
    queue(
        on -> TableCalls.quantiles(on, words(values), probabilities, quantiles), 0, values.view());
    return quantiles;
  }

  /** Waits for the middle value, or the mean of the middle two. */
  public static double median(DeviceArray<?> values) {
    return ArrayCalls.renamed("quantiles", "median", () -> quantiles(values, 0.5))[0];
  }
}
