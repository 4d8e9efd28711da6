"""Each axiom as one English sentence that says no more and no less than the axiom."""

from collections.abc import Mapping
from itertools import combinations, pairwise

from entailbench.english.phrases import listed
from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, NOTHING, THING, Term, make
from entailbench.wording.descriptions import Describer


class English(Describer):
    def __init__(self, names: Mapping[Term, str], abstract: bool, language: str = "en") -> None:
        super().__init__(names, abstract, language)
        self._sentences: dict[Term, str] = {}

    def sentence(self, axiom: Term) -> str:
        if axiom not in self._sentences:
            self._sentences[axiom] = self._assertion(axiom) or self._class_axiom(axiom) or self._property_axiom(axiom)
        return self._sentences[axiom]

    def can_word(self, axiom: Term) -> bool:
        try:
            return bool(self.sentence(axiom))
        except (LookupError, ValueError):
            return False

    def _assertion(self, axiom: Term) -> str | None:
        kind, args = axiom.kind, axiom.args
        if kind == "ClassAssertion":
            return f"{self.names[args[1]]} {self.describe(args[0])}."
        if kind.endswith("PropertyAssertion"):
            target = self.literal(args[2]) if "Data" in kind else self.names[args[2]]
            return self.link_clause(args[0], self.names[args[1]], target, not kind.startswith("Negative")) + "."
        if kind == "SameIndividual":
            return f"{listed(sorted(self.names[arg] for arg in args))} are the same individual."
        if kind == "DifferentIndividuals" and len(args) == 2:
            return f"{listed(sorted(self.names[arg] for arg in args))} are different individuals."
        return None

    def _class_axiom(self, axiom: Term) -> str | None:
        args, x = axiom.args, "X"
        match axiom.kind:
            case "SubClassOf" if args[1] == NOTHING:
                return f"Nothing {self.describe(args[0])}."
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
