import pytest
from regnb.partner.shortening import shorter_forms


@pytest.mark.parametrize(
    ("name", "among", "never"),
    [
        ("a man in a blue shirt riding a green bike", "man riding a green bike", "man riding"),
        ("the boy with a woman sitting on the back", "boy with a woman", "boy sitting on the back"),
        ("the other small grey one again?", "grey one", "other small grey one"),
        ("a girl w/ a kite in front of a barn", "girl with a kite", "girl with a kite in front"),
        ("a bike with a boy on the back near a wall", "bike with a boy on the back", "bike with a boy near a wall"),
        ("a woman is holding a cake, she has a hat", "woman holding a cake", "woman holding a cake, she has a hat"),
        ("a light blue old bus", "light blue old bus", "light old bus"),
        ("a red car parked by a wall", "red car", "red car parked"),
    ],
)
def test_a_name_is_cut_only_where_it_stays_true(name, among, never):
    forms = set(shorter_forms(name))
    assert among in forms and never not in forms
