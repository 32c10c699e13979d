package jcuda.jcublas;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;

import dev.gangway.jcuda.Allocations;
import dev.gangway.jcuda.Native;
import dev.gangway.jcuda.PointerBytes;
import dev.gangway.jcuda.Status;
import dev.gangway.raw.Monitoring;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

/**
 * Lays out one routine's arguments as 64-bit words, after the settings. An integer is one word, and
 * an array its base and offset. A scalar is its size and its bytes, or -1 and an array.
 */
final class Call {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final int MOST_WORDS = 48;
  private static final int ON_DEVICE = -1;

  /** A thread makes one call at a time, and fresh memory would miss the cache. */
  private static final ThreadLocal<byte[]> WORDS =
      ThreadLocal.withInitial(() -> new byte[MOST_WORDS * Long.BYTES]);

  /** A scalar to copy back to the host. */
  private record Output(Pointer target, int at, int bytes, Output next) {}

  private final Settings settings;
  private final int routine;
  private final byte[] words = WORDS.get();
  private int used;
  private int latestScalar;
  private Output outputs;
  private String refusal;

  /** With no settings, running it gives the status for a handle that does not exist. */
  Call(Settings settings, int routine) {
    this.settings = settings;
    this.routine = routine;
    if (settings != null) {
      integer(settings.math()).integer(settings.flags()).integer(settings.processors);
      integer(settings.workspaceBase).integer(settings.workspaceOffset);
      integer(settings.workspaceBytes);
    }
  }

  Call integer(long value) {
    WORD.set(words, used, value);
    used += Long.BYTES;
    return this;
  }

  /** An option as a letter of either case; {@code letters} are in the order of its values. */
  Call letter(char letter, String letters) {
    int value = letters.indexOf(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    if (value < 0) {
      refusal = "the option '" + letter + "' is not one of the letters " + letters;
    }
    return integer(value);
  }

  Call array(Pointer pointer, String name) {
    requireNonNull(pointer, name);
    if (!Allocations.hasAddress(pointer)) {
      refusal = name + " is a Java array or a list, but must be on the device";
    }
    return integer(Allocations.baseOf(pointer)).integer(PointerAccess.byteOffset(pointer));
  }

  private boolean hasDeviceScalars() {
    return settings != null && settings.pointerMode == CUBLAS_POINTER_MODE_DEVICE;
  }

  Call input(Pointer pointer, String name, int bytes) {
    return hasDeviceScalars()
        ? integer(ON_DEVICE).array(pointer, name)
        : read(pointer, name, bytes);
  }

  Call output(Pointer pointer, String name, int bytes) {
    return hasDeviceScalars() ? input(pointer, name, bytes) : outputOnHost(pointer, name, bytes);
  }

  Call output(long[] index) {
    return outputOnHost(Pointer.to(index), "result", Long.BYTES);
  }

  /** Reading it also shows, before anything is changed, that the result will fit. */
  Call outputOnHost(Pointer pointer, String name, int bytes) {
    read(pointer, name, bytes);
    PointerBytes.requireWritable(pointer);
    outputs = new Output(pointer, latestScalar, bytes, outputs);
    return this;
  }

  private Call read(Pointer pointer, String name, int bytes) {
    requireNonNull(pointer, name);
    result(bytes);
    if (settings != null) {
      PointerBytes.read(pointer, words, latestScalar, bytes);
    }
    return this;
  }

  /** Room for a scalar, which {@link #asFloat} and its kin read after the run. */
  Call result(int bytes) {
    integer(bytes);
    latestScalar = used;
    for (int done = 0; done < bytes; done += Long.BYTES) {
      integer(0);
    }
    return this;
  }

  private static long bitsOf(float value) {
    return Integer.toUnsignedLong(Float.floatToRawIntBits(value));
  }

  Call value(float value) {
    return integer(Float.BYTES).integer(bitsOf(value));
  }

  Call value(double value) {
    return integer(Double.BYTES).integer(Double.doubleToRawLongBits(value));
  }

  Call value(cuComplex value) {
    requireNonNull(value, "a scalar");
    return integer(2L * Float.BYTES).integer(bitsOf(value.x) | bitsOf(value.y) << Integer.SIZE);
  }

  Call value(cuDoubleComplex value) {
    requireNonNull(value, "a scalar");
    integer(2L * Double.BYTES).integer(Double.doubleToRawLongBits(value.x));
    return integer(Double.doubleToRawLongBits(value.y));
  }

  /** Returns a cublasStatus. */
  int run() {
    if (settings == null) {
      return Handles.refuseMissing();
    }
    if (refusal != null) {
      return Status.refuse(CUBLAS_STATUS_INVALID_VALUE, refusal);
    }
    Monitoring.poll();
    int status = Native.callBlas(settings.context, settings.stream, routine, words, used);
    for (Output o = outputs; o != null && status == CUBLAS_STATUS_SUCCESS; o = o.next) {
      PointerBytes.write(o.target, words, o.at, o.bytes);
    }
    return status;
  }

  private long resultWord(int index) {
    return (long) WORD.get(words, latestScalar + index * Long.BYTES);
  }

  int asInt() {
    return (int) resultWord(0);
  }

  float asFloat() {
    return Float.intBitsToFloat(asInt());
  }

  double asDouble() {
    return Double.longBitsToDouble(resultWord(0));
  }

  cuComplex asCuComplex() {
    return cuComplex.cuCmplx(
        asFloat(), Float.intBitsToFloat((int) (resultWord(0) >> Integer.SIZE)));
  }

  cuDoubleComplex asCuDoubleComplex() {
    return cuDoubleComplex.cuCmplx(asDouble(), Double.longBitsToDouble(resultWord(1)));
  }
}
