package dev.gangway.testing;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A program for a {@link ChildJvm}: runs another in a class loader, which must then be collected.
 */
public final class DroppedLoader {
  private DroppedLoader() {}

  /** Takes the name of a public main class, and the entries of its class path if not this one's. */
  public static void main(String[] arguments)
      throws IOException, ReflectiveOperationException, InterruptedException {
    List<String> path =
        arguments.length > 1
            ? List.of(arguments).subList(1, arguments.length)
            : List.of(System.getProperty("java.class.path").split(":", -1));
    WeakReference<ClassLoader> loader = runInLoader(arguments[0], path);
    for (int tries = 0; tries < 100 && loader.get() != null; tries++) {
      System.gc();
      Thread.sleep(20);
    }
    assertNull(loader.get(), "the class loader is kept");
  }

  private static WeakReference<ClassLoader> runInLoader(String main, List<String> path)
      throws IOException, ReflectiveOperationException {
    List<URL> entries = new ArrayList<>();
    for (String entry : path) {
      entries.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader = new URLClassLoader(entries.toArray(URL[]::new), null)) {
      loader.loadClass(main).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
      return new WeakReference<>(loader);
    }
  }
}
