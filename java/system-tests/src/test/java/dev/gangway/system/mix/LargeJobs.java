package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.DeviceArray;
import dev.gangway.Matrix;
import dev.gangway.Scope;
import dev.gangway.testing.Primitives;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Steps large enough for the routes that small ones never take. */
final class LargeJobs {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("move more than a ring", 4, few(LargeJobs::moveThroughFile)),
          new Operation("read what is not cached", 2, few(LargeJobs::readHoles)),
          new Operation("sort while uploading", 1, few(LargeJobs::sortWhileUploading)),
          new Operation("multiply while uploading", 1, few(a -> multiply(a, 1024))),
          new Operation("multiply on tensor cores", 1, few(LargeJobs::multiplyOnDevice)),
          new Operation("sort in a shortage", 1, LargeJobs::sortInShortage),
          new Operation("multiply in a shortage", 1, LargeJobs::multiplyInShortage));

  private static final int RING_INTS = 4 << 20;

  /** Bounds the heap. */
  private static final Semaphore PLACES = new Semaphore(3);

  private LargeJobs() {}

  private static Operation.Body few(Operation.Body body) {
    return actor -> {
      PLACES.acquire();
      try {
        body.run(actor);
      } finally {
        PLACES.release();
      }
    };
  }

  private static void moveThroughFile(Actor actor) throws IOException {
    int[] values = actor.values(int[].class, actor.random.nextInt(RING_INTS / 4, RING_INTS * 2));
    try (Scope scope = actor.device.newScope()) {
      DeviceArray<int[]> first = scope.allocate(int[].class, values.length).on(actor.stream);
      DeviceArray<int[]> second = scope.allocate(int[].class, values.length).on(actor.stream);
      int position = actor.random.nextInt(10_000);
      first.copyFrom(values);
      first.write(actor.file, position);
      second.read(actor.file, position);
      Values.assertEqual(values, second.toArray(), "a large array");
    } finally {
      Files.deleteIfExists(actor.file);
    }
  }

  private static void readHoles(Actor actor) throws IOException {
    int[] expected = new int[RING_INTS + actor.random.nextInt(RING_INTS / 4)];
    int[] tail = actor.values(int[].class, actor.anyLength());
    int start = expected.length - tail.length;
    System.arraycopy(tail, 0, expected, start, tail.length);
    Files.deleteIfExists(actor.file);
    FileMoves.store(actor.file, (long) start * Integer.BYTES, tail, ByteOrder.nativeOrder());
    try (DeviceArray<int[]> array =
        actor.device.allocateUninitialized(int[].class, expected.length)) {
      array.on(actor.stream).fill(-1);
      array.on(actor.stream).read(actor.file, 0);
      Values.assertEqual(expected, array.toArray(), "a file with a hole");
    }
  }

  /** An odd factor permutes the numbers below a power of two, so the model need not sort. */
  private static void sortPermutation(Actor actor, int length) {
    long factor = actor.random.nextLong() | 1;
    long[] keys = new long[length];
    Arrays.setAll(keys, i -> (i * factor) & (length - 1));
    actor.device.sort(keys);
    assertTrue(IntStream.range(0, length).allMatch(i -> keys[i] == i), "the keys are not sorted");
  }

  private static void sortWhileUploading(Actor actor) {
    sortPermutation(actor, 4 << 20);
  }

  private static void sortInShortage(Actor actor) {
    actor.world.shortage.during(littleRoom(actor), () -> sortPermutation(actor, 1 << 18));
  }

  private static void multiplyInShortage(Actor actor) {
    actor.world.shortage.during(littleRoom(actor), () -> multiply(actor, 500));
  }

  private static int littleRoom(Actor actor) {
    return actor.random.nextInt(256 << 10, 2 << 20);
  }

  private static void multiply(Actor actor, int leastSide) {
    int n = leastSide + actor.random.nextInt(200);
    square(actor, n, a -> actor.device.blas().multiply(a, a, n, n, n));
  }

  /** Java arrays of this size would go in slices, each too small for the tensor cores. */
  private static void multiplyOnDevice(Actor actor) {
    int n = 1400 + actor.random.nextInt(100);
    square(
        actor,
        n,
        values -> {
          try (Scope scope = actor.device.newScope()) {
            Matrix<float[]> a = Matrix.rowMajor(scope.upload(values), n, n);
            DeviceArray<float[]> c = scope.allocate(float[].class, values.length).on(actor.stream);
            actor.device.blas().gemm(a, a, Matrix.rowMajor(c, n, n));
            return c.toArray();
          }
        });
  }

  /** The model checks a few rows, as all would take it seconds. */
  private static void square(Actor actor, int n, UnaryOperator<float[]> squaring) {
    float[] a = Products.smallIntegers(n * n, actor.random);
    float[] c = squaring.apply(a);
    for (int row : new int[] {0, actor.random.nextInt(n), n - 1}) {
      Products.assertSameNumbers(
          Products.product(Primitives.copy(a, row * n, n), a, 1, n, n),
          Primitives.copy(c, row * n, n));
    }
  }
}
