package dev.gangway.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The sweep's rows for moving and ordering data through gangway.h, which a C program times. */
final class SweepDataFromC {
  private SweepDataFromC() {}

  static void run(Sweep sweep) throws Exception {
    String folder = System.getProperty("gangway.bench.libraries");
    boolean isGpu = sweep.device().isGpu();
    try (Scratch file = Scratch.create()) {
      List<String> command = new ArrayList<>();
      command.addAll(
          List.of(
              Path.of(folder, "sweep_data").toString(),
              sweep.device().name(),
              folder,
              file.path().toString()));
      command.addAll(List.of(sweep.pass() == Sweep.Pass.FIRST_CALL ? "first" : "warm", "170003"));
      command.addAll(sweep.isFull() ? List.of("311", "7001", "2100001") : List.of());
      for (String line : Peers.outputOf(new ProcessBuilder(command)).lines().toList()) {
        String[] fields = line.split("\t", -1);
        sweep
            .row(fields[0], "gangway.h", "int[" + fields[1] + "]")
            .report(
                Double.parseDouble(fields[2]),
                isGpu ? "CUDA and CUB" : "libc and C++",
                Double.parseDouble(fields[3]));
      }
    }
  }
}
