package dev.gangway;

import static dev.gangway.testing.Checks.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each runs in a JVM of its own, since a tool stays connected once it is. */
@AlsoOnDriverDouble
class DiagnosticsTest {
  @TempDir private Path folder;

  @OnEveryDevice
  void aRecordingThatStartsLateHasEveryKindOfEvent(Device device) throws IOException {
    Path file = folder.resolve("late.jfr");
    new ChildJvm().run(Recorded.class, device.name(), folder.toString());
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);

    assertEquals(
        List.of("upload 400", "copy 400", "download 40"),
        rows(events, "Copy", "action", "bytes").subList(0, 3));
    assertEquals(
        List.of(device.name() + " launch scale 2 64"),
        rows(events, "Launch", "device", "action", "kernel", "blocks", "threads"));
    List<String> compiles = rows(events, "Compile", "source", "failure");
    assertEquals("program.cu null", compiles.get(0));
    assertContains(compiles.get(1), "nonsense");
    List<String> files = rows(events, "FileTransfer", "device", "action", "bytes", "failure");
    assertEquals(device.name() + " write 400 null", files.get(0));
    assertTrue(
        files.get(1).startsWith(device.name() + " read 400") && !files.get(1).endsWith("null"),
        files.get(1));
    assertTrue(
        rows(events, "Memory", "device", "live", "pinned").contains(device.name() + " 1024 4096"));
  }

  private static List<String> rows(List<RecordedEvent> events, String type, String... fields) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals("dev.gangway." + type))
        .sorted(Comparator.comparing(RecordedEvent::getStartTime))
        .map(
            event ->
                String.join(
                    " ",
                    Stream.of(fields)
                        .map(field -> String.valueOf(event.<Object>getValue(field)))
                        .toList()))
        .toList();
  }

  @Test
  void aRecordingFromTheCommandLineHasTheFirstCopy() throws IOException {
    Path file = folder.resolve("early.jfr");
    new ChildJvm().options("-XX:StartFlightRecording=filename=" + file).run(RoundTrip.class);
    assertEquals(
        List.of("upload 12", "download 12"),
        rows(RecordingFile.readAllEvents(file), "Copy", "action", "bytes"));
  }

  @Test
  void aRecordingIsJoinedByAnOperationToo() throws IOException {
    for (String first : List.of("sort", "reduce", "sscal")) {
      Path file = folder.resolve(first + ".jfr");
      new ChildJvm().run(OneOperation.class, first, file.toString());
      assertEquals(
          List.of("cpu " + first + (first.equals("sscal") ? " 0" : " 40")),
          rows(RecordingFile.readAllEvents(file), "Operation", "device", "action", "bytes"));
    }
  }

  @Test
  void withNoToolInUseNoneIsLoaded() {
    String loaded = new ChildJvm().options("-verbose:class").run(RoundTrip.class);
    assertContains(loaded, "dev.gangway.raw.Monitoring");
    for (String unwanted :
        List.of(
            "jdk.jfr.internal", "jdk.jfr.Event", "javax.management", "java.lang.foreign.Linker")) {
      assertFalse(loaded.contains(unwanted), unwanted);
    }
  }

  @Test
  void javaBaseAloneIsEnough() {
    new ChildJvm().options("--limit-modules=java.base").run(RoundTrip.class);
    ChildJvm.Result refused =
        new ChildJvm()
            .options("--limit-modules=java.base", "-Dgangway.jmx=true")
            .launch(RoundTrip.class.getName());
    assertContains(refused.output(), "needs the module java.management");
  }

  @OnEveryDevice
  void jmxShowsTheCounters(Device device) {
    String counters =
        new ChildJvm().options("-Dgangway.jmx=true").run(Watched.class, device.name());
    assertEquals("[1024, 2048, 1000000, 4096]\n", counters);
  }

  @Test
  void leakedArraysAreReportedWithTheirAllocation() {
    String report = new ChildJvm().options("-Dgangway.leaks=true").run(Leaky.class);
    String at = ". Allocated\n\tat " + Leaky.class.getName();
    assertContains(
        report,
        "int[1] on cpu was dropped without being closed" + at + ".drop(",
        "int[2] on cpu was dropped without being closed" + at + ".drop(",
        "long[3] on cpu is still open at exit" + at + ".main(");
    assertEquals(3, report.lines().filter(line -> line.startsWith("Gangway:")).count(), report);
    assertEquals("", new ChildJvm().run(Leaky.class));
  }

  static final class RoundTrip {
    private RoundTrip() {}

    public static void main(String[] arguments) {
      try (DeviceArray<int[]> array = Device.of("cpu").upload(new int[3])) {
        array.toArray();
      }
    }
  }

  static final class OneOperation {
    private OneOperation() {}

    public static void main(String[] arguments) throws IOException {
      Blas blas = Device.of("cpu").blas();
      try (DeviceArray<float[]> x = Device.of("cpu").upload(new float[10]);
          jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
        recording.start();
        switch (arguments[0]) {
          case "sort" -> x.sort();
          case "reduce" -> ArrayOps.sum(x);
          default -> blas.scal(2, x);
        }
        recording.dump(Path.of(arguments[1]));
      }
    }
  }

  static final class Recorded {
    private Recorded() {}

    interface Kernels {
      void scale(Grid grid, DeviceArray<int[]> values);
    }

    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[1]);
      try (Scope scope = Device.of(arguments[0]).newScope();
          jdk.jfr.Recording recording = startAfterAnUpload(scope)) {
        work(scope, folder.resolve("data"));
        recording.stop();
        scope.upload(new int[7]).close();
        recording.dump(folder.resolve("late.jfr"));
      }
    }

    private static jdk.jfr.Recording startAfterAnUpload(Scope scope) {
      scope.upload(new int[5]).close();
      jdk.jfr.Recording recording = new jdk.jfr.Recording();
      recording.enable("dev.gangway.Memory").with("period", "endChunk");
      recording.start();
      return recording;
    }

    private static void work(Scope scope, Path data) throws IOException {
      DeviceArray<int[]> first = scope.upload(new int[100]);
      DeviceArray<int[]> second = scope.allocate(int[].class, 100);
      scope.allocatePinned(byte[].class, 4096);
      second.copyFrom(first);
      second.slice(0, 10).toArray();
      Program program = scope.compile("__global__ void scale(int *values) {}");
      program.bind(Kernels.class).scale(Grid.of(2, 64), first);
      assertThrows(CompileException.class, () -> scope.compile("nonsense"));
      first.write(data, 0);
      RuntimeException stop = new IllegalStateException("stop");
      LongConsumer stops =
          done -> {
            throw stop;
          };
      assertSame(
          stop,
          assertThrows(
              RuntimeException.class, () -> second.read(data, 0, ByteOrder.nativeOrder(), stops)));
    }
  }

  static final class Watched {
    private Watched() {}

    public static void main(String[] arguments) throws JMException {
      Device device = Device.of(arguments[0]);
      device.setMemoryLimit(1_000_000);
      try (Scope scope = device.newScope()) {
        scope.allocate(byte[].class, 1024);
        scope.allocate(byte[].class, 2048).close();
        scope.allocatePinned(byte[].class, 4096);
        ObjectName name =
            new ObjectName("dev.gangway:type=Memory,name=" + device.name().replace(":", ""));
        List<Object> counters = new ArrayList<>();
        for (String counter : List.of("LiveBytes", "PooledBytes", "LimitBytes", "PinnedBytes")) {
          counters.add(ManagementFactory.getPlatformMBeanServer().getAttribute(name, counter));
        }
        System.out.println(counters);
      }
    }
  }

  static final class Leaky {
    static final List<Object> KEPT = new ArrayList<>();

    private Leaky() {}

    public static void main(String[] arguments) throws InterruptedException {
      Device cpu = Device.of("cpu");
      drop(cpu);
      while (cpu.memory().liveBytes() > 0) {
        System.gc();
        Thread.sleep(10);
      }
      KEPT.add(cpu.upload(new long[3]));
      try (Scope scope = cpu.newScope()) {
        KEPT.add(scope.newScope().allocate(int[].class, 4));
      }
    }

    private static void drop(Device cpu) {
      cpu.allocate(int[].class, 1).slice(0, 1).close();
      cpu.newScope().allocate(int[].class, 2);
      cpu.allocate(int[].class, 5).close();
      try (Scope scope = cpu.newScope()) {
        scope.allocate(int[].class, 6);
      }
    }
  }
}
