"""The worker process that holds the JVM. It reads lists of axioms, and replies whether each is consistent."""

import json
import os
import signal
import sys
import threading
import time
from typing import Any

import jpype

from entailbench.logic.owl import owlapi
from entailbench.logic.owl.owlapi import java
from entailbench.logic.owl.terms import from_tree


def _test_consistency(axioms: list[Any], seconds: float) -> dict[str, object]:
    ontology = owlapi.new_manager().createOntology(owlapi.java_set(axioms))
    options = java("org.semanticweb.HermiT.Configuration")()
    options.ignoreUnsupportedDatatypes = True
    options.throwInconsistentOntologyException = False
    reasoner = java("org.semanticweb.HermiT.Reasoner")(options, ontology)
    # The alarm ends this process. HermiT's own time limit starts a thread, which doubles the cost of a small test.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        is_consistent = bool(reasoner.isConsistent())
        return {"consistent": is_consistent, "nodes": int(reasoner.getTableau().getNumberOfNodeCreations())}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        reasoner.dispose()


def _exit_with_parent(parent: int) -> None:
    """Ends this process when its parent is gone, so that a killed job leaves no JVM running."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve() -> None:
    """Answers one JSON request per line of standard input. An empty reply means that memory ran out."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Java prints warnings to standard output.
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    owlapi.start()
    replies.write("{}\n")
    known: dict[int, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, object]
        try:
            known |= {number: owlapi.to_java(from_tree(tree)) for number, tree in request["new"]}
            reply = _test_consistency([known[n] for n in request["axioms"]], request["seconds"])
        except java("java.lang.VirtualMachineError"):
            reply = {}
        except jpype.JException as error:
            reply = {"error": str(error.getMessage() or error.toString())}
        replies.write(json.dumps(reply) + "\n")
    os._exit(0)


if __name__ == "__main__":
    serve()
