package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.randomcode.JavaCompiler;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Code that is very large or deep is translated or refused, also on a small stack. The CPU device
 * translates and prints a lambda for a report, though it compiles nothing.
 */
class LargeLambdasTest {
  private static final long SMALL_STACK = 192 << 10;
  private static final String TOO_LARGE = "is too large once all its calls are inlined";

  private final Parallel parallel = Device.of("cpu").parallel().reportingTo(report -> {});

  @TempDir Path scratch;

  /** The format is given each number from 0, and the one after it. */
  private static String repeat(int count, String format) {
    return IntStream.range(0, count)
        .mapToObj(i -> format.formatted(i, i + 1))
        .collect(Collectors.joining("\n"));
  }

  private static <T> T onStackOf(long bytes, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(null, task, "stack of " + bytes, bytes);
    thread.setDaemon(true);
    thread.start();
    return task.get(1, MINUTES);
  }

  private IntUnaryOperator compile(String members) throws Exception {
    String source =
        """
        public class Large implements java.util.function.IntUnaryOperator {
          static int[] table = new int[100];
          static int limit = 1 << 20;
          public int applyAsInt(int i) { return m0(i); }
        """
            + members
            + "}";
    JavaCompiler compiler = JavaCompiler.available().get(0);
    return onStackOf(
        1L << 28,
        () -> {
          ClassLoader loader = compiler.compile(Map.of("Large", source), scratch.resolve("large"));
          return (IntUnaryOperator) loader.loadClass("Large").getConstructor().newInstance();
        });
  }

  private void assertRuns(Parallel loops, String members) throws Exception {
    IntUnaryOperator function = compile(members);
    long sum = onStackOf(SMALL_STACK, () -> loops.sumLong(1, i -> function.applyAsInt(i)));
    assertEquals(function.applyAsInt(0), sum);
  }

  private void assertRefusedAs(String reason, String members) throws Exception {
    IntUnaryOperator function = compile(members);
    onStackOf(
        SMALL_STACK,
        () ->
            assertRefused(
                CompileException.class,
                () -> parallel.sumLong(1, i -> function.applyAsInt(i)),
                reason,
                "Large.java"));
  }

  @Test
  void hugeMethodsAreRefused() throws Exception {
    String steps = "i = i * 3 + 1;".repeat(10_000);
    assertRefusedAs(
        TOO_LARGE,
        "static int m0(int i) { return m1(m1(m1(m1(i)))); } static int m1(int i) {"
            + steps
            + "return i; }");
  }

  @Test
  void callsThatDoubleAtEachLevelAreRefused() throws Exception {
    assertRefusedAs(
        TOO_LARGE,
        repeat(40, "static int m%d(int i) { return m%2$d(i) + m%2$d(i + 1); }")
            + "static int m40(int i) { return i; }");
  }

  @Test
  void soAreSuchCallsThatComputeNothing() throws Exception {
    assertRefusedAs(
        TOO_LARGE,
        repeat(40, "static int m%d(int i) { return m%2$d(m%2$d(i)); }")
            + "static int m40(int i) { return i; }");
  }

  @Test
  void callsThatNestTooDeepAreRefused() throws Exception {
    assertRefusedAs(
        "has calls nested more than 48 deep",
        repeat(60, "static int m%d(int i) { return m%d(i) + 1; }")
            + "static int m60(int i) { return i; }");
  }

  @Test
  void soAreFunctionsThatNestTooDeep() throws Exception {
    String type = "java.util.function.IntUnaryOperator";
    assertRefusedAs(
        "has calls nested more than 48 deep",
        "static int m0(int x) { "
            + type
            + " f0 = i -> i;"
            + repeat(60, type + " f%2$d = i -> f%1$d.applyAsInt(i) + 1;")
            + "return f60.applyAsInt(x); }");
  }

