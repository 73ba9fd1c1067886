import pytest

from auxtag import Aux, study
from auxtag.studies.results.finished import Finished
from auxtag.studies.results.folder import StudyFolder
from auxtag.studies.results.usage import usages
from auxtag.training import trainer


@pytest.mark.parametrize("sampling", ["uniform", "proportional"])
def test_the_count_is_of_the_sentences_that_training_drew(
    sample, tiny, tmp_path, monkeypatch, sampling
):
    drawn, batches = {}, trainer.batches

    def watched(sentences, *terms):
        for batch in batches(sentences, *terms):
            drawn.setdefault(sentences, set()).update(batch)
            yield batch

    monkeypatch.setattr(trainer, "batches", watched)
    options = tiny | {"epochs": 1, "train_size": 40, "batch_size": 4, "sampling": sampling}
    result = study(
        sample, aux=Aux(f"{sample}:2", name="upos"), seeds=1, jobs=1, out=tmp_path, **options
    )
    folder = StudyFolder(tmp_path)
    (usage,) = usages(Finished(folder, folder.read_summary()))
    assert usage.read == pytest.approx(len(drawn[usage.offered]), abs=2)
    assert ("upos lay unused" in " ".join(result.caveats)) == (sampling == "uniform")
    assert "What was used" in folder.report.read_text("utf-8")
