package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.ArrayOps;
import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.Order;
import dev.gangway.OutOfDeviceMemoryException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** A step that is refused. The model stays as it is, since nothing may have changed. */
final class Mistakes {
  static final List<Operation> OPERATIONS =
      List.of(new Operation("mistake", 200, Shortage.spared(Mistakes::make)));

  private Mistakes() {}

  private static void make(Actor actor) {
    int length = actor.anyLength();
    DeviceArray<int[]> x = actor.part(int[].class, length).view();
    Launches.Kernels kernels = actor.world.kernels;
    switch (actor.random.nextInt(14)) {
      case 0 -> outOfRange(() -> x.copyFrom(new int[length], 1, length));
      case 1 -> outOfRange(() -> x.slice(1, length).fill(1));
      case 2 -> illegal(() -> x.copyFrom(new int[length + 1]));
      case 3 -> illegal(() -> x.fill(Long.MAX_VALUE));
      case 4 -> illegal(() -> kernels.add(Grid.of(1, 1025), x, length, 1));
      case 5 -> illegal(() -> kernels.add(Grid.cover(1).withSharedBytes(1 << 30), x, 1, 1));
      case 6 -> illegal(() -> ArrayOps.sortByKey(x, x, Order.ASCENDING));
      case 7 -> illegal(() -> actor.device.record(on -> x.on(on).toArray()));
      case 8 -> illegal(() -> actor.scope.allocate(long[].class, Long.MAX_VALUE / 4));
      case 9 ->
          assertThrows(NullPointerException.class, () -> kernels.store(Grid.cover(1), x, null, 1));
      case 10 ->
          assertThrows(
              NoSuchFileException.class, () -> x.read(actor.world.folder.resolve("none"), 0));
      case 11 -> assertThrows(IOException.class, () -> x.read(actor.file, 1L << 40));
      case 12 ->
          assertThrows(
              OutOfDeviceMemoryException.class, () -> actor.scope.allocate(byte[].class, 1L << 50));
      default -> gatherOutOfRange(actor, x);
    }
  }

  private static void gatherOutOfRange(Actor actor, DeviceArray<int[]> source) {
    Part<int[]> indices = actor.part(int[].class, 2).upload(new int[] {0, (int) source.length()});
    Part<int[]> output = actor.part(int[].class, 2);
    outOfRange(() -> ArrayOps.gather(source, indices.view(), output.view()));
  }

  private static void illegal(Executable call) {
    assertThrows(IllegalArgumentException.class, call);
  }

  private static void outOfRange(Executable call) {
    assertThrows(IndexOutOfBoundsException.class, call);
  }
}
