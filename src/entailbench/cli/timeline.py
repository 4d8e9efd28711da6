"""Follows a run's jobs, and estimates the time that is left from the pace of those so far."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from entailbench.core.progress import job_label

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
        self._total, self._done = len(self._waiting), 0
        self.failed: list[str] = []
        self._running: dict[str, _Running] = {}
        self._times: dict[str, list[float]] = defaultdict(list)
        self._most_at_once: Counter[str] = Counter()  # By sort, and under "" for all jobs.

    def start(self, label: str, now: float) -> None:
        if label in self._waiting:
            self._waiting.remove(label)
            self._running[label] = _Running(now)
            self._most_at_once |= Counter(map(_sort_of, self._running)) + Counter({"": len(self._running)})

    def finish(self, label: str, now: float) -> None:
        if label in self._running:
            self._times[_sort_of(label)].append(now - self._running.pop(label).started)
            self._done += 1

    def fail(self, label: str) -> None:
        if self._running.pop(label, None):
            self.failed.append(label)

    def report(self, label: str, message: str, steps: Sequence[int] | None, now: float) -> None:
        """Takes a job's latest message. `steps` says how many it has done of how many, if the message does."""
        job = self._running.get(label)
        if job and message != job.message and (steps or _sort_of(label).startswith("ask")):
            job.message = message
            if steps and steps[0]:
                job.expected = (now - job.started) * steps[1] / steps[0]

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
        text = f"{self._done} of {self._total} jobs done" + (f", {len(self.failed)} failed" if self.failed else "")
        estimate = self.seconds_left(now)
        if estimate:
            text += f", {'at least' if estimate[1] else 'about'} {_rounded(estimate[0])} left"
        for label, job in list(self._running.items())[:1]:
            message = re.sub(r", about \d+ s left", "", job.message)
            text += f". Now {label}" + (f": {message}" if message else "")
        return text
