"""The worker process that holds the JVM. It reads lists of axioms, and replies whether each is consistent."""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import jpype

from entailbench.logic.owl import owlapi
from entailbench.logic.owl.owlapi import java
from entailbench.logic.owl.terms import from_tree

SECONDS_BETWEEN_LOOKS = 0.05


class _Test:
    """One consistency test. Its steps are the tableau's new nodes and backtrackings, which no clock affects."""

    running: "_Test | None" = None

    def __init__(self, axioms: list[Any], most_steps: int) -> None:
        options = java("org.semanticweb.HermiT.Configuration")()
        options.ignoreUnsupportedDatatypes = True
        options.throwInconsistentOntologyException = False
        options.monitor = self._monitor = java("org.semanticweb.HermiT.monitor.CountingMonitor")()
        ontology = owlapi.new_manager().createOntology(owlapi.java_set(axioms))
        self._reasoner = java("org.semanticweb.HermiT.Reasoner")(options, ontology)
        self._tableau, self._most_steps = self._reasoner.getTableau(), most_steps

    def _is_over_limit(self) -> bool:
        return bool(
            self._tableau.getNumberOfNodeCreations() + self._monitor.getNumberOfBacktrackings() > self._most_steps
        )

    def stop_if_over_limit(self) -> None:
        if self._is_over_limit():
            self._reasoner.interrupt()

    def run(self, seconds: float) -> dict[str, object]:
        # The alarm ends this process. HermiT's own time limit starts a thread, which doubles the cost of a small test.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        _Test.running = self
        try:
            with suppress(java("org.semanticweb.owlapi.reasoner.ReasonerInterruptedException")):
                is_consistent = bool(self._reasoner.isConsistent())
                if not self._is_over_limit():  # A faster machine can finish between two looks.
                    return {"consistent": is_consistent, "nodes": int(self._tableau.getNumberOfNodeCreations())}
            return {"too_hard": True}
        finally:
            _Test.running = None
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._reasoner.dispose()


def _watch(parent: int) -> None:
    """Stops a test that is over its limit. Ends this process when its parent is gone, so that no JVM is left."""
    while os.getppid() == parent:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        if test := _Test.running:
            with suppress(jpype.JException):  # It may just have been disposed of.
                test.stop_if_over_limit()
    os._exit(1)


def serve() -> None:
    """Answers one JSON request per line of standard input. An empty reply means that memory ran out."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Java prints warnings to standard output.
    threading.Thread(target=_watch, args=(os.getppid(),), daemon=True).start()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    owlapi.start()
    replies.write("{}\n")
    known: dict[int, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, object]
        try:
            known |= {number: owlapi.to_java(from_tree(tree)) for number, tree in request["new"]}
            reply = _Test([known[n] for n in request["axioms"]], request["steps"]).run(request["seconds"])
        except java("java.lang.VirtualMachineError"):
            reply = {}
        except jpype.JException as error:
            reply = {"error": str(error.getMessage() or error.toString())}
        replies.write(json.dumps(reply) + "\n")
    os._exit(0)


if __name__ == "__main__":
    serve()
