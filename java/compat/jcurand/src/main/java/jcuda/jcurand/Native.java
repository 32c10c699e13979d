package jcuda.jcurand;

import dev.gangway.raw.NativeLibrary;

/** The calls of src/cuda_api/random. Results go to the start of {@code out}, only on success. */
final class Native {
  // The values of gw_random_setting.
  static final int SEED = 0;
  static final int OFFSET = 1;
  static final int ORDERING = 2;
  static final int DIMENSIONS = 3;
  static final int STREAM = 4;

  // The values of gw_random_kind.
  static final int BITS = 0;
  static final int BITS_64 = 1;
  static final int UNIFORM = 2;
  static final int UNIFORM_DOUBLE = 3;
  static final int NORMAL = 4;
  static final int NORMAL_DOUBLE = 5;
  static final int LOG_NORMAL = 6;
  static final int LOG_NORMAL_DOUBLE = 7;
  static final int POISSON = 8;

  private static final NativeLibrary.Binding NATIVES =
      NativeLibrary.binding(Native.class, "cu_random");

  private Native() {}

  /** Comes before any of the others. */
  static void bind() {
    dev.gangway.jcuda.Native.bind();
    NATIVES.bind();
  }

  /** The same, and tells the library of -Dgangway.device. */
  static void prepare() {
    bind();
    dev.gangway.jcuda.Native.prepare();
  }

  /** With no context, it makes a host generator. */
  static native int create(long context, int type, long[] out);

  static native int destroy(long generator);

  static native int set(long generator, int setting, long value);

  static native int generateSeeds(long generator);

  static native int generate(
      long generator,
      int kind,
      long count,
      double mean,
      double deviation,
      Object host,
      int layout,
      long base,
      long offset);

  static native int createPoisson(long context, double lambda, long[] idAndAddress);

  static native int destroyDistribution(long id);

  static native int property(int property, int[] out);

  static native int directionVectors(boolean areLong, int set, byte[][] out);

  static native int scrambleConstants(boolean areLong, byte[][] out);
}
