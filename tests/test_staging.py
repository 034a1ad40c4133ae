import multiprocessing
import os
import shutil

import pytest

from snf_deploy import staging
from snf_deploy.errors import InputError
from snf_deploy.runtime.bundle import check_replaceable
from snf_deploy.staging import staged


def write(out, text, overwrite=True):
    with staged(out, overwrite, lambda _: None) as folder:
        folder.mkdir()
        (folder / "file").write_text(text)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_overwrite_swaps_and_leaves_nothing_else(tmp_path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(staging, "_exchange", lambda *_: False)
    write(tmp_path / "out", "old")
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path / "out", "new", overwrite=False)
    write(tmp_path / "out", "new")
    assert (tmp_path / "out" / "file").read_text() == "new"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def die_while_writing(out):
    with staged(out, True, bool) as folder:
        folder.mkdir()
        os._exit(1)


def test_a_killed_writer_loses_nothing_and_blocks_nobody(tmp_path):
    write(tmp_path / "out", "old")
    child = multiprocessing.get_context("spawn").Process(target=die_while_writing, args=(tmp_path / "out",))
    child.start()
    child.join()
    assert (tmp_path / ".out.partial" / "new").is_dir()
    assert (tmp_path / "out" / "file").read_text() == "old"
    write(tmp_path / "out", "new")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_kill_between_two_renames_is_undone_by_the_next_run(tmp_path):
    (tmp_path / ".out.partial").mkdir()
    write(tmp_path / ".out.partial" / "old", "old")
    with pytest.raises(InputError, match="already exists"):
        write(tmp_path / "out", "new", overwrite=False)
    assert (tmp_path / "out" / "file").read_text() == "old"


def test_a_second_writer_is_refused(tmp_path):
    with staged(tmp_path / "out", False, bool) as file:
        file.write_text("first")
        with pytest.raises(InputError, match="Another process"):
            write(tmp_path / "out", "second")
    assert (tmp_path / "out").read_text() == "first"


def test_a_bundle_with_a_foreign_file_is_not_replaced(bundles, tmp_path):
    bundle = shutil.copytree(bundles(), tmp_path / "out")
    check_replaceable(bundle)
    (bundle / "notes.txt").touch()
    with pytest.raises(InputError, match=r"notes\.txt"), staged(bundle, True, check_replaceable):
        pytest.fail("the collision must be found before the work starts")
