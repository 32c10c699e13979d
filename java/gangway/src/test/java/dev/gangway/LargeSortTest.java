package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Where {@link SortTest} ends. An odd factor permutes numbers, so checking needs no other sort. */
class LargeSortTest {
  @OnEveryDevice
  void lengthsAroundLargePowersOfTwo(Device device) {
    for (int power = 17; power <= (device.isGpu() ? 25 : 22); power++) {
      for (int extra = -1; extra <= 1; extra++) {
        int[] keys = shuffled(power, extra);
        try (DeviceArray<int[]> array = device.upload(keys)) {
          array.sort();
          device.sort(keys);
          assertTrue(
              IntStream.range(0, keys.length).allMatch(i -> keys[i] == i), keys.length + " keys");
          assertTrue(Arrays.equals(keys, array.toArray()), keys.length + " keys on the device");
        }
      }
    }
  }

  /** The numbers below 2^power + extra. */
  private static int[] shuffled(int power, int extra) {
    int mask = (1 << power) - 1;
    int[] keys = new int[mask + 1 + extra];
    Arrays.setAll(keys, i -> i > mask ? i : ((i + 1) * 0x9E3779B1 - 1) & mask);
    return keys;
  }
}
