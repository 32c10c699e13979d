package dev.gangway.system.mix;

import dev.gangway.Device;
import dev.gangway.MemoryUsage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Spells in which the device has little memory, so that any thread's call may be refused. */
final class Shortage {
  private final Device device;
  private final ReadWriteLock turns = new ReentrantReadWriteLock();

  /** Counts starts and ends, so it is odd during a spell. */
  private final AtomicLong changes = new AtomicLong();

  Shortage(Device device) {
    this.device = device;
  }

  long now() {
    return changes.get();
  }

  boolean hasHeldSince(long then) {
    return then % 2 == 1 || now() != then;
  }

  void during(long roomBytes, Runnable work) {
    turns.writeLock().lock();
    MemoryUsage before = device.memory();
    try {
      changes.incrementAndGet();
      device.setMemoryLimit(before.liveBytes() + roomBytes);
      work.run();
    } finally {
      device.setMemoryLimit(before.limitBytes());
      changes.incrementAndGet();
      turns.writeLock().unlock();
    }
  }

  /** For steps that cannot go on after a refusal. */
  static Operation.Body spared(Operation.Body body) {
    return actor -> {
      Lock plenty = actor.world.shortage.turns.readLock();
      plenty.lock();
      try {
        body.run(actor);
      } finally {
        plenty.unlock();
      }
    };
  }
}
