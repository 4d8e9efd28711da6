"""All that is peculiar to LLM-ORBench's result files, and to the way in which its tables were computed."""

import re

from entailbench.core.reply import MISSING, OK

# What pandas reads as missing, and the paper therefore dropped.
_NOT_AVAILABLE = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
    | {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
_DELETED = str.maketrans("", "", "_*#@$%^&()+=[]{}|\\:\";'<>?/~`")
_FAILED = ("ERROR", "[ERROR]")
SHORTEST_CUT = 400


def root_name(entry: str) -> str:
    return entry.removeprefix("Thing_")


def natural_name(local_name: str) -> str:
    """The natural setting leaves out birth years, so different people merge."""
    return re.sub(r"_\d{4}$", "", local_name).replace("_", " ")


def status_of(response: str) -> str:
    """A call that failed left an error message, or nothing."""
    return MISSING if not response.strip() or response.startswith(_FAILED) else OK


def readable_text(response: str, answer: str, confidence: str, steps: str) -> str:
    """Long replies were cut to about 500 characters, so for those the authors' reading of the whole one stands."""
    if len(response) < SHORTEST_CUT or not response.endswith("..."):
        return response
    return f"ANSWER: {answer}\nCONFIDENCE: {confidence}\nREASONING_STEPS: {steps}" if answer.strip() else ""


def paper_scores(gold: str, answer: str, confidence: str, is_open: bool) -> dict[str, float]:
    """A row that the paper drops has only its `coverage`."""
    if answer in _NOT_AVAILABLE or not answer.strip() or answer.startswith(_FAILED):
        return {"coverage": 0.0}
    given, due = _members(answer), _members(gold)
    overlap = len(given & due) / len(given | due) if given | due else 1.0
    accuracy = overlap if is_open else float(given == due)
    try:
        sure = 1.0 if confidence in _NOT_AVAILABLE else min(max(float(confidence), 0.0), 1.0)
    except ValueError:
        sure = 1.0
    scores = {"coverage": 1.0, "accuracy": accuracy, "calibration": 1 - abs(sure - (accuracy == 1))}
    return scores | ({"hallucination": _hallucination(gold, answer)} if is_open else {})


def _split(text: str, separators: str) -> list[str]:
    return text.lower().split(next((one for one in separators if one in text), separators[-1]))


def _members(text: str) -> set[str]:
    names = (re.sub(r"\s\d{4}\b", "", name.translate(_DELETED)).strip() for name in _split(text, ";,"))
    return {" ".join(re.sub(r"[^a-z0-9\s]", "", name).split()) for name in names if not name.isdigit()} - {""}


def _hallucination(gold: str, answer: str) -> float:
    """A part of a gold name matches it, and so does a name that holds it."""

    def names(text: str) -> list[str]:
        plain = (re.sub(r"[^\w\s]", "", name).replace("_", " ").strip() for name in _split(text, ";,\n"))
        return [found for name in plain if (found := " ".join(re.sub(r"\d{4}$", "", name).split()))]

    def is_known(name: str) -> bool:
        return any(name.replace(" ", "") == one.replace(" ", "") or name in one or one in name for one in due)

    given, due = names(answer), names(gold)
    return sum(not is_known(name) for name in given) / len(given) if given else 1.0
