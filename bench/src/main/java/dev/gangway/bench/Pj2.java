package dev.gangway.bench;

import edu.rit.gpu.Gpu;

/** PJ2 hands out each device once in a process. */
final class Pj2 {
  private static final Gpu GPU = Gpu.gpu();

  private Pj2() {}

  static Gpu gpu() {
    return GPU;
  }
}
