package jcuda.jcufft;

import static java.util.Objects.requireNonNull;
import static jcuda.jcufft.cufftResult.CUFFT_INVALID_PLAN;
import static jcuda.jcufft.cufftResult.CUFFT_INVALID_VALUE;
import static jcuda.jcufft.cufftResult.CUFFT_SUCCESS;

import dev.gangway.jcuda.Allocations;
import dev.gangway.jcuda.Contexts;
import dev.gangway.jcuda.Native;
import dev.gangway.jcuda.Status;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.NativeLibrary;
import java.lang.reflect.Array;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** What a handle stands for. As in cuFFT, one thread at a time may change a plan. */
final class Plan {
  private static final NativeLibrary.Binding NATIVES = NativeLibrary.binding(Plan.class, "cu_fft");

  /** Null until the plan is made. */
  private Shape shape;

  private long context;
  private long id;
  private long workBytes;
  private long workBase;
  private long workOffset;
  private long stream;

  static void bind() {
    Native.bind();
    NATIVES.bind();
  }

  /** Nothing else can name the plan that a handle held before, so it is destroyed. */
  static int create(cufftHandle handle, Shape shape) {
    Plan old = requireNonNull(handle, "plan").plan;
    Plan plan = new Plan();
    int result = shape == null ? CUFFT_SUCCESS : plan.make(shape, new long[1]);
    if (result == CUFFT_SUCCESS) {
      handle.plan = plan;
      if (old != null) {
        old.close();
      }
    }
    return result;
  }

  static int destroy(cufftHandle handle) {
    return use(
        handle,
        plan -> {
          handle.plan = null;
          plan.close();
          return CUFFT_SUCCESS;
        });
  }

  private static native int destroy(long id);

  /** The plan may be gone already, with its context. */
  private void close() {
    if (shape != null) {
      destroy(id);
    }
  }

  static int use(cufftHandle handle, ToIntFunction<Plan> action) {
    Plan plan = requireNonNull(handle, "plan").plan;
    return plan == null ? refuseMissing() : action.applyAsInt(plan);
  }

  private static int refuseMissing() {
    return Status.refuse(CUFFT_INVALID_PLAN, "the plan was never made, or has been destroyed");
  }

  int make(Shape wanted, long[] workSize) {
    requireRoom(workSize);
    if (shape != null) {
      return Status.refuse(CUFFT_INVALID_PLAN, "the plan has been made already");
    }
    long[] made = new long[2];
    long current = Contexts.runtime();
    int result = plan(current, wanted, true, made);
    if (result == CUFFT_SUCCESS) {
      context = current;
      workBytes = made[0];
      id = made[1];
      shape = wanted;
      workSize[0] = workBytes;
    }
    return result;
  }

  static int measure(Shape shape, long[] workSize) {
    requireRoom(workSize);
    long[] made = new long[2];
    int result = plan(Contexts.runtime(), shape, false, made);
    if (result == CUFFT_SUCCESS) {
      workSize[0] = made[0];
    }
    return result;
  }

  private static int plan(long context, Shape shape, boolean isKept, long[] made) {
    bind();
    int result = shape.check();
    return result == CUFFT_SUCCESS ? plan(context, shape.words, isKept, made) : result;
  }

  private static native int plan(long context, long[] words, boolean isKept, long[] made);

  int workSize(long[] workSize) {
    requireRoom(workSize);
    if (shape == null) {
      return refuseMissing();
    }
    workSize[0] = workBytes;
    return CUFFT_SUCCESS;
  }

  private static void requireRoom(long[] workSize) {
    if (requireNonNull(workSize, "workSize").length == 0) {
      throw new IndexOutOfBoundsException("workSize has no room for the result");
    }
  }

  int setStream(long value) {
    stream = value;
    return CUFFT_SUCCESS;
  }

  int setWorkArea(Pointer area) {
    workBase = Allocations.baseOf(requireNonNull(area, "workArea"));
    workOffset = PointerAccess.byteOffset(area);
    return CUFFT_SUCCESS;
  }

  private static int check(Plan plan, int type, int direction) {
    if (plan == null || plan.shape == null) {
      return refuseMissing();
    }
    if (plan.shape.type != type) {
      return Status.refuse(
          CUFFT_INVALID_PLAN, "the plan is for " + cufftType.stringFor(plan.shape.type));
    }
    return direction == JCufft.CUFFT_FORWARD || direction == JCufft.CUFFT_INVERSE
        ? CUFFT_SUCCESS
        : Status.refuse(CUFFT_INVALID_VALUE, "the direction is " + direction + ", not -1 or 1");
  }

  static int execute(cufftHandle handle, int type, Pointer input, Pointer output, int direction) {
    Plan plan = requireNonNull(handle, "plan").plan;
    long from = Allocations.baseOf(requireNonNull(input, "the input"));
    long to = Allocations.baseOf(requireNonNull(output, "the output"));
    int result = check(plan, type, direction);
    if (result != CUFFT_SUCCESS) {
      return result;
    }
    return execute(
        plan.context,
        plan.stream,
        plan.id,
        direction == JCufft.CUFFT_INVERSE,
        from,
        PointerAccess.byteOffset(input),
        to,
        PointerAccess.byteOffset(output),
        plan.workBase,
        plan.workOffset);
  }

  private static native int execute(
      long context,
      long stream,
      long id,
      boolean isInverse,
      long from,
      long fromOffset,
      long to,
      long toOffset,
      long work,
      long workOffset);

  /** Both are a float[] or both a double[], as the type says. */
  static int executeOnHeap(
      cufftHandle handle, int type, Object input, Object output, int direction) {
    Plan plan = requireNonNull(handle, "plan").plan;
    requireNonNull(input, "the input");
    requireNonNull(output, "the output");
    int result = check(plan, type, direction);
    if (result != CUFFT_SUCCESS) {
      return result;
    }
    Object spectrum = plan.shape.isRealForward() ? output : input;
    long lacking = plan.shape.realsInLoneSpectrum() - Array.getLength(spectrum);
    boolean holdsSignal = input != output || Array.getLength(input) >= plan.shape.firstLength();
    return holdsSignal && (lacking == 1 || lacking == 2)
        ? plan.executeWithLastNumber(input, output, spectrum, (int) lacking)
        : plan.executeOnHeap(input, output, direction == JCufft.CUFFT_INVERSE);
  }

  private int executeOnHeap(Object input, Object output, boolean isInverse) {
    return executeOnHeap(context, stream, id, isInverse, shape.isDouble(), input, output);
  }

  private static native int executeOnHeap(
      long context,
      long stream,
      long id,
      boolean isInverse,
      boolean isDouble,
      Object input,
      Object output);

  /**
   * Programs give n reals for the n / 2 + 1 numbers of a spectrum, and JCufft then goes past the
   * end of its device copy unnoticed. So that last number is dropped from an output, and is zero in
   * an input.
   */
  private int executeWithLastNumber(Object input, Object output, Object spectrum, int lacking) {
    int length = Array.getLength(spectrum);
    Object whole = ElementType.of(spectrum).newArray(Math.addExact(length, lacking));
    System.arraycopy(spectrum, 0, whole, 0, length);
    int result =
        executeOnHeap(
            input == spectrum ? whole : input, output == spectrum ? whole : output, false);
    if (result == CUFFT_SUCCESS && output == spectrum) {
      System.arraycopy(whole, 0, spectrum, 0, length);
    }
    return result;
  }

  @Override
  public String toString() {
    return shape == null ? "uninitialized" : "id=" + id + "," + shape;
  }
}
