package dev.gangway;

import dev.gangway.raw.TensorFiles;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;

/**
 * An open .safetensors file, which threads may share. The tensors that it reads belong to the
 * device or scope that opened it, and outlive it.
 */
public final class TensorFile implements AutoCloseable {
  private static final DType[] DTYPES = DType.values();

  private final Allocator owner;
  private final DeviceFile file;
  private final TensorFiles.Index index;

  TensorFile(Allocator owner, Path path, boolean isNpy) throws IOException {
    this.owner = owner;
    this.file = owner.openForReading(path);
    try {
      this.index = TensorFiles.index(file.reference(), isNpy);
    } catch (IOException | RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  /** Returns the tensors' names, in the order of their data. */
  public Set<String> names() {
    return index.tensors().keySet();
  }

  /** Returns the texts that the file's writer added. */
  public Map<String, String> metadata() {
    return index.metadata();
  }

  /**
   * Returns a tensor's extents without reading it.
   *
   * @throws NoSuchElementException if no tensor has this name
   */
  public long[] shape(String name) {
    return entry(name).shape();
  }

  /**
   * Returns a tensor's type without reading it.
   *
   * @throws IOException if the type is none that can be read
   */
  public DType dtype(String name) throws IOException {
    TensorFiles.Entry entry = entry(name);
    if (entry.dtype() >= DTYPES.length) {
      throw new FileSystemException(
          toString(), null, "'" + name + "' has the unknown type " + entry.typeName());
    }
    return DTYPES[entry.dtype()];
  }

  /**
   * Reads a tensor into a new array of its dtype's {@link DType#arrayType}.
   *
   * @throws IOException also if a uint64 is too large for a long
   */
  public Tensor read(String name) throws IOException {
    return read(name, false);
  }

  /**
   * Reads a tensor of uint8, uint32, uint64 or 8-bit floats into bytes, ints or longs with the same
   * bits, which suits packed weights and hashes. {@link Tensor#array(Class)} gives those. Any other
   * is read as usual.
   */
  public Tensor readBits(String name) throws IOException {
    return read(name, true);
  }

  private Tensor read(String name, boolean asBits) throws IOException {
    TensorFiles.Entry entry = entry(name);
    DType dtype = dtype(name);
    DeviceArray<?> array =
        owner.filled(
            (asBits ? dtype.asBits() : dtype).arrayType(),
            entry.bytes() / dtype.partSize(),
            to -> {
              View<?> view = to.view();
              TensorFiles.read(
                  view.transferStream(true), view.region(), file.reference(), entry, asBits);
              view.keepAlive();
              file.keptAlive(entry);
            });
    return new Tensor(array, dtype, entry.shape(), asBits);
  }

  /** Reads every tensor, or after a failure keeps none. */
  public Map<String, Tensor> readAll() throws IOException {
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    try {
      for (String name : names()) {
        tensors.put(name, read(name));
      }
    } catch (IOException | RuntimeException | Error e) {
      tensors.values().forEach(Tensor::close);
      throw e;
    }
    return tensors;
  }

  private TensorFiles.Entry entry(String name) {
    TensorFiles.Entry entry = index.tensors().get(Objects.requireNonNull(name, "the name"));
    if (entry == null) {
      throw new NoSuchElementException(this + " has no tensor named '" + name + "'");
    }
    return entry;
  }

  /** Closes the file. Closing again does nothing. */
  @Override
  public void close() {
    file.close();
  }

  /** Returns the path. */
  @Override
  public String toString() {
    return file.toString();
  }
}
