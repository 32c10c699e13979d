package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.DeviceFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/** Steps between arrays and files. Plain Java reads or writes the other end. */
final class FileMoves {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("write", 50, FileMoves::write),
          new Operation("read", 50, FileMoves::read),
          new Operation("append", 30, FileMoves::append));

  static final List<ByteOrder> ORDERS = List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN);

  private FileMoves() {}

  static int[] load(Path path, long position, int length, ByteOrder order) throws IOException {
    byte[] bytes = new byte[length * Integer.BYTES];
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(position);
      file.readFully(bytes);
    }
    int[] values = new int[length];
    ByteBuffer.wrap(bytes).order(order).asIntBuffer().get(values);
    return values;
  }

  static void store(Path path, long position, int[] values, ByteOrder order) throws IOException {
    byte[] bytes = new byte[values.length * Integer.BYTES];
    ByteBuffer.wrap(bytes).order(order).asIntBuffer().put(values);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(position);
      file.write(bytes);
    }
  }

  private static void write(Actor actor) throws IOException {
    Part<int[]> part = actor.part(int[].class);
    int position = actor.random.nextInt(10_000);
    ByteOrder order = actor.any(ORDERS);
    part.view().write(actor.file, position, order);
    part.check(load(actor.file, position, part.length(), order));
  }

  /** Half of the open files are left for their scope to close. */
  private static void read(Actor actor) throws IOException {
    Part<int[]> part = actor.part(int[].class);
    int position = actor.random.nextInt(10_000);
    ByteOrder order = actor.any(ORDERS);
    int[] values = actor.values(int[].class, part.length());
    store(actor.file, position, values, order);
    DeviceFile file = actor.scope.openForReading(actor.file);
    file.read(part.view(), position, order, done -> assertTrue(done <= part.view().byteSize()));
    part.expect(values);
    if (actor.random.nextBoolean()) {
      file.close();
    }
  }

  private static void append(Actor actor) throws IOException {
    Part<int[]> part = actor.part(int[].class, Values.length(2000, actor.random));
    long position = part.view().append(actor.world.log());
    part.check(load(actor.world.log(), position, part.length(), ByteOrder.nativeOrder()));
  }
}
