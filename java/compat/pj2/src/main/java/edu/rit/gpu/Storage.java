package edu.rit.gpu;

import dev.gangway.raw.Arguments;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.Host;
import dev.gangway.raw.Memory;
import dev.gangway.raw.Owned;
import dev.gangway.raw.Programs;
import dev.gangway.raw.Region;
import java.lang.ref.Reference;
import java.util.Objects;

/** A variable's device memory. Every copy, whatever its shape, is one transfer. */
final class Storage {
  /** Where a variable's memory comes from: an allocation, or a module's global. */
  @FunctionalInterface
  interface Source {
    Storage obtain(Elements elements, int count);
  }

  private final Gpu gpu;
  private final Elements elements;
  private final long buffer;
  private final long bytes;
  private final long tableBytes;

  /** Null for a global. */
  private final Owned owned;

  @SuppressWarnings("unused") // a collected module would take its globals with it
  private final Module module;

  private Storage(
      Gpu gpu, Module module, Owned owned, Elements elements, Region whole, long tableBytes) {
    this.gpu = gpu;
    this.module = module;
    this.elements = elements;
    this.buffer = whole.buffer();
    this.bytes = whole.rowBytes();
    this.tableBytes = tableBytes;
    this.owned = owned;
  }

  static Source in(Gpu gpu) {
    return (elements, count) -> allocate(gpu, elements, count, 0);
  }

  static Source in(Module module, String name) {
    Objects.requireNonNull(name, "the variable's name is null");
    return (elements, count) ->
        new Storage(
            module.gpu,
            module,
            null,
            elements,
            Failures.find(() -> Programs.global(module.program, name)),
            0);
  }

  /** Starts with the address of each row, so that a kernel can write {@code m[row][column]}. */
  static Storage ofMatrix(Gpu gpu, Elements elements, int rows, int columns) {
    long tableBytes = (long) rows * Long.BYTES;
    Storage storage = allocate(gpu, elements, (long) rows * columns, tableBytes);
    long first = Memory.address(storage.buffer) + tableBytes;
    long[] table = new long[rows];
    for (int row = 0; row < rows; row++) {
      table[row] = first + row * elements.bytes(columns);
    }
    storage.move(true, Region.of(storage.buffer, 0, tableBytes), Host.ofArray(table, 0));
    return storage;
  }

  private static Storage allocate(Gpu gpu, Elements elements, long count, long tableBytes) {
    long bytes = tableBytes + elements.bytes(count);
    Owned buffer =
        Failures.get(
            () -> new Owned(() -> Memory.allocateOrCollect(gpu.scope, bytes, 0), Memory::close));
    return new Storage(gpu, null, buffer, elements, Region.of(buffer.id, 0, bytes), tableBytes);
  }

  void free() {
    if (owned != null) {
      owned.close();
    }
  }

  /** Programs use bytes for raw memory, so those suit any pointer, as structs and matrices do. */
  void passAs(Arguments arguments, int position) {
    boolean isTyped = tableBytes == 0 && elements.primitive() != ElementType.BYTE;
    arguments.setArray(position, isTyped ? elements.primitive() : null, buffer, 0, bytes);
  }

  void copyRange(boolean toDevice, long deviceIndex, Object array, int from, int count) {
    if (elements.primitive() == null) {
      copyBlock(toDevice, deviceIndex, count, new Block(new Object[] {array}, 0, from, 1, count));
    } else {
      move(
          toDevice,
          region(deviceIndex, count, 1, count),
          Host.ofArray(array, elements.bytes(from)));
    }
  }

  /** The device's rows are {@code stride} elements apart. */
  void copyBlock(boolean toDevice, long deviceIndex, int stride, Block host) {
    if (elements.primitive() != null) {
      move(
          toDevice,
          region(deviceIndex, stride, host.rows(), host.columns()),
          Host.ofRows(host.allRows(), host.row(), elements.bytes(host.column())));
      return;
    }
    long mostRows = Math.max(1, StructBytes.LARGEST / elements.bytes(host.columns()));
    for (long done = 0; done < host.rows(); done += mostRows) {
      int rows = (int) Math.min(mostRows, host.rows() - done);
      Block part =
          new Block(host.mirror(), host.row() + (int) done, host.column(), rows, host.columns());
      copyStructs(
          toDevice, region(deviceIndex + done * stride, stride, rows, host.columns()), part);
    }
  }

  private void copyStructs(boolean toDevice, Region device, Block host) {
    StructBytes packed = new StructBytes(host, elements.size());
    if (toDevice) {
      packed.pack();
    }
    move(toDevice, device, Host.ofArray(packed.array(), 0));
    if (!toDevice) {
      packed.unpack();
    }
  }

  private Region region(long index, int stride, int rows, int columns) {
    return new Region(
        buffer,
        tableBytes + elements.bytes(index),
        rows,
        elements.bytes(columns),
        elements.bytes(stride));
  }

  private void move(boolean toDevice, Region device, Host host) {
    try {
      if (toDevice) {
        Memory.upload(gpu.stream, device, host, device.rowBytes());
      } else {
        Memory.download(gpu.stream, host, device.rowBytes(), device);
      }
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
