package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.bench.Timing.Work;
import dev.gangway.raw.Memory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What a program without Gangway has: CUDA's memory on a GPU, and a Java array on the CPU. */
sealed interface StockArray extends AutoCloseable {
  static StockArray of(Device device, SweepCase shape) {
    return of(device, shape, false);
  }

  static StockArray of(Device device, SweepCase shape, boolean hasOwnStream) {
    return device.isGpu()
        ? new OnGpu(
            shape,
            Stock.allocate(shape.type().bytes(shape.offset() + shape.count()), false),
            hasOwnStream)
        : new OnHeap(shape, shape.newArray());
  }

  static String copyName(Device device) {
    return device.isGpu() ? "cudaMemcpy" : "the JDK's copy";
  }

  static String fillName(Device device) {
    return device.isGpu() ? "cudaMemset or Thrust" : "Arrays.fill";
  }

  /** The host's array has the same shape. */
  void move(boolean uploads, Object host);

  Work moveDirect(boolean uploads, ByteBuffer host);

  /** Rows of {@code length} elements that are {@code stride} apart on both sides. */
  void moveSpaced(boolean uploads, Object host, int length, int stride);

  void moveRows(boolean uploads, Object[] rows);

  /** With a length of 0, everything; else spaced rows. */
  void copyFrom(StockArray source, int length, int stride);

  /** The same for a fill. Only bytes have rows. */
  void fill(int length, int stride);

  @Override
  void close();

  /** Memory from cudaMalloc. */
  record OnGpu(SweepCase shape, long base, boolean hasOwnStream) implements StockArray {
    private long bytes(int elements) {
      return (long) elements * shape.type().size();
    }

    private long address() {
      return base + bytes(shape.offset());
    }

    private void copy(boolean uploads, Object array, long host, int length, int stride) {
      long rows = length == 0 ? 1 : shape.count() / stride;
      long rowBytes = bytes(length == 0 ? shape.count() : length);
      Stock.copy(
          address(),
          bytes(stride),
          array,
          host,
          bytes(stride),
          rows,
          rowBytes,
          uploads,
          hasOwnStream);
    }

    @Override
    public void move(boolean uploads, Object host) {
      moveSpaced(uploads, host, 0, 0);
    }

    @Override
    public Work moveDirect(boolean uploads, ByteBuffer host) {
      long start = Memory.addressOf(host);
      return () -> {
        try {
          copy(uploads, null, start, 0, 0);
        } finally {
          Reference.reachabilityFence(host);
        }
      };
    }

    @Override
    public void moveSpaced(boolean uploads, Object host, int length, int stride) {
      copy(uploads, host, bytes(shape.offset()), length, stride);
    }

    @Override
    public void moveRows(boolean uploads, Object[] rows) {
      Stock.copyEachRow(address(), rows, bytes(shape.count() / rows.length), uploads);
    }

    @Override
    public void copyFrom(StockArray source, int length, int stride) {
      copy(true, null, ((OnGpu) source).address(), length, stride);
    }

    @Override
    public void fill(int length, int stride) {
      long rows = length == 0 ? 1 : shape.count() / stride;
      Stock.fill(
          address(),
          stride,
          rows,
          length == 0 ? shape.bytes() : length,
          shape.type().size(),
          hasOwnStream);
    }

    @Override
    public void close() {
      Stock.free(base, false);
    }
  }

  /** A Java array. */
  record OnHeap(SweepCase shape, Object array) implements StockArray {
    private void copy(boolean uploads, int at, Object host, int hostAt, int count) {
      if (uploads) {
        System.arraycopy(host, hostAt, array, at, count);
      } else {
        System.arraycopy(array, at, host, hostAt, count);
      }
    }

    @Override
    public void move(boolean uploads, Object host) {
      copy(uploads, shape.offset(), host, shape.offset(), shape.count());
    }

    @Override
    public Work moveDirect(boolean uploads, ByteBuffer host) {
      byte[] own = array instanceof byte[] bytes ? bytes : new byte[host.remaining()];
      return uploads
          ? () -> host.get(0, own, 0, host.remaining())
          : () -> host.put(0, own, 0, host.remaining());
    }

    @Override
    public void moveSpaced(boolean uploads, Object host, int length, int stride) {
      for (int at = 0; at + stride <= shape.count(); at += stride) {
        copy(uploads, at, host, at, length);
      }
    }

    @Override
    public void moveRows(boolean uploads, Object[] rows) {
      int length = shape.count() / rows.length;
      for (int row = 0; row < rows.length; row++) {
        copy(uploads, row * length, rows[row], 0, length);
      }
    }

    @Override
    public void copyFrom(StockArray source, int length, int stride) {
      if (length == 0) {
        move(true, ((OnHeap) source).array);
      } else {
        moveSpaced(true, ((OnHeap) source).array, length, stride);
      }
    }

    @Override
    public void fill(int length, int stride) {
      for (int at = 0; length > 0 && at + stride <= shape.count(); at += stride) {
        Arrays.fill((byte[]) array, at, at + length, (byte) 1);
      }
      if (length == 0) {
        fillRange(shape.offset(), shape.offset() + shape.count());
      }
    }

    private void fillRange(int from, int to) {
      switch (shape.type()) {
        case BOOLEAN -> Arrays.fill((boolean[]) array, from, to, true);
        case BYTE -> Arrays.fill((byte[]) array, from, to, (byte) 1);
        case CHAR -> Arrays.fill((char[]) array, from, to, (char) 1);
        case SHORT -> Arrays.fill((short[]) array, from, to, (short) 1);
        case INT -> Arrays.fill((int[]) array, from, to, 1);
        case LONG -> Arrays.fill((long[]) array, from, to, 1);
        case FLOAT -> Arrays.fill((float[]) array, from, to, 1);
        case DOUBLE -> Arrays.fill((double[]) array, from, to, 1);
      }
    }

    @Override
    public void close() {}
  }
}
