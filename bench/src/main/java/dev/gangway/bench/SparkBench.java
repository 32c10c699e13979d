package dev.gangway.bench;

import dev.gangway.Device;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The global sort and the map, beside Spark's own. They run in bench/spark, which has Spark's jars.
 */
final class SparkBench {
  private static final String WHAT = "global sort of 50,000,000 long pairs";
  private static final String PEER = "Dataset.sort";
  private static final Path CLASS_PATH = Path.of("bench/spark/target/class-path.txt");

  private SparkBench() {}

  static void run(Device device) throws Exception {
    if (!Files.exists(CLASS_PATH)) {
      Table.absent(WHAT, PEER, "the bundle leaves out Spark's jars");
      return;
    }
    double[] seconds = race(device, "SortRace", List.of(50_000_000));
    Table.compare(WHAT, seconds[0], PEER, seconds[1], 2);
  }

  /** A part of the sweep. */
  static void map(Sweep sweep) throws Exception {
    if (!sweep.isFull() || !Files.exists(CLASS_PATH)) {
      return;
    }
    List<Integer> lengths = List.of(37, 100_003, 3_000_017);
    double[] seconds = race(sweep.device(), "MapRace", lengths);
    for (int i = 0; i < lengths.size(); i++) {
      sweep
          .row("map", "Spark", "a job over arrays of float[" + lengths.get(i) + "]")
          .report(seconds[2 * i], "a Java loop in RDD.map", seconds[2 * i + 1]);
    }
  }

  private static double[] race(Device device, String name, List<Integer> sizes) throws Exception {
    ProcessBuilder race =
        new ProcessBuilder(
            Path.of(Peers.THIS_JAVA, "bin", "java").toString(),
            "@bench/spark/jvm.options",
            "-Dgangway.device=" + device.name(),
            "-cp",
            Files.readString(CLASS_PATH).strip(),
            "dev.gangway.bench.spark." + name);
    sizes.forEach(size -> race.command().add(size.toString()));
    race.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return Peers.numbersFrom(race);
  }
}
