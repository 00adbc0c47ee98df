"""These need PyTorch, which is too large for CI: `pip install torch transformers` runs them."""

import pytest
import wug

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

LETTERS = "abcdefghijklmnopqrstuvwxyzé"


def bert(words):
    pieces = ["[UNK]", *words, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    vocabulary = {piece: token for token, piece in enumerate(dict.fromkeys(pieces))}
    inner = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    inner.normalizer = tokenizers.normalizers.Lowercase()
    inner.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=inner, unk_token="[UNK]")
    shape = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(tokenizer), intermediate_size=8, **shape)
    model = transformers.BertForMaskedLM(config)
    model.get_output_embeddings().bias.data.normal_()
    return tokenizer, model


def gpt(words):
    """Byte-level, with a head of its own and with spare rows."""
    inner = tokenizers.ByteLevelBPETokenizer()
    inner.train_from_iterator([f" {word}" for word in words] * 2, show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=inner._tokenizer)
    shape = {"n_embd": 64, "n_layer": 1, "n_head": 1, "tie_word_embeddings": False}
    config = transformers.GPT2Config(vocab_size=len(tokenizer) + 1, **shape)
    return tokenizer, transformers.GPT2LMHeadModel(config)


@pytest.mark.parametrize("make", [bert, gpt])
def test_a_new_token_starts_near_its_meaning_and_outlasts_saving(toy, topics, tmp_path, make):
    tokenizer, model = make(list(toy))
    lexicon = wug.Lexicon(toy)
    lexicon.teach("zorp", "otter")
    toy.learn("sous vide", "soup sous vide rice onion", method="bag", lexicon=lexicon)
    toy.learn("cat", "piano cat flute", lexicon=lexicon)
    old = len(tokenizer)
    before = model.get_input_embeddings().weight.data[:old].clone()
    unchanged = tokenizer.encode(" the zorpless cat")

    assert lexicon.to_transformers(tokenizer, model) == ["zorp", "sous vide"]
    assert lexicon.to_transformers(tokenizer, model) == []
    tokenizer.save_pretrained(tmp_path)
    model.save_pretrained(tmp_path)
    tokenizer = type(tokenizer).from_pretrained(tmp_path)
    model = type(model).from_pretrained(tmp_path)

    assert tokenizer.encode(" the zorpless cat") == unchanged
    tokens = tokenizer.encode(" the zorp sous vide")
    assert tokens[1:] == [old, old + 1]
    assert model(torch.tensor([tokens])).logits.shape == (1, 3, old + 2)
    assert torch.equal(model.get_input_embeddings().weight[:old], before)
    for layer in [model.get_input_embeddings(), model.get_output_embeddings()]:
        nearest = (layer.weight[old:] @ layer.weight[:old].T).argmax(dim=1)
        zorp, sous_vide = (tokenizer.decode([token]).strip() for token in nearest)
        assert zorp == "otter" and sous_vide in topics[1]


def test_another_models_tokenizer_is_refused(toy):
    tokenizer, _ = bert(list(toy))
    _, model = bert([])
    with pytest.raises(ValueError, match="more tokens than the model"):
        wug.Lexicon(toy).to_transformers(tokenizer, model)
