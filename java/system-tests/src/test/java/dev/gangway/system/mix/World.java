package dev.gangway.system.mix;

import dev.gangway.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/** What the threads share. */
final class World {
  final Device device;
  final Path folder;
  final long seed;
  final Operations operations = new Operations();
  final LongAdder refusals = new LongAdder();
  final Launches.Kernels kernels;
  final DropIns dropIns;
  final Shortage shortage;
  final Queue<Lifetimes.Parcel> parcels = new ArrayBlockingQueue<>(8);
  final AtomicReferenceArray<Races.Target> targets = new AtomicReferenceArray<>(4);

  World(Device device, Path folder, long seed) throws IOException {
    this.device = device;
    this.folder = folder;
    this.seed = seed;
    this.kernels = Launches.load(device).bind(Launches.Kernels.class);
    this.dropIns = new DropIns(device, folder);
    this.shortage = new Shortage(device);
  }

  Path log() {
    return folder.resolve("log");
  }

  void closeLeftovers() throws IOException {
    for (Lifetimes.Parcel parcel = parcels.poll(); parcel != null; parcel = parcels.poll()) {
      parcel.mirror().array.close();
      parcel.ready().close();
    }
    for (int i = 0; i < targets.length(); i++) {
      Races.Target target = targets.getAndSet(i, null);
      if (target != null) {
        target.scope().close();
      }
    }
    Files.deleteIfExists(log());
  }
}
