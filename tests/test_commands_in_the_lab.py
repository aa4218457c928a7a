"""The commands put things where the lab shows them, and find them there by name."""

import shlex
from pathlib import Path

import pytest

from tests.command import rmlab
from tests.helpers import table_text
from tests.publishing import files_in, notebook
from tests.test_home import lab, write  # noqa: F401


@pytest.fixture
def started(monkeypatch):
    """The options that each server was started with, in place of starting it."""
    servers = []

    def start(options):
        servers.append(options)

    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", start)
    monkeypatch.setattr("rmlab.pages.serve.server.serve", lambda path, options, **_: start([path]))
    return servers


def opens(options, folder, address):
    return {f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{address}"} <= set(options)


def printed_commands(done):
    return [shlex.split(line.partition(" rmlab ")[2]) for line in done.out.splitlines()[1:]]


def test_the_commands_that_a_new_post_prints_open_and_find_it_before_there_is_a_lab(tmp_path, monkeypatch, started):
    monkeypatch.chdir(tmp_path)
    opening, publishing = printed_commands(rmlab("new", "post", "Asa's idea #1"))
    assert list(files_in(tmp_path)) == ["rmlab-notebooks/posts/Asa's idea #1.ipynb"]
    assert publishing == ["publish", "Asa's idea #1.ipynb"]
    assert rmlab(*opening).status == 0
    assert opens(started[0], tmp_path / "rmlab-notebooks", "posts/Asa%27s%20idea%20%231.ipynb")
    assert (tmp_path / "rmlab-notebooks" / "start.ipynb").exists()


@pytest.mark.usefixtures("lab")
class TestInALab:
    def test_a_new_notebook_goes_with_its_kind_unless_i_give_a_folder(self, started):
        top = Path.cwd().parent
        for kind, name, file in (
            ("post", "mine", "posts/mine.ipynb"),
            ("lesson", "first", "learn/first.ipynb"),
            ("post", "./here", "learn/here.ipynb"),
            ("post", "../drafts/mine", "drafts/mine.ipynb"),
        ):
            opening, _ = printed_commands(rmlab("new", kind, name))
            assert rmlab(*opening).status == 0
            assert opens(started[-1], top, file)
        assert "use drafts/mine.ipynb or posts/mine.ipynb" in rmlab("lab", "mine.ipynb").err

    def test_the_lab_opens_from_any_of_its_folders(self, started):
        assert rmlab("lab").status == 0
        assert opens(started[0], Path.cwd().parent, "start.ipynb")

    @pytest.mark.slow
    def test_a_notebook_is_published_and_served_by_its_name(self, started):
        posts = Path.cwd().parent / "posts"
        posts.mkdir()
        notebook(posts / "my idea.ipynb", "# My idea")
        assert [rmlab(command, "my idea.ipynb").status for command in ("publish", "serve")] == [0, 0]
        assert started == [[posts / "my idea.ipynb"]]
        assert "My idea" in Path("my idea.html").read_text("utf-8")

    @pytest.mark.parametrize("command", ["lab", "serve", "publish"])
    def test_a_notebook_that_is_not_there_is_an_error_with_a_guess(self, command):
        done = rmlab(command, "deul.ipynb")
        assert done.status == 1
        assert "there is no notebook deul.ipynb here or in the lab; did you mean duel.ipynb?" in done.err

    def test_tables_are_imported_to_the_top_of_the_lab(self):
        assert rmlab("import", write(Path("mace.csv"), table_text({"1-150": "5"}))).status == 0
        assert Path("../my-tables/mace.csv").exists()

    def test_rules_are_checked_by_their_name(self):
        write(Path("../explore/house.toml"), 'name = "My rules"')
        assert rmlab("check", "my rules")[:2] == (0, "my rules is sound, and states no aims.\n")


def test_a_notebook_outside_any_lab_opens_on_its_own_folder_with_nothing_copied(tmp_path, monkeypatch, started):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sent").mkdir()
    notebook(tmp_path / "sent" / "a.ipynb", "# A")
    assert rmlab("lab", "sent/a.ipynb").status == 0
    assert opens(started[0], tmp_path / "sent", "a.ipynb")
    assert list(files_in(tmp_path)) == ["sent/a.ipynb"]
