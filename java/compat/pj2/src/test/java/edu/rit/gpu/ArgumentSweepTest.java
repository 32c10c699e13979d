package edu.rit.gpu;

import dev.gangway.Device;
import dev.gangway.raw.Devices;
import dev.gangway.raw.Programs;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.arguments.JarSweep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
@SuppressWarnings("rawtypes") // the samples of a generic class are of several kinds
final class ArgumentSweepTest extends JarSweep {
  private Device device;
  private Gpu gpu;
  private Module module;

  interface Count extends Kernel {
    void count(int enabled, long step);
  }

  ArgumentSweepTest() {
    super(Gpu.class);
  }

  @OnEveryDevice
  void everyMemberTakesBadArguments(Device each, @TempDir Path folder) throws IOException {
    sweepInChild(each.name(), folder);
  }

  @Override
  protected void setUp() {
    device.synchronize();
    Gpu.setDeviceNumbers(new int[16]); // each gpu() takes one
    int ordinal = Devices.best();
    fixture.restore(
        3, i -> Programs.setting(ordinal, i), (i, v) -> Programs.setSetting(ordinal, i, v));
    fixture.gauge("leaks device memory", () -> device.memory().liveBytes());
  }

  @Override
  protected Throwable finish(Object result) {
    if (result instanceof GpuVbl variable) {
      variable.free();
    }
    return null;
  }

  @Override
  protected void describe() throws IOException {
    device = Device.best();
    device.setMemoryLimit(64 << 20);
    gpu = Gpus.on(device);
    module = gpu.getModule("kernels/all.cu");
    promises(GpuException.class);
    promises(IOException.class);
    promises(UnsupportedOperationException.class);
    // As in the original, a mirror is as long as asked for, whatever the module's variable holds.
    leaveOut("Module.get\\w+Array.*(name=table|Point), len=\\d{10}(\\)|, cpulen=\\d{10})");
    acceptNothing("Struct.sizeof");
    samples(Gpu.class).valid(gpu);
    samples(Module.class).valid("a module", () -> module);
    samples(String.class, "Gpu.getModule:name").valid("kernels/all.cu");
    samples(String.class, "Module.*:name").valid("table");
    samples(int.class, ".*:(numbers|(src|dst).*)").valid(0);
    samples(long.class, "Gpu.set.*").valid(1024L, 8L << 20);
    samples(Class.class, ".*getKernel:type").valid(Count.class).odd(Kernel.class);
    samples(Class.class).valid(Point.class).odd(Struct.class, String.class, void.class);
    samples(Kernel.class).valid("a kernel", () -> module.getKernel(Count.class));
    leaveOut("edu.rit.gpu.Struct.(to|from)Struct"); // abstract: a program writes them
    describeVariables();
  }

  private void describeVariables() {
    variables(GpuByteVbl.class, () -> module.getByteVbl("table"));
    variables(GpuShortVbl.class, () -> module.getShortVbl("table"));
    variables(GpuIntVbl.class, () -> module.getIntVbl("table"));
    variables(GpuLongVbl.class, () -> module.getLongVbl("table"));
    variables(GpuFloatVbl.class, () -> module.getFloatVbl("table"));
    variables(GpuDoubleVbl.class, () -> module.getDoubleVbl("table"));
    variables(GpuByteArray.class, () -> gpu.getByteArray(4));
    variables(GpuShortArray.class, () -> gpu.getShortArray(4));
    variables(GpuIntArray.class, this::ints);
    variables(GpuLongArray.class, () -> gpu.getLongArray(4));
    variables(GpuFloatArray.class, () -> gpu.getFloatArray(4));
    variables(GpuDoubleArray.class, () -> gpu.getDoubleArray(4));
    variables(GpuByteMatrix.class, () -> gpu.getByteMatrix(3, 3));
    variables(GpuShortMatrix.class, () -> gpu.getShortMatrix(3, 3));
    variables(GpuIntMatrix.class, () -> gpu.getIntMatrix(3, 3));
    variables(GpuLongMatrix.class, () -> gpu.getLongMatrix(3, 3));
    variables(GpuFloatMatrix.class, () -> gpu.getFloatMatrix(3, 3));
    variables(GpuDoubleMatrix.class, () -> gpu.getDoubleMatrix(3, 3));
    variables(GpuStructVbl.class, this::point);
    variables(GpuStructArray.class, this::points);
    variables(GpuStructMatrix.class, this::planeOfPoints);
    samples(GpuIntArray.class)
        .odd("with no mirror", () -> gpu.getIntArray(4, 0))
        .odd("longer than its variable", () -> module.getIntArray("table", 999));
    samples(GpuIntMatrix.class).odd("with a null row", () -> withoutRow(gpu.getIntMatrix(3, 3)));
    samples(GpuStructVbl.class).odd("of null", () -> gpu.getStructVbl(Point.class));
    samples(GpuStructArray.class).odd("of nulls", () -> gpu.getStructArray(Point.class, 4));
    samples(GpuStructMatrix.class)
        .odd("with a null row", () -> withRow(planeOfPoints(), null))
        .odd("with a short row", () -> withRow(planeOfPoints(), new Point[0]));
  }

  private <V extends GpuVbl> void variables(Class<V> type, Callable<V> maker) {
    samples(type)
        .valid("a " + type.getSimpleName(), () -> freedLater(maker.call()))
        .odd("a freed " + type.getSimpleName(), () -> freed(maker.call()));
  }

  private <V extends GpuVbl> V freedLater(V variable) {
    AutoCloseable unused = fixture.own(variable::free);
    return variable;
  }

  private static <V extends GpuVbl> V freed(V variable) {
    variable.free();
    return variable;
  }

  private GpuIntArray ints() {
    GpuIntArray array = gpu.getIntArray(4);
    Arrays.setAll(array.item, index -> index + 1);
    fixture.watch("the mirror", array.item::clone);
    return array;
  }

  private GpuStructVbl<Point> point() {
    GpuStructVbl<Point> variable = gpu.getStructVbl(Point.class);
    variable.item = new Point(1, 2);
    return variable;
  }

  private GpuStructArray<Point> points() {
    GpuStructArray<Point> array = gpu.getStructArray(Point.class, 4);
    Arrays.setAll(array.item, index -> new Point(index, 1));
    return array;
  }

  private GpuStructMatrix<Point> planeOfPoints() {
    GpuStructMatrix<Point> matrix = gpu.getStructMatrix(Point.class, 3, 3);
    for (Point[] row : matrix.item) {
      Arrays.setAll(row, index -> new Point(index, 1));
    }
    fixture.watch("the mirror", () -> Arrays.deepToString(matrix.item));
    return matrix;
  }

  private static GpuIntMatrix withoutRow(GpuIntMatrix matrix) {
    matrix.item[1] = null;
    return matrix;
  }

  private static GpuStructMatrix<Point> withRow(GpuStructMatrix<Point> matrix, Point[] row) {
    matrix.item[1] = row;
    return matrix;
  }
}
