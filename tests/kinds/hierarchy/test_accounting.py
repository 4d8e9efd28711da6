"""A layout is taken only if it accounts for the file, and a name that may mean two concepts proves nothing."""

import json

import pytest
from support.hierarchies import asked, build, edges_of, read

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.read import read_files
from entailbench.sources.files import SourceFile


def pairs(text, name="a.csv", **keys):
    source = read(text, name, **keys)
    return {f"{source.labels[child]}<{source.labels[parent]}" for child, parent, _ in source.edges}, source


def obo_graph(*edges):
    names = sorted({name for edge in edges for name in edge[::2]})
    nodes = [{"id": f"http://e.org/{name}", "lbl": name, "type": "CLASS"} for name in names]
    links = [{"sub": f"http://e.org/{a}", "pred": link, "obj": f"http://e.org/{b}"} for a, link, b in edges]
    return json.dumps({"graphs": [{"nodes": nodes, "edges": links}]})


@pytest.mark.parametrize(
    ("name", "text", "expected", "listed"),
    [
        (
            "a.csv",
            "code,name\n200000,Fish\n201000,Cod\n250000,Fruit\n251000,Figs\n251100,Dried\n290000,Nuts\n291000,Pecans",
            "Cod<Fish Figs<Fruit Dried<Figs Pecans<Nuts",
            "",
        ),
        (
            "a.csv",
            "title,trail\nArt,\nInks,Art\nSepia,Art/Inks\nIndigo,Art/Inks",
            "Inks<Art Sepia<Inks Indigo<Inks",
            "",
        ),
        ("a.csv", "name,path\nArt,art\nInk & Dye,art/ink-and-dye\nOils,art/oils", "Ink_&_Dye<Art Oils<Art", ""),
        (
            "a.csv",
            "child,link,parent\nTea,is a,Drink\nDrink,narrower,Cola\nLeaf,part of,Tea\nCup,is not a,Drink",
            "Tea<Drink Cola<Drink",
            "row 5 (is not a)",
        ),
        ("a.csv", "parent,relation,child\nDrink,narrower,Tea\nCola,broader,Drink", "Tea<Drink Cola<Drink", ""),
        ("a.csv", "child,parent,relation\nLeaf,Tree,part of", "Leaf<Tree", ""),
        (
            "a.csv",
            "Class,Group,Sold\nArt,Inks,4\nArt,Oils,1\nArt Total,,5\nToys,Kites,2\n,Subtotal,2\nGrand Total,,7",
            "Inks<Art Oils<Art Kites<Toys",
            "row 6",
        ),
        (
            "a.csv",
            "Class,Group,Sold\nKnees,Half,4\nKnees,Total replacement,1",
            "Half<Knees Total_replacement<Knees",
            "",
        ),
        ("a.csv", "id,name,parent\nex:1,Art,core:9\nex:2,Inks,ex:1\nex:3,Toys,", "Inks<Art", "core:9"),
        ("a.csv", "id,name,parent\n4,Art,77\n5,Inks,4\n6,Sepia,5", "Inks<Art Sepia<Inks", "77"),
        ("a.csv", "child,parent\nArt,(none)\nToys,<root>\nInks,Art\nKites,Toys", "Inks<Art Kites<Toys", ""),
        (
            "a.csv",
            "Tier 1 id,Tier 1 term,Tier 2 id,Tier 2 term,Note\nx1,Art,,,\nx1,Art,x2,Inks,Wet\nx1,Art,x3,Oils,",
            "Inks<Art Oils<Art",
            "",
        ),
        (
            "a.csv",
            "Segment,Segment Title,Family,Family Title\n10,Art,1010,Inks\n10,Art,1011,Oils\n11,Toys,1110,Kites",
            "Inks<Art Oils<Art Kites<Toys",
            "",
        ),
        ("a.csv", "Category,Category Description,Subcategory\nArt,To paint with,Inks", "Inks<Art", ""),
        ("a.csv", "Item,Category,Subcategory\nSepia,Art,Inks\nIndigo,Art,Inks", "Inks<Art Sepia<Inks Indigo<Inks", ""),
        (
            "a.csv",
            "1;Art;;\n12;Art;Inks;\n2;Toys;;\n13;Toys;Kites;\n21;Toys;Kites;Box\n121;Toys;Tops;",
            "Inks<Art Kites<Toys Box<Kites Tops<Toys",
            "",
        ),
        ("a.csv", "'01';'Men's'\r\n'01.1';'Hats; caps'\r\n'01.2';'Ties'\r\n", "Hats;_caps<Men's Ties<Men's", ""),
        (
            "a.txt",
            "Art;A01\n  Inks;A01.1\nOils;A01.2\nToys;B01\nTops;B01.1\nKites;B01.2\nBox;B01.2.1\nDice;B01.3",
            "Inks<Art Oils<Art Tops<Toys Kites<Toys Box<Kites Dice<Toys",
            "",
        ),
        ("a.json", obo_graph(("Tea", "is_a", "Drink"), ("Leaf", "http://e.org/partOf", "Tea")), "Tea<Drink", ""),
    ],
    ids=lambda value: value[:20],
)
def test_every_row_is_read_or_listed(name, text, expected, listed):
    found, source = pairs(text, name)
    assert {pair.replace(" ", "_") for pair in found} == set(expected.split())
    assert not listed or any(listed in case for _, case in source.warnings)


