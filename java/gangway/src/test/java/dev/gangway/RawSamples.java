package dev.gangway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.raw.Arguments;
import dev.gangway.raw.Cleanup;
import dev.gangway.raw.DeviceMemoryMXBean;
import dev.gangway.raw.Devices;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.FileRef;
import dev.gangway.raw.Host;
import dev.gangway.raw.Kernels;
import dev.gangway.raw.LaunchShape;
import dev.gangway.raw.Memory;
import dev.gangway.raw.MemoryTotals;
import dev.gangway.raw.Monitoring;
import dev.gangway.raw.NativeLibrary;
import dev.gangway.raw.Owned;
import dev.gangway.raw.Programs;
import dev.gangway.raw.Region;
import dev.gangway.raw.Streams;
import dev.gangway.raw.TensorFiles;
import dev.gangway.testing.arguments.Fixture;
import dev.gangway.testing.arguments.Samples;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;

/** What the sweep gives to dev.gangway.raw, where a handle of any kind is a long. */
record RawSamples(ArgumentSweepTest sweep, Fixture fixture, int device) {
  static final String SOURCE = "__device__ float table[4];\n__global__ void touch(int n) {}\n";
  static final String PTX =
      ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry touch() { ret; }\n";

  private static final String RAW =
      "(Devices|FileRef|Kernels|Memory|Programs|Streams|TensorFiles)\\.\\w+:";

  RawSamples(ArgumentSweepTest sweep, Fixture fixture, Device device) {
    this(sweep, fixture, device.ordinal);
  }

  private <T> Samples<T> everywhere(Class<T> type) {
    return sweep.at(".*", type);
  }

  void describe() {
    sweep.at(".*:device", int.class).valid(device, Devices.CPU);
    sweep.at(RAW + "(kernel|parameter|keyType|setting|flags)", int.class).valid(0);
    sweep.at(RAW + "offset|Host.*:byteOffset", long.class).valid(0L);
    sweep.at("Host.*:firstRow", int.class).valid(0);
    sweep.at(RAW + "bytes", long.class).valid(16L);
    sweep.at(".*\\.set(Value|Array|Struct):index", int.class).valid(0);
    sweep.at("NativeLibrary.binding:target", Class.class).valid(Streams.class);
    sweep
        .at("NativeLibrary.binding:tables", String[].class)
        .valid("one", () -> new String[] {"streams"});
    everywhere(NativeLibrary.Binding.class)
        .valid("a class's own", () -> NativeLibrary.binding(Streams.class, "streams"))
        .odd("another class's", () -> NativeLibrary.binding(Streams.class, "memory"))
        .odd("no table", () -> NativeLibrary.binding(Streams.class, "none"))
        .odd("a primitive's", () -> NativeLibrary.binding(int.class, "streams"));
    everywhere(Runnable.class).valid("an action", () -> () -> {});
    everywhere(Cleanup.Attempt.class).valid("an attempt", () -> () -> 0);
    everywhere(Predicate.class).valid("a test", () -> failure -> false);
    everywhere(DeviceMemoryMXBean.class).valid("the bean", this::bean);
    sweep.at("Programs.setSetting:value", long.class).valid(1024L);
    describeHandles();
    describeMemory();
    describePrograms();
    describeFiles();
  }

  private DeviceMemoryMXBean bean() throws JMException {
    System.setProperty("gangway.jmx", "true");
    Monitoring.publish(Devices.CPU);
    System.clearProperty("gangway.jmx");
    return JMX.newMXBeanProxy(
        ManagementFactory.getPlatformMBeanServer(),
        new ObjectName("dev.gangway:type=Memory,name=cpu"),
        DeviceMemoryMXBean.class);
  }

  private long scope() {
    long scope = Devices.createScope(Devices.scope(device));
    AutoCloseable unused = fixture.own(() -> Devices.closeScope(scope));
    return scope;
  }

  private long buffer(int flags) {
    long buffer = Memory.allocate(scope(), 16, flags | Memory.ZEROED);
    fixture.watch(
        "a buffer",
        () -> {
          byte[] bytes = new byte[16];
          Memory.download(
              Devices.defaultStream(device), Host.ofArray(bytes, 0), 0, Region.of(buffer, 0, 16));
          return bytes;
        });
    return buffer;
  }

  private long unfinishedRecording() {
    long recording = Kernels.createRecording(scope());
    Memory.fill(recording, buffer(0), 0, 0, 0, 1);
    return recording;
  }

  private long recording() {
    long recording = unfinishedRecording();
    Kernels.finishRecording(recording);
    return recording;
  }

  private long event() {
    long event = Streams.createEvent(scope());
    Streams.recordEvent(event, Devices.defaultStream(device));
    return event;
  }

  private void describeHandles() {
    handles("scope|parent", this::scope, Devices::closeScope);
    handles("buffer", () -> buffer(0), Memory::close).valid("pinned", () -> buffer(Memory.PINNED));
    handles("stream", () -> Streams.create(scope(), false), Streams::close);
    handles("event|start|end", this::event, Streams::closeEvent);
    handles(
        "program", () -> Programs.compile(scope(), SOURCE, Programs.Options.NONE), Programs::close);
    handles("recording", this::recording, Kernels::closeRecording)
        .valid("unfinished", this::unfinishedRecording)
        .odd("empty", () -> Kernels.createRecording(scope()));
    handles("id", this::fileHandle, FileRef::close);
    everywhere(Owned.Opener.class).valid("a handle", () -> () -> 1);
    everywhere(Owned.class).valid("open", () -> new Owned(() -> 1, id -> {}));
  }

