package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The calls of gangway/device.h, and those on a device's memory as a whole. */
public final class Devices {
  /** The CPU's ordinal. */
  public static final int CPU = -1;

  private static final NativeLibrary.Binding[] NATIVES = {
    NativeLibrary.binding(Devices.class, "devices"),
    NativeLibrary.binding(Memory.class, "memory"),
    NativeLibrary.binding(Streams.class, "streams"),
    NativeLibrary.binding(Programs.class, "programs"),
    NativeLibrary.binding(Kernels.class, "kernels")
  };

  private Devices() {}

  private static void load() {
    for (NativeLibrary.Binding natives : NATIVES) {
      natives.bind();
    }
    Monitoring.poll();
  }

  private static void loadWithPreference() {
    load();
    prefer(System.getProperty("gangway.device", "").getBytes(UTF_8));
  }

  /** Returns the device that the settings name, else the first GPU, else the CPU. */
  public static int best() {
    loadWithPreference();
    return named(null);
  }

  /** Returns the device with a name such as "cpu" or "cuda:0". */
  public static int of(String name) {
    load();
    return named(name.getBytes(UTF_8));
  }

  /** Returns the number of usable GPUs. */
  public static int gpuCount() {
    load();
    return countGpus();
  }

  /** Returns the devices that a CUDA drop-in sees: the GPUs, or the CPU alone if it was chosen. */
  public static int[] visibleToCuda() {
    loadWithPreference();
    if (cpuIsChosen()) {
      return new int[] {CPU};
    }
    int[] ordinals = new int[countGpus()];
    for (int i = 0; i < ordinals.length; i++) {
      ordinals[i] = i;
    }
    return ordinals;
  }

  /** Returns the name that {@link #of} takes. */
  public static String name(int device) {
    return device == CPU ? "cpu" : "cuda:" + device;
  }

  /** Returns the maker's name for a device. */
  public static String model(int device) {
    return new String(modelUtf8(device), UTF_8);
  }

  /** Returns the list of devices and libraries. */
  public static String report() {
    loadWithPreference();
    return new String(reportUtf8(), UTF_8);
  }

  /** Returns whether this JVM lets native code work on Java arrays in place. */
  public static native boolean pinsArrays();

  /** Returns processors, major and minor compute capability, and bytes of memory. */
  public static native long[] properties(int device);

  /** Returns the device's own scope. */
  public static native long scope(int device);

  /** Returns the device's default stream. */
  public static native long defaultStream(int device);

  /** Returns a gw_counter. */
  public static native long counter(int device, int counter);

  /** Waits for all of the device's streams. */
  public static native void synchronize(int device);

  /** Returns how much memory is in use, pooled and free. */
  public static MemoryTotals memory(int device) {
    return memory(device, true);
  }

  /** Without the driver the free bytes are 0, but no context starts and a lost device answers. */
  static MemoryTotals memory(int device, boolean asksDriver) {
    long[] bytes = memoryUsage(device, asksDriver);
    return new MemoryTotals(bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5]);
  }

  private static native long[] memoryUsage(int device, boolean asksDriver);

  /** Returns the number of GPUs without looking for them: 0 until something else has. */
  static native int gpusFound();

  /** Limits the device memory that Gangway takes. */
  public static native void setMemoryLimit(int device, long bytes);

  /** Gives idle memory back. */
  public static native void trim(int device);

  /** Returns the fewest host keys of an {@link ElementType#keyType} that go to the device. */
  public static native long sortThreshold(int device, int keyType);

  /** Sets that threshold. */
  public static native void setSortThreshold(int device, int keyType, long count);

  /** Returns a new scope inside another. */
  public static native long createScope(long parent);

  /** Closes a scope and all that it owns; returns false if it was not open. */
  public static native boolean closeScope(long scope);

  private static native void prefer(byte[] name);

  private static native int named(byte[] nameOrNullForBest);

  private static native int countGpus();

  private static native boolean cpuIsChosen();

  private static native byte[] modelUtf8(int device);

  private static native byte[] reportUtf8();
}
