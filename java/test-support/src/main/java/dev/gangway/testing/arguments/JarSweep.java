package dev.gangway.testing.arguments;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.testing.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Calls every public constructor and method of a jar with bad arguments, in a child JVM. A subclass
 * gives samples of the jar's types.
 *
 * <p>For each member, the sweep finds valid samples that it accepts, and fails if there are none.
 * It then changes the receiver and the arguments to every other sample, one at a time, and to some
 * pairs. Each call may be accepted or refused. A refusal is of a promised type, has a message, does
 * not sleep, changes nothing and leaks nothing.
 *
 * <p>Patterns are regular expressions. Those for members and calls match the start of a text such
 * as {@code Grid.of(blocks=2, threads=-1)}.
 */
public abstract class JarSweep {
  private static final Path JOURNAL = Path.of("..", "latest-call");
  private static final int FOUND_FAULTS = 3;

  /** What the samples belong to. It is cleared whenever a call may have used them up. */
  protected final Fixture fixture = new Fixture();

  final Class<?> anchor;
  final Catalog catalog = new Catalog();
  final Refusals refusals = new Refusals();
  private final List<Pattern> leftOut = new ArrayList<>();
  private final List<Pattern> alwaysRefusing = new ArrayList<>();
  private final List<Pattern> keepingValues = new ArrayList<>();
  private final List<Pattern> costly = new ArrayList<>();
  private final List<Pattern> changingThings = new ArrayList<>();

  /** Takes any class of the jar. */
  protected JarSweep(Class<?> anchor) {
    this.anchor = anchor;
  }

  /** Gives the samples and the rules, once. */
  protected abstract void describe() throws Exception;

  /** Precedes each new set of samples. It undoes settings, and fails if the device is lost. */
  protected void setUp() throws Exception {}

  /**
   * Takes what an accepted call returned. Returns null, or what work that it put off has thrown.
   */
  protected Throwable finish(Object result) {
    if (result instanceof AutoCloseable open) {
      fixture.own(open);
    }
    return null;
  }

  /** Starts samples for every slot that can take them. */
  protected final <T> Samples<T> samples(Class<T> type) {
    return catalog.addOwn(type, null);
  }

  /** Starts samples that come first at places such as {@code Device.of:name}, and only there. */
  protected final <T> Samples<T> samples(Class<T> type, String places) {
    return catalog.addOwn(type, places);
  }

  /** Adds to the JDK's exceptions for nulls, bad arguments and bad indices. */
  protected final void promises(Class<? extends Throwable> refusal) {
    refusals.promised.add(refusal);
  }

  /** Leaves out calls, or members by their qualified names. */
  protected final void leaveOut(String calls) {
    leftOut.add(Pattern.compile(calls));
  }

  /** Names members that need not accept any samples. Their calls start from the usual ones. */
  protected final void acceptNothing(String members) {
    alwaysRefusing.add(Pattern.compile(members));
  }

  /** Names members that close nothing, so that their samples need not be made for each call. */
  protected final void closeNothing(String members) {
    keepingValues.add(Pattern.compile(members));
  }

  /** Names members that start a compiler or a job, so that they get one change at a time. */
  protected final void takeLong(String members) {
    costly.add(Pattern.compile(members));
  }

  /** Names calls that are documented to fail after they have done something. */
  protected final void mayFailHalfway(String calls) {
    changingThings.add(Pattern.compile(calls));
  }

  final boolean leavesOut(String call) {
    return matches(leftOut, call);
  }

  final boolean alwaysRefuses(String member) {
    return matches(alwaysRefusing, member);
  }

  final boolean keepsValuesValid(String member) {
    return matches(keepingValues, member);
  }

  final boolean takesLong(String member) {
    return matches(costly, member);
  }

  final boolean mayChangeThings(String call) {
    return matches(changingThings, call);
  }

  private static boolean matches(List<Pattern> patterns, String text) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(text).lookingAt());
  }

  /**
   * Sweeps the jar in a JVM whose best device is the named one, and which works in a new folder
   * within the given one. Anything that it prints besides its totals fails the test.
   */
  protected final void sweepInChild(String device, Path temporary) throws IOException {
    sweepIn(new ChildJvm().options("-Dgangway.device=" + device), temporary);
  }

  /** The same in a JVM that has settings of its own. */
  protected final void sweepIn(ChildJvm child, Path temporary) throws IOException {
    Path own = Files.createTempDirectory(temporary, "sweep").toAbsolutePath();
    Path folder = Files.createDirectory(own.resolve("files"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("gangway.sweep."))
        .forEach(name -> child.options("-D" + name + "=" + System.getProperty(name)));
    child
        .through("env", "-C", folder.toString())
        .classPath(absoluteClassPath())
        .options("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        .options("-XX:-CreateCoredumpOnCrash", "-Djava.io.tmpdir=" + own)
        .options("-XX:+AllowUserSignalHandlers"); // NVRTC takes some while it runs
    StringBuilder output = new StringBuilder();
    for (int first = 0; ; ) { // after a crash it goes on, so that one run shows every fault
      ChildJvm.Result result =
          child.launch(JarSweep.class.getName(), getClass().getName(), Integer.toString(first));
      output.append(result.output());
      if (result.status() == 0 || result.status() == FOUND_FAULTS) {
        break;
      }
      Journal.Entry latest = Journal.latestIn(folder.resolve(JOURNAL));
      output.append("The JVM died. The latest call was ").append(latest.call()).append('\n');
      assertTrue(latest.member() >= first && !latest.call().isEmpty(), output::toString);
      first = latest.member() + 1;
    }
    assertTrue(output.toString().matches("swept .*\n"), output::toString);
    System.out.print(output);
  }

  private static String absoluteClassPath() {
    return Stream.of(System.getProperty("java.class.path").split(":", -1))
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(Collectors.joining(":"));
  }

  /** The child. It takes the name of a subclass, and the index of the member to start at. */
  public static void main(String[] arguments) throws Exception {
    PrintStream report = System.out;
    PrintStream silence = new PrintStream(OutputStream.nullOutputStream());
    System.setOut(silence); // some members print
    System.setErr(silence);
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> thrown.printStackTrace(report));
    Duration patience = Duration.ofSeconds(Long.getLong("gangway.sweep.seconds", 45));
    Journal journal = new Journal(JOURNAL, patience, report);
    Constructor<?> constructor = Class.forName(arguments[0]).getDeclaredConstructor();
    constructor.setAccessible(true);
    JarSweep jar = (JarSweep) constructor.newInstance();
    jar.describe();
    boolean isClean = new Sweeper(jar, journal, report).sweepJar(Integer.parseInt(arguments[1]));
    System.exit(isClean ? 0 : FOUND_FAULTS);
  }
}
