"""Every layout gives the tree of its clean table, and a doubtful file is refused with the cause."""

import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.hierarchies import asked, build, edges_of, read

from entailbench.core.errors import UserError

PATHS = [["Music"], ["Music", "Drums, Gongs"], ["Music", "Drums, Gongs", "Cajón"], ["Music", "Drums, Gongs", "Tabla"]]
PATHS += [["Music", "Flutes"], ["Music", "Flutes", "Piccolo"], ["Art"], ["Art", "Inks"]]
TREE = {(path[-1], path[-2]) for path in PATHS if path[1:]}
CODES = ["01", "01.1", "01.1.1", "01.1.2", "01.2", "01.2.1", "02", "02.1"]


def number(path):
    return str(40 + PATHS.index(path)) if path else ""


def slug(path):
    return path[-1].lower().replace(", ", "-").replace("ó", "o") + "-x" if path else ""


def padded(path):
    return [*path, "", ""][:3]


def stepped(path):
    return padded([""] * (len(path) - 1) + path[-1:])


def coded(codes):
    return [["Code", "Title"], *([code, path[-1]] for code, path in zip(codes, PATHS, strict=True))]


def nested(above, make):
    return [make(path, nested(path, make)) for path in PATHS if path[:-1] == above]


TABLES = {
    "ids": [["Ref No", "Parent", "Name"], *([number(p), number(p[:-1]), p[-1]] for p in PATHS)],
    "other headings": [["Node", "Parent Node", "Bezeichnung"], *([number(p), number(p[:-1]), p[-1]] for p in PATHS)],
    "slugs": [["name", "handle", "parent"], *([p[-1], slug(p), slug(p[:-1])] for p in PATHS)],
    "parent paths": [["name", "parent"], *([p[-1], " > ".join(p[:-1])] for p in PATHS)],
    "parent paths with slashes": [["name", "parent"], *([p[-1], "/".join(p[:-1])] for p in PATHS)],
    "no headings": [[p[-1], "".join(p[-2:-1])] for p in PATHS[1:] + PATHS[:1]],
    "path column": [["ID", "Full path", "Margin"], *([number(p), " > ".join(p), "0.5"] for p in PATHS)],
    "leaf paths": [["Topic"], *(["/" + "/".join(p)] for p in PATHS if p[2:] or p == PATHS[-1])],
    "tiers": [["Level 1", "Level 2", "Level 3"], *map(padded, PATHS)],
    "tiers in words": [["Department", "Category", "Subcategory"], *(padded(p) for p in PATHS if p[1:])],
    "tiers upwards": [["Subcategory", "Category", "Parent Category"], *(padded(p)[::-1] for p in PATHS)],
    "stepped tiers": [["Tier 1", "Tier 2", "Tier 3"], *map(stepped, PATHS)],
    "unheaded tiers": [[number(p), *padded(p)] for p in PATHS],
    "dotted codes": coded(CODES),
    "codes that a spreadsheet cut": coded(["1", "1.1", "01.1.1", "01.1.2", "1.2", "01.2.1", "2", "2.1"]),
    "digits and a range": coded(["31-33", "311", "3111", "3112", "322", "3221", "42", "421"]),
    "padded codes": coded(["100000", "101000", "101015", "101016", "101100", "101113", "110000", "111000"]),
    "lettered sections": coded(["A", "01", "011", "012", "02", "021", "B", "05"]),
    "levels": [["Level", "Name"], *([str(len(p)), p[-1]] for p in PATHS)],
    "stepped codes": [["Top", "Middle", "Low", "Title"]] + [[*stepped([*p[:-1], number(p)]), p[-1]] for p in PATHS],
}
TEXTS = {
    "paths.txt": "# version 3\n" + "".join(f"{number(p)} - {' > '.join(p)}\n" for p in PATHS),
    "bare.txt": "".join(f"{'>'.join(p)}\n" for p in PATHS),
    "tabs.txt": "".join("\t" * (len(p) - 1) + f"{p[-1]}\n" for p in PATHS),
    "bullets.txt": "".join("   " * (len(p) - 1) + f"* {p[-1]}\n\n" for p in PATHS),
    "drawn.txt": "".join("|   " * (len(p) - 2) + "+-- " * (len(p) > 1) + f"{p[-1]}\n" for p in PATHS),
    "numbered.txt": "".join(f"{code[1:]} {p[-1]}\n" for code, p in zip(CODES, PATHS, strict=True)),
    "list.md": "".join("  " * (len(p) - 1) + f"- [{p[-1]}](x.md)\n" for p in PATHS),
    "headings.md": "".join(f"{'#' * len(p) if not p[2:] else '1.'} **{p[-1]}**\n\n" for p in PATHS),
    "table.md": "| Child | Parent |\n|--|--|\n" + "".join(f"| {a} | {b} |\n" for a, b in TREE),
    "nested.json": json.dumps(
        {"version": 1, "tree": nested([], lambda p, own: {"id": number(p), "label": {"en": p[-1]}, "children": own})}
    ),
    "names.json": json.dumps(dict(nested([], lambda p, own: (p[-1], dict(own)))), ensure_ascii=False),
    "flat.json": json.dumps([{"id": int(number(p)), "name": p[-1], "parentId": number(p[:-1]) or None} for p in PATHS]),
    "by-id.json": json.dumps({number(p): {"title": p[-1], "parent": number(p[:-1])} for p in PATHS}),
    "child-ids.json": json.dumps(
        [{"id": number(p), "name": p[-1], "child_ids": [number(q) for q in PATHS if q[:-1] == p]} for p in PATHS]
    ),
    "paths.json": json.dumps([" > ".join(p) for p in PATHS]),
    "tree.yaml": "Music:\n  - Drums, Gongs: [Cajón, Tabla]\n  - Flutes:\n    - Piccolo\nArt:\n  Inks:\n",
    "terms.obo": "format-version: 1.4\n"
    + "".join(
        f"[Term]\nid: X:{number(p)}\nname: {p[-1]}\n" + (f"is_a: X:{number(p[:-1])} ! {p[-2]}\n" if p[1:] else "")
        for p in PATHS
    ),
}


