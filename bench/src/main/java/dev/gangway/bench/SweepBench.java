package dev.gangway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.Device;
import dev.gangway.bench.Sweep.Pass;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Every operation through every interface, beside the stock way of doing the same. The argument
 * {@code sweep=PARTS:ROWS} narrows it by two regular expressions, either of which may be empty.
 */
final class SweepBench {
  /** Adds its rows for one device and one pass. */
  @FunctionalInterface
  interface Body {
    void run(Sweep sweep) throws Exception;
  }

  private record Part(String name, Body body) {}

  private static final List<Part> PARTS =
      List.of(
          // One part a line. In a fresh process, each meets what those before it have started.
          new Part("allocate", SweepAllocations::run));

  private SweepBench() {}

  static void run(String selection) throws Exception {
    SweepReport report = new SweepReport();
    runParts(devices(), Pass.WARM, selection, report::add);
    inChild(List.of("taskset", "-c", twoCores()), Pass.TWO_CORES, selection, devices(), report);
    for (Device device : devices()) {
      inChild(List.of(), Pass.FIRST_CALL, selection, List.of(device), report);
    }
    report.summarize();
  }

  /** Takes a pass, a selection and devices, and prints each result as a line for the parent. */
  public static void main(String[] arguments) throws Exception {
    List<Device> devices =
        List.of(arguments).subList(2, arguments.length).stream().map(Device::of).toList();
    runParts(
        devices, Pass.valueOf(arguments[0]), arguments[1], row -> System.out.println(row.toLine()));
  }

  private static List<Device> devices() {
    return Device.best().isGpu()
        ? List.of(Device.best(), Device.of("cpu"))
        : List.of(Device.best());
  }

  private static void runParts(List<Device> devices, Pass pass, String selection, Sweep.Sink sink)
      throws Exception {
    String[] patterns = (selection + ":").split(":", 3);
    for (Device device : devices) {
      for (Part part : PARTS) {
        if (Pattern.compile(patterns[0]).matcher(part.name).find()) {
          long start = System.nanoTime();
          part.body.run(new Sweep(device, pass, Pattern.compile(patterns[1]), sink));
          device.trim();
          System.err.printf(
              Locale.ROOT,
              "%s, %s, %s: %.1f s%n",
              part.name,
              device.name(),
              pass,
              (System.nanoTime() - start) / 1e9);
        }
      }
    }
  }

  private static void inChild(
      List<String> prefix, Pass pass, String selection, List<Device> devices, SweepReport report)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(prefix);
    String libraries = "gangway.bench.libraries";
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xmx8g", "-XX:+UseG1GC", "-D" + libraries + "=" + System.getProperty(libraries)));
    if (System.getProperty("gangway.library") != null) {
      options.add("-Dgangway.library=" + System.getProperty("gangway.library"));
    }
    command.addAll(
        Peers.javaCommand(Peers.THIS_JAVA, options, SweepBench.class, pass.name(), selection));
    devices.forEach(device -> command.add(device.name()));
    Peers.outputOf(new ProcessBuilder(command))
        .lines()
        .map(SweepResult::parse)
        .forEach(report::add);
  }

  /** Returns the first two cores that this process may use. */
  private static String twoCores() throws IOException {
    String allowed =
        Files.readAllLines(Path.of("/proc/self/status"), UTF_8).stream()
            .filter(line -> line.startsWith("Cpus_allowed:"))
            .findFirst()
            .orElseThrow();
    var mask = new BigInteger(allowed.split("\\s+", 2)[1].replace(",", ""), 16);
    return String.join(
        ",",
        IntStream.range(0, mask.bitLength())
            .filter(mask::testBit)
            .limit(2)
            .mapToObj(Integer::toString)
            .toList());
  }
}
