package dev.gangway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Draws the headline rows of {@code make bench}'s output as an SVG. It needs no other class, so
 * {@code java} runs this file as it is.
 */
public final class Chart {
  private static final Pattern MACHINE =
      Pattern.compile("\\S+ \\((.+)\\), (\\d+ cores), Java (\\d+).*");

  /** What, Gangway's figure, the peer, its figure and the ratio, as {@link Table} prints them. */
  private static final Pattern ROW =
      Pattern.compile("\\|([^|]+)\\|([^|]+)\\|([^|]+)\\|([^|]+)\\| +(\\d+\\.?\\d*)x \\|.*");

  private static final int WIDTH = 780;
  private static final int MARGIN = 20;
  private static final int HEADER = 84;
  private static final int ROW_HEIGHT = 42;
  private static final int BARS_START = 310;
  private static final int LONGEST_BAR = 400;

  /** The background is painted too, since a page's theme need not be the browser's. */
  private static final String STYLE =
      """
      <style>
        text { font-family: Helvetica, Arial, sans-serif; fill: #1f2328 }
        .page { fill: #ffffff } .note { fill: #59636e } .bar { fill: #1f6feb } .peer { stroke: #1f2328 }
        @media (prefers-color-scheme: dark) {
          text { fill: #f0f6fc }
          .page { fill: #0d1117 } .note { fill: #9198a1 } .bar { fill: #4493f8 } .peer { stroke: #f0f6fc }
        }
      </style>
      """;

  /** A bar's two captions, and the names of its row and its peer in the log. */
  private record Headline(String job, String against, String row, String peer) {}

  private static final List<Headline> HEADLINES =
      List.of(
          new Headline(
              "A lambda over 100 million Java floats",
              "stock copies alone",
              "y = f(x), 10^8, Java arrays",
              "stock copies alone"),
          new Headline("Upload a 1 GiB Java array", "stock CUDA", "upload 1 GiB", "stock"),
          new Headline(
              "Read a cached 1 GiB file to the GPU",
              "read + stock CUDA",
              "read, cached, 1 GiB",
              "read + stock"),
          new Headline(
              "Sort 100 million ints",
              "stock CUDA + CUB",
              "sort 100,000,000 ints",
              "copy + CUB + copy"),
          new Headline(
              "FFT of 16 million points in a Java array",
              "stock CUDA + cuFFT",
              "16777216 from a Java array, device.fft()",
              "copies and cuFFT"),
          new Headline(
              "Sum 100 million rows by 1,000 keys",
              "CuPy",
              "sum 10^8 floats by 10^3 keys",
              "CuPy's bincount"),
          new Headline(
              "Top 100 of 1,000 rows of a million",
              "PyTorch",
              "top 100 of 1,000 rows of 10^6 floats",
              "PyTorch"),
          new Headline(
              "Replay 100 kernel launches",
              "launches from C",
              "replay of 100 launches, until done",
              "one by one"),
          new Headline("SGEMM, n = 8,192", "cuBLAS", "8192 x 8192 x 8192, NN", "cuBLAS from C"),
          new Headline("CGEMM, n = 8,192", "cuBLAS", "cgemm 8192 x 8192 x 8192", "cuBLAS from C"));

  private record Bar(Headline headline, String ours, String theirs, String ratioAsPrinted) {
    double ratio() {
      return Double.parseDouble(ratioAsPrinted);
    }
  }

  private Chart() {}

  /** Takes the SVG's path and then saved logs. Of two rows with one name, the later counts. */
  public static void main(String[] arguments) {
    if (arguments.length < 2 || !arguments[0].endsWith(".svg")) {
      System.err.println("usage: Chart OUTPUT.svg LOG...");
      System.exit(2);
    }
    List<String> log = new ArrayList<>();
    try {
      for (String file : List.of(arguments).subList(1, arguments.length)) {
        log.addAll(new String(Files.readAllBytes(Path.of(file)), UTF_8).lines().toList());
      }
      Files.writeString(Path.of(arguments[0]), draw(log));
    } catch (IOException | IllegalArgumentException e) {
      System.err.println("Chart: " + e);
      System.exit(1);
    }
  }

