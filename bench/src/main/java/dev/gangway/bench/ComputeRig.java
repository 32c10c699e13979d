package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.GANGWAY;

import dev.gangway.Device;
import dev.gangway.Scope;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.util.Locale;
import jcuda.PointerAccess;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.nvrtc.JNvrtc;
import jcuda.runtime.JCuda;

/** One device as each interface reaches it, for the sweep's kernels and BLAS. */
final class ComputeRig implements AutoCloseable {
  /** Short calls are timed in bursts of this many, each with one wait at its end. */
  static final int BURST = 50;

  /** So many bursts have the JIT compiler optimise a call. */
  static final int WARMING_BURSTS = 300;

  final Device device;
  final Scope scope;

  /** For gangway.h. */
  final Cell scopeInC = new Cell();

  final Cell streamInC = new Cell();

  private final CCalls enter = new CCalls();
  private final CCalls leave = new CCalls();

  ComputeRig(Device device) {
    this.device = device;
    scope = device.newScope();
    GANGWAY.call("open_device", device.name(), scopeInC.place, streamInC.place).run();
    if (device.isGpu()) {
      Cell context = new Cell();
      DRIVER.call("cuDevicePrimaryCtxRetain", context.place, 0).run();
      enter.then(DRIVER, "cuCtxSetCurrent", context);
      leave.then(DRIVER, "cuCtxSetCurrent", 0);
      leave.run();
    }
  }

  static void startJCuda() {
    JCuda.setExceptionsEnabled(true);
    JCudaDriver.setExceptionsEnabled(true);
    JNvrtc.setExceptionsEnabled(true);
    JCublas.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCuda.cudaSetDevice(0);
  }

  static CUdeviceptr pointerTo(long address) {
    CUdeviceptr pointer = new CUdeviceptr();
    PointerAccess.setHandle(pointer, address);
    return pointer;
  }

  static String label(int calls, String format, Object... values) {
    return String.format(Locale.ROOT, format, values) + (calls > 1 ? ", " + calls + " calls" : "");
  }

  /** Makes stock calls. No context stays current, since that would spare Gangway a push. */
  Work stock(CCalls calls, int times) {
    return () -> {
      enter.run();
      calls.run(times);
      leave.run();
    };
  }

  /** The same, and waits for a stream, of which 0 is the default. */
  Work stockToTheEnd(CCalls calls, int times, Object stream) {
    CCalls wait = device.isGpu() ? DRIVER.call("cuStreamSynchronize", stream) : new CCalls();
    return () -> {
      enter.run();
      calls.run(times);
      wait.run();
      leave.run();
    };
  }

  Work toTheEnd(Work work) {
    return ArrayOpsBench.toTheEnd(device, work);
  }

  /** Returns a new stream of the driver's, or nothing of use on the CPU. */
  Cell newStockStream() throws Exception {
    Cell stream = new Cell();
    if (device.isGpu()) {
      stock(DRIVER.call("cuStreamCreate", stream.place, 0), 1).run();
    }
    return stream;
  }

  @Override
  public void close() {
    scope.close();
  }
}
