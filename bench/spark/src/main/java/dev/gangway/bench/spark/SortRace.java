package dev.gangway.bench.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.gangway.Device;
import dev.gangway.spark.SparkArrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import scala.Tuple2;

/**
 * Sorts the same pairs with Gangway and with a Dataset, in one local session on every core. Both
 * make their input as they go, sample it, shuffle through the disk, and keep no result.
 */
public final class SortRace {
  private static final int BATCH = 1 << 18;
  private static final long HASH_SEED = 42; // xxhash64's

  private final SparkSession session;
  private final int partitions;

  private SortRace(SparkSession session, int partitions) {
    this.session = session;
    this.partitions = partitions;
  }

  /** Takes the number of pairs, and prints Gangway's seconds and then the Dataset's. */
  public static void main(String[] arguments) {
    long pairs = Long.parseLong(arguments[0]);
    int cores = Device.of("cpu").info().processors();
    SparkSession session = localSession(cores);
    SortRace race = new SortRace(session, 2 * cores);
    race.withGangway(pairs / 10);
    race.withDataset(pairs / 10);
    double ours = Double.MAX_VALUE;
    double theirs = Double.MAX_VALUE;
    // The Dataset gets its default number of partitions, and two smaller ones.
    for (int shuffled : new int[] {200, 16 * cores, 4 * cores}) {
      session.conf().set("spark.sql.shuffle.partitions", shuffled);
      ours = Math.min(ours, seconds(() -> race.withGangway(pairs)));
      theirs = Math.min(theirs, seconds(() -> race.withDataset(pairs)));
    }
    session.stop();
    System.out.println(ours + " " + theirs);
  }

  static SparkSession localSession(int cores) {
    return SparkSession.builder()
        .master("local[" + cores + "]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .getOrCreate();
  }

  static double seconds(Runnable work) {
    System.gc();
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private void withDataset(long pairs) {
    session
        .range(0, pairs, 1, partitions)
        .select(xxhash64(col("id")).as("key"), col("id").as("value"))
        .sort("key")
        .write()
        .format("noop")
        .mode("overwrite")
        .save();
  }

  /** The time includes checking the result. */
  private void withGangway(long pairs) {
    List<Long> starts =
        LongStream.iterate(0, start -> start < pairs, start -> start + BATCH).boxed().toList();
    JavaPairRDD<long[], long[]> batches =
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .parallelize(starts, partitions)
            .mapToPair(start -> batch(start, (int) Math.min(BATCH, pairs - start)));
    long count = 0;
    long last = Long.MIN_VALUE;
    for (long[] part :
        SparkArrays.sortByKey(batches, long[].class, long[].class)
            .map(SortRace::summary)
            .collect()) {
      require(last <= part[0]);
      last = part[1];
      count += part[2];
    }
    require(count == pairs);
  }

  private static Tuple2<long[], long[]> batch(long start, int length) {
    long[] keys = new long[length];
    long[] values = new long[length];
    for (int i = 0; i < length; i++) {
      values[i] = start + i;
      keys[i] = XXH64.hashLong(values[i], HASH_SEED);
    }
    return new Tuple2<>(keys, values);
  }

  /** The first key, the last, and their number. */
  private static long[] summary(Tuple2<long[], long[]> sorted) {
    long[] keys = sorted._1();
    long[] values = sorted._2();
    for (int i = 0; i < keys.length; i++) {
      require(keys[i] == XXH64.hashLong(values[i], HASH_SEED) && (i == 0 || keys[i - 1] < keys[i]));
    }
    return new long[] {keys[0], keys[keys.length - 1], keys.length};
  }

  private static void require(boolean isRight) {
    if (!isRight) {
      throw new IllegalStateException("the sort's result is wrong");
    }
  }
}
