package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** A kernel faults while other threads are in the middle of their calls. */
@AlsoOnDriverDouble
class LostDeviceTest {
  /** PTX cannot tell a pointer from a long, so Java may pass an address of 0. */
  private static final String PTX =
      """
      .version 7.0
      .target sm_50
      .address_size 64
      .visible .entry add_to(.param .u64 values, .param .u32 count, .param .u32 amount) {
        .reg .b32 %r<2>; .reg .b64 %rd;
        ld.param.u64 %rd, [values]; ld.param.u32 %r0, [amount];
        atom.global.add.u32 %r1, [%rd], %r0;
        ret;
      }
      """;

  private interface Wild {
    @KernelName("add_to")
    void add(Grid grid, long address, int count, int amount);
  }

  @Test
  void everyThreadHearsTheFirstCauseAndTheJvmExitsWithinFiveSeconds(@TempDir Path folder) {
    assumeTrue(Device.best().isGpu(), "there is no GPU; LaunchTest has the CPU's faults");
    String output = new ChildJvm().run(Fault.class, folder.toString());
    long returned = Long.parseLong(output.replaceAll("(?s).*main returns at (\\d+).*", "$1"));
    assertTrue(System.currentTimeMillis() - returned < 5000, output);
  }

  static final class Fault {
    private static final int KINDS = 4;
    private static final int BUSY_THREADS = 2 * KINDS;

    private Fault() {}

    /** It leaves everything open, for the exit to cope with. */
    public static void main(String[] arguments) {
      Device device = Device.best();
      Wild kernel = device.loadPtx(PTX).bind(Wild.class);
      CountDownLatch busy = new CountDownLatch(BUSY_THREADS);
      Set<String> causes = ConcurrentHashMap.newKeySet();
      Threads.together(
          BUSY_THREADS + 1,
          thread -> {
            Path file = Path.of(arguments[0], "file " + thread);
            Executable work =
                thread < BUSY_THREADS
                    ? () -> keepBusy(device, thread % KINDS, file, busy)
                    : () -> fault(device, kernel, busy);
            DeviceLostException lost = assertThrows(DeviceLostException.class, work);
            assertEquals(700, lost.code(), lost.getMessage());
            causes.add(lost.getMessage().replaceAll(".*?(cu\\w+ failed.*restart it).*", "$1"));
          });
      assertEquals(1, causes.size(), causes::toString);
      assertRefused(
          DeviceLostException.class, () -> device.upload(new int[1]), causes.iterator().next());
      assertArrayEquals(new int[] {1}, Device.of("cpu").upload(new int[] {1}).toArray());
      System.out.println("main returns at " + System.currentTimeMillis());
    }

    private static void fault(Device device, Wild kernel, CountDownLatch busy)
        throws InterruptedException {
      assertTrue(busy.await(100, TimeUnit.SECONDS));
      kernel.add(Grid.of(1, 1), 0, 1, 1);
      device.synchronize();
    }

    private static void keepBusy(Device device, int kind, Path file, CountDownLatch busy)
        throws IOException {
      int[] values = new SplittableRandom(kind).ints(kind == 0 ? 100_000 : 2_000_000).toArray();
      DeviceArray<int[]> array = device.upload(values).on(device.newStream());
      busy.countDown();
      while (!Thread.currentThread().isInterrupted()) {
        switch (kind) {
          case 0 -> device.sort(values.clone());
          case 1 -> array.copyFrom(values);
          case 2 -> array.copyTo(values);
          default -> array.write(file, 0);
        }
      }
    }
  }
}
