import pytest

from entailbench.english.phrases import indefinite, phrase_for


@pytest.mark.parametrize(
    "phrase",
    [
        *("an oboe", "an hour", "a unicorn", "a European", "a one-way street", "an MRI scan", "a USB port"),
        *("an Éclair", "an e\u0301tude", "an ångström", "an Übung", "an Æsir", "an œuvre", "an øre", "an ÉDF plant"),
        *("a çorba", "a Škoda", "a 茶", "a =Club"),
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
