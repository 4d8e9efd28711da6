import io

import openpyxl
import pytest
from support.hierarchies import build, read

import entailbench
from entailbench.core.errors import UserError

ROWS = [["café", "shop", "coffee; cake"], ["shop", "business", ""], ["bar, pub", "shop", ""], ["business", "", ""]]
PLAIN = 'child,parent,sells\ncafé,shop,coffee; cake\nshop,business,\n"bar, pub",shop,\nbusiness,,\n'
TURTLE = """@prefix : <http://e.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .\n"""


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in [["Our catalogue"], [], ["Category", "Parent Category", "Sells"], *ROWS]:
        sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        "\n".join("\t".join(row) for row in [["child", "parent", "sells"], *ROWS]).encode("utf-16"),
        'sep=;\nCatalogue;;\n\n CHILD ; Parent;SELLS\ncafé ; SHOP;"coffee; cake"\n;;\nshop;business\nbar, pub;Shop;\n',
        workbook(),
    ],
    ids=["bom", "utf-16 tabs", "untidy", "xlsx"],
)
def test_a_table_is_read_however_it_was_saved(content):
    source = read(content, property="sells")
    assert source.edges == {(child, parent, "subclass") for child, parent, _ in ROWS if parent}
    assert source.values == {("café", "coffee"), ("café", "cake")}


@pytest.mark.parametrize(
    "content",
    [
        "id,name,parent_id,size\n1,tool,0,\n2,saw,1,3\n3,drill,1,n/a\n",
        "id,name,parent,size\n1,tool,None,\n2,saw,1.0,3\n3,drill,1.0,\n",
        'code,description,parent name,parent code,size,note\n1,tool,,\n2,saw,tool,1,3,"a, b\n\nc"\n3,drill,tool,1\n',
    ],
)
def test_a_table_with_ids_gives_questions_that_use_the_names(content):
    statements = read(content, property="size")
    items, _ = build(statements, top="Tool")
    ends = zip([*items.subject, *items.object], [*items.subject_label, *items.object_label], strict=True)
    assert set(ends) == {("1", "tool"), ("2", "saw"), ("3", "drill")}
    assert len(statements.values) == 1


def test_every_visible_sheet_is_read_with_its_merged_cells():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in {
        "old": [["axe", "tool"]],
        "a": [["saw", "tool"], ["awl"]],
        "b": [["jigsaw", "saw; toy"]],
    }.items():
        sheet = book.create_sheet(title)
        for row in [["child", "parent"], *rows]:
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book["a"].merge_cells("B2:B3")
    book.save(out)
    edges = {edge[:2] for edge in read(out.getvalue()).edges}
    assert edges == {("saw", "tool"), ("awl", "tool"), ("jigsaw", "saw"), ("jigsaw", "toy")}


def test_a_mistyped_parent_is_reported():
    _, counts = build(read("child,parent\nsaw,tool\ndrill,tol"), top="tool")
    assert counts["concepts left out, as they are not under `top`"] == 2


def test_equivalent_classes_are_merged_and_values_are_in_the_chosen_language():
    triples = ':Fridge rdfs:subClassOf :Tool ; owl:equivalentClass :Icebox ; :use "cooling"@en, "Kühlen"@de . '
    statements = read(TURTLE + triples + ":Icebox rdfs:subClassOf :Tool .", "a.ttl", property="use")
    assert set(build(statements)[0].subject_label) == {"fridge", "tool"}
    assert [value for _, value in statements.values] == ["cooling"]


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [
        ("a,b\nx,y", {}, "no header row"),
        ("child,parent\nbar, pub,shop", {}, "row 2 has more cells"),
        ("child,parent\n,shop", {}, "row 2 has a parent and no child"),
        ('child,parent\n"bar,shop\na,b\nc,d\n', {}, "row 2: a quotation mark"),
        ("id,name,parent_id\n01,tool,\n02,saw,1", {}, "row 3 has the parent 1, and no row has that id"),
        (
            "id,name,parent_id\n1,tool,\n2,saw,1\n2,awl,1",
            {},
            "row 4 gives 2 the name awl, but an earlier row named it saw",
        ),
        (b"\xd0\xcf\x11\xe0", {}, "old format"),
        (PLAIN, {"property": "buys"}, "no column buys"),
        (PLAIN, {"top": "busines"}, "not in the source; did you mean business"),
        (PLAIN, {"top": "café"}, "nothing under café"),
        (PLAIN, {"top": "shop", "leaves": ["business"]}, "`leaves` names business"),
    ],
)
def test_a_fault_is_named(content, more, message):
    with pytest.raises(UserError, match=message):
        build(read(content, **more), **more)


