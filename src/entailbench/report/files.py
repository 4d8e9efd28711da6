"""Writes tables as CSV and LaTeX, and figures as SVG."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from entailbench.metrics.presentation import Cell, Entry, Number, Table
from entailbench.report.figures import Figure
from entailbench.results.spreadsheets import write_csv

LONG_TEXT = 40
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # After a line break, these would start its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "∩": r"$\cap$", "∪": r"$\cup$"}
    | {"†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}", "\u2013": "--"}
)


def _tex(text: object) -> str:
    plain = "".join(character if character.isprintable() else " " for character in str(text))
    return re.sub("-(?=-)", "-\0", plain).translate(_LATEX).replace("\0", "{}")


def _tex_entry(entry: Entry) -> str:
    if isinstance(entry, Cell):
        below = _tex(f"{entry.interval}, n={entry.n}".removeprefix(", "))
        figure = _tex(entry) + rf"\textsuperscript{{{_tex(entry.marks)}}}" * bool(entry.marks)
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{figure}\\{{\scriptsize {below}}}\end{{tabular}}"
    return "--" if entry is None else _tex(entry)


def as_latex(table: Table, where: str) -> str:
    def alignment(column: int) -> str:
        longest = max(len(str(line.entries[column])) for line in table.lines)
        return "r" if table.is_figures(column) else "p{9cm}" if longest > LONG_TEXT else "l"

    caption = " ".join([f"{where}: {table.title}.", table.note, *(f"{line}." for line in table.legend)])
    return "\n".join(
        [
            "% Needs the packages booktabs and graphicx. Under each figure are its 95% interval and its n.",
            r"\begin{table}",
            rf"\centering\small\caption{{{_tex(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(map(alignment, range(len(table.columns))))}}}",
            r"\toprule",
            " & ".join(map(_tex, table.columns)) + r" \\",
            r"\midrule",
            *(" & ".join(map(_tex_entry, line.entries)) + r" \\" for line in table.lines),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )


def as_rows(table: Table) -> Iterator[list[object]]:
    """A metric takes five columns, unrounded, with shares from 0 to 1."""
    is_metric = [table.holds(column, Cell) for column in range(len(table.columns))]
    ends = ("", " low", " high", " n", " flags")
    yield [
        name + end for name, is_wide in zip(table.columns, is_metric, strict=True) for end in ends[: 1 + 4 * is_wide]
    ]
    for line in table.lines:
        row: list[object] = []
        for entry, is_wide in zip(line.entries, is_metric, strict=True):
            if isinstance(entry, Cell):
                row += [
                    entry.value,
                    *([entry.low, entry.high] if entry.interval else ["", ""]),
                    entry.n,
                    " ".join(entry.flags),
                ]
            else:
                value = entry.value if isinstance(entry, Number) else entry
                row += [value if isinstance(value, int | float | None) else str(value), *[""] * (4 * is_wide)]
        yield row


def _path(folder: Path, title: str, suffix: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    stem, number = re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")[:150], 1
    while (path := folder / f"{stem}{f'-{number}' * (number > 1)}{suffix}").exists():
        number += 1
    return path


def write_tables(folder: Path, tables: Sequence[Table]) -> None:
    for table in filter(None, tables):
        write_csv(path := _path(folder, table.title, ".csv"), as_rows(table))
        path.with_suffix(".tex").write_text(as_latex(table, folder.name), encoding="utf-8")


def write_figures(folder: Path, figures: Sequence[Figure]) -> None:
    for figure in figures:
        _path(folder, figure.title, ".svg").write_text(figure.svg, encoding="utf-8")
