package ai.rapids.cudf;

import dev.gangway.raw.Devices;
import dev.gangway.raw.FileRef;
import dev.gangway.raw.Owned;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** An open file, which any number of threads may share. */
abstract class CuFileHandle implements AutoCloseable {
  final FileRef file;
  private final Owned owned;
  private final AtomicBoolean isClosed = new AtomicBoolean();

  /** The CPU's scope owns it, since no GPU is known yet and none should be started for nothing. */
  CuFileHandle(String path, int access) {
    FileRef named = CuFileCalls.fileAt(path);
    Owned.Opener<IOException> opener = () -> named.open(Devices.scope(Devices.of("cpu")), access);
    owned = CuFileCalls.run(() -> new Owned(opener, FileRef::close));
    file = named.openedAs(owned.id);
  }

  /** Closes the file. Closing again is an IllegalStateException. */
  @Override
  public void close() {
    if (isClosed.getAndSet(true)) {
      throw new IllegalStateException("the handle of " + file + " was closed already");
    }
    owned.close();
  }
}
