package dev.gangway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.ArrayOps;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.Program;
import dev.gangway.Scope;
import java.io.IOException;
import java.io.InputStream;

/** CUDA C on the CPU device, beside C under OpenMP and OpenCL on PoCL, on the same memory. */
final class CpuKernelBench {
  private static final int MOST_ITEMS = 1 << 24;
  private static final int BLOCK = 256;
  private static final int TILE = 16;
  private static final int TURNS = 5;
  private static final String POCL = "OpenCL on PoCL";

  /** Long enough for the threads of whoever ran before to stop spinning. */
  private static final long SETTLE_MILLIS = 30;

  /** The kernels of cpu_kernels.cu. */
  interface Kernels {
    void saxpy(Grid grid, int n, DeviceArray<float[]> x, DeviceArray<float[]> y);

    void strideSaxpy(Grid grid, int n, DeviceArray<float[]> x, DeviceArray<float[]> y);

    void stencil(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);

    void mandelbrot(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);

    void gather(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);

    void scan(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);

    void reduce(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);

    void square(Grid grid, int n, DeviceArray<float[]> in, DeviceArray<float[]> out);
  }

  private final Kernels kernels;
  private final DeviceArray<float[]> in;
  private final DeviceArray<float[]> out;

  private CpuKernelBench(Kernels kernels, DeviceArray<float[]> in, DeviceArray<float[]> out) {
    this.kernels = kernels;
    this.in = in;
    this.out = out;
  }

  static void run(Device unused) throws Exception {
    Device cpu = Device.of("cpu");
    float[] values = new float[MOST_ITEMS];
    for (int i = 0; i < values.length; i++) {
      values[i] = i % 7;
    }
    try (Program program = cpu.compile(resource("cpu_kernels.cu"));
        DeviceArray<float[]> in = cpu.upload(values);
        DeviceArray<float[]> out = cpu.allocate(float[].class, MOST_ITEMS)) {
      CpuKernelBench bench = new CpuKernelBench(program.bind(Kernels.class), in, out);
      bench.smallLaunches();
      if (loads("openmp_loops")) {
        bench.withoutBarriers();
        bench.withBarriers();
      } else {
        Table.absent("kernels", "OpenMP", "no libgomp");
      }
    }
    firstUse();
  }

  /** The sweep's kernels with branches, barriers and shuffles. Its launches have the plain ones. */
  static void sweep(Sweep sweep) throws Exception {
    if (!sweep.isFull() || sweep.device().isGpu()) {
      return;
    }
    Peers.load("openmp_loops");
    CCalls.Library.OPENMP.call("spreadThreads").run();
    try (Scope scope = sweep.device().newScope()) {
      CpuKernelBench bench =
          new CpuKernelBench(
              scope.compile(resource("cpu_kernels.cu")).bind(Kernels.class),
              ArrayOps.fillUniform(scope.allocate(float[].class, MOST_ITEMS), 1, 0),
              scope.allocate(float[].class, MOST_ITEMS));
      bench.sweep(sweep, 97, 3);
      bench.sweep(sweep, 1733, 37);
    }
  }

  /** The loops of the scan and the reduction run on to a whole part, which the arrays allow. */
  private void sweep(Sweep sweep, int side, int tiles) throws Exception {
    long x = in.address();
    long y = out.address();
    int n = side * side;
    int third = side / 3;
    Grid line = Grid.of((n + BLOCK - 1) / BLOCK, BLOCK);
    row(
        sweep,
        "stencil",
        n,
        () -> kernels.stencil(Grid.cover(side, side), side, in, out),
        () -> OpenMp.stencil(side, x, y));
    row(
        sweep,
        "Mandelbrot",
        third * third,
        () -> kernels.mandelbrot(Grid.cover(third, third), third, in, out),
        () -> OpenMp.mandelbrot(third, x, y));
    row(sweep, "shuffle scan", n, () -> kernels.scan(line, n, in, out), () -> OpenMp.scan(n, x, y));
    row(
        sweep,
        "tree reduction",
        n,
        () -> kernels.reduce(line, n, in, out),
        () -> OpenMp.reduce(n, x, y));
    int width = tiles * TILE;
    row(
        sweep,
        "tiled product",
        width * width,
        () -> kernels.square(Grid.of(tiles, tiles, TILE, TILE), width, in, out),
        () -> OpenMp.square(width, x, y));
  }

  private static void row(Sweep sweep, String kernel, int count, Timing.Work ours, Timing.Work loop)
      throws Exception {
    Sweep.Row row = sweep.row("launch", SweepCopies.API, kernel + " of float[" + count + "]");
    if (row.isWanted()) {
      ours.run(); // compiles the kernel
      row.apart().compare(ours, "C with OpenMP", loop);
    }
  }

  private void smallLaunches() throws Exception {
    Grid warp = Grid.of(1, 32);
    double plain = Timing.each(1000, () -> kernels.saxpy(warp, 32, in, out));
    Table.line("launch of 32 threads", Table.time(plain), "", "", "", "");
    double waiting = Timing.each(100, () -> kernels.reduce(warp, 32, in, out));
    Table.line("launch of 32 threads with barriers", Table.time(waiting), "", "", "", "");
  }

