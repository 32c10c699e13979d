package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCopies.UP_AND_DOWN;
import static dev.gangway.bench.SweepCopies.verb;
import static dev.gangway.raw.ElementType.BYTE;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpy2D;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.JCuda.cudaMemset2D;
import static jcuda.runtime.JCuda.cudaStreamCreate;
import static jcuda.runtime.JCuda.cudaStreamDestroy;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;

import dev.gangway.Device;
import dev.gangway.bench.Timing.Work;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;

/** The sweep's allocations, copies and fills through JCuda, for one number of bytes. */
final class SweepJCuda implements AutoCloseable {
  private static final String API = "JCuda";
  private static final int ROW_BYTES = 77;
  private static final int PITCH = 128;

  private final Sweep sweep;
  private final SweepCase job;
  private final Device device;
  private final Pointer allocation = new Pointer();
  private final Pointer pinned = new Pointer();
  private final cudaStream_t stream = new cudaStream_t();
  private final Pointer memory;
  private final byte[] heap;
  private final StockArray stock;
  private final String peer;

  private SweepJCuda(Sweep sweep, SweepCase job, boolean hasOwnStream) {
    this.sweep = sweep;
    this.job = job;
    device = sweep.device();
    heap = (byte[]) job.newArray();
    cudaMalloc(allocation, heap.length);
    cudaMallocHost(pinned, heap.length);
    cudaStreamCreate(stream);
    memory = allocation.withByteOffset(job.offset());
    stock = StockArray.of(device, job, hasOwnStream);
    peer = StockArray.copyName(device);
  }

  static void run(Sweep sweep) throws Exception {
    JCuda.setExceptionsEnabled(true);
    for (SweepCase job : SweepCase.all(sweep, List.of(BYTE), 1003, 20_011, LARGE, 30_000_001)) {
      try (SweepJCuda calls = new SweepJCuda(sweep, job, false)) {
        calls.allocations();
        calls.transfers();
        calls.onOneSide();
      }
    }
    for (int count : SweepCase.onThreads(sweep)) {
      SweepCase job = SweepCase.of(BYTE, count);
      List<SweepJCuda> each =
          Stream.generate(() -> new SweepJCuda(sweep, job, true)).limit(Sweep.THREADS).toList();
      for (boolean uploads : UP_AND_DOWN) {
        job.rowOnThreads(sweep, verb(uploads) + " async", API)
            .compareOnThreads(
                i -> each.get(i).async(uploads),
                each.get(0).peer,
                i -> each.get(i).stock.moveDirect(uploads, each.get(i).pinnedBytes()));
      }
      each.forEach(SweepJCuda::close);
    }
  }

  private void allocations() throws Exception {
    Pointer fresh = new Pointer();
    job.row(sweep, "allocate", API)
        .compare(
            () -> {
              cudaMalloc(fresh, job.count());
              cudaFree(fresh);
            },
            SweepAllocations.stockName(device),
            SweepAllocations.stock(device, job));
    job.row(sweep, "allocate pinned", API)
        .compare(
            () -> {
              cudaMallocHost(fresh, job.count());
              cudaFreeHost(fresh);
            },
            SweepAllocations.pinnedName(device),
            SweepAllocations.stockPinned(device, job));
  }

  private void transfers() throws Exception {
    ByteBuffer direct = ByteBuffer.allocateDirect(heap.length);
    Pointer onHeap = Pointer.to(heap).withByteOffset(job.offset());
    for (boolean uploads : UP_AND_DOWN) {
      String verb = verb(uploads);
      Work stockPinned = stock.moveDirect(uploads, pinnedBytes());
      job.row(sweep, verb, API)
          .compare(copy(uploads, onHeap), peer, () -> stock.move(uploads, heap));
      job.row(sweep, verb + " direct", API)
          .compare(
              copy(uploads, Pointer.to(direct).withByteOffset(job.offset())),
              peer,
              stock.moveDirect(uploads, direct.slice(job.offset(), job.count())));
      job.row(sweep, verb + " pinned", API)
          .compare(copy(uploads, pinned.withByteOffset(job.offset())), peer, stockPinned);
      job.row(sweep, verb + " async", API).compare(async(uploads), peer, stockPinned);
      Work rows =
          uploads
              ? done(
                  () ->
                      cudaMemcpy2D(
                          memory,
                          PITCH,
                          onHeap,
                          PITCH,
                          ROW_BYTES,
                          rowCount(),
                          cudaMemcpyHostToDevice))
              : () ->
                  cudaMemcpy2D(
                      onHeap, PITCH, memory, PITCH, ROW_BYTES, rowCount(), cudaMemcpyDeviceToHost);
      job.row(sweep, verb + " spaced rows", API)
          .compare(rows, peer, () -> stock.moveSpaced(uploads, heap, ROW_BYTES, PITCH));
    }
  }

  private void onOneSide() throws Exception {
    String fill = StockArray.fillName(device);
    job.row(sweep, "fill", API)
        .compare(done(() -> cudaMemset(memory, 1, job.count())), fill, () -> stock.fill(0, 0));
    job.row(sweep, "fill spaced rows", API)
        .compare(
            done(() -> cudaMemset2D(memory, PITCH, 1, ROW_BYTES, rowCount())),
            fill,
            () -> stock.fill(ROW_BYTES, PITCH));
    try (SweepJCuda other = new SweepJCuda(sweep, job, false)) {
      job.row(sweep, "device copy", API)
          .compare(
              done(() -> cudaMemcpy(other.memory, memory, job.count(), cudaMemcpyDeviceToDevice)),
              peer,
              () -> other.stock.copyFrom(stock, 0, 0));
      job.row(sweep, "host copy", API)
          .compare(
              () ->
                  cudaMemcpy(
                      Pointer.to(other.heap), Pointer.to(heap), job.count(), cudaMemcpyHostToHost),
              "System.arraycopy",
              () -> System.arraycopy(heap, 0, other.heap, 0, job.count()));
    }
  }

  private int rowCount() {
    return job.count() / PITCH;
  }

  private ByteBuffer pinnedBytes() {
    return pinned.getByteBuffer(job.offset(), job.count());
  }

  private static Work done(Work work) {
    return () -> {
      work.run();
      cudaStreamSynchronize(null);
    };
  }

  private Work copy(boolean uploads, Pointer host) {
    return uploads
        ? done(() -> cudaMemcpy(memory, host, job.count(), cudaMemcpyHostToDevice))
        : () -> cudaMemcpy(host, memory, job.count(), cudaMemcpyDeviceToHost);
  }

  private Work async(boolean uploads) {
    Pointer host = pinned.withByteOffset(job.offset());
    int kind = uploads ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    return () -> {
      cudaMemcpyAsync(uploads ? memory : host, uploads ? host : memory, job.count(), kind, stream);
      cudaStreamSynchronize(stream);
    };
  }

  @Override
  public void close() {
    stock.close();
    cudaStreamDestroy(stream);
    cudaFreeHost(pinned);
    cudaFree(allocation);
  }
}
