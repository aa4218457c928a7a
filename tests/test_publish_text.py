"""What becomes of an author's words: paths lose their folders, and Markdown keeps all but its addresses."""

import base64
import hashlib
import mimetypes
from pathlib import Path, PurePosixPath, PureWindowsPath

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rmlab.pages.publish.prose import markdown_parser
from rmlab.pages.publish.relink import relinked
from rmlab.pages.publish.scrubber import Scrubber
from tests.publishing import notebook, publish, use_stored_outputs

KNOWN = [PurePosixPath("/tmp"), PurePosixPath("/root"), PurePosixPath("/srv/jane doe"), PureWindowsPath(r"D:\my games")]
PICTURE = b"a picture"
STORED = f"post_files/{hashlib.sha256(PICTURE).hexdigest()[:12]}.png"


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("C:/Users/Jane Doe/tables/mace.csv", "…/mace.csv"),
        (r"in C:\Users\Jane Doe\My Documents\old games\mace.csv, row 3", "in …/mace.csv, row 3"),
        (r"['C:\\Users\\Jane Q. O'Brien\\my tables']", "['…/my tables']"),
        (r"c:\users\jane van der berg\tables", "…/tables"),
        (r"C:\Users\Jane Doe is my home.", "…/ is my home."),
        (r"E:\Doe, Jane\OneDrive - Acme\tables", "…/tables"),
        (r"\\office\Users\Jane Doe\mace.csv", "…/mace.csv"),
        ("/mnt/c/Users/Jane Doe", "…/"),
        ("`/Users/Jane Doe/old games/tables`", "`…/tables`"),
        ("file:///home/jane/mace.csv and file:///C:/Users/Jane%20Doe/club.csv", "…/mace.csv and …/club.csv"),
        ("My home is /home/jane.", "My home is …/."),
        (r"folder:/home/jane/a\n/home/jane/b", "folder:…/b"),
        ("/srv/jane doe/tables and d:/My Games/tables", "…/tables and …/tables"),
        ("/tmp/x1/mace.csv and/or /root/club.csv", "…/mace.csv and/or …/club.csv"),
        ("/home/jane/tables has hit/miss odds", "…/tables has hit/miss odds"),
        ("See /home/jane/tables. OB/DB is next.", "See …/tables. OB/DB is next."),
    ],
)
def test_a_path_keeps_only_its_last_name_and_never_mine(text, published):
    assert Scrubber(KNOWN).text(text) == published


@pytest.mark.parametrize(
    "text",
    [
        "the /home table",
        "the /tmp folder, the /root of it, /media and /Users",
        "away/home/neutral, 3/4 and OB / DB",
        "https://example.org/home/jane/a.html",
        "../home/a.png, ~/media/a.png and /homework/a",
        r'Plan A:/B, print("Q:\n") and $a \\ b\frac{1}{2}$',
        r"$\begin{matrix}a \\b\\c\end{matrix}$ and $x \\y\cdot z\cdot w$",
    ],
)
def test_prose_that_only_looks_like_a_path_is_left_alone(text):
    assert Scrubber(KNOWN).text(text) == text


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_stored_outputs(monkeypatch)
    for name in ("a.png", "my (best) map.png"):
        (tmp_path / name).write_bytes(PICTURE)
    return tmp_path


def exported(*cells):
    """The Markdown between the title and the footer."""
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# T"), *cells]), "post.ipynb")
    publish(Path("post.ipynb"), markdown=True)
    return Path("post.md").read_text("utf-8").removeprefix("# T").rpartition("\n---\n")[0].strip("\n")


@pytest.mark.parametrize(
    "text",
    [
        "`a[0](b)` and ``![x](a.png)``",
        "```python\na[0](b)\n<img src='a.png'>\n```",
        "Code:\n\n    a[0](b)",
        r"$f[0](x)$ and \[not](a link)",
        "`<!-- code -->`",
        "<div><![odd]></div>",
        "[far](https://example.org/a_(b) 'Title') ![far](https://example.org/a.png) <https://example.org> [up](#t)",
        "* odd   _spacing_\n* stays  \n  so",
    ],
)
def test_markdown_with_nothing_to_relink_is_exported_as_typed(folder, text):
    assert exported(nbformat.v4.new_markdown_cell(text)) == text


