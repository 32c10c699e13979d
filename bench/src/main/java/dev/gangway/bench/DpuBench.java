package dev.gangway.bench;

import com.upmem.dpu.DpuException;
import com.upmem.dpu.DpuSystem;
import dev.gangway.Device;
import dev.gangway.examples.dpu.DpuExamples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Simulated DPUs: the interpreter, source programs, a whole system, and copies. */
final class DpuBench {
  private static final int ADD = 0;
  private static final int HISTOGRAM = 1;
  private static final int COPY = 2;
  private static final int ROW_BYTES = 64 << 10;
  private static final int WHOLE_SYSTEM = 2560;
  private static final int CORES = Device.of("cpu").info().processors();
  private static final Path NATIVE = Path.of(System.getProperty("gangway.bench.libraries", ""));
  private static final String LOOP = NATIVE.resolve("dpu_loop").toString();
  private static final String PUSH = NATIVE.resolve("dpu_push").toString();

  private DpuBench() {}

  static void run(Device device) throws Exception {
    Peers.load("plain_loops");
    countInstructions();
    scale();
    if (!canBuildSource()) {
      return;
    }
    sourcePrograms(64, 1 << 19);
    sourcePrograms(WHOLE_SYSTEM, ROW_BYTES / Integer.BYTES);
    builds();
    copies(64, 3 << 20);
    copies(WHOLE_SYSTEM, ROW_BYTES);
    wholeSystem();
  }

  /** Where clang or lld is missing, prints a row that says so. */
  static boolean canBuildSource() throws DpuException {
    try (DpuSystem dpus = DpuSystem.allocate(1, "")) {
      DpuExamples.load(dpus, "vector_add.c");
      return true;
    } catch (DpuException e) {
      if (!String.valueOf(e.getMessage()).contains("needs clang and lld")) {
        throw e;
      }
      Table.absent("DPU programs from source", "C", "they need clang and lld");
      return false;
    }
  }

  private static void countInstructions() throws Exception {
    String what = "interpreter, 16 tasklets: host per DPU instruction";
    Path profile = Files.createTempFile("gangway-callgrind", "");
    try {
      double[] run =
          Peers.numbersFrom(
              new ProcessBuilder(
                  "valgrind",
                  "-q",
                  "--tool=callgrind",
                  "--toggle-collect=gw_dpu_core_run",
                  "--callgrind-out-file=" + profile,
                  LOOP,
                  "1",
                  "10000"));
      Table.limit(what, numberAfter("summary:", profile) / run[0], "instructions", 20);
    } catch (IOException e) {
      Table.absent(what, "callgrind", e.getMessage());
    } finally {
      Files.delete(profile);
    }
  }

  private static double numberAfter(String label, Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(label))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  private static double[] interpretOn(int threads) throws Exception {
    ProcessBuilder loop = new ProcessBuilder(LOOP, "64", "20000");
    loop.environment().put("GANGWAY_THREADS", Integer.toString(threads));
    return Peers.numbersFrom(loop);
  }

  private static void scale() throws Exception {
    double[] one = interpretOn(1);
    String rate = String.format(Locale.ROOT, "%.0f M/s", one[1] / one[2] / 1e6);
    Table.line("interpreter, DPU instructions on one core", rate, "", "", "", "");
    if (CORES < 2) {
      Table.absent("64 DPUs on two cores", "one core", "there is only one");
    } else {
      Table.compare("64 DPUs on two cores", interpretOn(2)[2], "one core", one[2], 1.7);
    }
  }

  private static double timePlain(int kind, int[] values) throws Exception {
    ByteBuffer arrays = ByteBuffer.allocateDirect(3 * Integer.BYTES * values.length);
    arrays.order(ByteOrder.nativeOrder()).asIntBuffer().put(values).put(values);
    return Timing.median(
        () -> {
          if (!plain(kind, arrays, values.length, CORES)) {
            throw new IOException("cannot start " + CORES + " threads");
          }
        });
  }

