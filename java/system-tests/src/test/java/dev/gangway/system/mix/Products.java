package dev.gangway.system.mix;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.Matrix;
import java.util.List;
import java.util.SplittableRandom;

/** Steps of linear algebra, on integers so small that every method is exact. */
final class Products {
  static final List<Operation> OPERATIONS =
      List.of(
          new Operation("gemm", 60, Products::gemm),
          new Operation("multiply Java arrays", 30, Products::multiply),
          new Operation("dot", 40, Products::dot));

  private Products() {}

  static float[] smallIntegers(int length, SplittableRandom random) {
    byte[] bytes = Values.random(byte[].class, length, random);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = bytes[i] % 4;
    }
    return values;
  }

  /** Of row-major matrices. */
  static float[] product(float[] a, float[] b, int m, int n, int k) {
    float[] c = new float[m * n];
    for (int i = 0; i < m; i++) {
      for (int p = 0; p < k; p++) {
        for (int j = 0; j < n; j++) {
          c[i * n + j] += a[i * k + p] * b[p * n + j];
        }
      }
    }
    return c;
  }

  /** The sign of a zero depends on the method. */
  static void assertSameNumbers(float[] expected, float[] actual) {
    for (int i = 0; i < actual.length; i++) {
      actual[i] += 0f;
    }
    Values.assertEqual(expected, actual, "a product");
  }

  private static Part<float[]> operand(Actor actor, int length) {
    return actor.part(float[].class, length).upload(smallIntegers(length, actor.random));
  }

  private static int side(Actor actor) {
    return Values.length(150, actor.random);
  }

  private static void gemm(Actor actor) {
    int m = side(actor);
    int n = side(actor);
    int k = side(actor);
    Part<float[]> a = operand(actor, m * k);
    Part<float[]> b = operand(actor, k * n);
    Part<float[]> c = operand(actor, m * n);
    actor
        .device
        .blas()
        .gemm(
            1,
            Matrix.rowMajor(a.view(), m, k),
            Matrix.columnMajor(b.view(), n, k).transposed(),
            1,
            Matrix.rowMajor(c.view(), m, n));
    float[] sums = product(a.expected(), b.expected(), m, n, k);
    float[] before = c.expected();
    for (int i = 0; i < sums.length; i++) {
      sums[i] += before[i];
    }
    c.expect(sums);
  }

  private static void multiply(Actor actor) {
    int m = side(actor);
    int n = side(actor);
    int k = side(actor);
    float[] a = smallIntegers(m * k, actor.random);
    float[] b = smallIntegers(k * n, actor.random);
    assertSameNumbers(product(a, b, m, n, k), actor.device.blas().multiply(a, b, m, n, k));
  }

  private static void dot(Actor actor) {
    Part<float[]> x = operand(actor, actor.anyLength());
    Part<float[]> y = operand(actor, x.length());
    float expected = product(x.expected(), y.expected(), 1, 1, x.length())[0];
    assertEquals(expected, actor.device.blas().dot(x.view(), y.view()), 0);
  }
}