def as_csv(rows, separator=","):
    return "".join(separator.join(f'"{c}"' if separator in c else c for c in row) + "\r\n" for row in rows)


def as_workbook(rows, merged=()):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(cell) if cell.isdecimal() and cell[0] != "0" else cell or None for cell in row])
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("layout", TABLES)
def test_each_table_gives_the_tree_however_it_was_saved(layout):
    rows = TABLES[layout]
    titled = [["Our tree", *[""] * (len(rows[0]) - 1)], [""] * len(rows[0]), *rows, [""] * len(rows[0])]
    for name, content in {
        "a.csv": as_csv(rows).encode("utf-8-sig"),
        "b.csv": as_csv(titled, ";").encode("cp1252"),
        "c.txt": as_csv(rows, "\t").encode("utf-16"),
        "d.xlsx": as_workbook(titled),
    }.items():
        assert edges_of(read(content, name, encoding="cp1252" if name == "b.csv" else None)) == TREE, name


@pytest.mark.parametrize("name", TEXTS)
def test_each_text_gives_the_tree_however_it_was_saved(name):
    for content in (TEXTS[name], TEXTS[name].replace("\n", "\r\n").encode("utf-8-sig"), TEXTS[name].encode("utf-16")):
        assert edges_of(read(content, name)) == TREE


def test_tiers_in_merged_cells():
    rows = [["Tier 1", "Tier 2", "Tier 3"], ["Music", "Drums, Gongs", "Cajón"], ["", "", "Tabla"]]
    rows += [["", "Flutes", "Piccolo"], ["Art", "Inks", ""]]
    assert edges_of(read(as_workbook(rows, ["A2:A4", "B2:B3"]), "a.xlsx")) == edges_of(read(as_csv(rows))) == TREE


