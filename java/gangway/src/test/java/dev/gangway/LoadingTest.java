package dev.gangway;

import static dev.gangway.testing.Checks.assertContains;
import static dev.gangway.testing.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.DroppedLoader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses the packaged jar as applications do, each in a JVM of its own. */
class LoadingTest {
  private static final Path JAR = Path.of("java/gangway/target/gangway.jar").toAbsolutePath();
  private static final Path PROGRAM =
      Path.of("java/gangway/target/test-classes/dev/gangway/SortSomething.class");
  private static final String MAIN = SortSomething.class.getName();

  @TempDir private Path folder;

  private static void assertSorts(ChildJvm.Result result) {
    assertEquals("sorted on " + Device.best().name() + "\n", result.succeeded());
  }

  @Test
  void theJarReportsItsDevices() {
    String report = new ChildJvm().launch("-jar", JAR.toString()).succeeded();
    for (Device device : Device.all()) {
      assertContains(report, device.name(), device.info().model());
    }
  }

  @Test
  void withNoGpuTheReportSaysWhy() {
    String report =
        new ChildJvm()
            .environment("CUDA_VISIBLE_DEVICES", "")
            .environment("GANGWAY_DEVICE", "")
            .run(Main.class);
    assertContains(report, "cpu", "GPU");
    assertFalse(report.contains("cuda:0"), report);
  }

