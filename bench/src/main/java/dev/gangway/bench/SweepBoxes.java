package dev.gangway.bench;

import static dev.gangway.bench.ComputeRig.label;
import static dev.gangway.bench.SweepCopies.verb;
import static dev.gangway.raw.ElementType.INT;

import java.util.List;
import jcuda.runtime.JCuda;

/** The sweep's copies of two and three dimensions through JCuda, to padded rows and CUDA arrays. */
final class SweepBoxes {
  private static final String API = "JCuda";

  private SweepBoxes() {}

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    JCuda.setExceptionsEnabled(true);
    for (String form : List.of("3D", "array")) {
      boxes(sweep, form, 7, 5, 3);
      boxes(sweep, form, 61, 59, 53);
      boxes(sweep, form, 211, 203, 197);
    }
    boxes(sweep, "part", 61, 59, 53);
    boxes(sweep, "2D", 37, 11, 1);
    boxes(sweep, "2D", 2003, 1499, 1);
  }

  private static void boxes(Sweep sweep, String form, int... size) throws Exception {
    boolean isGpu = sweep.device().isGpu();
    SweepCase job = SweepCase.of(INT, size[0] * size[1] * size[2]);
    int[] values = new int[job.count()];
    Runnable[] ours = new JCudaBoxes(values, values, form, size).get();
    Runnable[] theirs =
        isGpu ? RealJCuda.get().boxes(values, values, form, size) : rowByRow(job, values, size[0]);
    String variant = label(1, "%s, %d x %d x %d ints", form, size[0], size[1], size[2]);
    for (int i = 0; i < 2; i++) {
      sweep
          .row(verb(i == 0) + " a box", API, variant)
          .compare(ours[i]::run, isGpu ? "JCuda 12.6" : "the JDK's copy", theirs[i]::run);
    }
    ours[2].run();
    theirs[2].run();
  }

  /** Returns what {@link JCudaBoxes#get} does, between two Java arrays. */
  private static Runnable[] rowByRow(SweepCase job, int[] values, int width) {
    StockArray other = new StockArray.OnHeap(job, job.newArray());
    return new Runnable[] {
      () -> other.moveSpaced(true, values, width, width),
      () -> other.moveSpaced(false, values, width, width),
      other::close
    };
  }
}
