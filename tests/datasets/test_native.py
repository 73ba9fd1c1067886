import pytest

from auxtag import AuxtagError, convert, read_corpus
from auxtag.datasets.semcor import SUPERSENSES

FRAMENET = """<?xml version="1.0"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu"><sentence>
<text>We give  it up </text>
<annotationSet><layer name="PENN">
<label start="3" end="6" name="vv"/><label start="12" end="13" name="rp"/></layer></annotationSet>
<annotationSet frameName="Quitting"><layer name="Target">
<label start="3" end="6"/><label start="12" end="13"/></layer></annotationSet>
</sentence></fullTextAnnotation>"""
SEMCOR = """<contextfile><s>
<wf pn="person" lemma="person" wnsn="1" lexsn="1:03:00::">Ana_Ruiz</wf>
<wf lemma="sing" wnsn="2;1" lexsn="2:36:00::;2:32:00::">sang</wf>
<wf lemma="well" wnsn="1" lexsn="4:02:00::">very_well</wf><punc>.</punc>
</s></contextfile>"""


def rows(sentence):
    return " ".join(map("/".join, zip(sentence.tokens, sentence.labels, strict=True)))


@pytest.fixture
def mpqa(tmp_path):
    for folder in ("docs", "man_anns/a"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "doclist").write_text("a\n")
    (tmp_path / "docs/a").write_bytes(b"Hi.\r\nAna doesn't like it.")
    (tmp_path / "man_anns/a/gateman.mpqa.lre.3.0").write_text(
        "# A comment\n1\t4,24\tsentence\n2\t0,3\tsentence\n3\t8,23\tattitude\n"
        "4\t8,20\tdirect-subjective\n5\t16,23\tattitude\n6\t4,4\tattitude\n7\t4,7\tagent\n"
    )
    return tmp_path


def test_mpqa_is_the_authors_files_byte_for_byte(data, tmp_path):
    corpus = convert(data / "mpqa/database.mpqa.3.0", tmp_path, splits=data / "mpqa/splits.tsv")
    assert len(corpus.sentences) == 1653
    for name in ("train.conll", "dev.conll", "test.conll"):
        assert (tmp_path / name).read_bytes() == (data / "mpqa" / name).read_bytes()


def test_framenet_is_the_authors_sentences(data):
    ours = convert(data / "framenet-sample", splits=data / "frames/splits.txt")
    theirs = read_corpus(data / "frames")
    assert (ours.train, ours.dev) == (theirs.train[32:46], theirs.dev[:21])
    assert (ours.test, ours.outside) == (theirs.test[2408:], "_")


def test_semcor_is_the_authors_supersenses_but_for_one_span(data):
    ours = convert(data / "semcor-sample").train
    blocks = (data / "supersenses/train.conll").read_text("utf-8").split("\n\n", len(ours))[:-1]
    theirs = [tuple(line.split("\t")) for block in blocks for line in block.split("\n")]
    pairs = [pair for s in ours for pair in zip(s.tokens, s.labels, strict=True)]
    assert len(pairs) == 4514
    assert [a[0] for a, b in zip(pairs, theirs, strict=True) if a != b] == ["home", "folks"]


def test_supersenses_are_numbered_as_in_wordnet(data):
    table = [line.split() for line in (data / "semcor-sample/lexnames").read_text().splitlines()]
    assert {int(number): name for number, name, kind in table if kind in "12"} == SUPERSENSES


def test_mpqa_takes_the_last_span_at_a_start_and_counts_crlf_as_one(mpqa):
    assert rows(convert(mpqa).train[1]).replace("direct-subjective", "D") == (
        "Ana/O doesn/B-D '/I-D t/I-D like/I-D it/O ./O"
    )
    assert convert(mpqa, mark_documents=True).train[0].document == 0


def test_mpqa_that_does_not_fit_together_is_refused(mpqa):
    (mpqa / "splits").write_text("b\ttrain\n")
    with pytest.raises(AuxtagError, match="no split for 'a'"):
        convert(mpqa, splits=mpqa / "splits")
    (mpqa / "docs/a").write_text("Hi.")
    with pytest.raises(AuxtagError, match="line 2: the span 4,24 does not fit"):
        convert(mpqa)


def test_the_table_of_heads_chooses_the_word_of_a_target(tmp_path, caplog):
    (tmp_path / "a.xml").write_text(FRAMENET)
    assert rows(convert(tmp_path).train[0]) == "We/_ give/_ -/_ it/_ up/Quitting"
    assert "--heads" in caplog.text
    (tmp_path / "heads").write_text("0\tVV RP\n")
    corpus = convert(tmp_path / "a.xml", heads=tmp_path / "heads")
    assert rows(corpus.train[0]) == "We/_ give/Quitting -/_ it/_ up/_"


def test_semcor_labels_nouns_and_verbs(tmp_path):
    (tmp_path / "a").write_text(SEMCOR)
    assert rows(convert(tmp_path / "a").train[0]) == (
        "Ana/B-noun.person Ruiz/I-noun.person sang/B-verb.creation very/O well/O ./O"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRAMENET[:-30], "not well-formed XML .*line"),
        (FRAMENET.replace('end="13"', 'end="99"'), "sentence 1: .*does not fit"),
        (SEMCOR.replace("2:36", "2:77"), "sentence 1: 'sang' has the sense"),
        ("<contextfile concordance=brown>", "NLTK's XML edition"),
        ('<?xml version="1.0"?><frame/>', "holds <frame>"),
    ],
    ids=["cut short", "offset", "sense", "sgml", "other xml"],
)
def test_damaged_xml_is_named(tmp_path, text, message):
    (tmp_path / "a.xml").write_text(text)
    with pytest.raises(AuxtagError, match=f"a.xml.*{message}"):
        convert(tmp_path / "a.xml")
