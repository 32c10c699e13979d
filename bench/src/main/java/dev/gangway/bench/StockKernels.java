package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.NVRTC;
import static dev.gangway.bench.CCalls.Library.OPENMP;

import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** The stock way to build and launch sweep.cu: NVRTC and the driver, or g++ and OpenMP. */
final class StockKernels {
  static final String RESOURCE = "dev/gangway/bench/sweep.cu";
  static final List<String> KERNELS =
      List.of(
          "nothing",
          "addBytes",
          "addShorts",
          "addInts",
          "addLongs",
          "addFloats",
          "addDoubles",
          "many",
          "weigh");

  private static final int MOST_CODE_BYTES = 1 << 20;

  /** What a C program would have in place of a kernel. */
  private static final String LOOP =
      """
      void %s(int n, const float *x, float *y) {
      #pragma omp parallel for
        for (int i = 0; i < n; i++) y[i] += x[i] * %d;
      }
      """;

  final Cell module = new Cell();
  final ByteBuffer code = CCalls.memory(MOST_CODE_BYTES);

  private final ComputeRig rig;

  StockKernels(ComputeRig rig) {
    this.rig = rig;
  }

  /** Returns the stock way, ready to launch the kernels of that source. */
  static StockKernels ready(ComputeRig rig, String source) throws Exception {
    StockKernels stock = new StockKernels(rig);
    if (rig.device.isGpu()) {
      stock.build(source, false);
    } else {
      OPENMP.call("spreadThreads").run();
    }
    return stock;
  }

  static String source() throws IOException {
    return CpuKernelBench.resource("/" + RESOURCE);
  }

  String peer() {
    return rig.device.isGpu() ? "the driver from C" : "C with OpenMP";
  }

  String compiler() {
    return rig.device.isGpu() ? "NVRTC from C" : "g++ on OpenMP loops";
  }

  /** Compiles to {@link #code}, as a cubin or as PTX, and returns its size. The CPU keeps none. */
  int compile(String source, boolean toPtx) throws Exception {
    if (!rig.device.isGpu()) {
      compileForHost(source);
      return 0;
    }
    int chip = 10 * rig.device.info().computeMajor() + rig.device.info().computeMinor();
    ByteBuffer option = CCalls.text("-arch=" + (toPtx ? "compute_" : "sm_") + chip);
    Cell program = new Cell();
    Cell size = new Cell();
    String getter = toPtx ? "nvrtcGetPTX" : "nvrtcGetCUBIN";
    NVRTC
        .call("nvrtcCreateProgram", program.place, source, "sweep.cu", 0, 0, 0)
        .then(NVRTC, "nvrtcCompileProgram", program, 1, CCalls.words(List.of(option)))
        .keeping(option)
        .then(NVRTC, getter + "Size", program, size.place)
        .then(NVRTC, getter, program, code)
        .then(NVRTC, "nvrtcDestroyProgram", program.place)
        .run();
    return (int) size.get();
  }

  private static void compileForHost(String source) throws IOException, InterruptedException {
    Path file = Files.createTempFile("gangway-sweep", ".cpp");
    Path library = Files.createTempFile("gangway-sweep", ".so");
    try {
      long kernels = source.lines().filter(line -> line.matches("ADD.*|extern.*")).count();
      Files.write(
          file, LongStream.range(0, kernels).mapToObj(i -> LOOP.formatted("loop" + i, i)).toList());
      Peers.outputOf(
          new ProcessBuilder(
              "g++",
              "-O3",
              "-march=native",
              "-fopenmp",
              "-shared",
              "-fPIC",
              "-o" + library,
              "" + file));
    } finally {
      Files.delete(file);
      Files.delete(library);
    }
  }

  /** Compiles and, on a GPU, loads. */
  void build(String source, boolean byWayOfPtx) throws Exception {
    compile(source, byWayOfPtx);
    if (rig.device.isGpu()) {
      rig.stock(DRIVER.call("cuModuleLoadData", module.place, code), 1).run();
    }
  }

  /** Loads {@link #code}, finds the kernels, and unloads. */
  Work reload() {
    Cell loaded = new Cell();
    CCalls calls = DRIVER.call("cuModuleLoadData", loaded.place, code);
    KERNELS.forEach(
        name -> calls.then(DRIVER, "cuModuleGetFunction", new Cell().place, loaded, name));
    return rig.stock(calls.then(DRIVER, "cuModuleUnload", loaded), 1);
  }

  /** On the CPU, a kernel that adds nothing up stands for an OpenMP loop with no rounds. */
  CCalls launch(Object stream, String kernel, Grid grid, List<?> arguments) throws Exception {
    if (!rig.device.isGpu()) {
      return kernel.startsWith("add")
          ? OPENMP.call(kernel, arguments.stream().map(StockKernels::wordOf).toArray())
          : OPENMP.call("addFloats", 0);
    }
    Cell function = new Cell();
    rig.stock(DRIVER.call("cuModuleGetFunction", function.place, module, kernel), 1).run();
    List<ByteBuffer> values = arguments.stream().map(StockKernels::bytesOf).toList();
    int blocks = grid.blocks().x();
    int threads = grid.threads().x();
    Object list = values.isEmpty() ? 0 : CCalls.words(values);
    return DRIVER
        .call("cuLaunchKernel", function.get(), blocks, 1, 1, threads, 1, 1, 0, stream, list, 0)
        .keeping(values);
  }

  private static Object wordOf(Object argument) {
    return argument instanceof DeviceArray<?> array ? array.address() : argument;
  }

  private static ByteBuffer bytesOf(Object argument) {
    return argument instanceof float[] members
        ? CCalls.memory(members.length * Float.BYTES)
        : CCalls.words(List.of(wordOf(argument)));
  }
}
