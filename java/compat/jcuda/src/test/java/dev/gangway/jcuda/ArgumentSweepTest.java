package dev.gangway.jcuda;

import static dev.gangway.jcuda.Fixtures.ok;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasSetPointerMode;
import static jcuda.jcublas.JCublas2.cublasSetStream;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaEventCreate;
import static jcuda.runtime.JCuda.cudaEventDestroy;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static jcuda.runtime.JCuda.cudaEventSynchronize;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaGetDeviceFlags;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMallocManaged;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static jcuda.runtime.JCuda.cudaSetDeviceFlags;
import static jcuda.runtime.JCuda.cudaStreamCreate;
import static jcuda.runtime.JCuda.cudaStreamDestroy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import dev.gangway.Device;
import dev.gangway.raw.Devices;
import dev.gangway.raw.Programs;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.Checks;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.arguments.JarSweep;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUmodule;
import jcuda.driver.CUoccupancyB2DSize;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCallback;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaHostFn;
import jcuda.runtime.cudaPointerAttributes;
import jcuda.runtime.cudaStreamCallback;
import jcuda.runtime.cudaStream_t;
import jcuda.runtime.cudaUUID;
import jcuda.runtime.dim3;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
final class ArgumentSweepTest extends JarSweep {
  /** Short of a GPU's alignment, so that no other allocation starts where a sample ends. */
  private static final int BYTES = 496;

  private static final String SOURCE =
      "__device__ int table[4];\nextern \"C\" __global__ void touch(int n) {}\n";

  private Device device;
  private String ptx;
  private CUdeviceptr origin;

