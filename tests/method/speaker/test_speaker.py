from dataclasses import replace

import pytest
import torch
from PIL import Image
from speed.plain import PlainSpeaker

import regnb
from regnb import LocalDescriber, LocalSpeaker, RegnbError, support_examples
from regnb.corpus.forms import FORMS, form
from regnb.method.speaker import prompts


def test_the_sample_format_of_appendix_d(write_corpus):
    rows = "1,x,yeah,Pick one.\n1,y,And then [the husky](dog3) I think,\n"
    [mention] = regnb.load_corpus(write_corpus("dialogue,speaker,text,task\n" + rows)).targets
    sample = LocalSpeaker().prompt(mention) + prompts.completion(mention)
    assert sample == "M: Pick one.\nA: yeah\nB: And then <dog3> >> the husky <<"
    assert LocalDescriber().prompt(mention, "it") == "M: Pick one. | A: yeah | B: And then >> it"


def rewritten(mention, keep):
    """The mention in a dialogue where all is changed from character `keep` of its message on."""
    messages = mention.dialogue.messages
    current = replace(mention.message, text=mention.message.text[:keep] + "#" * 200)
    later = [replace(message, speaker="#", text="#", task="#") for message in messages[mention.position + 1 :]]
    dialogue = replace(mention.dialogue, messages=(*messages[: mention.position], current, *later))
    return replace(mention, dialogue=dialogue, description="#")


@pytest.mark.parametrize("corpus", ["sample", "agos"])
def test_no_prompt_depends_on_the_mention_or_what_follows(request, corpus, sample):
    speakers = LocalSpeaker(), LocalSpeaker(support=support_examples(sample, 4))
    describer = LocalDescriber()

    def every_prompt(mention):
        return [speaker.prompt(mention) for speaker in speakers] + [describer.prompt(mention, "it")]

    for mention in request.getfixturevalue(corpus).targets:
        assert every_prompt(rewritten(mention, mention.start)) == every_prompt(mention)
        if mention.start:
            assert not set(every_prompt(rewritten(mention, mention.start - 1))) & set(every_prompt(mention))


@torch.no_grad()
def test_the_loss_covers_only_the_expression_and_its_end(tiny_speaker, sample):
    mentions = sample.targets[:3]
    network, plain = LocalSpeaker(tiny_speaker, precision="float32")._network, PlainSpeaker(tiny_speaker)
    samples = [(prompts.completion_prompt(mention, 7), prompts.completion(mention)) for mention in mentions]
    tokenizer, wanted = plain.processor.tokenizer, []
    for mention, (prompt, completion) in zip(mentions, samples, strict=True):
        inputs = plain.inputs((*prompt, completion, prompts.END_OF_TURN))
        ids = inputs["input_ids"][0]
        start = ids.tolist().index(tokenizer.encode(" >>")[0]) + 1
        assert tokenizer.decode(ids[start:]) == f" {mention.expression} <<<end_of_utterance>"
        logits = plain.model(**inputs).logits[0, start - 1 : -1]
        wanted.append(torch.nn.functional.cross_entropy(logits, ids[start:], reduction="none"))
    torch.testing.assert_close(network.loss(samples), torch.cat(wanted).mean())
    torch.testing.assert_close(plain.loss(mentions[0]), wanted[0].mean())


def test_beams_are_those_of_plain_generate(tiny_speaker, sample):
    adapter, mentions = regnb.train_speaker(sample.only("boats"), model=tiny_speaker), sample.only("houses").targets[:2]
    beams = LocalSpeaker(tiny_speaker, adapter=adapter, precision="float32").propose(mentions, 6)
    plain = PlainSpeaker(tiny_speaker, adapter)
    assert [[candidate.expression for candidate in beam] for beam in beams] == [plain.beam(m) for m in mentions]
    assert all(candidate.logprob < 0 for beam in beams for candidate in beam)


def test_few_shot_output_is_that_of_plain_generate(tiny_speaker, sample):
    support, mentions = support_examples(sample, 4), sample.targets[:10]
    beams = LocalSpeaker(tiny_speaker, support=support, precision="float32", allow_seen=True).propose(mentions, 1)
    plain = PlainSpeaker(tiny_speaker)
    assert [[best.expression] for [best] in beams] == [plain.few_shot(mention, support) for mention in mentions]
    assert not any(best.finished for [best] in beams)  # a random model does not find the end


def test_support_examples_follow_appendix_c_and_spare_the_held_out_set(agos, tiny_speaker):
    support = support_examples(agos.without("dogs"), 8)
    assert [form(example.expression) for example in support] == [*FORMS, *FORMS]
    assert len(set(support)) == 8 and all(example.dialogue.set != "dogs" for example in support)
    assert support_examples(agos.without("dogs"), 2) == support[:2] != support_examples(agos.without("dogs"), 2, seed=1)
    with pytest.raises(RegnbError, match="support example comes from a dialogue that is being scored"):
        LocalSpeaker(tiny_speaker, support=support).propose(support[:1], 1)


def test_a_small_corpus_gives_the_forms_that_it_has(write_corpus):
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,[that one](dog3) or [the husky](dog4)"))
    assert [example.expression for example in support_examples(corpus, 2)] == ["the husky", "that one"]
    with pytest.raises(RegnbError, match="3 shots need more than the training sets' 2"):
        support_examples(corpus, 3)


def test_a_changed_picture_or_prompt_is_never_served_stale(tiny_speaker, write_corpus):
    [mention] = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,hi\n1,B,[it](dog3)")).targets
    speaker = LocalSpeaker(tiny_speaker)
    first = speaker.propose([mention], 2)
    assert LocalSpeaker(tiny_speaker, window=0).propose([mention], 2) != first
    Image.new("RGB", (40, 30), "yellow").save(mention.target.path)
    assert speaker.propose([mention], 2) != first