@pytest.mark.parametrize(
    "triples",
    [
        ":HandSaw rdfs:subClassOf :Tool .",
        ':c1 skos:broader :c2 ; skos:prefLabel "hand saw"@en, "scie"@fr . :c2 skos:prefLabel "tool"@en .',
        ":HandSaw rdfs:subClassOf [ owl:intersectionOf ( :Tool [ a owl:Restriction ] ) ] .",
        ':c1 skos:broaderTransitive :Tool ; skos:prefLabel "hand saw"@en-GB .',
        ":Tool skos:narrower :hand_saw .",
        'wd:Q1 wdt:P279 wd:Q2 ; rdfs:label "hand saw"@en, "x"@mul . wd:Q2 rdfs:label "tool"@mul .',
    ],
)
def test_each_vocabulary_gives_its_question(triples):
    assert build(read(TURTLE + triples, "a.ttl"))[0].question[0] == (
        'In a catalogue or classification, would "hand saw" be filed under "tool"?'
        if "skos" in triples
        else "Is a hand saw a kind of tool?"
    )


def test_cycles_and_unnamed_concepts_are_counted_and_never_shown():
    edges = " ".join(f"wd:Q{a} wdt:P279 wd:Q{b} ." for a, b in ["21", "32", "43", "51", "61", "78", "87", "81", "91"])
    names = {1: "tool", 2: "saw", 4: "coping saw", 5: "plane", 6: "Plane", 7: "drill", 8: "borer", 9: "Q9"}
    labels = " ".join(f'wd:Q{number} rdfs:label "{name}"@en .' for number, name in names.items())
    items, counts = build(read(TURTLE + edges + labels, "a.ttl"), top="Q1")
    assert {*items.subject_label, *items.object_label} == {"tool", "saw", "coping saw", "drill"}
    assert "Is a coping saw a kind of saw?" in set(items[items.family == "edge"].question)
    assert (
        counts["concepts with no label, not asked about"] == counts["concepts that share a label, not asked about"] == 2
    )
    assert counts["cycles, each merged into one concept"] == 1


def test_links_keep_their_type_and_can_be_left_out():
    triples = ":polka wdt:P31 :genre . :subgenre wdt:P279 :genre . :polka_mazurka wdt:P279 :polka ."
    statements = read(TURTLE + triples, "a.ttl")
    edges = build(statements, top="genre")[0].query("family == 'edge' and turn == 0")
    assert dict(zip(edges.question, edges.tags, strict=True)) == {
        "Is polka a kind of genre?": "instance",
        "Is polka mazurka a kind of polka?": "subclass",
        "Is a subgenre a kind of genre?": "subclass",
    }
    assert set(build(statements, top="genre", links="subclass")[0].subject_label) == {"subgenre", "genre"}


@pytest.mark.parametrize(
    ("row", "question"),
    [
        ("oven,appliance", "Is an oven a kind of appliance?"),
        ("antivirus software,software", "Is antivirus software a kind of software?"),
        ("Laptops,Computers", 'Is "Laptops" a kind of "Computers"?'),
    ],
)
def test_articles_suit_the_noun(row, question):
    assert build(read(f"child,subclass of\n{row}", columns={"parent": "subclass of"}))[0].question[0] == question


def test_names_that_look_like_nulls_numbers_or_ids_are_kept():
    text = "child,parent\nNA,None\n007,None\nNo,NA\nnull,007\nP100,null\ntrue,No\n"
    items, _ = build(read(text, top="None"), top="None")
    assert {*items.subject_label, *items.object_label} == {"NA", "None", "007", "No", "null", "P100", "true"}


def test_a_very_deep_taxonomy_is_refused_unless_the_limit_is_raised(tmp_path):
    (tmp_path / "a.csv").write_text("child,parent\n" + "".join(f"tool {n + 1},tool {n}\n" for n in range(100)))
    suite = {"kind": "hierarchy", "source": str(tmp_path / "a.csv"), "sample": 40}
    with pytest.raises(UserError, match="101 levels, and the limit is 100"):
        entailbench.prepare(suite).items()
    assert entailbench.prepare(suite | {"max_chain": 101}).items()
