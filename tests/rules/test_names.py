import pytest

from tests.helpers import one


@pytest.mark.parametrize(
    ("typed", "weapon"),
    [
        ("Long sword", "broadsword"),
        ("longsword", "broadsword"),
        ("bash", "knockdown"),
        ("Ram", "knockdown"),
        ("Ram/Butt/Bash/Knock Down/Slug", "knockdown"),
        ("pincer", "beak/pincher"),
        ("Martial Arts Sweeps & Throws", "martial arts sweeps"),
    ],
)
def test_the_names_that_the_books_use(typed, weapon):
    assert one(weapon=typed, ob=90) == one(weapon=weapon, ob=90) | {"weapon": typed}
