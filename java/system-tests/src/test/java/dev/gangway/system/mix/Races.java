package dev.gangway.system.mix;

import static dev.gangway.testing.Checks.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.ArrayOps;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceEvent;
import dev.gangway.DeviceFile;
import dev.gangway.DeviceStream;
import dev.gangway.Grid;
import dev.gangway.Program;
import dev.gangway.Recording;
import dev.gangway.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Steps on objects that any thread may close at any moment. A use is either refused, with nothing
 * changed, or gives the right data: never that of the memory's next owner.
 */
final class Races {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("close what others use", 25, Races::replace),
          new Operation("use what others close", 300, Races::use));

  /** The array's values never change. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Target(
      Scope scope,
      DeviceArray<int[]> array,
      int[] values,
      DeviceStream stream,
      DeviceEvent event,
      Recording copy,
      Program program,
      Launches.Kernels kernels,
      DeviceFile file) {}

  private Races() {}

  private static void replace(Actor actor) throws Exception {
    Target fresh = newTarget(actor);
    AtomicReferenceArray<Target> targets = actor.world.targets;
    int place = actor.random.nextInt(targets.length());
    Target used = targets.get(place);
    if (used != null) {
      actor
          .any(
              List.<AutoCloseable>of(
                  used.scope,
                  used.array,
                  used.stream,
                  used.event,
                  used.copy,
                  used.program,
                  used.file))
          .close();
      actor.allocate(int[].class, used.values.length); // likely the same memory
    }
    Target old = targets.getAndSet(place, fresh);
    if (old != null) {
      old.scope.close();
    }
  }

  private static Target newTarget(Actor actor) throws IOException {
    Scope scope = actor.device.newScope();
    int[] values = actor.values(int[].class, actor.anyLength());
    DeviceArray<int[]> array = scope.upload(values);
    DeviceArray<int[]> spare = scope.allocate(int[].class, values.length);
    Recording copy = scope.record(stream -> spare.on(stream).copyFrom(array));
    Program program = Launches.load(scope);
    Files.deleteIfExists(actor.file);
    DeviceFile file = scope.openForWriting(actor.file);
    file.write(array, 0);
    Files.delete(actor.file); // so that nothing changes it
    return new Target(
        scope,
        array,
        values,
        scope.newStream(),
        scope.newEvent(),
        copy,
        program,
        program.bind(Launches.Kernels.class),
        file);
  }

  private static void use(Actor actor) throws IOException {
    Target target = actor.world.targets.get(actor.random.nextInt(actor.world.targets.length()));
    if (target == null) {
      return;
    }
    Part<int[]> own = actor.part(int[].class, target.values.length);
    try {
      use(actor, target, own);
    } catch (IllegalStateException e) {
      assertContains(e.getMessage(), "closed");
    }
  }

  private static void use(Actor actor, Target target, Part<int[]> own) throws IOException {
    DeviceArray<int[]> shared = target.array.on(target.stream);
    switch (actor.random.nextInt(9)) {
      case 0 -> Values.assertEqual(target.values, shared.toArray(), "a shared array");
      case 1 -> assertEquals(Calculations.sum(target.values), ArrayOps.sum(shared));
      case 2 -> {
        own.view().copyFrom(target.array);
        own.expect(target.values);
      }
      case 3 -> {
        target.kernels.store(Grid.cover(own.length()), own.view(), target.array, own.length());
        own.expect(target.values);
      }
      case 4 -> {
        shared.write(actor.file, 0);
        own.view().read(actor.file, 0);
        own.expect(target.values);
      }
      case 5 -> target.copy.replay(target.stream);
      case 6 -> {
        target.stream.record(target.event);
        actor.stream.follow(target.event);
        target.event.synchronize();
      }
      case 7 -> {
        target.file.read(own.view(), 0);
        own.expect(target.values);
      }
      default -> assertEquals(0, target.scope.allocate(int[].class, 64).getInt(63));
    }
  }
}
