package dev.gangway;

import static dev.gangway.testing.Checks.assertContains;
import static dev.gangway.testing.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import dev.gangway.testing.Seeds;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

class BlasTest {
  private enum Type {
    FLOAT(null),
    DOUBLE(null),
    FP16(Half.FP16),
    BF16(Half.BF16);

    final Half format;

    Type(Half format) {
      this.format = format;
    }

    Object encode(float[] values) {
      double[] wide = new double[values.length];
      Arrays.setAll(wide, i -> values[i]);
      return format != null ? format.encode(values) : this == FLOAT ? values.clone() : wide;
    }

    IntToDoubleFunction decode(Object array) {
      if (array instanceof double[] doubles) {
        return i -> doubles[i];
      }
      float[] floats = array instanceof short[] bits ? format.decode(bits) : (float[]) array;
      return i -> floats[i];
    }
  }

  /** A block of a larger matrix in either layout, with its expected values. All else is NaN. */
  private static final class Sample {
    final double[][] values;
    final Matrix<Object> matrix;
    private final Type type;
    private final boolean isRowMajor;
    private final int side;
    private final Object host;
    private final DeviceArray<Object> resident;

    /** With no scope it stays on the host. */
    @SuppressWarnings("unchecked") // the type varies from run to run
    Sample(Scope scope, Type type, double[][] values, int columns, SplittableRandom random) {
      this.values = values;
      this.type = type;
      isRowMajor = random.nextBoolean();
      side = Math.max(values.length, columns) + 2;
      float[] all = new float[side * side];
      for (int i = 0; i < all.length; i++) {
        all[i] = (float) expectedAt(i);
      }
      host = type.encode(all);
      Matrix<Object> whole = Matrix.rowMajor(host, side, side);
      resident = scope == null ? null : scope.allocate((Class<Object>) host.getClass(), all.length);
      if (resident != null) {
        resident.copyFrom(host);
        whole = Matrix.rowMajor(resident, side, side);
      }
      whole = type.format == null ? whole : whole.as(type.format);
      matrix = (isRowMajor ? whole : whole.transposed()).block(1, 1, values.length, columns);
    }

    private double expectedAt(int index) {
      int row = (isRowMajor ? index / side : index % side) - 1;
      int column = (isRowMajor ? index % side : index / side) - 1;
      boolean isInside =
          row >= 0 && row < values.length && column >= 0 && column < values[row].length;
      return isInside ? values[row][column] : Double.NaN;
    }

    void check() {
      IntToDoubleFunction actual = type.decode(resident == null ? host : resident.toArray());
      for (int i = 0; i < side * side; i++) {
        assertEquals(expectedAt(i), actual.applyAsDouble(i), 1e-3, matrix + " at " + i);
      }
    }
  }

  private static <T> T anyOf(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }

  /** Small enough for every result to be exact in 16 bits. */
  private static double[][] integers(int rows, int columns, SplittableRandom random) {
    double[][] values = new double[rows][columns];
    for (double[] row : values) {
      Arrays.setAll(row, j -> random.nextInt(-2, 3));
    }
    return values;
  }

  private static Sample sample(
      Scope scope, Type type, int rows, int columns, SplittableRandom random) {
    return new Sample(scope, type, integers(rows, columns, random), columns, random);
  }

  private static void multiply(
      double alpha, double[][] a, double[][] b, double beta, double[][] c) {
    for (int i = 0; i < c.length; i++) {
      for (int j = 0; j < c[i].length; j++) {
        c[i][j] *= beta;
        for (int l = 0; l < b.length; l++) {
          c[i][j] += alpha * a[i][l] * b[l][j];
        }
      }
    }
  }

  @OnEveryDevice
  void productsInEveryTypeLayoutAndPlace(Device device) {
    Seeds.forAll(
        300,
        random -> {
          Type type = anyOf(Type.values(), random);
          Type output = type.format != null && random.nextBoolean() ? Type.FLOAT : type;
          int[] sizes = random.ints(3, 0, random.nextBoolean() ? 4 : 20).toArray();
          try (Scope scope = device.newScope()) {
            Sample a =
                sample(random.nextInt(3) > 0 ? scope : null, type, sizes[0], sizes[2], random);
            Sample b =
                sample(random.nextInt(3) > 0 ? scope : null, type, sizes[2], sizes[1], random);
            Sample c =
                sample(random.nextInt(3) > 0 ? scope : null, output, sizes[0], sizes[1], random);
            int beta = random.nextInt(3);
            MathMode mode = anyOf(MathMode.values(), random);
            device.blas().with(mode).gemm(-2, a.matrix, b.matrix, beta, c.matrix);
            multiply(-2, a.values, b.values, beta, c.values);
            c.check();
          }
        });
  }