@settings(max_examples=60)
@given(st.lists(st.integers(0, 30), min_size=3, max_size=25), st.sampled_from(["Part", "class", "Parents", "a, b"]))
def test_random_trees_are_the_same_in_every_layout(choices, word):
    paths, codes = [["Top"]], ["1"]
    for n, choice in enumerate(choices):
        above = choice % len(paths)
        paths.append([*paths[above], word if n == 1 else f"{word} {chr(97 + n)}x"])
        codes.append(f"{codes[above]}.{sum(path[:-1] == paths[above] for path in paths)}")
    depth, tree = max(map(len, paths)), {(path[-1], path[-2]) for path in paths[1:]}
    for name, text in {
        "paths.txt": "\n".join(map(" > ".join, paths)),
        "outline.txt": "\n".join("  " * len(path) + path[-1] for path in sorted(paths)),
        "codes.csv": as_csv([["Code", "Name"], *zip(codes, (path[-1] for path in paths), strict=True)]),
        "tiers.csv": as_csv([[f"L{n}" for n in range(depth)], *((path + [""] * depth)[:depth] for path in paths)]),
    }.items():
        assert edges_of(read(text, name)) == tree, name


def test_a_tenth_section_is_not_under_the_first_unless_the_codes_grow_by_digits():
    counted = "Code,Name\n1,top\n" + "".join(f"1.{n},part {n}\n" for n in range(1, 13))
    assert {parent for _, parent in edges_of(read(counted))} == {"top"}
    grown = "Code,Name\n01,farming\n01.1,crops\n01.11,cereals\n01.12,rice\n01.2,fruit\n01.21,grapes\n"
    assert {("rice", "crops"), ("grapes", "fruit"), ("fruit", "farming")} < edges_of(read(grown))
    assert ("rice", "farming") in edges_of(read(grown, separator="."))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,parent\nTop,\nSaws,17\nAxes,17\n", "seems to hold ids, such as 17, but no column"),
        ("a.csv", "a,b,name,parent\n1,2,Top,\n2,1,Arms,\n3,4,Axes,1\n", "could be values of `a` or of `b`"),
        ("a.csv", "id,name\n" + "".join(f"{n},name {n}\n" for n in range(1, 25)), "no header row"),
        ("a.csv", "Land,Stadt\nPeru,Lima\nPeru,Cusco\n", r"set `columns: \{tiers: \[Land, Stadt\]\}`"),
        ("a.csv", "Level,Name\n1,Art\n1,Music\n2,Inks\n2,Flutes\n", "do not seem to follow their parents"),
        ("a.csv", "Code,Name\n1,Art\n1.1,Inks\n1.1,Pens\n1.2,Oils\n", "row 4 has the code 1.1, as Inks has"),
        ("a.csv", "name,parent\nX,A\nX,B\nY,X > Z\n", "row 4 has a parent that could be under A > X or B > X"),
        ("a.csv", "child,parent\nthé,café\n".encode() + b"th\xe9 vert,x\n", "line 3 has a character that is not UTF-8"),
        ("a.txt", "Art\n\tInks\n    Pens\n", "line 3 is indented with tabs, and a line near it with spaces"),
        ("a.json", '{"Inks": "Art", "Pens": "Art"}', "does not say which is the parent"),
        ("a.json", '{"Art": ["Inks"], "Art": ["Pens"]}', "gives Art twice"),
        ("a.json", '{"name": "Art", "kids": [{"name": "Inks"}]}', "set `columns: {children: kids}`"),
        ("a.yaml", "a: &a [*a]", "levels deep"),
        ("a.obo", "format-version: 1.2\n\n[Term]\nname: x\n", "a stanza lacks its id"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_doubtful_file_is_refused_with_the_cause(name, content, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


def test_config_keys_override_the_layout():
    assert edges_of(read("Land,Stadt\nPeru,Lima\n", columns={"tiers": ["Land", "Stadt"]})) == {("Lima", "Peru")}
    assert edges_of(read("name,parent\nSaws,2019\n", layout="parents")) == {("Saws", "2019")}
    assert edges_of(read("Art~Inks\n", "a.txt", separator="~")) == {("Inks", "Art")}
    both = "name,parent,trail\nInks,Art,Shop > Inks\n"
    assert edges_of(read(both, columns={"path": "trail"})) == {("Inks", "Shop")}
    text = '{"name": "Art", "kids": [{"name": "Inks"}]}'
    assert edges_of(read(text, "a.json", columns={"children": "kids"})) == {("Inks", "Art")}


def test_a_slug_needs_no_column_of_its_own():
    assert ("Inks", "Art & Craft") in edges_of(read("name,parent\nArt & Craft,Shop\nInks,art-and-craft\n"))


def test_a_line_with_no_name_does_not_give_its_children_to_the_line_before():
    assert edges_of(read("Art\n\tInks\n\t*\n\t\tPens\n", "a.txt")) == {("Inks", "Art"), ("Pens", "Art")}


def test_a_semicolon_splits_a_parent_only_if_a_part_is_known():
    text = "child,parent\nTrade,Cars; repair\nCars,Cars; repair\nVans,Cars; Trade\n"
    assert edges_of(read(text)) == {
        ("Trade", "Cars; repair"),
        ("Cars", "Cars; repair"),
        ("Vans", "Cars"),
        ("Vans", "Trade"),
    }


@pytest.mark.parametrize("negatives", ["random", "near"])
def test_namesakes_are_told_apart_and_never_denied_each_others_places(negatives):
    text = "Shop > Pianos > Parts > Pedals\nShop > Looms > Parts > Shuttles\nShop > Looms > Looms > Frames\n"
    items, counts = build(read(text, "a.txt"), negatives=negatives)
    assert {("Pedals", "Parts (Pianos)"), ("Shuttles", "Parts (Looms)"), ("Frames", "Looms")} < asked(
        items, "true", "edge"
    )
    assert ("Pedals", "Looms") not in asked(items, "true")
    assert asked(items, "false").isdisjoint({("Parts (Pianos)", "Looms"), ("Pedals", "Parts (Looms)")})
    assert counts["concepts that have their parent's name, and are merged with it"] == 1


def test_a_bare_name_under_two_parents_is_pointed_out_and_nothing_is_deduced_through_it():
    text = "child,parent\nPianos,Shop\nLooms,Shop\nParts,Pianos\nParts,Looms\nPedals,Parts\nHarps,Shop\n"
    items, counts = build(read(text), negatives="near")
    assert [step for step in counts if "give the table ids" in step] and ("Pedals", "Looms") not in asked(items, "true")
    assert not read(text.replace("Pianos\nParts,Looms", "Pianos; Looms")).warnings


def test_retired_rows_are_not_asked_about():
    items, counts = build(read("child,parent,status\nInks,Art,live\nQuills,Art,Retired\n"))
    assert asked(items, "true") == {("Inks", "Art")} and counts["deprecated concepts, not asked about"] == 1


@pytest.mark.parametrize(
    ("name", "text", "pairs"),
    [
        ("a.yaml", "Drinks: [Hot]\nHot: [Tea]", "Hot<Drinks Tea<Hot"),
        (
            "a.yaml",
            "Drinks: {description: To drink, children: {Tea: {synonyms: [Cha]}}}\nFood: [Rye]",
            "Tea<Drinks Rye<Food",
        ),
        (
            "a.csv",
            "Subcategory,Category\nTea,Drinks\nCola,\nRye,Food\nBun,",
            "Tea<Drinks Cola<Drinks Rye<Food Bun<Food",
        ),
        ("a.csv", "Category,Subcategory 1,Subcategory 2\nDrinks,Hot,Tea", "Hot<Drinks Tea<Hot"),
        ("a.csv", "Name,Parent,Grandparent\nTea,Hot,Drinks", "Hot<Drinks Tea<Hot"),
        (
            "a.csv",
            "Code,Title\nI,Drinks\nI.1,Tea\nII,Food\nII.1,Rye\nIV,Toys\nIV.1,Kite",
            "Tea<Drinks Rye<Food Kite<Toys",
        ),
        (
            "a.csv",
            "Code,Title\n500,Science\n510,Maths\n512,Algebra\n512.5,Linear\n600,Craft\n610,Cure",
            "Maths<Science Algebra<Maths Linear<Algebra Cure<Craft",
        ),
        ("a.csv", "child,parent,relation\nTea,Drink,is_a\nCup,Tea,related", "Tea<Drink"),
        ("a.csv", 'child,parents\nHot,Drink\nCold,Drink\nTea,"Hot, Cold"', "Hot<Drink Cold<Drink Tea<Hot Tea<Cold"),
        ("a.csv", "id,name,parent_id\n1,Drinks,\\N\n2,Tea,1\n3,Food,#\n4,Rye,3", "Tea<Drinks Rye<Food"),
        ("a.csv", "Term,BT,RT\nTea,Drinks,Cup\nCup,Crockery,Tea", "Tea<Drinks Cup<Crockery"),
        ("a.txt", "Drinks > Hot, Gifts > Box\nGifts > Card", "Hot<Drinks Box<Gifts Card<Gifts"),
        ("a.txt", "Drinks\n- Hot\n-- Tea", "Hot<Drinks Tea<Hot"),
        ("a.txt", "Bottles\n  3.5 litre\n  Small", "3.5_litre<Bottles Small<Bottles"),
        ("a.md", "- Drinks\n  - Tea and\n    coffee", "Tea_and_coffee<Drinks"),
        ("a.obo", "[Term]\nid: X:1\nname: Hot\nalt_id: X:9\n[Term]\nid: X:2\nname: Tea\nis_a: X:9", "Tea<Hot"),
    ],
)
def test_look_alikes_of_other_layouts_are_not_misread(name, text, pairs):
    source = read(text, name)
    found = {f"{source.labels[child]}<{source.labels[parent]}".replace(" ", "_") for child, parent, _ in source.edges}
    assert found == set(pairs.split())


def test_zeros_before_codes_are_kept_from_a_workbook_and_missed_in_a_csv():
    rows = [(1, "00", "Crops"), (11, "000", "Cereals"), (10, "00", "Food"), (101, "000", "Meat")]
    with pytest.raises(UserError, match="lost a zero"):
        read("Code,Title\n" + "\n".join(f"{code},{title}" for code, _, title in rows))
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Code", "Title"])
    for code, shown, title in rows:
        sheet.append([code, title])
        sheet.cell(sheet.max_row, 1).number_format = shown
    book.save(content := io.BytesIO())
    assert {edge[:2] for edge in read(content.getvalue(), "a.xlsx").edges} == {("011", "01"), ("101", "10")}


def test_part_of_takes_an_ontologys_part_links():
    text = "[Term]\nid: X:1\nname: finger\nis_a: X:3\nrelationship: part_of X:2\n[Term]\nid: X:2\nname: hand\n"
    source = read(text + "[Term]\nid: X:3\nname: digit", "a.obo", relation="part_of")
    assert [(source.labels[a], source.labels[b]) for a, b, _ in source.edges] == [("finger", "hand")]


def test_concepts_that_are_named_like_tiers_are_not_taken_for_a_header():
    def edges(word):
        rows = "".join(f"{word} {number + 1},{word} {number}\n" for number in range(4))
        found = read(f"child,parent\n{rows}".encode()).to_table().to_pylist()
        return str(found).replace(word, "X")

    assert edges("level") == edges("floor")
