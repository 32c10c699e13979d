package dev.gangway;

import static dev.gangway.testing.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.OnEveryDevice;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
class TensorFilesTest {
  @TempDir Path folder;

  private static void assertInvalid(String part, Executable call) {
    assertRefused(IllegalArgumentException.class, call, part);
  }

  /** The header has ' for ". */
  static Path writeSafetensors(Path file, String header, byte[] data) throws IOException {
    byte[] json = header.replace('\'', '"').getBytes(UTF_8);
    ByteBuffer all = ByteBuffer.allocate(8 + json.length + data.length);
    all.order(ByteOrder.LITTLE_ENDIAN).putLong(json.length).put(json).put(data);
    return Files.write(file, all.array());
  }

  @OnEveryDevice
  void eachTypeThatNumPyHasComesBack(Device device) throws IOException {
    Path file = folder.resolve("x.npy");
    String[] codes = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 - f4 f8 c8 c16 - -".split(" ", -1);
    long live = device.memory().liveBytes();
    for (DType dtype : DType.values()) {
      String code = codes[dtype.code()];
      try (Tensor written =
          Tensor.of(device.allocate(dtype.arrayType(), 6L * dtype.parts()), dtype, 2, 3)) {
        if (code.equals("-")) {
          assertInvalid("NumPy has no " + dtype, () -> written.writeNpy(file));
          continue;
        }
        written.writeNpy(file);
      }
      assertTrue(new String(Files.readAllBytes(file), UTF_8).contains(code + "', "), code);
      try (Tensor read = device.readNpy(file)) {
        assertEquals(dtype + "[2, 3]", read.toString());
        assertEquals(6L * dtype.parts(), read.array(dtype.arrayType()).length());
        assertEquals(Optional.ofNullable(dtype.format()), read.array().format());
      }
    }
    assertTrue(device.memory().liveBytes() <= live);
  }

  @OnEveryDevice
  void unsignedNumbersKeepTheirValues(Device device) throws IOException {
    Path file = folder.resolve("x.npy");
    Path again = folder.resolve("again.npy");
    try (Scope scope = device.newScope()) {
      Map<DType, Long> greatest =
          Map.of(
              DType.UINT8,
              255L,
              DType.UINT16,
              65535L,
              DType.UINT32,
              4294967295L,
              DType.UINT64,
              Long.MAX_VALUE);
      for (DType dtype : greatest.keySet()) {
        long[] values = {200, greatest.get(dtype), 0};
        DeviceArray<?> bits =
            ArrayOps.convert(scope.upload(values), dtype.asBits().arrayType(), scope);
        Tensor.of(bits, dtype, 3).writeNpy(file);
        Tensor read = scope.readNpy(file);
        assertEquals(dtype, read.dtype());
        assertArrayEquals(
            new float[] {200, (float) values[1], 0},
            ArrayOps.convert(read.array(), float[].class, scope).toArray());
        assertEquals(values[1], ArrayOps.max(read.array()).longValue());
        Tensor.of(read.array().on(scope.newStream()), dtype, 3).writeNpy(again);
        assertEquals(-1, Files.mismatch(file, again));
        Tensor raw = scope.readNpyBits(file);
        assertTrue(Objects.deepEquals(bits.toArray(), raw.array(bits.arrayType()).toArray()));
        raw.writeNpy(again);
        assertEquals(-1, Files.mismatch(file, again));
      }
      for (short value : new short[] {-1, 256}) {
        Tensor wide = Tensor.of(scope.upload(new short[] {value}), DType.UINT8);
        assertInvalid("outside 0 to 255", () -> wide.writeNpy(file));
      }
      assertEquals(-1, Files.mismatch(file, again));
    }
  }

