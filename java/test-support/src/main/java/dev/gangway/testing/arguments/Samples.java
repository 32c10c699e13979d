package dev.gangway.testing.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** Values of one type, for each parameter and receiver that can take them. */
public final class Samples<T> {
  final List<Sample> all = new ArrayList<>();
  private final Class<T> type;

  /** Null for everywhere. */
  private final Pattern places;

  Samples(Class<T> type, String places) {
    this.type = type;
    this.places = places == null ? null : Pattern.compile(places);
  }

  /** Adds one that some call should accept. The first is the usual one. */
  public Samples<T> valid(String label, Callable<? extends T> maker) {
    all.add(new Sample(label, true, maker));
    return this;
  }

  /** Adds such values that never change. */
  @SafeVarargs
  public final Samples<T> valid(T... constants) {
    for (T constant : constants) {
      valid(String.valueOf(constant), () -> constant);
    }
    return this;
  }

  /** Adds one that is empty, extreme, closed or otherwise out of place. */
  public Samples<T> odd(String label, Callable<? extends T> maker) {
    all.add(new Sample(label, false, maker));
    return this;
  }

  /** Adds such values that never change. */
  @SafeVarargs
  public final Samples<T> odd(T... constants) {
    for (T constant : constants) {
      odd(String.valueOf(constant), () -> constant);
    }
    return this;
  }

  boolean isForCertainPlaces() {
    return places != null;
  }

  /** An Object takes only the samples that were meant for one. */
  boolean suits(Class<?> wanted, String place) {
    return (wanted == Object.class ? type == wanted : wanted.isAssignableFrom(type))
        && (places == null || places.matcher(place).matches());
  }
}
