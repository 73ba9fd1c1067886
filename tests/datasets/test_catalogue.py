import re
from hashlib import sha256

import pytest

from auxtag import AuxtagError
from auxtag.datasets.catalogue import catalogue, find_datasets


def test_each_checksum_is_that_of_the_real_file(data):
    files = [(data / d.name / file.name, file.sha256) for d in catalogue() for file in d.files]
    present = [(path, digest) for path, digest in files if path.exists()]
    assert present
    assert [p for p, digest in present if sha256(p.read_bytes()).hexdigest() != digest] == []


def test_everything_is_pinned_and_limits_on_use_need_consent():
    for dataset in catalogue():
        assert re.fullmatch(r"[0-9a-f]{40}|r\d\.\d+", dataset.ref)
        assert dataset.restricted == bool(re.search("NC|no licence|esearch only", dataset.terms))


def test_names():
    assert len(find_datasets("paper")) == 8
    assert find_datasets("UD:Basque") == find_datasets("ud/eu/")
    with pytest.raises(AuxtagError, match=r"no checksums are known.*ud/eu"):
        find_datasets("ud/fr")
    with pytest.raises(AuxtagError, match="give paper, frames"):
        find_datasets("wsj")
