package dev.gangway.bench;

import static dev.gangway.bench.Table.NO_TARGET;
import static java.nio.file.StandardOpenOption.READ;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceFile;
import dev.gangway.PinnedArray;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** A file that is not cached, beside what the disk gives to direct reads that go nowhere. */
final class DiskBench {
  private static final int BLOCK = 4096;
  private static final int TURNS = 4;

  /** A way to ask the disk: so many threads, each with requests of one size. */
  private record Load(int threads, int requestBytes) {}

  private static final List<Load> LOADS = List.of(new Load(16, 1 << 20), new Load(4, 16 << 20));

  private DiskBench() {}

  static void run(Device device) throws Exception {
    long bytes = device.isGpu() ? 4L << 30 : 1L << 30;
    try (DeviceArray<byte[]> array = device.allocate(byte[].class, bytes);
        Scratch file = Scratch.create()) {
      Scratch.scramble(array);
      byte[] end = array.slice(bytes - BLOCK, BLOCK).toArray();
      try (DeviceFile open = device.openForWriting(file.path())) {
        open.write(array, 0);
        open.flush();
      }
      array.fill(0);
      device.trim();
      evict(file.path());
      double ours = Double.MAX_VALUE;
      double disk = Double.MAX_VALUE;
      double growth = 0;
      for (int turn = 0; turn < TURNS; turn++) { // a shared disk's speed drifts
        disk = Math.min(disk, timeDirectRead(file.path(), LOADS.get(turn % LOADS.size())));
        Files.setLastModifiedTime(file.path(), FileTime.fromMillis(turn)); // so, a first read
        Files.writeString(Path.of("/proc/self/clear_refs"), "5"); // resets the peak
        double before = peakMebibytes();
        ours = Math.min(ours, timeRead(array, file.path()));
        growth = Math.max(growth, peakMebibytes() - before);
      }
      double again = timeRead(array, file.path()); // last, as emptying the cache slows what follows
      if (!Arrays.equals(end, array.slice(bytes - BLOCK, BLOCK).toArray())) {
        throw new IllegalStateException("the array differs from the file");
      }
      String what = "read, not cached, " + Table.size(bytes);
      String peer = "direct read (ceiling)";
      Table.compareRates(what, bytes, ours, peer, disk, 0.9);
      Table.compareRates(
          "its second read, which fills the cache", bytes, again, peer, disk, NO_TARGET);
      Table.limit("host memory added by those reads", growth, "MiB", 128);
    }
  }

  private static double timeRead(DeviceArray<byte[]> array, Path path) throws IOException {
    long start = System.nanoTime();
    array.read(path, 0);
    array.stream().synchronize();
    return (System.nanoTime() - start) / 1e9;
  }

  private static void evict(Path path) throws IOException, InterruptedException {
    ProcessBuilder dd =
        new ProcessBuilder("dd", "if=" + path, "iflag=nocache", "count=0", "status=none");
    if (dd.inheritIO().start().waitFor() != 0) {
      throw new IOException("dd could not drop " + path + " from the page cache");
    }
  }

  private static double timeDirectRead(Path path, Load load) throws Exception {
    AtomicLong seats = new AtomicLong();
    AtomicLong next = new AtomicLong();
    ExecutorService threads = Executors.newFixedThreadPool(load.threads);
    try (PinnedArray<byte[]> memory =
            Device.of("cpu").allocatePinned(byte[].class, (long) load.threads * load.requestBytes);
        FileChannel channel = FileChannel.open(path, READ, directOption())) {
      memory.fill(1);
      ByteBuffer room =
          memory.asByteBuffer(); // on huge pages: scattered ones can halve the disk's rate
      long size = channel.size();
      Callable<Object> reader =
          () -> {
            int seat = (int) seats.getAndIncrement();
            ByteBuffer own = room.slice(seat * load.requestBytes, load.requestBytes);
            for (long at; (at = next.getAndAdd(load.requestBytes)) < size; ) {
              if (channel.read(own.clear(), at) != load.requestBytes) {
                throw new IOException("a direct read stopped short at " + at);
              }
            }
            return own;
          };
      long start = System.nanoTime();
      for (Future<Object> done : threads.invokeAll(Collections.nCopies(load.threads, reader))) {
        done.get();
      }
      return (System.nanoTime() - start) / 1e9;
    } finally {
      threads.shutdown();
    }
  }

  /** By name, since javac warns of any mention of that class. */
  private static OpenOption directOption() throws ReflectiveOperationException {
    return (OpenOption)
        Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
  }

  private static double peakMebibytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
        .sum();
  }
}