  ArgumentSweepTest() {
    super(Pointer.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  private static void throwStatuses(boolean isOn) {
    JCuda.setExceptionsEnabled(isOn);
    JCudaDriver.setExceptionsEnabled(isOn);
    JNvrtc.setExceptionsEnabled(isOn);
    JCublas.setExceptionsEnabled(isOn);
    JCublas2.setExceptionsEnabled(isOn);
  }

  @Override
  protected void setUp() {
    throwStatuses(false);
    ok(cudaSetDevice(0));
    ok(cudaDeviceSynchronize());
    cudaGetLastError();
    JCublas.cublasShutdown();
    JCublas2.cublasLoggerConfigure(0, 0, 0, null);
    throwStatuses(true);
    origin = null;
    fixture.restore(1, i -> deviceFlags(), (i, flags) -> cudaSetDeviceFlags(flags.intValue()));
    int ordinal = Devices.best();
    fixture.restore(
        3, i -> Programs.setting(ordinal, i), (i, v) -> Programs.setSetting(ordinal, i, v));
    fixture.gauge("leaks device memory", () -> device.memory().liveBytes());
  }

  private static int deviceFlags() {
    return after(flags -> cudaGetDeviceFlags(flags), new int[1])[0];
  }

  @Override
  protected void describe() {
    device = Device.best();
    device.setMemoryLimit(64 << 20);
    promises(CudaException.class);
    promises(ReadOnlyBufferException.class);
    promises(ArithmeticException.class); // of getByteBuffer
    promises(UnsatisfiedLinkError.class);
    leaveOut(
        "dev\\.gangway\\.jcuda\\.|jcuda\\.PointerAccess\\."); // public only for the other packages
    leaveOut("JCudaDriver.cuLaunchKernel.*gridX=\\d{10}"); // valid, and takes minutes
    leaveOut("JCublas.printMatrix.cols=(0|-\\d+),.*lda=\\d{10}"); // prints as many empty lines
    // As in CUDA, a query that fails leaves its results undefined.
    mayFailHalfway(".*(GetError|PriorityRange|Capability|GetState|GetInfo|BlockSize|nvrtcVersion)");
    mayFailHalfway(".*PrimaryCtxRelease"); // which succeeds as often as the samples have retained
    acceptNothing(
        "LibUtils(Cuda)?.loadLibrary|.*(En|Dis)ablePeerAccess"); // nothing to load, no peer
    closeNothing(
        "JCublas2?.cublas(?!Destroy|Free|Alloc|Create|SetStream|SetWork|Set.*Mode|Logger)");
    takeLong("JCudaDriver.cuModuleLoad$");
    if (Checks.isDriverDouble(device.info().model())) {
      acceptNothing("JCublas2?.cublas(?![GS]et)"); // its cuBLAS has few routines
    }
    describeNumbers();
    describePointers();
    describeHandles();
    describePrograms();
    describeBlas();
    describeValues();
  }

  private void describeNumbers() {
    samples(int.class, ".*:(\\w*[dD]evice|peer|ordinal|flags|priority|limit|offset\\w|sharedBytes)")
        .valid(0);
    samples(int.class, ".*:(kind|advice|attribute|grid.|block.)").valid(1, 3);
    samples(int.class, ".*AttachMemAsync:flags").valid(1);
    samples(int.class, ".*cuFuncSetAttribute:attribute").valid(8);
    samples(int.class, ".*cuMemAllocPitch:accessBytes").valid(4);
    samples(int.class, ".*(headerCount|optionCount|LoadDataEx:count)").valid(0);
    samples(long.class, ".*:\\w*[pP]itch").valid(16L);
    samples(long.class, ".*AttachMemAsync:bytes").valid(0L);
    samples(long.class, ".*SetLimit:value").valid(1024L);
  }

  private CUdeviceptr upload(Pointer contents, int bytes) {
    CUdeviceptr memory = Fixtures.allocate(bytes);
    ok(cudaMemcpy(memory, contents, bytes, cudaMemcpyHostToDevice));
    CUdeviceptr kept = freedLater(memory, JCuda::cudaFree);
    fixture.watch("device memory", () -> Fixtures.download(kept, bytes));
    return memory;
  }

  /** Returns a copy, since a call may fill the sample in anew. */
  private CUdeviceptr freedLater(CUdeviceptr memory, ToIntFunction<Pointer> free) {
    return destroyedLater(memory.withByteOffset(0), free::applyAsInt);
  }

  private <T> T destroyedLater(T handle, ToIntFunction<T> destroy) {
    AutoCloseable unused = fixture.own(() -> after(destroy, handle));
    return handle;
  }

  private static <T> T after(ToIntFunction<T> call, T handle) {
    ok(call.applyAsInt(handle));
    return handle;
  }

  private CUdeviceptr numbers() {
    float[] values = new float[BYTES / Float.BYTES];
    for (int i = 0; i < values.length; i++) {
      values[i] = i + 1;
    }
    return upload(Pointer.to(values), BYTES);
  }

  /** These share one allocation, since a GPU takes long over each upload. */
  private CUdeviceptr stray(long offset) {
    if (origin == null) {
      origin = numbers();
    }
    return origin.withByteOffset(offset);
  }

  private CUdeviceptr allocated(ToIntFunction<CUdeviceptr> allocate, ToIntFunction<Pointer> free) {
    CUdeviceptr memory = after(allocate, new CUdeviceptr());
    freedLater(memory, free);
    return memory;
  }

  private Pointer onHeap(int bytes) {
    byte[] array = new byte[bytes];
    Arrays.fill(array, (byte) 0x3f);
    fixture.watch("a Java array", array::clone);
    return Pointer.to(array);
  }

  private void describePointers() {
    samples(CUdeviceptr.class)
        .valid("device memory", this::numbers)
        .valid("pinned", () -> allocated(p -> cudaMallocHost(p, BYTES), p -> cudaFreeHost(p)))
        .valid("managed", () -> allocated(p -> cudaMallocManaged(p, BYTES, 1), p -> cudaFree(p)))
        .odd("NULL", CUdeviceptr::new)
        .odd("freed", () -> after(JCuda::cudaFree, Fixtures.allocate(1 << 20)))
        .odd("misaligned", () -> stray(1))
        .odd("at the end", () -> stray(BYTES))
        .odd("before the start", () -> stray(-8))
        .odd("2^63 bytes on", () -> stray(Long.MAX_VALUE));
    samples(Pointer.class)
        .valid("a Java array", () -> onHeap(BYTES))
        .odd("an empty array", () -> Pointer.to(new float[0]))
        .odd("before an array", () -> onHeap(BYTES).withByteOffset(-8))
        .odd(
            "a read-only buffer",
            () -> Pointer.to(ByteBuffer.allocateDirect(BYTES).asReadOnlyBuffer()))
        .odd("a list of null", () -> Pointer.to(new Pointer[1]))
        .odd("a wild address", () -> Fixtures.at(8));
    samples(Buffer.class)
        .valid("bytes", () -> ByteBuffer.allocate(4))
        .odd("empty and direct", () -> ByteBuffer.allocateDirect(0))
        .odd("text", () -> CharBuffer.wrap("text"));
  }

  private cudaStream_t stream() {
    cudaStream_t stream = after(s -> cudaStreamCreate(s), new cudaStream_t());
    destroyedLater(new cudaStream_t(new CUstream(stream)), s -> cudaStreamDestroy(s));
    return stream;
  }

  private cudaEvent_t event() {
    cudaEvent_t event = after(e -> cudaEventCreate(e), new cudaEvent_t());
    destroyedLater(new cudaEvent_t(new CUevent(event)), e -> cudaEventDestroy(e));
    return event;
  }

  private cudaEvent_t pastEvent() {
    return after(e -> cudaEventSynchronize(e), after(e -> cudaEventRecord(e, null), event()));
  }

  private cudaStream_t destroyedStream() {
    return after(s -> cudaStreamDestroy(s), stream());
  }

  private CUcontext context() {
    CUcontext context = after(c -> cuCtxCreate(c, 0, new CUdevice()), new CUcontext());
    destroyedLater(after(c -> cuCtxPopCurrent(c), new CUcontext()), c -> cuCtxDestroy(c));
    return context;
  }

  private void describeHandles() {
    samples(cudaStream_t.class)
        .valid("a stream", this::stream)
        .odd("the default stream", cudaStream_t::new)
        .odd("destroyed", this::destroyedStream);
    samples(CUstream.class)
        .valid("a stream", () -> new CUstream(stream()))
        .odd("the per-thread stream", () -> new CUstream(JCuda.cudaStreamPerThread))
        .odd("destroyed", () -> new CUstream(destroyedStream()));
    samples(cudaEvent_t.class)
        .valid("a past event", this::pastEvent)
        .odd("never recorded", this::event)
        .odd("never created", cudaEvent_t::new)
        .odd("destroyed", () -> after(e -> cudaEventDestroy(e), event()));
    samples(CUevent.class)
        .valid("a past event", () -> new CUevent(pastEvent()))
        .odd("never created", CUevent::new)
        .odd("destroyed", () -> new CUevent(after(e -> cudaEventDestroy(e), event())));
    samples(CUcontext.class)
        .valid("the primary context", () -> after(c -> cuCtxGetCurrent(c), new CUcontext()))
        .valid("a context", this::context)
        .odd("never created", CUcontext::new)
        .odd("destroyed", () -> after(c -> cuCtxDestroy(c), context()));
    samples(CUdevice.class)
        .valid("device 0", CUdevice::new)
        .odd("the invalid device", () -> after(d -> set(d, -2), new CUdevice()));
    samples(CUdevice.class, ".*PrimaryCtxRelease:device")
        .valid(
            "retained",
            () ->
                after(
                    d -> JCudaDriver.cuDevicePrimaryCtxRetain(new CUcontext(), d), new CUdevice()));
  }

  private static int set(CUdevice device, int ordinal) {
    return jcuda.PointerAccess.fillIn(0, device, ordinal);
  }

  private String ptx() {
    if (ptx == null) {
      ptx = Kernels.compile(Kernels.programOf(SOURCE));
    }
    return ptx;
  }

  private CUmodule module() {
    CUmodule module = Kernels.load(ptx());
    return destroyedLater(module, m -> cuModuleUnload(m));
  }

  private static nvrtcProgram compiled() {
    nvrtcProgram program =
        after(p -> JNvrtc.nvrtcAddNameExpression(p, "touch"), Kernels.programOf(SOURCE));
    Kernels.compile(program);
    return program;
  }

  private CUfunction ofAnUnloadedModule() {
    CUmodule module = module();
    CUfunction function = Kernels.find(module, "touch");
    ok(cuModuleUnload(module));
    return function;
  }

  private void describePrograms() {
    samples(nvrtcProgram.class)
        .valid("a program", () -> Kernels.programOf(SOURCE))
        .valid("compiled", ArgumentSweepTest::compiled)
        .odd("never created", nvrtcProgram::new)
        .odd("destroyed", () -> after(JNvrtc::nvrtcDestroyProgram, Kernels.programOf(SOURCE)));
    samples(CUmodule.class)
        .valid("a module", this::module)
        .odd("never loaded", CUmodule::new)
        .odd("unloaded", () -> after(m -> cuModuleUnload(m), module()));
    samples(CUfunction.class)
        .valid("a kernel", () -> Kernels.find(module(), "touch"))
        .odd("never found", CUfunction::new)
        .odd("of an unloaded module", this::ofAnUnloadedModule);
    samples(String[].class, ".*:(headers|headerNames|options)").valid("none", () -> new String[0]);
    samples(String.class, ".*:expression|.*GetFunction:name").valid("touch");
    samples(String.class, ".*GetGlobal:name").valid("table");
    samples(String.class, ".*:ptx").valid("PTX", this::ptx);
    samples(String.class, ".*cuModuleLoad:path")
        .valid("a source file", () -> Files.writeString(Path.of("touch.cu"), SOURCE).toString());
    samples(byte[].class, ".*:image").valid("PTX", this::image);
    samples(Pointer.class, ".*:image").valid("PTX", () -> Pointer.to(image()));
    samples(Pointer.class, ".*Kernel:parameters")
        .valid("an int", () -> Pointer.to(Kernels.intArgument(1)))
        .odd("a byte", () -> Pointer.to(onHeap(1)))
        .odd("before a list", () -> Pointer.to(onHeap(4)).withByteOffset(-8))
        .odd("after a list", () -> Pointer.to(onHeap(4)).withByteOffset(16))
        .odd("far after a list", () -> Pointer.to(onHeap(4)).withByteOffset(1L << 40));
    samples(Pointer.class, ".*Kernel:extra").valid("NULL", Pointer::new);
  }

  private byte[] image() {
    return ptx().getBytes(StandardCharsets.UTF_8);
  }

  private static cublasHandle handle() {
    return after(h -> cublasCreate(h), new cublasHandle());
  }

  private Pointer table() {
    return upload(Pointer.to(numbers(), numbers()), 2 * Long.BYTES);
  }

  private void describeBlas() {
    samples(cublasHandle.class)
        .valid("a handle", ArgumentSweepTest::handle)
        .odd("never created", cublasHandle::new)
        .odd("destroyed", () -> after(h -> cublasDestroy(h), handle()))
        .odd("with scalars on the device", () -> after(h -> cublasSetPointerMode(h, 1), handle()))
        .odd(
            "on a destroyed stream",
            () -> after(h -> cublasSetStream(h, destroyedStream()), handle()));
    String scalars = "alpha|beta|result|param|[abcs]|[dxy][12]|smCountTarget";
    samples(Pointer.class, "JCublas.*:(" + scalars + ")").valid("a scalar", () -> onHeap(40));
    samples(Pointer.class, ".*(?<!Strided)Batched.*:[ABCxy]").valid("a table", this::table);
    samples(Pointer.class, ".*:pivots")
        .valid("pivots", () -> upload(Pointer.to(new int[] {1, 2, 1, 2}), 16));
    samples(int.class, "JCublas.*:(trans.?|uplo|diag|side|.*Type|execution|compute|algo|mode)")
        .valid(0);
    samples(int.class, ".*_new:compute").valid(68);
    samples(int.class, ".*:(ld.|.*Step)").valid(8);
    samples(long.class, ".*:(ld.|.*Step)").valid(8L);
    samples(long.class, ".*:stride.").valid(12L);
    samples(char.class, ".*:(uplo|side)").valid('L');
    samples(float[].class, ".*:param").valid("float[5]", () -> new float[5]);
    samples(double[].class, ".*:param").valid("double[5]", () -> new double[5]);
    samples(float[].class, ".*rotmg:d.")
        .odd("infinite", () -> new float[] {Float.POSITIVE_INFINITY});
    samples(double[].class, ".*rotmg:d.")
        .odd("infinite", () -> new double[] {Double.POSITIVE_INFINITY});
    samples(cuComplex.class).valid("1 + 2i", () -> cuComplex.cuCmplx(1, 2));
    samples(cuDoubleComplex.class).valid("1 + 2i", () -> cuDoubleComplex.cuCmplx(1, 2));
  }

  private void describeValues() {
    samples(Object.class).valid("some data", Object::new);
    samples(CUuuid.class).valid("a UUID", CUuuid::new);
    samples(cudaUUID.class).valid("a UUID", cudaUUID::new);
    samples(dim3.class).valid("a size", dim3::new);
    samples(cudaDeviceProp.class).valid("properties", cudaDeviceProp::new);
    samples(cudaPointerAttributes.class).valid("attributes", cudaPointerAttributes::new);
    samples(CUhostFn.class).valid("a function", () -> data -> {});
    samples(cudaHostFn.class).valid("a function", () -> data -> {});
    samples(CUstreamCallback.class).valid("a callback", () -> (stream, status, data) -> {});
    samples(cudaStreamCallback.class).valid("a callback", () -> (stream, status, data) -> {});
    samples(cublasLogCallback.class).valid("a callback", () -> line -> {});
    samples(CUoccupancyB2DSize.class)
        .valid("no bytes", () -> threads -> 0)
        .odd("negative bytes", () -> threads -> -1);
  }
}
