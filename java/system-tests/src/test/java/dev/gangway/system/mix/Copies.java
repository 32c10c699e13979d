package dev.gangway.system.mix;

import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceRows;
import dev.gangway.PinnedArray;
import dev.gangway.testing.Primitives;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;

/** Steps that move and fill elements. */
final class Copies {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("upload", 300, a -> upload(a, a.anyPart())),
          new Operation("download", 400, a -> download(a, a.anyPart())),
          new Operation("copy", 200, a -> copy(a, a.anyPart())),
          new Operation("copy within an array", 80, a -> copyWithin(a, a.anyPart())),
          new Operation("copy, close and scribble", 80, a -> copyAndScribble(a, a.anyPart())),
          new Operation("copy through pinned memory", 80, a -> throughPinned(a, a.anyPart())),
          new Operation("copy through another device", 40, a -> throughCpu(a, a.anyPart())),
          new Operation("move rows", 80, a -> moveRows(a, a.anyPart())),
          new Operation("move a buffer", 80, Copies::moveBuffer),
          new Operation("fill", 150, Copies::fill),
          new Operation("set and get", 80, Copies::setAndGet));

  private Copies() {}

  private static <T> void upload(Actor actor, Part<T> part) {
    int margin = actor.random.nextInt(9);
    T source = actor.values(part.type(), margin + part.length());
    part.view().copyFrom(source, margin, part.length());
    part.expect(Primitives.copy(source, margin, part.length()));
    System.arraycopy(source, 0, source, margin, part.length()); // it is ours again at once
  }

  private static <T> void download(Actor actor, Part<T> part) {
    T destination = actor.values(part.type(), part.length() + 8);
    T expected = Primitives.copy(destination);
    int margin = actor.random.nextInt(9);
    part.view().copyTo(destination, margin, part.length());
    part.check(Primitives.copy(destination, margin, part.length()));
    System.arraycopy(part.expected(), 0, expected, margin, part.length());
    Values.assertEqual(expected, destination, "the array around a download");
  }

  private static <T> void copy(Part<T> from, Part<T> to) {
    to.view().copyFrom(from.view());
    to.expect(from.expected());
  }

  private static <T> void copy(Actor actor, Part<T> from) {
    copy(from, actor.part(from.type(), from.length()));
  }

  private static <T> void copyWithin(Actor actor, Part<T> part) {
    int length = 1 + actor.random.nextInt(part.length());
    copy(part.anyPart(length), part.anyPart(length));
  }

  private static <T> void copyAndScribble(Actor actor, Part<T> from) {
    copy(actor, from);
    actor.mirrors.remove(from.mirror());
    from.mirror().array.close();
    actor.stream = actor.any(actor.streams);
    actor.allocate(from.type(), from.mirror().length());
  }

  private static <T> void throughPinned(Actor actor, Part<T> from) {
    try (PinnedArray<T> pinned = actor.scope.allocatePinned(from.type(), from.length())) {
      Part<T> to = actor.part(from.type(), from.length());
      pinned.on(actor.stream).copyFrom(from.view());
      to.view().copyFrom(pinned);
      to.expect(from.expected());
      if (actor.random.nextBoolean()) {
        from.check(pinned.on(actor.stream).toArray());
      }
    }
  }

  /** Nothing orders two devices' streams, so this waits for each. */
  private static <T> void throughCpu(Actor actor, Part<T> from) {
    try (DeviceArray<T> other = Device.of("cpu").allocate(from.type(), from.length())) {
      Part<T> to = actor.part(from.type(), from.length());
      actor.stream.synchronize();
      other.copyFrom(from.view());
      to.view().copyFrom(other);
      to.expect(from.expected());
    }
  }

  private static <T> void moveRows(Actor actor, Part<T> part) {
    int stride = Values.length(part.length(), actor.random);
    int length = 1 + actor.random.nextInt(stride);
    int count = Math.min(part.length() / stride, 2000);
    DeviceRows<T> rows = part.view().rows(count, length, stride);
    T expected = part.expected();
    T[] found = rows.toArray();
    for (int row = 0; row < count; row++) {
      Values.assertEqual(Primitives.copy(expected, row * stride, length), found[row], "a row");
      found[row] = actor.values(part.type(), length);
      System.arraycopy(found[row], 0, expected, row * stride, length);
    }
    rows.copyFrom(found);
    part.expect(expected);
  }

  private static void moveBuffer(Actor actor) {
    Part<int[]> part = actor.part(int[].class);
    int bytes = part.length() * Integer.BYTES;
    ByteBuffer buffer =
        actor.random.nextBoolean() ? ByteBuffer.allocateDirect(bytes) : ByteBuffer.allocate(bytes);
    buffer.order(actor.any(FileMoves.ORDERS));
    part.view().copyTo(buffer);
    int[] values = new int[part.length()];
    buffer.asIntBuffer().get(values);
    part.check(values);
    values = actor.values(int[].class, part.length());
    buffer.asIntBuffer().put(values);
    part.view().copyFrom(buffer);
    part.expect(values);
  }

  static void fill(Actor actor) {
    fill(actor.part(actor.any(List.of(byte[].class, short[].class, int[].class, long[].class))));
  }

  private static <T> void fill(Part<T> part) {
    long value = Array.getLong(part.actor().values(part.type(), 1), 0);
    part.view().fill(value);
    part.expect(Primitives.fromBits(part.type(), part.length(), i -> value));
  }

  private static void setAndGet(Actor actor) {
    Part<double[]> pair = actor.part(double[].class, 2);
    double value = actor.random.nextDouble();
    pair.view().set(0, value);
    pair.expect(new double[] {value});
    pair.check(new double[] {pair.view().getDouble(0), pair.view().getDouble(1)});
  }
}
