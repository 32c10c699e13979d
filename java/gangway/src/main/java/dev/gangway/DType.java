package dev.gangway;

import dev.gangway.raw.ElementType;
import java.util.Arrays;
import java.util.Locale;

/**
 * What the elements of a {@link Tensor} stand for, by NumPy's names. An unsigned number is read
 * into a Java type that holds its value, and an 8-bit float as its bits. A complex number is two
 * elements of the array: its real part, then its imaginary part.
 */
public enum DType {
  // In the order of gw_dtype.
  BOOL(boolean[].class),
  INT8(byte[].class),
  UINT8(short[].class),
  INT16(short[].class),
  UINT16(char[].class),
  INT32(int[].class),
  UINT32(long[].class),
  INT64(long[].class),
  UINT64(long[].class),
  FLOAT16(short[].class),
  BFLOAT16(short[].class),
  FLOAT32(float[].class),
  FLOAT64(double[].class),
  COMPLEX64(float[].class),
  COMPLEX128(double[].class),
  FLOAT8_E4M3(byte[].class),
  FLOAT8_E5M2(byte[].class);

  private final Class<?> arrayType;

  DType(Class<?> arrayType) {
    this.arrayType = arrayType;
  }

  /** Returns the type of the array that holds such elements, such as {@code float[].class}. */
  public Class<?> arrayType() {
    return arrayType;
  }

  /** Returns the type whose array holds this one's bits as a file does. */
  DType asBits() {
    return switch (this) {
      case UINT8, FLOAT8_E4M3, FLOAT8_E5M2 -> INT8;
      case UINT32 -> INT32;
      case UINT64 -> INT64;
      default -> this;
    };
  }

  /** The plain meaning of an array's elements is the first that fits. */
  static DType of(View<?> view) {
    return Arrays.stream(values())
        .map(DType::asBits)
        .filter(type -> type.arrayType == view.arrayType() && type.format() == view.format())
        .findFirst()
        .orElseThrow();
  }

  @SuppressWarnings("EnumOrdinal") // the order is that of the C enum
  int code() {
    return ordinal();
  }

  Half format() {
    return this == FLOAT16 ? Half.FP16 : this == BFLOAT16 ? Half.BF16 : null;
  }

  /** The size in a file of one element of the array. */
  int partSize() {
    return ElementType.ofArray(asBits().arrayType).size();
  }

  int parts() {
    return this == COMPLEX64 || this == COMPLEX128 ? 2 : 1;
  }

  /** Returns the name in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
