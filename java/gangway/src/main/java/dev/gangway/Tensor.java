package dev.gangway;

import dev.gangway.raw.TensorFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * An array on a device with a shape and a {@link DType}, as a tensor file gives it. The last axis
 * varies fastest. See {@link Allocator#readNpy} and {@link Allocator#openSafetensors}.
 */
public final class Tensor implements AutoCloseable {
  private final DeviceArray<?> given;
  private final DeviceArray<?> array;
  private final DType dtype;
  private final long[] shape;

  /** The array's own type would misread the elements, as a byte takes a uint8 of 255 for -1. */
  private final boolean holdsBits;

  Tensor(DeviceArray<?> given, DType dtype, long[] shape, boolean asBits) {
    boolean isFloat8 = dtype == DType.FLOAT8_E4M3 || dtype == DType.FLOAT8_E5M2;
    this.holdsBits = isFloat8 || (asBits && dtype != dtype.asBits());
    this.given = given;
    this.array = dtype.format() == null ? given : given.as(dtype.format());
    this.dtype = dtype;
    this.shape = shape;
  }

  /**
   * Gives an array a type and a shape, for {@link #writeNpy}. It copies nothing. With no extents,
   * the tensor is a single number. For uint8 and uint32, the array may also be bytes or ints that
   * hold the bits.
   *
   * @throws IllegalArgumentException if the array is not of that type's kind, or not of that size
   */
  public static Tensor of(DeviceArray<?> array, DType dtype, long... shape) {
    Half format = array.view().format();
    boolean fits =
        array.arrayType() == dtype.arrayType() || array.arrayType() == dtype.asBits().arrayType();
    if (!fits || (format != null && format != dtype.format())) {
      throw new IllegalArgumentException(
          "the array holds " + array.view().elementName() + ", which cannot stand for " + dtype);
    }
    long[] extents = shape.clone();
    double length = Arrays.stream(extents).asDoubleStream().reduce(dtype.parts(), (a, b) -> a * b);
    if (length != (double) array.length() || Arrays.stream(extents).anyMatch(n -> n < 0)) {
      throw new IllegalArgumentException(
          array.length() + " elements make no " + dtype + " tensor of " + Arrays.toString(extents));
    }
    return new Tensor(array, dtype, extents, array.arrayType() != dtype.arrayType());
  }

  /** Returns what its elements stand for. */
  public DType dtype() {
    return dtype;
  }

  /** Returns its extents. A single number has none. */
  public long[] shape() {
    return shape.clone();
  }

  /**
   * Returns its elements, for a call that takes any type.
   *
   * @throws IllegalStateException if it holds only their bits, which such a call would take for
   *     signed integers
   */
  public DeviceArray<?> array() {
    if (holdsBits) {
      String type = array.arrayType().getSimpleName();
      throw new IllegalStateException(
          "no operation takes "
              + dtype
              + " in a "
              + type
              + "; array("
              + type
              + ".class) gives the bits");
    }
    return array;
  }

  /**
   * Returns its elements. An array of halves knows their format.
   *
   * @param arrayType its dtype's {@link DType#arrayType}, or the type that holds the bits
   */
  @SuppressWarnings("unchecked") // checked against the array's own class
  public <T> DeviceArray<T> array(Class<T> arrayType) {
    if (arrayType != array.arrayType()) {
      throw new IllegalArgumentException(
          "the tensor holds "
              + dtype
              + " in a "
              + array.arrayType().getSimpleName()
              + ", not a "
              + arrayType.getSimpleName()
              + "; ArrayOps.convert changes the type, and readBits keeps the file's width");
    }
    return (DeviceArray<T>) array;
  }

  /** Views a real tensor of two axes as a matrix. */
  public <T> Matrix<T> matrix(Class<T> arrayType) {
    if (shape.length != 2 || dtype.parts() != 1) {
      throw new IllegalArgumentException("a matrix is real and has two axes, but this is " + this);
    }
    return Matrix.rowMajor(array(arrayType), shape[0], shape[1]);
  }

  /**
   * As {@link DeviceArray#writeNpy}, with this type and shape.
   *
   * @throws IllegalArgumentException if the shorts of a uint8 or the longs of a uint32 do not fit
   */
  public void writeNpy(Path file) throws IOException {
    Class<?> stored = dtype.asBits().arrayType();
    if (array.arrayType() == stored) {
      write(file, array.view());
      return;
    }
    requireRange((1L << (8 * dtype.partSize())) - 1);
    try (DeviceArray<?> narrow = ArrayOps.convert(array, stored, array.device())) {
      write(file, narrow.view().on(array.stream()));
    }
  }

  private void requireRange(long greatest) {
    if (array.length() > 0
        && (ArrayOps.min(array).longValue() < 0 || ArrayOps.max(array).longValue() > greatest)) {
      throw new IllegalArgumentException(
          "the array has values outside 0 to "
              + greatest
              + ", so it cannot be written as "
              + dtype);
    }
  }

  private void write(Path file, View<?> view) throws IOException {
    TensorFiles.writeNpy(view.transferStream(false), file, view.region(), dtype.code(), shape);
    view.keepAlive();
  }

  /** Closes its array. */
  @Override
  public void close() {
    given.close();
  }

  /** Returns its type and shape, such as {@code float32[1000, 768]}. */
  @Override
  public String toString() {
    return dtype + Arrays.toString(shape);
  }
}
