package ai.rapids.cudf;

import java.util.Objects;

/** Where {@link HostMemoryBuffer#allocate} gets its buffers. */
public class DefaultHostMemoryAllocator implements HostMemoryAllocator {
  private static final boolean PREFERS_PINNED =
      Boolean.parseBoolean(System.getProperty("ai.rapids.cudf.prefer-pinned", "true"));
  private static volatile HostMemoryAllocator current = new DefaultHostMemoryAllocator();

  /** Creates one that asks the {@link PinnedMemoryPool} first. */
  public DefaultHostMemoryAllocator() {}

  /** Returns the allocator in use. */
  public static HostMemoryAllocator get() {
    return current;
  }

  /** Replaces it. */
  public static void set(HostMemoryAllocator hostMemoryAllocator) {
    current = Objects.requireNonNull(hostMemoryAllocator, "the allocator");
  }

  @Override
  public HostMemoryBuffer allocate(long bytes, boolean preferPinned) {
    HostMemoryBuffer pinned = preferPinned ? PinnedMemoryPool.tryAllocate(bytes) : null;
    return pinned != null ? pinned : HostMemoryBuffer.allocateRaw(bytes);
  }

  @Override
  public HostMemoryBuffer allocate(long bytes) {
    return allocate(bytes, PREFERS_PINNED);
  }
}
