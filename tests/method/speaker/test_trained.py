import pytest
import torch

import regnb
from regnb.cli import main
from regnb.method.speaker import tasks
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.teaching import Example, batch_loss, teach
from regnb.method.speaker.trained import TrainedSpeaker
from regnb.models import Recipe
from regnb.models.adapters import Adapter
from regnb.models.checkpoint import Checkpoint
from regnb.partner.english import content
from regnb.records.cache import Cache


@pytest.fixture
def network(tiny_speaker):
    return lambda adapter=None: SmolNetwork(Checkpoint(tiny_speaker, precision="float32"), adapter, Cache())


def test_a_preference_pair_moves_the_true_words_ahead(network, sample):
    picture = sample.targets[0].target
    prompt, words = tasks.describing(picture, tasks.TYPED), ["a red house", "a blue house"]
    pair = [Example(prompt, tasks.written(said), 0.0, said == words[0]) for said in words]
    folder = teach(network(), [[*pair, Example(tasks.shortening("x"), " y")]] * 8, Recipe(rate=1e-2), None)
    speakers = TrainedSpeaker(network()), TrainedSpeaker(network(Adapter(folder)))
    before, after = (speaker.likelihoods([picture], words)[0] for speaker in speakers)
    assert after[0] - after[1] > before[0] - before[1] + 0.1


def test_a_contrast_makes_words_likelier_for_their_picture_than_for_its_rival(network, sample):
    pictures, words = sample.targets[0].context[:2], "a red house"
    own, rival = (tasks.describing(picture, tasks.TYPED) for picture in pictures)
    leads = []
    for contrast in ((), rival):
        folder = teach(network(), [[Example(own, tasks.written(words), rival=contrast)]] * 8, Recipe(rate=1e-2), None)
        likelihoods = TrainedSpeaker(network(Adapter(folder))).likelihoods(pictures, [words])[:, 0]
        leads.append(likelihoods[0] - likelihoods[1])
    assert leads[1] > leads[0]


@torch.no_grad()
def test_samples_in_one_pass_do_not_see_each_other(network, sample):
    pictures, own = sample.targets[0].context[:2], network()
    samples = [[Example(tasks.describing(p, aspect), " a house <<") for aspect in ("main", "look")] for p in pictures]
    apart = [batch_loss(own, [[example]]) for examples in samples for example in examples]
    torch.testing.assert_close(batch_loss(own, samples), torch.stack(apart).mean())


def test_a_plain_table_trains_on_from_an_adapter(network, tiny_speaker, sample, write_corpus, tmp_path):
    boats = sample.only("boats").targets
    start = teach(network(), [[Example(tasks.shortening("x"), " y")]], Recipe(rate=1e-3), None, None, boats)
    table = write_corpus("Picture;Expression\n" + "dog3;the husky\ndog4.png;the pug\n" * 4)
    options = ["--model", tiny_speaker, "--start", str(start), "--rate", "0.01", "--output", str(tmp_path / "mine")]
    assert main(["train", "speaker", str(table), *options]) == 0
    mine, picture = Adapter(tmp_path / "mine"), regnb.Picture("dog3", tmp_path / "pictures/dog3.png")
    assert mine.card["tasks"] and mine.has_seen(boats[0].dialogue)
    husky = [[Example(tasks.describing(picture, "main"), tasks.written("the husky"))]]
    with torch.no_grad():
        assert batch_loss(network(mine), husky) < batch_loss(network(Adapter(start)), husky)


def test_the_shipped_speakers_beam_holds_different_details(sample, shared_cache):
    [beam] = regnb.LocalSpeaker(cache=shared_cache).propose(sample.only("boats").targets[:1], 6)
    assert len({content(candidate.expression) for candidate in beam}) >= 4
    assert all(candidate.logprob < 0 for candidate in beam)
