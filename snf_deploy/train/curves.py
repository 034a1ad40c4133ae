"""Each epoch's metrics, in a file that TensorBoard reads."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.record_writer import RecordWriter
from tensorboardX.summary import scalar

from snf_deploy.model.checkpoint import Epoch


def write_curves(folder: Path, started: float, history: Sequence[Epoch]) -> None:
    """Each start of a run has one file, whose first event makes TensorBoard hide those of earlier starts.

    tensorboardX's own writer works on a thread, where a full disk would go unnoticed.
    """
    events = [Event(file_version="brain.Event:2"), Event(step=0, session_log=SessionLog(status=SessionLog.START))]
    for step, epoch in enumerate(history, 1):
        values = {name: value for name, value in asdict(epoch).items() if value is not None}
        events += [Event(step=step, wall_time=time.time(), summary=scalar(*pair)) for pair in values.items()]
    folder.mkdir(parents=True, exist_ok=True)
    writer = RecordWriter(str(folder.resolve() / f"events.out.tfevents.{started:.6f}"))
    for event in events:
        writer.write(event.SerializeToString())
    writer.close()
