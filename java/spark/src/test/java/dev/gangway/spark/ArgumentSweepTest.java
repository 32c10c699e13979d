package dev.gangway.spark;

import dev.gangway.CompileException;
import dev.gangway.CompileOptions;
import dev.gangway.Device;
import dev.gangway.Grid;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.arguments.JarSweep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext$;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaRDDLike;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

@SuppressWarnings("rawtypes") // the samples of a generic class are of several kinds
final class ArgumentSweepTest extends JarSweep {
  private static final String SOURCE = "__device__ int name;\n__global__ void touch(int n) {}\n";

  interface Kernels {
    void touch(Grid grid, int n);
  }

  ArgumentSweepTest() {
    super(SparkArrays.class);
  }

  @Test
  void everyMemberTakesBadArguments(@TempDir Path folder) throws IOException {
    sweepIn(
        new ChildJvm()
            .options(quietModuleOptions())
            .options("-Dgangway.device=cpu")
            .environment("SPARK_LOCAL_IP", "127.0.0.1")
            .environment("SPARK_LOCAL_HOSTNAME", "127.0.0.1"),
        folder);
  }

  /** The JVM warns of an incubating module and of a package that is gone. Spark needs neither. */
  private static String[] quietModuleOptions() {
    return Stream.of(JavaModuleOptions.defaultModuleOptionArray())
        .filter(option -> !option.matches(".*(incubator|sun.security.action).*"))
        .toArray(String[]::new);
  }

  @Override
  protected void setUp() {
    fixture.gauge("leaks device memory", () -> Device.best().memory().liveBytes());
  }

  /** An RDD does nothing until it is asked for its elements. */
  @Override
  protected Throwable finish(Object result) {
    try {
      if (result instanceof JavaRDDLike<?, ?> rdd) {
        rdd.count();
      }
      return null;
    } catch (Exception failed) { // Scala does not declare it
      return failed instanceof SparkException ? failed.getCause() : failed;
    }
  }

  @Override
  protected void describe() {
    JavaSparkContext spark =
        new JavaSparkContext(
            new SparkConf()
                .setMaster("local[1]")
                .setAppName("gangway-test")
                .set("spark.ui.enabled", "false"));
    TaskContext$.MODULE$.setTaskContext(TaskContext$.MODULE$.empty()); // for what a task calls
    promises(CompileException.class);
    promises(SparkException.class); // of the job that samples the keys
    takeLong("Spark");
    leaveOut(".*partitions=999"); // valid, and a task for each
    mayFailHalfway("SparkArrays"); // in a job, while this thread sleeps
    leaveOut("dev.gangway.spark.Launch.run"); // abstract: a program writes it
    samples(JavaRDD.class)
        .valid("an int[]", () -> spark.parallelize(List.of(new int[] {2, 1})))
        .odd("empty", spark::emptyRDD)
        .odd("of a null", () -> spark.parallelize(Arrays.asList(null, new int[1])))
        .odd("of text", () -> spark.parallelize(List.of("text")));
    samples(JavaPairRDD.class)
        .valid("two pairs", () -> batch(spark, new int[] {2, 1}, new int[2]))
        .odd("no pairs", () -> batch(spark, new int[0], new int[0]))
        .odd("of null keys", () -> batch(spark, null, new int[2]))
        .odd("too few values", () -> batch(spark, new int[2], new int[1]))
        .odd("text as values", () -> batch(spark, new int[2], "text"));
    samples(Class.class, ".*:kernels").valid(Kernels.class).odd(Runnable.class);
    samples(Class.class).valid(int[].class).odd(byte[].class, double[].class, void.class);
    samples(SparkArrays.Launch.class).valid("a launch", () -> (kernels, input, output) -> {});
    samples(String.class, ".*:source").valid("a kernel", () -> SOURCE);
    samples(CompileOptions.class).valid("no options", () -> CompileOptions.NONE);
    samples(SparkProgram.class)
        .valid("a program", () -> new SparkProgram(SOURCE))
        .odd("with a NUL", () -> new SparkProgram("\0"));
  }

  private static JavaPairRDD<Object, Object> batch(
      JavaSparkContext spark, Object keys, Object values) {
    return spark.parallelizePairs(List.of(new Tuple2<>(keys, values)));
  }
}
