import re

import pytest
from support import hierarchies
from support.rule_bases import build, rule_base

from entailbench.english import verbs
from entailbench.english.nouns import plural, singular
from entailbench.english.phrases import indefinite, phrase_for


@pytest.mark.parametrize(
    "phrase",
    [
        *("an oboe", "an hour", "a unicorn", "a European", "a one-way street", "an MRI scan", "a USB port"),
        *("an Éclair", "an e\u0301tude", "an ångström", "an Übung", "an Æsir", "an œuvre", "an øre", "an ÉDF plant"),
        *(
            "a UG program",
            "an SUV",
            "an LED lamp",
            "an EU rule",
            "a RAM chip",
            "a NATO base",
            "a SIM card",
            "a HOT tap",
            "a çorba",
            "a Škoda",
            "a 茶",
            "a =Club",
        ),
        *("an 8-bit chip", "an 11-inch pan", "an 18th-century vase", "an 18K ring", "an 11,000 volt line"),
        *("a 110 volt plug", "a 180 degree turn", "a 1-way valve", "a 007"),
    ],
)
def test_the_article_follows_the_first_sound(phrase):
    assert indefinite(phrase.split(" ", 1)[1]) == phrase


@pytest.mark.parametrize(
    "wording",
    [
        *("upstream of", "directly downstream of", "downwind of", "uphill of", "northeast of", "south west of"),
        *("left of", "right of", "ahead of", "out of", "independent of", "full of", "typical of", "afraid of"),
        *("a stream of", "an upgrade of", "a copyright of", "a dependent of", "a friend of", "a layout of"),
    ],
)
def test_only_a_noun_before_of_takes_an_article(wording):
    name = wording.removeprefix("a ").removeprefix("an ")
    assert phrase_for(f"is {name}").of("Y") == f"is {wording} Y"


@pytest.mark.parametrize("phrase", ["an oncologist", "a honey bee", "an mRNA", "a NATO member", "an s-block atom"])
def test_the_article_is_not_taken_from_the_first_letter(phrase):
    assert indefinite(phrase.split(" ", 1)[1]) == phrase


@pytest.mark.parametrize(
    ("one", "many"),
    [
        *(("knife", "knives"), ("shaman", "shamans"), ("headache", "headaches"), ("sheep", "sheep")),
        *(("camera", "cameras"), ("head of state", "heads of state"), ("person", "people"), ("genus", "genera")),
    ],
)
def test_number(one, many):
    assert (plural(one), singular(many), singular(one)) == (many, one, one)


@pytest.mark.parametrize(
    ("name", "statement", "question"),
    [
        ("acted on behalf of", "acted on behalf of O", "did S act on behalf of O"),
        ("had member", "had O as a member", "did S have O as a member"),
        ("made by sensor", "is made by the sensor O", "is S made by the sensor O"),
        ("has created", "has created O", "has S created O"),
        ("took place at", "took place at O", "did S take place at O"),
        ("can replace", "can replace O", "can S replace O"),
        ("sales manager", "has O as a sales manager", "does S have O as a sales manager"),
        ("is sibling", 'is linked by "is sibling" to O', 'is S linked by "is sibling" to O'),
    ],
)
def test_a_propertys_tense_and_voice_are_kept(name, statement, question):
    assert (phrase_for(name).of("O"), phrase_for(name).asked("S", "O")) == (statement, question)


@pytest.mark.parametrize(
    "name", ["p20i was purpose of", "interval contains", "only in taxon", "currently holds", "falls within (2)"]
)
def test_a_name_whose_grammar_is_unsure_is_quoted(name):
    assert phrase_for(name).of("O") == f'is linked by "{name}" to O'


@pytest.mark.parametrize(
    ("wording", "denial", "question"),
    [
        ("has given notice", "has not given notice", "has she given notice"),
        ("has completed probation", "has not completed probation", "has she completed probation"),
        ("has limited liability", "does not have limited liability", "does she have limited liability"),
        ("has closed orbits", "does not have closed orbits", "does she have closed orbits"),
        ("must be notified", "does not have to be notified", "must she be notified"),
        ("may take leave", "may not take leave", "may she take leave"),
        ("paid the fee", "did not pay the fee", "did she pay the fee"),
    ],
)
def test_a_predicate_may_have_any_tense_or_a_modal(wording, denial, question):
    assert verbs.check_verb_phrase(wording) == wording
    assert (verbs.denied(wording), verbs.asked(wording, "she")) == (denial, question)


def test_verbs_agree_with_they():
    base = rule_base("""
noun: employee
pronoun: they
predicates: {Year: has worked for a year, Keen: is keen, Leave: qualifies for leave, Told: must be told}
rules: [{if: [Year, Keen], then: [Leave, Told]}, {if: not Year, then: not Leave}]
entities: {Sam: {facts: [Year, Keen]}, Kim: {facts: [not Year]}}
""")
    text = "\n".join(item.prompt for item in build(base, sample=200))
    assert "If an employee has worked for a year and is keen, then they qualify for leave and must be told." in text
    assert "then they do not qualify for leave." in text
    assert not re.search(r"(?i)\bthey (is|has|does|qualifies)|(is|has|does) they|[\x01\x02]", text)


def test_taxonomy_names_get_an_article_only_if_they_can_take_one():
    pairs = "Digital Cameras,Electronics\nSkis,Sporting Goods\nUnderwear,Clothing\nChristianity,religion\n"
    pairs += "rock,music\njazz,music\nchair,furniture"
    items, _ = hierarchies.build(hierarchies.read("child,parent\n" + pairs), families="edge", relation="kind_of")
    assert set(items.query("turn == 0").question) == {
        'Is "Digital Cameras" a kind of Electronics?',
        'Is "Skis" a kind of "Sporting Goods"?',
        "Is Underwear a kind of Clothing?",
        "Is Christianity a kind of religion?",
        "Is rock a kind of music?",
        "Is jazz a kind of music?",
        "Is a chair a kind of furniture?",
    }
