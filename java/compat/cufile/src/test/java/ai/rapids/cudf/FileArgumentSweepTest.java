package ai.rapids.cudf;

import static dev.gangway.testing.arguments.Fixture.closed;

import dev.gangway.Device;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.arguments.Fixture;
import dev.gangway.testing.arguments.JarSweep;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
final class FileArgumentSweepTest extends JarSweep {
  private static final int BYTES = 64;

  FileArgumentSweepTest() {
    super(CuFile.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  @Override
  protected void setUp() {
    Device.best().synchronize();
    fixture.gauge("leaks device memory", () -> Device.best().memory().liveBytes());
  }

  @Override
  protected void describe() {
    promises(CudfException.class);
    promises(IllegalStateException.class);
    promises(OutOfMemoryError.class);
    promises(UnsupportedOperationException.class);
    mayFailHalfway(
        ".*a missing file.*fileOffset=\\d{15}"); // a write creates it, then may find no room
    acceptNothing("CuFileBuffer.slice");
    samples(CuFileBuffer.class)
        .valid("a buffer", this::buffer)
        .odd("empty", () -> fixture.own(CuFileBuffer.allocate(0, false)))
        .odd("closed", () -> closed(CuFileBuffer.allocate(BYTES, false)));
    samples(long.class, ".*:address")
        .valid("of a buffer", () -> buffer().getAddress())
        .odd("of a buffer's last byte", () -> buffer().getAddress() + BYTES - 1)
        .odd("freed", () -> closed(CuFileBuffer.allocate(1 << 20, true)).getAddress());
    samples(CuFileReadHandle.class)
        .valid("for reading", () -> fixture.own(new CuFileReadHandle(newFile())))
        .odd("closed", () -> closed(new CuFileReadHandle(newFile())));
    samples(CuFileWriteHandle.class)
        .valid("for writing", () -> fixture.own(new CuFileWriteHandle(newFile())))
        .odd("closed", () -> closed(new CuFileWriteHandle(newFile())));
  }

  private static String newFile() throws IOException {
    return Fixture.newFile(2 * BYTES).toString();
  }

  private CuFileBuffer buffer() {
    CuFileBuffer buffer = fixture.own(CuFileBuffer.allocate(BYTES, false));
    HostMemoryBuffer host = fixture.own(HostMemoryBuffer.allocate(BYTES));
    host.setMemory(0, BYTES, (byte) 7);
    buffer.copyFromHostBuffer(host);
    fixture.watch(
        "device memory",
        () -> {
          byte[] bytes = new byte[BYTES];
          host.copyFromDeviceBuffer(buffer);
          host.getBytes(bytes, 0, 0, BYTES);
          return bytes;
        });
    return buffer;
  }
}
