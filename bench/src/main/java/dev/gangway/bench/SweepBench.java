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
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Every operation through every interface, beside the stock way of doing the same. The argument
 * {@code sweep=PARTS:ROWS} narrows it by two regular expressions, either of which may be empty.
 * They are looked for in names like "copies on cpu, WARM" and in those of the rows.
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
          new Part("allocate", SweepAllocations::run),
          new Part("copies", SweepCopies::run),
          new Part("files", SweepFiles::run),
          new Part("sorts", SweepSorts::run),
          new Part("array-ops", SweepArrayOps::run),
          new Part("jcuda-memory", SweepJCuda::run),
          new Part("buffers", SweepBuffers::run),
          new Part("data-from-c", SweepDataFromC::run),
          new Part("packed-sorts", SweepSorts::packed),
          new Part("small-types", SweepArrayOps::onSmallTypes),
          new Part("tables", SweepTables::run),
          new Part("tensor-files", SweepFiles::tensors),
          new Part("futures", SweepFutures::run),
          new Part("jcuda-boxes", SweepBoxes::run),
          new Part("jcuda-pools", SweepPools::run),
          new Part("jcurand", SweepRandom::run),
          new Part("lambdas", SweepLambdas::run),
          new Part("programs", SweepPrograms::run),
          new Part("launches", SweepLaunches::run),
          new Part("recordings", SweepRecordings::run),
          new Part("cpu-kernels", CpuKernelBench::sweep),
          new Part("streams", SweepStreams::run),
          new Part("dpus", SweepDpus::run),
          new Part("blas", SweepBlas::run),
          new Part("level3", SweepBlas::level3),
          new Part("products", SweepProducts::run),
          new Part("fft", FftBench::sweep),
          new Part("solvers", SweepSolvers::run),
          new Part("first-calls", SweepFirstCalls::run),
          new Part("spark", SparkBench::map));

  private SweepBench() {}

  /** Each pass over a device has a process of its own, where the drop-ins use that device too. */
  static void run(String selection) throws Exception {
    SweepReport report = new SweepReport();
    boolean hasFailed = false;
    for (Device device : Stream.of(Device.best(), Device.of("cpu")).distinct().toList()) {
      for (Pass pass : Pass.values()) {
        Process child =
            new ProcessBuilder(command(device, pass, selection))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        child.inputReader(UTF_8).lines().forEach(report::add);
        hasFailed |= child.waitFor() != 0;
      }
    }
    report.summarize();
    if (hasFailed) {
      throw new IllegalStateException("a part of the sweep failed, so rows are missing");
    }
  }

  /** Takes a pass and a selection, and prints each result as a line for the parent. */
  public static void main(String[] arguments) {
    Pass pass = Pass.valueOf(arguments[0]);
    String[] patterns = (arguments[1] + ":").split(":", 3);
    boolean hasFailed = false;
    for (Part part : PARTS) {
      String name = part.name + " on " + Device.best().name() + ", " + pass;
      if (Pattern.compile(patterns[0]).matcher(name).find()) {
        hasFailed |=
            !run(name, part.body, new Sweep(Device.best(), pass, Pattern.compile(patterns[1])));
      }
    }
    System.exit(hasFailed ? 1 : 0);
  }

  private static boolean run(String name, Body body, Sweep sweep) {
    long start = System.nanoTime();
    try {
      body.run(sweep);
      return true;
    } catch (Exception | LinkageError e) {
      e.printStackTrace(System.err);
      return false;
    } finally {
      System.err.println(name + ": " + Table.time((System.nanoTime() - start) / 1e9));
      if (sweep.isFull()) {
        sweep.device().trim();
      }
    }
  }

  private static List<String> command(Device device, Pass pass, String selection)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (pass == Pass.TWO_CORES) {
      command.addAll(List.of("taskset", "-c", twoCores()));
    }
    List<String> options = new ArrayList<>(List.of("-Xmx24g", "-XX:+UseG1GC"));
    options.addAll(Peers.ownSettings());
    options.add("-Dgangway.device=" + device.name());
    command.addAll(
        Peers.javaCommand(Peers.THIS_JAVA, options, SweepBench.class, pass.name(), selection));
    return command;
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
