package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import jdk.jfr.StackTrace;

/** The Flight Recorder's events. While a recording runs, src/jni/events.c calls in with each. */
final class FlightEvents implements FlightRecorderListener {
  private FlightEvents() {}

  static void connect() {
    NativeLibrary.binding(Devices.class, "devices").bind(); // a drop-in may not have needed them
    NativeLibrary.binding(FlightEvents.class, "events").bind();
    FlightRecorder.register(Copy.class);
    FlightRecorder.register(Launch.class);
    FlightRecorder.register(Compile.class);
    FlightRecorder.register(FileTransfer.class);
    FlightRecorder.register(Operation.class);
    FlightRecorder.addPeriodicEvent(Usage.class, FlightEvents::sampleMemory);
    FlightRecorder.addListener(new FlightEvents());
    listenIfRecording();
  }

  @Override
  public void recordingStateChanged(Recording changed) {
    listenIfRecording();
  }

  /**
   * It looks again until the answer holds, since a lock here could deadlock with the recorder's
   * own.
   */
  private static void listenIfRecording() {
    boolean isOn;
    do {
      isOn = isRecording();
      listen(isOn);
    } while (isOn != isRecording());
  }

  private static boolean isRecording() {
    return FlightRecorder.getFlightRecorder().getRecordings().stream()
        .anyMatch(recording -> recording.getState() == RecordingState.RUNNING);
  }

  private static native void listen(boolean isOn);

  /** Takes a gw_trace_kind, and gives null if no recording wants it. */
  @SuppressWarnings("unused") // called from C
  private static Object begin(int kind) {
    Activity event =
        switch (kind) {
          case 0 -> new Copy();
          case 1 -> new Launch();
          case 2 -> new Compile();
          case 3 -> new FileTransfer();
          default -> new Operation();
        };
    event.begin();
    return event.isEnabled() ? event : null;
  }

  @SuppressWarnings("unused") // called from C
  private static void end(
      Object begun,
      byte[] device,
      byte[] action,
      byte[] subject,
      byte[] failure,
      long bytes,
      long blocks,
      long threads) {
    Activity event = (Activity) begun;
    event.end();
    if (event.shouldCommit()) {
      event.device = text(device);
      event.action = text(action);
      event.failure = text(failure);
      event.describe(text(subject), bytes, blocks, threads);
      event.commit();
    }
  }

  private static String text(byte[] utf8) {
    return utf8 == null ? null : new String(utf8, UTF_8);
  }

  private static void sampleMemory() {
    for (int device = Devices.CPU; device < Devices.gpusFound(); device++) {
      MemoryTotals usage = Devices.memory(device, false);
      Usage event = new Usage();
      event.device = Devices.name(device);
      event.live = usage.live();
      event.pooled = usage.pooled();
      event.limit = usage.limit();
      event.pinned = usage.pinned();
      event.staging = usage.staging();
      event.commit();
    }
  }

  @Category("Gangway")
  abstract static class Activity extends Event {
    @Label("Device")
    String device;

    @Label("Action")
    String action;

    @Label("Failure")
    String failure;

    abstract void describe(String subject, long bytes, long blocks, long threads);
  }

  abstract static class Sized extends Activity {
    @Label("Size")
    @DataAmount
    long bytes;

    @Override
    void describe(String subject, long bytes, long blocks, long threads) {
      this.bytes = bytes;
    }
  }

  @Name("dev.gangway.Copy")
  @Label("Device Copy")
  @Description("A copy to, from or within a device, for as long as the caller took")
  @StackTrace(false)
  static final class Copy extends Sized {}

  @Name("dev.gangway.Launch")
  @Label("Kernel Launch")
  @Description("The queueing of a kernel or a recording; on the CPU device, its run")
  @StackTrace(false)
  static final class Launch extends Activity {
    @Label("Kernel")
    String kernel;

    @Label("Blocks")
    long blocks;

    @Label("Threads per Block")
    long threads;

    @Override
    void describe(String subject, long bytes, long blocks, long threads) {
      this.kernel = subject;
      this.blocks = blocks;
      this.threads = threads;
    }
  }

  @Name("dev.gangway.Compile")
  @Label("Kernel Compilation")
  @Description("A compilation of CUDA C, or its look-up in the disk cache")
  static final class Compile extends Sized {
    @Label("Source")
    String source;

    @Override
    void describe(String subject, long bytes, long blocks, long threads) {
      this.source = subject;
      this.bytes = bytes;
    }
  }

  @Name("dev.gangway.FileTransfer")
  @Label("Device File Transfer")
  @Description("A read, write or append between a file and a device")
  static final class FileTransfer extends Sized {
    @Label("Path")
    String path;

    @Override
    void describe(String subject, long bytes, long blocks, long threads) {
      this.path = subject;
      this.bytes = bytes;
    }
  }

  @Name("dev.gangway.Operation")
  @Label("Device Operation")
  @Description("A sort, an array operation or a BLAS routine, for as long as the caller took")
  @StackTrace(false)
  static final class Operation extends Sized {}

  @Name("dev.gangway.Memory")
  @Label("Device Memory")
  @Category("Gangway")
  @Period("1 s")
  @StackTrace(false)
  static final class Usage extends Event {
    @Label("Device")
    String device;

    @Label("Live")
    @DataAmount
    long live;

    @Label("Pooled")
    @DataAmount
    long pooled;

    @Label("Limit")
    @DataAmount
    long limit;

    @Label("Pinned")
    @DataAmount
    long pinned;

    @Label("Staging")
    @DataAmount
    long staging;
  }
}
