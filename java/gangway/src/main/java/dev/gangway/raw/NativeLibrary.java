package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CancellationException;

/**
 * Loads libgangway.so and connects classes to it. No class initialiser does so, so a failure is an
 * ordinary exception, and says the same on each try.
 */
public final class NativeLibrary {
  private static boolean isLoaded;
  private static Unpacker unpacker;

  private NativeLibrary() {}

  /** A class's native methods. It keeps this in a constant, and binds it before it calls them. */
  public static final class Binding {
    private final Class<?> target;
    private final String[] tables;
    private volatile boolean isBound;

    private Binding(Class<?> target, String[] tables) {
      this.target = target;
      this.tables = tables;
    }

    /** Loads the library and gives the class its methods. After that it only reads a field. */
    public void bind() {
      if (!isBound) {
        bindTables();
      }
    }

    private void bindTables() {
      for (String table : tables) {
        bindTable(target, table);
      }
      isBound = true;
    }
  }

  /**
   * Names a class's native methods, and loads nothing.
   *
   * @param target the class that declares them
   * @param tables their tables' names in src/jni
   */
  public static Binding binding(Class<?> target, String... tables) {
    return new Binding(
        Objects.requireNonNull(target, "the class"),
        Objects.requireNonNull(tables, "the tables").clone());
  }

  private static synchronized void bindTable(Class<?> target, String table) {
    if (!isLoaded) {
      load();
      isLoaded = true;
    }
    if (!tryToRegister(target, table)) {
      throw ExceptionFactory.unavailableBecause(
          "the native library has nothing for "
              + target.getName()
              + ". Use Gangway jars of one release.");
    }
  }

  private static boolean tryToRegister(Class<?> target, String table) {
    try {
      // RegisterNatives crashes on a primitive's class.
      return !target.isPrimitive() && register(target, table.getBytes(UTF_8));
    } catch (NoSuchMethodError ofAnotherRelease) {
      return false;
    }
  }

  private static void load() {
    String chosen = System.getProperty("gangway.library", "");
    if (chosen.isEmpty()) {
      unpacker = Unpacker.loadFromJar();
    } else {
      try {
        loadFile(Path.of(chosen));
      } catch (UnsatisfiedLinkError e) {
        throw ExceptionFactory.get().unavailable("-Dgangway.library: " + e.getMessage(), e);
      }
    }
    start(Runtime.version().feature(), unpacker != null, outermostThreadGroup());
  }

  /**
   * The group for Gangway's threads. Like the JVM's own they outlive any one task, so checks for
   * leaked threads must not find them in the program's groups.
   */
  private static ThreadGroup outermostThreadGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    try {
      while (group.getParent() != null) {
        group = group.getParent();
      }
      return group;
    } catch (SecurityException e) {
      return null; // the JVM then picks its main group
    }
  }

  @SuppressWarnings("restricted")
  static void loadFile(Path library) {
    System.load(library.toAbsolutePath().toString());
  }

  /** Returns the copy's absolute path, else why there is none; or null if the jar lacks it. */
  @SuppressWarnings("unused") // called from C
  private static byte[] unpackCompanion(byte[] utf8) {
    try {
      Path file = unpacker.unpack(new String(utf8, UTF_8));
      return file == null ? null : file.toString().getBytes(UTF_8);
    } catch (IOException e) {
      return e.toString().getBytes(UTF_8);
    }
  }

  /** Copies a range of each of some rows to a flat array, or from it. */
  @SuppressWarnings("unused") // called from C
  private static void copyRows(
      Object[] rows, int first, int count, int column, int length, Object flat, boolean readsRows) {
    for (int i = 0; i < count; i++) {
      if (readsRows) {
        System.arraycopy(rows[first + i], column, flat, i * length, length);
      } else {
        System.arraycopy(flat, i * length, rows[first + i], column, length);
      }
    }
  }

  @SuppressWarnings("unused") // called from C
  private static boolean isInterrupted() {
    return Thread.currentThread().isInterrupted();
  }

  /** The exception for each gw_status. */
  @SuppressWarnings("unused") // called from C
  private static Exception failure(int status, int code, byte[] utf8) {
    String message = new String(utf8, UTF_8);
    return switch (status) {
      case 1 -> new IllegalArgumentException(message);
      case 2 -> new IndexOutOfBoundsException(message);
      case 3 -> new IllegalStateException(message);
      case 9 -> new SystemFailure(message, code);
      case 10 -> new CancellationException(message);
      default -> ExceptionFactory.get().ofStatus(status, code, message);
    };
  }

  private static native void start(int javaRelease, boolean wasUnpacked, ThreadGroup workers);

  private static native boolean register(Class<?> target, byte[] table);
}
