package dev.gangway.bench;

import static dev.gangway.bench.SweepCase.LARGE;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.raw.ElementType.BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import ai.rapids.cudf.CuFile;
import ai.rapids.cudf.CuFileBuffer;
import ai.rapids.cudf.CuFileReadHandle;
import ai.rapids.cudf.CuFileWriteHandle;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceFile;
import dev.gangway.Scope;
import dev.gangway.bench.Timing.Work;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The sweep's transfers between an array of one shape and a cached file. The stock way is a
 * FileChannel call on a direct buffer, and on a GPU a copy of that.
 */
final class SweepFiles implements AutoCloseable {
  private static final String CUFILE = "CuFile";
  private static final int TENSORS = 7;

  private final Sweep sweep;
  private final SweepCase job;
  private final Scope scope;
  private final DeviceArray<Object> array;
  private final Scratch file = Scratch.create();
  private final Path path = file.path();
  private final FileChannel channel = FileChannel.open(path, READ, WRITE);
  private final ByteBuffer host;
  private final StockArray stock;
  private final String peer;

  private SweepFiles(Sweep sweep, SweepCase job, boolean hasOwnStream) throws IOException {
    this.sweep = sweep;
    this.job = job;
    scope = sweep.device().newScope();
    array = hasOwnStream ? job.allocate(scope).on(scope.newStream()) : job.allocate(scope);
    host = ByteBuffer.allocateDirect(job.count());
    stock = StockArray.of(sweep.device(), job, hasOwnStream);
    peer = sweep.device().isGpu() ? "FileChannel, cudaMemcpy" : "FileChannel";
    channel.write(host, job.offset());
  }

  static void run(Sweep sweep) throws Exception {
    for (SweepCase job : SweepCase.all(sweep, List.of(BYTE), 1003, 20_011, LARGE, 170_000_009)) {
      try (SweepFiles files = new SweepFiles(sweep, job, false)) {
        files.throughGangway();
        if (job.count() <= LARGE) {
          files.throughCuFile();
        }
      }
    }
    for (int count : SweepCase.onThreads(sweep)) {
      onThreads(sweep, SweepCase.of(BYTE, count));
    }
  }

  static void tensors(Sweep sweep) throws Exception {
    for (SweepCase job : SweepCase.sizes(sweep, BYTE, 1003, LARGE, 70_000_027)) {
      try (SweepFiles files = new SweepFiles(sweep, job, false);
          Scratch tensors = Scratch.create()) {
        files.npy(tensors);
        files.safetensors(tensors.path());
      }
    }
  }

  /** The stock way has no header to read or write, and its memory beforehand. */
  private void npy(Scratch npy) throws Exception {
    job.row(sweep, "write a new .npy file", API)
        .prepare(npy::delete)
        .compare(
            () -> array.writeNpy(npy.path()),
            peer,
            () -> {
              try (FileChannel opened = FileChannel.open(npy.path(), CREATE, WRITE)) {
                move(opened, false, 0);
              }
            });
    array.writeNpy(npy.path());
    job.row(sweep, "read a .npy file", API)
        .compare(
            sweep.toTheEnd(() -> scope.readNpy(npy.path()).close()), peer, byPath(true, false));
  }

