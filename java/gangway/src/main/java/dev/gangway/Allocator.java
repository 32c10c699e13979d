package dev.gangway;

import dev.gangway.raw.Devices;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.FileRef;
import dev.gangway.raw.Memory;
import dev.gangway.raw.Owned;
import dev.gangway.raw.Programs;
import dev.gangway.raw.Streams;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Creates things on a device: the {@link Device} itself, or a {@link Scope} that closes them all at
 * once. Close what you create. What you drop is freed after the collector has found it.
 */
public abstract sealed class Allocator permits Device, Scope {
  final Handle scope;

  Allocator(Handle scope) {
    this.scope = scope;
  }

  /** Returns the device that all this creates is on. */
  public abstract Device device();

  /**
   * Returns an array of zeros.
   *
   * @param arrayType such as {@code float[].class}
   * @param length in elements
   * @throws OutOfDeviceMemoryException if it does not fit
   */
  public final <T> DeviceArray<T> allocate(Class<T> arrayType, long length) {
    return new DeviceArray<>(newStorage(arrayType, length, Memory.ZEROED));
  }

  /** Returns zeros that know their {@linkplain DeviceArray#format format}. */
  public final DeviceArray<short[]> allocate(Half format, long length) {
    return new DeviceArray<>(newHalves(format, length, Memory.ZEROED));
  }

  /**
   * Like {@link #allocate}, but quicker: the array may hold anything, such as a closed one's data.
   */
  public final <T> DeviceArray<T> allocateUninitialized(Class<T> arrayType, long length) {
    return new DeviceArray<>(newStorage(arrayType, length, 0));
  }

  /** The same for 16-bit floats. */
  public final DeviceArray<short[]> allocateUninitialized(Half format, long length) {
    return new DeviceArray<>(newHalves(format, length, 0));
  }

  /** Returns an array of zeros in page-locked host memory. */
  public final <T> PinnedArray<T> allocatePinned(Class<T> arrayType, long length) {
    return new PinnedArray<>(newStorage(arrayType, length, Memory.ZEROED | Memory.PINNED));
  }

  /** The same for 16-bit floats. */
  public final PinnedArray<short[]> allocatePinned(Half format, long length) {
    return new PinnedArray<>(newHalves(format, length, Memory.ZEROED | Memory.PINNED));
  }

  private View<short[]> newHalves(Half format, long length, int flags) {
    Objects.requireNonNull(format, "the format");
    return newStorage(short[].class, length, flags).as(format);
  }

  private <T> View<T> newStorage(Class<T> arrayType, long length, int flags) {
    long bytes = ElementType.ofArray(arrayType).bytes(length);
    return newView(arrayType, length, () -> Memory.allocateOrCollect(scope.id, bytes, flags));
  }

