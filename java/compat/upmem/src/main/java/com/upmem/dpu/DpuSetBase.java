package com.upmem.dpu;

import java.io.PrintStream;
import java.util.Objects;
import java.util.stream.Stream;

/** All that a system, a rank and a DPU do alike. */
abstract class DpuSetBase extends Copies implements DpuSet {
  DpuSetBase(Range range) {
    super(range, 0);
  }

  @Override
  public DpuSetAsync async() {
    return new DpuSetAsync(this);
  }

  @Override
  public DpuProgramInfo load(String dpuExecutable) throws DpuException {
    return load(dpuExecutable, new String[0]);
  }

  @Override
  public DpuProgramInfo load(String source, String... moreArguments) throws DpuException {
    Objects.requireNonNull(moreArguments, "moreArguments");
    byte[][] arguments =
        Stream.concat(Stream.of(source), Stream.of(moreArguments))
            .map(
                argument -> Natives.utf8(Objects.requireNonNull(argument, "a path or an argument")))
            .toArray(byte[][]::new);
    DpuProgramInfo program = new DpuProgramInfo();
    range.run((system, dpus) -> Natives.load(system, dpus, arguments, program::add));
    return program;
  }

  @Override
  public void reset() throws DpuException {
    range.run(Natives::reset);
  }

  @Override
  public void exec() throws DpuException {
    exec(range.allocation().logStream);
  }

  @Override
  public void exec(PrintStream logStream) throws DpuException {
    range.run((system, dpus) -> Natives.exec(system, dpus, 0));
    if (logStream != null) {
      log(logStream);
    }
  }

  @Override
  public void log() throws DpuException {
    log(Objects.requireNonNullElse(range.allocation().logStream, System.out));
  }

  @Override
  public void log(PrintStream logStream) throws DpuException {
    range.run(
        (system, dpus) ->
            Natives.writeText(
                system, dpus, false, (text, unused) -> logStream.write(text, 0, text.length)));
    logStream.flush();
  }

  @Override
  public void copy(String dstSymbol, byte[][] srcBuffers, int[] offsets) throws DpuException {
    scatter(atOffsets(dstSymbol, srcBuffers, offsets), srcBuffers);
  }

  @Override
  public void copy(byte[][] dstBuffers, String srcSymbol, int[] offsets) throws DpuException {
    gatherRows(atOffsets(srcSymbol, dstBuffers, offsets), dstBuffers);
  }

  private Transfer atOffsets(String symbol, byte[][] rows, int[] offsets) throws DpuException {
    int length = commonLength(rows);
    requireOneEach("offsets", offsets.length);
    return new Transfer(range, range.find(symbol), 0, offsets, length);
  }

  @Override
  final void gather(Transfer transfer, Gathering gathering) throws DpuException {
    gathering.run(transfer, 0);
  }
}
