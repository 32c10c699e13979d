package dev.gangway.bench;

/** The algorithms of C++'s standard library, on one core. */
final class StandardLibrary {
  static {
    Peers.load("std_calls");
  }

  private StandardLibrary() {}

  /** As {@link Cub#run}. */
  static native void run(
      int call,
      int type,
      int count,
      int rowLength,
      int k,
      long input,
      long output,
      long ints,
      long moreInts,
      long storage,
      long storageBytes,
      boolean hasOwnStream);
}
