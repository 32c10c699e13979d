package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.CCalls.Library.LIBC;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.DeviceArray;
import dev.gangway.Program;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import edu.rit.gpu.GpuFloatArray;
import edu.rit.gpu.GpuIntVbl;
import edu.rit.gpu.Module;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Supplier;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The sweep's compiling, loading and binding, and programs' variables. */
final class SweepPrograms {
  private static final int TABLE_LENGTH = 100_003;

  private final Sweep sweep;
  private final ComputeRig rig;
  private final StockKernels stock;
  private final String source = StockKernels.source();

  private SweepPrograms(Sweep sweep, ComputeRig rig) throws Exception {
    this.sweep = sweep;
    this.rig = rig;
    stock = new StockKernels(rig);
  }

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      SweepPrograms rows = new SweepPrograms(sweep, rig);
      rows.compiling();
      if (rig.device.isGpu()) {
        rows.loading();
      }
      rows.variables();
    }
  }

  /** No cache has it, not even NVRTC's own. */
  private Supplier<String> unseen(int extraKernels) {
    StringBuilder text = new StringBuilder(source);
    for (int i = 0; i < extraKernels; i++) {
      text.append("ADD(add").append(i).append(", float)\n");
    }
    return () -> text + "__device__ long long mark = " + UUID.randomUUID().hashCode() + ";\n";
  }

  /** Compilers are slow and steady, so each side runs once, after the two have been started. */
  private void compiling() throws Exception {
    compileAndClose("// " + UUID.randomUUID());
    stock.build(unseen(0).get(), false);
    double small = once(() -> stock.build(unseen(0).get(), false));
    compiled("dev.gangway", "9 kernels, new", () -> compileAndClose(unseen(0).get()), small);
    double asPtx = once(() -> stock.build(unseen(0).get(), true));
    compiled("JCuda", "9 kernels, new", () -> throughJCuda(unseen(0).get()), asPtx);
    compileAndClose(source);
    throughJCuda(source);
    compiled("dev.gangway", "9 kernels, cached", () -> compileAndClose(source), small);
    compiled("JCuda", "9 kernels, cached", () -> throughJCuda(source), small);
    Cell program = new Cell();
    CCalls inC =
        GANGWAY
            .call("compile", rig.scopeInC, source, program.place)
            .then(GANGWAY, "gw_program_close", program);
    inC.run();
    compiled("gangway.h", "9 kernels, cached", inC, small);
    double large = once(() -> stock.build(unseen(18).get(), false));
    compiled("dev.gangway", "27 kernels, new", () -> compileAndClose(unseen(18).get()), large);
  }

  private static double once(Work work) throws Exception {
    return Timing.single(Timing.NOTHING, work);
  }

  private void compiled(String api, String variant, Work ours, double theirs) throws Exception {
    sweep.row("compile and load", api, variant).report(once(ours), stock.compiler(), theirs);
  }

  private void compileAndClose(String text) {
    rig.device.compile(text).close();
  }

  private static void throughJCuda(String text) {
    JCudaDriver.cuModuleUnload(SweepLaunches.moduleOf(text));
  }

  private void loading() throws Exception {
    for (boolean isPtx : new boolean[] {false, true}) {
      int bytes = stock.compile(source, isPtx);
      byte[] code = new byte[isPtx ? bytes - 1 : bytes];
      stock.code.get(0, code);
      String ptx = new String(code, UTF_8);
      String variant = isPtx ? "PTX" : "cubin";
      Work fromC = stock.reload();
      sweep
          .row("load and bind", "dev.gangway", variant)
          .compare(() -> bindAndClose(rig.device.load(code)), stock.peer(), fromC);
      CUmodule module = new CUmodule();
      Work inJCuda =
          () -> {
            if (isPtx) {
              JCudaDriver.cuModuleLoadData(module, ptx);
            } else {
              JCudaDriver.cuModuleLoadData(module, code);
            }
            for (String kernel : StockKernels.KERNELS) {
              JCudaDriver.cuModuleGetFunction(new CUfunction(), module, kernel);
            }
            JCudaDriver.cuModuleUnload(module);
          };
      sweep.row("load and bind", "JCuda", variant).compare(inJCuda, stock.peer(), fromC);
    }
  }

  private static void bindAndClose(Program program) {
    try (program) {
      program.bind(SweepLaunches.Kernels.class);
    }
  }

  private void variables() throws Exception {
    Program program = rig.scope.compile(source);
    Module pj2 = Pj2.gpu().getModule(StockKernels.RESOURCE);
    GpuIntVbl counter = pj2.getIntVbl("counter");
    GpuFloatArray table = pj2.getFloatArray("table", TABLE_LENGTH);
    CUmodule module = SweepLaunches.moduleOf(source);
    for (int length : new int[] {1, TABLE_LENGTH}) {
      String name = length == 1 ? "counter" : "table";
      int bytes = length * Float.BYTES;
      float[] values = new float[length];
      DeviceArray<float[]> global = program.global(name, float[].class);
      CUdeviceptr pointer = new CUdeviceptr();
      JCudaDriver.cuModuleGetGlobal(pointer, null, module, name);
      Work fromC = rig.stock(roundTrip(global.address(), bytes), 1);
      Work typed =
          () -> {
            global.copyFrom(values);
            global.copyTo(values);
          };
      Work inJCuda =
          () -> {
            JCudaDriver.cuMemcpyHtoD(pointer, Pointer.to(values), bytes);
            JCudaDriver.cuMemcpyDtoH(Pointer.to(values), pointer, bytes);
          };
      Work inPj2 =
          () -> {
            (length == 1 ? counter : table).hostToDev();
            (length == 1 ? counter : table).devToHost();
          };
      String peer = rig.device.isGpu() ? stock.peer() : "memcpy";
      String variant = bytes + " bytes";
      sweep.row("set and get a variable", "dev.gangway", variant).compare(typed, peer, fromC);
      sweep.row("set and get a variable", "JCuda", variant).compare(inJCuda, peer, fromC);
      sweep.row("set and get a variable", "PJ2", variant).compare(inPj2, peer, fromC);
    }
  }

  private CCalls roundTrip(long address, int bytes) {
    ByteBuffer host = CCalls.memory(bytes);
    return rig.device.isGpu()
        ? DRIVER
            .call("cuMemcpyHtoD_v2", address, host, bytes)
            .then(DRIVER, "cuMemcpyDtoH_v2", host, address, bytes)
        : LIBC.call("memcpy", address, host, bytes).then(LIBC, "memcpy", host, address, bytes);
  }
}
