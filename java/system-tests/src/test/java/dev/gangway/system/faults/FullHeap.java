package dev.gangway.system.faults;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.HostMemoryBuffer;
import com.upmem.dpu.DpuSystem;
import dev.gangway.Device;
import dev.gangway.PinnedArray;
import edu.rit.gpu.Gpu;
import java.nio.file.Path;
import java.util.List;

/**
 * Opens each kind of resource on a full heap, with a little more room each time, until it works.
 */
final class FullHeap {
  /** Linked lists: small pieces to let go of, and what fills the rest. */
  private static Object[] slack;

  private static Object[] ballast;

  private FullHeap() {}

  public static void main(String[] arguments) throws Exception {
    Device device = Device.best();
    Path file = Path.of(arguments[0], "data");
    Gpu gpu = Gpu.gpu();
    List<Use> uses =
        List.of(
            new Use("array", false, () -> device.allocate(int[].class, 4).close()),
            new Use("view", false, () -> view(device)),
            new Use("file", false, () -> device.openForWriting(file).close()),
            new Use("cuDF on the device", false, () -> DeviceMemoryBuffer.allocate(8).close()),
            new Use("cuDF pinned", false, () -> HostMemoryBuffer.allocate(8, true).close()),
            new Use("PJ2", false, () -> gpu.getIntArray(1).free()),
            new Use("UPMEM", false, () -> DpuSystem.allocate(1, "").close()));
    for (Use use : uses) {
      use.body().run(); // a class whose initialiser fails is lost for good, whoever's it is
      Holdings usual = Holdings.now();
      int failures = countFailures(use);
      System.out.println(use.name() + ": " + failures + " failures");
      assertTrue(failures > 0, use.name());
      use.body().run();
      usual.assertRestoredAfter(use);
    }
  }

  private static void view(Device device) {
    try (PinnedArray<byte[]> pinned = device.allocatePinned(byte[].class, 8)) {
      pinned.asByteBuffer().put((byte) 1);
    }
  }

  private static int countFailures(Use use) throws Exception {
    fillHeap();
    for (int failures = 0; ; failures++) {
      try {
        use.body().run();
        slack = ballast = null;
        return failures;
      } catch (OutOfMemoryError e) {
        slack = (Object[]) slack[0];
      }
    }
  }

  private static void fillHeap() {
    for (int i = 0; i < 1000; i++) {
      slack = new Object[] {slack, null};
    }
    for (int length = 1 << 14; length > 0; length /= 128) {
      while (addBallast(length) > 0) {
        // a collection that fails may still have made room
      }
    }
  }

  private static int addBallast(int length) {
    int added = 0;
    try {
      for (; ; added++) {
        Object[] piece = new Object[length];
        piece[0] = ballast;
        ballast = piece;
      }
    } catch (OutOfMemoryError e) {
      return added;
    }
  }
}
