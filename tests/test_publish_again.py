"""Publishing again touches only what publishing wrote."""

import json
import os
import shutil
from pathlib import Path

import pytest

from rmlab import InputError
from rmlab.pages.publish.writing import RECORD_NAME
from tests.publishing import files_in, notebook, publish, use_stored_outputs

POSTS, SITE = Path("posts"), Path("site")
both_formats = pytest.mark.parametrize(("markdown", "suffix"), [(False, ".html"), (True, ".md")])


@pytest.fixture(autouse=True)
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_stored_outputs(monkeypatch)
    notebook(POSTS / "a.ipynb", "# A\n\n![a](a.png)")
    notebook(POSTS / "drafts" / "secret.ipynb", "# Secret\n\n![b](b.png)")
    (POSTS / "a.png").write_bytes(b"first picture")
    (POSTS / "drafts" / "b.png").write_bytes(b"second picture")


def edit(path):
    path.write_bytes(path.read_bytes().replace(b"Made with rmlab 0", b"My own words. 0"))


@both_formats
def test_a_page_that_i_edited_is_replaced_only_if_i_ask(markdown, suffix):
    source, page = POSTS / "a.ipynb", POSTS / f"a{suffix}"
    publish(source, markdown=markdown)
    publish(notebook(source, "# Second"), markdown=markdown)
    assert "Second" in page.read_text("utf-8")
    edit(page)
    before = files_in(POSTS)
    with pytest.raises(InputError, match=f"a{suffix} has been edited since it was published.*--overwrite"):
        publish(source, markdown=markdown)
    assert files_in(POSTS) == before
    publish(source, markdown=markdown, overwrite=True)
    publish(notebook(source, "# Third"), markdown=markdown)
    assert "Third" in page.read_text("utf-8")


def test_a_file_of_mine_is_replaced_only_if_i_ask():
    (POSTS / "a.html").write_text("mine")
    with pytest.raises(InputError, match="not a page that rmlab made"):
        publish(POSTS / "a.ipynb")
    assert (POSTS / "a.html").read_text() == "mine"
    publish(POSTS / "a.ipynb", overwrite=True)
    assert "<title>A</title>" in (POSTS / "a.html").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no colon in a name")
def test_a_page_with_an_odd_name_is_still_known_as_ours():
    for title in ("# First", "# Second"):
        publish(notebook(Path("Q: épée or not?.ipynb"), title), markdown=True)
    assert Path("Q: épée or not?.md").read_text("utf-8").startswith("# Second")


def test_line_ends_that_git_changed_are_no_edit():
    publish(POSTS / "a.ipynb", markdown=True)
    (POSTS / "a.md").write_bytes((POSTS / "a.md").read_bytes().replace(b"\n", b"\r\n"))
    publish(notebook(POSTS / "a.ipynb", "# Second"), markdown=True)
    assert (POSTS / "a.md").read_text("utf-8").startswith("# Second")


def test_a_picture_that_i_edited_is_neither_replaced_nor_removed():
    publish(POSTS / "a.ipynb", markdown=True)
    (picture,) = (POSTS / "a_files").iterdir()
    picture.write_bytes(b"with my arrows")
    with pytest.raises(InputError, match="png has been edited"):
        publish(POSTS / "a.ipynb", markdown=True)
    publish(notebook(POSTS / "a.ipynb", "# No picture"), markdown=True)
    assert picture.read_bytes() == b"with my arrows"


def test_an_old_picture_goes_once_my_copy_of_the_page_no_longer_needs_it():
    publish(POSTS / "a.ipynb", markdown=True)
    shutil.copy(POSTS / "a.md", POSTS / "my copy.md")
    (POSTS / "a.png").write_bytes(b"redrawn")
    publish(POSTS / "a.ipynb", markdown=True)
    assert set(files_in(POSTS / "a_files").values()) == {b"first picture", b"redrawn"}
    (POSTS / "my copy.md").unlink()
    publish(POSTS / "a.ipynb", markdown=True)
    assert set(files_in(POSTS / "a_files").values()) == {b"redrawn"}


@both_formats
def test_a_withdrawn_notebook_leaves_no_trace_and_my_own_files_stay(markdown, suffix):
    publish(POSTS, output=SITE, markdown=markdown)
    (SITE / f"about{suffix}").write_text("mine")
    shutil.rmtree(POSTS / "drafts")
    assert f"Removed {SITE / 'drafts' / 'secret'}{suffix}" in publish(POSTS, output=SITE, markdown=markdown)
    assert not (SITE / "drafts").exists()
    assert not any(b"secret" in data.lower() for data in files_in(SITE).values())
    assert {path.name for path in SITE.glob(f"*{suffix}")} == {f"{name}{suffix}" for name in ("a", "about", "index")}


