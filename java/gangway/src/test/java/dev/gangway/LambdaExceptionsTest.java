package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** What a lambda throws comes out as it would from a plain loop, and the device stays usable. */
@AlsoOnDriverDouble
class LambdaExceptionsTest {
  private static final int COUNT = 5000;
  private static final int BAD = 4321;

  static final class Overdrawn extends RuntimeException {
    private static final long serialVersionUID = 1;

    final long amount;

    Overdrawn(long amount, Half kind) {
      super("short of " + amount + " " + kind);
      this.amount = amount;
    }
  }

  /** The frames in this class that lie above its innermost lambda, and that lambda's own. */
  private static List<String> ownFrames(Throwable thrown) {
    List<String> frames =
        Arrays.stream(thrown.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith(LambdaExceptionsTest.class.getName()))
            .map(
                frame ->
                    frame.getMethodName() + " " + frame.getFileName() + ":" + frame.getLineNumber())
            .toList();
    int lambda = 0;
    while (lambda < frames.size() && !frames.get(lambda).startsWith("lambda$")) {
      lambda++;
    }
    assertTrue(lambda < frames.size(), () -> "no lambda among " + frames);
    return frames.subList(0, lambda + 1);
  }

  private static Throwable assertThrowsAlike(Executable plain, Executable call) {
    Throwable expected = assertThrows(Throwable.class, plain);
    Throwable actual = assertThrows(Throwable.class, call, expected.toString());
    assertEquals(expected.getClass(), actual.getClass(), actual::toString);
    // The JVM describes these two in words of its own, which change from release to release.
    if (!(expected instanceof NullPointerException || expected instanceof ClassCastException)) {
      assertEquals(expected.getMessage(), actual.getMessage());
    }
    assertEquals(ownFrames(expected), ownFrames(actual));
    return actual;
  }

  private static Throwable assertThrowsAsInJava(Parallel parallel, Parallel.IntBody body) {
    return assertThrowsAlike(() -> body.accept(BAD), () -> parallel.forEach(COUNT, body));
  }

  record Cell(int value) {}

  private static int makeMistake(int kind, int zero, int[] flat, int[][] rows, Cell cell) {
    int[] own = new int[3];
    Object either = zero == 0 ? rows : cell;
    Cell missing = zero == 0 ? null : cell;
    return switch (kind) {
      case 1 -> flat[flat.length + zero];
      case 2 -> flat[zero - 1];
      case 3 -> rows[zero + 2][0];
      case 4 -> rows[0][zero + 3];
      case 5 -> own[zero + 3]++;
      case 6 -> 7 / zero;
      case 7 -> (int) (7L % zero);
      case 8 -> missing.value();
      case 9 -> ((Cell) either).value();
      case 10 -> Math.addExact(Integer.MAX_VALUE - zero, 1);
      case 11 -> Math.toIntExact(zero + (1L << 40));
      case 12 -> Objects.checkIndex(zero + 5, 5);
      case 13 -> Math.floorMod(7, zero);
      case 14 -> Atomics.add(flat, zero + 9, 1);
      default -> zero;
    };
  }

  private static Parallel.IntBody mistake(int kind, int[] out) {
    int[] flat = new int[4];
    int[][] rows = new int[2][3];
    Cell cell = new Cell(1);
    return i -> out[i] = makeMistake(i == BAD ? kind : 0, i - BAD, flat, rows, cell);
  }

  @OnEveryRoute
  void theStackTraceShowsTheCallerWhicheverThreadThrew(Parallel parallel) {
    // The last index of a long loop is most often a worker's.
    int[] x = new int[1 << 18];
    for (int round = 0; round < 10; round++) {
      Throwable thrown =
          assertThrows(
              IndexOutOfBoundsException.class, () -> parallel.forEach(x.length, i -> x[i + 1] = i));
      assertTrue(
          Arrays.stream(thrown.getStackTrace())
              .anyMatch(frame -> frame.getMethodName().startsWith("theStackTraceShows")));
    }
  }

  @OnEveryRoute
  void theJvmsOwnChecksThrowTheirExceptions(Parallel parallel) {
    for (int kind = 1; kind <= 14; kind++) {
      assertThrowsAsInJava(parallel, mistake(kind, new int[COUNT]));
    }
    int[] out = new int[COUNT];
    parallel.forEach(COUNT, mistake(0, out));
    assertArrayEquals(IntStream.range(-BAD, COUNT - BAD).toArray(), out);
  }

  @OnEveryRoute(isCostly = true)
  void fastMathKeepsTheChecks(Parallel parallel) {
    for (int kind = 1; kind <= 14; kind++) {
      assertThrowsAsInJava(parallel.withFastMath(), mistake(kind, new int[COUNT]));
    }
  }

  @SuppressWarnings("unchecked")
  private static <X extends Throwable> void throwUndeclared() throws X {
    throw (X) new IOException("as Kotlin may");
  }

  private static void raise(int kind, int i) {
    if (kind == 1) {
      throw new IllegalStateException();
    } else if (kind == 2) {
      throw new IllegalArgumentException(
          "é \"%d\" "
              + i
              + ", "
              + i / 3f
              + ", "
              + i / 7.0
              + ", "
              + (i > 0)
              + (char) i
              + -(1L << i));
    } else if (kind == 3) {
      throw new Overdrawn(i * 1_000_000_000L, i % 2 == 0 ? Half.FP16 : Half.BF16);
    } else if (kind == 4) {
      throw new IllegalStateException(String.format("%05d and %.1f", i, i / 2.0));
    } else if (kind == 5) {
      throw new IllegalStateException("outer", new ArithmeticException("inner " + i));
    } else if (kind == 6) {
      LambdaExceptionsTest.<RuntimeException>throwUndeclared();
    }
    assert kind != 7 : i;
  }

