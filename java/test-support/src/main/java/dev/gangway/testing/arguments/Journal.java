package dev.gangway.testing.arguments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;

/** Keeps the latest call in a mapped file, which outlives a crash, and ends a JVM that hangs. */
final class Journal {
  private static final int BYTES = 4096;

  private final ByteBuffer page;
  private volatile String latest = "";

  Journal(Path file, Duration patience, PrintStream report) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      page = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
    }
    Thread caller = Thread.currentThread();
    TimerTask check =
        new TimerTask() {
          private String seen;

          @Override
          @SuppressWarnings("ReferenceEquality") // a call that is made again is a new text
          public void run() {
            if (seen == latest) {
              Throwable hang = new Throwable("no progress in " + patience.toSeconds() + " s");
              hang.setStackTrace(caller.getStackTrace());
              hang.printStackTrace(report);
              Runtime.getRuntime().halt(1);
            }
            seen = latest;
          }
        };
    new Timer(true).schedule(check, 0, patience.toMillis());
  }

  void noteMember(int index) {
    page.putInt(0, index);
  }

  void note(String call) {
    latest = call;
    page.position(Integer.BYTES).put(call.getBytes(UTF_8)).put((byte) 0);
  }

  /** The member is an index into those that are swept. */
  record Entry(int member, String call) {}

  static Entry latestIn(Path file) throws IOException {
    ByteBuffer page =
        ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[BYTES]);
    return new Entry(page.getInt(), UTF_8.decode(page).toString().split("\0", -1)[0]);
  }
}
