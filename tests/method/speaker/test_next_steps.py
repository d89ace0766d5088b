"""The settings for the authors' next steps: other decodings, the distractors in the prompt, and a user's own prompt."""

import pytest

import regnb
from regnb import LocalSpeaker, RegnbError

from ...games.test_served import texts
from ...models.test_service import reply, service

__all__ = ["service"]


def said(speaker, mentions, width=3):
    return [[candidate.expression for candidate in beam] for beam in speaker.propose(mentions, width)]


def test_contrastive_decoding_without_weight_is_beam_search(tiny_speaker, sample):
    def beams(**options):
        return said(LocalSpeaker(tiny_speaker, adapter=None, precision="float32", **options), sample.targets[:2])

    assert beams() == beams(decoding="contrastive", contrast=0) == beams(decoding="contrastive", contrast=1e-9)
    assert beams() != beams(decoding="contrastive", contrast=20)


@pytest.mark.parametrize("kind", ["smolvlm", "llava"])
def test_a_mentions_samples_depend_on_the_seed_alone(kind, tiny_speaker, chat_model, sample, tmp_path):
    def samples(mentions, seed, cache):
        model = tiny_speaker if kind == "smolvlm" else chat_model(kind)
        return said(LocalSpeaker(model, adapter=None, decoding="sample", seed=seed, cache=tmp_path / cache), mentions)

    together = samples(sample.targets[:2], 0, "one")
    assert together[1:] == samples(sample.targets[1:2], 0, "other") != samples(sample.targets[1:2], 1, "one")
    assert len(set(together[0])) == 3


def test_rivals_are_labelled_and_a_template_is_filled_in_once(write_corpus):
    [mention] = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,{picture} I like [it](dog3)")).targets
    speaker = LocalSpeaker(rivals=True, prompt="{rivals}Name {picture} {{briefly}} after: {dialogue}")
    assert speaker.prompt(mention) == (
        "User: Other picture 1: <dog4>\nYour words must tell the next picture apart from those.\n"
        "Name <dog3> {briefly} after: A: {picture} I like<end_of_utterance>\nAssistant:"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "{dialog} {picture}"}, "field {dialog}. Its fields can be dialogue"),
        ({"prompt": "{dialogue}"}, "must have the field {picture}"),
        ({"prompt": "{picture}", "rivals": True}, "must have the field {rivals}"),
        ({"prompt": "{picture} {"}, "brace of your own"),
        ({"decoding": "nucleus"}, "decoding is 'nucleus'"),
    ],
)
def test_a_faulty_setting_is_named(options, message):
    with pytest.raises(RegnbError, match=message):
        LocalSpeaker(**options)


def test_each_setting_is_in_the_speakers_name(tiny_speaker):
    changes = [{}, {"decoding": "sample"}, {"decoding": "contrastive"}, {"rivals": True}, {"prompt": "{picture}"}]
    changes += [{"decoding": "sample", "temperature": 0.5}, {"decoding": "contrastive", "contrast": 2}]
    settings = [regnb.Settings(speaker=tiny_speaker, speaker_adapter="none", **change) for change in changes]
    assert len({str(regnb.build_speaker(own)) for own in settings}) == len(changes)


def test_a_service_gets_the_labelled_rivals_and_the_users_prompt(service, sample):
    service.answer = lambda _: reply("the red one")
    variant = regnb.Variant("greedy", speaker="openai:m", rivals=True, prompt="{rivals}{picture} Be brief.")
    regnb.evaluate({"mine": variant}, sample, "none", mentions=1)
    [asked] = texts(service.requests[0])
    assert asked.startswith("Other picture 1: <picture>\nOther picture 2: ") and asked.endswith("<picture> Be brief.")
