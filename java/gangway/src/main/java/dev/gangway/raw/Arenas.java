package dev.gangway.raw;

import java.nio.Buffer;

/** On JDK 22 and later the jar replaces this with the class in src/main/java22. */
final class Arenas {
  private Arenas() {}

  /** Before JDK 22, a buffer's memory lasts as long as the buffer. */
  static void requireOpen(Buffer buffer) {}
}
