package dev.gangway;

import static dev.gangway.testing.Checks.assertContains;
import static dev.gangway.testing.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/** What a GPU cannot run is refused on every device, by name and place, before anything runs. */
@AlsoOnDriverDouble
class LambdaRefusalsTest {
  private static final Path SOURCE =
      Path.of("java/gangway/src/test/java/dev/gangway/LambdaRefusalsTest.java");
  private static final Pattern FRAME =
      Pattern.compile(
          "\tin dev\\.gangway\\.LambdaRefusalsTest\\S*\\(LambdaRefusalsTest\\.java:(\\d+)\\)");

  private static int shared;

  private final int[] out = new int[4];
  private int total;

  @AfterEach
  void nothingRan() {
    assertArrayEquals(new int[4], out);
    assertEquals(0, total + shared);
  }

  /** Returns the lines of this file that a refusal names, with the innermost first. */
  private static List<String> linesNamedBy(Executable call, String construct) {
    String message = assertRefused(CompileException.class, call, construct).getMessage();
    try {
      List<String> source = Files.readAllLines(SOURCE);
      List<String> lines =
          FRAME
              .matcher(message)
              .results()
              .map(frame -> source.get(Integer.parseInt(frame.group(1)) - 1))
              .toList();
      assertFalse(lines.isEmpty(), message);
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The code must be on the innermost line of this file that the refusal names. */
  private static void refuses(Device device, String construct, String code, Parallel.IntBody body) {
    assertContains(linesNamedBy(() -> device.parallel().forEach(4, body), construct).get(0), code);
  }

  private static int digits(int value) {
    return Integer.toString(value).length();
  }

  private static int width(int value) {
    return digits(value) + 2;
  }

  @OnEveryDevice
  void aRefusalGivesTheChainOfCalls(Device device) {
    Parallel.IntBody body =
        i -> {
          out[i] = 1;
          out[i] += i > 2 ? width(i) : 0;
        };
    for (int count : new int[] {4, 1, 0}) {
      List<String> lines = linesNamedBy(() -> device.parallel().forEach(count, body), "strings");
      assertEquals(3, lines.size());
      assertContains(lines.get(0), "Integer.toString(value)");
      assertContains(lines.get(1), "digits(value)");
      assertContains(lines.get(2), "width(i)");
    }
  }

  @OnEveryDevice
  void stringsAndCollections(Device device) {
    String text = "word";
    List<Integer> list = new ArrayList<>(List.of(1));
    Map<Integer, Integer> map = new HashMap<>();
    refuses(device, "strings", "charAt", i -> out[i] = text.charAt(i));
    refuses(device, "strings", "+ i", i -> out[i] = ("n" + i).length());
    refuses(device, "collections", "list.get", i -> out[i] = list.get(0));
    refuses(device, "collections", "map.put", i -> map.put(i, i));
    refuses(device, "collections", "ArrayList", i -> out[i] = new ArrayList<>(i).size());
    refuses(device, "streams", "IntStream", i -> out[i] = IntStream.range(0, i).sum());
    assertEquals(Map.of(), map);
  }

  private static int factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
  }

  private static int quotient(int n) {
    try {
      return 12 / n;
    } catch (ArithmeticException e) {
      return -1;
    }
  }

  private synchronized int guarded() {
    return total;
  }

  @OnEveryDevice
  void recursionCatchesAndLocks(Device device) {
    refuses(device, "recursion", "factorial(n - 1)", i -> out[i] = factorial(i));
    refuses(device, "catch", "12 / n", i -> out[i] = quotient(i));
    refuses(device, "synchronized", "guarded()", i -> out[i] = guarded());
  }

  @OnEveryDevice
  void writesToFields(Device device) {
    refuses(device, "field dev.gangway.LambdaRefusalsTest.total", "total +=", i -> total += i);
    refuses(device, "field dev.gangway.LambdaRefusalsTest.shared", "shared =", i -> shared = i);
    Philox outside = new Philox(1, 2);
    refuses(device, "did not make", "nextInt", i -> out[i] = outside.nextInt());
  }

  @OnEveryDevice
  void whatOnlyTheHostHas(Device device) {
    Random random = new Random(1);
    refuses(device, "Philox", "random.next", i -> out[i] = random.nextInt());
    refuses(device, "Philox", "Math.random", i -> out[i] = (int) (Math.random() * 9));
    // Maven replaces System.out with a subclass, which is refused for what its own code does.
    PrintStream console = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    refuses(device, "input or output", "println", i -> console.println(i));
    refuses(device, "nanoTime", "nanoTime", i -> out[i] = (int) System.nanoTime());
    Parallel parallel = device.parallel();
    refuses(device, "Parallel", "forEach(2", i -> parallel.forEach(2, k -> out[k] = 1));
  }

  @OnEveryDevice
  void arraysThatADeviceCannotHold(Device device) {
    int[][][] cube = new int[4][4][4];
    Integer[] boxes = {1, 2, 3, 4};
    refuses(device, "not a constant", "new int[i]", i -> out[i] = new int[i].length);
    refuses(device, "16384 bytes", "4097", i -> out[i] = new int[4097].length);
    refuses(device, "two dimensions", "cube[", i -> out[i] = cube[i][i][i]);
    refuses(device, "array of objects", "boxes[", i -> out[i] = boxes[i]);
  }

  @OnEveryDevice
  void whatADeviceArrayCannotDoThere(Device device) {
    try (DeviceArray<float[]> floats = device.allocate(float[].class, 4)) {
      refuses(device, "holds floats", "getInt", i -> out[i] = floats.getInt(i));
      refuses(device, "DeviceArray.fill", "fill", i -> floats.fill(1));
    }
  }

  @OnEveryDevice
  void everyKindOfLoopIsChecked(Device device) {
    Parallel parallel = device.parallel();
    linesNamedBy(() -> parallel.sum(4, i -> digits(i)), "strings");
    linesNamedBy(() -> parallel.select(4, i -> digits(i) > 0), "strings");
    linesNamedBy(() -> parallel.forEach(2, 2, (x, y) -> out[x] = digits(y)), "strings");
    linesNamedBy(() -> parallel.reduceLong(1, 0, i -> i, (a, b) -> digits((int) a)), "strings");
    linesNamedBy(
        () -> parallel.forEachBlock(1, 2, block -> block.forEach(t -> block.forEach(u -> {}))),
        "inside another Block.forEach");
    linesNamedBy(
        () -> parallel.forEachBlock(1, 2, block -> out[0] = new byte[49_153].length), "each block");
  }

  @OnEveryDevice
  void aFunctionIsCheckedForEachClassThatItHas(Device device) {
    Parallel.IntBody fit = i -> {};
    Parallel.IntBody unfit = i -> out[i] = digits(i);
    for (Parallel.IntBody given : List.of(fit, unfit, fit, unfit)) {
      Parallel.IntBody body = i -> given.accept(i);
      if (given == fit) {
        device.parallel().forEach(0, body);
      } else {
        refuses(device, "strings", "toString", body);
      }
    }
  }
}
