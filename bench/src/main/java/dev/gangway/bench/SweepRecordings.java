package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.SweepCopies.API;
import static dev.gangway.bench.Timing.inOrder;

import dev.gangway.DeviceArray;
import dev.gangway.Grid;
import dev.gangway.Recording;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.util.List;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** The sweep's recordings, and JCuda's graphs, of tiny launches. */
final class SweepRecordings {
  private static final int COUNT = 37;
  private static final String KERNEL = "addFloats";
  private static final Grid GRID = Grid.cover(COUNT);

  private final Sweep sweep;
  private final ComputeRig rig;
  private final StockKernels stock;
  private final SweepLaunches.Kernels kernels;
  private final DeviceArray<?> x;
  private final DeviceArray<?> y;
  private final CUstream stream = new CUstream();
  private final Work jcudaLaunch;

  private SweepRecordings(Sweep sweep, ComputeRig rig) throws Exception {
    this.sweep = sweep;
    this.rig = rig;
    String source = StockKernels.source();
    kernels = rig.scope.compile(source).bind(SweepLaunches.Kernels.class);
    x = rig.scope.allocate(float[].class, COUNT);
    y = rig.scope.allocate(float[].class, COUNT);
    JCudaDriver.cuStreamCreate(stream, 0);
    jcudaLaunch =
        SweepLaunches.jcudaLaunch(
            SweepLaunches.moduleOf(source), KERNEL, GRID, List.of(COUNT, x, y), stream);
    stock = StockKernels.ready(rig, source);
  }

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull()) {
      return;
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      SweepRecordings rows = new SweepRecordings(sweep, rig);
      rows.warmUp();
      for (int steps : List.of(3, 101, 1003)) {
        rows.compare(steps);
      }
      JCudaDriver.cuStreamDestroy(rows.stream);
    }
  }

  private void warmUp() throws Exception {
    for (int round = 0; round < 50; round++) {
      record(ComputeRig.WARMING_BURSTS).close();
      JCudaDriver.cuGraphExecDestroy(captureInJCuda(ComputeRig.WARMING_BURSTS));
    }
  }

  private Sweep.Row row(String operation, String api, int steps) {
    return sweep.row(operation, api, steps + " launches").grows(steps).apart();
  }

  private void compare(int steps) throws Exception {
    Cell stockStream = rig.newStockStream();
    Work fromC = rig.stock(stock.launch(stockStream, KERNEL, GRID, List.of(COUNT, x, y)), steps);
    if (rig.device.isGpu()) {
      Cell graph = new Cell();
      Work capture = capture(stockStream, fromC, graph);
      Work once = inOrder(capture, rig.stock(DRIVER.call("cuGraphExecDestroy", graph), 1));
      String peer = "a graph from C";
      row("record", API, steps).compare(() -> record(steps).close(), peer, once);
      row("record", "JCuda", steps)
          .compare(() -> JCudaDriver.cuGraphExecDestroy(captureInJCuda(steps)), peer, once);
      capture.run();
      fromC = rig.stockToTheEnd(DRIVER.call("cuGraphLaunch", graph, 0), 1, 0);
    }
    Recording recording = record(steps);
    row("replay", API, steps).compare(rig.toTheEnd(recording::replay), stock.peer(), fromC);
    CUgraphExec instance = captureInJCuda(steps);
    Work launch = rig.toTheEnd(() -> JCudaDriver.cuGraphLaunch(instance, null));
    row("replay", "JCuda", steps).compare(launch, stock.peer(), fromC);
    JCudaDriver.cuGraphExecDestroy(instance);
  }

  private Recording record(int steps) {
    return rig.scope.record(
        recorded -> {
          for (int i = 0; i < steps; i++) {
            kernels.addFloats(GRID.on(recorded), COUNT, x, y);
          }
        });
  }

  private CUgraphExec captureInJCuda(int steps) throws Exception {
    CUgraph graph = new CUgraph();
    CUgraphExec instance = new CUgraphExec();
    JCudaDriver.cuStreamBeginCapture(stream, 0);
    Timing.repeated(steps, jcudaLaunch).run();
    JCudaDriver.cuStreamEndCapture(stream, graph);
    JCudaDriver.cuGraphInstantiate(instance, graph, 0);
    JCudaDriver.cuGraphDestroy(graph);
    return instance;
  }

  private Work capture(Cell stockStream, Work launches, Cell executable) {
    Cell graph = new Cell();
    CCalls end =
        DRIVER
            .call("cuStreamEndCapture", stockStream, graph.place)
            .then(DRIVER, "cuGraphInstantiateWithFlags", executable.place, graph, 0)
            .then(DRIVER, "cuGraphDestroy", graph);
    Work begin = rig.stock(DRIVER.call("cuStreamBeginCapture_v2", stockStream, 2), 1);
    return inOrder(begin, launches, rig.stock(end, 1));
  }
}
