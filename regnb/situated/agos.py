"""A Game Of Sorts as a log without positions. Both players give directions, and a round stands in for a room."""

from collections import defaultdict
from itertools import accumulate

from regnb.corpus import Dialogue, Mention, load_corpus
from regnb.corpus.agos import LOG, agos_folder
from regnb.corpus.files import read_json_lines
from regnb.situated.log import GIVER, Episode, Log, Reference
from regnb.situated.scene import Pose


def read_agos_log() -> Log:
    corpus, times = load_corpus("agos"), defaultdict(list)
    for _, event in read_json_lines(agos_folder() / LOG):
        if "body_text" in event:
            times[event["interaction_id"]].append(event["timestamp"] / 1000)
    episodes = [
        _episode(dialogue, [mention for mention in corpus.mentions if mention.dialogue is dialogue], times[dialogue.id])
        for dialogue in corpus.dialogues
    ]
    return Log("agos", tuple(episodes), spatial=False)


def _episode(dialogue: Dialogue, mentions: list[Mention], times: list[float]) -> Episode:
    words = [0, *accumulate(len(message.text.split()) for message in dialogue.messages)]
    references = [
        Reference(
            id=mention.id,
            time=times[mention.position],
            role=GIVER,
            speaker=f"{dialogue.id}:{mention.message.speaker}",
            text=mention.expression,
            objects=tuple(picture.id for picture in mention.referents),
            kind={0: "vague", 1: "single"}.get(len(mention.referents), "set"),
            word=words[mention.position] + len(mention.message.text[: mention.start].split()),
            history_only=len(mention.referents) == 1 and mention.target not in mention.context,
        )
        for mention in sorted(mentions, key=lambda mention: (mention.position, mention.start))
    ]
    poses = [(time, Pose(0, 0, 0, room=message.round)) for time, message in zip(times, dialogue.messages, strict=True)]
    return Episode(dialogue.id, tuple(references), tuple(poses), ())
