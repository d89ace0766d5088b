import regnb

from ..study.conftest import page

__all__ = ["page"]


def test_the_replay_steps_through_each_game_and_keeps_text_as_text(page, board, colours, tmp_path):
    class Hostile(colours):
        def reply(self, message, target=None):
            return f"</script><b>{super().reply(message, target)}"

    trials = regnb.play_games([colours, Hostile], colours, pictures=board, rounds=2, output=tmp_path / "out")
    page.goto((tmp_path / "out/replay.html").as_uri())
    assert page.get_by_role("button", name="Previous").is_disabled() and page.locator(".rx-pictures img").count() == 4
    page.locator("select").select_option(index=1)
    for _ in range(7):
        page.get_by_role("button", name="Next").click()
    last = trials.iloc[-1]
    page.reload()
    assert page.get_by_role("button", name="Next").evaluate("next => getComputedStyle(next).opacity") == "0.4"
    assert page.locator(".rx-place").inner_text() == "Round 2, trial 8 of 8"
    assert page.locator(".rx-target.rx-picked img").get_attribute("alt") == last["target"]
    assert page.locator(".rx-talk").inner_text().count(last["expression"]) == 2
