"""The flags that several commands share."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from regnb.settings import Settings

Report = dict[str, Any]

SEVERAL = Parameter(consume_multiple=True, allow_repeating=True, show_default=False)
AS_FLAGS = Parameter(name="*", group="Settings")

CorpusName = Annotated[str, Parameter(help="agos, photobook, sample or the path of a table.")]
Pictures = Annotated[str | None, Parameter(help="The folder of pictures, if it is not `pictures` beside the table.")]
Reader = Annotated[str | None, Parameter(help="For a blind read: openai:MODEL, or a new folder for the questions.")]
Experience = Annotated[tuple[str, ...], SEVERAL, Parameter(help="Games or marked tables that the partner knows.")]
Host = Annotated[str, Parameter(help="By default, only this machine can reach it.")]
Address = Annotated[str | None, Parameter(help="The URL at which participants reach it.")]
Names = Annotated[list[str], Parameter(help="One for each person, of letters, digits and _.@+-")]
Reference = Annotated[str, Parameter(help="The one that they were shown, or their `participant` in the export.")]


@dataclass(frozen=True)
class PlayerFlags:
    """The settings that players use.

    Args:
        speaker: The partner's: a chat model with vision, or openai:MODEL.
        listener: The partner's.
        weights: A folder from `regnb train partner`.
        device: auto, cpu, mps, cuda or cuda:N.
        service_url: The address for every openai:MODEL.
        service_options: A JSON object that goes into every request.
        service_budget: How many tokens a player may use.
    """

    speaker: str | None = None
    listener: str | None = None
    weights: str | None = None
    seed: int | None = None
    device: str | None = None
    service_url: str | None = None
    service_options: str | None = None
    service_budget: int | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


Players = Annotated[PlayerFlags, AS_FLAGS]
AllSettings = Annotated[Settings, AS_FLAGS]