  @Test
  void javaBaseIsEnoughAndNoFileIsLeftBehind() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("with space"));
    assertSorts(
        new ChildJvm()
            .options("--limit-modules=java.base", "-Djava.io.tmpdir=" + temporary)
            .launch(MAIN));
    try (Stream<Path> left = Files.list(temporary)) {
      assertEquals(List.of(), left.toList());
    }
  }

  @Test
  void itIsANamedModule() {
    ChildJvm child =
        new ChildJvm()
            .classPath("")
            .options("--module-path=" + JAR, "--enable-native-access=dev.gangway");
    assertContains(child.launch("--module=dev.gangway").succeeded(), "cpu");
    assertSorts(
        child.launch(
            "--patch-module=dev.gangway=" + folderWithProgram(), "--module=dev.gangway/" + MAIN));
  }

  private Path folderWithProgram() {
    try {
      Files.copy(
          PROGRAM,
          Files.createDirectories(folder.resolve("dev/gangway")).resolve(PROGRAM.getFileName()));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void classLoadersComeAndGo() {
    String output =
        new ChildJvm().run(SeveralLoaders.class, JAR.toString(), folderWithProgram().toString());
    assertEquals(("sorted on " + Device.best().name() + "\n").repeat(4), output);
  }

  @Test
  void aThreadThatLaunchedDoesNotKeepTheClassLoader() {
    String classes = Path.of("java/gangway/target/test-classes").toAbsolutePath().toString();
    new ChildJvm().run(DroppedLoader.class, OneLaunch.class.getName(), JAR.toString(), classes);
  }

  @Test
  void aRelocatedJarWorks() throws IOException {
    Path shaded = folder.resolve("shaded.jar");
    try (JarFile jar = new JarFile(JAR.toFile());
        JarOutputStream out = new JarOutputStream(Files.newOutputStream(shaded))) {
      out.setLevel(0);
      for (JarEntry entry : jar.stream().filter(e -> e.getName().startsWith("dev/")).toList()) {
        addRelocated(out, entry.getName(), jar.getInputStream(entry).readAllBytes());
      }
      addRelocated(out, "dev/gangway/SortSomething.class", Files.readAllBytes(PROGRAM));
    }
    assertSorts(new ChildJvm().classPath(shaded.toString()).launch(relocate(MAIN)));
  }

  private static void addRelocated(JarOutputStream out, String name, byte[] bytes)
      throws IOException {
    out.putNextEntry(new JarEntry(relocate(name)));
    byte[] content =
        name.endsWith(".class")
            ? relocate(new String(bytes, ISO_8859_1)).getBytes(ISO_8859_1)
            : bytes;
    // Under -Xcheck:jni the deflater copies the whole array that it is given for each 512 bytes.
    for (int done = 0; done < content.length; done += 8192) {
      out.write(Arrays.copyOfRange(content, done, Math.min(done + 8192, content.length)));
    }
  }

  /** The new name is as long as the old, so a class file needs no other change. */
  private static String relocate(String text) {
    return text.replace("dev/gangway", "app/bundled").replace("dev.gangway", "app.bundled");
  }

  @Test
  void aTemporaryFolderThatIsMountedNoexecIsPassedOver() {
    String[] mount = {
      "unshare",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      "mount -t tmpfs -o noexec none \"$0\" && exec \"$@\"",
      folder.toString()
    };
    ChildJvm child = new ChildJvm().through(mount).options("-Djava.io.tmpdir=" + folder);
    assumeTrue(child.launch("-version").status() == 0, "this machine allows no private mounts");
    assertSorts(child.launch(MAIN));
  }

  @ParameterizedTest
  @CsvSource({
    "-Dos.arch=vax, linux-vax",
    "-Dos.name=Plan9, Linux only",
    "-Dgangway.library=/missing/libgangway.so, /missing/libgangway.so"
  })
  void whatCannotLoadSaysWhyOnEveryTry(String option, String reason) {
    new ChildJvm().options(option).run(CannotLoad.class, reason);
  }

  @Test
  void anInstalledLibraryCanBeNamed() {
    Path library = Path.of("build/native/lib/libgangway.so").toAbsolutePath();
    assertSorts(
        new ChildJvm().options("-Dgangway.library=" + library, "-Dos.arch=vax").launch(MAIN));
  }

  @Test
  void aLibraryThatCannotBeUnpackedIsReportedAndTriedAgain() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("swept"));
    String output = new ChildJvm().options("-Djava.io.tmpdir=" + temporary).run(LosesFolder.class);
    String[] reports = output.split("Libraries", -1);
    assumeTrue(reports[2].contains("kernels: built with"), "this build has no GPU kernels");
    assertContains(reports[1], "cannot unpack libgangway_cuda.so", temporary.toString(), "BLAS");
  }

  static final class LosesFolder {
    private LosesFolder() {}

    public static void main(String[] arguments) throws IOException {
      Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
      Device.of("cpu");
      Files.delete(temporary);
      Main.main(arguments);
      Files.createDirectory(temporary);
      Main.main(arguments);
    }
  }

  static final class CannotLoad {
    private CannotLoad() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
      try (JarFile jar = new JarFile(JAR.toFile())) {
        for (String name :
            jar.stream().map(JarEntry::getName).filter(n -> n.matches("dev/.*\\.class")).toList()) {
          Class.forName(name.replace(".class", "").replace('/', '.'));
        }
      }
      assertRefused(UnavailableException.class, Device::best, arguments[0]);
      assertRefused(UnavailableException.class, Device::all, arguments[0]);
    }
  }

  /** Public for the sake of {@link DroppedLoader}, which calls it across class loaders. */
  public static final class OneLaunch {
    interface Kernels {
      void touch(Grid grid, DeviceArray<int[]> values);
    }

    private OneLaunch() {}

    public static void main(String[] arguments) {
      try (Scope scope = Device.best().newScope()) {
        Program program = scope.compile("__global__ void touch(int *values) { *values = 1; }");
        program.bind(Kernels.class).touch(Grid.of(1, 1), scope.allocate(int[].class, 1));
      }
    }
  }

  static final class SeveralLoaders {
    private SeveralLoaders() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
      URL[] path = {Path.of(arguments[0]).toUri().toURL(), Path.of(arguments[1]).toUri().toURL()};
      try (URLClassLoader lasting = new URLClassLoader(path, null)) {
        sortIn(lasting);
        for (int i = 0; i < 2; i++) {
          try (URLClassLoader passing = new URLClassLoader(path, null)) {
            sortIn(passing);
          }
          System.gc();
        }
        sortIn(lasting);
      }
    }

    private static void sortIn(ClassLoader loader) throws ReflectiveOperationException {
      loader.loadClass(MAIN).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
  }
}