  private static void sourcePrograms(int count, int wordsEach) throws Exception {
    int[] values = new SplittableRandom(count).ints(count * (long) wordsEach).toArray();
    String size = String.format(Locale.ROOT, ", %,d DPUs x %,d ints", count, wordsEach);
    try (DpuSystem dpus = DpuSystem.allocate(count, "")) {
      DpuExamples.prepare(dpus, "vector_add.c", values);
      DpuExamples.scatter(dpus, "addend", values);
      Table.within(
          "vector add" + size,
          Timing.median(dpus::exec),
          "threaded C loop",
          timePlain(ADD, values),
          2);
      DpuExamples.prepare(dpus, "histogram.c", values);
      Table.within(
          "histogram" + size,
          Timing.median(dpus::exec),
          "threaded C loop",
          timePlain(HISTOGRAM, values),
          2);
    }
  }

  /** A macro that no earlier build had keeps the caches from knowing the program. */
  private static void builds() throws Exception {
    Path source = Files.createTempFile("gangway-dpu", ".c");
    Files.writeString(
        source,
        """
        #include <defs.h>
        #include <mram.h>
        __mram_noinit uint64_t values[1024];
        int main(void) {
          for (unsigned i = me(); i < 1024; i += NR_TASKLETS) values[i] += ADDEND;
        }
        """);
    try (DpuSystem dpus = DpuSystem.allocate(1, "")) {
      double cold =
          Timing.median(() -> dpus.load(source.toString(), "-DADDEND=" + System.nanoTime()));
      Table.limit("building and loading a small program", cold * 1e3, "ms", 600);
      double cached = Timing.median(() -> dpus.load(source.toString(), "-DADDEND=1"));
      Table.limit("the same from the cache", cached * 1e3, "ms", 20);
    } finally {
      Files.delete(source);
    }
  }

  private static void copies(int count, int rowBytes) throws Exception {
    byte[][] rows = new byte[count][rowBytes];
    Arrays.stream(rows).forEach(new SplittableRandom(1)::nextBytes);
    int bytes = count * rowBytes;
    double memcpy = timePlain(COPY, new SplittableRandom(2).ints(bytes / Integer.BYTES).toArray());
    String shape = " byte[" + count + "][" + Table.size(rowBytes) + "]";
    try (DpuSystem dpus = DpuSystem.allocate(count, "")) {
      DpuExamples.load(dpus, "checksum.c");
      double scatter = Timing.median(() -> dpus.copy("input", rows));
      Table.compareRates("scatter" + shape, bytes, scatter, "threaded memcpy", memcpy, 0.7);
      double gather = Timing.median(() -> dpus.copy(rows, "input"));
      Table.compareRates("gather" + shape, bytes, gather, "threaded memcpy", memcpy, 0.7);
    }
    double[] push = Peers.numbersFrom(new ProcessBuilder(PUSH, "" + count, "" + rowBytes));
    shape = " " + count + " DPUs x " + Table.size(rowBytes);
    Table.compareRates("dpu_push_xfer to" + shape, bytes, push[0], "threaded memcpy", memcpy, 0.7);
    Table.compareRates(
        "dpu_push_xfer from" + shape, bytes, push[1], "threaded memcpy", memcpy, 0.7);
  }

  private static void wholeSystem() throws Exception {
    double[] seen = Peers.inJvm(Peers.THIS_JAVA, List.of(), DpuBench.class);
    Table.within("2,560 DPUs from allocate to free, 64 KiB each", seen[1], "256 DPUs", seen[0], 12);
    Table.limit("the same: the JVM's peak resident memory", seen[2] / 1024, "MiB", 1024);
  }

  private static void allocateToFree(byte[][] rows) throws DpuException {
    try (DpuSystem dpus = DpuSystem.allocate(rows.length, "")) {
      DpuExamples.load(dpus, "vector_add.c");
      dpus.copy("input", rows);
      dpus.copy(
          "count",
          ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(ROW_BYTES / 4).array());
      dpus.exec();
      dpus.copy(rows, "output");
    }
  }

  /** Prints the times for a tenth of a system and for a whole one, and the peak resident KiB. */
  public static void main(String[] arguments) throws Exception {
    for (int count : new int[] {WHOLE_SYSTEM / 10, WHOLE_SYSTEM}) {
      byte[][] rows = new byte[count][ROW_BYTES];
      System.out.println(Timing.median(() -> allocateToFree(rows)));
    }
    System.out.println(numberAfter("VmHWM:", Path.of("/proc/self/status")));
  }

  private static native boolean plain(int kind, ByteBuffer arrays, int words, int threads);
}