  private void withoutBarriers() throws Exception {
    for (int n : new int[] {1_000_003, MOST_ITEMS}) {
      Timing.Work loop = () -> OpenMp.saxpy(n, in.address(), out.address());
      besideOpenMp("saxpy of " + n, () -> kernels.saxpy(Grid.cover(n), n, in, out), loop, 1.15);
      for (int blocks : new int[] {64, 80}) { // a stride that is a power of two crowds the cache
        besideOpenMp(
            "grid-stride saxpy of " + n + " in " + blocks + " blocks",
            () -> kernels.strideSaxpy(Grid.of(blocks, BLOCK), n, in, out),
            loop,
            1.5);
      }
    }
    besideOpenMp(
        "gather of " + MOST_ITEMS,
        () -> kernels.gather(Grid.cover(MOST_ITEMS), MOST_ITEMS, in, out),
        () -> OpenMp.gather(MOST_ITEMS, in.address(), out.address()),
        1.15);
    for (int n : new int[] {1000, 4096}) {
      besideOpenMp(
          "stencil of " + n + " x " + n,
          () -> kernels.stencil(Grid.cover(n, n), n, in, out),
          () -> OpenMp.stencil(n, in.address(), out.address()),
          1.5);
    }
    int side = 512;
    besideOpenMp(
        "Mandelbrot of " + side + " x " + side,
        () -> kernels.mandelbrot(Grid.cover(side, side), side, in, out),
        () -> OpenMp.mandelbrot(side, in.address(), out.address()),
        0.25);
  }

  private void withBarriers() throws Exception {
    int n = MOST_ITEMS;
    int side = 1024;
    Grid line = Grid.of(n / BLOCK, BLOCK);
    Timing.Work reduce = () -> kernels.reduce(line, n, in, out);
    Timing.Work square =
        () -> kernels.square(Grid.of(side / TILE, side / TILE, TILE, TILE), side, in, out);
    String reduction = "tree reduction of " + n;
    String product = "tiled product of " + side + " x " + side;
    besideOpenMp(
        "shuffle scan of " + n,
        () -> kernels.scan(line, n, in, out),
        () -> OpenMp.scan(n, in.address(), out.address()),
        1.5);
    besideOpenMp(reduction, reduce, () -> OpenMp.reduce(n, in.address(), out.address()), 4);
    besideOpenMp(product, square, () -> OpenMp.square(side, in.address(), out.address()), 1);
    if (!loads("pocl") || Pocl.build(resource("cpu_kernels.cl")) != 0) {
      Table.absent("kernels with barriers", "PoCL", "needs pocl-opencl-icd, ocl-icd-opencl-dev");
      return;
    }
    Pocl.choose("reduce", n, in.address(), out.address(), in.byteSize());
    compare(reduction, reduce, POCL, () -> requireSuccess(Pocl.run(1, n, BLOCK)), 0.2);
    Pocl.choose("square", side, in.address(), out.address(), in.byteSize());
    compare(product, square, POCL, () -> requireSuccess(Pocl.run(2, side, TILE)), 1);
  }

  private static void firstUse() throws Exception {
    double[] seconds = FirstCalls.medians(FirstUse.class, FirstUse.class);
    Table.limit("first use of a small kernel", seconds[0] * 1e3, "ms", 500);
    Table.limit("the same from the cache, in a new process", seconds[1] * 1e3, "ms", 20);
  }

  /** Prints the seconds to compile and launch a kernel, not counting the device's start. */
  static final class FirstUse {
    private FirstUse() {}

    public static void main(String[] arguments) throws IOException {
      Device cpu = Device.of("cpu");
      DeviceArray<float[]> values = cpu.allocate(float[].class, BLOCK);
      String source = resource("cpu_kernels.cu");
      long start = System.nanoTime();
      cpu.compile(source).bind(Kernels.class).saxpy(Grid.cover(BLOCK), BLOCK, values, values);
      System.out.println((System.nanoTime() - start) / 1e9);
    }
  }

  private void besideOpenMp(String what, Timing.Work ours, Timing.Work theirs, double most)
      throws Exception {
    compare(what, ours, "C with OpenMP", theirs, most);
  }

  private void compare(String what, Timing.Work ours, String peer, Timing.Work theirs, double most)
      throws Exception {
    double expected = sumOfResult(theirs);
    if (Math.abs(sumOfResult(ours) - expected) > 1e-3 * expected) {
      throw new IllegalStateException(what + " differs from " + peer);
    }
    double[] ourTimes = new double[TURNS];
    double[] theirTimes = new double[TURNS];
    for (int turn = 0; turn < TURNS; turn++) { // a shared machine's speed drifts
      ourTimes[turn] = settledMedian(ours);
      theirTimes[turn] = settledMedian(theirs);
    }
    Table.within(
        what, Timing.middle(ourTimes, 0, TURNS), peer, Timing.middle(theirTimes, 0, TURNS), most);
  }

  private double sumOfResult(Timing.Work work) throws Exception {
    out.fill(0.0);
    work.run();
    double sum = 0;
    for (float value : out.toArray()) {
      sum += value;
    }
    return sum;
  }

  private static double settledMedian(Timing.Work work) throws Exception {
    Thread.sleep(SETTLE_MILLIS);
    return Timing.briefMedian(Timing.NOTHING, work);
  }

  private static void requireSuccess(int status) {
    if (status != 0) {
      throw new IllegalStateException("OpenCL error " + status);
    }
  }

  private static boolean loads(String library) {
    try {
      Peers.load(library);
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  static String resource(String name) throws IOException {
    try (InputStream stream = CpuKernelBench.class.getResourceAsStream(name)) {
      return new String(stream.readAllBytes(), UTF_8);
    }
  }
}