  static String draw(List<String> log) {
    List<Bar> bars = new ArrayList<>();
    for (Headline headline : HEADLINES) {
      find(headline, log)
          .ifPresentOrElse(
              bars::add, () -> System.err.println("Left out, as no log has it: " + headline.row));
    }
    if (bars.isEmpty()) {
      throw new IllegalArgumentException("the logs have none of make bench's headline rows");
    }
    return svg(bars, machines(log));
  }

  private static Optional<Bar> find(Headline headline, List<String> log) {
    return log.stream()
        .map(ROW::matcher)
        .filter(Matcher::matches)
        .filter(row -> nameOf(row).equals(headline.row) && cell(row, 3).equals(headline.peer))
        .reduce((earlier, later) -> later)
        .map(row -> new Bar(headline, cell(row, 2), cell(row, 4), cell(row, 5)));
  }

  /** What follows in brackets varies from run to run. */
  private static String nameOf(Matcher row) {
    return cell(row, 1).replaceFirst(" \\(.*", "");
  }

  private static String cell(Matcher row, int number) {
    return row.group(number).strip().replace(" us", " \u00b5s");
  }

  private static String machines(List<String> log) {
    Set<String> found = new LinkedHashSet<>();
    log.stream()
        .map(MACHINE::matcher)
        .filter(Matcher::matches)
        .forEach(line -> found.add(line.replaceAll("$1, $2, JDK $3")));
    return String.join("; ", found);
  }

  private static String svg(List<Bar> bars, String machines) {
    int bottom = HEADER + bars.size() * ROW_HEIGHT;
    double unit = LONGEST_BAR / bars.stream().mapToDouble(Bar::ratio).reduce(1, Math::max);
    String title = "Times as fast as the peer, measured in the same run";
    StringBuilder svg = new StringBuilder();
    svg.append(
            format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' role='img'>",
                WIDTH, bottom + MARGIN / 2))
        .append(format("<title>%s</title>", title))
        .append(STYLE)
        .append(format("<rect class='page' width='100%%' height='100%%' rx='8'/>"))
        .append(text(MARGIN, 32, "font-size='17' font-weight='bold'", title))
        .append(text(MARGIN, 52, "class='note' font-size='12'", machines));
    for (int i = 0; i < bars.size(); i++) {
      svg.append(row(bars.get(i), HEADER + i * ROW_HEIGHT, unit));
    }
    return svg.append(
            format(
                "<path class='peer' stroke-dasharray='3 3' d='M%.1f %dV%d'/>",
                BARS_START + unit, HEADER - 4, bottom - 6))
        .append(
            text(
                BARS_START + unit,
                HEADER - 9,
                "class='note' font-size='12' text-anchor='middle'",
                "the peer"))
        .append("</svg>\n")
        .toString();
  }

  private static String row(Bar bar, int top, double unit) {
    double length = bar.ratio() * unit;
    String figures = bar.ours + "; " + bar.headline.against + ": " + bar.theirs;
    String ratio = bar.ratioAsPrinted + "\u00d7";
    return text(MARGIN, top + 14, "font-size='14'", bar.headline.job)
        + text(MARGIN, top + 30, "class='note' font-size='12'", figures)
        + format(
            "<rect class='bar' x='%d' y='%d' width='%.1f' height='24'/>",
            BARS_START, top + 5, length)
        + text(
            BARS_START + Math.max(length, unit) + 6,
            top + 22,
            "font-size='14' font-weight='bold'",
            ratio);
  }

  private static String text(double x, int y, String attributes, String content) {
    String escaped = content.replace("&", "&amp;").replace("<", "&lt;");
    return format("<text x='%.1f' y='%d' %s>%s</text>", x, y, attributes, escaped);
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation is no dependency of this module
  private static String format(String element, Object... values) {
    return String.format(Locale.ROOT, element, values) + "\n";
  }
}
