package dev.gangway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What Linux says that this process holds. */
public final class ThisProcess {
  private ThisProcess() {}

  /** Returns the resident set in KiB. */
  public static long residentKib() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  /** Returns the number of open descriptors. */
  public static long descriptors() throws IOException {
    return list("/proc/self/fd").size();
  }

  /** Returns whether a file with this in its path is mapped, as a loaded library is. */
  public static boolean hasMapped(String name) throws IOException {
    return Files.readString(Path.of("/proc/self/maps"), ISO_8859_1).contains(name);
  }

  /** Returns each thread's name, which Linux cuts to 15 bytes. */
  public static List<String> threadNames() throws IOException {
    List<String> names = new ArrayList<>();
    for (Path task : list("/proc/self/task")) {
      try {
        names.add(Files.readString(task.resolve("comm")).strip());
      } catch (IOException e) {
        names.add("a thread that just ended");
      }
    }
    return names;
  }

  private static List<Path> list(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(folder))) {
      return entries.toList();
    }
  }
}
