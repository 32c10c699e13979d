package dev.gangway.system.mix;

/** One kind of step, and how often it is chosen beside the others. */
record Operation(String name, int weight, Body body) {
  /** It updates the model after each call that succeeds, since any may be refused for memory. */
  interface Body {
    void run(Actor actor) throws Exception;
  }
}