  /** The stock way reads all of the tensors as one. */
  private void safetensors(Path target) throws Exception {
    StringJoiner header = new StringJoiner(",", "{", "}");
    for (long i = 0; i < TENSORS; i++) {
      long start = job.count() * i / TENSORS;
      long end = job.count() * (i + 1) / TENSORS;
      header.add(
          "\"t%s\":{\"dtype\":\"U8\",\"shape\":[%s],\"data_offsets\":[%s,%s]}"
              .formatted(i, end - start, start, end));
    }
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + header.length() + job.count());
    bytes.order(LITTLE_ENDIAN).putLong(header.length()).put(header.toString().getBytes(UTF_8));
    Files.write(target, bytes.array());
    Work read =
        () -> {
          try (Scope own = scope.newScope()) {
            own.openSafetensors(target).readAll();
          }
        };
    job.row(sweep, "read " + TENSORS + " safetensors", API)
        .compare(sweep.toTheEnd(read), peer, byPath(true, false));
  }

  private static void onThreads(Sweep sweep, SweepCase job) throws Exception {
    List<SweepFiles> each = new ArrayList<>();
    while (each.size() < Sweep.THREADS) {
      each.add(new SweepFiles(sweep, job, true));
    }
    String peer = each.get(0).peer;
    job.rowOnThreads(sweep, "read a file", API)
        .compareOnThreads(i -> each.get(i)::read, peer, i -> each.get(i).byPath(true, false));
    job.rowOnThreads(sweep, "write a file", API)
        .compareOnThreads(i -> each.get(i)::write, peer, i -> each.get(i).byPath(false, false));
    for (SweepFiles files : each) {
      files.close();
    }
  }

  private void read() throws IOException {
    array.read(path, job.offset());
    array.stream().synchronize();
  }

  private void write() throws IOException {
    array.write(path, job.offset());
  }

  private void throughGangway() throws Exception {
    DeviceFile open = scope.openForWriting(path);
    job.row(sweep, "read a file", API).compare(this::read, peer, byPath(true, false));
    job.row(sweep, "read an open file", API)
        .compare(
            sweep.toTheEnd(() -> open.read(array, job.offset())),
            peer,
            () -> move(channel, true, job.offset()));
    job.row(sweep, "write a file", API).compare(this::write, peer, byPath(false, false));
    job.row(sweep, "write an open file", API)
        .compare(
            () -> open.write(array, job.offset()), peer, () -> move(channel, false, job.offset()));
    job.row(sweep, "append", API)
        .prepare(this::cutBack)
        .compare(() -> array.append(path), peer, byPath(false, true));
  }

  private void throughCuFile() throws Exception {
    File name = path.toFile();
    int at = job.offset();
    try (CuFileBuffer buffer = CuFileBuffer.allocate(job.count(), false);
        CuFileReadHandle reader = new CuFileReadHandle(name.getPath());
        CuFileWriteHandle writer = new CuFileWriteHandle(name.getPath())) {
      job.row(sweep, "write a file", CUFILE)
          .compare(
              () -> CuFile.writeDeviceBufferToFile(name, at, buffer), peer, byPath(false, false));
      job.row(sweep, "write an open file", CUFILE)
          .compare(
              () -> writer.write(buffer, job.count(), at), peer, () -> move(channel, false, at));
      job.row(sweep, "read a file", CUFILE)
          .compare(
              () -> CuFile.readFileToDeviceBuffer(buffer, name, at), peer, byPath(true, false));
      job.row(sweep, "read an open file", CUFILE)
          .compare(() -> reader.read(buffer, at), peer, () -> move(channel, true, at));
      job.row(sweep, "append", CUFILE)
          .prepare(this::cutBack)
          .compare(() -> CuFile.appendDeviceBufferToFile(name, buffer), peer, byPath(false, true));
    }
  }

  private void cutBack() throws IOException {
    channel.truncate((long) job.offset() + job.count());
  }

  private Work byPath(boolean reads, boolean appends) {
    return () -> {
      try (FileChannel opened = FileChannel.open(path, reads ? READ : WRITE)) {
        move(opened, reads, appends ? opened.size() : job.offset());
      }
    };
  }

  private void move(FileChannel opened, boolean reads, long position) throws Exception {
    boolean isGpu = sweep.device().isGpu();
    if (isGpu && !reads) {
      stock.moveDirect(false, host).run();
    }
    host.clear();
    int moved = reads ? opened.read(host, position) : opened.write(host, position);
    if (moved != job.count()) {
      throw new IOException("only " + moved + " bytes moved");
    }
    if (isGpu && reads) {
      stock.moveDirect(true, host).run();
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
    file.close();
    stock.close();
    scope.close();
  }
}
