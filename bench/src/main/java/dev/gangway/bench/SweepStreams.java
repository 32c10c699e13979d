package dev.gangway.bench;

import static dev.gangway.bench.CCalls.Library.DRIVER;
import static dev.gangway.bench.CCalls.Library.GANGWAY;
import static dev.gangway.bench.ComputeRig.BURST;
import static dev.gangway.bench.ComputeRig.label;

import dev.gangway.DeviceEvent;
import dev.gangway.DeviceStream;
import dev.gangway.bench.CCalls.Cell;
import dev.gangway.bench.Timing.Work;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaStream_t;

/** The sweep's streams and events. On the CPU they stand for nothing that C would have to do. */
final class SweepStreams {
  private static final String PEER = "the driver from C";

  /** One interface's calls. Those that wait for nothing come in bursts. */
  private record Way(Work newStream, Work newEvent, Work poll, Work order, Work time) {
    Way inBursts() {
      return new Way(burst(newStream), burst(newEvent), burst(poll), burst(order), burst(time));
    }

    private static Work burst(Work work) {
      return work instanceof CCalls calls ? calls.times(BURST) : Timing.repeated(BURST, work);
    }
  }

  private SweepStreams() {}

  static void run(Sweep sweep) throws Exception {
    if (!sweep.isFull() || !sweep.device().isGpu()) {
      return;
    }
    try (ComputeRig rig = new ComputeRig(sweep.device())) {
      ComputeRig.startJCuda();
      Way stock = stock(rig);
      compare(sweep, "dev.gangway", typed(rig), stock);
      compare(sweep, "gangway.h", inC(rig), stock);
      compare(sweep, "JCuda", runtime(), stock);
      compare(sweep, "JCudaDriver", driver(), stock);
      List<Way> ours = new ArrayList<>();
      List<Way> theirs = new ArrayList<>();
      for (int i = 0; i < Sweep.THREADS; i++) {
        ours.add(typed(rig).inBursts());
        theirs.add(stock(rig));
      }
      sweep
          .row("time two events", "dev.gangway", label(BURST, "16 threads"))
          .compareOnThreads(i -> ours.get(i).time, PEER, i -> theirs.get(i).time);
    }
  }

  private static void compare(Sweep sweep, String api, Way way, Way stock) throws Exception {
    Way ours = way.inBursts();
    String variant = label(BURST, "idle streams");
    sweep.row("new stream", api, variant).compare(ours.newStream, PEER, stock.newStream);
    sweep.row("new event", api, variant).compare(ours.newEvent, PEER, stock.newEvent);
    sweep.row("poll a stream", api, variant).compare(ours.poll, PEER, stock.poll);
    sweep.row("order two streams", api, variant).compare(ours.order, PEER, stock.order);
    sweep.row("time two events", api, variant).compare(ours.time, PEER, stock.time);
  }

  private static Way stock(ComputeRig rig) throws Exception {
    Cell one = rig.newStockStream();
    Cell other = rig.newStockStream();
    Cell idle = rig.newStockStream();
    Cell start = new Cell();
    Cell end = new Cell();
    Cell made = new Cell();
    rig.stock(
            DRIVER
                .call("cuEventCreate", start.place, 0)
                .then(DRIVER, "cuEventCreate", end.place, 0),
            1)
        .run();
    List<Work> bursts =
        List.of(
                DRIVER
                    .call("cuStreamCreate", made.place, 0)
                    .then(DRIVER, "cuStreamDestroy_v2", made),
                DRIVER.call("cuEventCreate", made.place, 0).then(DRIVER, "cuEventDestroy_v2", made),
                DRIVER.call("cuStreamQuery", idle),
                DRIVER
                    .call("cuEventRecord", start, one)
                    .then(DRIVER, "cuStreamWaitEvent", other, start, 0)
                    .then(DRIVER, "cuStreamSynchronize", other),
                DRIVER
                    .call("cuEventRecord", start, one)
                    .then(DRIVER, "cuEventRecord", end, one)
                    .then(DRIVER, "cuEventSynchronize", end)
                    .then(DRIVER, "cuEventElapsedTime", made.place, start, end))
            .stream()
            .map(calls -> rig.stock(calls, BURST))
            .toList();
    return new Way(bursts.get(0), bursts.get(1), bursts.get(2), bursts.get(3), bursts.get(4));
  }

