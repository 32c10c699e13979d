package dev.gangway;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gangway.raw.Monitoring;
import dev.gangway.raw.NativeLibrary;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Copies to and from native segments. If another thread could free the memory in mid-copy, they go
 * through a foreign call, since only that holds an arena open. Other segments go through JNI, which
 * saves the time that linking the foreign call takes.
 */
final class NativeSegments {
  /** It is never started, so a segment that it may access is not confined to any one thread. */
  private static final Thread OTHER_THREAD = new Thread(null, null, "gangway-unused", 0, false);

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(NativeSegments.class, "segments");

  private NativeSegments() {}

  /** The segment has the view's size. */
  static void move(boolean uploads, View<?> view, MemorySegment segment) {
    NATIVES.bind();
    Monitoring.poll();
    if (isOpenAndConfinedToThisThread(segment)) {
      transfer(
          uploads,
          view.transferStream(uploads),
          view.buffer().id,
          view.offset(),
          view.bytes(),
          segment.address());
    } else {
      ForeignCall.move(uploads, view, segment);
    }
    view.keepAlive();
  }

  private static boolean isOpenAndConfinedToThisThread(MemorySegment segment) {
    return !segment.isAccessibleBy(OTHER_THREAD)
        && segment.isAccessibleBy(Thread.currentThread())
        && segment.scope().isAlive();
  }

  private static final class ForeignCall {
    private static final MethodHandle TRANSFER = link();

    private ForeignCall() {}

    @SuppressWarnings("restricted")
    private static MethodHandle link() {
      check(0, 0); // linked now, so that nothing can unmount a virtual thread between the two calls
      return Linker.nativeLinker()
          .downcallHandle(
              MemorySegment.ofAddress(transferAddress()),
              FunctionDescriptor.of(
                  JAVA_INT, JAVA_BOOLEAN, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS));
    }

    static void move(boolean uploads, View<?> view, MemorySegment segment) {
      long stream = view.transferStream(uploads);
      long buffer = view.buffer().id;
      try {
        int status =
            (int)
                TRANSFER.invokeExact(uploads, stream, buffer, view.offset(), view.bytes(), segment);
        if (status != 0 || !uploads) {
          check(status, buffer);
        }
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError("a foreign call throws nothing checked", e);
      }
    }
  }

  private static native void transfer(
      boolean uploads, long stream, long buffer, long offset, long bytes, long address);

  private static native long transferAddress();

  /**
   * Throws the exception for a gw_status, with this system thread's message; or for 0, what a
   * queued lambda threw.
   */
  private static native void check(int status, long downloaded);
}
