package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.DeviceEvent;
import dev.gangway.DeviceStream;
import dev.gangway.Scope;
import dev.gangway.testing.Primitives;
import dev.gangway.testing.Threads;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Steps that create, close, drop and pass on arrays, scopes, streams and events. */
final class Lifetimes {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation(
              "allocate", 200, a -> a.allocate(a.any(Primitives.ALL_TYPES), a.anyLength())),
          new Operation("close", 150, Lifetimes::close),
          new Operation("drop", 30, a -> a.mirrors.remove(a.anyPart().mirror())),
          new Operation("close by a Cleaner", 30, Lifetimes::closeByCleaner),
          new Operation("close a scope", 30, Lifetimes::closeScope),
          new Operation("drop a scope", 10, Lifetimes::dropScope),
          new Operation("send", 100, Lifetimes::send),
          new Operation("receive", 100, Lifetimes::receive),
          new Operation("use a new thread", 20, Lifetimes::useNewThread),
          new Operation("renew a stream", 60, Lifetimes::renewStream),
          new Operation("time", 60, Lifetimes::time),
          new Operation("wait for the device", 10, a -> a.device.synchronize()),
          new Operation("trim", 1, a -> a.device.trim()));

  private static final Cleaner CLEANER = Cleaner.create();

  /** An array on its way to another thread, with work still queued before the event. */
  record Parcel(Mirror<?> mirror, DeviceEvent ready) {}

  private Lifetimes() {}

  private static void close(Actor actor) {
    Part<?> part = actor.anyPart();
    actor.mirrors.remove(part.mirror());
    part.mirror().array.close();
    assertThrows(IllegalStateException.class, part.view()::toArray);
  }

  private static void closeByCleaner(Actor actor) {
    Mirror<?> mirror = actor.anyPart().mirror();
    actor.mirrors.remove(mirror);
    CLEANER.register(mirror, mirror.array::close);
  }

  private static void closeScope(Actor actor) {
    Scope inner = actor.scope.newScope();
    actor.scope.close();
    actor.scope = actor.device.newScope();
    assertThrows(IllegalStateException.class, inner::newStream);
    for (Mirror<?> mirror : actor.mirrors) {
      if (mirror.isInScope) {
        assertThrows(IllegalStateException.class, mirror.array::address);
      }
    }
    actor.mirrors.removeIf(mirror -> mirror.isInScope);
  }

  private static void dropScope(Actor actor) {
    Scope scope = actor.device.newScope();
    DeviceStream stream = scope.newStream();
    scope.allocate(int[].class, actor.anyLength()).on(stream).fill(1);
    stream.record(scope.newEvent());
  }

  private static void send(Actor actor) {
    Mirror<?> mirror = actor.anyPart().mirror();
    if (mirror.isInScope) {
      return;
    }
    Parcel parcel = new Parcel(mirror, actor.device.newEvent());
    actor.stream.record(parcel.ready());
    if (actor.world.parcels.offer(parcel)) {
      actor.mirrors.remove(mirror);
    } else {
      parcel.ready().close();
    }
  }

  private static void receive(Actor actor) {
    Parcel parcel = actor.world.parcels.poll();
    if (parcel != null) {
      actor.stream.follow(parcel.ready());
      parcel.ready().close();
      parcel.mirror().stream = actor.stream;
      actor.mirrors.add(parcel.mirror());
    }
  }

  private static void useNewThread(Actor actor) throws InterruptedException, ExecutionException {
    FutureTask<Void> check = new FutureTask<>(actor.anyPart()::check, null);
    Threads.factory(actor.random.nextBoolean()).newThread(check).start();
    check.get();
  }

  /** Closing waits for the stream's work, so its arrays need no further ordering. */
  private static void renewStream(Actor actor) {
    int place = actor.random.nextInt(1, actor.streams.size());
    DeviceStream old = actor.streams.set(place, actor.device.newStream());
    old.close();
    for (Mirror<?> mirror : actor.mirrors) {
      if (mirror.stream.equals(old)) {
        mirror.stream = actor.streams.get(place);
      }
    }
    assertThrows(IllegalStateException.class, old::synchronize);
  }

  private static void time(Actor actor) {
    try (DeviceEvent start = actor.device.newEvent();
        DeviceEvent end = actor.scope.newEvent()) {
      actor.stream.record(start);
      Copies.fill(actor);
      actor.stream.record(end);
      assertFalse(end.elapsedSince(start).isNegative());
      assertTrue(start.isDone() && end.isDone());
    }
  }
}
