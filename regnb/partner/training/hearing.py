"""Fitting the resolver. Its cues come from the partner's own fallible memory, so hearing and fitting take turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from regnb.corpus import Corpus, Dialogue
from regnb.corpus.folds import spread
from regnb.corpus.forms import claims
from regnb.models.choice import Cues, Weights, fit, weigh
from regnb.partner.conversation import Conversation
from regnb.partner.english import content, gloss, plain, undetermined
from regnb.partner.hearing.cuts import cut_cues, joints
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.state import Heard, Memory
from regnb.partner.models.finder import Found
from regnb.partner.models.parts import Parts
from regnb.partner.training.staging import Script, Stage, Step, pictures_of, real, with_stranger
from regnb.progress import progress

ROUNDS, PENALTY = 3, 1.0
GAMES = 48  # of the automatically linked ones. Each costs 7 s of the listener
SIZES = (2, 8, 24)  # of an experience, in games
STRAYS = (0, 1, 2, 3) * 3  # for each board of look-alikes, how many parts of a description are beside the point
WHOLE = 240  # descriptions with a joint, against one pair of descriptions for each game
QUESTION_COST = 0.1  # in errors


@dataclass
class Learner(Hearer):
    """Hears with weights of its own, and keeps every choice whose answer it has been told."""

    weights: Weights = field(default_factory=dict)
    meant: dict[tuple[int, int], str] = field(default_factory=dict)
    choices: list[tuple[Cues, int]] = field(default_factory=list)
    doubts: list[tuple[Hearer, Heard, int]] = field(default_factory=list)

    def weigh(self, found: Cues, heard: Heard | None = None) -> np.ndarray:
        if heard and heard.at in self.meant:
            self.choices.append((found, self.memory.place(self.meant[heard.at])))
        return weigh(self.weights, found)

    def look_again(self, heard: Heard) -> Heard:
        """It takes no second look, but keeps the chance of one."""
        if heard.at in self.meant:
            self.doubts.append((self.copy(), heard, self.memory.place(self.meant[heard.at])))
        return heard


def fit_resolver(parts: Parts, scripts: Sequence[Script], prior: Weights | None = None) -> Weights:
    """Without a `prior` to start from, it is first told every link."""
    said = {step.turn.text[span.start : span.end] for own in scripts for step in own.steps for span in step.turn.links}
    claimed = (part for text in said for affirmed, denied in [claims(plain(text))] for part in (affirmed, *denied))
    parts.listener.prepare([gloss(part) for part in claimed if content(part)])
    weights = prior or {}
    with progress("Resolver: training", ROUNDS * len(scripts)) as bar:
        for _ in range(ROUNDS):
            choices = []
            for script in scripts:
                choices += heard_through(parts, script, weights, told=not weights).choices
                bar.update()
            weights = fit(choices, PENALTY, prior)
    return weights


def fit_second_look(parts: Parts, scripts: Sequence[Script]) -> Weights:
    """The scripts must be about pictures that the speaker has not learned from, or it would be trusted too far."""
    weights, choices = parts.weights("resolver"), []
    with progress("Second look: training", len(scripts)) as bar:
        for script in scripts:
            doubts = heard_through(parts, script, weights).doubts
            choices += [(cues, meant) for hearer, heard, meant in doubts if (cues := hearer.second_cues(heard))]
            bar.update()
    return fit(choices, PENALTY)


def fit_threshold(parts: Parts, scripts: Sequence[Script], weights: Weights) -> float:
    """The chance under which a question about the two likeliest pictures is worth its cost."""
    trials = []
    for cues, meant in (choice for script in scripts for choice in heard_through(parts, script, weights).choices):
        odds = np.exp((scores := weigh(weights, cues)[1:]) - scores.max())
        trials.append((1 / odds.sum(), (scores > scores[meant - 1]).sum()))
    chances, ranks = np.array(trials).T
    thresholds = np.arange(0.5, 1, 0.05).round(2)
    costs = [np.where(chances < sure, QUESTION_COST + (ranks > 1), ranks > 0).sum() for sure in thresholds]
    return float(thresholds[np.argmin(costs)])


def fit_cuts(parts: Parts, linked: Stage) -> Weights:
    """People's own descriptions stay whole. Two of them that are joined, which is made up, are cut where they meet."""
    said = [m for own in linked.only(linked_games(linked)).games.values() for m in own if joints(m.expression)]
    lessons = [(m.context, m.expression, -1) for m in spread(said, WHOLE)]
    for game in linked_games(linked):
        one, other = linked.chooser.sample(list({m.target: m for m in linked.games[game][::-1]}.values()), 2)
        article, joint = linked.chooser.choice(["", "the "]), linked.chooser.choice([" and ", " and ", ", ", " or "])
        first, second = (article + undetermined(m.expression) for m in (one, other))
        lessons.append(
            (tuple(dict.fromkeys((one.target, other.target, *one.context[:4]))), first + joint + second, len(first))
        )
    choices = []
    for board, words, end in lessons:
        ends = [-1, *(joint.start() for joint in joints(words))]
        if end in ends:
            vectors = parts.listener.pictures([picture for picture in board if picture.path])
            choices.append((cut_cues(parts, vectors, words, joints(words)), ends.index(end)))
    return fit(choices, PENALTY / 10)


