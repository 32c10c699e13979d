package dev.gangway.raw;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;

/** JNI gives a buffer's address even after its arena has freed the memory. */
final class Arenas {
  private Arenas() {}

  static void requireOpen(Buffer buffer) {
    if (!MemorySegment.ofBuffer(buffer).scope().isAlive()) {
      throw new IllegalStateException("the buffer's arena is closed");
    }
  }
}
