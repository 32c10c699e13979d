package ai.rapids.cudf;

import java.util.Objects;

/**
 * A range of memory with a count of references. Every access is checked: a bad range is an
 * IndexOutOfBoundsException, and a closed buffer an IllegalStateException.
 */
public abstract class MemoryBuffer implements AutoCloseable {
  /** Hears of each close. */
  public interface EventHandler {
    /** Runs under the buffer's lock, with the references that are left. */
    void onClosed(int refCount);
  }

  /** Of the first byte. */
  protected final long address;

  /** In bytes. */
  protected final long length;

  /** Whether the last reference is gone. */
  protected boolean closed;

  /** The references that are left. */
  protected int refCount = 1;

  final Storage storage;
  private final MemoryBuffer parent;
  private EventHandler eventHandler;

  MemoryBuffer(Storage storage) {
    this.address = storage.address;
    this.length = storage.length;
    this.storage = storage;
    this.parent = null;
  }

  /** Creates a slice, which takes over one of its parent's references. */
  protected MemoryBuffer(long address, long length, MemoryBuffer parent) {
    parent.locate(address - parent.address, length);
    this.address = address;
    this.length = length;
    this.storage = parent.storage;
    this.parent = parent;
  }

  /** Returns the first byte's address. */
  public final long getAddress() {
    return address;
  }

  /** Returns the number of bytes. */
  public final long getLength() {
    return length;
  }

  /** Returns a view that keeps this buffer's memory until it is closed too. */
  public abstract MemoryBuffer slice(long offset, long len);

  /** Checks a range, and returns where it starts in the storage. */
  final long locate(long offset, long bytes) {
    if (closed) {
      throw new IllegalStateException(this + " is closed");
    }
    return address - storage.address + Objects.checkFromIndexSize(offset, bytes, length);
  }

  /** Checks a slice's range, adds the reference that it needs, and returns its address. */
  final synchronized long share(long offset, long bytes) {
    locate(offset, bytes);
    refCount++;
    return address + offset;
  }

  /** Copies from any other buffer after a stream's work, and waits. */
  public final void copyFromMemoryBuffer(
      long destOffset, MemoryBuffer src, long srcOffset, long length, Cuda.Stream stream) {
    copyFromMemoryBufferAsync(destOffset, src, srcOffset, length, stream);
    stream.sync();
  }

  /** Queues such a copy. */
  public final void copyFromMemoryBufferAsync(
      long destOffset, MemoryBuffer src, long srcOffset, long length, Cuda.Stream stream) {
    copy(destOffset, src, srcOffset, length, Objects.requireNonNull(stream, "stream"));
  }

  /** A null stream is for host memory on both sides. */
  final void copy(long offset, MemoryBuffer source, long from, long bytes, Cuda.Stream stream) {
    Objects.requireNonNull(source, "the source");
    storage.copy(locate(offset, bytes), source.storage, source.locate(from, bytes), bytes, stream);
  }

  /** Fills a new buffer from this one, or closes it. */
  final <B extends MemoryBuffer> B copiedInto(B copy, long offset, Cuda.Stream stream) {
    try {
      copy.copy(0, this, offset, copy.length, stream);
      if (stream != null) {
        stream.sync();
      }
      return copy;
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
  }

  /** Adds a reference, which needs a close of its own. */
  public synchronized void incRefCount() {
    share(0, 0);
  }

  /** Returns the references that are left. */
  public synchronized int getRefCount() {
    return refCount;
  }

  /** Changes nothing: a buffer that is dropped unclosed is always freed without a warning. */
  public void noWarnLeakExpected() {}

  /** Sets the handler, or removes it if null, and returns the one before. */
  public synchronized EventHandler setEventHandler(EventHandler newHandler) {
    EventHandler previous = eventHandler;
    eventHandler = newHandler;
    return previous;
  }

  /** Returns the handler, or null. */
  public synchronized EventHandler getEventHandler() {
    return eventHandler;
  }

  /** Drops a reference. Dropping one too many is an IllegalStateException. */
  @Override
  public synchronized void close() {
    if (closed) {
      throw new IllegalStateException(this + " was closed more often than it was referenced");
    }
    closed = --refCount == 0;
    if (closed && parent != null) {
      parent.close();
    } else if (closed) {
      storage.free();
    }
    if (eventHandler != null) {
      eventHandler.onClosed(refCount);
    }
  }

  @Override
  public String toString() {
    return getClass().getSimpleName()
        + " of "
        + length
        + " bytes at 0x"
        + Long.toHexString(address);
  }
}
