import pytest
import torch
import transformers

from regnb.models.beams import BeamSearch
from regnb.models.continuing import Continuer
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
    [path] = tree.read([(prompt, model.model.embed_tokens(torch.tensor(prompt)))])
    return path[-1], tree.states[path[-1]]


def embedded(model, prompts):
    return [(prompt, model.model.embed_tokens(torch.tensor(prompt))) for prompt in prompts]


def logprob_of(model, prompt, answer):
    logprobs = model(torch.tensor([[*prompt, *answer]])).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
    return logprobs[range(len(answer)), list(answer)]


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


def test_answers_that_share_a_tree_are_scored_as_each_would_be_alone(model):
    tree, answers = TokenTree(model.model), [[7, 8, 1], [1], [7, 8, 2], [5, 6, 7], [3]]
    read(tree, model, [3, 4, 5])
    found = Continuer(model.model, model.lm_head).likelihoods(tree, embedded(model, PROMPTS), answers)
    for prompt, answer, logprobs in zip(PROMPTS, answers, found, strict=True):
        torch.testing.assert_close(logprobs, logprob_of(model, prompt, answer), atol=1e-4, rtol=0)
    assert len(tree) == 3


def test_samples_follow_the_tempered_chances_and_their_seed(model):
    def drawn(seed, width=8, tokens=8):
        search = BeamSearch(width, ENDS, tokens, 0.0, temperature=0.5, seed=seed)
        return Continuer(model.model, model.lm_head).search(TokenTree(model.model), embedded(model, [[9]]), search)[0]

    assert drawn(0) == drawn(0) != drawn(1)
    for beam in drawn(0):
        assert beam.logprob == pytest.approx(logprob_of(model, [9], beam.tokens).sum().item(), abs=1e-4)
    chances = (model(torch.tensor([[9]])).logits[0, -1] / 0.5).softmax(-1)
    share = sum(drawn(seed, 1, 1)[0].tokens == (chances.argmax(),) for seed in range(200)) / 200
    assert share == pytest.approx(chances.max().item(), abs=0.1)


@pytest.mark.parametrize("contrast", [0.0, 2.0])
def test_contrast_adds_the_targets_share_among_its_rivals_at_each_token(model, contrast):
    continuer, prompts = Continuer(model.model, model.lm_head), [[3, 4], [3, 9], [3, 7]]
    search = BeamSearch(3, ENDS, 6, 0.0, contrast=contrast, rivals=("one", "other"))
    [beams] = continuer.search(TokenTree(model.model), embedded(model, prompts), search)
    [plain] = continuer.search(TokenTree(model.model), embedded(model, prompts[:1]), BeamSearch(3, ENDS, 6, 0.0))
    assert ([beam.tokens for beam in beams] == [beam.tokens for beam in plain]) == (contrast == 0)
    for beam in beams:
        logprobs = torch.stack([logprob_of(model, prompt, beam.tokens) for prompt in prompts])
        shares = (3 * logprobs.softmax(0)[0]).log()
        assert beam.logprob == pytest.approx((logprobs[0] + contrast * shares).sum().item(), abs=1e-3)
