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


def _escape_latex(text: object) -> str:
    plain = "".join(character if character.isprintable() else " " for character in str(text))
    return re.sub("-(?=-)", "-\0", plain).translate(_LATEX).replace("\0", "{}")


def _latex_entry(entry: Entry) -> str:
    if isinstance(entry, Cell):
        below = _escape_latex(f"{entry.interval}, n={entry.n}".removeprefix(", "))
        figure = _escape_latex(entry)
        if entry.marks:
            figure += rf"\textsuperscript{{{_escape_latex(entry.marks)}}}"
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{figure}\\{{\scriptsize {below}}}\end{{tabular}}"
    return "--" if entry is None else _escape_latex(entry)


def as_latex(table: Table, suite_name: str) -> str:
    def alignment(column: int) -> str:
        longest = max(len(str(line.entries[column])) for line in table.lines)
        return "r" if table.is_numeric(column) else "p{9cm}" if longest > LONG_TEXT else "l"

    caption = " ".join([f"{suite_name}: {table.title}.", table.note, *(f"{line}." for line in table.legend)])
    return "\n".join(
        [
            "% Needs the packages booktabs and graphicx. Under each figure are its 95% interval and its n.",
            r"\begin{table}",
            rf"\centering\small\caption{{{_escape_latex(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(map(alignment, range(len(table.columns))))}}}",
            r"\toprule",
            " & ".join(map(_escape_latex, table.columns)) + r" \\",
            r"\midrule",
            *(" & ".join(map(_latex_entry, line.entries)) + r" \\" for line in table.lines),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )


def as_rows(table: Table) -> Iterator[list[object]]:
    """Yields the header and the rows for a CSV file. A metric takes five columns, unrounded, with shares as 0 to 1."""
    is_metric = [table.holds(column, Cell) for column in range(len(table.columns))]
    suffixes = [("", " low", " high", " n", " flags") if is_wide else ("",) for is_wide in is_metric]
    yield [name + suffix for name, own in zip(table.columns, suffixes, strict=True) for suffix in own]
    for line in table.lines:
        row: list[object] = []
        for entry, is_wide in zip(line.entries, is_metric, strict=True):
            if isinstance(entry, Cell):
                low, high = (entry.low, entry.high) if entry.interval else ("", "")
                row += [entry.value, low, high, entry.n, " ".join(entry.flags)]
            else:
                value = entry.value if isinstance(entry, Number) else entry
                row.append(value if isinstance(value, int | float | None) else str(value))
                if is_wide:
                    row += ["", "", "", ""]
        yield row


def _unused_path(folder: Path, title: str, suffix: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")[:150]
    path, number = folder / f"{stem}{suffix}", 2
    while path.exists():
        path, number = folder / f"{stem}-{number}{suffix}", number + 1
    return path


def write_tables(folder: Path, tables: Sequence[Table]) -> None:
    for table in filter(None, tables):
        write_csv(path := _unused_path(folder, table.title, ".csv"), as_rows(table.for_csv or table))
        path.with_suffix(".tex").write_text(as_latex(table, folder.name), encoding="utf-8")


def write_figures(folder: Path, figures: Sequence[Figure]) -> None:
    for figure in figures:
        _unused_path(folder, figure.title, ".svg").write_text(figure.svg, encoding="utf-8")
