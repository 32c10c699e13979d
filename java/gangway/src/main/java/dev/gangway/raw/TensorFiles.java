package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The calls of gangway/tensor_file.h. */
public final class TensorFiles {
  private static final int TENSOR_NAME = 0;
  private static final int TENSOR_TYPE = 1;
  private static final int NOTE_KEY = 2;
  private static final int NOTE_VALUE = 3;

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(TensorFiles.class, "tensors");

  /** A gw_tensor. */
  public static final class Entry {
    private static final int SHAPE = 5;

    private final String name;
    private final String typeName;
    private final long[] numbers;

    private Entry(String name, String typeName, long[] numbers) {
      this.name = name;
      this.typeName = typeName;
      this.numbers = numbers;
    }

    /** Returns its gw_dtype. */
    public int dtype() {
      return (int) numbers[0];
    }

    /** Returns its type as the file spells it. */
    public String typeName() {
      return typeName;
    }

    /** Returns the size of all its elements. */
    public long bytes() {
      return numbers[1];
    }

    /** Returns a copy of its extents. */
    public long[] shape() {
      return Arrays.copyOfRange(numbers, SHAPE, numbers.length);
    }
  }

  /** A gw_tensor_index, in the file's order. */
  public record Index(Map<String, Entry> tensors, Map<String, String> metadata) {}

  private TensorFiles() {}

  /** Reads the header of an open .npy or .safetensors file. */
  public static Index index(FileRef file, boolean isNpy) throws IOException {
    NATIVES.bind();
    long index;
    try {
      index = openIndex(file.id(), isNpy);
    } catch (SystemFailure e) {
      throw e.about(file.toString());
    }
    try {
      Map<String, Entry> tensors = new LinkedHashMap<>();
      Map<String, String> metadata = new LinkedHashMap<>();
      String key;
      for (int i = 0; (key = string(index, TENSOR_NAME, i)) != null; i++) {
        tensors.put(key, new Entry(key, string(index, TENSOR_TYPE, i), numbers(index, i)));
      }
      for (int i = 0; (key = string(index, NOTE_KEY, i)) != null; i++) {
        metadata.put(key, string(index, NOTE_VALUE, i));
      }
      return new Index(Collections.unmodifiableMap(tensors), Collections.unmodifiableMap(metadata));
    } finally {
      freeIndex(index);
    }
  }

  private static String string(long index, int which, int number) {
    byte[] utf8 = text(index, which, number);
    return utf8 == null ? null : new String(utf8, UTF_8);
  }

  private static native long openIndex(long file, boolean isNpy) throws SystemFailure;

  private static native void freeIndex(long index);

  private static native byte[] text(long index, int which, int number);

  private static native long[] numbers(long index, int number);

  /** Fills a region of one row, with the tensor's bits or as gw_tensor_read_values does. */
  public static void read(long stream, Region to, FileRef file, Entry tensor, boolean asBits)
      throws IOException {
    byte[] name = tensor.name.getBytes(UTF_8);
    try {
      Cleanup.withRoom(
          () -> {
            read(
                stream,
                to.buffer(),
                to.offset(),
                to.rowBytes(),
                file.id(),
                name,
                tensor.numbers,
                asBits);
            return 0;
          });
    } catch (SystemFailure e) {
      throw e.about(file.toString());
    }
  }

  private static native void read(
      long stream,
      long buffer,
      long offset,
      long bytes,
      long file,
      byte[] name,
      long[] tensor,
      boolean asBits)
      throws SystemFailure;

  /** Writes a region of one row. */
  public static void writeNpy(long stream, Path file, Region from, int dtype, long[] shape)
      throws IOException {
    Objects.requireNonNull(shape, "the shape");
    byte[] path = PathBytes.of(file);
    NATIVES.bind();
    try {
      writeNpy(stream, path, from.buffer(), from.offset(), from.rowBytes(), dtype, shape);
    } catch (SystemFailure e) {
      throw e.about(new String(path, UTF_8));
    }
  }

  private static native void writeNpy(
      long stream, byte[] path, long buffer, long offset, long bytes, int dtype, long[] shape)
      throws SystemFailure;
}