  /** Tries the loop at the very end of the stack, and then with more and more to spare. */
  @SuppressWarnings("InfiniteRecursion") // until the stack overflows
  private long sumFromEndOfStack(Parallel.IntToLong term, int depth) {
    try {
      return sumFromEndOfStack(term, depth + 1);
    } catch (StackOverflowError | CompileException tooDeep) {
      if (depth % 64 != 0) {
        throw tooDeep;
      }
      return parallel.sumLong(1, term);
    }
  }

  @Test
  void aStackThatIsNearlyFullDoesNotCrashTheJvm() throws Exception {
    String type = "java.util.function.IntUnaryOperator";
    // Each level is met near the top first. So deep down the translator makes no call to the JVM,
    // which would notice the end of the stack by itself.
    IntUnaryOperator function =
        compile(
            "interface Face0 { default int get() { return 7; } }"
                + repeat(190, "interface Face%2$d extends Face%1$d {}")
                + "static final class Leaf implements Face190 {} static Leaf leaf = new Leaf();"
                + "static Large self = new Large(); int f0(int i) { return leaf.get(); }"
                + repeat(
                    42,
                    "int f%2$d(int i) { " + type + " f = self::f%1$d; return f.applyAsInt(i); }")
                + "int m0(int i) {"
                + repeat(43, "i = f%d(i);")
                + "return i; }");
    // A class whose initialiser overflows the stack can never be used, so all are used once first.
    assertEquals(0, onStackOf(SMALL_STACK, () -> parallel.sumLong(1, i -> i)));
    assertEquals(7, onStackOf(1 << 20, () -> sumFromEndOfStack(i -> function.applyAsInt(i), 0)));
  }

  @Test
  void branchesMayNestDeep() throws Exception {
    assertRuns(
        parallel,
        "static int m0(int i) { int sum = 0;"
            + repeat(1500, "if (i < limit) { sum += table[i];")
            + "}".repeat(1500)
            + "return sum; }");
  }

  @Test
  void loopsMayNestDeep() throws Exception {
    assertRuns(
        parallel,
        "static int m0(int i) { int k0 = 0, sum = 0;"
            + repeat(120, "for (int k%2$d = k%1$d; k%2$d < 1; k%2$d++) {")
            + "sum += table[k120] + 1;"
            + "}".repeat(120)
            + "return sum; }");
  }

  @Test
  void loopsThatNestTooDeepAreRefused() throws Exception {
    assertRefusedAs(
        TOO_LARGE,
        "static int m0(int i) {"
            + repeat(700, "for (int k%d = 0; k%1$d < i; k%1$d++) {")
            + "i++;"
            + "}".repeat(700)
            + "return i; }");
  }

  @Test
  void anIndexMayBeALongChainOfSteps() throws Exception {
    assertRuns(
        parallel,
        "static int m0(int i) {"
            + "if (i < limit) i = i * 3 + 1 & 63;".repeat(3000)
            + "return table[i]; }");
  }

  @Test
  void manyAccessesMayLieUnderManyConditions() throws Exception {
    assertRuns(
        parallel,
        "static int m0(int i) { int sum = 0;"
            + "if (i >= limit) return 0;".repeat(200)
            + "sum += m1(i);".repeat(25)
            + "return sum; } static int m1(int i) { int[] t = table; int sum = 0;"
            + "sum += t[i];".repeat(700)
            + "return sum; }");
  }

  @Test
  void fastMathFollowsSharedOperandsOnlySoFar() throws Exception {
    assertRuns(
        parallel.withFastMath(),
        "static int m0(int i) { double d = (float) i; float sum = 0;"
            + "d = Math.fma(d, d, d);".repeat(11)
            + repeat(3000, "sum += (float) (d + (i + %d));")
            + "return (int) sum; }");
  }

  @Test
  void aVariableWithTooManyObjectsIsRefused() throws Exception {
    assertRefusedAs(
        "may refer to more than 128 objects",
        "record Box(int value) {} static int m0(int i) { Box box = new Box(0);"
            + repeat(200, "if (i == %d) box = new Box(%d);")
            + "return box.value(); }");
  }
}
