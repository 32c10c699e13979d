package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.CUBLAS;
import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.ComputeRig.BURST;
import static dev.gangway.bench.ComputeRig.label;

import dev.gangway.Blas;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceStream;
import dev.gangway.Half;
import dev.gangway.Matrix;
import dev.gangway.Triangle;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;

/** The sweep's BLAS on resident data, at odd sizes, offsets and leading dimensions. */
final class SweepBlas {
  private static final int SCALARS = 20_100_000;
  private static final int BATCH = 301;
  private static final String GEMM = "?gemm N T n n n one a ld b ld zero c ld";
  private static final String TRSM = "?trsm L L N U n n one a ld c ld";
  private static final String BY_TABLES =
      "?gemmBatched N T n n n one as ld bs ld zero cs ld batch | " + GEMM;

  /** The types, and the words of a {@link BlasCase}. The first type also gets the other sizes. */
  private record Routine(int level, String types, String words) {}

  private static final Routine AXPY = new Routine(1, "sdcz", "?axpy n one a inc c inc");
  private static final Routine DOT = new Routine(1, "sd", "?dot n a inc b inc result");
  private static final Routine NRM2 = new Routine(1, "ds", "?nrm2 n a inc result");
  private static final Routine SCAL = new Routine(1, "sz", "?scal n minus c inc");
  private static final Routine GEMV =
      new Routine(2, "sdcz", "?gemv N n n one a ld b inc zero c inc");
  private static final Routine PRODUCT = new Routine(3, "sdcz", GEMM);
  private static final Routine STRIDED =
      new Routine(
          4,
          "sz",
          "?gemmStridedBatched N T n n n one a ld stride b ld stride zero c ld stride batch | "
              + GEMM);

  /** These are in dev.gangway too. */
  private static final List<Routine> COMMON =
      List.of(AXPY, DOT, NRM2, SCAL, GEMV, PRODUCT, STRIDED, new Routine(3, "dc", TRSM));

  private static final List<Routine> OTHERS =
      List.of(
          new Routine(1, "c", "?dotc n a inc b inc result"),
          new Routine(1, "d", "i?amax n a inc result"),
          new Routine(1, "s", "?copy n a inc c inc"),
          new Routine(2, "d", "?ger n n one a inc b inc c ld"),
          new Routine(2, "z", "?hemv L n one a ld b inc zero c inc"),
          new Routine(2, "s", "?trsv L N U n a ld c inc"),
          new Routine(
              2, "sz", "?geam T N n n one a ld zero b ld c ld | ?omatcopy C T n n one a ld c ld"),
          new Routine(3, "s", "?syrk L N n n one a ld zero c ld"),
          new Routine(
              3, "d", "?trmm L L N U n n one a ld c ld c ld | ?trmm L L N U n n one a ld c ld"),
          new Routine(4, "s", BY_TABLES));

  /** These run on a Hopper GPU's tensor cores once they are large enough. */
  private static final List<Routine> IN_FLOAT =
      List.of(
          new Routine(3, "c", GEMM),
          new Routine(3, "s", "?symm R U n n one a ld b ld zero c ld"),
          new Routine(3, "c", "?hemm L L n n one a ld b ld zero c ld"),
          new Routine(3, "s", "?syrk U T n n one a ld zero c ld"),
          new Routine(3, "c", "?herk L N n n one a ld zero c ld"),
          new Routine(3, "s", "?syr2k L N n n one a ld b ld zero c ld"),
          new Routine(
              3, "sc", "?trmm R U N U n n one a ld b ld c ld | ?trmm R U N U n n one a ld c ld"),
          new Routine(3, "sc", TRSM),
          new Routine(4, "s", BY_TABLES));

  private final Sweep sweep;
  private final ComputeRig rig;
  private final Blas blas;
  private final cublasHandle handle = new cublasHandle();
  private final Cell stockHandle;
  private final List<DeviceArray<float[]>> floats;
  private final List<DeviceArray<double[]>> doubles;