  @OnEveryDevice
  void whatNoJavaTypeHoldsIsGivenOnlyAsBits(Device device) throws IOException {
    byte[] ones = new byte[9];
    Arrays.fill(ones, (byte) -1);
    Path file =
        writeSafetensors(
            folder.resolve("w.safetensors"),
            "{'hash':{'dtype':'U64','shape':[],'data_offsets':[0,8]},"
                + "'w':{'dtype':'F8_E4M3','shape':[],'data_offsets':[8,9]}}",
            ones);
    try (Scope scope = device.newScope()) {
      TensorFile tensors = scope.openSafetensors(file);
      assertRefused(
          IOException.class, () -> tensors.read("hash"), "'hash' holds 18446744073709551615");
      assertEquals(-1, tensors.readBits("hash").array(long[].class).getLong(0));
      assertRefused(IllegalStateException.class, tensors.read("w")::array, "gives the bits");
      assertEquals(-1, tensors.read("w").array(byte[].class).getByte(0));
      Tensor bytes = Tensor.of(scope.upload(ones), DType.UINT8, ones.length);
      for (Tensor bits : List.of(bytes, tensors.readBits("hash"), tensors.readBits("w"))) {
        assertRefused(IllegalStateException.class, bits::array, "gives the bits");
      }
    }
  }

  @OnEveryDevice
  void anArrayIsWrittenFlatOrInAShape(Device device) throws IOException {
    Path file = folder.resolve("x.npy");
    try (Scope scope = device.newScope()) {
      DeviceArray<float[]> x = scope.upload(new float[] {0, 1, 2, 3, 4, 5, 6});
      x.slice(1, 6).writeNpy(file, 3, 2);
      Tensor read = scope.readNpy(file);
      assertArrayEquals(
          new float[][] {{1, 2}, {3, 4}, {5, 6}}, read.matrix(float[].class).toRows());
      assertInvalid("holds float32", () -> read.array(double[].class));
      assertInvalid("7 elements make no float32 tensor of [3, 2]", () -> x.writeNpy(file, 3, 2));
      assertInvalid("cannot stand for int32", () -> Tensor.of(x, DType.INT32, 7));
      x.writeNpy(file);
      assertArrayEquals(new long[] {7}, scope.readNpy(file).shape());
      assertInvalid("two axes", () -> scope.readNpy(file).matrix(float[].class));
      Tensor.of(x.slice(6, 1), DType.FLOAT32).writeNpy(file);
      assertArrayEquals(new long[0], scope.readNpy(file).shape());
      assertEquals(6, scope.readNpy(file).array(float[].class).getFloat(0));

      Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 130));
      assertThrows(EOFException.class, () -> scope.readNpy(file));
      assertThrows(NoSuchFileException.class, () -> scope.readNpy(folder.resolve("none")));
    }
  }

  @OnEveryDevice
  void safetensorsAreReadByName(Device device) throws IOException {
    Path file =
        writeSafetensors(
            folder.resolve("w.safetensors"),
            "{'__metadata__':{'format':'pt'},'odd':{'dtype':'F4','shape':[2],'data_offsets':[4,5]},"
                + "'größe':{'dtype':'BF16','shape':[1,2],'data_offsets':[0,4]}}",
            new byte[] {(byte) 0x80, 0x3f, 0, (byte) 0xc0, 7});
    long live = device.memory().liveBytes();
    Tensor kept;
    try (TensorFile weights = device.openSafetensors(file)) {
      assertEquals(List.of("größe", "odd"), List.copyOf(weights.names()));
      assertEquals(Map.of("format", "pt"), weights.metadata());
      assertArrayEquals(new long[] {2}, weights.shape("odd"));
      assertThrows(NoSuchElementException.class, () -> weights.read("none"));
      String message = assertThrows(IOException.class, weights::readAll).getMessage();
      assertEquals(file + ": 'odd' has the unknown type F4", message);
      assertTrue(device.memory().liveBytes() <= live);
      Files.delete(file);
      kept = weights.read("größe");
    }
    try (kept) {
      assertEquals(DType.BFLOAT16, kept.dtype());
      assertEquals(-2, kept.array(short[].class).getFloat(1));
    }
  }
}
