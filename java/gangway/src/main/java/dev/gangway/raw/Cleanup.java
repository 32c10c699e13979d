package dev.gangway.raw;

import dev.gangway.OutOfDeviceMemoryException;
import java.lang.ref.Cleaner;
import java.util.Objects;
import java.util.function.LongSupplier;

/** Frees what a program dropped without closing. */
public final class Cleanup {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int LONGEST_PAUSE_MILLIS = 64;

  private Cleanup() {}

  /** Runs the action once: when asked to, or after the owner has become unreachable. */
  static Cleaner.Cleanable register(Object owner, Runnable action) {
    return CLEANER.register(owner, action);
  }

  /**
   * Tries again what failed for want of memory. The collector knows nothing of device memory, so
   * with an idle heap it would never find the dropped arrays that hold it.
   */
  public static long retryAfterCollecting(
      OutOfDeviceMemoryException failure, LongSupplier attempt) {
    Objects.requireNonNull(attempt, "the attempt");
    System.gc();
    for (int pause = 1; pause <= LONGEST_PAUSE_MILLIS; pause *= 2) {
      giveTime(pause);
      try {
        return attempt.getAsLong();
      } catch (OutOfDeviceMemoryException again) {
        failure = again;
      }
    }
    throw failure;
  }

  /** Lets cleanups run for a while, even on a thread that is interrupted, which it stays. */
  public static void giveTime(int millis) {
    boolean wasInterrupted = Thread.interrupted();
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      wasInterrupted = true;
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
