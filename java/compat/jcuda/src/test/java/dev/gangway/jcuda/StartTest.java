package dev.gangway.jcuda;

import static dev.gangway.jcuda.Fixtures.ok;
import static dev.gangway.testing.Checks.assertContains;
import static dev.gangway.testing.Checks.assertRefused;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CONTEXT;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_INITIALIZED;
import static jcuda.driver.CUresult.CUDA_ERROR_NO_DEVICE;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuGetErrorName;
import static jcuda.driver.JCudaDriver.cuGetErrorString;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.runtime.JCuda.cudaGetDeviceCount;
import static jcuda.runtime.JCuda.cudaGetErrorString;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static jcuda.runtime.cudaError.cudaErrorInvalidDevice;
import static jcuda.runtime.cudaError.cudaErrorInvalidMemcpyDirection;
import static jcuda.runtime.cudaError.cudaErrorNoDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.Device;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.DroppedLoader;
import jcuda.CudaException;
import jcuda.JCudaVersion;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;

/** What only a new process shows. */
class StartTest {
  @Test
  void withNoGpuThereIsNoDeviceUnlessTheCpuIsChosen() {
    ChildJvm hidden =
        new ChildJvm().environment("CUDA_VISIBLE_DEVICES", "-1").environment("GANGWAY_DEVICE", "");
    assertContains(hidden.run(WithNoDevice.class), "GANGWAY_DEVICE=cpu");
  }

  @Test
  void aDriverProgramRunsOnTheChosenCpu() {
    assertContains(
        new ChildJvm().options("-Dgangway.device=cpu").run(OnTheCpu.class),
        "cudaErrorInvalidDevice: there is no device 1");
  }

  @Test
  void aLibraryThatCannotLoadIsAnUnsatisfiedLinkError() {
    assertContains(
        new ChildJvm().options("-Dgangway.library=absent.so").run(WithNoLibrary.class),
        "absent.so");
  }

  @Test
  void aThreadWithAContextDoesNotKeepTheClassLoader() {
    new ChildJvm()
        .options("-Dgangway.device=cpu")
        .run(DroppedLoader.class, OneContext.class.getName());
  }

  /** Public for the sake of {@link DroppedLoader}. */
  public static final class OneContext {
    public static void main(String[] arguments) {
      CUcontext context = new CUcontext();
      ok(cuInit(0));
      ok(cuCtxCreate(context, 0, new CUdevice()));
      System.gc();
      ok(cuMemAlloc(new CUdeviceptr(), 8));
      ok(cuCtxDestroy(context));
    }
  }

  static final class WithNoDevice {
    public static void main(String[] arguments) {
      int[] count = {-1};
      assertEquals(cudaErrorNoDevice, cudaGetDeviceCount(count));
      assertEquals(0, count[0]);
      assertEquals(CUDA_ERROR_NO_DEVICE, cuInit(0));
      assertFalse(JCudaVersion.isAvailable());
      assertEquals("no device", cudaGetErrorString(cudaErrorNoDevice));
      JCuda.setExceptionsEnabled(true);
      CudaException failure =
          assertRefused(
              CudaException.class, () -> cudaMalloc(new Pointer(), 1), "cudaErrorNoDevice");
      System.out.println(failure.getCause().getMessage());
    }
  }

  static final class OnTheCpu {
    public static void main(String[] arguments) {
      CUdevice device = new CUdevice();
      CUdeviceptr memory = new CUdeviceptr();
      assertEquals(CUDA_ERROR_NOT_INITIALIZED, cuDeviceGet(device, 0));
      assertEquals(CUDA_ERROR_NOT_INITIALIZED, cuMemAlloc(memory, 1));
      ok(cuInit(0));
      ok(cuDeviceGet(device, 0));
      CUcontext primary = new CUcontext();
      ok(cuDevicePrimaryCtxRetain(primary, device));
      assertEquals(CUDA_ERROR_INVALID_CONTEXT, cuMemAlloc(memory, 1));
      ok(cuCtxSetCurrent(primary));
      ok(cuMemAlloc(memory, 1));
      assertNotEquals(0, Device.of("cpu").memory().liveBytes());
      ok(cuDevicePrimaryCtxRelease(device));
      assertEquals(0, Device.of("cpu").memory().liveBytes());

      String[] text = new String[1];
      ok(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, text));
      assertEquals("out of memory", text[0]);
      assertEquals(CUDA_ERROR_INVALID_VALUE, cuGetErrorName(-5, text));
      assertEquals("invalid memcpy direction", cudaGetErrorString(cudaErrorInvalidMemcpyDirection));
      JCuda.setLogLevel(LogLevel.LOG_WARNING);
      assertEquals(cudaErrorInvalidDevice, cudaSetDevice(1));
    }
  }

  static final class WithNoLibrary {
    public static void main(String[] arguments) {
      JCuda.setExceptionsEnabled(true);
      assertFalse(JCudaVersion.isAvailable());
      System.out.println(assertThrows(UnsatisfiedLinkError.class, () -> cuInit(0)).getMessage());
    }
  }
}