  @OnEveryDevice
  void rowsAndColumnsServeAsVectors(Device device) {
    Blas blas = device.blas();
    Seeds.forAll(
        80,
        random -> {
          Type type = anyOf(Type.values(), random);
          int n = random.nextInt(12);
          try (Scope scope = device.newScope()) {
            Sample a = sample(scope, type, 3, n, random);
            Sample x = sample(scope, type, n, 1, random);
            double[][] dots = new double[3][1];
            multiply(1, a.values, x.values, 0, dots);
            assertEquals(dots[1][0], blas.dot(a.matrix.row(1), x.matrix), 0);
            double squares = Arrays.stream(a.values[2]).map(value -> value * value).sum();
            assertEquals(Math.sqrt(squares), blas.nrm2(a.matrix.row(2)), 1e-5);

            Sample y = sample(scope, type, 1, 3, random);
            blas.gemv(1, a.matrix, x.matrix.transposed(), 0, y.matrix);
            Arrays.setAll(y.values[0], i -> dots[i][0]);
            y.check();

            blas.scal(3, a.matrix.row(0));
            blas.axpy(-2, a.matrix.row(0), a.matrix.row(1));
            Arrays.setAll(a.values[0], j -> 3 * a.values[0][j]);
            Arrays.setAll(a.values[1], j -> a.values[1][j] - 2 * a.values[0][j]);
            a.check();
          }
        });
  }

  @OnEveryDevice
  void sumsOfHalvesGoBeyondTheirRange(Device device) {
    try (Scope scope = device.newScope()) {
      Matrix<short[]> x = Matrix.vector(scope.upload(Half.FP16.encode(300, 400))).as(Half.FP16);
      assertEquals(250_000, device.blas().dot(x, x));
      Matrix<short[]> y =
          Matrix.vector(scope.upload(Half.BF16.encode(0x3p80f, 0x4p80f))).as(Half.BF16);
      assertEquals(0x5p80, device.blas().nrm2(y));
    }
  }