  private Samples<Long> handles(String names, Callable<Long> open, LongConsumer close) {
    return sweep
        .at(RAW + "(" + names + ")", long.class)
        .valid("open", open)
        .odd("closed", () -> closed(open.call(), close))
        .odd("a buffer", () -> buffer(0))
        .odd("an event", this::event)
        .odd("a recording", this::recording)
        .odd("a stream of the CPU", () -> Devices.defaultStream(Devices.CPU));
  }

  private static long closed(long handle, LongConsumer close) {
    close.accept(handle);
    return handle;
  }

  private void describeMemory() {
    everywhere(MemoryTotals.class).valid(Devices.memory(device));
    everywhere(Region.class)
        .valid("16 bytes", () -> Region.of(buffer(0), 0, 16))
        .odd("by address", () -> Region.at(Memory.address(buffer(0)), 16))
        .odd("at a wild address", () -> Region.at(2, 16))
        .odd("closed", () -> Region.of(closed(buffer(0), Memory::close), 0, 16))
        .odd("empty", () -> Region.of(buffer(0), 16, 0))
        .odd("before the start", () -> Region.of(buffer(0), -1, 16))
        .odd("of a negative size", () -> Region.of(buffer(0), 0, -16))
        .odd("of countless rows", () -> new Region(buffer(0), 0, Long.MAX_VALUE, 2, 2))
        .odd("of countless empty rows", () -> new Region(buffer(0), 0, Long.MAX_VALUE, 0, 0))
        .odd("of a negative pitch", () -> new Region(buffer(0), 0, 2, 4, -4));
    everywhere(Host.class)
        .valid("int[4]", () -> Host.ofArray(new int[4], 0))
        .odd("before int[4]", () -> Host.ofArray(new int[4], -4))
        .odd("within an element", () -> Host.ofArray(new int[8], 1))
        .odd("the second of two rows", () -> Host.ofRows(new int[2][4], 1, 0))
        .odd("before two rows", () -> Host.ofRows(new int[2][4], -1, 0))
        .odd("a null row", () -> Host.ofRows(new int[1][], 0, 0))
        .odd("read-only", () -> Host.ofDirect(ByteBuffer.allocateDirect(16).asReadOnlyBuffer(), 0))
        .odd(
            "far past a buffer", () -> Host.ofDirect(ByteBuffer.allocateDirect(8), Long.MAX_VALUE));
  }

  private void describePrograms() {
    sweep.at("Kernels.(find|bind):name", String.class).valid("touch");
    sweep.at(".*:code", byte[].class).valid("PTX", () -> PTX.getBytes(UTF_8));
    sweep.at("Programs.openResource:path", String.class).valid("touch.cu");
    everywhere(Function.class)
        .valid(
            "one source",
            () ->
                path ->
                    path.equals("touch.cu")
                        ? new ByteArrayInputStream(SOURCE.getBytes(UTF_8))
                        : null);
    everywhere(Programs.Options.class)
        .valid("no options", () -> Programs.Options.NONE)
        .odd("an option with a NUL", () -> CompileOptions.NONE.option("-D\0").raw());
    everywhere(LaunchShape.class)
        .valid(new LaunchShape(1, 1, 1, 1, 1, 1, 0))
        .odd(new LaunchShape(-1, 1, 1, 1, 1, 1, 0), new LaunchShape(1, 1, 1, 0, 1, 1, 0))
        .odd(
            new LaunchShape(1, 1, 1, 1 << 16, 1 << 16, 1, 0),
            new LaunchShape(1, 1, 1, 1, 1, 1, -1));
    everywhere(Arguments.class)
        .valid("an int", RawSamples::oneInt)
        .odd("none", () -> new Arguments(0))
        .odd("unset", () -> new Arguments(1));
  }

  private static Arguments oneInt() {
    Arguments arguments = new Arguments(1);
    arguments.setValue(0, ElementType.INT, 1, false);
    return arguments;
  }

  private long fileHandle() throws IOException {
    return FileRef.at(Fixture.newFile(64)).open(scope(), FileRef.READ | FileRef.WRITE);
  }

  private FileRef tensors() throws IOException {
    return fileWith(FileRef.at(ArgumentSweepTest.safetensorsFile()).open(scope(), FileRef.READ));
  }

  private static FileRef fileWith(long handle) {
    return FileRef.privateAt("data").openedAs(handle);
  }

  private void describeFiles() {
    everywhere(FileRef.class)
        .valid("an open file", () -> fileWith(fileHandle()))
        .valid("a path", () -> FileRef.at(Fixture.newFile(64)))
        .odd("a missing file", () -> FileRef.privateAt("missing"))
        .odd("closed", () -> fileWith(closed(fileHandle(), FileRef::close)));
    sweep.at("TensorFiles.*:file", FileRef.class).valid("tensors", this::tensors);
    sweep.at("TensorFiles.*:dtype", int.class).valid(DType.FLOAT32.code());
    everywhere(TensorFiles.Index.class)
        .valid("an index", () -> TensorFiles.index(tensors(), false));
    everywhere(TensorFiles.Entry.class)
        .valid("an entry", () -> TensorFiles.index(tensors(), false).tensors().get("x"));
    sweep.at("Index.new:.*", Map.class).valid(Map.of());
    everywhere(FileRef.Options.class)
        .valid("plain", () -> FileRef.Options.PLAIN)
        .odd(new FileRef.Options(3, null), new FileRef.Options(-1, null));
  }
}
