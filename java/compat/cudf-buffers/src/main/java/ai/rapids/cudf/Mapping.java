package ai.rapids.cudf;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.gangway.raw.Devices;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.Memory;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.util.Set;

/** A mapped file. Only Java touches it, since the JVM survives a file that is cut short. */
final class Mapping extends Storage {
  private final ByteBuffer whole;

  private Mapping(ByteBuffer whole) {
    super(Memory.addressOf(whole), whole.capacity());
    this.whole = whole;
  }

  static Mapping of(File path, MapMode mode, long offset, long length) throws IOException {
    if (length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "a mapping has less than 2 GiB, not " + length + " bytes; CuFile reads any length");
    }
    Platform.run(() -> Devices.of("cpu")); // loads the library
    var access = mode.equals(MapMode.READ_ONLY) ? Set.of(READ) : Set.of(READ, WRITE);
    try (FileChannel channel = FileChannel.open(path.toPath(), access)) {
      return new Mapping(channel.map(mode, offset, length));
    }
  }

  @Override
  void get(long at, Object array, int index, int count) {
    ElementType type = ElementType.of(array);
    type.get(type.view(view(at, (int) (length - at))), array, index, count);
  }

  @Override
  void put(long at, Object array, int index, int count) {
    ElementType type = ElementType.of(array);
    type.put(type.view(view(at, (int) (length - at))), array, index, count);
  }

  @Override
  ByteBuffer view(long at, int bytes) {
    return whole.slice((int) at, bytes).order(ByteOrder.nativeOrder());
  }
}
