package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.CURAND;
import static dev.gangway.bench.ComputeRig.BURST;
import static dev.gangway.bench.ComputeRig.label;
import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_PHILOX4_32_10;
import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_XORWOW;

import dev.gangway.DeviceArray;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Cub.Call;
import dev.gangway.bench.Timing.Work;
import java.util.List;
import jcuda.Pointer;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;

/** The sweep's fills through JCurand, beside cuRAND on a GPU and C++'s generator on the CPU. */
final class SweepRandom {
  /** The counts are even, since cuRAND makes normal numbers only in pairs. */
  private static final int SMALL = 502;

  private final Sweep sweep;
  private final ComputeRig rig;
  private final String name;
  private final curandGenerator generator = new curandGenerator();
  private final Cell stockGenerator = new Cell();

  private SweepRandom(Sweep sweep, ComputeRig rig, String name) {
    this.sweep = sweep;
    this.rig = rig;
    this.name = name;
  }

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      JCurand.setExceptionsEnabled(true);
      new SweepRandom(sweep, rig, "XORWOW").addRows(CURAND_RNG_PSEUDO_XORWOW);
      if (rig.device.isGpu()) { // on the CPU, every generator is Philox
        new SweepRandom(sweep, rig, "Philox").addRows(CURAND_RNG_PSEUDO_PHILOX4_32_10);
      }
    }
  }

  private void addRows(int type) throws Exception {
    boolean isGpu = rig.device.isGpu();
    JCurand.curandCreateGenerator(generator, type); // finds the vendor's library
    if (isGpu) {
      rig.stock(CURAND.call("curandCreateGenerator", stockGenerator.place, type), 1).run();
    }
    for (int count : List.of(SMALL, 200_006, isGpu ? 23_000_018 : 1_100_018)) {
      DeviceArray<float[]> floats = rig.scope.allocate(float[].class, count);
      DeviceArray<double[]> doubles = rig.scope.allocate(double[].class, count);
      Pointer narrow = ComputeRig.pointerTo(floats.address());
      Pointer wide = ComputeRig.pointerTo(doubles.address());
      compare(
          "uniform floats",
          () -> JCurand.curandGenerateUniform(generator, narrow, count),
          floats,
          "curandGenerateUniform",
          Call.UNIFORM);
      compare(
          "uniform doubles",
          () -> JCurand.curandGenerateUniformDouble(generator, wide, count),
          doubles,
          "curandGenerateUniformDouble",
          Call.UNIFORM);
      if (!isGpu || type == CURAND_RNG_PSEUDO_PHILOX4_32_10) {
        compare(
            "normal floats",
            () -> JCurand.curandGenerateNormal(generator, narrow, count, 0, 1),
            floats,
            null,
            Call.NORMAL);
      }
    }
    JCurand.curandDestroyGenerator(generator);
    if (isGpu) {
      rig.stock(CURAND.call("curandDestroyGenerator", stockGenerator), 1).run();
    }
  }

  /**
   * {@link CCalls} cannot pass a mean and a deviation, which are floats. So normal numbers name no
   * function, and come from {@link StockOperation}, which has only Philox and waits for each call.
   */
  private void compare(String what, Work ours, DeviceArray<?> output, String function, Call call)
      throws Exception {
    int count = (int) output.length();
    boolean isGpu = rig.device.isGpu();
    int calls = count == SMALL && function != null ? BURST : 1;
    DeviceArray<byte[]> storage = StockOperation.storage(rig.scope, 0);
    Work stock =
        isGpu && function != null
            ? rig.stockToTheEnd(
                CURAND.call(function, stockGenerator, output.address(), count), calls, 0)
            : Timing.repeated(
                calls,
                new StockOperation(call, count, output, output, output, output, storage).work());
    Work burst = rig.toTheEnd(Timing.repeated(calls, ours));
    if (count == SMALL) {
      Timing.repeated(ComputeRig.WARMING_BURSTS, burst).run();
    }
    sweep
        .row(what, "JCurand", label(calls, "%s, %d", name, count))
        .compare(burst, isGpu ? "cuRAND from C" : "C++ <random>", stock);
  }
}
