package dev.gangway.system.mix;

import dev.gangway.Allocator;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.DeviceEvent;
import dev.gangway.DeviceStream;
import dev.gangway.OutOfDeviceMemoryException;
import dev.gangway.Scope;
import dev.gangway.testing.Primitives;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One thread's arrays, streams and steps. Results are checked only when a later step reads them, so
 * work piles up on the streams as in a real program.
 */
final class Actor {
  private static final int FEWEST_STEPS = 40;
  private static final int MOST_MIRRORS = 12;
  private static final int USUAL_LENGTH = 40_000;
  private static final int LONGEST = 400_000;

  final World world;
  final Device device;
  final List<Mirror<?>> mirrors = new ArrayList<>();

  /** The first is the default. */
  final List<DeviceStream> streams = new ArrayList<>();

  final Path file;
  Scope scope;

  /** Each step has its own, so its choices do not depend on how the threads interleaved. */
  SplittableRandom random;

  DeviceStream stream;

  private final int round;
  private final int number;
  private final SplittableRandom seeds;
  private final DeviceEvent handover;
  private final List<Mirror<?>> inUse = new ArrayList<>();
  private long step;
  private volatile String stepName = "the start";

  Actor(World world, int round, int number) {
    this.world = world;
    this.device = world.device;
    this.round = round;
    this.number = number;
    this.seeds = new SplittableRandom(world.seed << 16 | (round * Mix.THREADS + number));
    this.file = world.folder.resolve("thread " + number);
    this.scope = device.newScope();
    this.handover = device.newEvent();
    streams.addAll(List.of(device.defaultStream(), device.newStream(), device.newStream()));
  }

  /** In the first round the threads share out one step of each kind, however long that takes. */
  @SuppressWarnings("ThreadPriorityCheck") // nothing relies on the yield
  void runUntil(long deadline) {
    List<Operation> all = world.operations.all;
    for (int i = number; round == 0 && i < all.size(); i += Mix.THREADS) {
      perform(all.get(i));
    }
    do {
      perform(world.operations.choose(seeds));
      Thread.yield(); // moves a virtual thread to another carrier
    } while (step < FEWEST_STEPS || System.nanoTime() - deadline < 0);
    stepName = "the end";
    List.copyOf(mirrors).forEach(this::checkAndClose);
    streams.forEach(DeviceStream::close);
    handover.close();
    scope.close();
  }

  private void perform(Operation operation) {
    step++;
    stepName = "step " + step + " (" + operation.name() + ") of thread " + number;
    random = seeds.split();
    stream = any(streams);
    long start = world.shortage.now();
    long began = System.nanoTime();
    try {
      operation.body().run(this);
    } catch (OutOfDeviceMemoryException e) {
      if (!world.shortage.hasHeldSince(start)) {
        throw e;
      }
      world.refusals.increment();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    world.operations.count(operation, System.nanoTime() - began);
    inUse.clear();
    stream = any(streams);
    while (mirrors.size() > MOST_MIRRORS) {
      checkAndClose(any(mirrors));
    }
  }

  private void checkAndClose(Mirror<?> mirror) {
    whole(mirror).check();
    mirrors.remove(mirror);
    mirror.array.close();
  }

  <E> E any(List<E> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  int anyLength() {
    return Values.length(random.nextInt(16) == 0 ? LONGEST : USUAL_LENGTH, random);
  }

  <T> T values(Class<T> type, int length) {
    return Values.random(type, length, random);
  }

  /** Makes this step's stream follow the mirror's earlier work, as a program has to. */
  <T> Part<T> whole(Mirror<T> mirror) {
    DeviceStream usual = device.defaultStream();
    if (!stream.equals(usual)) {
      if (!List.of(stream, usual).contains(mirror.stream)) {
        mirror.stream.record(handover);
        stream.follow(handover);
      }
      mirror.stream = stream;
    }
    inUse.add(mirror);
    return new Part<>(this, mirror, 0, mirror.length());
  }

  /** Returns a part of a mirror that this step has not used yet, or of a new one. */
  <T> Part<T> part(Class<T> type, int length) {
    for (Mirror<?> mirror : mirrors) {
      if (mirror.array.arrayType() == type
          && mirror.length() >= length
          && !inUse.contains(mirror)) {
        @SuppressWarnings("unchecked") // its type was just compared
        Mirror<T> found = (Mirror<T>) mirror;
        return whole(found).anyPart(length);
      }
    }
    return allocate(type, length + random.nextInt(9)).anyPart(length);
  }

  <T> Part<T> part(Class<T> type) {
    return part(type, anyLength());
  }

  Part<?> anyPart() {
    return mirrors.isEmpty() || random.nextInt(8) == 0
        ? part(any(Primitives.ALL_TYPES))
        : someOf(whole(any(mirrors)));
  }

  private Part<?> someOf(Part<?> whole) {
    return random.nextBoolean() ? whole : whole.anyPart(1 + random.nextInt(whole.length()));
  }

  <T> Part<T> allocate(Class<T> type, int length) {
    boolean isInScope = random.nextBoolean();
    Allocator owner = isInScope ? scope : device;
    boolean isZeroed = random.nextInt(3) == 0;
    DeviceArray<T> array =
        isZeroed ? owner.allocate(type, length) : owner.allocateUninitialized(type, length);
    Mirror<T> mirror = new Mirror<>(array, Primitives.zeros(type, length), isInScope, stepName);
    mirrors.add(mirror);
    return isZeroed ? whole(mirror) : whole(mirror).upload(values(type, length));
  }

  String stepName() {
    return stepName;
  }

  @Override
  public String toString() {
    return "seed " + world.seed + ", round " + round + ", thread " + number + ": " + stepName;
  }
}
