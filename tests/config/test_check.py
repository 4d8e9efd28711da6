import json
import re
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from support.projects import ROOT, kinship

from entailbench.config.check import General, check_config, model_classes, suite_classes
from entailbench.config.schema import config_schema
from entailbench.core.errors import UserError
from entailbench.validation.yaml_files import load_yaml

GPT = {"provider": "openai", "model": "m", "base_url": "http://127.0.0.1:1/v1"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"suites": {"family": kinship(hop=1)}},
            "c.yaml: suites.family.hop is not a setting; did you mean hops?",
        ),
        ({"sead": 1}, "sead is not a setting; did you mean seed?"),
        ({"suites": {}}, "suites is empty"),
        (
            {"suites": {"a": kinship(kind="ontolgy")}},
            "suites.a.kind cannot be ontolgy; did you mean ontology?",
        ),
        ({"suites": {"a": kinship(settings=["forml"])}}, "did you mean formal?"),
        ({"suites": {"a": kinship(hops=[1, 1])}}, "suites.a.hops lists a value twice"),
        ({"suites": {"a": kinship(sample=0)}}, "suites.a.sample must be greater than or equal to 1"),
        ({"suites": {"a": kinship(sample=True)}}, "suites.a.sample must be a number"),
        ({"suites": {"a": kinship(sample={2: 5})}}, "suites.a has no `sample` for 1 hops"),
        ({"suites": {"a": kinship(source="no.owl")}}, "suites.a.source names no.owl, which is not a file"),
        ({"suites": {"a": kinship(source="http://127.0.0.1/a")}}, "needs a checksum"),
        (
            {"suites": {"a": kinship(source={"url": "http://127.0.0.1/a", "sha": "0"})}},
            "did you mean sha256?",
        ),
        ({"suites": {"a": kinship(source="{a}.owl")}}, "cannot take braces"),
        ({"suites": {"../a": kinship()}}, "needs another name"),
        ({"models": {"a": GPT, "A": GPT}}, "only in case"),
        ({"models": {"a": {"model": "m"}}}, "models.a needs `provider`"),
        ({"models": {"a": GPT | {"params": {"stream": True}}}}, "models.a.params cannot set stream"),
        ({"models": {"a": GPT | {"base_url": "localhost:80"}}}, "starts with http://"),
        ({"models": {"gpt": GPT}, "skip_models": "gtp"}, "skip_models names gtp"),
        ({"source_dirs": ["nowhere"]}, "source_dirs names nowhere, which is not a folder"),
    ],
)
def test_a_fault_is_named_with_its_place(change, message):
    with pytest.raises(UserError, match=re.escape(message)):
        check_config({"suites": {"a": kinship()}} | change, "c.yaml")


@pytest.mark.parametrize("key", ["api_key", "api_key_env", "concurrency"])
def test_a_pasted_key_is_not_repeated(key):
    with pytest.raises(UserError) as error:
        check_config({"suites": {"a": kinship()}, "models": {"a": GPT | {key: "sk-secret"}}}, "c.yaml")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: 1\nb: 2\na: 3", "line 3: a is given twice"), ("a: [", "line 1"), ("", "must hold")],
)
def test_broken_yaml_is_an_error(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_yaml(tmp_path / "c.yaml")


@pytest.mark.parametrize("name", ["config.yaml", "papers.yaml", "orbench.yaml"])
def test_the_shipped_configs_pass_both_checks(name):
    import jsonschema

    raw = load_yaml(ROOT / "config" / name)
    assert check_config(raw, name).suites
    jsonschema.validate(json.loads(json.dumps(raw)), config_schema())


def test_no_shipped_config_calls_a_provider_unless_told_to():
    for path in (ROOT / "config").glob("*.yaml"):
        assert {model.provider for model in check_config(load_yaml(path), "").models.values()} <= {
            "baseline",
            "embedded",
            "simulated",
        }


def test_the_schema_file_is_current():
    assert json.loads((ROOT / "workflow/schemas/config.schema.json").read_text()) == config_schema()


def test_every_key_is_documented():
    manual = (ROOT / "config/README.md").read_text()
    keys = {
        key
        for section in (General, *suite_classes().values(), *model_classes().values())
        for key in section.model_fields
    }
    assert {key for key in keys if not re.search(f"`{key}[`:]", manual)} == set()


def test_the_conda_environment_takes_its_dependencies_from_the_package():
    assert {"pip": ["--editable ."]} in yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]


def test_the_lock_file_pins_every_dependency_within_its_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.M)[::-1])
    for needed in map(Requirement, project["dependencies"]):
        assert {bound.operator for bound in needed.specifier} == {">=", "<"}
        assert needed.specifier.contains(pins[needed.name], prereleases=True)
