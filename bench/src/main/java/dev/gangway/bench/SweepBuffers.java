package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCase.TINY;
import static dev.gangway.bench.SweepCopies.UP_AND_DOWN;
import static dev.gangway.bench.SweepCopies.verb;
import static dev.gangway.raw.ElementType.BYTE;
import static dev.gangway.raw.ElementType.DOUBLE;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.PinnedMemoryPool;
import dev.gangway.Device;
import edu.rit.gpu.Gpu;
import edu.rit.gpu.GpuDoubleArray;
import edu.rit.gpu.GpuDoubleMatrix;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The sweep's allocations and copies through PJ2's variables and cuDF's buffers. */
final class SweepBuffers {
  private static final String PJ2 = "PJ2";
  private static final String CUDF = "cuDF buffers";

  private SweepBuffers() {}

  static void run(Sweep sweep) throws Exception {
    Gpu gpu = Pj2.gpu();
    for (SweepCase job : SweepCase.all(sweep, List.of(DOUBLE), TINY, 9001, LARGE)) {
      pj2Array(sweep, gpu, job);
    }
    for (int side : sweep.isFull() ? new int[] {13, 1301} : new int[] {211}) {
      pj2Matrix(sweep, gpu, side);
    }
    PinnedMemoryPool.initialize(64 << 20);
    for (SweepCase job : SweepCase.sizes(sweep, BYTE, 1003, LARGE, 30_000_001)) {
      cudfDevice(sweep, job);
      cudfHost(sweep, job);
    }
    PinnedMemoryPool.shutdown();
  }

  private static void pj2Array(Sweep sweep, Gpu gpu, SweepCase job) throws Exception {
    Device device = sweep.device();
    int at = job.offset();
    job.row(sweep, "allocate", PJ2)
        .compare(
            () -> gpu.getDoubleArray(job.count(), 0).free(),
            SweepAllocations.stockName(device),
            SweepAllocations.stock(device, job));
    GpuDoubleArray array = gpu.getDoubleArray(at + job.count());
    try (StockArray stock = StockArray.of(device, job)) {
      for (boolean uploads : UP_AND_DOWN) {
        job.row(sweep, verb(uploads), PJ2)
            .compare(
                uploads
                    ? sweep.toTheEnd(() -> array.hostToDev(at, at, job.count()))
                    : () -> array.devToHost(at, at, job.count()),
                StockArray.copyName(device),
                () -> stock.move(uploads, array.item));
      }
    }
    array.free();
  }

  private static void pj2Matrix(Sweep sweep, Gpu gpu, int side) throws Exception {
    GpuDoubleMatrix matrix = gpu.getDoubleMatrix(side, side);
    try (StockArray stock = StockArray.of(sweep.device(), SweepCase.of(DOUBLE, side * side))) {
      for (boolean uploads : UP_AND_DOWN) {
        sweep
            .row(verb(uploads) + " x[][]", PJ2, "double[" + side + "][" + side + "]")
            .compare(
                uploads ? sweep.toTheEnd(matrix::hostToDev) : matrix::devToHost,
                StockArray.copyName(sweep.device()) + " of each row",
                () -> stock.moveRows(uploads, matrix.item));
      }
    }
    matrix.free();
  }

  private static void cudfDevice(Sweep sweep, SweepCase job) throws Exception {
    Device device = sweep.device();
    String peer = StockArray.copyName(device);
    int bytes = job.count();
    job.row(sweep, "allocate", CUDF)
        .compare(
            () -> DeviceMemoryBuffer.allocate(bytes).close(),
            SweepAllocations.stockName(device),
            SweepAllocations.stock(device, job));
    try (DeviceMemoryBuffer memory = DeviceMemoryBuffer.allocate(bytes);
        DeviceMemoryBuffer other = DeviceMemoryBuffer.allocate(bytes);
        StockArray stock = StockArray.of(device, job);
        StockArray stockOther = StockArray.of(device, job)) {
      for (boolean isPinned : new boolean[] {false, true}) {
        String kind = isPinned ? " pinned" : " direct";
        try (HostMemoryBuffer host = HostMemoryBuffer.allocate(bytes, isPinned)) {
          job.row(sweep, "upload" + kind, CUDF)
              .compare(
                  () -> memory.copyFromHostBuffer(host),
                  peer,
                  stock.moveDirect(true, host.asByteBuffer()));
          job.row(sweep, "download" + kind, CUDF)
              .compare(
                  () -> host.copyFromDeviceBuffer(memory),
                  peer,
                  stock.moveDirect(false, host.asByteBuffer()));
        }
      }
      job.row(sweep, "device copy", CUDF)
          .compare(
              () -> other.copyFromMemoryBuffer(0, memory, 0, bytes, Cuda.DEFAULT_STREAM),
              peer,
              () -> stockOther.copyFrom(stock, 0, 0));
    }
  }

  private static void cudfHost(Sweep sweep, SweepCase job) throws Exception {
    int count = job.count();
    byte[] bytes = new byte[count];
    ByteBuffer direct = ByteBuffer.allocateDirect(count);
    try (HostMemoryBuffer host = HostMemoryBuffer.allocate(count, true)) {
      job.row(sweep, "set host bytes", CUDF)
          .compare(
              () -> host.setBytes(0, bytes, 0, count), "ByteBuffer", () -> direct.put(0, bytes));
      job.row(sweep, "get host bytes", CUDF)
          .compare(
              () -> host.getBytes(bytes, 0, 0, count), "ByteBuffer", () -> direct.get(0, bytes));
      job.row(sweep, "fill host bytes", CUDF)
          .compare(
              () -> host.setMemory(0, count, (byte) 1),
              "Arrays.fill",
              () -> Arrays.fill(bytes, (byte) 1));
    }
  }
}