AMBIGUOUS_CODES = "code,name\n10000,Art\n10100,Inks\n11000,Oils\n11100,Umber\n12000,Pens"


@pytest.mark.parametrize(
    ("name", "text", "message", "keys", "expected"),
    [
        ("a.csv", "name,cost\nCup,3\nJug,35\nPot,4\nUrn,4.5", "not seem to be a taxonomy", {}, ""),
        ("a.csv", AMBIGUOUS_CODES, "code_lengths", {"code_lengths": [2, 3]}, "Inks<Art Umber<Oils"),
        (
            "a.csv",
            AMBIGUOUS_CODES,
            "11000 may be under 10000",
            {"code_lengths": [1, 3]},
            "Inks<Art Oils<Art Umber<Art Pens<Art",
        ),
        (
            "a.csv",
            "child,relation,parent\nTea,broader,Drink\nCup,holds,Tea",
            "row 3 has `holds`",
            {"columns": {"ignore": "relation"}},
            "Tea<Drink Cup<Tea",
        ),
        ("a.csv", "child,relation,parent\nDrink,narrower,Tea", "exchange those two headings", {}, ""),
        (
            "a.csv",
            "name,parent,also in\nHot,Drink,\nCold,Drink,\nTea,Hot,Cold\nCocoa,Hot,Cold",
            "`also in` seems to hold further links, such as from Tea to Cold",
            {"columns": {"parent": ["parent", "also in"]}},
            "Hot<Drink Cold<Drink Tea<Hot Tea<Cold Cocoa<Hot Cocoa<Cold",
        ),
        ("a.csv", "Term,BT,NT\nTea,Drink,Oolong\nCola,Drink,", "`NT` seems to hold further concepts", {}, ""),
        (
            "a.csv",
            "Category,Subcategory,Shade\nArt,Inks,Sepia\nArt,Inks,Indigo",
            "`Shade` seems to hold further concepts",
            {"columns": {"ignore": "Shade"}},
            "Inks<Art",
        ),
        (
            "a.csv",
            "Floor,Category,Subcategory\nUp,Art,Inks\nUp,Toys,Tops\nDown,Food,Rye",
            "`Floor` may be a tier",
            {},
            "",
        ),
        ("a.csv", "name,shelf\nSepia,Art > Inks\nUmber,Art > Oils", "`name` seems to hold further concepts", {}, ""),
        ("a.txt", "Art\n    Inks\n     Oils\n    Pens", r"line 3 \(Oils\) is not indented", {}, ""),
        ("a.txt", "Art\n\tInks\n\t Oils", r"line 3 \(Oils\)", {}, ""),
        ("a.txt", "Art\n    Inks\n        Sepia\n      Oils", r"line 4 \(Oils\)", {}, ""),
        (
            "a.json",
            '{"links": [{"a": "x", "b": "y"}, {"a": "y", "b": "z"}], "x": []}',
            "records with keys such",
            {},
            "",
        ),
        ("a.json", '{"Cup": {"cost": 3}, "Jug": {"cost": 4}}', "`cost` with one value in 2 places", {}, ""),
        (
            "a.md",
            "# Refunds\n- A refund must be asked for in time\n# Bags\n- Each guest can bring one bag",
            "mostly sentences",
            {},
            "",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_no_layout_accounts_for_is_refused_with_what_to_set(name, text, message, keys, expected):
    with pytest.raises(UserError, match=message):
        read(text, name)
    assert not keys or pairs(text, name, **keys)[0] == set(expected.split())


@pytest.mark.parametrize(
    ("name", "text", "relation"),
    [
        ("a.csv", "child,parent\nTea,Drink", "filed_under"),
        ("a.csv", "name,superclass\nTea,Drink", "kind_of"),
        ("a.csv", "child,parent,relation\nTea,Drink,is_a", "kind_of"),
        ("a.csv", "child,parent,relation\nTea,Drink,is_a\nCola,Drink,broader", "filed_under"),
        ("a.csv", "child,parent,relation\nLeaf,Tree,part of", "part_of"),
        ("a.json", obo_graph(("Tea", "is_a", "Drink")), "kind_of"),
    ],
)
def test_a_link_is_a_kind_only_where_the_source_says_so(name, text, relation):
    assert set(build(read(text, name))[0].predicate_label) == {relation.replace("_", " ")}


@pytest.mark.parametrize("negatives", ["near", "random"])
@pytest.mark.parametrize("own_values", [None, "add", "replace"])
def test_nothing_is_deduced_through_a_bare_name_with_two_parents(negatives, own_values):
    rows = "Harps,Shop,music\nLooms,Shop,cloth\nParts,Harps,\nParts,Looms,\nPegs,Parts,\nReeds,Parts,\nYarn,Looms,"
    source = read(f"child,parent,use\n{rows}", property="use")
    items, _ = build(source, negatives=negatives, own_values=own_values, property="use")
    about = {pair for gold in ("true", "false") for pair in asked(items, gold) if pair[0] in ("Pegs", "Reeds")}
    assert {target for _, target in about} <= {"Parts", "Pegs", "Reeds", "Yarn"} and ("Pegs", "Parts") in about
    assert ("Yarn", "Shop") in asked(items, "true")


def test_a_name_is_ambiguous_across_files_too():
    files = [SourceFile("a.txt", b"Harps > Parts > Pegs"), SourceFile("b.txt", b"Looms > Parts > Reeds")]
    source = read_files(files, Settings.model_construct())
    assert ("Pegs", "Parts") in edges_of(source) and ("Pegs", "Looms") not in asked(build(source)[0], "true")


@pytest.mark.parametrize("negatives", ["near", "random"])
@pytest.mark.parametrize("name", ["Parts", "Parts ({})"])
def test_no_question_holds_its_own_answer(negatives, name):
    tops = ("Harps", "Looms", "Kilns")
    text = "".join(
        f"Shop > {top} > {name.format(top)} > Bit{n}\nShop > {top} > Case{n}\n" for n, top in enumerate(tops)
    )
    items, _ = build(read(text, "a.txt"), negatives=negatives)
    assert {("Parts", "Harps"), ("Bit0", "Parts (Harps)")} <= asked(items, "true")
    assert not any(a in b or b in a for a, b in asked(items, "true") | asked(items, "false"))
    assert not any(question.count(top) > 1 for question in items.question for top in tops)
    assert not items[items.family == "negative"].question.duplicated().any()


def test_a_flat_taxonomy_has_as_many_noes_as_yeses():
    items, _ = build(read("child,parent\n" + "".join(f"{name},Toys\n" for name in ("Kite", "Top", "Yo-yo", "Ball"))))
    assert len(asked(items, "true")) == len(asked(items, "false")) == 4


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.tsv",
            "53-XX\tGeometry\n53-01\tTextbooks\n53Cxx\tGlobal\n53C20\tManifolds\n53C21\tMethods",
            "Textbooks<Geometry Global<Geometry Manifolds<Global Methods<Global",
        ),
        (
            "a.json",
            json.dumps(
                {"children": [{"name": "Sun", "children": [{"name": "Spot"}]}], "deprecated": [{"name": "Old"}]}
            ),
            "Spot<Sun",
        ),
        (
            "a.json",
            json.dumps({"children": [{"name": "Sun", "children": [{"name": "Spot"}]}], "editors": ["Nobody"]}),
            "Spot<Sun",
        ),
        (
            "a.csv",
            "code; path\neat; [eat]\nbar; [eat,bar]\npub; [eat,bar,pub]\ncafe; [eat,cafe]",
            "bar<eat pub<bar cafe<eat",
        ),
        (
            "a.csv",
            "code,title\nA00-B99,Germs\nA00-A09,Gut\nA00,Cholera\nA00.1,Tor\nA01,Typhoid\nB01,Pox\nC00-D48,Growths\nC50,Breast",
            "Gut<Germs Cholera<Gut Tor<Cholera Typhoid<Gut Pox<Germs Breast<Growths",
        ),
        (
            "a.csv",
            "code,name\n100-199,Assets\n100,Cash\n120,Stock\n200-299,Debts\n210,Loans",
            "Cash<Assets Stock<Assets Loans<Debts",
        ),
        ("a.yaml", "Wear: {Men: [Ties], Children: [Bibs]}", "Men<Wear Children<Wear Ties<Men Bibs<Children"),
        ("a.csv", 'sku,path\n1,"All/Men/Ties,All/Sale"\n2,All/Men/Hats', "Men<All Ties<Men Hats<Men Sale<All"),
        ("a.csv", "sku,path\n1,Wear>Ties|Sale>May\n2,Wear>Hats", "Ties<Wear Hats<Wear May<Sale"),
        ("a.txt", "PC/Cards\nPC/Cards/I/O\nPC/Mice", "Cards<PC I/O<Cards Mice<PC"),
        ("a.txt", "Fruit:\n- Pears\n  - Bosc\n\nRoots:\n- Beets", "Pears<Fruit Bosc<Pears Beets<Roots"),
        ("a.md", "**Fruit**\n\n- Pears\n\n**Roots**\n\n- Beets", "Pears<Fruit Beets<Roots"),
        (
            "a.csv",
            "Category,Subcategory\nTools,Saws\n\u3003,Drills\n\u3003,Awls\nBeds,Cots",
            "Saws<Tools Drills<Tools Awls<Tools Cots<Beds",
        ),
        (
            "a.csv",
            "name,parent,obsolete,successor\nsaw,tool,false,\nawl,tool,false,\nadze,,true,saw\ngimlet,,true,awl",
            "saw<tool awl<tool",
        ),
    ],
)
def test_a_notation_is_not_taken_for_concepts_or_links(name, text, expected):
    assert pairs(text, name)[0] == set(expected.split())


