package dev.gangway;

import dev.gangway.raw.Kernels;
import dev.gangway.raw.Monitoring;
import java.util.function.Consumer;

/**
 * Work that was noted once and can be queued many times, on a GPU as one CUDA graph. It keeps the
 * arrays and programs that it uses, even closed ones, until it is closed.
 *
 * <pre>{@code
 * try (Recording step = device.record(stream -> {
 *   kernels.diffuse(grid.on(stream), n, before, after);
 *   before.on(stream).copyFrom(after);
 * })) {
 *   for (int i = 0; i < 1000; i++) step.replay();
 * }
 * }</pre>
 */
public final class Recording implements AutoCloseable {
  private final Device device;
  private final Handle handle;

  Recording(Allocator owner, Consumer<DeviceStream> work) {
    device = owner.device();
    handle =
        new Handle(owner, () -> Kernels.createRecording(owner.scope.id), Kernels::closeRecording);
    try {
      work.accept(new DeviceStream(device, new Handle(handle.id, handle)));
      Kernels.finishRecording(handle.id);
    } catch (RuntimeException | Error e) {
      handle.close();
      throw e;
    }
  }

  /** Queues the work on the default stream. */
  public void replay() {
    replay(device.defaultStream());
  }

  /** Queues the work on a stream, which may be that of another recording. */
  public void replay(DeviceStream stream) {
    Monitoring.poll();
    Kernels.replay(stream.handle.id, handle.id);
    handle.keepAlive();
    stream.handle.keepAlive();
  }

  /** Replays that are queued still finish. Closing again does nothing. */
  @Override
  public void close() {
    handle.close();
  }
}
