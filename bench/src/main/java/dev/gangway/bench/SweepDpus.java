package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.CCalls.Library.LIBC;
import static dev.gangway.bench.CCalls.Library.OPENMP;

import com.upmem.dpu.DpuSystem;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import dev.gangway.examples.dpu.DpuExamples;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The sweep's DPUs, beside the same bytes moved or added by C on all cores. */
final class SweepDpus {
  private static final String API = "UPMEM";
  private static final String C_API = "gangway_dpu.h";
  private static final String MEMCPY = "memcpy with OpenMP";
  private static final String LOOP = "C with OpenMP";

  /** So many DPUs with so many bytes each. */
  private record Size(int dpus, int rowBytes) {
    int bytes() {
      return dpus * rowBytes;
    }

    @Override
    public String toString() {
      return dpus + " DPUs x " + rowBytes + " bytes";
    }
  }

  private static final Size MIDDLING = new Size(203, 40_008);

  private final Sweep sweep;
  private final Size size;
  private final ByteBuffer host;
  private final ByteBuffer other;

  private SweepDpus(Sweep sweep, Size size) {
    this.sweep = sweep;
    this.size = size;
    host = CCalls.memory(size.bytes());
    other = CCalls.memory(size.bytes());
  }

  static void run(Sweep sweep) throws Exception {
    if (sweep.device().isGpu() || !DpuBench.canBuildSource()) {
      return;
    }
    OPENMP.call("spreadThreads").run();
    List<Size> sizes =
        sweep.isFull()
            ? List.of(
                MIDDLING,
                new Size(3, 24),
                new Size(2501, 72),
                new Size(5, 8_000_008),
                new Size(2003, 100_008))
            : List.of(MIDDLING);
    for (Size size : sizes) {
      SweepDpus rows = new SweepDpus(sweep, size);
      rows.inJava();
      rows.inC();
    }
    new SweepDpus(sweep, new Size(11, 40_008)).onThreads();
  }

  private Sweep.Row row(String operation, String api, String detail) {
    boolean grows = detail.isEmpty() && size.dpus > 200 && size.rowBytes > 1000;
    return sweep.row(operation, api, size + detail).apart().grows(grows ? size.bytes() : 0);
  }

  private Work copy(boolean broadcasts) {
    return OPENMP.call("copyRows", other, host, size.dpus, size.rowBytes, broadcasts ? 0 : 1);
  }

  private Work add() {
    return OPENMP.call(
        "sumInts", size.bytes() / Integer.BYTES, host, other, CCalls.memory(size.bytes()));
  }

  /** The least that a DPU could cost: a page of its own. */
  private Work allocate() {
    return OPENMP.call("touchPages", size.dpus);
  }

  private DpuSystem ready(byte[][] rows) throws Exception {
    DpuSystem dpus = DpuSystem.allocate(size.dpus, "");
    DpuExamples.load(dpus, "vector_add.c");
    dpus.copy("input", rows);
    dpus.copy("addend", rows);
    byte[] count = new byte[Integer.BYTES];
    CCalls.words(List.of(size.rowBytes / Integer.BYTES)).get(count);
    dpus.copy("count", count);
    return dpus;
  }

  private void inJava() throws Exception {
    byte[][] rows = new byte[size.dpus][size.rowBytes];
    try (DpuSystem dpus = ready(rows)) {
      row("scatter", API, "").compare(() -> dpus.copy("input", rows), MEMCPY, copy(false));
      row("gather", API, "").compare(() -> dpus.copy(rows, "input"), MEMCPY, copy(false));
      row("broadcast", API, "").compare(() -> dpus.copy("input", rows[0]), MEMCPY, copy(true));
      row("run a vector add", API, "").compare(dpus::exec, LOOP, add());
      if (size.equals(MIDDLING) && sweep.isFull()) {
        otherForms(dpus, rows);
      }
    }
    if (size.rowBytes < 100) {
      sweep
          .row("allocate, load and free", API, size.dpus + " DPUs")
          .apart()
          .compare(this::allocateLoadAndFree, "mmap and touch", allocate());
    }
  }

  private void allocateLoadAndFree() throws Exception {
    try (DpuSystem dpus = DpuSystem.allocate(size.dpus, "")) {
      DpuExamples.load(dpus, "vector_add.c");
    }
  }

  private void otherForms(DpuSystem dpus, byte[][] rows) throws Exception {
    ByteBuffer[] direct = new ByteBuffer[size.dpus];
    Arrays.setAll(direct, i -> CCalls.memory(size.rowBytes));
    Work memcpy = copy(false);
    row("gather", API, ", direct buffers")
        .compare(() -> dpus.copy(direct, "input", size.rowBytes), MEMCPY, memcpy);
    var queue = dpus.async();
    Work scatter =
        () -> {
          queue.copy("input", rows);
          queue.sync();
        };
    Work gather =
        () -> {
          queue.copy(rows, "input");
          queue.sync();
        };
    Work exec =
        () -> {
          queue.exec();
          queue.sync();
        };
    row("scatter", API, ", queued").compare(scatter, MEMCPY, memcpy);
    row("gather", API, ", queued").compare(gather, MEMCPY, memcpy);
    row("run a vector add", API, ", queued").compare(exec, LOOP, add());
  }

  /** A gw_dpu_set is two words, and goes in two registers. */
  private void inC() throws Exception {
    Cell set = new Cell();
    GANGWAY.call("gw_dpu_allocate", size.dpus, 0, set.place).run();
    long range = set.place.getLong(Long.BYTES);
    Path source = Files.createTempFile("gangway-sweep", ".c");
    try {
      Files.writeString(
          source,
          "#include <mram.h>\n__mram_noinit char input[1 << 24];\nint main(void) { return 0; }\n");
      ByteBuffer path = CCalls.text(source.toString());
      GANGWAY.call("gw_dpu_load", set, range, CCalls.words(List.of(path)), 1).keeping(path).run();
      for (String route : List.of("scatter", "gather", "broadcast")) {
        CCalls ours =
            GANGWAY.call("gw_dpu_" + route, set, range, "input", 0, host, size.rowBytes, 0);
        row(route, C_API, "").compare(ours, MEMCPY, copy(route.equals("broadcast")));
      }
    } finally {
      Files.delete(source);
      GANGWAY.call("gw_dpu_free", set, range).run();
    }
  }

  /** Each thread has its own DPUs. */
  private void onThreads() throws Exception {
    byte[][] rows = new byte[size.dpus][size.rowBytes];
    List<DpuSystem> systems = new ArrayList<>();
    for (int i = 0; i < Sweep.THREADS; i++) {
      systems.add(ready(rows));
    }
    row("scatter", API, ", 16 threads")
        .compareOnThreads(
            i -> () -> systems.get(i).copy("input", rows),
            "memcpy",
            i -> LIBC.call("memcpy", CCalls.memory(size.bytes()), host, size.bytes()));
    row("run a vector add", API, ", 16 threads")
        .compareOnThreads(i -> systems.get(i)::exec, LOOP, i -> add());
    for (DpuSystem dpus : systems) {
      dpus.close();
    }
  }
}
