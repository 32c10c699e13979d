package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.CUBLAS;
import static dev.gangway.bench.CCalls.Library.OPENBLAS;

import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;

/**
 * One call of a classic routine, which cuBLAS, OpenBLAS, JCublas and JCublas2 can each make.
 *
 * @param words the routine's name, with ? for the type, and its arguments in cuBLAS's order; then,
 *     after a |, OpenBLAS's call for one item of the batch, if that differs
 * @param type s, d, c or z
 * @param n every side's length
 * @param step the vectors' increment
 * @param batch the number of items
 * @param arrays the addresses of A, B and C
 */
record BlasCase(String words, char type, int n, int step, int batch, List<Long> arrays) {
  /** The values of the options that are spelled so are 0, and those of the others 1. */
  private static final String FIRST_OPTIONS = "NL";

  /** Returns a call that runs the same Java code, but has nothing to do. */
  BlasCase emptied() {
    return new BlasCase(words, type, 0, step, 1, arrays);
  }

  int leadingDimension() {
    return n + 3;
  }

  private int elementBytes() {
    return type == 's' ? 4 : type == 'z' ? 16 : 8;
  }

  private long itemElements() {
    return (long) n * leadingDimension();
  }

  private List<String> side(int index) {
    String[] sides = words.split(" \\| ", -1);
    return List.of(sides[Math.min(index, sides.length - 1)].split(" ", -1));
  }

  String routine() {
    return side(0).get(0).replace("?", "");
  }

  private String cublasName() {
    String name = side(0).get(0).replace('?', type);
    return "cublas" + name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1);
  }

  private long addressOf(String word, int item) {
    return arrays.get(word.charAt(0) - 'a') + item * itemElements() * elementBytes();
  }

  /** Gives a Character, an Integer, a scalar as a buffer, or an address or stride as a Long. */
  private Object valueOf(String word, int item, LongUnaryOperator tables) {
    return switch (word) {
      case "n" -> n;
      case "ld" -> leadingDimension();
      case "inc" -> step;
      case "batch" -> batch;
      case "stride" -> itemElements();
      case "one" -> scalar(1);
      case "minus" -> scalar(-1);
      case "zero", "result" -> scalar(0);
      case "a", "b", "c" -> addressOf(word, item);
      case "as", "bs", "cs" -> tables.applyAsLong(addressOf(word, 0));
      default ->
          Character.isLetter(word.charAt(0)) ? (Object) word.charAt(0) : Integer.valueOf(word);
    };
  }

  private ByteBuffer scalar(double value) {
    ByteBuffer memory = CCalls.memory(16);
    return type == 's' || type == 'c'
        ? memory.putFloat(0, (float) value)
        : memory.putDouble(0, value);
  }

  private List<Object> arguments(ComputeRig rig, int side, int item) {
    long stride = itemElements() * elementBytes();
    LongUnaryOperator tables =
        first ->
            rig.scope
                .upload(IntStream.range(0, batch).mapToLong(i -> first + i * stride).toArray())
                .address();
    return side(side).stream().skip(1).map(word -> valueOf(word, item, tables)).toList();
  }

  private static Object withCode(Object value) {
    return value instanceof Character letter
        ? (Object) (FIRST_OPTIONS.indexOf(letter) < 0 ? 1 : 0)
        : value;
  }

  /** The handle is cuBLAS's. */
  CCalls inVendor(ComputeRig rig, Cell handle) {
    return rig.device.isGpu() ? inCublas(rig, handle) : inOpenBlas(rig);
  }

  private CCalls inCublas(ComputeRig rig, Cell handle) {
    List<Object> values = new ArrayList<>(List.of(handle.get()));
    arguments(rig, 0, 0).forEach(value -> values.add(withCode(value)));
    boolean isClassic = !cublasName().matches(".*(Ex|Batched|geam)");
    return CUBLAS.call(cublasName() + (isClassic ? "_v2" : ""), values.toArray());
  }

  /** Fortran takes everything by address, and returns the result. */
  private CCalls inOpenBlas(ComputeRig rig) {
    CCalls calls = new CCalls();
    for (int item = 0; item < batch; item++) {
      Object[] values = arguments(rig, 1, item).stream().map(BlasCase::byAddress).toArray();
      calls.then(OPENBLAS, side(1).get(0).replace('?', type) + "_", values);
    }
    return calls;
  }

  private static Object byAddress(Object value) {
    if (value instanceof Character letter) {
      return letter.toString();
    }
    return value instanceof Integer ? CCalls.words(List.of(value)) : value;
  }

  Work inJCublas2(ComputeRig rig, cublasHandle handle) {
    List<Object> values = new ArrayList<>(List.of(handle));
    arguments(rig, 0, 0).forEach(value -> values.add(withCode(value)));
    return call(JCublas2.class, cublasName() + (routine().equals("gemmEx") ? "_new" : ""), values);
  }

  Work inJCublas(ComputeRig rig) {
    List<Object> values = arguments(rig, 0, 0);
    int count = values.size() - (words.contains("result") ? 1 : 0);
    return call(JCublas.class, cublasName(), values.subList(0, count));
  }

  private Work call(Class<?> owner, String name, List<Object> values) {
    Method method =
        Arrays.stream(owner.getMethods())
            .filter(one -> one.getName().equals(name) && one.getParameterCount() == values.size())
            .findFirst()
            .orElseThrow();
    Class<?>[] types = method.getParameterTypes();
    Object[] converted = new Object[types.length];
    Arrays.setAll(converted, i -> convert(values.get(i), types[i]));
    return () -> method.invoke(null, converted);
  }

  private Object convert(Object value, Class<?> wanted) {
    if (!(value instanceof ByteBuffer scalar)) {
      return wanted == Pointer.class ? ComputeRig.pointerTo((long) value) : value;
    }
    if (wanted == Pointer.class) {
      return type == 's' || type == 'c'
          ? Pointer.to(new float[] {scalar.getFloat(0), 0})
          : Pointer.to(new double[] {scalar.getDouble(0), 0});
    }
    return wanted == float.class ? (Object) scalar.getFloat(0) : (Object) scalar.getDouble(0);
  }
}
