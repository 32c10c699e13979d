package dev.gangway.bench;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/** Prints the sweep's rows as they come, and sums them up. */
final class SweepReport {
  private static final int WORST_SHOWN = 40;

  /** How much dearer a unit of work may get in a larger job, which fits fewer caches. */
  private static final double GROWTH_SLACK = 1.5;

  /** Memory that does not depend on the job, such as the transfer engine's rings. */
  private static final long FIXED_BYTES = 32 << 20;

  private final List<SweepResult> results = new ArrayList<>();

  /** Takes a result's line, or a finished row of the table that says what was left out. */
  void add(String line) {
    if (line.startsWith("|")) {
      System.out.println(line);
      return;
    }
    SweepResult result = SweepResult.parse(line);
    results.add(result);
    print(result);
  }

  void summarize() {
    List<SweepResult> misses =
        results.stream()
            .filter(result -> result.ratio() < Sweep.TARGET)
            .sorted(comparingDouble(SweepResult::ratio))
            .toList();
    Table.begin("sweep: the worst rows");
    misses.stream().limit(WORST_SHOWN).forEach(SweepReport::print);
    List<Growth> growths = growths();
    System.out.printf("%n## sweep: growth%n%n");
    System.out.println("| what | job | time | the stock way's time | memory | |");
    System.out.println("| --- | --- | --- | --- | --- | --- |");
    growths.forEach(Growth::print);
    System.out.printf(
        Locale.ROOT,
        "%n%d rows, %d below %.1fx the stock way; %d of %d operations grow faster than their job.%n",
        results.size(),
        misses.size(),
        Sweep.TARGET,
        growths.stream().filter(growth -> !growth.isMet()).count(),
        growths.size());
  }

  private static void print(SweepResult result) {
    Table.compare(result.name(), result.ours(), result.peer(), result.theirs(), Sweep.TARGET);
  }

  private List<Growth> growths() {
    return results.stream()
        .filter(result -> result.size() > 0)
        .sorted(comparingDouble(result -> -result.size()))
        .collect(groupingBy(SweepResult::kind, TreeMap::new, toList()))
        .values()
        .stream()
        .filter(series -> series.size() > 1)
        .map(series -> new Growth(series.get(1), series.get(0)))
        .toList();
  }

  private record Growth(SweepResult small, SweepResult large) {
    double job() {
      return large.size() / small.size();
    }

    double time() {
      return large.ours() / small.ours();
    }

    double stockTime() {
      return large.theirs() / small.theirs();
    }

    boolean isMet() {
      return time() <= GROWTH_SLACK * Math.max(job(), stockTime())
          && large.memory() <= GROWTH_SLACK * job() * small.memory() + FIXED_BYTES;
    }

    void print() {
      System.out.printf(
          Locale.ROOT,
          "| %s | %.1fx | %.1fx | %.1fx | %.1f to %.1f MiB | %s |%n",
          large.kind(),
          job(),
          time(),
          stockTime(),
          small.memory() / 0x1p20,
          large.memory() / 0x1p20,
          isMet() ? "met" : "MISSED");
    }
  }
}
