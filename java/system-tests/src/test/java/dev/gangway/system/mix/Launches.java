package dev.gangway.system.mix;

import dev.gangway.Allocator;
import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.KernelName;
import dev.gangway.Program;
import dev.gangway.Recording;
import dev.gangway.testing.Primitives;
import java.io.IOException;
import java.util.List;

/** Steps with kernels, programs and recordings. */
final class Launches {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("launch", 300, a -> add(a, a.world.kernels)),
          new Operation("load a program", 6, Launches::loadAndLaunch),
          new Operation("record and replay", 40, Launches::recordAndReplay));

  interface Kernels {
    @KernelName("add_to")
    void add(Grid grid, DeviceArray<int[]> values, int count, int amount);

    void store(Grid grid, DeviceArray<int[]> to, DeviceArray<int[]> from, int count);
  }

  private Launches() {}

  static Program load(Allocator owner) throws IOException {
    return owner.loadResource(Launches.class, "mix.cu");
  }

  private static void add(Actor actor, Kernels kernels) {
    Part<int[]> part = actor.part(int[].class);
    int amount = actor.random.nextInt();
    kernels.add(Grid.cover(part.length()), part.view(), part.length(), amount);
    part.expect(Values.plus(part.expected(), amount));
  }

  private static void loadAndLaunch(Actor actor) throws IOException {
    try (Program program = load(actor.scope)) {
      add(actor, program.bind(Kernels.class));
    }
  }

  private static void recordAndReplay(Actor actor) {
    int length = Values.length(20_000, actor.random);
    Part<int[]> counted = actor.part(int[].class, length);
    Part<int[]> sorted = actor.part(int[].class, length);
    int amount = actor.random.nextInt();
    int replays = actor.random.nextInt(1, 4);
    try (Recording inner =
            actor.scope.record(
                on ->
                    actor.world.kernels.add(
                        Grid.cover(length), counted.view().on(on), length, amount));
        Recording outer =
            actor.device.record(
                on -> {
                  inner.replay(on);
                  sorted.view().on(on).copyFrom(counted.view().on(on));
                  sorted.view().on(on).sort();
                })) {
      for (int i = 0; i < replays; i++) {
        outer.replay(actor.stream);
      }
    }
    counted.expect(Values.plus(counted.expected(), amount * replays));
    sorted.expect(Primitives.sorted(counted.expected()));
  }
}
