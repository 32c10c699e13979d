package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.LongConsumer;

/** A path or an open file, with the calls of gangway/file.h. */
public final class FileRef {
  /** A flag for {@link #open}. */
  public static final int READ = 1;

  /** A flag for {@link #open}: the file is created if need be, and never truncated. */
  public static final int WRITE = 2;

  /** In place of a stream: the call follows all work on the memory's device, and then waits. */
  public static final long NO_STREAM = 0;

  private static final int PRIVATE = 4;
  private static final int READS = 0;
  private static final int WRITES = 1;
  private static final int APPENDS = 2;

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(FileRef.class, "files");

  private final long id;
  private final byte[] path;
  private final int flags;

  /**
   * How a transfer goes.
   *
   * @param swapWidth the size of the elements whose bytes are reversed, or 0
   * @param progress hears of the bytes done so far, unless it is null
   */
  public record Options(int swapWidth, LongConsumer progress) {
    /** Nothing special. */
    public static final Options PLAIN = new Options(0, null);
  }

  private FileRef(long id, byte[] path, int flags) {
    this.id = id;
    this.path = path;
    this.flags = flags;
  }

  private static FileRef named(byte[] path, int flags) {
    NATIVES.bind();
    return new FileRef(0, path, flags);
  }

  /** Returns a file that each call opens and closes for itself. */
  public static FileRef at(Path path) {
    return named(PathBytes.of(path), 0);
  }

  /** The same for a file that only its owner may read, if a call creates it. */
  public static FileRef privateAt(String path) {
    return named(PathBytes.of(path), PRIVATE);
  }

  /**
   * Opens this file, and returns a handle that a scope owns. If the process is out of descriptors,
   * it first closes the files that were dropped.
   */
  public long open(long scope, int access) throws IOException {
    try {
      return Cleanup.withRoom(
          () -> open(scope, path, flags | access), SystemFailure::isOutOfDescriptors);
    } catch (SystemFailure e) {
      throw e.about(toString());
    }
  }

  private static native long open(long scope, byte[] path, int flags) throws SystemFailure;

  /** Returns the open file behind a handle from {@link #open}. */
  public FileRef openedAs(long handle) {
    return new FileRef(handle, path, 0);
  }

  long id() {
    return id;
  }

  /** Closes a file; returns false if it was not open. */
  public static native boolean close(long id);

  /** Returns an open file's length in bytes. */
  public long size() throws IOException {
    try {
      return size(id);
    } catch (SystemFailure e) {
      throw e.about(toString());
    }
  }

  private static native long size(long id) throws SystemFailure;

  /** Puts an open file on stable storage. */
  public void flush() throws IOException {
    try {
      flush(id);
    } catch (SystemFailure e) {
      throw e.about(toString());
    }
  }

  private static native void flush(long id) throws SystemFailure;

  /** Fills a region of one row, and returns the gw_file_route. */
  public int read(long stream, Region to, long position, Options options) throws IOException {
    return (int) move(READS, stream, to, position, options);
  }

  /** Writes a region of one row, and returns the gw_file_route. */
  public int write(long stream, Region from, long position, Options options) throws IOException {
    return (int) move(WRITES, stream, from, position, options);
  }

  /** Appends a region of one row, and returns its position in the file. */
  public long append(long stream, Region from, Options options) throws IOException {
    return move(APPENDS, stream, from, 0, options);
  }

  private long move(int what, long stream, Region memory, long position, Options options)
      throws IOException {
    if (Objects.requireNonNull(memory, "the region").rows() != 1) {
      throw new IllegalArgumentException("a file takes one row, not " + memory.rows());
    }
    Monitoring.poll();
    try {
      return move(
          what,
          stream,
          memory.buffer(),
          memory.offset(),
          memory.rowBytes(),
          id,
          id == 0 ? path : null,
          flags,
          position,
          options.swapWidth,
          options.progress);
    } catch (SystemFailure e) {
      throw e.about(toString());
    }
  }

  private static native long move(
      int what,
      long stream,
      long buffer,
      long offset,
      long bytes,
      long id,
      byte[] path,
      int flags,
      long position,
      int swapWidth,
      LongConsumer progress)
      throws SystemFailure;

  /** Returns the path. */
  @Override
  public String toString() {
    return new String(path, UTF_8);
  }
}
