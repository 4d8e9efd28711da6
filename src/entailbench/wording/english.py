"""Each axiom as one English sentence that says no more and no less than the axiom."""

from collections.abc import Collection, Mapping
from itertools import combinations, pairwise

from entailbench.english.phrases import listed
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import (
    ALL_DIFFERENT,
    CLASS,
    DATA_PROPERTY,
    NOTHING,
    RULE,
    THING,
    Term,
    make,
    variables_of,
    walk,
)
from entailbench.wording.descriptions import Describer
from entailbench.wording.names import fitted_style, natural_names
from entailbench.wording.style import DEFAULT_STYLE, Style


def _has_restricted_part(expression: Term) -> bool:
    """Says whether it is an intersection that reads better as several sentences."""
    return expression.kind == "ObjectIntersectionOf" and any(part.args for part in expression.args)


class English(Describer):
    def __init__(
        self, names: Mapping[Term, str], abstract: bool, style: Style = DEFAULT_STYLE, restricted: Collection[Term] = ()
    ) -> None:
        super().__init__(names, abstract, style, restricted)
        self._sentences: dict[Term, str] = {}
        openings = (frame.text.partition("{")[0] for frame in self._frames.values())
        self._frame_openings = ("it is not true that ", *filter(None, openings))  # A name keeps its own case.

    def sentence(self, axiom: Term) -> str:
        if axiom not in self._sentences:
            text = self._assertion(axiom) or self._class_axiom(axiom) or self._property_axiom(axiom)
            self._sentences[axiom] = text[0].upper() + text[1:] if text.startswith(self._frame_openings) else text
        return self._sentences[axiom]

    def can_word(self, axiom: Term) -> bool:
        try:
            return bool(self.sentence(axiom))
        except (LookupError, ValueError):
            return False

    def _assertion(self, axiom: Term) -> str | None:
        kind, args = axiom.kind, axiom.args
        if kind == "ClassAssertion":
            return f"{self.name(args[1])} {self.describe(args[0])}."
        if kind.endswith("PropertyAssertion"):
            target = self.literal(args[2]) if "Data" in kind else self.name(args[2])
            return self.link_clause(args[0], self.name(args[1]), target, not kind.startswith("Negative")) + "."
        if kind == "SameIndividual":
            return f"{listed(sorted(map(self.name, args)))} are the same individual."
        if kind in ("DifferentIndividuals", ALL_DIFFERENT):
            return f"{listed(sorted(map(self.name, args)))} are {'all ' if args[2:] else ''}different individuals."
        return self._rule(axiom) if kind == RULE else None

    def _rule(self, rule: Term) -> str:
        variables = variables_of(rule)
        letters = "XYZ" if len(variables) <= 3 else [f"X{n}" for n in range(1, len(variables) + 1)]
        names = dict(zip(variables, letters, strict=False))

        def clause(atom: Term) -> str:
            first, *ends = atom.args
            if atom.kind == "ClassAtom":
                text = f"{names.get(ends[0]) or self.name(ends[0])} {self.describe(first)}"
                return f"({text})" if first.args else text
            a, b = (names.get(end) or self.name(end) for end in atom.args[-2:])
            if atom.kind == "ObjectPropertyAtom":
                return self.link_clause(first, a, b)
            return f"{a} is {'the same as' if atom.kind.startswith('Same') else 'different from'} {b}"

        body, head = (listed(sorted(map(clause, side.args))) for side in rule.args)
        scope = f"For any named {'individuals' if variables[1:] else 'individual'} {listed(list(names.values()))}, if"
        return f"{scope if variables else 'If'} {body}, then {head}."

    def _class_axiom(self, axiom: Term) -> str | None:
        args, x = axiom.args, "X"
        match axiom.kind:
            case "SubClassOf" if args[1] == NOTHING:
                return f"Nothing {self.describe(args[0])}."
            case "SubClassOf" if not self._abstract and args[0].kind == CLASS and _has_restricted_part(args[1]):
                return " ".join(sorted(self.sentence(make("SubClassOf", args[0], part)) for part in args[1].args))
            case "SubClassOf" if args[0] == THING:
                return f"Everything {self.describe(args[1])}."
            case "SubClassOf" if args[0].kind == CLASS and args[0] != NOTHING:
                return f"Every {self.noun(args[0])} {self.describe(args[1])}."
            case "SubClassOf":
                return f"If {x} {self.describe(args[0])}, then {x} {self.describe(args[1])}."
            case "EquivalentClasses":
                first, *others = self._sorted_descriptions(args)
                return " ".join(f"{x} {first} if and only if {x} {other}." for other in others)
            case "DisjointClasses" if len(args) == 1:
                return f"Nothing {self.describe(args[0])}."
            case "DisjointClasses":
                parts = self._sorted_descriptions(args)
                if len(args) > 2:
                    return f"At most one of these is true of any {x}: {'; '.join(f'{x} {part}' for part in parts)}."
                if all(arg.kind == CLASS for arg in args):
                    return f"Nothing is both {parts[0].removeprefix('is ')} and {parts[1].removeprefix('is ')}."
                return f"There is no {x} such that {x} {parts[0]}, and also {x} {parts[1]}."
            case "DisjointUnion":
                whole = self.sentence(make("EquivalentClasses", args[0], make("ObjectUnionOf", *args[1:])))
                return f"{whole} {self.sentence(make('DisjointClasses', *args[1:]))}" if args[2:] else whole
            case "DatatypeDefinition":
                return f"A value is {self.data_range(args[0])} if and only if it is {self.data_range(args[1])}."
            case "HasKey":
                y, z = "Y", "Z"
                shared = sorted(
                    f"{self.link_clause(key, x, z)} and {self.link_clause(key, y, z)} for some "
                    f"{'value' if key.kind == DATA_PROPERTY else 'named individual'} {z}"
                    for key in args[1:]
                )
                both = f"{x} and {y} are named individuals, each of which {self.bracketed(args[0])}"
                return f"If {'; and '.join([both, *shared])}, then {x} and {y} are the same individual."
        return None

    def _sorted_descriptions(self, expressions: tuple[Term, ...]) -> list[str]:
        """Describes each, with named classes first. Sorting by text keeps the IRIs' order out of abstract prompts."""
        return [text for _, text in sorted((arg.kind != CLASS, self.describe(arg)) for arg in expressions)]

    def _property_axiom(self, axiom: Term) -> str:
        args, x, y, z, clause = axiom.args, "X", "Y", "Z", self.link_clause
        kind = axiom.kind.replace("Object", "").replace("Data", "")
        if args[0].kind == "ObjectPropertyChain":
            links = args[0].args
            names = [x, y, z] if len(links) == 2 else [f"{x}{n}" for n in range(1, len(links) + 2)]
            steps = [clause(link, a, b) for link, (a, b) in zip(links, pairwise(names), strict=True)]
            return f"If {listed(steps)}, then {clause(args[1], names[0], names[-1])}."
        holds = clause(args[0], x, y)
        match kind:
            case "SubPropertyOf":
                return f"If {holds}, then {clause(args[1], x, y)}."
            case "EquivalentProperties":
                first, *others = sorted(clause(arg, x, y) for arg in args)
                return " ".join(f"{first} if and only if {other}." for other in others)
            case "InverseProperties":
                a, b = sorted(args, key=lambda arg: clause(arg, x, y))
                return f"{clause(a, x, y)} if and only if {clause(b, y, x)}."
            case "DisjointProperties":
                pairs = list(combinations(sorted(clause(arg, x, y) for arg in args), 2))
                return " ".join(f"It is never true both that {a} and that {b}." for a, b in pairs) or (
                    f"It is never true that {holds}."
                )
            case "PropertyDomain":
                return f"If {holds}, then {x} {self.describe(args[1])}."
            case "PropertyRange":
                what = f"is {self.data_range(args[1])}" if "Data" in axiom.kind else self.describe(args[1])
                return f"If {holds}, then {y} {what}."
            case "SymmetricProperty":
                return f"If {holds}, then {clause(args[0], y, x)}."
            case "AsymmetricProperty":
                return f"If {holds}, then {clause(args[0], y, x, holds=False)}."
            case "TransitiveProperty":
                return f"If {holds} and {clause(args[0], y, z)}, then {clause(args[0], x, z)}."
            case "ReflexiveProperty":
                return f"Everything {self.describe(make('ObjectHasSelf', args[0]))}."
            case "IrreflexiveProperty":
                return f"Nothing {self.describe(make('ObjectHasSelf', args[0]))}."
            case "FunctionalProperty":
                return f"If {holds} and {clause(args[0], x, z)}, then {y} and {z} are the same."
            case "InverseFunctionalProperty":
                return f"If {clause(args[0], x, z)} and {clause(args[0], y, z)}, then {x} and {y} are the same."
        raise ValueError(f"No wording for {axiom.kind}")


def natural_english(ontology: Ontology, style: Style, more_names: Mapping[Term, str] | None = None) -> English:
    """Returns the English of the natural setting."""
    style = fitted_style(ontology, style)
    parts = (part for axiom in ontology.terms(ontology.tbox) for part in walk(axiom))
    restricted = {part.args[0] for part in parts if part.kind.endswith(("ValuesFrom", "Cardinality"))}
    return English({**natural_names(ontology, style), **(more_names or {})}, False, style, restricted)
