package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

/** A kernel that every device runs, the driver's double too. */
interface AddTo {
  String SOURCE =
      """
      extern "C" __global__ void add_to(int *values, int count, int amount) {
        for (int i = 0; i < count; i++) values[i] += amount;
      }
      """;

  @KernelName("add_to")
  void launch(Grid grid, DeviceArray<int[]> values, int count, int amount);

  default void add(DeviceArray<int[]> values, int amount) {
    launch(Grid.of(1, 1), values, (int) values.length(), amount);
  }

  /** Compiles it, runs it and checks the result. */
  static void tryOn(Device device) {
    try (Scope scope = device.newScope()) {
      DeviceArray<int[]> values = scope.upload(new int[] {1, 2});
      scope.compile(SOURCE).bind(AddTo.class).add(values, 10);
      assertArrayEquals(new int[] {11, 12}, values.toArray());
    }
  }
}
