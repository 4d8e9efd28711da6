"""Follows a run's jobs in Snakemake's log, and estimates the time that is left from the pace of those so far."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mean

from entailbench.core.progress import job_label

_LOG = re.compile(r" {4}log: ([^,]+)")
_NUMBER = re.compile(r" {4}jobid: (\d+)")
_FINISHED = re.compile(r"Finished jobid: (\d+)")
_MESSAGE = re.compile(r"\[(\S+)\] (.+)")
_STEPS = re.compile(r": (\d+) of (\d+)")
_STEPS_OVER_ALL_SUITES = {"audit": 5, "aggregate": 5, "report": 3}  # Each takes about as long as so many other steps.


@dataclass
class _Running:
    started: float
    message: str = ""
    expected: float | None = None  # Its whole time, at the pace that it has reported.


def _sort_of(label: str) -> str:
    """Returns what jobs of about the same length share: their step, and the model if they ask one."""
    return re.sub(r"-\d+$", "", label.rpartition("/")[2])


def _rounded(seconds: float) -> str:
    if seconds < 95:
        return f"{max(10, round(seconds / 10) * 10)} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


class Timeline:
    def __init__(self, logs: Iterable[str]) -> None:
        """`logs` has the log file of each job that is due."""
        self._waiting = set(map(job_label, logs))
        self._total, self._done, self._failed = len(self._waiting), 0, 0
        self._running: dict[str, _Running] = {}
        self._times: dict[str, list[float]] = defaultdict(list)
        self._most_at_once: Counter[str] = Counter()  # By sort, and under "" for all jobs.
        self._labels: dict[str, str] = {}  # By Snakemake's number for the job.
        self._latest = ""

    def read(self, line: str, now: float) -> None:
        if found := _LOG.match(line):
            self._start(job_label(found[1]), now)
        elif (found := _NUMBER.match(line)) and found[1] not in self._labels:
            self._labels[found[1]], self._latest = self._latest, ""
        elif found:  # Snakemake names a job again when it fails.
            self._failed += bool(self._running.pop(self._labels[found[1]], None))
        elif (found := _FINISHED.match(line)) and (label := self._labels.get(found[1])) in self._running:
            self._times[_sort_of(label)].append(now - self._running.pop(label).started)
            self._done += 1
        elif (found := _MESSAGE.match(line)) and (job := self._running.get(found[1])):
            steps = _STEPS.search(found[2])
            if steps or _sort_of(found[1]).startswith("ask"):
                job.message = found[2]
            if steps and int(steps[1]):
                job.expected = (now - job.started) * int(steps[2]) / int(steps[1])

    def _start(self, label: str, now: float) -> None:
        if label in self._waiting:
            self._waiting.remove(label)
            self._running[label], self._latest = _Running(now), label
            self._most_at_once |= Counter(map(_sort_of, self._running)) + Counter({"": len(self._running)})

    def seconds_left(self, now: float) -> tuple[float, bool] | None:
        """Returns the estimate, and whether it is only a lower bound. Returns None until some job has finished.

        A job is taken to last as long as others of its sort, or else as long as the steps that ask no model.
        The estimate is a lower bound while a job is overdue.
        """
        if not self._done:
            return None
        times = defaultdict(list, {sort: list(own) for sort, own in self._times.items()})
        step = mean([mean(own) for sort, own in times.items() if not sort.startswith("ask")] or [1.0])
        for label, job in self._running.items():
            if job.expected:
                times[_sort_of(label)].append(job.expected)

        def usual(sort: str) -> float:
            return mean(times[sort]) if times[sort] else step * _STEPS_OVER_ALL_SUITES.get(sort, 1)

        work, is_overdue = defaultdict[str, float](float), False
        for sort, count in Counter(map(_sort_of, self._waiting)).items():
            work[sort] += count * usual(sort)
        for label, job in self._running.items():
            left = (job.expected or usual(_sort_of(label))) - (now - job.started)
            work[_sort_of(label)] += max(left, 0)
            is_overdue |= left < -5
        ending, cores = work.pop("aggregate", 0) + work.pop("report", 0), self._most_at_once[""]  # These two run alone.
        queues = (own / (self._most_at_once[sort] or cores) for sort, own in work.items())
        return max([sum(work.values()) / cores, *queues]) + ending, is_overdue

    def line(self, now: float) -> str:
        """Says how many jobs are done, how long the rest may take, and what the oldest running job last said."""
        text = f"{self._done} of {self._total} jobs done" + (f", {self._failed} failed" if self._failed else "")
        if estimate := self.seconds_left(now):
            text += f", {'at least' if estimate[1] else 'about'} {_rounded(estimate[0])} left"
        for label, job in list(self._running.items())[:1]:
            message = re.sub(r", about \d+ s left", "", job.message)
            text += f". Now {label}" + (f": {message}" if message else "")
        return text