def test_a_withdrawn_page_that_i_edited_stays_with_its_picture_and_i_am_told_each_time():
    publish(POSTS, output=SITE, markdown=True)
    edit(SITE / "drafts" / "secret.md")
    before = files_in(SITE / "drafts")
    shutil.rmtree(POSTS / "drafts")
    for _ in range(2):
        assert "secret.md: it is no longer in use, but it has been edited" in publish(POSTS, output=SITE, markdown=True)
    assert files_in(SITE / "drafts") == before
    (SITE / "drafts" / "secret.md").unlink()
    publish(POSTS, output=SITE, markdown=True)
    assert not (SITE / "drafts").exists()


def test_one_notebook_published_into_a_site_disturbs_no_other_page():
    publish(POSTS, output=SITE)
    before = files_in(SITE).keys()
    secret = notebook(POSTS / "drafts" / "secret.ipynb", "# Mended")
    publish(secret, output=SITE / "drafts" / "secret.html")
    publish(notebook(Path("extra.ipynb"), "# Extra"), output=SITE)
    assert files_in(SITE).keys() == before | {"extra.html"}
    secret.unlink()
    publish(POSTS, output=SITE)
    assert files_in(SITE).keys() == {"a.html", "extra.html", "index.html", RECORD_NAME}


def test_a_site_in_each_format_can_share_a_folder_and_be_moved():
    publish(POSTS, output=SITE)
    publish(POSTS, output=SITE, markdown=True)
    moved = SITE.rename("moved")
    shutil.rmtree(POSTS / "drafts")
    publish(POSTS, output=moved)
    assert [path.name for path in moved.glob("drafts/secret.*")] == ["secret.md"]


def test_the_record_names_only_what_is_published():
    publish(POSTS.resolve(), output=SITE.resolve())
    pages = json.loads((SITE / RECORD_NAME).read_text())["pages"]
    assert {name: (list(entry["files"]), entry["pages"]) for name, entry in pages.items()} == {
        "a.html": (["a.html"], []),
        "index.html": (["index.html"], ["a.html", "drafts/secret.html"]),
    }


@both_formats
def test_pages_from_before_there_was_a_record_are_never_assumed_to_be_unedited(markdown, suffix):
    publish(POSTS, output=SITE, markdown=markdown)
    for record in list(SITE.rglob(RECORD_NAME)):
        record.unlink()
    shutil.rmtree(POSTS / "drafts")
    with pytest.raises(InputError, match=f"index{suffix} was made by rmlab, but we have no record"):
        publish(POSTS, output=SITE, markdown=markdown)
    told = publish(POSTS, output=SITE, markdown=markdown, overwrite=True)
    assert f"secret{suffix}: it is not in this site" in told
    assert (SITE / "drafts" / f"secret{suffix}").exists()


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", '{"pages": {"index.html": {"pages": ["../posts/a.html"]}}}'])
def test_a_damaged_record_removes_nothing(text):
    publish(POSTS / "a.ipynb")
    SITE.mkdir()
    (SITE / RECORD_NAME).write_text(text)
    publish(POSTS, output=SITE)
    assert (POSTS / "a.html").exists()


def test_ctrl_c_while_the_pages_are_written_leaves_the_earlier_site(monkeypatch):
    publish(POSTS, output=SITE)
    before = files_in(SITE)
    notebook(POSTS / "a.ipynb", "# Second")
    notebook(POSTS / "new.ipynb", "# New")
    replace = Path.replace

    def interrupted(draft, target):
        if target.name == "index.html":
            raise KeyboardInterrupt
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(POSTS, output=SITE)
    assert files_in(SITE) == before


def test_a_folder_that_cannot_be_read_is_named_and_its_pages_are_not_withdrawn(monkeypatch):
    publish(POSTS, output=SITE)
    before, listing = files_in(SITE), Path.iterdir

    def refusing(folder):
        if folder.name == "drafts":
            raise PermissionError(13, os.strerror(13), str(folder))
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    with pytest.raises(InputError, match="drafts cannot be used: Permission denied"):
        publish(POSTS, output=SITE)
    assert files_in(SITE) == before


def test_a_site_is_not_called_after_my_home_folder(monkeypatch):
    monkeypatch.setattr(Path, "home", POSTS.resolve)
    publish(POSTS, output=SITE, markdown=True)
    assert (SITE / "index.md").read_text("utf-8").startswith("# Pages\n")
