"""All that reaches a person's page. Pictures are known there by the person's own numbers, and by nothing else."""

from collections.abc import Iterator
from typing import Any

from regnb.play.hall import Hall
from regnb.play.store import PERSON, Sitting, Store
from regnb.play.table import Table

View = dict[str, Any]


def waiting(ahead: int | None) -> View:
    if ahead is None:
        return {"prompt": "The pictures are being sorted. The game starts by itself in a moment.", "busy": True}
    place = f"{ahead} {'is' if ahead == 1 else 'are'} before you" if ahead else "You are next"
    return {"prompt": f"All places are taken. {place}. Keep this page open, and the game starts by itself."}


def playing(hall: Hall, table: Table, visit: Sitting, boards: int) -> View:
    with table.lock:
        game, unseen = table.game, hall.unseen(table)
        trial = game.trials[min(game.place, len(game.trials) - 1)]
        looking = f"Your partner has {unseen} picture{'s' * (unseen != 1)} still to look at." if unseen else ""
        if not game.turn:
            prompt = "This board is done."
        elif game.turn == table.player:
            held = looking and table.director == table.player
            failure = "Your partner could not answer."
            prompt = failure if table.failed else looking if held else "Your partner is thinking."
        elif table.director == table.player:
            prompt = "Pick the picture that they mean" + (", or ask." if game.may_ask else ".")
        elif game.actions_in(game.place):
            prompt = "Answer them about the framed picture."
        else:
            prompt = "Describe the framed picture."
        return {
            "step": table.step,
            "heading": f"Board {table.number} of {boards}, round {trial.round} of {game.rounds}"
            if boards > 1
            else f"Round {trial.round} of {game.rounds}",
            "progress": game.place / len(game.trials),
            "pictures": [address(visit, table.number, number) for number in game.views[table.person]],
            "target": int(str(game.number(table.person, trial.target.id))) if table.director == table.person else None,
            "matching": table.director == table.player,
            "lines": list(_lines(table)),
            "prompt": prompt,
            "note": "" if looking == prompt else looking,
            "may": ["next"] if hall.may_go_on(table) else table.may,
            "busy": game.turn == table.player and not table.failed or table.busy,
            "over": not game.turn and table.number == boards,
            "thoughts": {"chances": table.chances, "names": table.names} if table.chances or table.names else None,
        }


def results(store: Store, visit: Sitting) -> View:
    """Accuracy and words by round, and for each board what its pictures were called."""
    from regnb.games.record import by_round, names_by_round
    from regnb.play.players import trials

    entries, boards = store.entries(visit.sitting), []
    table = trials(store, entries)
    for count, entry in enumerate(entries, 1):
        names = names_by_round(table[table["game"] == f"game{entry.id}"])
        view = store.game(entry).views[store.plan.rules.sides[0]]
        boards.append({address(visit, count, number): list(names[picture.id]) for number, picture in view.items()})
    rounds = by_round(table).assign(yours=lambda rows: rows["director"] == PERSON).sort_values("round")
    return {"rounds": rounds.to_dict("records"), "boards": boards}


def address(visit: Sitting, game: int, number: str) -> str:
    return f"picture-{visit.token}-{game}-{number}"


def _lines(table: Table) -> Iterator[View]:
    game, person, begun = table.game, table.person, 0
    for action in [*game.actions, None]:
        if (place := action.trial if action else game.place) == len(game.trials):
            return
        trial = game.trials[place]
        if trial.round > begun:
            begun, who = trial.round, "you describe" if trial.director == person else "your partner describes"
            yield {"kind": "round", "text": f"Round {begun}: {who}"}
        if action and action.text:
            yield {"kind": "you" if action.side == person else "partner", "text": action.text}
        if action and action.ends_trial:
            meant, picked = (int(game.number(person, id) or 0) for id in (trial.target.id, action.pick))
            picker = "You" if action.side == person else "Your partner"
            if table.is_right(action):
                kind, text = "right", f"Right: picture {meant}."
            else:
                kind, text = "wrong", f"{f'{picker} picked {picked}' if picked else 'Skipped'}. It was picture {meant}."
            yield {"kind": kind, "text": text, "meant": meant, "picked": picked, "pause": table.pause(action)}
