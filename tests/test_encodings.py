import pytest
from support.commands import entailbench as command
from support.in_process import InProcess

import entailbench
from entailbench.core.errors import UserError


def table(*names):
    rows = [f"{name}{n}{m},{name}{n}" for name in names for n in "abc" for m in "xyz"]
    return "\n".join(["child,parent", *rows, *(f"{name}{n},top" for name in names for n in "abc")])


@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "дом"), ("shift_jis", "家具"), ("utf-16-le", "é")])
def test_the_encoding_key_gives_the_items_of_utf_8(tmp_path, encoding, name):
    suite = {"kind": "hierarchy", "source": str(path := tmp_path / "a.csv")}
    path.write_bytes(table(name).encode())
    expected = [item.question for item in entailbench.prepare(suite, "s").items()]
    path.write_bytes(table(name).encode(encoding))
    assert [item.question for item in entailbench.prepare(suite | {"encoding": encoding}, "s").items()] == expected
    assert any(name in question for question in expected)
    project = InProcess(tmp_path, suites={"s": suite | {"encoding": encoding}}).run("items")
    assert project.table("suites/s/sources").content[0].decode("utf-8-sig") == table(name)


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (table("café").encode() + b"\ncr\xe8me,top", {}, "line 14 has a character that is not UTF-8"),
        (table("caf").encode("utf-8-sig") + b"\ncr\xe8me,top", {}, "line 14"),
        (b"", {"encoding": "klingon"}, "not a known encoding"),
    ],
)
def test_a_bad_byte_or_encoding_is_named(tmp_path, content, keys, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        entailbench.prepare({"kind": "hierarchy", "source": str(tmp_path / "a.csv")} | keys).items()


@pytest.mark.parametrize(
    ("encoding", "name"), [("windows-1251", "Инструменты"), ("windows-1252", "crème brûlée"), ("utf-16-le", "дом")]
)
def test_another_encoding_is_never_guessed_by_a_run_and_is_written_down_by_init(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(table(name).encode(encoding))
    with pytest.raises(UserError, match=f"`encoding: {encoding}`"):
        entailbench.prepare({"kind": "hierarchy", "source": tmp_path / "a.csv"})
    output = command("init", "p", "--source", "a.csv", cwd=tmp_path)
    assert f"{name}ax" in output and f"encoding: {encoding}" in (tmp_path / "p/config/config.yaml").read_text()
