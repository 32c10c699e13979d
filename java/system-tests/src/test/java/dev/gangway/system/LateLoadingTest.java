package dev.gangway.system;

import static dev.gangway.testing.Checks.assertContains;
import static dev.gangway.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.rapids.cudf.CuFile;
import ai.rapids.cudf.DeviceMemoryBuffer;
import com.ibm.gpu.Maths;
import com.upmem.dpu.DpuSystem;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.KernelName;
import dev.gangway.Scope;
import dev.gangway.UnavailableException;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.ThisProcess;
import edu.rit.gpu.Gpu;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each jar loads, and when, and how it does without. */
@AlsoOnDriverDouble
class LateLoadingTest {
  private static final List<Class<?>> ONE_OF_EACH_JAR =
      List.of(
          Device.class,
          JCuda.class,
          Gpu.class,
          Maths.class,
          CuFile.class,
          DeviceMemoryBuffer.class,
          DpuSystem.class);

  private static List<Class<?>> publicClasses() throws IOException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> member : ONE_OF_EACH_JAR) {
      URI location =
          URI.create(member.getProtectionDomain().getCodeSource().getLocation().toString());
      for (String file : filesIn(Path.of(location))) {
        if (file.matches("[\\w/$]+\\.class")) {
          String name = file.replace(".class", "").replace('/', '.');
          classes.add(Class.forName(name, false, member.getClassLoader()));
        }
      }
    }
    classes.removeIf(type -> !Modifier.isPublic(type.getModifiers()));
    assertTrue(classes.size() > 200, classes::toString);
    return classes;
  }

  /** Under Maven a module is a folder. */
  private static List<String> filesIn(Path module) throws IOException {
    if (Files.isDirectory(module)) {
      try (Stream<Path> files = Files.walk(module)) {
        return files.map(file -> module.relativize(file).toString()).toList();
      }
    }
    try (JarFile jar = new JarFile(module.toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }

  @Test
  void readingAnyConstantLoadsNothing() {
    new ChildJvm().run(ReadConstants.class);
  }

  static final class ReadConstants {
    private ReadConstants() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
      for (Class<?> type : publicClasses()) {
        for (Field field : type.getFields()) {
          if (Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
            Object unused = field.get(null);
          }
        }
        assertFalse(ThisProcess.hasMapped("libgangway"), type.getName());
      }
      Device.of("cpu");
      assertTrue(ThisProcess.hasMapped("libgangway"));
    }
  }

  /**
   * The loader gives up at the first file of the driver's name, so an empty one hides the real one.
   */
  @Test
  void withNoDriverEveryClassInitialisesAndTheReportSaysWhy(@TempDir Path folder)
      throws IOException {
    Files.createFile(folder.resolve("libcuda.so.1"));
    new ChildJvm()
        .environment("LD_LIBRARY_PATH", folder.toString())
        .environment("GANGWAY_DEVICE", "")
        .run(WithoutDriver.class);
  }

  static final class WithoutDriver {
    private WithoutDriver() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
      for (Class<?> type : publicClasses()) {
        Class.forName(type.getName());
      }
      assertEquals(List.of(Device.of("cpu")), Device.all());
      assertContains(Device.report(), "No GPU: ", "libcuda.so.1", "Install NVIDIA's driver");
      assertRefused(UnavailableException.class, () -> Device.of("cuda"), "libcuda.so.1");
      assertEquals(0, Gpu.deviceCount());
      assertNotEquals(0, JCuda.cudaGetDeviceCount(new int[1]));
      assertFalse(CuFile.libraryLoaded());
    }
  }

  @OnEveryDevice
  void blasIsMappedOnlyByItsFirstCall(Device device) {
    assertContains(new ChildJvm().run(UseAllThenBlas.class, device.name()), "mapped by then: true");
  }

  @OnEveryDevice
  void withoutItsLibraryOnlyBlasFailsAndNamesTheFile(Device device) {
    String output =
        new ChildJvm()
            .environment(device.isGpu() ? "GANGWAY_CUBLAS" : "GANGWAY_OPENBLAS", "/absent/blas.so")
            .run(UseAllThenBlas.class, device.name());
    assertContains(output, "refused: ", "/absent/blas.so", "Install", "mapped by then: false");
  }

  static final class UseAllThenBlas {
    private interface Kernels {
      @KernelName("add_to")
      void add(Grid grid, DeviceArray<int[]> values, int count, int amount);
    }

    private UseAllThenBlas() {}

    public static void main(String[] arguments) throws IOException {
      Device device = Device.of(arguments[0]);
      String library = device.isGpu() ? "libcublas" : "libopenblas";
      copySortAndLaunch(device);
      assertFalse(ThisProcess.hasMapped(library));
      try {
        assertArrayEquals(
            new float[] {6}, device.blas().multiply(new float[] {2}, new float[] {3}, 1, 1, 1));
      } catch (UnavailableException e) {
        System.out.println("refused: " + e.getMessage());
      }
      System.out.println("mapped by then: " + ThisProcess.hasMapped(library));
      copySortAndLaunch(device);
    }

    private static void copySortAndLaunch(Device device) throws IOException {
      try (Scope scope = device.newScope()) {
        DeviceArray<int[]> values = scope.upload(new int[] {3, 1, 2});
        values.sort();
        scope
            .loadResource(Kernels.class, "mix/mix.cu")
            .bind(Kernels.class)
            .add(Grid.cover(3), values, 3, 10);
        assertArrayEquals(new int[] {11, 12, 13}, values.toArray());
      }
    }
  }
}
