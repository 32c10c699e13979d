package dev.gangway.bench;

import dev.gangway.DeviceArray;
import dev.gangway.Scope;
import dev.gangway.bench.Cub.Call;
import dev.gangway.bench.Timing.Work;
import dev.gangway.raw.ElementType;
import dev.gangway.raw.NativeType;

/**
 * An array operation by CUB on a GPU, and by C++'s library on the CPU. array_calls.h says what each
 * call does with the arrays.
 *
 * @param call the operation
 * @param count the number of elements
 * @param input gives the type and the device. The call has a stream of its own if this has one
 * @param output of the same type
 * @param ints the keys, indices or carried values
 * @param moreInts as many again
 * @param storage the library's scratch
 */
record StockOperation(
    Call call,
    int count,
    DeviceArray<?> input,
    DeviceArray<?> output,
    DeviceArray<?> ints,
    DeviceArray<?> moreInts,
    DeviceArray<byte[]> storage) {
  /** Returns enough scratch for any call on so many elements. */
  static DeviceArray<byte[]> storage(Scope scope, int count) {
    return scope.allocateUninitialized(byte[].class, 18L * count + (1 << 20));
  }

  Work work() {
    return work(1, 0);
  }

  @SuppressWarnings("EnumOrdinal") // the native enum has the same order
  Work work(int length, int k) {
    long[] at = {
      input.address(), output.address(), ints.address(), moreInts.address(), storage.address()
    };
    int code = call.ordinal();
    int type =
        input
            .format()
            .map(format -> NativeType.valueOf(format.name()))
            .orElse(ElementType.ofArray(input.arrayType()).nativeType())
            .arrayCode();
    long room = storage.length();
    boolean isOwn = !input.stream().equals(input.device().defaultStream());
    return input.device().isGpu()
        ? () ->
            Cub.run(code, type, count, length, k, at[0], at[1], at[2], at[3], at[4], room, isOwn)
        : () ->
            StandardLibrary.run(
                code, type, count, length, k, at[0], at[1], at[2], at[3], at[4], room, isOwn);
  }
}
