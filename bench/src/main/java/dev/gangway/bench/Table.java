package dev.gangway.bench;

import java.util.Locale;

/** Prints results as Markdown rows, as they come. Times are in seconds. */
final class Table {
  /** For a comparison that is shown but has no target. */
  static final double NO_TARGET = 0;

  private Table() {}

  static void begin(String suite) {
    System.out.printf("%n## %s%n%n", suite);
    line("what", "Gangway", "beside", "its figure", "ratio", "target");
    line("---", "---", "---", "---", "---", "---");
  }

  /** The ratio is how many times as fast as the peer Gangway is, and the target its least. */
  static void compare(String what, double ours, String peer, double theirs, double target) {
    line(
        what, time(ours), peer, time(theirs), ratio(theirs / ours), atLeast(theirs / ours, target));
  }

  /** The same, shown as rates. */
  static void compareRates(
      String what, long bytes, double ours, String peer, double theirs, double target) {
    double speedUp = theirs / ours;
    line(
        what,
        rate(bytes, ours),
        peer,
        rate(bytes, theirs),
        ratio(speedUp),
        atLeast(speedUp, target));
  }

  /** The ratio is how many times as long as the peer Gangway takes, and the target its most. */
  static void within(String what, double ours, String peer, double theirs, double most) {
    String target = "at most " + ratio(most) + verdict(ours / theirs <= most);
    line(what, time(ours), peer, time(theirs), ratio(ours / theirs) + " the time", target);
  }

  /** A figure that has a limit rather than a peer. */
  static void limit(String what, double value, String unit, double most) {
    String target = "at most " + number(most) + " " + unit + verdict(value <= most);
    line(what, number(value) + " " + unit, "", "", "", target);
  }

  static void absent(String what, String peer, String reason) {
    line(what, "", peer, "absent: " + reason, "", "");
  }

  /** A row of any other shape. */
  static void line(
      String what, String ours, String peer, String theirs, String ratio, String target) {
    String format = "| %-44s | %10s | %-22s | %10s | %6s | %s |";
    System.out.println(format.formatted(what, ours, peer, theirs, ratio, target));
  }

  static String time(double seconds) {
    if (seconds >= 1) {
      return number(seconds) + " s";
    }
    return seconds >= 1e-3 ? number(seconds * 1e3) + " ms" : number(seconds * 1e6) + " us";
  }

  static String size(long bytes) {
    int unit = Math.min(Long.numberOfTrailingZeros(bytes) / 10, 3);
    return (bytes >> (10 * unit)) + " " + new String[] {"B", "KiB", "MiB", "GiB"}[unit];
  }

  static String verdict(boolean isMet) {
    return isMet ? ": met" : ": MISSED";
  }

  private static String atLeast(double ratio, double target) {
    return target == NO_TARGET ? "" : ratio(target) + verdict(ratio >= target);
  }

  private static String rate(long bytes, double seconds) {
    return number(bytes / seconds / 1e9) + " GB/s";
  }

  private static String ratio(double ratio) {
    return number(ratio) + "x";
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
