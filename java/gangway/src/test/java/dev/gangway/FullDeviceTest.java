package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.Checks;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;

/** Fills the device itself, where the other tests only lower its limit. */
@AlsoOnDriverDouble
class FullDeviceTest {
  @OnEveryDevice
  void tenTimesAllItsMemoryIsReclaimedIfDroppedAndRefusedIfKept(Device device) {
    boolean isShared = device.isGpu() && !Checks.isDriverDouble(device.info().model());
    assumeTrue(
        !isShared || "1".equals(System.getenv("GANGWAY_TEST_JOBS")),
        "it would starve the tests beside it; set GANGWAY_TEST_JOBS=1");
    new ChildJvm().run(Fill.class, device.name());
  }

  static final class Fill {
    private static final int SHARES = 8;

    private Fill() {}

    public static void main(String[] arguments) {
      Device device = Device.of(arguments[0]);
      long share = device.info().memoryBytes() / SHARES;
      for (int i = 0; i < 10 * SHARES; i++) {
        device.allocateUninitialized(byte[].class, share).set(share - 1, 1);
      }
      List<DeviceArray<byte[]>> kept = new ArrayList<>();
      assertRefused(
          OutOfDeviceMemoryException.class,
          () -> {
            while (kept.size() <= SHARES) {
              kept.add(device.allocateUninitialized(byte[].class, share));
              kept.get(kept.size() - 1).set(0, kept.size());
            }
          },
          device.name(),
          "Close arrays");
      for (int i = 0; i < kept.size(); i++) {
        assertEquals(i + 1, kept.get(i).getByte(0));
        kept.get(i).close();
      }
      assertEquals(0, device.memory().liveBytes());
      device.allocateUninitialized(byte[].class, share).close();
    }
  }
}
