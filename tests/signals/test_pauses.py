import pytest

from auxtag import AuxtagError, derive


def log(script, *, start=0):
    """Rows for keys that each take 10 ms. A number is a pause, and ^ holds shift for one key."""
    rows, clock = [], start
    for item in script.split():
        if item.isdecimal():
            clock += int(item)
            continue
        if item.startswith("^"):
            rows.append(("shift", clock, clock + 25))
            clock += 20
        rows.append((item.removeprefix("^"), clock, clock := clock + 10))
    return rows


@pytest.fixture
def pauses(tmp_path):
    def pauses(rows, task="pauses", header="keyname,timepress,timerelease", separator=","):
        lines = [header, *(separator.join(map(str, row)) for row in rows)]
        (tmp_path / "log.csv").write_text("\n".join(lines), encoding="utf-8")
        sentences = derive(task, tmp_path / "log.csv").train
        return [(" ".join(s.tokens), " ".join(s.labels)) for s in sentences]

    return pauses


def test_the_log_is_replayed_into_sentences(pauses):
    script = (
        "^i quote m space caps_lock o ^k caps_lock comma space x y backspace backspace period "
        "space a c left b right d ^slash space e enter f"
    )
    assert [text for text, _ in pauses(log(script))] == ["I 'm Ok , .", "abcd ?", "e", "f"]


def test_the_pieces_of_a_word_share_its_pause(pauses):
    found = pauses(log("i space 900 d o n quote t"), "pauses:500ms")
    assert found == [("i do n't", "B-<500 B->500 I->500")]


def test_bins_follow_the_median_and_its_absolute_deviation(pauses):
    # The median is 400 and the deviation 200, so the bins start at 400, 500 and 600.
    times = [100, 200, 400, 400, 500, 600, 900, 300, 150]
    script = "a " + " ".join(f"space {time} a" for time in times) + " comma space"
    ((_, labels),) = pauses(log(script))
    assert labels == "B-<m I-<m I-<m B-<m+.5 I-<m+.5 B-<m+1 B->m+1 I->m+1 B-<m I-<m O"


def test_the_fixed_cut_counts_the_pause_before_shift_and_after_a_correction(pauses):
    script = "a space 501 ^b space 900 x backspace 500 c comma space 20 d"
    assert pauses(log(script), "pauses:500ms") == [("a B c , d", "B-<500 B->500 B-<500 O B-<500")]


def test_each_typist_has_bins_of_their_own_and_a_session_ends_a_sentence(pauses):
    rows = [
        (user, session, *row)
        for user, pace in (("quick", 1), ("slow", 50))
        for session in (1, 2)
        for row in log(f"a space {pace} b space {4 * pace} c space {9 * pace} d")
    ]
    found = pauses(rows, header="User ID,session_id,keyname,timepress,timerelease")
    assert found == [("a b c d", "B-<m I-<m B-<m+.5 B->m+1")] * 4


def test_the_slides_columns_as_a_spreadsheet_saves_them(pauses):
    rows = log("^h i space 700 u period", start=1304433167859)
    saved = [(press, release, 0, name.title()) for name, press, release in reversed(rows)]
    header = "\ufeffMy log;;;\nTimePress;TimeRelease;KeyCode;Key Name\n;;;"
    assert pauses(saved, header=header, separator=";") == pauses(rows)


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([("a", 1, 2)], "key,down,up", "line 1: expected a header with keyname"),
        ([("a", "1.30443E+12", 2)], None, "line 2: expected a time in milliseconds"),
        ([("a", 1, 2), ("b", 3)], None, "line 3: expected 3 columns"),
        ([("a", 1, 2), ("b", 99_000, 99_001), ("c", 1, 2)], None, "line 4: the time starts again"),
        ([("a", 1.25, 1.375)], None, "held for 0.125, so its times are not milliseconds"),
        ([("", "a", 1, 2)], "user,keyname,timepress,timerelease", "line 2: the user or"),
        ([("f1", 1, 2)], None, "type no text"),
    ],
)
def test_mistakes_are_named(pauses, rows, header, message):
    with pytest.raises(AuxtagError, match=message):
        pauses(rows, header=header or "keyname,timepress,timerelease")


def test_half_of_real_words_lie_under_their_typists_median(data):
    corpus = derive("pauses", data / "keystrokes/free_text.csv")
    bins = [label[2:] for s in corpus.train for label in s.labels if label != "O"]
    assert len(bins) > 25_000 and bins.count("<m") / len(bins) == pytest.approx(0.5, abs=0.03)
