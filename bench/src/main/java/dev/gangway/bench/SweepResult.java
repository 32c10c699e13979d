package dev.gangway.bench;

/**
 * A timed row of the sweep.
 *
 * @param kind the device, the operation and the interface
 * @param variant the case
 * @param ours Gangway's time, in seconds
 * @param peer the stock way
 * @param theirs its time
 * @param size the job's size if the row is in the growth check, or else 0
 * @param memory the bytes that such a job took
 */
record SweepResult(
    String kind,
    String variant,
    double ours,
    String peer,
    double theirs,
    double size,
    long memory) {
  static String name(String kind, String variant) {
    return kind + " / " + variant;
  }

  String name() {
    return name(kind, variant);
  }

  double ratio() {
    return theirs / ours;
  }

  String toLine() {
    return kind + '\t' + variant + '\t' + ours + '\t' + peer + '\t' + theirs + '\t' + size + '\t'
        + memory;
  }

  static SweepResult parse(String line) {
    String[] fields = line.split("\t", -1);
    return new SweepResult(
        fields[0],
        fields[1],
        Double.parseDouble(fields[2]),
        fields[3],
        Double.parseDouble(fields[4]),
        Double.parseDouble(fields[5]),
        Long.parseLong(fields[6]));
  }
}
