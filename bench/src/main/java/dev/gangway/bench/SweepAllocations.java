package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.HUGE;
import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.raw.ElementType.BYTE;

import dev.gangway.Device;
import dev.gangway.bench.Timing.Work;
import java.nio.ByteBuffer;

/** The sweep's allocations, each with its release. */
final class SweepAllocations {
  private SweepAllocations() {}

  static void run(Sweep sweep) throws Exception {
    Device device = sweep.device();
    for (SweepCase job : SweepCase.sizes(sweep, BYTE, TINY, LARGE, HUGE)) {
      job.row(sweep, "allocate", SweepCopies.API)
          .compare(
              () -> device.allocateUninitialized(byte[].class, job.count()).close(),
              stockName(device),
              stock(device, job));
      job.row(sweep, "allocate zeros", SweepCopies.API)
          .compare(
              () -> device.allocate(byte[].class, job.count()).close(),
              stockName(device),
              stockZeros(device, job));
      if (job.count() <= LARGE) {
        job.row(sweep, "allocate pinned zeros", SweepCopies.API)
            .compare(
                () -> device.allocatePinned(byte[].class, job.count()).close(),
                pinnedName(device),
                stockPinnedZeros(device, job));
      }
    }
    for (int count : SweepCase.onThreads(sweep)) {
      SweepCase job = SweepCase.of(BYTE, count);
      job.rowOnThreads(sweep, "allocate zeros", SweepCopies.API)
          .compareOnThreads(
              i -> () -> device.allocate(byte[].class, count).close(),
              stockName(device),
              i -> stockZeros(device, job));
    }
  }

  static String stockName(Device device) {
    return device.isGpu() ? "cudaMalloc" : "new";
  }

  static String pinnedName(Device device) {
    return device.isGpu() ? "cudaMallocHost" : "allocateDirect";
  }

  static Work stock(Device device, SweepCase job) {
    return device.isGpu()
        ? () -> StockArray.of(device, job).close()
        : () -> Timing.keep(job.newArray());
  }

  static Work stockPinned(Device device, SweepCase job) {
    return device.isGpu()
        ? () -> Stock.free(Stock.allocate(job.bytes(), true), true)
        : () -> Timing.keep(ByteBuffer.allocateDirect(job.count()));
  }

  private static Work stockPinnedZeros(Device device, SweepCase job) {
    if (!device.isGpu()) {
      return stockPinned(device, job);
    }
    return () -> {
      long address = Stock.allocate(job.bytes(), true);
      Stock.zeroPinned(address, job.bytes());
      Stock.free(address, true);
    };
  }

  private static Work stockZeros(Device device, SweepCase job) {
    if (!device.isGpu()) {
      return stock(device, job);
    }
    return () -> {
      try (StockArray array = StockArray.of(device, job)) {
        array.fill(0, 0);
      }
    };
  }
}