  private static Parallel.IntBody raising(int kind) {
    return i -> raise(i == BAD ? kind : 0, i);
  }

  @OnEveryRoute
  void aThrowBuildsItsOwnException(Parallel parallel) {
    for (int kind = 1; kind <= 7; kind++) {
      Throwable thrown = assertThrowsAsInJava(parallel, raising(kind));
      if (thrown instanceof Overdrawn overdrawn) {
        assertEquals(BAD * 1_000_000_000L, overdrawn.amount);
      } else if (kind == 5) {
        assertEquals("inner " + BAD, thrown.getCause().getMessage());
      }
    }
    parallel.forEach(COUNT, raising(0));
  }

  private static Parallel.IntBody copying(int[] from, int[] to, int shift) {
    return i -> to[i] = from[i + shift];
  }

  @OnEveryRoute
  void aCheckThatOneCallDidNotNeedIsMadeInTheNext(Parallel parallel) {
    int[] from = IntStream.range(0, BAD).toArray();
    int[] to = new int[BAD + 1];
    parallel.forEach(BAD, copying(from, to, 0));
    Parallel.IntBody body = copying(from, to, 0);
    assertThrowsAlike(() -> body.accept(BAD), () -> parallel.forEach(BAD + 1, body));
    Parallel.IntBody wrapping = copying(from, to, Integer.MAX_VALUE);
    assertThrows(ArrayIndexOutOfBoundsException.class, () -> parallel.forEach(2, wrapping));
    parallel.forEach(BAD - 1, copying(from, to, 1));
    assertEquals(BAD - 1, to[BAD - 2]);
  }

  @OnEveryRoute(isCostly = true)
  void aNullArrayThrowsOnlyWhereItIsUsed(Parallel parallel) {
    Parallel.IntBody body = copying(null, new int[COUNT], 0);
    parallel.forEach(0, body);
    assertThrowsAsInJava(parallel, body);
  }

  @OnEveryRoute
  void afterAThrowEachElementIsOldOrNew(Parallel parallel) {
    for (int count : new int[] {COUNT, 3_000_000}) {
      int[] out = new int[count];
      Arrays.fill(out, -7);
      int bad = count / 3 * 2;
      assertThrows(
          ArithmeticException.class,
          () -> parallel.forEach(count, i -> out[i] = i + 0 / (i - bad)));
      assertEquals(-7, out[bad]);
      assertFalse(IntStream.range(0, count).anyMatch(i -> out[i] != i && out[i] != -7));
    }
  }

  @OnEveryRoute
  void aThrowInAPhaseEndsItsBlock(Parallel parallel) {
    int[] divisors = new int[4 * 96];
    Arrays.fill(divisors, 2);
    divisors[200] = 0;
    int[] out = new int[divisors.length];
    Parallel.BlockBody body =
        block -> {
          int[] tile = new int[96];
          block.forEach(t -> tile[t] = 10 / divisors[block.index() * 96 + t]);
          block.forEach(t -> out[block.index() * 96 + t] = tile[95 - t] + 1);
        };
    assertThrowsAlike(
        () -> body.accept(new Block(2, 96)), () -> parallel.forEachBlock(4, 96, body));
    assertArrayEquals(new int[96], Arrays.copyOfRange(out, 2 * 96, 3 * 96));
    divisors[200] = 2;
    parallel.forEachBlock(4, 96, body);
    assertEquals(6 * out.length, Arrays.stream(out).sum());
  }

  @OnEveryRoute(isCostly = true)
  void everyKindOfLoopThrows(Parallel parallel) {
    Parallel.IntToDouble term = i -> Math.floorDiv(100, i - BAD);
    assertThrowsAlike(() -> term.apply(BAD), () -> parallel.sum(COUNT, term));
    assertThrowsAlike(() -> term.apply(BAD), () -> parallel.reduce(COUNT, 0, term, Math::max));
    Parallel.LongCombiner exactly = (a, b) -> Math.addExact(a, b);
    assertThrowsAlike(
        () -> exactly.apply(Long.MAX_VALUE, 1),
        () -> parallel.reduceLong(COUNT, 0, i -> Long.MAX_VALUE / 3, exactly));
    Parallel.Body2D cell = (x, y) -> raise(x == 3 && y == 70 ? 3 : 0, x * y);
    assertThrowsAlike(() -> cell.accept(3, 70), () -> parallel.forEach(9, 99, cell));
    Parallel.IntCondition passes = i -> 100 / (i - BAD) == 0;
    assertThrowsAlike(() -> passes.test(BAD), () -> parallel.select(COUNT, passes));
    try (DeviceArray<int[]> indices = parallel.device().allocate(int[].class, COUNT)) {
      assertThrowsAlike(() -> passes.test(BAD), () -> parallel.select(COUNT, passes, indices));
    }
    assertEquals(IntStream.range(0, BAD).mapToDouble(term::apply).sum(), parallel.sum(BAD, term));
  }

  @OnEveryRoute(isCostly = true)
  void aDeviceArraysSliceHasItsOwnBounds(Parallel parallel) {
    try (DeviceArray<int[]> whole = parallel.device().allocate(int[].class, COUNT)) {
      DeviceArray<int[]> slice = whole.slice(0, BAD);
      Parallel.IntBody body = i -> slice.set(i, 1);
      assertThrowsAlike(() -> body.accept(BAD), () -> parallel.forEach(BAD + 1, body));
      assertEquals(0, whole.getInt(BAD));
      Parallel.LongBody far = i -> slice.set(i + (1L << 32), 1);
      assertThrowsAlike(() -> far.accept(0), () -> parallel.forEach(1L, far));
    }
  }
}
