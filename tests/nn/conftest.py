import pytest
import torch

from auxtag import read_corpus


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The folder of a random encoder of letters, with room for 20 of them."""
    import transformers

    folder, letters = tmp_path_factory.mktemp("toy"), "abcdefghijklmnopqrstuvwxyz?"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    transformers.BertTokenizer(vocab={p: i for i, p in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 24}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=2, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def few(sample):
    corpus = read_corpus(f"{sample}:2")
    return {"source": corpus.train[:40], "dev": corpus.dev[:10], "test": corpus.test[:30]}
