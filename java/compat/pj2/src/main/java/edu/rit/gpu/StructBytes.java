package edu.rit.gpu;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.BiConsumer;

/** A block of structs as the bytes that the device holds, row after row. */
final class StructBytes {
  /** A larger matrix goes in parts. */
  static final int LARGEST = 1 << 30;

  private final Block block;
  private final int size;
  private final ByteBuffer bytes;

  /** Refuses a missing struct now, before anything has changed. */
  StructBytes(Block block, int size) {
    this.block = block;
    this.size = size;
    this.bytes = ByteBuffer.allocate(block.rows() * block.columns() * size);
    forEach((struct, buffer) -> {});
  }

  byte[] array() {
    return bytes.array();
  }

  void pack() {
    forEach(Struct::toStruct);
  }

  void unpack() {
    forEach(Struct::fromStruct);
  }

  private void forEach(BiConsumer<Struct, ByteBuffer> action) {
    int position = 0;
    for (int row = block.row(); row < block.row() + block.rows(); row++) {
      Struct[] structs = (Struct[]) Objects.requireNonNull(block.allRows()[row], "a row");
      for (int column = block.column(); column < block.column() + block.columns(); column++) {
        if (structs[column] == null) {
          throw new NullPointerException(
              "the struct at index " + column + " of row " + row + " is null; create it first");
        }
        action.accept(structs[column], bytes.position(position).order(ByteOrder.LITTLE_ENDIAN));
        position += size;
      }
    }
  }
}
