package dev.gangway.system.mix;

import dev.gangway.DeviceArray;
import dev.gangway.DeviceStream;
import java.lang.reflect.Array;

/** A device array, and a Java array with what it must hold once its queued work is done. */
final class Mirror<T> {
  final DeviceArray<T> array;
  final T model;
  final boolean isInScope;

  /** The stream that used it last. The default one needs no note: it is ordered with all. */
  DeviceStream stream;

  /** The latest step that changed it, which is the likely culprit of a mismatch. */
  String writer;

  Mirror(DeviceArray<T> array, T model, boolean isInScope, String writer) {
    this.array = array;
    this.model = model;
    this.isInScope = isInScope;
    this.stream = array.stream();
    this.writer = writer;
  }

  int length() {
    return Array.getLength(model);
  }
}
