"""The Snakemake logger through which `entailbench run` learns that a job has started, finished or failed."""

from logging import LogRecord
from queue import SimpleQueue
from typing import NamedTuple

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent


class JobEvent(NamedTuple):
    """`event` is JOB_INFO for a start, JOB_FINISHED or JOB_ERROR. `log` is the job's first log file."""

    event: LogEvent
    log: str


EVENTS: SimpleQueue[JobEvent] = SimpleQueue()  # `entailbench run` has Snakemake in its own process, and reads these.


class LogHandler(LogHandlerBase):
    writes_to_stream = writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # Otherwise --quiet would hold the events back.

    def __post_init__(self) -> None:
        self._logs: dict[int, str] = {}

    def emit(self, record: LogRecord) -> None:
        fields = vars(record)
        event, number = fields.get("event"), fields.get("jobid", fields.get("job_id"))
        if event == LogEvent.JOB_INFO and fields["log"]:
            self._logs[fields["jobid"]] = str(fields["log"][0])
        if event in (LogEvent.JOB_INFO, LogEvent.JOB_FINISHED, LogEvent.JOB_ERROR) and number in self._logs:
            EVENTS.put(JobEvent(event, self._logs[number]))
