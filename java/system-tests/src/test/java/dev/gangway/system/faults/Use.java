package dev.gangway.system.faults;

/** Some calls, which check their results and close what they open. */
record Use(String name, boolean compiles, Body body) {
  interface Body {
    void run() throws Exception;
  }
}
