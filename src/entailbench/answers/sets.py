"""The answer type `set`, whose answer is a list of names."""

import re
from collections.abc import Collection, Iterator

from entailbench.answers.answer_type import AnswerType
from entailbench.answers.members import NO_MEMBERS, Options
from entailbench.core.item import SET
from entailbench.english.spelling import normal_form

LONGEST_UNKNOWN_NAME = 8  # In words. Anything longer that is no option is taken for prose.
_BULLET = re.compile(r"(?:[-•]|\d+[.)])\s")
_LABEL_WORDS = ("true", "yes", "false", "no", "unknown")


class NameSet(AnswerType):
    name, title = SET, "open"

    def read(self, text: str, options: Options) -> list[str] | None:
        """Reads a list of names. Returns [] if the text says there are none, and None if it is prose or a label."""
        if text.lstrip().startswith("```"):
            return None
        value = "\n".join(_list_lines(re.sub(r"[ \t]+#[ \t].*", "", text.split("```")[0]), options))
        for stop in re.finditer(r"\.[ \t]+(?=[A-Z])", value):  # A sentence may follow the last name.
            if options.covers(re.split(r"[,;\n]", value[: stop.start()])[-1]):
                value = value[: stop.start()]
                break
        value = value.strip(" \t\n.[]{}|")
        if value.startswith("<") and value.endswith(">") and value.count("<") == 1 and not re.match(r"<\w+:", value):
            value = value[1:-1]
        entries = re.findall(r"(?:<[^<>\s]*>|\([^()\n]*\)|[^,;\n])+", value)
        names = [name for entry in entries for name in options.resolve(entry)]
        unknown = [name for name, known in names if not known]
        if len(unknown) == len(names) <= 1 and (not names or _says_none(unknown[0])):
            return []
        if any(_is_prose(name) for name in unknown) or (len(names) == 1 and value.lower() in _LABEL_WORDS):
            return None
        distinct = {name if known else normal_form(name): name for name, known in names}
        return list(distinct.values())

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        answer = self.read(text, options) if text.strip() or confidence_follows else None
        return answer if confidence_follows or not answer or any(map(options.is_option, answer)) else None

    def grammar(self, option: str, count: int) -> str:
        return f"{option}(, {option}){{0,{max(count - 1, 0)}}}"

    def hallucination(self, answer: Collection[str], gold: Collection[str]) -> float | None:
        return len(set(answer).difference(gold)) / len(set(answer)) if answer else None


def _list_lines(text: str, options: Options) -> Iterator[str]:
    """Yields the lines of the list that starts the text, and stops at the first line that looks like a remark."""
    previous, is_block = None, not text.split("\n", 1)[0].strip(" \t[{")
    for line in (line.strip() for line in text.strip().split("\n")):
        known = (options.covers(entry) for entry in re.split("[,;]", line) if entry)
        is_bullet = bool(_BULLET.match(line) and _BULLET.match(previous or ""))
        if not line:
            is_block = False
        elif previous is None or previous.endswith(",") or is_block or is_bullet or all(known):
            yield (previous := line)
        else:
            return


def _says_none(name: str) -> bool:
    phrase = r"(there (is|are) )?no (such )?(individuals?|class(es)?|answers?|results?|names?)( found)?|∅"
    phrase += r"|none (\(.*\)|of them)|cannot (be )?determined?"
    return normal_form(name) in NO_MEMBERS or bool(re.fullmatch(phrase, name, re.I))


def _is_prose(name: str) -> bool:
    words = name.lower().split()
    is_sentence = len(words) > 2 and not {"is", "are", "not", "cannot", "i"}.isdisjoint(words)
    return is_sentence or len(words) > LONGEST_UNKNOWN_NAME