  private SweepBlas(Sweep sweep, ComputeRig rig) throws Exception {
    this.sweep = sweep;
    this.rig = rig;
    blas = rig.device.blas();
    JCublas.cublasInit();
    JCublas2.cublasCreate(handle);
    stockHandle = newStockHandle(rig, 0);
    floats = three(float[].class, randomFloats(), SCALARS);
    doubles =
        three(double[].class, new SplittableRandom(1).doubles(1 << 20, -1, 1).toArray(), SCALARS);
  }

  static void run(Sweep sweep) throws Exception {
    if (sweep.pass() == Sweep.Pass.FIRST_CALL) {
      return; // see SweepFirstCalls
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      SweepBlas rows = new SweepBlas(sweep, rig);
      for (Routine routine : COMMON) {
        rows.vary(routine);
      }
      rows.onThreads(7);
      rows.onThreads(101);
      if (sweep.isFull()) {
        for (Routine routine : OTHERS) {
          rows.vary(routine);
        }
        rows.halves(Half.FP16, 2);
        rows.halves(Half.BF16, 14);
      }
    }
  }

  static void level3(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      SweepBlas rows = new SweepBlas(sweep, rig);
      rows.blas.scal(1e-5, rows.floats.get(0)); // so that repeated solves stay finite
      for (Routine routine : IN_FLOAT) {
        for (char type : routine.types.toCharArray()) {
          rows.inFloat(routine, type);
        }
      }
    }
  }

  /** A GPU's sizes are small, near the line between its two routes, and what fills the arrays. */
  private void inFloat(Routine routine, char type) throws Exception {
    int batch = routine.level == 4 ? 3 : 1;
    int largest = batch > 1 ? 2503 : type == 'c' ? 3163 : 4447;
    for (int n : rig.device.isGpu() ? List.of(211, 1301, largest) : List.of(59, 457)) {
      BlasCase call = new BlasCase(routine.words, type, n, 1, batch, addresses(floats));
      Rows rows = new Rows(call, "" + type, callsFor(3, n));
      Timing.warmUp(call.emptied().inJCublas2(rig, handle));
      rows.add("JCublas2", call.inJCublas2(rig, handle));
      if (routine.words.equals(TRSM) && type == 's') {
        Timing.warmUp(typed(call.emptied(), floats, null));
        rows.add("dev.gangway", typed(call, floats, null));
      }
    }
  }

  static Cell newStockHandle(ComputeRig rig, Object stream) throws Exception {
    Cell made = new Cell();
    if (rig.device.isGpu()) {
      CCalls create = CUBLAS.call("cublasCreate_v2", made.place);
      rig.stock(create.then(CUBLAS, "cublasSetStream_v2", made, stream), 1).run();
    }
    return made;
  }

  static String peer(ComputeRig rig) {
    return rig.device.isGpu() ? "cuBLAS from C" : "OpenBLAS from C";
  }

  private static float[] randomFloats() {
    return BlasBench.randomFloats(1 << 20, 1);
  }

  /** Each repeats the values, and starts two elements past an aligned address. */
  private <T> List<DeviceArray<T>> three(Class<T> type, T values, int length) {
    List<DeviceArray<T>> arrays = new ArrayList<>();
    int piece = Array.getLength(values);
    for (int i = 0; i < 3; i++) {
      DeviceArray<T> array = rig.scope.allocateUninitialized(type, length + 2L).slice(2, length);
      for (int done = 0; done < length; done += piece) {
        int count = Math.min(piece, length - done);
        array.slice(done, count).copyFrom(values, 0, count);
      }
      arrays.add(array);
    }
    return arrays;
  }

  /** Tiny, middling and large. Level 4 is a batch of products. */
  private List<Integer> sizes(int level) {
    return switch (level) {
      case 1 -> List.of(37, 300_007, 10_000_019);
      case 2 -> List.of(13, 701, 3001);
      case 3 -> rig.device.isGpu() ? List.of(7, 301, 1201, 2111) : List.of(7, 203, 701);
      default -> List.of(5, 33, 101);
    };
  }

  private static int callsFor(int level, int n) {
    double work = level == 4 ? BATCH * Math.pow(n, 3) : Math.pow(n, level);
    return work < 1e4 ? BURST : work < 1e6 ? 5 : 1;
  }

  private BlasCase caseOf(Routine routine, char type, int n, int step) {
    List<? extends DeviceArray<?>> arrays = type == 's' || type == 'c' ? floats : doubles;
    return new BlasCase(
        routine.words, type, n, step, routine.level == 4 ? BATCH : 1, addresses(arrays));
  }

  private static List<Long> addresses(List<? extends DeviceArray<?>> arrays) {
    return arrays.stream().map(DeviceArray::address).toList();
  }

  private void vary(Routine routine) throws Exception {
    List<Integer> sizes = sizes(routine.level);
    char first = routine.types.charAt(0);
    for (int n : sweep.isFull() ? sizes : sizes.subList(1, 2)) {
      inEachInterface(routine, caseOf(routine, first, n, 1));
    }
    if (!sweep.isFull()) {
      return;
    }
    for (char type : routine.types.substring(1).toCharArray()) {
      inEachInterface(routine, caseOf(routine, type, sizes.get(1), 1));
    }
    if (routine.words.contains("inc")) {
      inEachInterface(
          routine,
          caseOf(routine, routine.types.charAt(routine.types.length() - 1), sizes.get(1), 3));
    }
  }

  /** A case, and its stock call. */
  private final class Rows {
    private final BlasCase call;
    private final String variant;
    private final int calls;
    private final Work stock;
    private double size;

    Rows(BlasCase call, String type, int calls) {
      this.call = call;
      this.calls = calls;
      String gaps = call.step() > 1 ? ", increment " + call.step() : "";
      String batch = call.batch() > 1 ? ", " + call.batch() + " items" : "";
      variant = label(calls, "%s, n = %d%s%s", type, call.n(), gaps, batch);
      stock = rig.stockToTheEnd(call.inVendor(rig, stockHandle), calls, 0);
    }

    void add(String api, Work ours) throws Exception {
      Work burst = ours instanceof CCalls inC ? inC.times(calls) : Timing.repeated(calls, ours);
      sweep
          .row(call.routine().replace("Ex", ""), api, variant)
          .grows(size)
          .compare(rig.toTheEnd(burst), peer(rig), stock);
    }
  }

  private void inEachInterface(Routine routine, BlasCase call) throws Exception {
    Rows rows = new Rows(call, "" + call.type(), callsFor(routine.level, call.n()));
    boolean isFirstType = call.type() == routine.types.charAt(0) && call.step() == 1;
    rows.size = isFirstType ? rows.calls * Math.pow(call.n(), Math.min(routine.level, 3)) : 0;
    if (COMMON.contains(routine) && "sd".indexOf(call.type()) >= 0) {
      Timing.warmUp(typed(call.emptied(), floats, null));
      rows.add(
          "dev.gangway",
          call.type() == 's' ? typed(call, floats, null) : typed(call, doubles, null));
    }
    if (sweep.isFull() || routine.equals(PRODUCT)) {
      Timing.warmUp(call.emptied().inJCublas2(rig, handle));
      rows.add("JCublas2", call.inJCublas2(rig, handle));
    }
    if (!isFirstType || !sweep.isFull()) {
      return;
    }
    if (List.of(AXPY, DOT, GEMV, PRODUCT).contains(routine)) {
      Timing.warmUp(call.emptied().inJCublas(rig));
      rows.add("JCublas", call.inJCublas(rig));
    }
    List<Long> at = call.arrays();
    if (routine.equals(AXPY)) {
      rows.add("gangway.h", GANGWAY.call("axpy", rig.streamInC, 0, call.n(), at.get(0), at.get(2)));
    } else if (routine.equals(PRODUCT)) {
      int stride = call.leadingDimension();
      rows.add(
          "gangway.h",
          GANGWAY.call(
              "gemm", rig.streamInC, 0, call.n(), stride, at.get(0), at.get(1), at.get(2)));
    }
  }

  private <T> Work typed(BlasCase call, List<DeviceArray<T>> arrays, Half format) {
    String routine = call.routine().replace("Ex", "");
    boolean isLevel1 = !call.words().contains(" ld");
    List<Matrix<T>> views = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Matrix<T> view =
          isLevel1 || (routine.equals("gemv") && i > 0)
              ? Matrix.rowMajor(arrays.get(i), call.n(), 1, call.step())
              : Matrix.columnMajor(arrays.get(i), call.n(), call.n(), call.leadingDimension());
      views.add((format == null ? view : view.as(format)).batch(call.batch()));
    }
    Matrix<T> a = views.get(0);
    Matrix<T> b = routine.startsWith("gemm") ? views.get(1).transposed() : views.get(1);
    Matrix<T> c = views.get(2);
    return switch (routine) {
      case "axpy" -> () -> blas.axpy(1, a, c);
      case "dot" -> () -> blas.dot(a, b);
      case "nrm2" -> () -> blas.nrm2(a);
      case "scal" -> () -> blas.scal(-1, c);
      case "gemv" -> () -> blas.gemv(1, a, b, 0, c);
      case "trsm" -> () -> blas.solve(Triangle.UNIT_LOWER, a, c);
      default -> () -> blas.gemm(a, b, c);
    };
  }

  /** OpenBLAS has no 16-bit routines, so on the CPU these stand beside its float ones. */
  private void halves(Half format, int code) throws Exception {
    List<DeviceArray<short[]>> halves =
        three(short[].class, format.encode(randomFloats()), 5_000_000);
    List<Long> at = addresses(rig.device.isGpu() ? halves : floats);
    for (Routine routine :
        List.of(
            new Routine(1, "s", "axpyEx n one 0 a # inc c # inc 0 | " + AXPY.words),
            new Routine(1, "s", "dotEx n a # inc b # inc result # 0 | " + DOT.words),
            new Routine(
                3, "s", "gemmEx N T n n n one a # ld b # ld zero c # ld 68 -1 | " + GEMM))) {
      String words = routine.words.replace("#", "" + code);
      for (int n :
          routine.level == 1
              ? List.of(300_007, 4_000_037)
              : List.of(301, rig.device.isGpu() ? 2111 : 701)) {
        BlasCase call = new BlasCase(words, 's', n, 1, 1, at);
        Rows rows = new Rows(call, format.toString(), callsFor(routine.level, n));
        rows.add("dev.gangway", typed(call, halves, format));
        if (routine.level == 3) {
          BlasCase onHalves = new BlasCase(words, 's', n, 1, 1, addresses(halves));
          rows.add("JCublas2", onHalves.inJCublas2(rig, handle));
        }
      }
    }
  }

  /** Each thread has its own stream and matrices, and with cuBLAS its own handle. */
  private void onThreads(int n) throws Exception {
    int calls = callsFor(3, n);
    List<Work> ours = new ArrayList<>();
    List<Work> theirs = new ArrayList<>();
    for (long first : IntStream.range(0, Sweep.THREADS).map(i -> i << 16).toArray()) {
      DeviceStream stream = rig.scope.newStream();
      List<DeviceArray<float[]>> own =
          floats.stream().map(array -> array.slice(first, 1 << 16).on(stream)).toList();
      BlasCase call = new BlasCase(GEMM, 's', n, 1, 1, addresses(own));
      Work burst = Timing.repeated(calls, typed(call, own, null));
      ours.add(
          () -> {
            burst.run();
            stream.synchronize();
          });
      Cell stockStream = rig.newStockStream();
      CCalls fromC = call.inVendor(rig, newStockHandle(rig, stockStream));
      theirs.add(rig.stockToTheEnd(fromC, calls, stockStream));
    }
    sweep
        .row("gemm", "dev.gangway", label(calls, "s, n = %d, 16 threads", n))
        .compareOnThreads(ours::get, peer(rig), theirs::get);
  }
}
