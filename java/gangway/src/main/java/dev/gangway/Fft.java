package dev.gangway;

import static java.util.Objects.requireNonNull;

import dev.gangway.raw.Cleanup;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.Monitoring;
import dev.gangway.raw.NativeLibrary;
import java.lang.reflect.Array;

/**
 * Fourier transforms of floats or doubles on one device, through cuFFT or pocketfft. It is
 * immutable and needs no closing; plans are cached for you.
 *
 * <pre>{@code
 * device.fft().forward(data);                       // one complex signal, in place
 *
 * Fft images = device.fft().real().shape(480, 640).batch(16);
 * images.forward(pixels, spectra);                  // 16 x 480 x 321 complex numbers
 * images.inverse(spectra, pixels);                  // 480 * 640 times the pixels
 * }</pre>
 *
 * <p>A complex number is two elements, the real part first. No transform is scaled, so a forward
 * one and then an inverse one multiply the data by the product of the lengths.
 *
 * <p>A transform of device arrays is queued on a stream by the {@linkplain DeviceStream usual
 * rule}, and can be {@linkplain Allocator#record recorded}. One of Java arrays waits. Each returns
 * the array that it wrote. An input that is not the output is left as it is, and a refused call
 * changes nothing.
 */
public final class Fft {
  private static final int MOST_DIMENSIONS = 3;
  private static final NativeLibrary.Binding NATIVES = NativeLibrary.binding(Fft.class, "fft");

  private final Device device;
  private final boolean isReal;

  /** Empty if the length comes from the signal's array. */
  private final long[] lengths;

  private final long batch;
  private final FftLayout signals;
  private final FftLayout spectra;

  Fft(Device device) {
    this(device, false, new long[0], 1, FftLayout.PACKED, FftLayout.PACKED);
    NATIVES.bind();
  }

  private Fft(
      Device device,
      boolean isReal,
      long[] lengths,
      long batch,
      FftLayout signals,
      FftLayout spectra) {
    this.device = device;
    this.isReal = isReal;
    this.lengths = lengths;
    this.batch = batch;
    this.signals = signals;
    this.spectra = spectra;
  }

  /**
   * Returns one for real signals. If their last length is n, that of their spectra is {@code n / 2
   * + 1} complex numbers. In place, each row of a signal is padded to that size.
   */
  public Fft real() {
    return new Fft(device, true, lengths, batch, signals, spectra);
  }

  /**
   * Returns one for signals of one to three dimensions, of which the last varies fastest. Without a
   * shape, a signal has one dimension, and the batch fills the signals' array.
   */
  public Fft shape(long... signalLengths) {
    return new Fft(device, isReal, checkedLengths(signalLengths), batch, signals, spectra);
  }

  /** Returns one that transforms this many signals in each call. */
  public Fft batch(long count) {
    if (count < 0) {
      throw new IllegalArgumentException("a batch cannot have " + count + " signals");
    }
    return new Fft(device, isReal, lengths, count, signals, spectra);
  }

  /** Returns one for signals and spectra that are not packed. It needs a {@link #shape} too. */
  public Fft layouts(FftLayout ofSignals, FftLayout ofSpectra) {
    requireNonNull(ofSignals, "the signals' layout");
    requireNonNull(ofSpectra, "the spectra's layout");
    return new Fft(device, isReal, lengths, batch, ofSignals, ofSpectra);
  }

  /** Turns signals into their spectra, in place. */
  public float[] forward(float[] data) {
    return forward(data, data);
  }

  /** Writes the spectra that belong to the signals. */
  public float[] forward(float[] signal, float[] spectrum) {
    return onHeap(false, signal, spectrum);
  }

  /** Turns signals into their spectra, in place. */
  public double[] forward(double[] data) {
    return forward(data, data);
  }

  /** Writes the spectra that belong to the signals. */
  public double[] forward(double[] signal, double[] spectrum) {
    return onHeap(false, signal, spectrum);
  }

  /** Turns signals into their spectra, in place. */
  public <T> DeviceArray<T> forward(DeviceArray<T> data) {
    return forward(data, data);
  }

  /** Writes the spectra that belong to the signals. */
  public <T> DeviceArray<T> forward(DeviceArray<T> signal, DeviceArray<T> spectrum) {
    return onDevice(false, signal, spectrum);
  }

  /** Turns spectra into their signals, in place. */
  public float[] inverse(float[] data) {
    return inverse(data, data);
  }