def heard_through(parts: Parts, script: Script, weights: Weights, told: bool = False) -> Learner:
    learner = Learner(parts, {}, Memory(script.view), script.experience, weights)
    for conversation, step in played(script, learner, told):
        single = {span: meant[0] for span, meant in step.turn.links.items() if len(meant) == 1}
        learner.meant |= {(conversation.memory.turn + 1, span.start): meant for span, meant in single.items()}
    return learner


def played(script: Script, hearer: Hearer, told: bool = False) -> Iterator[tuple[Conversation, Step]]:
    """The conversation before each step is heard. Its spans are given."""
    hearer.pictures = {picture.id: picture for step in script.steps for picture in step.turn.pictures}
    conversation = Conversation(hearer)
    for step in script.steps:
        turn = step.turn
        conversation.show(turn.pictures)
        yield conversation, step
        act = conversation.find(turn.text).act if step.act is None else step.act
        links = {span: meant for span, meant in turn.links.items() if told and set(meant) <= hearer.pictures.keys()}
        conversation.hear(turn.text, turn.ours, Found(list(turn.links), act), links)
        conversation.take(*step.after)


def real_scripts(corpus: Corpus) -> list[Script]:
    """Every dialogue, as each of its first two speakers lived it."""
    return [Script(real(corpus, game, side)) for game in corpus.dialogues for side in [*game.letters, ""][:2]]


def linked_games(linked: Stage) -> list[Dialogue]:
    return spread(list(linked.games), GAMES)


def staged_scripts(parts: Parts, photobook: Corpus, linked: Stage) -> Iterator[Script]:
    """PhotoBook's descriptions with and without outcomes, among few and many pictures, and with experience."""
    marked, chooser = Stage(parts, photobook), linked.chooser
    for game in marked.games:
        for side in "AB":
            yield Script(
                real(photobook, game, side), experience=linked.experience(pictures_of(game), chooser.choice(SIZES))
            )
        strangers = [m.expression for m in photobook.targets if m.target not in pictures_of(game)]
        for start in range(0, len(pictures_of(game)) - 3, 4):
            if steps := marked.repeated(game, pictures_of(game)[start : start + 4], told=False):
                yield with_stranger(Script(steps), chooser.choice(strangers), chooser)
    few = linked.only(linked_games(linked))
    for game in few.games:
        board = pictures_of(game)
        experience = linked.experience(board, chooser.choice(SIZES), without=game)
        yield Script(few.repeated(game, board), "shared")
        yield Script(few.repeated(game, board), "shared", experience)
        yield Script(few.repeated(game, few.alike(board)), "shared")
        yield Script(few.apart(game, "A"), "apart")
        yield Script(few.apart(game, "B"), "apart", experience)
        yield from (Script(steps) for _ in range(3) for steps in few.made_up(game))
    for board, stray in zip(spread(linked.hardest_boards(), len(STRAYS)), STRAYS, strict=False):
        yield from linked.look_alikes(board[0], SIZES, stray)
