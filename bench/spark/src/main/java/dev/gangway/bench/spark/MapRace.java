package dev.gangway.bench.spark;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.spark.SparkArrays;
import dev.gangway.spark.SparkProgram;
import java.util.Collections;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Maps the same cached arrays with a kernel and with a Java loop, in one local session. */
public final class MapRace {
  private static final long ELEMENTS = 30_000_000;
  private static final int MOST_ARRAYS = 50_000;
  private static final SparkProgram PROGRAM =
      new SparkProgram(
          """
          __global__ void cubic(int n, const float *x, float *y) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) y[i] = ((x[i] + 2) * x[i] + 3) * x[i] + 1;
          }
          """);

  private interface Kernels {
    void cubic(Grid grid, int n, DeviceArray<float[]> x, DeviceArray<float[]> y);
  }

  private MapRace() {}

  /** Takes lengths of arrays, and prints for each Gangway's seconds and then the loop's. */
  public static void main(String[] arguments) {
    int cores = Device.of("cpu").info().processors();
    SparkSession session = SortRace.localSession(cores);
    for (String argument : arguments) {
      int length = Integer.parseInt(argument);
      int count = (int) Math.min(ELEMENTS / length, MOST_ARRAYS);
      JavaRDD<float[]> arrays =
          JavaSparkContext.fromSparkContext(session.sparkContext())
              .parallelize(Collections.nCopies(count, length), cores)
              .map(float[]::new)
              .cache();
      double ours = Double.MAX_VALUE;
      double theirs = Double.MAX_VALUE;
      for (int turn = 0; turn < 5; turn++) {
        ours = Math.min(ours, SortRace.seconds(() -> finish(withGangway(arrays), count)));
        theirs =
            Math.min(theirs, SortRace.seconds(() -> finish(arrays.map(MapRace::cubic), count)));
      }
      arrays.unpersist(true);
      System.out.println(ours + " " + theirs);
    }
    session.stop();
  }

  private static JavaRDD<float[]> withGangway(JavaRDD<float[]> arrays) {
    return SparkArrays.map(
        arrays,
        float[].class,
        PROGRAM,
        Kernels.class,
        (kernels, x, y) -> kernels.cubic(Grid.cover(x.length()), (int) x.length(), x, y));
  }

  private static float[] cubic(float[] x) {
    float[] y = new float[x.length];
    for (int i = 0; i < x.length; i++) {
      y[i] = ((x[i] + 2) * x[i] + 3) * x[i] + 1;
    }
    return y;
  }

  private static void finish(JavaRDD<float[]> results, int count) {
    if (results.filter(y -> y[y.length - 1] == 1).count() != count) {
      throw new IllegalStateException("the map's result is wrong");
    }
  }
}
