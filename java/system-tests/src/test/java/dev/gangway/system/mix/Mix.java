package dev.gangway.system.mix;

import dev.gangway.Counter;
import dev.gangway.Device;
import dev.gangway.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs random operations from 16 threads, in rounds. Each round has new threads and ends with
 * nothing open, so the process must then be as large as after the first round, which warms up.
 */
final class Mix {
  static final int THREADS = 16;
  private static final int ROUNDS = 5;
  private static final Duration LONGEST_STEP = Duration.ofSeconds(100);

  private Mix() {}

  /** Takes the seed, the seconds and a folder. */
  public static void main(String[] arguments) throws Exception {
    long seed = Long.parseLong(arguments[0]);
    Duration round = Duration.ofSeconds(Long.parseLong(arguments[1])).dividedBy(ROUNDS);
    Device device = Device.best();
    System.out.printf("mix of seed %d on %s, Java %s%n", seed, device, Runtime.version());
    World world = new World(device, Path.of(arguments[2]), seed);
    System.out.println("sizes are in KiB; the first round warms up");
    Footprint idle = Footprint.of(device);
    List<Footprint> footprints = new ArrayList<>();
    for (int number = 0; number < ROUNDS; number++) {
      runRound(world, number, round);
      footprints.add(Footprint.settled(device, idle));
      System.out.printf(
          "%d operations, then %s%n", world.operations.total(), footprints.get(number));
    }
    System.out.println("operations: " + world.operations);
    System.out.println("refused for want of memory: " + world.refusals);
    for (Counter counter : Counter.values()) {
      System.out.println(counter + " " + device.counter(counter));
    }
    footprints.get(ROUNDS - 1).assertFlatSince(footprints.get(0), device);
  }

  private static void runRound(World world, int round, Duration length) throws Exception {
    long deadline = System.nanoTime() + length.toNanos();
    Map<Thread, Actor> actors = new LinkedHashMap<>();
    for (int number = 0; number < THREADS; number++) {
      Actor actor = new Actor(world, round, number);
      Thread thread = Threads.factory(number % 2 == 1).newThread(() -> actor.runUntil(deadline));
      thread.setUncaughtExceptionHandler((failed, cause) -> stop(actor + " failed", cause));
      actors.put(thread, actor);
    }
    actors.keySet().forEach(Thread::start);
    for (Thread thread : actors.keySet()) {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline + LONGEST_STEP.toNanos() - System.nanoTime());
    }
    actors.keySet().removeIf(thread -> !thread.isAlive());
    if (!actors.isEmpty()) {
      AssertionError hang = new AssertionError("these never returned");
      actors.forEach((thread, actor) -> hang.addSuppressed(whereIs(thread, actor)));
      stop("the mix hangs", hang);
    }
    world.closeLeftovers();
  }

  private static Throwable whereIs(Thread thread, Actor actor) {
    Throwable place = new Throwable(actor.toString());
    place.setStackTrace(thread.getStackTrace());
    return place;
  }

  private static synchronized void stop(String what, Throwable cause) {
    new AssertionError(what, cause).printStackTrace(System.out);
    Runtime.getRuntime().halt(1);
  }
}
