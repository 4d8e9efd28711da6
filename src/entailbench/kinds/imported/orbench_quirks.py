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
SHORTEST_CUT_REPLY = 400  # The release cut long replies to about 500 characters.


def root_name(entry: str) -> str:
    return entry.removeprefix("Thing_")


def natural_name(local_name: str) -> str:
    """Returns a name as the natural setting spells it: without the birth year, so two people can share one."""
    return re.sub(r"_\d{4}$", "", local_name).replace("_", " ")


def status_of(response: str) -> str:
    """Returns MISSING for a call that failed, which left an error message or nothing, and otherwise OK."""
    return MISSING if not response.strip() or response.startswith(_FAILED) else OK


def readable_text(response: str, answer: str, confidence: str, steps: str) -> str:
    """Returns the reply to score. One that the release cut short is rebuilt from the fields stored beside it."""
    if len(response) < SHORTEST_CUT_REPLY or not response.endswith("..."):
        return response
    return f"ANSWER: {answer}\nCONFIDENCE: {confidence}\nREASONING_STEPS: {steps}" if answer.strip() else ""


def paper_scores(gold: str, answer: str, confidence: str, is_open: bool) -> dict[str, float]:
    """Scores one reply as LLM-ORBench's paper did. A reply that the paper drops gets only a `coverage` of 0."""
    if answer in _NOT_AVAILABLE or not answer.strip() or answer.startswith(_FAILED):
        return {"coverage": 0.0}
    given, expected = _normalized_names(answer), _normalized_names(gold)
    overlap = len(given & expected) / len(given | expected) if given | expected else 1.0
    accuracy = overlap if is_open else float(given == expected)
    try:
        sure = 1.0 if confidence in _NOT_AVAILABLE else min(max(float(confidence), 0.0), 1.0)
    except ValueError:
        sure = 1.0
    scores = {"coverage": 1.0, "accuracy": accuracy, "calibration": 1 - abs(sure - (accuracy == 1))}
    return scores | ({"hallucination": _hallucination(gold, answer)} if is_open else {})


def _split_names(text: str, separators: str) -> list[str]:
    """Splits the text, in lower case, at the first of the separators that it contains."""
    return text.lower().split(next((one for one in separators if one in text), separators[-1]))


def _normalized_names(text: str) -> set[str]:
    names = (re.sub(r"\s\d{4}\b", "", name.translate(_DELETED)).strip() for name in _split_names(text, ";,"))
    return {" ".join(re.sub(r"[^a-z0-9\s]", "", name).split()) for name in names if not name.isdigit()} - {""}


def _hallucination(gold: str, answer: str) -> float:
    """Returns the share of the answer's names that match no gold name. A substring either way counts as a match."""

    def names(text: str) -> list[str]:
        plain = (re.sub(r"[^\w\s]", "", name).replace("_", " ").strip() for name in _split_names(text, ";,\n"))
        return [found for name in plain if (found := " ".join(re.sub(r"\d{4}$", "", name).split()))]

    def is_known(name: str) -> bool:
        return any(name.replace(" ", "") == one.replace(" ", "") or name in one or one in name for one in expected)

    given, expected = names(answer), names(gold)
    return sum(not is_known(name) for name in given) / len(given) if given else 1.0
