"""The steps of `regnb study`."""

from pathlib import Path
from typing import Annotated, Literal

from regnb.cli.parsing import SEVERAL, Address, CorpusName, Host, Names, Pictures, Reference, Report
from regnb.corpus import load_corpus
from regnb.errors import needs_extra
from regnb.settings import split_names


def build(
    tables: list[str],
    /,
    *,
    output: str,
    corpus: CorpusName = "agos",
    pictures: Pictures = None,
    systems: str = "",
    history: Literal["source", "players"] = "source",
    check_every: int = 25,
    wording: bool = False,
) -> Report:
    """Make a questionnaire for each dialogue and source.

    Args:
        tables: Choices in our format or the authors', each as FILE or NAME=FILE.
        output: A new folder for the study.
        systems: Such as greedy,rerank,human. Empty for all, and human.
        history: Whose words the earlier mentions show.
        check_every: How many questions come before each attention check.
        wording: Also ask whether the words are fine, untrue or odd.
    """
    from regnb.study.build import build_study, read_choices

    data = load_corpus(corpus, pictures)
    choices, sources = read_choices(tables, data), split_names(systems)
    study = build_study(
        choices, data, output, systems=sources, history=history, check_every=check_every, wording=wording
    )
    overview = study.overview()
    totals = {name: int(overview[name].sum()) for name in ("questions", "checks", "minutes")}
    report = {"study": output, "sources": ",".join(overview["system"].unique()), "questionnaires": len(overview)}
    return report | totals | {"longest": int(overview["minutes"].max())}


def serve(study: str, /, *, host: Host = "127.0.0.1", port: int = 8000, address: Address = None) -> Report:
    """Run the study in this folder as a web app."""
    with needs_extra("study"):
        from regnb.study import Study, app

    app.serve(Study(study), host, port, address)
    return {"study": study}


def links(study: str, names: Names, /, *, address: str) -> Report:
    """Print personal links, which work in any browser."""
    from regnb.pages.visits.links import personal_links
    from regnb.study import Study

    return {"links": personal_links(Study(study).plan.secret, address, names)}


def limesurvey(study: str, /, *, pictures_url: str | None = None) -> Report:
    """Write the study as LimeSurvey import files.

    Args:
        pictures_url: Where the pictures are, if not among each survey's resources.
    """
    from regnb.study import Study
    from regnb.study.limesurvey import write_surveys

    opened = Study(study)
    return {"folder": str(write_surveys(opened, pictures_url)), "surveys": len(opened.questionnaires)}


def export(study: str, /, *, limesurvey: Annotated[tuple[Path, ...], SEVERAL] = ()) -> Report:
    """Write the answers as a table.

    Args:
        limesurvey: Exported responses to add.
    """
    from regnb.study import Study
    from regnb.study.export import export_answers

    return export_answers(Study(study), limesurvey)


def withdraw(study: str, reference: Reference, /) -> Report:
    """Delete one participant from the answers and their export, for good."""
    from regnb.study import Study, withdrawal

    return withdrawal.withdraw(Study(study), reference)
