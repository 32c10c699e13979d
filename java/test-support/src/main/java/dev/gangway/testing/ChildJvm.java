package dev.gangway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A second JVM, for what cannot be tested in this one. It has this JVM's release, class path,
 * native library and environment, and runs under {@code -Xcheck:jni}, where a warning fails the
 * test.
 */
public final class ChildJvm {
  private static final Duration USUAL_LIMIT = Duration.ofSeconds(150);
  private static final Pattern JNI_WARNING =
      Pattern.compile("WARNING in native method|WARNING: JNI|Warning: Calling other JNI");

  private final List<String> wrapper = new ArrayList<>();
  private final List<String> options =
      new ArrayList<>(List.of("-ea", "-Xcheck:jni", "--enable-native-access=ALL-UNNAMED"));
  private final Map<String, String> environment = new HashMap<>();
  private String classPath = System.getProperty("java.class.path");
  private Duration limit = USUAL_LIMIT;

  /** How a child ended. The output holds both of its streams. */
  public record Result(int status, String output) {
    /** Asserts that the child succeeded, and gives its output. */
    public String succeeded() {
      assertEquals(0, status, output);
      return output;
    }
  }

  /** Adds options for the JVM. */
  public ChildJvm options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** Sets an environment variable. */
  public ChildJvm environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Replaces the class path. */
  public ChildJvm classPath(String path) {
    classPath = path;
    return this;
  }

  /** Lets it run for so much longer than usual. */
  public ChildJvm allowingMore(Duration time) {
    limit = limit.plus(time);
    return this;
  }

  /** Leaves out {@code -Xcheck:jni}, under which Gangway never pins an array. */
  public ChildJvm withoutJniChecks() {
    options.remove("-Xcheck:jni");
    return this;
  }

  /** Starts the JVM through a command that takes another as its last arguments. */
  public ChildJvm through(String... command) {
    wrapper.addAll(List.of(command));
    return this;
  }

  /** Runs a main class, asserts that it succeeds, and gives its output. */
  public String run(Class<?> main, String... arguments) {
    List<String> all = new ArrayList<>(List.of(main.getName()));
    all.addAll(List.of(arguments));
    return launch(all.toArray(String[]::new)).succeeded();
  }

  /** Runs {@code java} with these arguments after the options, however that ends. */
  public Result launch(String... arguments) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dgangway.library=" + System.getProperty("gangway.library", ""));
    command.addAll(options);
    command.addAll(List.of("-cp", classPath));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    Result result = execute(builder, limit);
    assertFalse(JNI_WARNING.matcher(result.output()).find(), result.output());
    return result;
  }

  /** Runs any program to its end. */
  public static Result execute(ProcessBuilder builder) {
    return execute(builder, USUAL_LIMIT);
  }

  private static Result execute(ProcessBuilder builder, Duration limit) {
    try {
      Path log = Files.createTempFile("child", ".log");
      try {
        return awaitEnd(
            builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log, limit);
      } finally {
        Files.delete(log);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Result awaitEnd(Process process, Path log, Duration limit) throws IOException {
    try {
      boolean ended = process.waitFor(limit.toSeconds(), TimeUnit.SECONDS);
      String output = new String(Files.readAllBytes(log), UTF_8);
      assertTrue(ended, "still running after " + limit.toSeconds() + " s:\n" + output);
      return new Result(process.exitValue(), output);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("interrupted while waiting for a child process", e);
    } finally {
      process.destroyForcibly();
    }
  }
}