def test_my_comments_and_their_pictures_stay_out_of_the_markdown(folder):
    text = "Before<!-- <img src='a.png'> --> after\n\n<!-- a private\nnote -->\nEnd"
    assert exported(nbformat.v4.new_markdown_cell(text)) == "Before after\n\n\nEnd"
    assert not (folder / STORED).exists()


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ('![x](a.png "A title")', f'![x]({STORED} "A title")'),
        ("![x][1] and ![1]\n\n[1]: a.png 'A \"b\"'", f'![x]({STORED} "A \\"b\\"") and ![1]({STORED} "A \\"b\\"")'),
        ("![a [b]](<my (best) map.png>) ![c](a.png?raw=1)", f"![a [b]]({STORED}) ![c]({STORED})"),
        ("See <IMG width=9 src='a.png'/>.", f'See <img width="9" src="{STORED}">.'),
        ('<p>\n  <img\n  src="a.png" alt="x">\n</p>', f'<p>\n  <img src="{STORED}" alt="x">\n</p>'),
        ("[![x](a.png)](https://example.org)", f"[![x]({STORED})](https://example.org)"),
        ("> 1. `![x](a.png)`\n>    ![x](\n>    a.png)", f"> 1. `![x](a.png)`\n>    ![x]({STORED})"),
        ("a|b\n-|-\n![x\\|y](a.png)|![z](a.png)", f"a|b\n-|-\n![x\\|y]({STORED})|![z]({STORED})"),
        (f"![x](data:image/png;base64,{base64.b64encode(PICTURE).decode()})", f"![x]({STORED})"),
        ("![x](a.png) [me][r] [*mine*](notes.txt)\n\n[r]: post.ipynb#t", f"![x]({STORED}) [me](post.md#t) *mine*"),
        ('![x](a.png) ![gone](b.png) <a href="post.ipynb">me</a>', f'![x]({STORED}) gone <a href="post.md">me</a>'),
    ],
)
def test_a_picture_goes_with_the_markdown_however_it_is_written(folder, text, published):
    assert exported(nbformat.v4.new_markdown_cell(text)) == published
    assert (folder / STORED).read_bytes() == PICTURE


def test_attached_and_computed_pictures_go_too_and_computed_html_stays_text(folder):
    attached = {"b c.png": {"image/png": base64.b64encode(PICTURE).decode()}}
    outputs = [
        nbformat.v4.new_output("display_data", data)
        for data in ({"text/markdown": "<b> `a < b` ![y](a.png)"}, {"text/html": "<img src='a.png'\n\nonerror=x>"})
    ]
    text = exported(
        nbformat.v4.new_markdown_cell("![x](attachment:b%20c.png 'T')", attachments=attached),
        nbformat.v4.new_code_cell("show()", outputs=outputs),
    )
    assert text.split("\n\n") == [
        f'![x]({STORED} "T")',
        f"&lt;b> `a < b` ![y]({STORED})",
        f'<div><img src="{STORED}"></div>',
    ]


PIECES = ["![x](a)", "[y](b 'c')", "[r]", "\n\n[r]: d\n\nx", "`", "\n", "\n\n", "> ", "- ", "1. ", "\t", "    ", "# "]
PIECES += ["|", "\n-|-\n", "\\", "*", "$", "<i>", "\n```\n", "word", " ", "\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_relinking_changes_the_addresses_in_the_rendered_page_and_nothing_else(text):
    render = markdown_parser(html=True).render
    expected = render(text).replace('src="', 'src="new/').replace('href="', 'href="new/')
    assert render(relinked(text, "new/{}".format, "new/{}".format)) == expected


def test_a_comment_in_a_block_of_code_is_not_the_title(folder):
    publish(notebook(folder / "post.ipynb", "## Intro\n\n```\n# a comment\n```", "# The title"))
    assert "<title>The title</title>" in (folder / "post.html").read_text("utf-8")


def test_a_picture_shows_whatever_the_windows_registry_calls_it(folder, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".png", "application/x-paint")
    publish(notebook(folder / "post.ipynb", "# T\n\n![x](a.png)"))
    assert 'src="data:image/png;base64,' in (folder / "post.html").read_text("utf-8")
