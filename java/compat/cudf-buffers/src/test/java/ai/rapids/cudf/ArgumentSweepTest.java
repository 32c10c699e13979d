package ai.rapids.cudf;

import static dev.gangway.testing.arguments.Fixture.closed;

import dev.gangway.Device;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.arguments.Fixture;
import dev.gangway.testing.arguments.JarSweep;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
final class ArgumentSweepTest extends JarSweep {
  private static final int BYTES = 64;

  ArgumentSweepTest() {
    super(MemoryBuffer.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  @Override
  protected void setUp() {
    Device.best().synchronize();
    Rmm.shutdown();
    PinnedMemoryPool.shutdown();
    DefaultHostMemoryAllocator.set(new DefaultHostMemoryAllocator());
    fixture.gauge("leaks device memory", () -> Device.best().memory().liveBytes());
    fixture.gauge("leaks host memory", () -> Device.of("cpu").memory().liveBytes());
  }

  @Override
  protected void describe() {
    promises(IllegalStateException.class);
    promises(OutOfMemoryError.class);
    promises(IOException.class);
    promises(ReadOnlyBufferException.class);
    mayFailHalfway("HostMemoryBuffer.copyFromStream.*in=one byte");
    samples(long.class, "PinnedMemoryPool.*llocate:bytes").valid("2, with a pool", this::withPool);
    samples(DeviceMemoryBuffer.class)
        .valid("on the device", this::onDevice)
        .odd("empty, on the device", () -> fixture.own(DeviceMemoryBuffer.allocate(0)))
        .odd("closed, on the device", () -> closed(DeviceMemoryBuffer.allocate(BYTES)));
    samples(HostMemoryBuffer.class)
        .valid("on the host", () -> watched(HostMemoryBuffer.allocateRaw(BYTES)))
        .valid("a mapped file", () -> watched(mapped(MapMode.READ_WRITE)))
        .odd("a read-only mapping", () -> watched(mapped(MapMode.READ_ONLY)))
        .odd("empty, on the host", () -> fixture.own(HostMemoryBuffer.allocateRaw(0)))
        .odd("closed, on the host", () -> closed(HostMemoryBuffer.allocateRaw(BYTES)));
    samples(Cuda.Stream.class)
        .valid("a stream", () -> fixture.own(new Cuda.Stream(true)))
        .valid("the default stream", () -> Cuda.DEFAULT_STREAM)
        .odd("closed", () -> closed(new Cuda.Stream(false)));
    samples(Cuda.Event.class)
        .valid("an event", () -> fixture.own(new Cuda.Event()))
        .odd("closed", () -> closed(new Cuda.Event()));
    samples(MapMode.class).valid(MapMode.READ_ONLY, MapMode.READ_WRITE, MapMode.PRIVATE);
    samples(InputStream.class)
        .valid("many bytes", () -> new ByteArrayInputStream(new byte[1 << 12]))
        .odd("one byte", () -> new ByteArrayInputStream(new byte[1]));
    samples(DefaultHostMemoryAllocator.class).valid("the usual", DefaultHostMemoryAllocator::new);
    samples(MemoryBuffer.EventHandler.class).valid("a handler", () -> count -> {});
    samples(Rmm.LogConf.class).valid("to stderr", Rmm::logToStderr);
  }

  private long withPool() {
    PinnedMemoryPool.initialize(Long.MAX_VALUE);
    return 2;
  }

  private static HostMemoryBuffer mapped(MapMode mode) throws IOException {
    Path file = Fixture.newFile(BYTES);
    return HostMemoryBuffer.mapFile(file.toFile(), mode, 0, BYTES);
  }

  private HostMemoryBuffer watched(HostMemoryBuffer buffer) {
    fixture.watch("host memory", () -> bytesOf(buffer));
    fixture.watch("a reference count", buffer::getRefCount);
    return fixture.own(buffer);
  }

  private static byte[] bytesOf(MemoryBuffer buffer) {
    byte[] bytes = new byte[BYTES];
    try (HostMemoryBuffer host = HostMemoryBuffer.allocateRaw(BYTES)) {
      host.copyFromMemoryBuffer(0, buffer, 0, BYTES, Cuda.DEFAULT_STREAM);
      host.getBytes(bytes, 0, 0, BYTES);
    }
    return bytes;
  }

  private DeviceMemoryBuffer onDevice() {
    DeviceMemoryBuffer buffer = DeviceMemoryBuffer.allocate(BYTES);
    try (HostMemoryBuffer host = HostMemoryBuffer.allocateRaw(BYTES)) {
      host.setMemory(0, BYTES, (byte) 7);
      buffer.copyFromHostBuffer(host);
    }
    fixture.watch("device memory", () -> bytesOf(buffer));
    fixture.watch("a reference count", buffer::getRefCount);
    return fixture.own(buffer);
  }
}
