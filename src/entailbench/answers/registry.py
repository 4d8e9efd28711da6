"""The answer types, by name."""

from entailbench.answers.answer_type import AnswerType
from entailbench.answers.labels import Label
from entailbench.answers.sets import NameSet
from entailbench.core.item import BOOLEAN, PROOF, SET, TERNARY

ANSWER_TYPES: dict[str, AnswerType] = {
    BOOLEAN: Label(BOOLEAN, "binary", ("true", "false")),
    TERNARY: Label(TERNARY, "ternary", ("true", "false", "unknown")),
    SET: NameSet(),
    PROOF: Label(PROOF, "proof", ("true", "false")),  # This reads its label. `proofs` grades the rest.
}
