package dev.gangway;

import dev.gangway.raw.Host;
import dev.gangway.raw.Memory;
import dev.gangway.raw.NativeLibrary;
import dev.gangway.raw.Streams;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Completes futures when a GPU's work is done. While any is pending, one thread of the pool waits
 * for the next. It hands that job on before it completes the future, whose dependents may be slow.
 */
final class Futures {
  private static final ForkJoinPool POOL =
      new ForkJoinPool(
          Math.max(4, Runtime.getRuntime().availableProcessors()), Futures::newThread, null, true);

  private static final AtomicInteger PENDING = new AtomicInteger();

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(Futures.class, "futures");

  private Futures() {}

  /** The listener gets what a wait would have thrown, or null. */
  private static native void listen(
      int device, long stream, long downloaded, long thread, Consumer<Throwable> listener);

  private static native long take();

  private static native void complete(long taken);

  private static ForkJoinWorkerThread newThread(ForkJoinPool pool) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    thread.setName("gangway-futures");
    return thread;
  }

  static CompletableFuture<Void> whenDone(DeviceStream stream) {
    return unlessLost(() -> after(stream, 0, () -> null, () -> {}));
  }

  static <T> CompletableFuture<T> toArray(View<T> array, DeviceStream stream) {
    return unlessLost(() -> copyThenDownload(array, stream));
  }

  /** A fault reaches the future in the same way, however soon it happens. */
  private static <T> CompletableFuture<T> unlessLost(Supplier<CompletableFuture<T>> start) {
    NATIVES.bind();
    try {
      return start.get();
    } catch (DeviceLostException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * A copy on the device keeps the values from later work. It is downloaded once it is ready, so no
   * thread or staging memory waits behind a long kernel.
   */
  private static <T> CompletableFuture<T> copyThenDownload(View<T> array, DeviceStream stream) {
    int length = DeviceArray.javaLength(array.length());
    DeviceArray<byte[]> copy = array.device().allocateUninitialized(byte[].class, array.bytes());
    try {
      View<byte[]> bytes = array.asBytes();
      copy.view().on(stream).copy(copy.view().region(), bytes, bytes.region());
      return after(stream, array.buffer().id, () -> download(array, length, copy), copy::close);
    } catch (RuntimeException | Error e) {
      copy.close();
      throw e;
    }
  }

  /** An independent stream does not wait for what has since been queued on the default one. */
  private static <T> T download(View<T> like, int length, DeviceArray<byte[]> copy) {
    T values = like.arrayType().cast(like.type().newArray(length));
    long stream = Streams.create(like.device().scope.id, true);
    try {
      Memory.download(stream, Host.ofArray(values, 0), 0, copy.view().region());
    } finally {
      Streams.close(stream);
    }
    return values;
  }

  private static <T> CompletableFuture<T> after(
      DeviceStream stream, long downloaded, Supplier<T> result, Runnable cleanUp) {
    CompletableFuture<T> future = new CompletableFuture<>();
    Consumer<Throwable> listener =
        failure -> {
          T value = null;
          Throwable thrown = failure;
          try {
            value = failure == null && !future.isDone() ? result.get() : null;
          } catch (RuntimeException | Error e) {
            thrown = e;
          }
          cleanUp.run();
          if (thrown == null) {
            future.complete(value);
          } else {
            future.completeExceptionally(thrown);
          }
        };
    listen(stream.device().ordinal, stream.handle.id, downloaded, LambdaCalls.threadId(), listener);
    stream.handle.keepAlive();
    if (PENDING.getAndIncrement() == 0) {
      POOL.execute(Futures::completeNext);
    }
    return future;
  }

  private static void completeNext() {
    long taken = take();
    try {
      if (PENDING.decrementAndGet() > 0) {
        POOL.execute(Futures::completeNext);
      }
    } finally {
      complete(taken);
    }
  }
}
