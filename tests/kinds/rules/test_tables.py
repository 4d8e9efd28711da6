"""Decision tables, as DMN and as spreadsheets, are read as their owners mean them, or refused with the cause."""

import csv
import io
import json
import re
from datetime import date
from decimal import Decimal
from itertools import product
from xml.etree import ElementTree

import openpyxl
import pytest
from support.projects import ROOT

import entailbench
from entailbench.cli.main import main
from entailbench.core.errors import UserError
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.read import read_source
from entailbench.logic.policy.evaluation import decided
from entailbench.logic.policy.faults import inspect
from entailbench.logic.policy.inputs import value_text
from entailbench.sources.files import SourceFile

HOTELS = list(csv.reader((ROOT / "resources/travel/hotels.csv").read_text().splitlines()))
CASES = list(product(["junior", "senior", "director"], ["home", "abroad", "remote"], map(Decimal, (1, 3, 4, 6, 7, 9))))


def read(name, content, **keys):
    content = content.encode() if isinstance(content, str) else content
    policy = read_source([SourceFile(name, content)], Settings(kind="rules", source=__file__, **keys))[0]
    inspect(policy)
    return policy


def typed(value):
    kind = value.get("{http://www.w3.org/2001/XMLSchema-instance}type", "")
    return value.text == "true" if "boolean" in kind else value.text if "string" in kind else Decimal(value.text)


def expected_values(node, name):
    """Returns what a test case expects of each output. A list of structures becomes a list for each component."""
    if (items := node.find("{*}list")) is not None:
        rows = [expected_values(item, name) for item in items]
        return {key: tuple(row[key] for row in rows) for key in rows[0]}
    components = node.findall("{*}component")
    return {one.get("name"): typed(one.find("{*}value")) for one in components} or {name: typed(node.find("{*}value"))}


def test_the_dmn_test_kits_results_are_reproduced_and_each_model_builds(data):
    count, models = 0, sorted(data.glob("dmn/*/*.dmn"))
    for path in models:
        policy = read(path.name, path.read_bytes())
        for case in ElementTree.parse(next(path.parent.glob("*-test-*.xml"))).iterfind("{*}testCase"):
            values = decided(policy, {node.get("name"): typed(node[0]) for node in case.iterfind("{*}inputNode")})
            for node in case.iterfind("{*}resultNode"):
                expected, count = expected_values(node.find("{*}expected"), node.get("name")), count + 1
                assert {name: values[name] for name in expected} == expected, path.name
        items = entailbench.prepare({"kind": "rules", "source": path, "sample": 24}).items()
        assert items and all(entailbench.score(item, item.reference_reply).score == 1 for item in items)
    assert (count, len(models)) == (58, 18)


def dmn(rows, columns=(("age", "integer"),), hit="UNIQUE", more="", namespace="20151101/dmn.xsd"):
    def entries(tag, texts):
        return "".join(f"<{tag}><text><![CDATA[{text}]]></text></{tag}>" for text in texts)

    inputs = "".join(
        f'<input><inputExpression typeRef="{t}"><text>{n}</text></inputExpression></input>' for n, t in columns
    )
    rules = "".join(f"<rule>{entries('inputEntry', row[:-1])}{entries('outputEntry', row[-1:])}</rule>" for row in rows)
    table = f'<decisionTable hitPolicy="{hit}">{inputs}<output name="out"/>{rules}</decisionTable>'
    decision = f'<decision name="Fee">{table}</decision>'
    return f'<definitions xmlns="http://www.omg.org/spec/DMN/{namespace}">{decision}{more}</definitions>'


def test_an_early_dmn_file_with_no_declared_inputs_feeds_a_formula():
    rows = [
        ("]0..18[", 'not("gold","vip, plus")', "-", "age * 1.5"),
        ("-", "", '< date("2026-03-01")', "7"),
        ("-", "-", "-", "-2"),
    ]
    more = (
        '<decision name="Total due"><literalExpression><text>max([out, 0]) + Fee</text></literalExpression></decision>'
    )
    policy = read(
        "a.dmn", dmn(rows, [("age", "integer"), ("user.tier", "string"), ("day", "feel:date")], "FIRST", more)
    )
    assert policy.values["user.tier"] == ["gold", "vip, plus", "other"]
    cases = [(3, "other", 1), (3, "gold", 1), (18, "other", 3)]
    found = [decided(policy, {"age": Decimal(a), "user.tier": b, "day": date(2026, c, 1)}) for a, b, c in cases]
    assert [value_text(one["Total due"]) for one in found] == ["9", "14", "-2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dmn([("? > 3", "1")]), r"decision Fee, rule 1 has `\? > 3`, but FEEL's `\?` is not supported"),
        (dmn([("> 3", "if age > 9 then 1 else 2")]), "FEEL's `if` is not supported"),
        (dmn([("> 3", "string length(age)")]), "FEEL's `string length` is not supported"),
        (dmn([("> 3", "1")], [("at", "time")]), "uses at, whose type, time, is not supported"),
        (dmn([("> 3", "1")], hit="PRIORITY"), "no output lists its values in order"),
        (dmn([("> 3", "1")], more='<decision name="Box"><context/></decision>'), "decision Box is a context"),
        ('<!DOCTYPE d [<!ENTITY a "3">]>' + dmn([("> 3", "1")]).replace("Fee", "&a;"), "never expanded"),
        (dmn([("> 3", "1")])[:-9], "not well-formed"),
    ],
)
def test_what_dmn_has_and_we_lack_is_refused_by_name_and_place(text, message):
    with pytest.raises(UserError, match=message):
        read("a.dmn", text)


