package dev.gangway;

import static dev.gangway.testing.arguments.Fixture.closed;
import static dev.gangway.testing.arguments.Fixture.newFile;

import dev.gangway.raw.Devices;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.Programs;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.Checks;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.Primitives;
import dev.gangway.testing.arguments.JarSweep;
import dev.gangway.testing.arguments.Samples;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
@SuppressWarnings("rawtypes") // the samples of a generic class are of several kinds
final class ArgumentSweepTest extends JarSweep {
  private Device device;
  private Scope scope;

  interface Kernels {
    void touch(Grid grid, int n);
  }

  ArgumentSweepTest() {
    super(Device.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  @Override
  protected void setUp() {
    device.synchronize();
    device.setMemoryLimit(64 << 20);
    Device.of("cpu").setMemoryLimit(64 << 20);
    int ordinal = Devices.best();
    fixture.restore(
        3, i -> Programs.setting(ordinal, i), (i, v) -> Programs.setSetting(ordinal, i, v));
    fixture.gauge("leaks device memory", () -> device.memory().liveBytes());
    scope = fixture.own(device.newScope());
  }

  @Override
  protected void describe() throws ReflectiveOperationException {
    device = Device.best();
    promises(IllegalStateException.class);
    promises(GangwayException.class);
    promises(ArithmeticException.class);
    promises(IOException.class);
    promises(ReadOnlyBufferException.class);
    leaveOut("ElementType.newArray.*length=\\d{10}"); // takes as much of the heap
    mayFailHalfway(
        ".*a missing file.*position=\\d{15}"); // a write creates it, then may find no room
    mayFailHalfway("ArrayOps.*groupKeys=\\w+.2"); // too short, so given the first groups
    takeLong("(Allocator|Programs)\\.(compile|load|open(File|Resource))");
    if (Checks.isDriverDouble(device.info().model())) {
      leaveOut("Parallel\\.(sum|sumLong|reduce|reduceLong)\\("); // each takes seconds to compile
      acceptNothing("Blas\\.multiply"); // its cuBLAS has few routines
    }
    closeNothing(
        "(Blas|Solvers|Factor|Fft|FftLayout|Matrix|Grid|Size|Region|MemoryUsage|DeviceInfo|Kernels)\\.(?!.*Recording)");
    samples(int.class, ".*:(from|fromIndex)").valid(0);
    samples(long.class, ".*:(from|row|column|index)").valid(0L);
    samples(long.class, ".*\\.topK:k").valid(1L);
    samples(int.class, ".*\\.topK:k").valid(1);
    describeOwners();
    describeArrays();
    describeTables();
    describeHostMemory();
    describeMatrices();
    describeTransforms();
    describePrograms();
    describeFiles();
    describeValues();
    describeLambdas();
    new RawSamples(this, fixture, device).describe();
    if (Runtime.version().feature() >= 22) {
      describeSegments(Class.forName("java.lang.foreign.MemorySegment"));
    }
  }

  /** For {@link RawSamples}. */
  <T> Samples<T> at(String places, Class<T> type) {
    return samples(type, places);
  }

  private void describeOwners() {
    samples(Scope.class)
        .valid("a scope", () -> scope)
        .odd("closed", () -> closed(scope.newScope()));
    samples(Device.class).valid(device);
    samples(String.class, "Devices?.of:name").valid("cpu").odd("cuda:-1", "cuda:99999999999");
    samples(DeviceStream.class)
        .valid("a stream", () -> scope.newStream())
        .valid("the default stream", device::defaultStream)
        .odd("closed", () -> closed(scope.newStream()))
        .odd("of a finished recording", this::recordedStream)
        .odd("of the CPU", () -> onCpu().newStream());
    samples(DeviceEvent.class)
        .valid("recorded", () -> recorded(scope))
        .odd("never recorded", () -> scope.newEvent())
        .odd("closed", () -> closed(scope.newEvent()))
        .odd("of the CPU", () -> recorded(onCpu()));
    samples(Recording.class)
        .valid("a fill", () -> recordedFill(floats()))
        .odd("closed", () -> closed(recordedFill(floats())));
    samples(Consumer.class)
        .valid("a fill", () -> fillOf(floats()))
        .odd("no work", () -> stream -> {});
    samples(DeviceStream.Work.class).valid("a result", () -> () -> 1);
  }

  private Scope onCpu() {
    return fixture.own(Device.of("cpu").newScope());
  }

  private Recording recordedFill(DeviceArray<float[]> array) {
    return scope.record(fillOf(array));
  }

  private static Consumer<DeviceStream> fillOf(DeviceArray<float[]> array) {
    return stream -> array.fill(0);
  }

  private DeviceStream recordedStream() {
    DeviceStream[] escaped = new DeviceStream[1];
    Recording unused = scope.record(fillOf(floats()).andThen(stream -> escaped[0] = stream));
    return escaped[0];
  }

  private static DeviceEvent recorded(Scope owner) {
    DeviceEvent event = owner.newEvent();
    owner.device().defaultStream().record(event);
    return event;
  }

  private <A extends DeviceArray<?>> A watched(A array) {
    fixture.watch(array.toString(), array::toArray);
    return array;
  }

  private DeviceArray<float[]> floats() {
    return watched(scope.upload(new float[] {4, 3, 2, 1}));
  }

  private void describeArrays() {
    Samples<DeviceArray> arrays =
        samples(DeviceArray.class)
            .valid("float[4]", this::floats)
            .valid("int[4]", () -> watched(scope.upload(new int[] {1, 0, 1, 1})))
            .valid("float[2]", () -> floats().slice(1, 2))
            .valid("int[2]", () -> watched(scope.upload(new int[] {1, 0})))
            .odd("fp16[4]", () -> watched(scope.allocate(Half.FP16, 4)))
            .odd("empty", () -> scope.allocate(float[].class, 0))
            .odd("closed", () -> closed(scope.allocate(float[].class, 4)))
            .odd("a slice of a closed one", () -> closed(floats()).slice(0, 4))
            .odd("on a closed stream", () -> floats().on(closed(scope.newStream())))
            .odd("on another stream", () -> floats().on(scope.newStream()))
            .odd("of the CPU", () -> watched(onCpu().upload(new float[] {4, 3, 2, 1})));
    for (Class<?> type : Primitives.ALL_TYPES) {
      arrays.valid("zeros, " + type.getSimpleName(), () -> watched(scope.allocate(type, 4)));
    }
    samples(PinnedArray.class)
        .valid("pinned", () -> watched(scope.allocatePinned(float[].class, 4)))
        .valid("pinned shorts", () -> watched(scope.allocatePinned(short[].class, 4)))
        .odd("pinned and empty", () -> scope.allocatePinned(float[].class, 0))
        .odd("pinned and closed", () -> closed(scope.allocatePinned(float[].class, 4)));
    samples(DeviceRows.class)
        .valid("2 x 2", () -> floats().rows(2))
        .odd("no rows", () -> floats().rows(0, 2, 2))
        .odd("countless empty rows", () -> floats().rows(Long.MAX_VALUE, 0, 0))
        .odd("no rows of 2^40", () -> floats().rows(0, 1L << 40, 1L << 40))
        .odd("bytes", () -> scope.allocate(byte[].class, 4).rows(2))
        .odd("closed", () -> closed(floats()).rows(2))
        .odd("of the CPU", () -> onCpu().allocate(float[].class, 4).rows(2));
    samples(DeviceArray.class, "ArrayOps.sum:result").valid("float[1]", () -> floats().slice(0, 1));
    samples(ArrayOps.Groups.class).valid("groups", () -> new ArrayOps.Groups<>(floats(), floats()));
    samples(ArrayOps.Top.class).valid("the top", () -> new ArrayOps.Top<>(floats(), floats()));
    samples(Class.class).valid(float[].class).odd(void.class, String[].class, float[][].class);
  }

  private void describeTables() {
    leaveOut("(Host)?Tables.histogram.*bins=\\d{9,10}\\b"); // the heap has no room for the counts
    samples(double.class, ".*\\.histogram:low").valid(0.0);
    samples(DeviceArray.class, "Tables.histogram:counts")
        .valid("int[3]", () -> watched(scope.allocate(int[].class, 3)));
    samples(double[].class, ".*:probabilities").valid("{0.5}", () -> new double[] {0.5});
    samples(Aggregate.class)
        .valid("a sum", () -> Aggregate.sum(floats()))
        .odd("too short", () -> Aggregate.mean(floats().slice(0, 2)))
        .odd("of a closed array", () -> Aggregate.max(closed(floats())));
    samples(int.class, "Grouping.result:index").valid(0);
    samples(List.class, "Grouping.new:.*").valid("one array", () -> List.of(floats()));
    samples(Tables.Grouping.class)
        .valid("a grouping", () -> new Tables.Grouping<>(floats(), List.of(floats())));
    samples(Tables.Pairs.class).valid(new Tables.Pairs<>(0, 0));
    samples(HostTables.Summary.class).valid(new HostTables.Summary<>(0, new long[0], 0, 0, 0));
    samples(Class.class, "Tables.join:indexType").valid(int[].class);
  }

  private void describeHostMemory() {
    samples(Object.class)
        .valid("float[4]", () -> new float[] {4, 3, 2, 1})
        .odd("float[0]", () -> new float[0])
        .odd("float[1]", () -> new float[1])
        .odd("byte[4]", () -> new byte[] {4, 3, 2, 1})
        .odd("long[4]", () -> new long[] {4, 3, 2, 1})
        .odd("float[2][2]", () -> new float[2][2]);
    samples(Object[].class)
        .valid("float[2][2]", () -> new float[][] {{4, 3}, {2, 1}})
        .odd("float[0][]", () -> new float[0][])
        .odd("float[2][0]", () -> new float[2][0])
        .odd("ragged", () -> new float[][] {{4, 3}, {2}})
        .odd("a null row first", () -> new float[][] {null, {2, 1}})
        .odd("a null row last", () -> new float[][] {{4, 3}, null})
        .odd("byte[2][2]", () -> new byte[2][2])
        .odd("rows in an Object[]", () -> new Object[] {new float[2], new float[2]})
        .odd("String[2]", () -> new String[] {"a", "b"});
    samples(Buffer.class)
        .valid("4 floats", () -> FloatBuffer.allocate(4))
        .odd("no floats", () -> FloatBuffer.allocate(0))
        .odd("read-only", () -> FloatBuffer.allocate(4).asReadOnlyBuffer())
        .odd("text", () -> CharBuffer.wrap("text"));
    samples(ByteBuffer.class)
        .valid(
            "16 direct bytes", () -> ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()))
        .odd("read-only and direct", () -> ByteBuffer.allocateDirect(16).asReadOnlyBuffer())
        .odd("15 bytes", () -> ByteBuffer.allocate(15));
  }

  /** By reflection, since this class is compiled for JDK 17. */
  private <S> void describeSegments(Class<S> segment) throws ReflectiveOperationException {
    Class<?> arena = Class.forName("java.lang.foreign.Arena");
    var open = arena.getMethod("ofConfined");
    var allocate = arena.getMethod("allocate", long.class);
    var ofArray = segment.getMethod("ofArray", float[].class);
    var readOnly = segment.getMethod("asReadOnly");
    samples(segment)
        .valid("on the heap", () -> segment.cast(ofArray.invoke(null, new float[4])))
        .valid(
            "native",
            () -> segment.cast(allocate.invoke(fixture.own((AutoCloseable) open.invoke(null)), 16)))
        .odd("empty", () -> segment.cast(ofArray.invoke(null, new float[0])))
        .odd("NULL", () -> segment.cast(segment.getField("NULL").get(null)))
        .odd("read-only", () -> segment.cast(readOnly.invoke(ofArray.invoke(null, new float[4]))))
        .odd(
            "of a closed arena",
            () -> {
              try (AutoCloseable brief = (AutoCloseable) open.invoke(null)) {
                return segment.cast(allocate.invoke(brief, 16));
              }
            });
  }

  private void describeMatrices() {
    samples(Blas.class).valid("its BLAS", device::blas).odd("of the CPU", Device.of("cpu")::blas);
    samples(Matrix.class, "Blas\\.\\w+:[xy]")
        .valid("a vector", () -> Matrix.vector(floats().slice(0, 2)));
    samples(SingularMatrixException.class).valid(new SingularMatrixException("singular", 1));
    samples(NotPositiveDefiniteException.class).valid(new NotPositiveDefiniteException("not", 1));
    samples(Solvers.class).valid("its solvers", device::solvers);
    samples(Matrix.class, "Solvers\\.\\w+:a")
        .valid(
            "positive definite",
            () -> Matrix.rowMajor(scope.upload(new float[] {2, 1, 1, 2}), 2, 2));
    samples(Matrix.class, "Solvers\\.\\w+:values")
        .valid("a vector", () -> Matrix.vector(new float[2]));
    samples(DeviceArray.class, "Blas\\.\\w+:result|Factor\\..*")
        .valid("float[1]", () -> floats().slice(0, 1));
    samples(Factor.class)
        .valid("a number", () -> Factor.of(floats().slice(0, 1)))
        .odd("a double", () -> Factor.reciprocal(scope.allocate(double[].class, 1)))
        .odd("closed", () -> Factor.of(closed(scope.allocate(float[].class, 1))));
    samples(DeviceArray.class, "Blas.gemv:[xy]").valid("float[2]", () -> floats().slice(0, 2));
    samples(Matrix.class)
        .valid("2 x 2", () -> Matrix.rowMajor(floats(), 2, 2))
        .valid("shorts", () -> Matrix.rowMajor(scope.allocate(short[].class, 4), 2, 2))
        .odd("doubles", () -> Matrix.rowMajor(scope.allocate(double[].class, 4), 2, 2))
        .odd("on the heap", () -> Matrix.rowMajor(new float[4], 2, 2))
        .odd("an x[][] that lost a row to null", ArgumentSweepTest::withLostRow)
        .odd("0 x 0", () -> Matrix.rowMajor(floats(), 0, 0))
        .odd("0 x 2^62", () -> Matrix.rowMajor(floats(), 0, 1L << 62))
        .odd("2^62 x 0", () -> Matrix.rowMajor(floats(), 1L << 62, 0))
        .odd("an empty batch", () -> Matrix.rowMajor(floats(), 2, 2).batch(0))
        .odd("an endless batch", () -> Matrix.rowMajor(floats(), 2, 2).batch(Long.MAX_VALUE, 0))
        .odd("closed", () -> Matrix.rowMajor(closed(floats()), 2, 2))
        .odd("of the CPU", () -> Matrix.rowMajor(onCpu().allocate(float[].class, 4), 2, 2));
  }

  private void describeTransforms() {
    takeLong("Fft\\.(forward|inverse)"); // the first loads a library
    FftLayout far = FftLayout.strided(1L << 62, 1L << 62);
    samples(Fft.class)
        .valid("its FFT", device::fft)
        .odd("real", () -> device.fft().real().shape(2))
        .odd("2^64 numbers", () -> device.fft().shape(1L << 32, 1L << 32))
        .odd("an endless batch", () -> device.fft().shape(1).batch(Long.MAX_VALUE))
        .odd("an empty batch", () -> device.fft().batch(0))
        .odd("far apart", () -> device.fft().shape(2).layouts(far, far))
        .odd("of the CPU", Device.of("cpu")::fft);
    samples(FftLayout.class).valid(FftLayout.strided(1, 2)).odd(FftLayout.PACKED, far);
    samples(long[].class, "Fft.*").valid("{2}", () -> new long[] {2}).odd("{0}", () -> new long[1]);
  }

  private static Matrix<float[]> withLostRow() {
    float[][] rows = new float[2][2];
    Matrix<float[]> matrix = Matrix.ofRows(rows);
    rows[1] = null;
    return matrix;
  }

  private void describePrograms() {
    samples(String.class, ".*\\.compile:source").valid("a kernel", () -> RawSamples.SOURCE);
    samples(String.class, ".*\\.global:name").valid("table");
    samples(String.class, ".*\\.loadResource:name").valid("/dev/gangway/kernels/touch.cu");
    samples(Class.class, ".*\\.loadResource:anchor").valid(Kernels.class);
    samples(Class.class, "Program.bind:kernels").valid(Kernels.class).odd(Runnable.class);
    samples(Path.class, "(Allocator.load|Programs.openFile):.*")
        .valid("a source file", () -> Files.writeString(Path.of("touch.cu"), RawSamples.SOURCE));
    samples(String.class, ".*:ptx").valid("PTX", () -> RawSamples.PTX);
    samples(Program.class)
        .valid("a program", () -> scope.compile(RawSamples.SOURCE))
        .odd("closed", () -> closed(scope.compile(RawSamples.SOURCE)));
    samples(CompileOptions.class)
        .valid("no options", () -> CompileOptions.NONE)
        .odd("an option with a NUL", () -> CompileOptions.NONE.option("-D\0"))
        .odd("nameless parts", () -> CompileOptions.NONE.header("", "").instantiate("").option(""));
    samples(Grid.class)
        .valid(Grid.of(1, 1))
        .odd(Grid.of(0, 1), Grid.of(1, Integer.MAX_VALUE), Grid.of(1, Integer.MAX_VALUE, 1, 1))
        .odd("too much shared memory", () -> Grid.of(1, 1).withSharedBytes(Integer.MAX_VALUE));
    samples(Grid.Size.class).valid(new Grid.Size(1, 1, 1)).odd(new Grid.Size(0, 0, 0));
  }

  private void describeFiles() {
    samples(DeviceFile.class)
        .valid("open for writing", () -> scope.openForWriting(newFile(64)))
        .odd("open for reading", () -> scope.openForReading(newFile(64)))
        .odd("closed", () -> closed(scope.openForWriting(newFile(64))));
    samples(Path.class, "Allocator.readNpy(Bits)?:.*").valid("a .npy file", this::npyFile);
    samples(Path.class, "Allocator.openSafetensors:.*").valid("tensors", () -> safetensorsFile());
    samples(TensorFile.class)
        .valid("tensors", () -> scope.openSafetensors(safetensorsFile()))
        .odd("closed", () -> closed(scope.openSafetensors(safetensorsFile())));
    samples(String.class, "TensorFile.*:name").valid("x");
    promises(NoSuchElementException.class);
    samples(Tensor.class)
        .valid("2 x 2", () -> Tensor.of(floats(), DType.FLOAT32, 2, 2))
        .odd("closed", () -> Tensor.of(closed(floats()), DType.FLOAT32, 2, 2));
    samples(DType.class, "Tensor.of:.*").valid(DType.FLOAT32);
    samples(long[].class, "(Tensor|DeviceArray|TensorFiles)\\..*:shape")
        .valid("2 x 2", () -> new long[] {2, 2})
        .odd("negative", () -> new long[] {-2, -2})
        .odd("65 axes", () -> LongStream.range(0, 65).map(i -> i == 0 ? 4 : 1).toArray());
    samples(ByteOrder.class).valid(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN);
    samples(LongConsumer.class).valid("a callback", () -> done -> {});
  }

  private Path npyFile() throws IOException {
    Path file = newFile(0);
    floats().writeNpy(file);
    return file;
  }

  static Path safetensorsFile() throws IOException {
    String header = "{'x':{'dtype':'F32','shape':[4],'data_offsets':[0,16]}}";
    return TensorFilesTest.writeSafetensors(newFile(0), header, new byte[16]);
  }

  private void describeLambdas() {
    leaveOut("Parallel\\..*=\\d{10}[,)]"); // a billion indices are valid, and take seconds
    leaveOut("Parallel.forEach\\(.*=999.*=999");
    acceptNothing("Atomics\\."); // those for a DeviceArray work only inside a lambda
    promises(ArithmeticException.class); // for a long index that a function of an int is given
    samples(Parallel.class)
        .valid("its loops", device::parallel)
        .odd("on a closed stream", () -> device.parallel().on(closed(scope.newStream())));
    samples(Consumer.class, "Parallel.reportingTo:.*").valid("a listener", () -> report -> {});
    samples(Parallel.IntBody.class).valid("no work", () -> i -> {});
    samples(Parallel.Body2D.class).valid("no work", () -> (column, row) -> {});
    samples(Parallel.Body3D.class).valid("no work", () -> (column, row, layer) -> {});
    samples(Parallel.BlockBody.class).valid("no work", () -> block -> {});
    samples(Parallel.IntToDouble.class).valid("the index", () -> i -> i);
    samples(Parallel.IntToLong.class).valid("the index", () -> i -> i);
    samples(Parallel.IntCondition.class).valid("the first", () -> i -> i == 0);
    samples(Parallel.DoubleCombiner.class).valid("max", () -> Math::max);
    samples(Parallel.LongCombiner.class).valid("max", () -> Math::max);
    samples(Block.class).valid("a block", () -> new Block(0, 2));
    samples(Philox.class).valid("a generator", () -> new Philox(1, 2));
    LambdaReport.Movement movement = new LambdaReport.Movement("x", new float[1], 4, 0, false);
    samples(LambdaReport.Movement.class).valid(movement);
    samples(List.class, "LambdaReport.new:.*").valid(List.of(movement));
    samples(LambdaReport.class).valid(new LambdaReport("source", List.of(movement)));
  }

  private void describeValues() {
    samples(List.class).valid(List.of("a")).odd(List.of(), Arrays.asList("a", null));
    samples(Map.class).valid(Map.of("a", "b")).odd(Map.of(), Collections.singletonMap("a", null));
    samples(ElementType.class).valid(ElementType.FLOAT);
    samples(DeviceInfo.class).valid(device.info());
    samples(MemoryUsage.class).valid(device.memory());
    samples(OutOfDeviceMemoryException.class).valid(new OutOfDeviceMemoryException("full", 0));
  }
}
