package dev.gangway.testing.arguments;

import java.lang.reflect.InvocationTargetException;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a proper refusal from an accident. */
final class Refusals {
  /** What the JVM says when it meets a null. */
  private static final Pattern DEREFERENCE = Pattern.compile("Cannot .* because (.*) is null");

  final List<Class<? extends Throwable>> promised =
      new ArrayList<>(
          List.of(
              NullPointerException.class,
              IllegalArgumentException.class,
              IndexOutOfBoundsException.class));

  /** Returns what is wrong with an exception, if anything. */
  Optional<String> faultOf(Call call, Object[] values, Throwable thrown) {
    if (promised.stream().noneMatch(type -> type.isInstance(thrown))) {
      return Optional.of("throws what is not promised");
    }
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      if (each instanceof InvocationTargetException) {
        continue; // it only carries what a program's own code threw
      }
      boolean isMute = each.getMessage() == null || each.getMessage().isBlank();
      if (isMute && !(each instanceof ReadOnlyBufferException)) { // which cannot have one
        return Optional.of("gives no message");
      }
      if (each instanceof VirtualMachineError && each.getCause() == null && isOfTheHeap(each)) {
        return Optional.of("exhausts the heap");
      }
      if (each instanceof NullPointerException && !blamesAnArgument(call, values, each)) {
        return Optional.of("stumbles over a null");
      }
    }
    return Optional.empty();
  }

  /** A replaced API may promise this error for device memory. */
  private static boolean isOfTheHeap(Throwable error) {
    return error.getMessage().matches("Java heap space|Requested array size exceeds VM limit");
  }

  /** The JVM's own message will do if it has the name of the parameter that is null. */
  private static boolean blamesAnArgument(Call call, Object[] values, Throwable thrown) {
    Matcher byJvm = DEREFERENCE.matcher(thrown.getMessage());
    for (int slot = 0; slot < values.length; slot++) {
      String name = call.member().slots().get(slot).name();
      if (hasNull(values[slot])
          && (!byJvm.matches() || byJvm.group(1).matches("\"" + name + "(\\[.*)?\""))) {
        return true;
      }
    }
    return call.toString().contains("null") && !byJvm.matches(); // a null within an object
  }

  private static boolean hasNull(Object value) {
    return value == null
        || (value instanceof Object[] array && Arrays.stream(array).anyMatch(Refusals::hasNull));
  }
}