  private static Way typed(ComputeRig rig) {
    DeviceStream one = rig.scope.newStream();
    DeviceStream other = rig.scope.newStream();
    DeviceEvent start = rig.scope.newEvent();
    DeviceEvent end = rig.scope.newEvent();
    return new Way(
        () -> rig.device.newStream().close(),
        () -> rig.device.newEvent().close(),
        rig.scope.newStream()::isDone,
        () -> {
          one.record(start);
          other.follow(start);
          other.synchronize();
        },
        () -> {
          one.record(start);
          one.record(end);
          Timing.keep(end.elapsedSince(start));
        });
  }

  private static Cell create(ComputeRig rig, boolean isStream) {
    Cell made = new Cell();
    (isStream
            ? GANGWAY.call("gw_stream_create", rig.scopeInC, 0, made.place)
            : GANGWAY.call("gw_event_create", rig.scopeInC, made.place))
        .run();
    return made;
  }

  private static Way inC(ComputeRig rig) {
    Cell one = create(rig, true);
    Cell other = create(rig, true);
    Cell start = create(rig, false);
    Cell end = create(rig, false);
    Cell made = new Cell();
    return new Way(
        GANGWAY
            .call("gw_stream_create", rig.scopeInC, 0, made.place)
            .then(GANGWAY, "gw_stream_close", made),
        GANGWAY
            .call("gw_event_create", rig.scopeInC, made.place)
            .then(GANGWAY, "gw_event_close", made),
        GANGWAY.call("gw_stream_is_done", create(rig, true), made.place),
        GANGWAY
            .call("gw_event_record", start, one)
            .then(GANGWAY, "gw_stream_follow", other, start)
            .then(GANGWAY, "gw_stream_wait", other),
        GANGWAY
            .call("gw_event_record", start, one)
            .then(GANGWAY, "gw_event_record", end, one)
            .then(GANGWAY, "gw_event_elapsed", start, end, made.place));
  }

  private static Way runtime() {
    cudaStream_t one = new cudaStream_t();
    cudaStream_t other = new cudaStream_t();
    cudaStream_t idle = new cudaStream_t();
    cudaStream_t stream = new cudaStream_t();
    cudaEvent_t start = new cudaEvent_t();
    cudaEvent_t end = new cudaEvent_t();
    cudaEvent_t event = new cudaEvent_t();
    List.of(one, other, idle).forEach(JCuda::cudaStreamCreate);
    List.of(start, end).forEach(JCuda::cudaEventCreate);
    return new Way(
        () -> {
          JCuda.cudaStreamCreate(stream);
          JCuda.cudaStreamDestroy(stream);
        },
        () -> {
          JCuda.cudaEventCreate(event);
          JCuda.cudaEventDestroy(event);
        },
        () -> JCuda.cudaStreamQuery(idle),
        () -> {
          JCuda.cudaEventRecord(start, one);
          JCuda.cudaStreamWaitEvent(other, start, 0);
          JCuda.cudaStreamSynchronize(other);
        },
        () -> {
          JCuda.cudaEventRecord(start, one);
          JCuda.cudaEventRecord(end, one);
          JCuda.cudaEventSynchronize(end);
          JCuda.cudaEventElapsedTime(new float[1], start, end);
        });
  }

  private static Way driver() {
    CUstream one = new CUstream();
    CUstream other = new CUstream();
    CUstream idle = new CUstream();
    CUstream stream = new CUstream();
    CUevent start = new CUevent();
    CUevent end = new CUevent();
    CUevent event = new CUevent();
    List.of(one, other, idle).forEach(each -> JCudaDriver.cuStreamCreate(each, 0));
    List.of(start, end).forEach(each -> JCudaDriver.cuEventCreate(each, 0));
    return new Way(
        () -> {
          JCudaDriver.cuStreamCreate(stream, 0);
          JCudaDriver.cuStreamDestroy(stream);
        },
        () -> {
          JCudaDriver.cuEventCreate(event, 0);
          JCudaDriver.cuEventDestroy(event);
        },
        () -> JCudaDriver.cuStreamQuery(idle),
        () -> {
          JCudaDriver.cuEventRecord(start, one);
          JCudaDriver.cuStreamWaitEvent(other, start, 0);
          JCudaDriver.cuStreamSynchronize(other);
        },
        () -> {
          JCudaDriver.cuEventRecord(start, one);
          JCudaDriver.cuEventRecord(end, one);
          JCudaDriver.cuEventSynchronize(end);
          JCudaDriver.cuEventElapsedTime(new float[1], start, end);
        });
  }
}
