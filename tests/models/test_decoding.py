import pytest
import torch
import transformers

from regnb.models.beams import BeamSearch
from regnb.models.tree import TokenTree

PROMPTS = [[3, 4, 5, 6], [3, 4, 5, 7, 8, 9], [3, 4, 5, 6], [3, 4], [9]]
ENDS = [1, 2]


@pytest.fixture(scope="module")
def model():
    """So few words that beams end at every length."""
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=24,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.3,
        pad_token_id=0,
    )
    return transformers.LlamaForCausalLM(config).eval().requires_grad_(False)


def read(tree, model, prompt):
    [node], [state] = tree.read([(prompt, model.model.embed_tokens(torch.tensor(prompt)))])
    return node, state


@pytest.mark.parametrize(("width", "penalty"), [(1, 1.0), (1, 0.0), (3, 0.0), (6, 0.0), (6, 1.0)])
def test_the_search_finds_what_generate_finds(model, width, penalty):
    tree = TokenTree(model.model)

    def step(parents, tokens):
        states = tree.grow(parents, model.model.embed_tokens(torch.tensor(tokens)))
        return range(len(tree) - len(tokens), len(tree)), model.lm_head(states).log_softmax(-1)

    nodes, states = zip(*(read(tree, model, prompt) for prompt in PROMPTS), strict=True)
    found = BeamSearch(width, ENDS, 8, penalty)(step, nodes, model.lm_head(torch.stack(states)).log_softmax(-1))

    options = {"num_beams": width, "num_return_sequences": width, "length_penalty": penalty} if width > 1 else {}
    for prompt, beams in zip(PROMPTS, found, strict=True):
        expected = model.generate(torch.tensor([prompt]), max_new_tokens=8, eos_token_id=ENDS, **options)
        for beam, row in zip(beams, expected, strict=True):
            whole = row[: len(prompt) + len(beam.tokens)]
            assert [*prompt, *beam.tokens] == whole.tolist()
            assert beam.tokens[-1] in ENDS or len(beam.tokens) == 8
            logprobs = model(whole[None]).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
            assert beam.logprob == pytest.approx(logprobs[range(len(logprobs)), beam.tokens].sum().item(), abs=1e-4)


def test_a_shared_prefix_is_stored_once_and_survives_pruning(model):
    tree = TokenTree(model.model)
    read(tree, model, [3, 4, 5])
    _, before = read(tree, model, [3, 4, 5, 6, 7])
    assert len(tree) == tree.cache.get_seq_length() == 5
    tree.prune(3)
    read(tree, model, [3, 4, 8])
    _, after = read(tree, model, [3, 4, 5, 6, 7])
    assert len(tree) == 6
    torch.testing.assert_close(before, after)
