package dev.gangway;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Where a handle came from, for {@code -Dgangway.leaks=true}. An array has leaked if neither it nor
 * a scope around it was closed by the time that the collector finds it, or that the JVM exits.
 */
final class Origin {
  static final boolean IS_TRACKED = Boolean.getBoolean("gangway.leaks");

  private static final Set<Origin> OPEN_ARRAYS = Collections.synchronizedSet(new LinkedHashSet<>());

  static {
    if (IS_TRACKED) {
      try {
        Runtime.getRuntime().addShutdownHook(new Thread(Origin::reportOpen, "gangway-leaks"));
      } catch (IllegalStateException exiting) {
        System.err.println("Gangway: first used while the JVM exits, so leaks go unreported");
      }
    }
  }

  private final Origin scope;
  private volatile boolean isClosed;
  private String array;
  private Throwable allocation;

  /** The scope is null for a device's own. */
  Origin(Origin scope) {
    this.scope = scope;
  }

  void noteArray(String description) {
    array = description;
    allocation = new Throwable();
    OPEN_ARRAYS.add(this);
  }

  void noteClosed() {
    isClosed = true;
  }

  /** Returns a handle's release, which first reports it if it has leaked. */
  LongConsumer watching(LongConsumer release) {
    return id -> {
      reportIfLeaked("was dropped without being closed");
      release.accept(id);
    };
  }

  private static void reportOpen() {
    for (Origin origin : OPEN_ARRAYS.toArray(new Origin[0])) {
      origin.reportIfLeaked("is still open at exit");
    }
  }

  private boolean wasClosed() {
    for (Origin origin = this; origin != null; origin = origin.scope) {
      if (origin.isClosed) {
        return true;
      }
    }
    return false;
  }

  /** Not through a logger, which may have shut down by then. */
  private void reportIfLeaked(String how) {
    if (!OPEN_ARRAYS.remove(this) || wasClosed()) {
      return;
    }
    StringBuilder report = new StringBuilder("Gangway: " + array + " " + how + ". Allocated");
    Arrays.stream(allocation.getStackTrace())
        .dropWhile(Origin::isInsideAllocation)
        .forEach(frame -> report.append("\n\tat ").append(frame));
    System.err.println(report);
  }

  private static boolean isInsideAllocation(StackTraceElement frame) {
    return frame.getClassName().equals(Origin.class.getName())
        || frame.getClassName().equals(Allocator.class.getName());
  }
}
