import hashlib

import pytest

from entailbench.core.errors import UserError
from entailbench.sources.files import SourceReader
from entailbench.validation.sections import Download

SHA = hashlib.sha256(b"content").hexdigest()


def fetch(url, sha256, source_dirs, store):
    (file,) = SourceReader(source_dirs, store, may_write=True).read([Download(url=url, sha256=sha256)])
    return file.content


def test_a_file_in_source_dirs_is_found_by_checksum_not_by_name(server, tmp_path):
    (tmp_path / "a.owl").write_text("another")
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/renamed").write_text("content")
    assert fetch(server.url + "/a.owl", SHA, [tmp_path], tmp_path / "downloads") == b"content"
    assert server.requests == []


def test_a_download_happens_once(server, tmp_path):
    server.respond = lambda path: "content"
    assert [fetch(server.url + "/a.owl", SHA, [], tmp_path) for _ in range(2)] == [b"content"] * 2
    assert len(server.requests) == 1


@pytest.mark.parametrize(("response", "message"), [("changed", "has the checksum"), ((404, ""), "404.*source_dirs")])
def test_a_bad_download_is_not_kept(server, tmp_path, response, message):
    server.respond = lambda path: response
    with pytest.raises(UserError, match=message):
        fetch(server.url + "/a.owl", SHA, [], tmp_path)
    assert list(tmp_path.iterdir()) == []
