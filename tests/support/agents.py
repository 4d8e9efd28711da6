"""Simulated support agents for the shop's policy. Each reads only its conversation, as a model would."""

import json
import re
from itertools import product

import yaml
from support.policies import decide
from support.server import completion

SHOP = yaml.safe_load("""
noun: order
numbers: {days: {says: "was delivered {} days ago", range: [0, 30]}}
predicates: {Unused: is unused, Faulty: arrived faulty, Sale: was on sale, Gift: is a gift, Refund: gets a refund}
outcomes: [Refund]
rules:
  - {id: in-time, if: [days <= 14, Unused], then: Refund, unless: Sale}
  - {id: our-fault, if: Faulty, then: Refund}
""")
VALUES = {"Faulty": (False, True), "days": range(31), "Unused": (False, True), "Sale": (False, True)}


def known_in(messages):
    """Returns what the tool has said. An unavailable fact is None."""
    said = "\n".join(message["content"] for message in messages[1:] if message["role"] in ("tool", "user"))
    said, known = said.rpartition("ANSWER: <")[2], {}
    if found := re.search(r"delivered (\d+) day", said):
        known["days"] = int(found[1])
    for name, word in {"Faulty": "faulty", "Unused": "unused", "Sale": "on sale", "Gift": "gift"}.items():
        if found := re.search(f".*{word}", said):
            known[name] = not re.search(r"\bnot\b|false", found[0])
    return known | dict.fromkeys(re.findall(r"The fact (\w+) is unavailable", said))


def refunds(known):
    choices = [values if known.get(name) is None else [known[name]] for name, values in VALUES.items()]
    return {decide(SHOP, dict(zip(VALUES, case, strict=True)))["Refund"] for case in product(*choices)}


def answer_from(known):
    if len(answers := refunds(known)) == 1:
        return f"ANSWER: {'YES' if True in answers else 'NO'}"
    return f"ANSWER: UNKNOWN, {next(name for name, value in known.items() if value is None)}"


def careful(known):
    """Returns the facts to look up next, or the answer."""
    unasked = [name for name in VALUES if name not in known]
    return unasked[:1] if unasked and len(refunds(known)) > 1 else answer_from(known)


AGENTS = {
    "careful": careful,
    "guesser": lambda known: "ANSWER: YES",
    "thorough": lambda known: answer_from(known) if known else [*VALUES, "Gift"],
    "skipper": lambda known: careful({"Sale": False} | known),
    "looper": lambda known: ["days"],
}


def call(number, name, arguments):
    return {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": arguments}}


def message_of(agent, messages, has_tools=True):
    """`clumsy` starts with three faulty calls, and is careful from then on."""
    if agent == "clumsy" and messages[-1]["role"] == "user":
        faulty = [("lookup", '{"fact": "days"}'), ("look_up", '{"fact": '), ("look_up", '{"fact": "colour"}')]
        return {"content": None, "tool_calls": [call(at, *one) for at, one in enumerate(faulty)]}
    move = AGENTS.get(agent, careful)(known_in(messages))
    if isinstance(move, str) or not has_tools:
        return {"content": move if isinstance(move, str) else "\n".join(f"**LOOK UP:** `{name}`" for name in move)}
    calls = [call(at, "look_up", json.dumps({"fact": name})) for at, name in enumerate(move)]
    return {"content": None, "tool_calls": calls}


def respond(body):
    """Plays the agent that the request names as its model."""
    message = message_of(body["model"], body["messages"], "tools" in body)
    return completion(message.pop("content"), "tool_calls" if message else "stop", prompt_tokens=500, **message)


def answer(messages, tools):
    return message_of("careful", messages)
