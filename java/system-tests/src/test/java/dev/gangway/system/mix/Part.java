package dev.gangway.system.mix;

import dev.gangway.DeviceArray;
import dev.gangway.testing.Primitives;
import java.lang.reflect.Array;

/** A slice of a mirror, on the stream of the actor's present step. */
record Part<T>(Actor actor, Mirror<T> mirror, int from, int length) {
  DeviceArray<T> view() {
    return mirror.array.slice(from, length).on(actor.stream);
  }

  Class<T> type() {
    return mirror.array.arrayType();
  }

  Part<T> anyPart(int count) {
    return new Part<>(actor, mirror, from + actor.random.nextInt(length - count + 1), count);
  }

  /** Returns a copy of what it must hold. */
  T expected() {
    return Primitives.copy(mirror.model, from, length);
  }

  /** Notes what it, or its start, must hold from now on. */
  void expect(T values) {
    System.arraycopy(values, 0, mirror.model, from, Array.getLength(values));
    mirror.writer = actor.stepName();
  }

  Part<T> upload(T values) {
    view().copyFrom(values);
    expect(values);
    return this;
  }

  void check(T actual) {
    Values.assertEqual(expected(), actual, view() + ", last changed by " + mirror.writer);
  }

  void check() {
    check(view().toArray());
  }
}
