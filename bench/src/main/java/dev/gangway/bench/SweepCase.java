package dev.gangway.bench;

import dev.gangway.Allocator;
import dev.gangway.Device;
import dev.gangway.DeviceArray;
import dev.gangway.raw.ElementType;
import java.util.ArrayList;
import java.util.List;

/**
 * The shape of one job of the sweep.
 *
 * @param type of the elements
 * @param count how many
 * @param offset the elements before them in each array, which leave them unaligned
 * @param isSize whether it is one of a series of sizes
 */
record SweepCase(ElementType type, int count, int offset, boolean isSize) {
  static final int TINY = 251;
  static final int USUAL = 200_003;
  static final int LARGE = 3_000_017;
  static final int VERY_LARGE = 23_000_009;

  /** Ten times the usual benchmark's 10^8 elements. */
  static final int HUGE = 1_000_000_007;

  private static final long MEMORY_FOR_HUGE = 64L << 30;

  static SweepCase of(ElementType type, int count) {
    return new SweepCase(type, count, 0, false);
  }

  /** The usual size of the first type, and in a full pass these other sizes of it. */
  static List<SweepCase> sizes(Sweep sweep, ElementType type, int... others) {
    List<SweepCase> cases = new ArrayList<>(List.of(new SweepCase(type, USUAL, 0, true)));
    boolean isRoomy = Device.of("cpu").info().memoryBytes() >= MEMORY_FOR_HUGE;
    for (int count : sweep.isFull() ? others : new int[0]) {
      cases.add(new SweepCase(type, isRoomy || count < 100_000_000 ? count : count / 20, 0, true));
    }
    if (sweep.pass() == Sweep.Pass.TWO_CORES && others[others.length - 1] >= LARGE) {
      cases.add(of(type, LARGE));
    }
    return cases;
  }

  /** The same, then the other types and an unaligned range at the usual size. */
  static List<SweepCase> all(Sweep sweep, List<ElementType> types, int... otherSizes) {
    List<SweepCase> cases = sizes(sweep, types.get(0), otherSizes);
    if (sweep.isFull()) {
      types.stream().skip(1).forEach(type -> cases.add(of(type, USUAL)));
      cases.add(new SweepCase(types.get(0), USUAL, 1, false));
    }
    return cases;
  }

  /** The sizes for rows on many threads. */
  static int[] onThreads(Sweep sweep) {
    return sweep.isFull() ? new int[] {TINY, USUAL} : new int[0];
  }

  long bytes() {
    return type.bytes(count);
  }

  Object newArray() {
    return type.newArray(offset + count);
  }

  @SuppressWarnings("unchecked") // its users take every type of array as an Object
  DeviceArray<Object> allocate(Allocator owner) {
    return (DeviceArray<Object>)
        owner.allocate(type.arrayType(), offset + count).slice(offset, count);
  }

  Sweep.Row row(Sweep sweep, String operation, String api) {
    return sweep.row(operation, api, toString()).grows(isSize ? count : 0);
  }

  Sweep.Row rowOnThreads(Sweep sweep, String operation, String api) {
    return sweep.row(operation, api, this + ", " + Sweep.THREADS + " threads");
  }

  @Override
  public String toString() {
    return type + "[" + count + "]" + (offset == 0 ? "" : " unaligned");
  }
}
