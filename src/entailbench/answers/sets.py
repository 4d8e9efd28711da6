"""Reads an answer that is a list of names."""

import re
from collections.abc import Iterator
from itertools import islice

from entailbench.answers.cleaning import CODE
from entailbench.answers.form import AnswerForm
from entailbench.answers.labels import LABEL_BY_WORD
from entailbench.answers.members import BULLET, NO_MEMBERS, Options
from entailbench.english.spelling import normal_form

LONGEST_UNKNOWN_NAME = 8  # In words. Anything longer that is no option is taken for prose.
SHORTEST_REMARK = 4  # In words.
LONGEST_ENTRY = 4000
MOST_STOPS = 100  # Only so many full stops are tested for being the end of the list.
_ENTRY = re.compile(r"(?:<[^<>\s]{0,400}>|\([^()\n]{0,400}\)|[^,;|\n])+")
_REASON = re.compile(r"\W{0,3}(?:because|since|as(?! well)|by|via|according|based|which|so|due|given)\b", re.I)
_REMARK = re.compile(r"(?::| [-\u2013\u2014\u2192]| ->) ")
_DENIAL = re.compile(r"\W{0,3}(?:no\b(?! \w)|false\b|(?:does |is )?not\b|doesn't|isn't|excluded|unknown)", re.I)
_DOUBT = re.compile(r"\b(?:maybe|possibly|perhaps|probably|unsure|uncertain|or)\b|\?(?!\w)", re.I)
_RULED_OUT = re.compile(
    r"(?:exclu|ruled out|rejected|eliminated|not |non-|the (?:others|rest)|others)[\w ]{0,40}:", re.I
)
_NUMBERING = re.compile(r" (?=\d{1,3}[.)] )")
_NONE = re.compile(
    r"(there (is|are) )?no (such )?(individual|class|answer|result|name|match|member|entit)\w{0,3}"
    r"( found| exists?| follows?)?|(∅|none)( \(.*\)| of \w+( \w+)?| found| follows?)?"
    r"|(the |an )?empty (set|list)|cannot (be )?determined?",
    re.I,
)
# Words that sentences have and names seldom do.
_PROSE_WORDS = re.compile(
    r"\b(?:is|are|was|were|not|cannot|[Ii]|[Nn]o|[Nn]obody|[Nn]one|[Nn]othing|[Pp]lease|you|your|both|which|that|who"
    r"|the (?:query|question|facts?|conditions?|rules?|ontology))\b"
)
_REFUSAL = re.compile(r"(?:unable|not sure|unsure|sorry|no.answer|no idea|can't|don't|insufficient|not enough)\b", re.I)


class NameSet(AnswerForm):
    def read(self, text: str, options: Options) -> list[str] | None:
        """Reads a list of names. Returns [] if the text says there are none, and None if it is prose or in doubt."""
        if text.lstrip().startswith(CODE):
            return None
        value = _list_in(re.sub(" # .*", "", text.split(CODE)[0]), options)
        names: list[tuple[str, bool]] = []
        for entry in (entry for line in value.split("\n") for entry in _entries(line, options)):
            if len(entry) > LONGEST_ENTRY or (_DOUBT.search(entry) and not options.matches(entry)):
                return None
            names += [] if _is_ruled_out(entry, options) else options.resolve(entry)
        unknown = [name for name, known in names if not known]
        if any(map(_REFUSAL.match, unknown)):
            return None
        if len(unknown) == len(names) <= 1 and (
            not names or normal_form(unknown[0]) in NO_MEMBERS or _NONE.fullmatch(unknown[0])
        ):
            return []
        if any(map(_is_prose, unknown)) or (unknown and value.lower() in LABEL_BY_WORD):
            return None
        return list({name if known else normal_form(name): name for name, known in names}.values())

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        answer = self.read(text, options) if text.strip() or confidence_follows else None
        return answer if confidence_follows or not answer or any(map(options.is_option, answer)) else None


NAME_SET = NameSet()


def _list_in(text: str, options: Options) -> str:
    """Returns the list that starts the text, without words that lead in to it, its brackets, or a sentence after it."""
    if (lead_in := re.match(r"\s*([A-Za-z' ]{1,80}):(?=\s)", text)) and not options.covers(lead_in[1]):
        text = text[lead_in.end() :]
    text = re.sub(r"\A\s*1[.)] .*", lambda line: _NUMBERING.sub("\n", line[0].strip()), text)  # "1. Ann 2. Bob".
    value = "\n".join(_list_lines(text, options))
    for stop in islice(re.finditer(r"\. (?=[A-Z])", value), MOST_STOPS):
        if options.covers(re.split(r"[,;\n]", value[max(0, stop.start() - 200) : stop.start()])[-1]):
            value = value[: stop.start()]
            break
    value = value.strip(" \n.[]{}|$#")
    is_wrapped = value[:1] + value[-1:] in ("<>", "()") and value.count(value[0]) == 1 and not re.match(r"<\w+:", value)
    return value[1:-1] if is_wrapped else value


def _list_lines(text: str, options: Options) -> Iterator[str]:
    """Yields the lines of the list that starts the text, and stops at the first line that looks like a remark."""
    previous, is_block = None, not text.split("\n", 1)[0].strip(" [{")
    for line in (line.strip() for line in text.strip().split("\n")):
        known = (options.covers(entry) for entry in re.split("[,;]", line) if entry)
        is_bullet = bool(BULLET.match(line) and BULLET.match(previous or ""))
        if not re.search(r"\w|[\ue001∅]", line):
            is_block = is_block and bool(line) and previous is None
        elif previous and _ends_list(line, options):
            return
        elif previous is None or previous.endswith(",") or is_block or is_bullet or all(known):
            yield (previous := line)
        else:
            return


def _ends_list(line: str, options: Options) -> bool:
    """Says whether the line heads those that were ruled out, or is a sentence that names no option."""
    is_sentence = line.endswith(".") and len(line.split()) >= SHORTEST_REMARK and not BULLET.match(line)
    has_option = any(known for entry in re.split("[,;]", line[:LONGEST_ENTRY]) for _, known in options.resolve(entry))
    return not options.covers(line[:LONGEST_ENTRY]) and bool(_RULED_OUT.match(line) or (is_sentence and not has_option))


def _entries(line: str, options: Options) -> Iterator[str]:
    """Yields a line's entries, up to any reason that is given. A bullet's name with its remark is one entry."""
    if BULLET.match(line) and (remark := _REMARK.search(line)) and options.covers(line[: remark.start()]):
        yield line
        return
    for number, entry in enumerate(_ENTRY.findall(line)):
        if number and _REASON.match(entry) and not options.covers(entry):
            return
        yield entry


def _is_ruled_out(entry: str, options: Options) -> bool:
    """Says whether the entry names an option only to deny it, as in "Ann (no)" or "not Ann"."""
    if re.search("[\u274c\u2717\u2718]", entry):
        return True
    if options.matches(entry):
        return False
    if denied := re.match(r"\W{0,3}(?:but )?not (.*)", entry, re.I):
        return options.covers(denied[1])
    remark = re.search(rf"{_REMARK.pattern}| \((?!\d+\))", entry[2:])
    return bool(remark and _DENIAL.match(entry[remark.end() + 2 :]) and options.covers(entry[: remark.start() + 2]))


def _is_prose(name: str) -> bool:
    words = len(name.split())
    return words > LONGEST_UNKNOWN_NAME or (words > 2 and bool(_PROSE_WORDS.search(name)))
