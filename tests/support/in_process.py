"""Builds, asks, scores and aggregates in the test's own process, and writes the same tables as the workflow."""

from contextlib import chdir
from itertools import chain
from pathlib import Path

from support.projects import Project

from entailbench.asking.registry import provider_of
from entailbench.config.check import check_config
from entailbench.kinds.hierarchy.read import read_source
from entailbench.kinds.registry import build_suite
from entailbench.results import tables
from entailbench.results.parts import write_part
from entailbench.sources.files import SourceReader
from entailbench.steps import aggregate, ask, audit, export, retrieve, rounds, score
from entailbench.steps.hierarchy.diagnose import diagnose
from entailbench.steps.job import STORE, Job
from entailbench.steps.rules.diagnose import find_conflicts


def call(step, inputs=(), outputs=(), **values):
    """Calls a step as a rule does. An input is a path or a list of paths."""
    files = [
        {name: list(map(str, one if isinstance(one, list) else [one])) for name, one in dict(side).items()}
        for side in (inputs, outputs)
    ]
    for (path,) in files[1].values():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    step(Job(*files, values))


def tables_in(folder, *names):
    return {name: f"{folder}/{name}.parquet" for name in names}


class InProcess(Project):
    """Has no report, no shards, no adaptive rounds and no auxiliary prompts. A fault is raised as UserError."""

    def run(self, target="all"):
        with chdir(self.folder):
            config = check_config(self.config, "run.yaml", has_models="models" in self.config)
            self._suites, self._general, self._items = config.suites, config.general, {}
            self._models = {name: provider_of(name, model) for name, model in config.models.items()}
            self._baselines = [name for name, model in self._models.items() if model.is_baseline]
            self._build()
            if target != "items":
                self._aggregate({suite: [self._score(suite, m) for m in self._asked(suite)] for suite in self._suites})
        return self

    def export(self, name):
        """Exports a suite after a run, and returns the folder."""
        suite, folder = self._suites[name], f"results/export/{name}"
        config = suite.model_dump(mode="json", exclude=set(suite.source_keys))
        about = {"config": config, "sources": [f"results/suites/{name}/sources.parquet"]}
        with chdir(self.folder):
            inputs = {"item_tables": self._items[name], "audit": "results/audit.parquet"}
            call(export.export_suite, inputs, {"folder": folder}, suite=name, about=about, seed=self._general.seed)
        return self.folder / folder

    def _build(self):
        parts = {name: list(suite.parts()) for name, suite in self._suites.items()}
        call(retrieve.list_parts, {}, {"table": "results/parts.parquet"}, parts=parts)
        sources = SourceReader(self._general.source_dirs, STORE, may_write=True)
        for name, suite in self._suites.items():
            entries = [one if isinstance(one, str) else one.model_dump() for one in suite.source_files()]
            where = {"entries": entries, "source_dirs": self._general.source_dirs, "encoding": suite.encoding}
            call(retrieve.retrieve, {}, tables_in(f"results/suites/{name}", "sources"), **where)
            self._items[name] = [Path("results/suites", name, part, "items.parquet") for part in parts[name]]
            for path, part in zip(
                self._items[name], build_suite(name, suite, self._general.seed, sources), strict=True
            ):
                path.parent.mkdir(exist_ok=True)
                write_part(path, name, part)

    def _asked(self, suite):
        models = self._baselines if self._suites[suite].is_recorded else self._models
        return [name for name in models if self._models[name].config.is_asked(suite)]

    def _score(self, suite, model):
        run = {"seed": self._general.seed, "budget_usd": self._general.budget_usd, "server_log": "server.log"}
        run["ask_again"] = self._general.ask_again
        config = self.config["models"][model] | {"limit": self._models[model].config.in_suite(suite).limit}
        run |= {"suite": suite, "model": model, "config": config, "shard": 0, "shards": 1}
        items, run["asked_splits"] = self._items[suite], self._suites[suite].asked_splits
        replies = [f"results/replies/{model}/{suite}/{path.parent.name}-0.parquet" for path in items]
        for path, out in zip(items, replies, strict=True):
            inputs = {"item_table": path, "prompts": path.with_name("prompts.parquet"), "suite_items": items}
            call(ask.ask, inputs, {"replies": out}, part=path.parent.name, **run)
        scores = f"results/scores/{model}/{suite}.parquet"
        call(score.score, {"item_tables": items, "replies": replies}, {"scores": scores})
        return scores

    def _inputs_of(self, kind, scores):
        names = [name for name, suite in self._suites.items() if suite.kind == kind]
        return names, {
            "item_tables": [path for name in names for path in self._items[name]],
            "sources": [f"results/suites/{name}/sources.parquet" for name in names],
            "scores": [path for name in names for path in scores[name]],
        }

    def _aggregate(self, scores):
        own = []
        names, inputs = self._inputs_of("hierarchy", scores)
        if names:
            own.append(tables_in("results/kinds/hierarchy", "metrics", "queue", "decisions"))
            inputs["statements"] = [Path(f"results/suites/{name}/work/read.parquet") for name in names]
            for name, path in zip(names, inputs["statements"], strict=True):
                source = read_source(self._suites[name], SourceReader(self._general.source_dirs, STORE))
                tables.write_table(path, source.to_table())
            given = {"tops": {name: self._suites[name].review_top for name in names}, "baselines": self._baselines}
            given["decisions"] = {name: self._suites[name].decisions for name in names}
            call(diagnose, inputs, own[-1] | {"review": "results/review.csv"}, **given)
        names, inputs = self._inputs_of("rules", scores)
        if names:
            own.append(tables_in("results/kinds/rules", "metrics", "dialogues", "conflicts", "flips", "suspects"))
            call(find_conflicts, inputs, own[-1], suites=names)
        if names := [name for name, suite in self._suites.items() if suite.has_levels]:
            own.append(tables_in("results/kinds/generated", "metrics", "breaking"))
            inputs = {"item_tables": [p for name in names for p in self._items[name]]}
            inputs["scores"] = [path for name in names for path in scores[name]]
            call(rounds.find_breaking_levels, inputs, own[-1], token_limits={})
        checks = {"table": "results/audit.parquet", "csv": "results/audit.csv", **tables_in("results", "shortcuts")}
        call(
            audit.audit,
            {},
            checks,
            suites=self._items,
            with_foreign_gold=[name for name, suite in self._suites.items() if suite.has_foreign_gold],
        )
        inputs = {"parts": list(chain(*scores.values())), "own_metrics": [one["metrics"] for one in own]}
        outputs = tables_in("results", "scores", "metrics", "comparisons", "checksums")
        call(aggregate.aggregate, inputs | {"shortcuts": checks["shortcuts"]}, outputs, baselines=self._baselines)
