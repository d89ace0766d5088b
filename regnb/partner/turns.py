"""A whole turn in a game: what the partner answers as matcher and as director."""

import re
from dataclasses import replace

import numpy as np

from regnb.corpus import Picture, Reply
from regnb.partner import english
from regnb.partner.conversation import Conversation
from regnb.partner.english import content, plain
from regnb.partner.hearing.reading import question_in, read, whole_description
from regnb.partner.memory.events import Answered, Asked, Event, Mentioned, Picked, Rejected, Said
from regnb.partner.models.finder import Act, Found, Span
from regnb.partner.saying.choice import choose
from regnb.partner.saying.slot import Slot

QUESTIONS = 2
DOUBT = 0.3  # a guess that means the target with less than this chance gets a plain no


def match(conversation: Conversation, message: str) -> Reply:
    """Pick when sure, and otherwise ask about the two likeliest pictures."""
    asked = set(conversation.memory.talk.options if conversation.memory.talk else ())
    described = _take_description(conversation, message)
    memory, talk = conversation.memory, conversation.memory.talk
    if not talk or talk.last.ours or not (described or talk.troubled or (talk.waiting and talk.questions >= QUESTIONS)):
        done = talk and talk.picked and talk.turn == memory.turn
        return _send(conversation, _small_talk(message, bool(done)))
    belief = talk.last.belief
    if memory.apart and belief[~memory.in_play].sum() > belief[memory.in_play].max():
        return _send(conversation, "I don't have that one.", Answered(False))
    open_ = memory.in_play & ~memory.only(talk.last.ruled_out)
    places = [place for place in np.argsort(-talk.last.scores, kind="stable") if open_[place]][:2]
    likeliest = [memory.seen[place - 1] for place in places]
    chance = belief[places[0]] / belief[open_].sum()
    sure = chance >= conversation.hearer.parts.cards["resolver"].get("sure", 0.8)
    if sure or talk.questions >= QUESTIONS or not message.strip() or len(places) < 2 or asked == set(places):
        text = "Got it." if sure else "I think I've got it." if chance > 0.5 else "I'm not sure, but here's my guess."
        return replace(_send(conversation, text, Picked(likeliest[0].id)), pick=likeliest[0].id)
    text, mentions = "Do you mean ", []
    offered: dict[str, tuple[str, ...]] = {}
    for picture, after in zip(likeliest, (", or ", "?"), strict=True):
        slot = _slot(conversation, picture, "Do you mean")
        slot.hearer.memory.in_play = memory.only(places)
        words = choose(replace(slot, offered=offered)).expression
        mentions.append(Mentioned(len(text), len(text + words), meant=(picture.id,)))
        text, offered = text + words + after, {words: (picture.id,)}
    options = tuple(picture.id for picture in likeliest)
    return replace(_send(conversation, text, *mentions, Asked(options)), options=options)


def direct(conversation: Conversation, message: str, target: Picture) -> Reply:
    """Describe the target, answer a question about it, or say more when the first words did not do."""
    conversation.show([*conversation.memory.playing(), target])
    if not message.strip():
        return _describe(conversation, target)
    found, talk = conversation.find(message), conversation.memory.talk
    described = bool(talk and talk.last.ours and talk.last.place == conversation.memory.place(target.id))
    if question := question_in(message, found):
        conversation.take(Said(message, False, asking=True))
        return _send(conversation, _answer(conversation, target, question))
    said, events = read(conversation.memory, message, False, found)
    guesses = conversation.take(replace(said, asking=True), *events)
    guesses = [guess for guess in guesses if content(message[guess.start : guess.end])]
    sentence = max((end.end() for end in re.finditer(r"[.!?] ", message)), default=0)
    guesses = [guess for guess in guesses if guess.start >= sentence] or guesses  # "There are two. This, or that?"
    if guesses and found.act != Act.YES:
        best = max(guesses, key=lambda guess: guess.chances[target.id])
        if best.pictures != (target.id,):
            lead = "" if best.chances[target.id] > DOUBT else "Neither, " if guesses[1:] else "No, "
            return _describe(conversation, target, lead, Rejected())
        words = plain(message[best.start : best.end])
        return (
            _send(conversation, words, Mentioned(0, len(words), meant=(target.id,), role="more"))
            if guesses[1:]
            else _send(conversation, "Yes.")
        )
    if described and found.act in (Act.YES, Act.CHAT):
        return _send(conversation, "Good." if found.act == Act.YES else "Pick it when you are ready, or ask me.")
    unheard = described and not any(isinstance(event, Rejected) for event in events)
    return _describe(conversation, target, "", *[Rejected(puzzled=True)] * unheard)


def _take_description(conversation: Conversation, message: str) -> bool:
    """Whether the message describes a picture, settles one, or leaves us to decide."""
    memory, talk = conversation.memory, conversation.memory.talk
    waiting = bool(talk and not talk.last.ours and talk.waiting)
    unplaced = [said.text for said in memory.messages[-2:-1] if not said.ours and not talk and content(said.text)]
    if not message.strip() and unplaced:  # they have no more to say, so what we took for small talk was none
        return bool(conversation.hear(unplaced[0], False, Found([Span(0, len(unplaced[0]))])))
    found = conversation.find(message)
    said, events = read(memory, message, False, whole_description(conversation.hearer, message, found))
    if waiting or any(isinstance(event, Rejected) for event in events) or (talk and talk.troubled):
        events = [replace(event, role="more") if isinstance(event, Mentioned) else event for event in events]
    conversation.take(replace(said, asking=False), *events)
    mentioned = any(
        isinstance(event, Mentioned) and (event.remark or content(message[event.start : event.end])) for event in events
    )
    return mentioned or (waiting and (found.act != Act.CHAT or bool(events) or not message.strip()))


def _slot(conversation: Conversation, target: Picture, lead: str, *events: Event) -> Slot:
    hearer = conversation.hearer.copy()
    for event in (Said(lead, True), *events):
        hearer.take(event)
    return Slot(hearer, lead, target, conversation.descriptions.get(target.id, ()), alone=True)


def _describe(conversation: Conversation, target: Picture, lead: str = "", *events: Event) -> Reply:
    text = lead + choose(_slot(conversation, target, lead, *events)).expression
    return _send(conversation, text, *events, Mentioned(len(lead), len(text), meant=(target.id,)))


def _answer(conversation: Conversation, target: Picture, question: str) -> str:
    parts = conversation.hearer.parts
    if parts.chat_speaker:
        return parts.chat_speaker.answer(target, question) or "I can't tell."
    answer = parts.speaker.answer(target, question)
    return answer.expression if answer else "I can't tell."


def _small_talk(message: str, done: bool) -> str:
    if english.THANKS.search(message):
        return "You're welcome."
    if english.GREETING.search(message):
        return "Hello! Which picture shall I find?"
    return "Good." if done else "I only know about these pictures. Which one shall I find?"


def _send(conversation: Conversation, text: str, *events: Event) -> Reply:
    conversation.take(Said(text, True, asking="?" in text), *events)
    return Reply(text)