  /** Writes the signals that belong to the spectra. */
  public float[] inverse(float[] spectrum, float[] signal) {
    return onHeap(true, spectrum, signal);
  }

  /** Turns spectra into their signals, in place. */
  public double[] inverse(double[] data) {
    return inverse(data, data);
  }

  /** Writes the signals that belong to the spectra. */
  public double[] inverse(double[] spectrum, double[] signal) {
    return onHeap(true, spectrum, signal);
  }

  /** Turns spectra into their signals, in place. */
  public <T> DeviceArray<T> inverse(DeviceArray<T> data) {
    return inverse(data, data);
  }

  /** Writes the signals that belong to the spectra. */
  public <T> DeviceArray<T> inverse(DeviceArray<T> spectrum, DeviceArray<T> signal) {
    return onDevice(true, spectrum, signal);
  }

  private <T> T onHeap(boolean isInverse, T input, T output) {
    ElementType type = ElementType.of(requireNonNull(input, "the input"));
    requireNonNull(output, "the output");
    long[] words =
        words(isInverse, type, Array.getLength(isInverse ? output : input), input == output);
    Monitoring.poll();
    long stream = new StreamChoice(device).streamForUpload().handle.id;
    Cleanup.withRoom(
        () -> {
          onHeap(stream, words, input, output);
          return 0;
        });
    return output;
  }

  private static native void onHeap(long stream, long[] words, Object input, Object output);

  private <T> DeviceArray<T> onDevice(
      boolean isInverse, DeviceArray<T> input, DeviceArray<T> output) {
    View<T> from = requireNonNull(input, "the input").view();
    View<T> to = requireNonNull(output, "the output").view();
    from.requireType(to.type());
    boolean isInPlace = from.buffer() == to.buffer() && from.offset() == to.offset();
    long[] words = words(isInverse, from.type(), (isInverse ? output : input).length(), isInPlace);
    Monitoring.poll();
    long stream = new StreamChoice(device).writes(to).reads(from).stream().handle.id;
    Cleanup.withRoom(
        () -> {
          onDevice(
              stream,
              words,
              from.buffer().id,
              from.offset(),
              from.bytes(),
              to.buffer().id,
              to.offset(),
              to.bytes());
          return 0;
        });
    from.keepAlive();
    to.keepAlive();
    return output;
  }

  private static native void onDevice(
      long stream,
      long[] words,
      long from,
      long fromOffset,
      long fromBytes,
      long to,
      long toOffset,
      long toBytes);

  /** Returns the members of a gw_transform. */
  private long[] words(boolean isInverse, ElementType type, long signalReals, boolean isInPlace) {
    if (type != ElementType.FLOAT && type != ElementType.DOUBLE) {
      throw new IllegalArgumentException("a transform takes floats or doubles, not " + type + "s");
    }
    long[] shape = lengths.length > 0 ? lengths : new long[] {lengthIn(signalReals, isInPlace)};
    long[] words = new long[17];
    words[0] = (isReal ? 2L : 0) + (isInverse ? 1 : 0);
    words[1] = type.keyType();
    words[2] = shape.length;
    System.arraycopy(shape, 0, words, 3, shape.length);
    words[6] = batch;
    (isInverse ? spectra : signals).writeTo(words, 7, shape.length);
    (isInverse ? signals : spectra).writeTo(words, 12, shape.length);
    return words;
  }

  private long lengthIn(long signalReals, boolean isInPlace) {
    if (signals != FftLayout.PACKED || (isReal && isInPlace)) {
      throw new IllegalArgumentException(
          "the length of a signal with gaps or padding is not known. Give it with shape()");
    }
    if (batch == 0) {
      return 1;
    }
    long width = isReal ? 1 : 2;
    long length = signalReals / width / batch;
    if (length == 0 || length * width * batch != signalReals) {
      String kind = isReal ? " real" : " complex";
      throw new IllegalArgumentException(
          "an array of " + signalReals + " does not divide into " + batch + kind + " signals");
    }
    return length;
  }

  static long[] checkedLengths(long[] given) {
    long[] own = requireNonNull(given, "the lengths").clone();
    if (own.length == 0 || own.length > MOST_DIMENSIONS) {
      throw new IllegalArgumentException("a transform has 1 to 3 dimensions, not " + own.length);
    }
    for (long length : own) {
      requirePositive(length, "length");
    }
    return own;
  }

  static long requirePositive(long value, String name) {
    if (value <= 0) {
      throw new IllegalArgumentException("a " + name + " must be positive, not " + value);
    }
    return value;
  }
}
