import re

import pytest
from support.ontologies import parse
from support.projects import Project, kinship
from support.server import completion

from entailbench.kinds.ontology.wording.rewording import accepted
from entailbench.wording.names import natural_names

AXIOMS = """ObjectPropertyAssertion(:hasFather :ann_lee :bo_lee) ClassAssertion(:Man :ann)
ObjectPropertyAssertion(:coaches :ann :bo_lee) SubClassOf(:Man :Person)
SubObjectPropertyOf(:hasFather :hasParent) DataPropertyAssertion(:age :ann "7"^^xsd:integer)"""
INHERITED = "If X has Y as a father, then X has Y as a parent."
TURNED = "may change a direction or a quantifier"
FATHER = "Ann Lee has Bo Lee as a father."


@pytest.mark.parametrize(
    ("sentence", "wording", "fault"),
    [
        (FATHER, "Bo Lee is Ann Lee's father.", None),
        ("Every man is a person.", "<think>Easy.</think> All men are people.", None),
        ("If X has Y as a father, then X has Y as a parent.", "Anyone's father is one of their parents.", None),
        ('Ann has the value 7 for "age".', "The age of Ann is 7.", None),
        (FATHER, "Bo Lee is Ann's father.", "loses an entity"),
        (FATHER, "Bo Lee is Ann Lee's dad.", "loses an entity"),
        ('Ann has the value 7 for "age".', "The age of Ann is seven.", "loses an entity"),
        (FATHER, "Bo Lee, a man, is Ann Lee's father.", "adds an entity"),
        (FATHER, "Bo Lee is the father of Ann Lee and Carl.", "adds an entity"),
        (FATHER, "Bo Lee isn't Ann Lee's father.", "changes the logic"),
        (FATHER, "Bo Lee has Ann Lee as a father.", "changes the logic"),
        ("Every man is a person.", "Some men are people.", "changes the logic"),
        ("Every man has no father that is not a man.", "Men have only men as fathers.", None),
        ("Every man has no father that is not a man.", "No man has a father who is a man.", "changes the logic"),
        ("X is a man if and only if X is a person.", "X is a man only if X is a person.", "changes the logic"),
        ("Every man is a person.", "All persons are men.", TURNED),
        ("Every man is a person.", "Most men are people.", TURNED),
        ("Every man is a person.", "A man is usually a person.", TURNED),
        ("Every man is a person.", "Men include all people.", TURNED),
        (FATHER, "Ann Lee is Bo Lee's father.", TURNED),
        (FATHER, "Ann Lee is the father of Bo Lee.", TURNED),
        (FATHER, "Bo Lee's father is Ann Lee.", TURNED),
        (FATHER, "The father of Ann Lee is Bo Lee.", None),
        ("Does Ann Lee have Bo Lee as a father?", "Is Bo Lee the father of Ann Lee?", None),
        ("Does Ann Lee have Bo Lee as a father?", "Is Ann Lee the father of Bo Lee?", TURNED),
        ("Ann coaches Bo Lee.", "Bo Lee is coached by Ann.", None),
        ("Ann coaches Bo Lee.", "Ann is coached by Bo Lee.", TURNED),
        (INHERITED, "If Y is X's father, then Y is X's parent.", None),
        (INHERITED, "If Y is X's father, then X is Y's parent.", TURNED),
        (INHERITED, "Y is X's father whenever Y is X's parent.", TURNED),
        (INHERITED, "Anyone's parent is their father.", TURNED),
        ("Ann is a man or a person.", "Ann is both a man and a person.", TURNED),
        ("Ann has at least 2 parents.", "Ann has exactly 2 parents.", TURNED),
        ("Is Ann a man?", "Yes, Ann is a man.", "is another sort of sentence"),
        ("Is Ann a man?", "Which man is Ann?", "is another sort of sentence"),
        (FATHER, "", "is not one plain sentence"),
        (FATHER, "Bo Lee is Ann Lee's father. ANSWER: TRUE", "is not one plain sentence"),
    ],
)
def test_a_rewording_must_keep_the_entities_and_logic_of_its_sentence(sentence, wording, fault):
    kept, faults = accepted(natural_names(parse(AXIOMS)), {sentence: wording})
    assert (list(kept), list(faults)) == (([], [fault]) if fault else ([sentence], []))


@pytest.mark.slow
def test_a_verbalizer_is_paid_once_and_noise_is_paired_in_the_report(tmp_path, server):
    def respond(body):
        prompt = body["messages"][0]["content"]
        if not prompt.startswith("Rewrite"):
            return completion(f"ANSWER: {'FALSE' if prompt in noisy_prompts else 'TRUE'}")
        sentence = re.sub(
            r"^(\w+ \w+) is (\w+ \w+)'s (mother|sister)\.", r"\1 is the \3 of \2.", prompt.split("\n")[-1]
        )
        return completion(sentence.replace("'s father", "'s dad"))

    server.respond, noisy_prompts = respond, set()
    suite = kinship(verbalizer="m", settings=["natural", "formal"], noise=0.5, sample=20, open_share=0)
    project = Project(tmp_path, suites={"kin": suite}, models={"m": server.entry(params={"temperature": 1})})
    assert "without the verbalizer's" in project.run("plan") and not server.requests
    project.run("items")
    paid, items = len(server.requests), project.table("suites/kin/1hop/items")
    assert {body["temperature"] for body in server.requests} == {0}
    assert len({body["messages"][0]["content"] for body in server.requests}) == paid
    text = "\n".join(items.context)
    assert " is the mother of " in text and "'s father" in text and "dad" not in text
    funnel = project.table("suites/kin/1hop/funnel").set_index("step")["count"]
    lost = funnel["sentences left in the built-in words, as the verbalizer's wording loses an entity"]
    assert lost == sum("'s father" in body["messages"][0]["content"] for body in server.requests) > 0

    prompts = project.table("suites/kin/1hop/prompts").prompt
    noisy_prompts |= set(prompts[items.clean_id.notna() & (items.gold.str[0] == "true")])
    project.run("--forcerun", "list_sentences")
    assert len(server.requests) == paid + len(set(prompts))
    change = project.metric("m", "noise_change")
    assert (change.value, change.n) == (-0.5, 40)
    page = (tmp_path / "results/report.html").read_text()
    assert "The change under noise" in page
