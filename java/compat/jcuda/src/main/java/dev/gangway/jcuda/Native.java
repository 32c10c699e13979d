package dev.gangway.jcuda;

import dev.gangway.UnavailableException;
import dev.gangway.raw.Devices;
import dev.gangway.raw.NativeLibrary;
import java.nio.Buffer;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;

/**
 * The calls of src/cuda_api. Getting a context binds them; a call that takes none comes after
 * {@link #prepare}. Results go to element 0 of {@code out}, and only on success.
 */
public final class Native {
  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(
          Native.class,
          "cu_blas",
          "cu_contexts",
          "cu_graphs",
          "cu_memory",
          "cu_modules",
          "cu_objects",
          "cu_streams");

  private Native() {}

  /** Loads the library if need be, and tells it of -Dgangway.device. */
  public static void prepare() {
    bind();
    Devices.visibleToCuda();
  }

  /** Loads the library if need be. Programs that can do without JCuda catch this error. */
  public static void bind() {
    try {
      NATIVES.bind();
    } catch (UnavailableException e) {
      throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(e.getMessage()).initCause(e);
    }
  }

  static native byte[] message();

  static native int refuse(int result, byte[] reason);

  static native byte[] describeResult(int result);

  public static native int driverVersion(int[] out);

  static native int deviceCount(int[] out);

  public static native int deviceName(int device, byte[][] out);

  public static native int deviceUuid(int device, byte[][] out);

  public static native int deviceMemory(int device, long[] out);

  public static native int deviceAttribute(int device, int attribute, int[] out);

  static native long inheritedContext();

  static native long defaultContext();

  static native void usedByRuntime(long context);

  static native int makeCurrent(long context);

  static native int createContext(int device, int flags, long[] out);

  static native int destroyContext(long context);

  public static native int contextDevice(long context, int[] out);

  public static native int contextFlags(long context, int[] out);

  public static native int synchronize(long context);

  public static native int limit(long context, int limit, long[] out);

  public static native int setLimit(long context, int limit, long value);

  public static native int cachePreference(long context, int[] out);

  public static native int setCachePreference(long context, int preference);

  static native int priorities(long context, long[] leastAndGreatest);

  public static native int primaryState(int device, long[] contextFlagsAndIsActive);

  public static native int retainPrimary(int device);

  public static native int releasePrimary(int device);

  public static native int resetPrimary(int device);

  public static native int setPrimaryFlags(int device, int flags);

  public static native int peerPossible(int device, int peer, int[] out);

  public static native int setPeerAccess(long context, long peerContext, boolean enable);

  static native long directAddress(Buffer buffer);

  static native int allocate(
      long context, int kind, long bytes, int flags, long[] addressAndBuffer);

  static native int allocateRows(long context, long rowBytes, long rows, long[] addressAndPitch);

  static native int allocateForStream(long context, long bytes, long stream, long[] out);

  static native int free(long context, long address, boolean isPinned);

  public static native int freeAfter(long context, long address, long stream);

  static native int memoryLeft(long context, long[] freeAndTotal);

  static native int allocationAt(long context, long address, long[] startBytesKindAndDevice);

  public static native int attach(long context, long stream, long address, long bytes, int flags);

  public static native int prefetch(
      long context, long stream, long base, long offset, long bytes, int location);

  public static native int advise(
      long context, long base, long offset, long bytes, int advice, int location);

  static native int copy(
      long context,
      long stream,
      Object to,
      int toLayout,
      long toBase,
      long toOffset,
      long toPitch,
      Object from,
      int fromLayout,
      long fromBase,
      long fromOffset,
      long fromPitch,
      long rowBytes,
      long rows,
      int direction,
      boolean isAsync);

  /** Throws on any failure. */
  static native void accessHost(
      boolean writes,
      Object host,
      int layout,
      long base,
      long offset,
      byte[] value,
      int at,
      int bytes);

  /** Starts the context's BLAS library. This and {@link #callBlas} return a cublasStatus. */
  public static native int startBlas(long context);

  /** Runs a routine on arguments that jcuda.jcublas.Call has laid out. */
  public static native int callBlas(
      long context, long stream, int routine, byte[] arguments, int bytes);

  static native int fill(
      long context,
      long stream,
      long base,
      long offset,
      long pitch,
      long rowBytes,
      long rows,
      int pattern,
      int width,
      boolean isAsync);

