package com.ibm.gpu;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import dev.gangway.Device;
import dev.gangway.GangwayException;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.arguments.JarSweep;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
final class ArgumentSweepTest extends JarSweep {
  ArgumentSweepTest() {
    super(Maths.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  @Override
  protected void setUp() {
    Device.best().synchronize();
    CUDAManager.instance().setDefaultDevice(0);
    fixture.gauge("leaks device memory", () -> Device.best().memory().liveBytes());
  }

  @Override
  protected void describe() {
    promises(GPUConfigurationException.class);
    promises(CudaException.class);
    samples(int.class, ".*:(deviceId|fromIndex)").valid(0);
    samples(int[].class).valid("unsorted", () -> new int[] {3, 1, 2});
    samples(long[].class).valid("unsorted", () -> new long[] {3, 1, 2});
    samples(float[].class).valid("unsorted", () -> new float[] {3, Float.NaN, 2});
    samples(double[].class).valid("unsorted", () -> new double[] {3, Double.NaN, 2});
    samples(String.class, ".*:actions").valid("");
    samples(Object.class).valid("a device", () -> new CudaDevice(0));
    samples(CUDAManager.class).valid("the manager", CUDAManager::instance);
    samples(CUDADevice.class).valid("device 0", () -> CUDAManager.instance().getDevice(0));
    samples(CudaDevice.class)
        .valid("device 0", () -> new CudaDevice(0))
        .odd("device -1", () -> new CudaDevice(-1))
        .odd("device 999", () -> new CudaDevice(999));
    samples(GangwayException.class).valid(new GangwayException("a failure", 1));
  }
}
