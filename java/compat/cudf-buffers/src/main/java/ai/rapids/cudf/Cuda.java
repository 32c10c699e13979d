package ai.rapids.cudf;

import dev.gangway.raw.Devices;
import dev.gangway.raw.Owned;
import dev.gangway.raw.Streams;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** Streams and events. */
public final class Cuda {
  /** CUDA's legacy stream. Closing it does nothing. */
  public static final Stream DEFAULT_STREAM = new Stream();

  private static final long CUDA_STREAM_LEGACY = 1;

  private Cuda() {}

  /** Returns whether there is a device to use. */
  public static boolean isEnvCompatibleForTesting() {
    try {
      Platform.device();
      return true;
    } catch (CudaException unusable) {
      return false;
    }
  }

  /** A native handle that refuses a second close. */
  private static final class Handle {
    final long id;
    private final Owned owned;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    Handle(LongUnaryOperator createInScope, LongConsumer close) {
      owned =
          new Owned(
              () -> Platform.get(() -> createInScope.applyAsLong(Devices.scope(Platform.device()))),
              close);
      id = owned.id;
    }

    void close(String kind) {
      if (isClosed.getAndSet(true)) {
        throw new IllegalStateException("the " + kind + " was closed already");
      }
      owned.close();
    }
  }

  /** A queue of work that runs in order. */
  public static final class Stream implements AutoCloseable {
    private final Handle handle;

    /** Creates one, which is ordered with the default stream unless it is non-blocking. */
    public Stream(boolean isNonBlocking) {
      handle = new Handle(scope -> Streams.create(scope, isNonBlocking), Streams::close);
    }

    private Stream() {
      handle = null;
    }

    long id() {
      return handle == null ? Devices.defaultStream(Platform.device()) : handle.id;
    }

    /** Returns the cudaStream_t, for other CUDA libraries. */
    public long getStream() {
      return handle == null
          ? CUDA_STREAM_LEGACY
          : Platform.get(() -> Streams.cudaHandle(id()), this);
    }

    /** Waits for the work queued so far. */
    public void sync() {
      Platform.run(() -> Streams.synchronize(id()), this);
    }

    /** Makes later work here start after the point where the event was last recorded. */
    public void waitOn(Event event) {
      Platform.run(() -> Streams.follow(id(), event.handle.id), this, event);
    }

    /** Waits for its work and closes it. Closing again is an IllegalStateException. */
    @Override
    public void close() {
      if (handle != null) {
        handle.close("stream");
      }
    }
  }

  /** A mark in a stream's work. */
  public static final class Event implements AutoCloseable {
    private final Handle handle = new Handle(Streams::createEvent, Streams::closeEvent);

    /** Creates one that has not been recorded. */
    public Event() {}

    /** The same: the two hints change no result. */
    public Event(boolean enableTiming, boolean blockingSync) {}

    /** Moves it to the end of the default stream's work. */
    public void record() {
      record(DEFAULT_STREAM);
    }

    /** Moves it to the end of a stream's work. */
    public void record(Stream stream) {
      Platform.run(() -> Streams.recordEvent(handle.id, stream.id()), this, stream);
    }

    /** Returns whether the work before it is done. */
    public boolean hasCompleted() {
      return Platform.get(() -> Streams.isEventDone(handle.id) ? 1 : 0, this) == 1;
    }

    /** Waits for the work before it. */
    public void sync() {
      Platform.run(() -> Streams.awaitEvent(handle.id), this);
    }

    /** Closes it. Closing again is an IllegalStateException. */
    @Override
    public void close() {
      handle.close("event");
    }
  }
}
