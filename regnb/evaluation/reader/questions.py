"""What a blind reader is asked about a mention or a trial. They are the study's two questions, in its words."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Picture
from regnb.models.chat import END, START, unmarked
from regnb.records.mentions import look_up
from regnb.study.analysis import shares
from regnb.study.build import DEFAULTS, can_be_shown
from regnb.study.plan import Line
from regnb.study.questions import ask

TASK = f"""People are looking at pictures, and cannot see our numbers for them. You read what they say, up to some \
highlighted words, which stand between{START} and{END}. Choose the picture that those words refer to. The words may \
be as short as "it", and what was said earlier often helps. If you cannot tell, make your best guess.

{(DEFAULTS / "wording.md").read_text(encoding="utf-8")}"""


@dataclass(frozen=True)
class Question:
    chat: str
    """The dialogue, or the board."""
    time: tuple[int, ...]
    """A question may give away the answers to those of an earlier time in its chat."""
    place: Hashable
    """Questions with the same place are known to have the same answer."""
    history: tuple[str, ...]
    """The chat's earlier lines, which are the same for every source."""
    told: tuple[tuple[str, Picture], ...]
    """In a game, this director's words in earlier rounds, and what each meant."""
    words: str
    """The line with the highlighted words, and the question about them."""
    pictures: tuple[Picture, ...]
    target: Picture

    def text(self, numbers: Mapping[Picture, int], start: int = 0) -> str:
        """From line `start` of the history on."""
        told = [f'Earlier, "{words}" meant picture {numbers[meant]}.' for words, meant in self.told]
        return "\n".join([*self.history[start:], *told, self.words])


def about_mentions(choices: pd.DataFrame, corpus: Corpus) -> dict[Hashable, Question]:
    """The history keeps the players' words, as it does for the judge."""
    choices = choices.assign(asked=look_up(corpus.targets, choices))
    choices = choices[choices["asked"].isin(can_be_shown(set(choices["asked"])))]
    questions = {}
    for (_, dialogue), rows in choices.groupby(["system", "dialogue"], sort=False):
        rows = rows.sort_values("asked", key=lambda mentions: mentions.map(lambda m: (m.position, m.start)))
        said = dict(zip(rows["asked"], rows["expression"], strict=True))
        silent = [m for m in corpus.mentions if m.dialogue.id == dialogue and not m.expression]
        lines, steps = ask(said, silent, "players", {p: p.id for mention in said for p in mention.context})
        history = tuple(map(_spoken, lines))
        for row, mention, step in zip(rows.index, said, steps, strict=True):
            questions[row] = Question(
                chat=str(dialogue),
                time=(mention.position, mention.start, mention.number),
                place=mention.id,
                history=history[: step.earlier],
                told=(),
                words=f"{_spoken(step.opening)}{_highlighted(step.expression)}\n{step.prompt}",
                pictures=mention.context,
                target=mention.target,
            )
    return questions


def about_trials(
    trials: pd.DataFrame, pictures: Iterable[Picture], rounds: Sequence[int] = ()
) -> dict[Hashable, Question]:
    """The director's first message in each trial of these rounds, or of all."""
    by_id, questions = {picture.id: picture for picture in pictures}, {}
    for _, game in trials[trials["expression"] != ""].groupby("game", sort=False):
        for row, trial in game[game["round"].isin(rounds or game["round"])].iterrows():
            earlier = game[game["round"] < trial["round"]]
            questions[row] = Question(
                chat=trial["board"],
                time=(trial["round"],),
                place=row,
                history=(),
                told=tuple(
                    zip(map(_plain, earlier["expression"]), map(by_id.__getitem__, earlier["target"]), strict=True)
                ),
                words=f"Director:{_highlighted(trial['expression'])}\nWhich picture do the highlighted words refer to?",
                pictures=tuple(by_id[name] for name in trial["pictures"]),
                target=by_id[trial["target"]],
            )
    return questions


def with_answers(table: pd.DataFrame, answers: pd.DataFrame, reader: str) -> pd.DataFrame:
    """`answers` has `correct` and `wording`, for some of the table's rows."""
    found = shares(answers.astype({"correct": float})).rename(columns={"found": "read_found"})
    return table.assign(**found.drop(columns="odd"), wording=answers["wording"], reader=reader)


def _plain(text: str) -> str:
    """On one line and without our markers, so that nobody's words can pass for a question."""
    return " ".join(unmarked(text).split())


def _spoken(line: Line) -> str:
    return _plain(f"{line.speaker}: {line.text}" if line.speaker else f"({line.text})")


def _highlighted(words: str) -> str:
    return f"{START} {_plain(words)}{END}"
