"""A mention from a dialogue that a reader types into a notebook."""

from collections.abc import Sequence
from pathlib import Path

from regnb.corpus import SAMPLE, Dialogue, Mention, Message
from regnb.corpus.files import tidy
from regnb.corpus.pictures import read_pictures
from regnb.errors import RegnbError


def typed_mention(dialogue: str, target: str, in_play: Sequence[str] = (), pictures: str | Path = "") -> Mention:
    """A mention of `target` at the very end of lines such as "Ann: I like". `pictures` defaults to the sample's."""
    folder = Path(pictures).expanduser() if pictures else SAMPLE.parent / "pictures"
    by_id = read_pictures(folder)
    names = list(dict.fromkeys(map(tidy, [*(in_play or by_id), target])))
    if unknown := [name for name in names if name not in by_id]:
        raise RegnbError(f"There is no picture {unknown[0]!r} in {folder}. It has {', '.join(list(by_id)[:30])}.")
    context = tuple(by_id[name] for name in names)

    messages = []
    for line in filter(None, map(tidy, dialogue.splitlines())):
        speaker, colon, text = line.partition(":")
        if not (colon and speaker):
            raise RegnbError(f"The line {line!r} does not start with a speaker's name and a colon.")
        messages.append(Message(speaker.strip(), text.strip(), context=context))
    if not messages:
        raise RegnbError('The dialogue is empty. Type at least a speaker, such as "A:".')
    end = len(messages[-1].text)
    return Mention(Dialogue("typed", "typed", tuple(messages)), len(messages) - 1, 1, end, end, (by_id[tidy(target)],))
