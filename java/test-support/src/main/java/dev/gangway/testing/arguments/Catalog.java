package dev.gangway.testing.arguments;

import java.io.File;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;

/** A jar's own samples, and after them those of the JDK's types. */
final class Catalog {
  private static final int USUAL_LENGTH = 4;

  private final List<Samples<?>> own = new ArrayList<>();
  private final List<Samples<?>> standard = new ArrayList<>();

  Catalog() {
    addNumbers();
    add(boolean.class, null).valid(false, true);
    add(Object.class, null).odd("new Object()", Object::new);
    add(String.class, null)
        .valid("name")
        .odd("empty text", () -> "")
        .odd("text with a NUL", () -> "x\0y")
        .odd("text with accents, % and half a pair", () -> "é %s%n \ud800")
        .odd("long text", () -> "w".repeat(70_000));
    add(Throwable.class, null).valid("an exception", () -> new Exception("cause"));
    addFiles(Path.class, null, path -> path);
    addFiles(File.class, null, Path::toFile);
    addFiles(String.class, "(?i).*:.*(path|filename)", Path::toString);
  }

  /** The large ones overflow as sizes in bytes, or look small once they are cut to 32 bits. */
  private void addNumbers() {
    add(int.class, null).valid(2, 4, 1, 0).odd(-1, 999, 1 << 30, Integer.MAX_VALUE, 1 << 31);
    add(long.class, null)
        .valid(2L, 4L, 1L, 0L)
        .odd(-1L, 999L, (1L << 48) + 2, (1L << 62) + 2, Long.MAX_VALUE, Long.MIN_VALUE);
    add(short.class, null).valid((short) 1).odd(Short.MIN_VALUE);
    add(byte.class, null).valid((byte) 1).odd(Byte.MIN_VALUE);
    add(char.class, null).valid('N', 'L').odd('?').odd("NUL", () -> '\0').odd("Ň", () -> 'Ň');
    add(float.class, null).valid(1f).odd(0f, Float.NaN, Float.NEGATIVE_INFINITY);
    add(double.class, null).valid(1d).odd(0d, Double.NaN, -Double.MAX_VALUE);
  }

  private <T> void addFiles(Class<T> type, String places, Function<Path, T> convert) {
    add(type, places)
        .valid("a file", () -> convert.apply(Fixture.newFile(4096)))
        .odd("an empty file", () -> convert.apply(Fixture.newFile(0)))
        .odd("a missing file", () -> convert.apply(Path.of("missing")))
        .odd("a file in a missing folder", () -> convert.apply(Path.of("absent", "file")))
        .odd("a folder", () -> convert.apply(Path.of(".")))
        .odd("an empty path", () -> convert.apply(Path.of("")))
        .odd("a long path", () -> convert.apply(Path.of("p".repeat(5000))));
  }

  private <T> Samples<T> add(Class<T> type, String places) {
    Samples<T> samples = new Samples<>(type, places);
    standard.add(samples);
    return samples;
  }

  <T> Samples<T> addOwn(Class<T> type, String places) {
    Samples<T> samples = new Samples<>(type, places);
    own.add(samples);
    return samples;
  }

  /** Returns a slot's samples, of which the usual one is first. */
  List<Sample> samplesFor(Member.Slot slot) {
    List<Sample> samples = nonNullSamples(slot.type(), slot.place());
    if (!slot.type().isPrimitive() && !slot.name().equals("this")) {
      samples.add(new Sample("null", false, () -> null));
    }
    return samples;
  }

  private List<Sample> nonNullSamples(Class<?> type, String place) {
    List<Sample> samples = new ArrayList<>();
    Stream.concat(own.stream(), standard.stream())
        .filter(group -> group.suits(type, place))
        .sorted(Comparator.comparing(group -> !group.isForCertainPlaces()))
        .forEach(group -> samples.addAll(group.all));
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        samples.add(new Sample(constant.toString(), true, () -> constant));
      }
    } else if (type.isArray() && type != Object[].class) {
      addArrays(type.getComponentType(), place, samples);
    }
    samples.sort(Comparator.comparing(sample -> !sample.isValid()));
    if (samples.isEmpty() || (!samples.get(0).isValid() && type != Object.class)) {
      throw new AssertionError("no valid " + type.getTypeName() + " is known for " + place);
    }
    return samples;
  }

  private void addArrays(Class<?> element, String place, List<Sample> samples) {
    Callable<?> usual = nonNullSamples(element, place).get(0).maker();
    String name = element.getSimpleName();
    for (int length : new int[] {USUAL_LENGTH, 1, 0}) {
      samples.add(
          new Sample(name + "[" + length + "]", length > 0, () -> filled(element, length, usual)));
    }
    if (!element.isPrimitive()) {
      samples.add(
          new Sample(name + "[] ending in null", false, () -> ending(element, usual, null)));
    }
    if (element.isArray()) {
      Object row = Array.newInstance(element.getComponentType(), 1);
      samples.add(new Sample("ragged " + name + "[]", false, () -> ending(element, usual, row)));
    }
  }

  private static Object filled(Class<?> element, int length, Callable<?> maker) throws Exception {
    Object array = Array.newInstance(element, length);
    for (int i = 0; i < length; i++) {
      Array.set(array, i, maker.call());
    }
    return array;
  }

  private static Object ending(Class<?> element, Callable<?> maker, Object last) throws Exception {
    Object array = filled(element, USUAL_LENGTH, maker);
    Array.set(array, USUAL_LENGTH - 1, last);
    return array;
  }
}
