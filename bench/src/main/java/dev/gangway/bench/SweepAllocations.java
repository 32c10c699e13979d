package dev.gangway.bench;

import dev.gangway.Device;

/** The sweep's allocations. */
final class SweepAllocations {
  private SweepAllocations() {}

  static void run(Sweep sweep) throws Exception {
    Device device = sweep.device();
    for (int bytes : sweep.isFull() ? new int[] {3_000_017, 1001} : new int[] {3_000_017}) {
      sweep
          .row("allocate zeros", "dev.gangway", "byte[" + bytes + "]")
          .grows(bytes)
          .compare(
              sweep.toTheEnd(() -> device.allocate(byte[].class, bytes).close()),
              device.isGpu() ? "cudaMalloc" : "new",
              device.isGpu()
                  ? () -> Stock.free(Stock.allocate(bytes, false), false)
                  : () -> Timing.keep(new byte[bytes]));
    }
  }
}
