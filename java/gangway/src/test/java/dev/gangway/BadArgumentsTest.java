package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

@AlsoOnDriverDouble
class BadArgumentsTest {
  @OnEveryDevice
  void badRangesChangeNothing(Device device) {
    int[] host = {7, 7, 7, 7};
    try (DeviceArray<int[]> array = device.upload(new int[] {1, 2, 3})) {
      List<Executable> calls =
          List.of(
              () -> array.slice(-1, 1),
              () -> array.slice(1, -1),
              () -> array.slice(1, 3),
              () -> array.slice(Long.MAX_VALUE, Long.MAX_VALUE),
              () -> array.slice(0, 2).slice(1, 2),
              () -> array.copyFrom(host, 0, 4),
              () -> array.copyFrom(host, 2, 3),
              () -> array.copyFrom(host, -1, 2),
              () -> array.copyTo(host, 0, 4),
              () -> array.copyTo(host, Integer.MAX_VALUE, 2),
              () -> array.copyTo(host, 0, -1),
              () -> array.set(3, 0),
              () -> array.getInt(-1));
      calls.forEach(call -> assertThrows(IndexOutOfBoundsException.class, call));
      assertRefused(IllegalArgumentException.class, () -> array.copyFrom(host), "4", "int[3]");
      assertRefused(IllegalArgumentException.class, () -> array.copyTo(host), "4", "int[3]");
      assertArrayEquals(new int[] {1, 2, 3}, array.toArray());
      assertArrayEquals(new int[] {7, 7, 7, 7}, host);
    }
  }

  @OnEveryDevice
  void aClosedArrayIsRefusedEvenWhenItsMemoryHasANewOwner(Device device) {
    int[] host = {7, 7};
    DeviceArray<int[]> closed = device.allocate(int[].class, 2);
    DeviceArray<int[]> view = closed.slice(0, 2);
    closed.close();
    try (DeviceArray<int[]> heir = device.upload(new int[] {2, 1})) {
      closed.close();
      List<Executable> calls =
          List.of(
              closed::address,
              closed::sort,
              view::toArray,
              () -> view.fill(0),
              () -> view.slice(0, 0).toArray(),
              () -> closed.copyFrom(host),
              () -> closed.copyTo(host),
              () -> closed.copyFrom(heir),
              () -> heir.copyFrom(closed));
      calls.forEach(call -> assertRefused(IllegalStateException.class, call, "closed"));
      assertArrayEquals(new int[] {2, 1}, heir.toArray());
      assertArrayEquals(new int[] {7, 7}, host);
    }
  }

  @OnEveryDevice
  void anUncheckedCastCannotMixTypes(Device device) {
    try (DeviceArray<long[]> longs = device.allocate(long[].class, 2)) {
      @SuppressWarnings("unchecked") // the mistake under test
      DeviceArray<Object> loose = (DeviceArray<Object>) (DeviceArray<?>) longs;
      assertRefused(
          IllegalArgumentException.class, () -> loose.copyTo((Object) new byte[2]), "long", "byte");
      assertThrows(IllegalArgumentException.class, () -> loose.copyTo((Object) new String[2]));
    }
  }
}
