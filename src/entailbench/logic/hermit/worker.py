"""The process that holds the JVM. It answers one question, over and over: are these axioms consistent?"""

import json
import os
import sys
import threading
import time
from typing import Any

import jpype

from entailbench.logic.owl import owlapi
from entailbench.logic.owl.owlapi import java
from entailbench.logic.owl.terms import from_tree


def _test(axioms: list[Any], seconds: float) -> dict[str, object]:
    ontology = owlapi.new_manager().createOntology(owlapi.java_set(axioms))
    options = java("org.semanticweb.HermiT.Configuration")()
    options.ignoreUnsupportedDatatypes = True
    options.throwInconsistentOntologyException = False
    options.individualTaskTimeout = max(1, int(seconds * 1000))
    reasoner = java("org.semanticweb.HermiT.Reasoner")(options, ontology)
    try:
        return {
            "consistent": bool(reasoner.isConsistent()),
            "nodes": int(reasoner.getTableau().getNumberOfNodeCreations()),
        }
    finally:
        reasoner.dispose()


def _leave_with(parent: int) -> None:
    """A killed job must not leave a JVM at work."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Java prints warnings to standard output.
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    owlapi.start()
    replies.write("{}\n")
    known: dict[int, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, object]
        try:
            known |= {number: owlapi.to_java(from_tree(tree)) for number, tree in request["new"]}
            reply = _test([known[n] for n in request["axioms"]], request["seconds"])
        except (
            java("org.semanticweb.owlapi.reasoner.TimeOutException"),
            java("java.lang.VirtualMachineError"),
        ):
            reply = {}
        except jpype.JException as error:
            reply = {"error": str(error.getMessage() or error.toString())}
        replies.write(json.dumps(reply) + "\n")
    os._exit(0)


if __name__ == "__main__":
    serve()
