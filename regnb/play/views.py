"""All that reaches a person's page. Pictures are known there by the person's own numbers, and by nothing else."""

from collections.abc import Iterator
from typing import Any

from regnb.games.game import QUESTIONS
from regnb.play.live import LiveGame
from regnb.play.lobby import Lobby
from regnb.play.store import PERSON, Sitting, Store

View = dict[str, Any]


def waiting(lobby: Lobby, ahead: int | None) -> View:
    if ahead is None:
        return {"prompt": "The pictures are being sorted. The game starts by itself in a moment.", "busy": True}
    place = f"{ahead} {'is' if ahead == 1 else 'are'} before you" if ahead else "You are next"
    cause = "All places are taken" if lobby.able else "Your partner cannot take a new game just now"
    return {"prompt": f"{cause}. {place}. Keep this page open, and the game starts by itself."}


def playing(lobby: Lobby, live: LiveGame, visit: Sitting, boards: int) -> View:
    with live.lock:
        game, unseen = live.game, lobby.unseen(live)
        trial = game.trials[min(game.place, len(game.trials) - 1)]
        looking = f"Your partner has {unseen} picture{'s' * (unseen != 1)} still to look at." if unseen else ""
        if not game.turn:
            prompt = "This board is done."
        elif game.turn == live.player:
            held = looking and live.director == live.player
            failure = "Your partner could not answer."
            prompt = failure if live.failed else looking if held else "Your partner is thinking."
        elif live.director == live.player:
            left = QUESTIONS - len(game.actions_in(game.place)) // 2
            asking = f", or ask ({left} question{'s' * (left > 1)} left)." if left else "."
            prompt = f"Pick the picture that they mean{asking}"
        elif game.actions_in(game.place):
            prompt = "Answer them about the framed picture."
        else:
            prompt = "Describe the framed picture."
        return {
            "step": live.step,
            "trial": f"{live.number}.{game.place}",
            "heading": f"Board {live.number} of {boards}, round {trial.round} of {game.rounds}"
            if boards > 1
            else f"Round {trial.round} of {game.rounds}",
            "progress": game.place / len(game.trials),
            "pictures": [address(visit, live.number, number) for number in game.views[live.person]],
            "target": int(str(game.number(live.person, trial.target.id))) if live.director == live.person else None,
            "matching": live.director == live.player,
            "lines": list(_lines(live)),
            "prompt": prompt,
            "note": "" if looking == prompt else looking,
            "may": ["next"] if lobby.may_go_on(live) else live.may,
            "busy": (game.turn == live.player or live.busy) and not live.failed,
            "over": not game.turn and live.number == boards,
            "names": live.names,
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


def _lines(live: LiveGame) -> Iterator[View]:
    game, person, begun = live.game, live.person, 0
    for step, action in enumerate([*game.actions, None]):
        if (place := action.trial if action else game.place) == len(game.trials):
            return
        trial = game.trials[place]
        if trial.round > begun:
            begun, who = trial.round, "you describe" if trial.director == person else "your partner describes"
            yield {"kind": "round", "text": f"Round {begun}: {who}"}
        thoughts = {"chances": chances} if (chances := live.chances.get(step)) else {}
        if action and action.text:
            yield {"kind": "you" if action.side == person else "partner", "text": action.text, **thoughts}
        if action and action.ends_trial:
            meant, picked = (int(game.number(person, id) or 0) for id in (trial.target.id, action.pick))
            picker = "You" if action.side == person else "Your partner"
            if live.is_right(action):
                kind, text = "right", f"Right: picture {meant}."
            else:
                ending = f"{picker} picked {picked}" if picked else "Skipped" if action.failure else "No pick"
                kind, text = "wrong", f"{ending}. It was picture {meant}."
            yield {
                "kind": kind,
                "text": text,
                "meant": meant,
                "picked": picked,
                "pause": live.pause(action),
                **thoughts,
            }
