package com.upmem.dpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.GangwayException;
import dev.gangway.raw.NativeLibrary;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjLongConsumer;

/**
 * The calls of gangway_dpu.h. A range is its first DPU above its count, and a symbol its address
 * above its size.
 */
final class Natives {
  static final int ASYNC = 1;
  static final int NON_BLOCKING = 2;
  static final int SINGLE_CALL = 4;

  static final int BROADCAST = 0;
  static final int SCATTER = 1;
  static final int GATHER = 2;

  private static final NativeLibrary.Binding NATIVES = NativeLibrary.binding(Natives.class, "dpus");

  private Natives() {}

  static void bind() throws DpuException {
    try {
      NATIVES.bind();
    } catch (GangwayException e) {
      throw DpuException.systemError(e);
    }
  }

  static long pack(int high, int low) {
    return (long) high << 32 | Integer.toUnsignedLong(low);
  }

  static byte[] utf8(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  @SuppressWarnings("unused") // called from C
  private static void fail(int code, byte[] message) throws DpuException {
    throw new DpuException(new String(message, UTF_8), code);
  }

  static native long[] allocate(int count, boolean ofRanks, byte[] profile) throws DpuException;

  static native byte[] describe(long system, long range, byte[] profile) throws DpuException;

  static native int rankSize(long system, long range) throws DpuException;

  static native void free(long system, long range) throws DpuException;

  static native void sync(long system, long range) throws DpuException;

  static native void reset(long system, long range) throws DpuException;

  static native void exec(long system, long range, int flags) throws DpuException;

  static native void load(
      long system, long range, byte[][] arguments, ObjLongConsumer<byte[]> symbols)
      throws DpuException;

  static native long findSymbol(long system, long range, byte[] name) throws DpuException;

  static native void writeText(
      long system, long range, boolean isReport, ObjLongConsumer<byte[]> out) throws DpuException;

  static native byte[] inspect(long system, long range) throws DpuException;

  static native void copy(
      long system,
      long range,
      int route,
      long symbol,
      long offset,
      int[] offsets,
      boolean[] skips,
      long rowBytes,
      Object host,
      int layout,
      int firstRow,
      long hostOffset,
      int flags)
      throws DpuException;

  static native void call(long system, long range, IntUnaryOperator callback, int flags)
      throws DpuException;
}
