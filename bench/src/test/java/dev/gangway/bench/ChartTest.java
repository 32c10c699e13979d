package dev.gangway.bench;

import static dev.gangway.testing.Checks.assertContains;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ChartTest {
  private static List<String> printedBy(Runnable benchmark) {
    PrintStream usual = System.out;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setOut(new PrintStream(log, true, UTF_8));
    try {
      benchmark.run();
    } finally {
      System.setOut(usual);
    }
    return log.toString(UTF_8).lines().toList();
  }

  private static void someRows() {
    System.out.println("cuda:0 (A & B), 16 cores, Java 25.0.3+9-LTS");
    Table.begin("copy");
    Table.compareRates("upload 1 GiB", 1 << 30, 0.04, "stock", 0.16, 4.5);
    Table.compareRates("upload 1 GiB", 1 << 30, 0.02, "stock", 0.16, 4.5);
    Table.compareRates("upload 1 GiB", 1 << 30, 0.02, "pinned (ceiling)", 0.019, 0.8);
    Table.compare("8192 x 8192 x 8192, NN (split, 134.4 TFLOP/s)", 0.01, "cuBLAS from C", 0.02, 2);
    Table.absent("top 100 of 1,000 rows of 10^6 floats", "PyTorch", "not installed");
  }

  @Test
  void eachHeadlineGetsABarAsLongAsItsLatestRatio() {
    String svg = Chart.draw(printedBy(ChartTest::someRows));
    List<String> lengths =
        Pattern.compile("class='bar'.* width='(.*?)'")
            .matcher(svg)
            .results()
            .map(bar -> bar.group(1))
            .toList();
    assertEquals(List.of("400.0", "100.0"), lengths);
    assertContains(
        svg, ">8.0", ">2.0", "53.7 GB/s; stock CUDA: 6.71 GB/s", "A &amp; B, 16 cores, JDK 25<");
    assertFalse(svg.contains("PyTorch"));
  }

  @Test
  void bracketsInANameCountUnlessTheyAreANote() {
    String svg =
        Chart.draw(
            printedBy(
                () -> {
                  Table.compare("y = f(x), 10^8, Java arrays", 1, "stock copies alone", 8, 6);
                  Table.compare("cgemm 8192 x 8192 x 8192 (split)", 1, "cuBLAS from C", 2, 2);
                }));
    assertContains(svg, "A lambda", ">8.0", "CGEMM", ">2.0");
  }

  @Test
  void aLogWithNoHeadlineIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> Chart.draw(List.of("make: *** Error 1")));
  }
}
