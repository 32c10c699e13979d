package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.ComputeRig.BURST;
import static dev.gangway.bench.ComputeRig.WARMING_BURSTS;
import static dev.gangway.bench.ComputeRig.label;

import dev.gangway.DeviceArray;
import dev.gangway.DeviceStream;
import dev.gangway.Grid;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import edu.rit.gpu.Gpu;
import edu.rit.gpu.GpuFloatArray;
import edu.rit.gpu.Kernel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** The sweep's launches. */
final class SweepLaunches {
  private static final int TINY = 37;
  private static final int MIDDLING = 700_001;
  private static final int LARGE = 40_000_003;
  private static final Grid WARP = Grid.of(1, 32);

  /** The kernels of sweep.cu. */
  interface Kernels {
    void nothing(Grid grid);

    void addBytes(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void addShorts(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void addInts(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void addLongs(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void addFloats(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void addDoubles(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);

    void weigh(Grid grid, DeviceArray<?> y, float[] weights);

    @SuppressWarnings("TooManyParameters")
    void many(
        Grid grid,
        DeviceArray<?> y,
        int a0,
        int a1,
        int a2,
        int a3,
        int a4,
        int a5,
        int b0,
        int b1,
        int b2,
        int b3,
        int b4,
        int b5,
        int c0,
        int c1,
        int c2,
        int c3,
        int c4,
        int c5,
        int d0,
        int d1,
        int d2,
        int d3,
        int d4,
        int d5,
        int e0,
        int e1,
        int e2,
        int e3,
        int e4,
        int e5,
        int f0,
        int f1,
        int f2,
        int f3,
        int f4,
        int f5);
  }

  interface Pj2Add extends Kernel {
    void addFloats(int n, GpuFloatArray x, GpuFloatArray y);
  }

  private interface Add {
    void run(Grid grid, int n, DeviceArray<?> x, DeviceArray<?> y);
  }

  private final Sweep sweep;
  private final ComputeRig rig;
  private final StockKernels stock;
  private final Kernels kernels;
  private final CUmodule module;
  private final Cell programInC = new Cell();
  private final Gpu gpu = Pj2.gpu();

  private SweepLaunches(Sweep sweep, ComputeRig rig) throws Exception {
    this.sweep = sweep;
    this.rig = rig;
    String source = StockKernels.source();
    kernels = rig.scope.compile(source).bind(Kernels.class);
    module = moduleOf(source);
    GANGWAY.call("compile", rig.scopeInC, source, programInC.place).run();
    stock = StockKernels.ready(rig, source);
  }

  static void run(Sweep sweep) throws Exception {
    if (sweep.pass() == Sweep.Pass.FIRST_CALL) {
      return; // see SweepFirstCalls
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      SweepLaunches rows = new SweepLaunches(sweep, rig);
      for (int n : sweep.isFull() ? List.of(TINY, MIDDLING, LARGE) : List.of(TINY, MIDDLING)) {
        rows.floats(n);
      }
      rows.onThreads(TINY);
      rows.onThreads(MIDDLING);
      if (sweep.isFull()) {
        rows.otherTypes();
        rows.otherArguments();
      }
    }
  }

  static CUmodule moduleOf(String source) {
    nvrtcProgram program = new nvrtcProgram();
    String[] ptx = new String[1];
    CUmodule module = new CUmodule();
    JNvrtc.nvrtcCreateProgram(program, source, null, 0, null, null);
    JNvrtc.nvrtcCompileProgram(program, 0, null);
    JNvrtc.nvrtcGetPTX(program, ptx);
    JNvrtc.nvrtcDestroyProgram(program);
    JCudaDriver.cuModuleLoadData(module, ptx[0]);
    return module;
  }

  static Work jcudaLaunch(CUmodule module, String kernel, Grid grid, List<?> arguments) {
    return jcudaLaunch(module, kernel, grid, arguments, null);
  }

  static Work jcudaLaunch(
      CUmodule module, String kernel, Grid grid, List<?> arguments, CUstream stream) {
    CUfunction function = new CUfunction();
    JCudaDriver.cuModuleGetFunction(function, module, kernel);
    Pointer list =
        Pointer.to(arguments.stream().map(SweepLaunches::pointerTo).toArray(Pointer[]::new));
    int blocks = grid.blocks().x();
    int threads = grid.threads().x();
    return () ->
        JCudaDriver.cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, list, null);
  }

  private static Pointer pointerTo(Object argument) {
    if (argument instanceof DeviceArray<?> array) {
      return Pointer.to(ComputeRig.pointerTo(array.address()));
    }
    return argument instanceof float[] members
        ? Pointer.to(members)
        : Pointer.to(new int[] {(int) argument});
  }

  /** It starts one element past an aligned address. */
  private DeviceArray<?> array(Class<?> type, int n) {
    DeviceArray<?> array = rig.scope.allocate(type, n + 1L);
    array.fill(0);
    return array.slice(1, n);
  }

  private Cell kernelInC(String name) {
    Cell kernel = new Cell();
    GANGWAY.call("gw_kernel_find", programInC, name, kernel.place).run();
    return kernel;
  }

  /** One launch, its number in a burst, and the rows that time it. */
  private final class Case {
    private final String variant;
    private final int calls;
    private final String kernel;
    private final Grid grid;
    private final List<?> arguments;
    private final CCalls fromC;
    private double size;

    Case(String variant, int calls, String kernel, Grid grid, List<?> arguments) throws Exception {
      this.variant = label(calls, "%s", variant);
      this.calls = calls;
      this.kernel = kernel;
      this.grid = grid;
      this.arguments = arguments;
      fromC = stock.launch(0, kernel, grid, arguments);
    }

    Case typed(Work launch) throws Exception {
      return compare("dev.gangway", Timing.repeated(calls, launch));
    }

    Case inC(CCalls launch) throws Exception {
      return compare("gangway.h", launch.times(calls));
    }

    void inJCuda() throws Exception {
      compare("JCuda", Timing.repeated(calls, jcudaLaunch(module, kernel, grid, arguments)));
    }

    private Case compare(String api, Work burst) throws Exception {
      if (grid.blocks().x() == 1) {
        Timing.repeated(WARMING_BURSTS, burst).run();
      }
      sweep
          .row("launch", api, variant)
          .grows(size)
          .apart()
          .compare(rig.toTheEnd(burst), stock.peer(), rig.stockToTheEnd(fromC, calls, 0));
      return this;
    }
  }

  private void floats(int n) throws Exception {
    DeviceArray<?> x = array(float[].class, n);
    DeviceArray<?> y = array(float[].class, n);
    Grid grid = Grid.cover(n);
    int calls = n == LARGE ? 1 : BURST;
    Case add = new Case("add float[" + n + "]", calls, "addFloats", grid, List.of(n, x, y));
    add.size = (double) n * calls;
    Cell kernel = kernelInC("addFloats");
    add.typed(() -> kernels.addFloats(grid, n, x, y))
        .inC(GANGWAY.call("launch_add", rig.streamInC, kernel.place, n, x.address(), y.address()))
        .inJCuda();

    Pj2Add pj2 = gpu.getModule(StockKernels.RESOURCE).getKernel(Pj2Add.class);
    pj2.setGridDim(grid.blocks().x());
    pj2.setBlockDim(grid.threads().x());
    GpuFloatArray from = gpu.getFloatArray(n);
    GpuFloatArray to = gpu.getFloatArray(n);
    from.hostToDev();
    to.hostToDev();
    if (rig.device.isGpu()) {
      add.fromC.then(DRIVER, "cuStreamSynchronize", 0);
    }
    add.compare("PJ2", Timing.repeated(calls, () -> pj2.addFloats(n, from, to)));
    from.free();
    to.free();
  }

  private void otherTypes() throws Exception {
    ofType(byte[].class, "addBytes", kernels::addBytes);
    ofType(short[].class, "addShorts", kernels::addShorts);
    ofType(int[].class, "addInts", kernels::addInts);
    ofType(long[].class, "addLongs", kernels::addLongs);
    ofType(double[].class, "addDoubles", kernels::addDoubles);
  }

  private void ofType(Class<?> type, String kernel, Add add) throws Exception {
    int n = 3_000_017;
    DeviceArray<?> x = array(type, n);
    DeviceArray<?> y = array(type, n);
    String variant = "add " + type.getComponentType() + "[" + n + "]";
    new Case(variant, 5, kernel, Grid.cover(n), List.of(n, x, y))
        .typed(() -> add.run(Grid.cover(n), n, x, y));
  }

  private void otherArguments() throws Exception {
    DeviceArray<?> y = array(float[].class, 32);
    new Case("no arguments", BURST, "nothing", WARP, List.of())
        .typed(() -> kernels.nothing(WARP))
        .inC(GANGWAY.call("launch_nothing", rig.streamInC, kernelInC("nothing").place))
        .inJCuda();
    int i = 1001;
    List<?> many = Stream.concat(Stream.of(y), Collections.nCopies(36, i).stream()).toList();
    new Case("37 arguments", BURST, "many", WARP, many)
        .typed(
            () ->
                kernels.many(
                    WARP, y, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i, i,
                    i, i, i, i, i, i, i, i, i, i, i, i))
        .inJCuda();
    float[] weights = new float[251];
    new Case("a struct of 1,004 bytes", BURST, "weigh", WARP, List.of(y, weights))
        .typed(() -> kernels.weigh(WARP, y, weights))
        .inJCuda();
  }

  /** Each thread has its own stream and arrays. */
  private void onThreads(int n) throws Exception {
    int calls = n == TINY ? BURST : 2;
    List<Work> ours = new ArrayList<>();
    List<Work> theirs = new ArrayList<>();
    for (int i = 0; i < Sweep.THREADS; i++) {
      DeviceArray<?> x = array(float[].class, n);
      DeviceArray<?> y = array(float[].class, n);
      DeviceStream stream = rig.scope.newStream();
      Grid grid = Grid.cover(n).on(stream);
      Work burst = Timing.repeated(calls, () -> kernels.addFloats(grid, n, x, y));
      ours.add(
          () -> {
            burst.run();
            stream.synchronize();
          });
      Cell own = rig.newStockStream();
      theirs.add(
          rig.stockToTheEnd(stock.launch(own, "addFloats", grid, List.of(n, x, y)), calls, own));
    }
    sweep
        .row("launch", "dev.gangway", label(calls, "add float[%d], 16 threads", n))
        .apart()
        .compareOnThreads(ours::get, stock.peer(), theirs::get);
  }
}
