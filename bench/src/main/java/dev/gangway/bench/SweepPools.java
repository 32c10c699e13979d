package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.LIBC;
import static dev.gangway.bench.ComputeRig.BURST;
import static dev.gangway.bench.ComputeRig.label;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCase.USUAL;
import static dev.gangway.bench.SweepCase.VERY_LARGE;

import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** The sweep's allocations in a stream's order through JCuda, each with its release. */
final class SweepPools {
  private static final String API = "JCuda";

  private SweepPools() {}

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    boolean isGpu = sweep.device().isGpu();
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      CUstream stream = new CUstream();
      JCudaDriver.cuStreamCreate(stream, 0);
      CUdeviceptr memory = new CUdeviceptr();
      Cell stockStream = rig.newStockStream();
      Cell stockMemory = new Cell();
      if (isGpu) {
        rig.stock(keepFreedMemory(), 1).run();
      }
      for (int bytes : List.of(TINY, USUAL, VERY_LARGE)) {
        Work one =
            () -> {
              JCudaDriver.cuMemAllocAsync(memory, bytes, stream);
              JCudaDriver.cuMemFreeAsync(memory, stream);
            };
        CCalls fromC =
            isGpu
                ? DRIVER
                    .call("cuMemAllocAsync", stockMemory.place, bytes, stockStream)
                    .then(DRIVER, "cuMemFreeAsync", stockMemory, stockStream)
                : LIBC.call("posix_memalign", stockMemory.place, 256, bytes)
                    .then(LIBC, "free", stockMemory);
        Work burst =
            () -> {
              Timing.repeated(BURST, one).run();
              JCudaDriver.cuStreamSynchronize(stream);
            };
        if (bytes == TINY) {
          Timing.repeated(ComputeRig.WARMING_BURSTS, burst).run();
        }
        sweep
            .row("allocate on a stream", API, label(BURST, "byte[%d]", bytes))
            .compare(
                burst,
                isGpu ? "the driver from C" : "posix_memalign",
                rig.stockToTheEnd(fromC, BURST, stockStream));
      }
      JCudaDriver.cuStreamDestroy(stream);
    }
  }

  /** The driver's pool would otherwise give its memory back at each wait. */
  private static CCalls keepFreedMemory() {
    int releaseThreshold = 4; // CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    Cell pool = new Cell();
    return DRIVER
        .call("cuDeviceGetDefaultMemPool", pool.place, 0)
        .then(DRIVER, "cuMemPoolSetAttribute", pool, releaseThreshold, CCalls.words(List.of(-1L)));
  }
}