def test_a_last_zero_that_may_be_a_digit_is_not_taken_for_padding():
    ends = ["00", "05", "15", "20", "22", "25", "30", "35", "45"]
    text = "code,name\n53000,Geometry\n" + "".join(
        f"53{area}{end},{area} topic {end}\n" for area in "BC" for end in ends
    )
    with pytest.raises(UserError, match="code_lengths"):
        pairs(text)
    assert "C topic 22<C topic 00" in pairs(text, code_lengths=[2, 3, 5])[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Code,Name\n1000,Cash\n1010,Till\n6000,Rent\n6010,Fees\n6020,Post", "1010 may be under 1000"),
        ("a.csv", "Code,Name,Type\n400,Rent,Cost\n420,Fun,Cost\n425,Post,Cost\n200,Sales,Gain", "parent: Type"),
        ("a.yaml", "wear: {men: [ties], children: [bibs]}", "or be a concept beside `men`"),
        ("a.md", "1. Travel\n2. Office\n  - Paper", "line 3 is indented, but too little"),
        ("a.txt", "Birds\n  BT Animals\n  NT Owls", "thesaurus"),
    ],
)
def test_a_file_that_reads_in_two_ways_is_refused_with_the_cause(name, text, message):
    with pytest.raises(UserError, match=message):
        pairs(text, name)
