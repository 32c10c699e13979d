package dev.gangway.system.mix;

import static java.util.concurrent.TimeUnit.DAYS;

import dev.gangway.Device;
import dev.gangway.testing.AlsoOnDriverDouble;
import dev.gangway.testing.Checks;
import dev.gangway.testing.ChildJvm;
import dev.gangway.testing.OnEveryDevice;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@AlsoOnDriverDouble
class MixTest {
  private static String setting(String name, String otherwise) {
    return Objects.requireNonNullElse(System.getenv(name), otherwise);
  }

  @OnEveryDevice
  @Timeout(value = 1, unit = DAYS) // the child has its own limit, which follows the setting
  void sixteenThreadsAgreeWithTheModelAndMemoryStaysFlat(Device device, @TempDir Path folder) {
    // A real GPU takes longer to warm up: CUDA loads each kernel at its first launch.
    boolean isRealGpu = device.isGpu() && !Checks.isDriverDouble(device.info().model());
    String seconds = setting("GANGWAY_MIX_SECONDS", isRealGpu ? "20" : "2");
    String seed = setting("GANGWAY_MIX_SEED", "1");
    // Neither the JVM nor malloc may grow, or start threads, of its own accord.
    ChildJvm jvm =
        new ChildJvm()
            .allowingMore(Duration.ofSeconds(Long.parseLong(seconds)))
            .environment("MALLOC_TRIM_THRESHOLD_", "1048576")
            .options("-Xms640m", "-Xmx640m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC")
            .options("-XX:TieredStopAtLevel=1", "-XX:-UseDynamicNumberOfCompilerThreads")
            .options("-XX:-UseDynamicNumberOfGCThreads", "-Dgangway.device=" + device.name());
    if (Runtime.version().feature() >= 22) {
      jvm.withoutJniChecks(); // so that arrays are pinned, as they are for users
    }
    System.out.print(jvm.run(Mix.class, seed, seconds, folder.toString()));
  }
}
