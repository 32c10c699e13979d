package com.upmem.dpu;

import java.io.PrintStream;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/**
 * A set's calls that queue their work. Each rank does its share in order, at its own pace. An array
 * that is sent may be changed as soon as the call returns; one that is filled is ready after {@link
 * #sync}. A failure drops the rest of its rank's queue, and comes out of the next call that waits.
 */
public final class DpuSetAsync extends Copies {
  private final DpuSetBase set;

  DpuSetAsync(DpuSetBase set) {
    super(set.range, Natives.ASYNC);
    this.set = set;
  }

  /** Queues a run, and the printing of its logs if the allocation named a stream. */
  public void exec() throws DpuException {
    exec(range.allocation().logStream);
  }

  /** Queues a run, and the printing of its logs unless the stream is null. */
  public void exec(PrintStream logStream) throws DpuException {
    range.run((system, dpus) -> Natives.exec(system, dpus, Natives.ASYNC));
    if (logStream != null) {
      call((part, index) -> part.log(logStream));
    }
  }

  /** Queues a blocking callback for each rank. */
  public void call(DpuCallback callback) throws DpuException {
    call(callback, true, false);
  }

  /**
   * Queues a callback.
   *
   * @param blocking whether the queue waits for it; its own calls on its ranks then run at once
   * @param singleCall whether it runs once, when every rank has reached it, or once for each rank
   */
  public void call(DpuCallback callback, boolean blocking, boolean singleCall) throws DpuException {
    Objects.requireNonNull(callback, "callback");
    int flags = (blocking ? 0 : Natives.NON_BLOCKING) | (singleCall ? Natives.SINGLE_CALL : 0);
    IntUnaryOperator guarded =
        index -> {
          DpuSetBase part = singleCall || set instanceof Dpu ? set : set.ranks().get(index);
          try {
            callback.call(part, index);
            return 0;
          } catch (Throwable failure) {
            return range.allocation().keep(part.range.first(), failure);
          }
        };
    range.run((system, dpus) -> Natives.call(system, dpus, guarded, flags));
  }

  /** Waits for all that was queued, and throws the first failure, or what a callback threw. */
  public void sync() throws DpuException {
    range.run(Natives::sync);
  }

  @Override
  void gather(Transfer transfer, Gathering gathering) throws DpuException {
    transfer.check();
    call(
        (part, index) -> {
          Range own = ((DpuSetBase) part).range;
          int first = own.first() - range.first();
          gathering.run(transfer.part(first, own.count()), first);
        });
  }
}
