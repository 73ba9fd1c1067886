from pathlib import Path

import pytest

from benchmarks.replication import reading, sheets


@pytest.mark.parametrize(
    ("published", "interval", "expected"),
    [
        (1.2, (0.1, 0.5), "holds"),
        (-8, (-3, -1), "holds"),
        (1.2, (-0.2, 0.1), "does not hold"),
        (1.2, (-3, -1), "does not hold"),
        (1.2, (-2, 2), "undecided"),
        (1.2, None, "undecided"),
    ],
)
def test_a_published_figure_is_read_against_the_interval(published, interval, expected):
    assert reading(published, interval) == expected


def test_the_page_shows_the_stored_results():
    page = (Path(__file__).parents[1] / "docs/replication.md").read_text(encoding="utf-8")
    assert [sheet.title for sheet in sheets() if sheet.as_markdown() not in page] == []