  static native int createStream(long context, int flags, int priority, long[] out);

  public static native int destroyStream(long context, long stream);

  public static native int awaitStream(long context, long stream);

  public static native int queryStream(long context, long stream);

  static native int follow(long context, long stream, long event);

  static native int createEvent(long context, int flags, long[] out);

  static native int destroyEvent(long event);

  public static native int recordEvent(long context, long event, long stream);

  static native int awaitEvent(long event);

  static native int queryEvent(long event);

  static native int elapsedNanos(long start, long end, long[] out);

  static native int addCallback(long context, long stream, IntConsumer takesResult);

  /** Returns an nvrtcResult, as does the next. */
  static native int compile(
      long context, byte[][] texts, int headers, int options, boolean wantsCubin, byte[][] out);

  static native int compilerVersion(long[] majorAndMinor);

  static native int openModule(long context, byte[] path, long[] out);

  static native int loadModule(long context, byte[] image, long[] out);

  public static native int unloadModule(long context, long module);

  static native int findGlobal(long module, byte[] name, long[] addressAndBytes);

  static native int findFunction(long module, byte[] name, long[][] out);

  static native int functionAttribute(long module, int index, int attribute, int[] out);

  static native int setFunctionAttribute(long module, int index, int attribute, int value);

  static native int preferCache(long module, int index, int preference);

  static native int occupancy(long module, int index, int threads, long sharedBytes, int[] out);

  static native int bestSize(
      long context, long module, int index, int limit, IntToLongFunction sharedBytes, long[] out);

  static native int launch(
      long context,
      long stream,
      long module,
      int index,
      int gridX,
      int gridY,
      int gridZ,
      int blockX,
      int blockY,
      int blockZ,
      int sharedBytes,
      byte[] arguments,
      int argumentBytes);

  /** The options are keys and values in turn, and some of the values are replaced by results. */
  public static native int link(
      long context,
      int[] types,
      byte[][] namesAndCode,
      int[] options,
      boolean completes,
      byte[][] image,
      byte[][] infoLog);

  static native int describeStream(long context, long stream, long[] flagsAndPriority);

  static native int copyBox(
      long context,
      long stream,
      Object to,
      long[] toNumbers,
      Object from,
      long[] fromNumbers,
      long rowBytes,
      long rows,
      long slices,
      int direction,
      boolean isAsync,
      boolean wraps);

  public static native int fillBox(
      long context,
      long stream,
      long base,
      long offset,
      long pitch,
      long height,
      long rowBytes,
      long rows,
      long slices,
      int value,
      boolean isAsync);

  /** The keeper is never called. It is kept from the collector while the memory is in use. */
  static native int registerHost(
      long context, long address, long bytes, int flags, IntConsumer keeper);

  static native int unregisterHost(long context, long address);

  static native int createArray(
      long context,
      long width,
      long height,
      long depth,
      int format,
      int channels,
      int flags,
      long[] out);

  static native int describeArray(long context, long array, long[] shapeAndElementBytes);

  static native int closeObject(long context, long handle, int kind);

  static native int pass(long context, long stream, byte[] name, byte[] text, long[] values);

  public static native int createPool(int device, long[] out);

  public static native int destroyPool(long pool);

  public static native int trimPool(long pool, long keptBytes);

  public static native int allocateFromPool(
      long context, long pool, long bytes, long stream, long[] out);

  public static native int beginCapture(
      long context, long stream, int mode, boolean takesForeignWork);

  public static native int endCapture(long context, long stream, long[] out);

  public static native int captureStatus(long context, long stream, long[] statusAndId);

  public static native int createGraph(long context, long[] out);

  public static native int cloneGraph(long context, long graph, long[] out);

  public static native int destroyGraph(long graph);

  public static native int createWork(long context, long[] out);

  public static native void closeWork(long work);

  public static native int embedGraph(long context, long graph, long stream);

  public static native int addNode(
      long graph, int type, long work, long[] dependencies, long[] out);

  public static native int setWork(long node, int type, long work);

  public static native int setInstanceWork(long instance, long node, int type, long work);

  public static native int destroyNode(long node);

  public static native int connectNodes(long graph, long[] ends, boolean adds);

  public static native int listGraph(long subject, int listing, long[][] out);

  public static native int instantiate(long context, long graph, long[] out);

  public static native int launchInstance(long context, long instance, long stream, boolean runs);

  public static native int destroyInstance(long instance);
}