  /** Takes charge of a buffer of this scope. */
  final <T> View<T> newView(
      Class<T> arrayType, long length, Owned.Opener<RuntimeException> buffer) {
    ElementType type = ElementType.ofArray(arrayType);
    Handle handle = new Handle(this, buffer, Memory::close);
    if (handle.origin != null) {
      handle.origin.noteArray(type + "[" + length + "] on " + device().name());
    }
    return new View<>(handle, device(), null, arrayType, type, null, 0, length);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<boolean[]> upload(boolean[] values) {
    return uploadArray(boolean[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<byte[]> upload(byte[] values) {
    return uploadArray(byte[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<char[]> upload(char[] values) {
    return uploadArray(char[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<short[]> upload(short[] values) {
    return uploadArray(short[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<int[]> upload(int[] values) {
    return uploadArray(int[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<long[]> upload(long[] values) {
    return uploadArray(long[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<float[]> upload(float[] values) {
    return uploadArray(float[].class, values);
  }

  /** Returns a copy on the device. The source may be changed as soon as this returns. */
  public final DeviceArray<double[]> upload(double[] values) {
    return uploadArray(double[].class, values);
  }

  /** Returns 16-bit floats with the given bits. */
  public final DeviceArray<short[]> upload(Half format, short[] bits) {
    Objects.requireNonNull(format, "the format");
    return new DeviceArray<>(upload(bits).view().as(format));
  }

  /** Returns the 16-bit floats that are nearest to the values. */
  public final DeviceArray<short[]> upload(Half format, float[] values) {
    return upload(format, format.encode(values));
  }

  /** Returns the rows of a rectangular {@code x[][]} one after another, moved as one transfer. */
  public final <T> DeviceArray<T> upload(T[] rows) {
    @SuppressWarnings("unchecked") // a T[] holds Ts
    Class<T> arrayType = (Class<T>) rows.getClass().getComponentType();
    long length = (long) rows.length * DeviceRows.commonLength(rows);
    return filled(arrayType, length, array -> array.copyFrom(rows));
  }

  /**
   * Returns a copy of a buffer's remaining elements, as in {@link DeviceArray#copyFrom(Buffer)}.
   */
  public final <T> DeviceArray<T> upload(Class<T> arrayType, Buffer values) {
    Buffer typed = Buffers.viewAs(ElementType.ofArray(arrayType), values);
    return filled(arrayType, typed.remaining(), array -> array.copyFrom(typed));
  }

  private <T> DeviceArray<T> uploadArray(Class<T> arrayType, T values) {
    return filled(arrayType, ElementType.lengthOf(values), array -> array.copyFrom(values));
  }

  interface Filler<T, X extends Exception> {
    void fill(DeviceArray<T> array) throws X;
  }

  final <T, X extends Exception> DeviceArray<T> filled(
      Class<T> arrayType, long length, Filler<T, X> filler) throws X {
    DeviceArray<T> array = allocateUninitialized(arrayType, length);
    try {
      filler.fill(array);
      // Every stream must see a new array's values, and only the default one is ordered with all.
      DeviceStream used = new StreamChoice(device()).streamForUpload();
      if (used != device().defaultStream()) {
        used.synchronize();
      }
    } catch (Exception | Error e) {
      array.close();
      throw e;
    }
    return new DeviceArray<>(array.view()); // the caller has not used it yet; see DeviceArray.on
  }

  /**
   * Compiles CUDA C, or finds it in the disk cache.
   *
   * @throws CompileException with the compiler's log
   */
  public final Program compile(String source) {
    return compile(source, CompileOptions.NONE);
  }

  /** The same, with macros, headers, template instances or other options. */
  public final Program compile(String source, CompileOptions options) {
    return new Program(this, () -> Programs.compile(scope.id, source, options.raw()));
  }

  /**
   * Loads PTX, a cubin or a fatbin.
   *
   * @throws CompileException if the code is not valid, or this GPU refuses it
   * @throws UnavailableException on the CPU, if the code holds no PTX
   */
  public final Program load(byte[] code) {
    return new Program(this, () -> Programs.load(scope.id, code));
  }

  /** The same for PTX as text. */
  public final Program loadPtx(String ptx) {
    return load(ptx.getBytes(StandardCharsets.UTF_8));
  }

  /**
   * Loads a file of CUDA C, PTX, cubin or fatbin. Where such code is missing or this device cannot
   * run it, the {@code .cu} file beside it is compiled. Includes are looked for beside the file.
   */
  public final Program load(Path file) throws IOException {
    return load(file, CompileOptions.NONE);
  }

  /** The same, with options for the source. */
  public final Program load(Path file, CompileOptions options) throws IOException {
    return new Program(this, () -> Programs.openFile(scope.id, file, options.raw()));
  }

  /** As {@link #load(Path)}, for a resource that {@link Class#getResource} would find. */
  public final Program loadResource(Class<?> anchor, String name) throws IOException {
    return loadResource(anchor, name, CompileOptions.NONE);
  }

  /** The same, with options for the source. */
  public final Program loadResource(Class<?> anchor, String name, CompileOptions options)
      throws IOException {
    String folder = anchor.getPackageName().replace('.', '/') + "/";
    String rooted = name.startsWith("/") ? name : folder + name;
    String path = rooted.startsWith("/") ? rooted.substring(1) : rooted;
    return new Program(
        this,
        () ->
            Programs.openResource(
                scope.id, path, found -> anchor.getResourceAsStream("/" + found), options.raw()));
  }

  /**
   * Notes, but does not run, the launches, fills, device copies, sorts, array operations, BLAS
   * calls and replays that {@code work} makes. It runs as in {@link DeviceStream#run}, on the
   * stream that it is given, so a call that names another stream is not noted.
   *
   * <p>Allocations and uploads happen at once. A call that would wait for a result, such as a
   * download, is refused.
   *
   * @throws IllegalArgumentException if no call was noted
   */
  public final Recording record(Consumer<DeviceStream> work) {
    return new Recording(this, work);
  }

  /** Returns a stream whose work may overlap that of other streams made here. */
  public final DeviceStream newStream() {
    return new DeviceStream(
        device(), new Handle(this, () -> Streams.create(scope.id, false), Streams::close));
  }

  /** Returns an event that has not been recorded. */
  public final DeviceEvent newEvent() {
    return new DeviceEvent(
        new Handle(this, () -> Streams.createEvent(scope.id), Streams::closeEvent));
  }

  /** Opens a file that exists, for reading. */
  public final DeviceFile openForReading(Path file) throws IOException {
    return new DeviceFile(this, file, FileRef.READ);
  }

  /** Opens a file for writing and reading. It is created if need be, and never truncated. */
  public final DeviceFile openForWriting(Path file) throws IOException {
    return new DeviceFile(this, file, FileRef.READ | FileRef.WRITE);
  }

  /**
   * Reads a file that {@code numpy.save} wrote, in any byte order and layout.
   *
   * @throws java.io.EOFException if it is cut off
   * @throws IOException if it is damaged or holds no plain numbers; the message says which
   */
  public final Tensor readNpy(Path file) throws IOException {
    try (TensorFile tensors = new TensorFile(this, file, true)) {
      return tensors.read("");
    }
  }

  /** The same as {@link #readNpy}, but with the types of {@link TensorFile#readBits}. */
  public final Tensor readNpyBits(Path file) throws IOException {
    try (TensorFile tensors = new TensorFile(this, file, true)) {
      return tensors.readBits("");
    }
  }

  /** Opens a .safetensors file, and reads only its header. It fails as {@link #readNpy} does. */
  public final TensorFile openSafetensors(Path file) throws IOException {
    return new TensorFile(this, file, false);
  }

  /** Returns a scope inside this one. */
  public final Scope newScope() {
    return new Scope(
        device(), new Handle(this, () -> Devices.createScope(scope.id), Devices::closeScope));
  }
}