def test_rows_that_overlap_under_a_unique_hit_policy_are_shown_and_not_asked(tmp_path, caplog):
    (path := tmp_path / "a.dmn").write_text(dmn([("< 10", "1"), ("[8..20]", "2"), ("> 20", "3")]))
    ages = {json.loads(item.case)["age"] for item in entailbench.prepare({"kind": "rules", "source": path}).items()}
    assert "Fee rule 1 and Fee rule 2 overlap, with different results, in a case with age = 8" in caplog.text
    assert {7, 10, 20, 21} <= ages and not ages & {8, 9}


def as_csv(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def as_workbook(rows, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell[1:]) if re.fullmatch(r"\$\d+", str(cell)) else cell or None for cell in row])
    edit(book.active)
    book.create_sheet("About")["A1"] = "Ask the travel desk."
    book.save(file := io.BytesIO())
    return file.getvalue()


def retyped(changes):
    return [[changes.get(cell, cell) for cell in row] for row in HOTELS]


def merge(sheet):
    for cells in ("A1:D1", "A3:A5", "A7:A9"):
        sheet.merge_cells(cells)


IN_WORDS = {"1-3": "1 to 3 nights", ">= 4": "4+", "< 7": "under 7", ">= 7": "7 nights or more", "-": "", "any": "All"}
IN_SIGNS = {"1-3": "1 \u2013 3", ">= 4": "\u22654", "< 7": "'<=6", ">= 7": ">6", "abroad, remote": "Abroad / Remote"}
UNMERGED = [["" if n in (3, 4, 7, 8) else row[0], *row[1:]] for n, row in enumerate(HOTELS)]
SAME = {
    "plain.csv": as_csv(HOTELS[1:]),
    "excel.csv": "\ufeff" + as_csv([*HOTELS, [""] * 4, [""] * 4]),
    "german.csv": "sep=;\n" + as_csv([[re.sub(r"\$(\d+)", r"\1,00 €", cell) for cell in row] for row in HOTELS], ";"),
    "unicode.tsv": as_csv(HOTELS, "\t").encode("utf-16"),
    "quoted.csv": as_csv([[f" {cell} " for cell in row] for row in HOTELS], quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "words.csv": as_csv(retyped(IN_WORDS | {"senior, director": "not junior"})),
    "signs.csv": as_csv(retyped(IN_SIGNS | {"senior, director": "Senior or Director"})),
    "notes.csv": as_csv(
        [
            *(["", "#" if n == 0 else n, *row, "See" if n else "Notes"] for n, row in enumerate(HOTELS[1:])),
            [],
            ["", "Ends."],
        ]
    ),
    "otherwise.csv": as_csv([*HOTELS[:-1], ["otherwise", "", "", "$260"]]),
    "plain.xlsx": as_workbook(HOTELS),
    "merged.xlsx": as_workbook(HOTELS, merge),
    "lines.xlsx": as_workbook(retyped({"abroad, remote": "abroad\nremote", "Nightly cap": "Nightly\ncap"})),
}
REFUSED = {
    "unmerged.csv": (as_csv(UNMERGED), "overlap, with different results.* if it stands for the cell above"),
    "dated.csv": (as_csv(retyped({"1-3": "03-Jan"})), "row 4, column Nights .* turned into a date"),
    "dated.xlsx": (as_workbook(retyped({"1-3": date(2026, 1, 3)})), "row 4, column Nights .* a date among figures"),
    "slashed.csv": (as_csv(retyped({"1-3": "1/3/2026"})), "either of two dates"),
    "serial.csv": (as_csv(retyped({"1-3": "46025"})), "overlap"),
    "unquoted.csv": ("\n".join(map(",".join, HOTELS)), "column with no name"),
    "error.csv": (as_csv(retyped({">= 4": "#NAME?"})), "no test of a figure"),
    "typo.csv": (as_csv(retyped({">= 4": "four or more"})), "row 5, column Nights has `four or more`"),
    "list.csv": (as_csv(retyped({"1-3": "1,3"})), "one figure or two"),
    "groups.csv": (as_csv(retyped({"$260": "1.260"}), ";"), "Set `decimal_mark`"),
    "formula.xlsx": (as_workbook(retyped({"$260": "=D3*2"})), "must be saved with its value"),
    "units.csv": (as_csv(retyped({"$260": "€260"})), "mixes \\$ and €"),
    "matrix.csv": ("Grade,home,abroad\njunior,90,140\nsenior,130,190\n", "set `result_columns: \\[home, abroad\\]`"),
    "reversed.csv": (as_csv(row[::-1] for row in HOTELS[1:]), "Grade, looks like a condition"),
    "stop.csv": (as_csv([*HOTELS[:-1], ["director.", *HOTELS[-1][1:]]]), "`director.`, and another row has `director`"),
    "wide.csv": (as_csv([*HOTELS[:-1], ["\uff44irector", *HOTELS[-1][1:]]]), "Spell them alike"),
    "long.csv": ("Zone,Fee\n" + "".join(f"{n},1\n" for n in range(5001)), "over 5,000 rows"),
}


def caps(policy):
    spelled = {value.casefold(): value for values in policy.values.values() for value in values}
    cases = ({"Grade": spelled.get(a, a), "Destination": spelled[b], "Nights": c} for a, b, c in CASES)
    return [decided(policy, case)["Nightly cap"] for case in cases]


@pytest.mark.parametrize("name", SAME)
def test_the_samples_table_means_the_same_however_it_is_saved(name):
    clean = caps(read("hotels.csv", as_csv(HOTELS)))
    assert clean[:12] == [90] * 6 + [140] * 2 + [120] * 4 and caps(read(name, SAME[name])) == clean


@pytest.mark.parametrize("name", REFUSED)
def test_a_table_that_could_be_misread_is_refused_with_the_cause(name):
    with pytest.raises(UserError, match=REFUSED[name][1]):
        read(name, REFUSED[name][0])


def test_a_title_above_the_table_changes_no_prompt(tmp_path):
    prompts = []
    for rows in (HOTELS, HOTELS[1:]):
        (tmp_path / "a.csv").write_text(as_csv(rows))
        items = entailbench.prepare({"kind": "rules", "source": tmp_path / "a.csv", "sample": 40}).items()
        prompts.append([item.prompt for item in items])
    assert prompts[0] == prompts[1]


def test_one_overlap_is_found_in_a_long_table():
    rows = [[f"z{zone}", f"{10 * n}-{10 * n + 9}", zone + n] for zone in range(100) for n in range(20)]
    rows[1234][1] = "139-149"
    with pytest.raises(UserError, match=r"Fee row 1235 and Fee row 1236 overlap.* Weight = 139"):
        read("a.csv", as_csv([["Zone", "Weight", "Fee"], *rows]))


def test_keys_settle_what_a_sheet_leaves_open():
    text = "Income;Member;Bags;Rate;Fee\n< 1.000;yes;-;2,5%;3 * Bags\n-;no;-;4%;0\n-;-;-;10%;1.250\n"
    policy = read("a.csv", text, result_columns=["rate", "Fee"], hit_policy="first")
    values = [decided(policy, {"Income": Decimal(n), "Member": True, "Bags": Decimal(2)}) for n in (999, 1000)]
    assert [(value_text(one["Rate"]), one["Fee"]) for one in values] == [("2.5", 6), ("10", 1250)]
    perks = read("a.csv", "Age,Perk\n>= 18,bar\n< 65,gym\n", hit_policy="collect")
    assert decided(perks, {"Age": Decimal(30)})["Perk"] == ("bar", "gym")


def test_a_table_is_shown_as_a_table_or_as_sentences():
    suite = {"kind": "rules", "source": ROOT / "resources/travel/hotels.csv", "sample": 4}
    table, abstract = (
        items[0].context
        for items in (entailbench.prepare(suite | {"settings": s}).items() for s in ("open_book", "abstract"))
    )
    assert "| junior | abroad or remote | at least 1 and at most 3 | 140 |" in table
    assert not re.search("junior|abroad|Night|Grade", abstract)
    sentences = entailbench.prepare(suite | {"tables_as": "sentences"}).items()[0].context
    assert "[Nightly cap (in $)] is 90 if [Grade] is junior and [Destination] is home." in sentences


@pytest.mark.parametrize("name", ["plain.xlsx", "german.csv", "a.dmn"])
def test_init_recognises_a_table_and_says_how_it_read_it(name, tmp_path, capsys):
    content = SAME.get(name) or dmn([("< 10", "1"), (">= 10", "2")])
    (tmp_path / name).write_bytes(content.encode("cp1252") if isinstance(content, str) else content)
    main(["init", str(tmp_path / "project"), "--source", str(tmp_path / name)])
    said = capsys.readouterr().out
    assert "kind: rules" in (tmp_path / "project/config/config.yaml").read_text()
    lines = (
        ["age: 0 to 15"] if name == "a.dmn" else ["Nights: a condition, number", "Grade: junior, senior and director"]
    )
    assert all(line in said for line in lines), said