  @OnEveryDevice
  void solvesReadOnlyTheirTriangle(Device device) {
    Seeds.forAll(
        60,
        random -> {
          Type type = random.nextBoolean() ? Type.FLOAT : Type.DOUBLE;
          Triangle triangle = anyOf(Triangle.values(), random);
          int n = random.nextInt(6);
          int columns = random.nextInt(5);
          double[][] meant = integers(n, n, random);
          double[][] stored = new double[n][n];
          for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
              boolean isOutside = triangle.name().endsWith("UPPER") ? i > j : i < j;
              boolean isImplied = i == j && triangle.name().startsWith("UNIT");
              meant[i][j] = isOutside ? 0 : isImplied ? 1 : i == j ? 4 : meant[i][j];
              stored[i][j] = isOutside || isImplied ? Double.NaN : meant[i][j];
            }
          }
          double[][] solution = integers(n, columns, random);
          double[][] right = new double[n][columns];
          multiply(1, meant, solution, 0, right);
          try (Scope scope = device.newScope()) {
            Sample b = new Sample(scope, type, right, columns, random);
            device
                .blas()
                .solve(triangle, new Sample(scope, type, stored, n, random).matrix, b.matrix);
            Arrays.setAll(right, i -> solution[i]);
            b.check();
          }
        });
  }

  @OnEveryDevice
  void aSingleMatrixServesAWholeBatch(Device device) {
    try (Scope scope = device.newScope()) {
      float[] rows = {1, 2, 3, 4, 5, 6};
      float[] turn = {0, 1, -1, 0};
      DeviceArray<float[]> out = scope.allocate(float[].class, 8);
      Matrix<float[]> c = Matrix.rowMajor(out, 1, 2).batch(3, 3);
      device
          .blas()
          .gemm(
              Matrix.rowMajor(scope.upload(rows), 1, 2).batch(3),
              Matrix.rowMajor(scope.upload(turn), 2, 2),
              c);
      assertArrayEquals(new float[] {-2, 1, 0, -4, 3, 0, -6, 5}, out.toArray());
      Matrix<short[]> a = Matrix.rowMajor(scope.upload(Half.BF16.encode(rows)), 1, 2).as(Half.BF16);
      Matrix<short[]> b =
          Matrix.columnMajor(scope.upload(Half.BF16.encode(turn)), 2, 2).as(Half.BF16);
      device.blas().gemm(1, a.batch(3), b, 2, c);
      assertArrayEquals(new float[] {-2, 1, 0, -4, 3, 0, -6, 5}, out.toArray());
    }
  }

  @OnEveryDevice
  void javaArraysAreMultipliedInOneCallAlsoBeyondTheDevicesMemory(Device device) {
    SplittableRandom random = new SplittableRandom(1);
    double[][] a = integers(3000, 400, random);
    double[][] b = integers(400, 7, random);
    double[][] expected = new double[3000][7];
    multiply(1, a, b, 0, expected);
    assertArrayEquals(
        new float[] {11}, device.blas().multiply(new float[] {1, 2}, new float[] {3, 4}, 1, 1, 2));
    assertArrayEquals(
        new float[][] {{3, 4}},
        device.blas().multiply(new float[][] {{1}}, new float[][] {{3, 4}}));

    MemoryUsage memory = device.memory();
    long inPieces = device.counter(Counter.PRODUCTS_IN_PIECES);
    try {
      for (long limit : new long[] {memory.limitBytes(), memory.liveBytes() + (1 << 20)}) {
        device.setMemoryLimit(limit);
        assertArrayEquals(flat(expected), flat(device.blas().multiply(a, b)), 1e-9);
        assertArrayEquals(
            flat(expected), device.blas().multiply(flat(a), flat(b), 3000, 7, 400), 1e-9);
      }
    } finally {
      device.setMemoryLimit(memory.limitBytes());
    }
    assertEquals(inPieces + 2, device.counter(Counter.PRODUCTS_IN_PIECES));
  }

  private static double[] flat(double[][] rows) {
    return Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
  }

  @OnEveryDevice
  void mistakesAreRefusedAndChangeNothing(Device device) {
    Blas blas = device.blas();
    float[] host = {1, 2, 3, 4};
    try (Scope scope = device.newScope()) {
      DeviceArray<float[]> array = scope.upload(host);
      Matrix<float[]> square = Matrix.rowMajor(array, 2, 2);
      Matrix<float[]> onHost = Matrix.rowMajor(host, 2, 2);
      Matrix<short[]> shorts = Matrix.vector(scope.upload(new short[1]));
      Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
      assertRefused(illegal, () -> blas.gemm(square, square, square), "share elements");
      assertRefused(
          illegal, () -> blas.gemm(onHost, square, Matrix.columnMajor(host, 2, 2)), "share");
      float[][] rows = {{1, 2}, {3, 4}};
      assertRefused(
          illegal,
          () -> blas.gemm(square, Matrix.ofRows(rows), Matrix.ofRows(rows.clone())),
          "shares rows");
      assertRefused(illegal, () -> blas.gemm(square, square.row(0), onHost), "2 by 2 times 1 by 2");
      assertRefused(
          illegal, () -> blas.gemm(square, square, Matrix.rowMajor(new double[4], 2, 2)), "double");
      assertRefused(illegal, () -> blas.gemm(onHost, onHost, square.batch(2, 0)), "matrices of C");
      assertRefused(illegal, () -> blas.dot(array, array.slice(0, 3)), "4", "3");
      assertRefused(illegal, () -> blas.scal(0, square), "not a vector");
      assertRefused(illegal, () -> blas.scal(0, onHost.row(0)), "upload");
      assertRefused(illegal, () -> blas.scal(0, shorts), "Half.FP16");
      assertRefused(illegal, () -> blas.multiply(host, host, 2, 1, 2), "not 2 by 1");
      assertRefused(
          illegal, () -> blas.multiply(new float[1 << 17][2], new float[1][1 << 20]), "2 columns");
      assertRefused(illegal, () -> Matrix.ofRows(new float[][] {{1}, {1, 2}}), "row 1");
      assertRefused(illegal, () -> Matrix.rowMajor(array, 2, 2, 1), "stride");
      assertThrows(IndexOutOfBoundsException.class, () -> Matrix.rowMajor(array, 2, 3));
      assertThrows(IndexOutOfBoundsException.class, () -> square.batch(2));
      assertArrayEquals(new float[] {1, 2, 3, 4}, array.toArray());
      assertArrayEquals(array.toArray(), host);
      array.close();
      assertRefused(IllegalStateException.class, () -> blas.nrm2(square.row(0)), "closed");
    }
  }

  @OnEveryDevice
  void callsOnWholeArraysCanBeRecorded(Device device) {
    Blas blas = device.blas();
    try (Scope scope = device.newScope()) {
      DeviceArray<double[]> x = scope.upload(new double[] {1, 0});
      DeviceArray<double[]> y = scope.allocate(double[].class, 2);
      Matrix<double[]> swap = Matrix.rowMajor(scope.upload(new double[] {0, 1, 1, 0}), 2, 2);
      Recording step =
          scope.record(
              stream -> {
                blas.gemv(1, swap, x, 0, y.on(stream));
                blas.scal(2, y.on(stream));
                blas.axpy(1, y, x.on(stream));
                assertRefused(
                    IllegalArgumentException.class, () -> blas.nrm2(x.on(stream)), "recorded");
              });
      step.replay();
      step.replay();
      assertArrayEquals(new double[] {5, 4}, x.toArray());
    }
  }

  @OnEveryDevice
  void theJvmExitsDuringAProduct(Device device) {
    assertContains(new ChildJvm().run(ExitsMeanwhile.class, device.name()), "leaving");
  }

  static final class ExitsMeanwhile {
    private ExitsMeanwhile() {}

    public static void main(String[] arguments) throws InterruptedException {
      Device device = Device.of(arguments[0]);
      int n = 5000;
      Matrix<float[]> a = Matrix.rowMajor(device.allocate(float[].class, (long) n * n), n, n);
      device.blas().nrm2(a.row(0));
      for (int i = 0; i < 2; i++) {
        Matrix<float[]> c = Matrix.rowMajor(device.allocate(float[].class, (long) n * n), n, n);
        new Thread(() -> IntStream.range(0, 1000).forEach(round -> device.blas().gemm(a, a, c)))
            .start();
      }
      Thread.sleep(100);
      System.out.println("leaving");
      System.exit(0);
    }
  }
}
