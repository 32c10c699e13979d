package dev.gangway.examples;

import static dev.gangway.testing.Checks.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.Device;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortFileTest {
  @TempDir Path folder;

  private static byte[] bigEndian(double[] values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Double.BYTES);
    bytes.asDoubleBuffer().put(values);
    return bytes.array();
  }

  private Set<String> names() {
    return Set.of(folder.toFile().list());
  }

  private String fail(ChildJvm jvm, Path input, Path output) {
    ChildJvm.Result result =
        jvm.launch(SortFile.class.getName(), "int", input.toString(), output.toString());
    assertEquals(1, result.status(), result.output());
    return result.output();
  }

  @OnEveryDevice
  void aFileIsSortedOntoItself(Device device) throws IOException {
    double[] values = new SplittableRandom(1).doubles(700_000, -1, 1).toArray();
    Path file = Files.write(folder.resolve("my numbers"), bigEndian(values));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    String output =
        new ChildJvm()
            .environment("GANGWAY_DEVICE", device.name())
            .run(SortFile.class, "--big-endian", "double", file.toString(), file.toString());
    assertContains(output, "reading  74%", "writing 100%", "Sorted 700000 numbers");
    Arrays.sort(values);
    assertArrayEquals(bigEndian(values), Files.readAllBytes(file));
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    assertEquals(Set.of("my numbers"), names());
  }

  @Test
  void aLinkToNoFileYetIsWrittenThrough() throws IOException {
    Path input = Files.write(folder.resolve("in"), new byte[] {2, 0, 0, 0, 1, 0, 0, 0});
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("out"));
    new ChildJvm().run(SortFile.class, "int", input.toString(), link.toString());
    assertEquals(Path.of("out"), Files.readSymbolicLink(link));
    assertArrayEquals(new byte[] {1, 0, 0, 0, 2, 0, 0, 0}, Files.readAllBytes(link));

    Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
    assertContains(fail(new ChildJvm(), input, loop), "not a file that may be replaced");
  }

  @Test
  void aFailureLeavesTheOldOutput() throws IOException {
    Path input = Files.write(folder.resolve("in"), new byte[40_000_000]);
    Path output = Files.writeString(folder.resolve("out"), "old");
    ChildJvm limited = new ChildJvm().through("prlimit", "--fsize=30000000");
    assertContains(fail(limited, input, output), "reading 100%", "ulimit -f");
    assertContains(fail(new ChildJvm(), output, input), "4-byte numbers: it has 3 bytes");
    assertEquals("old", Files.readString(output));
    assertEquals(Set.of("in", "out"), names());
  }
}
