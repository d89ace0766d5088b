from urllib.parse import urlsplit

import pytest

import regnb
from regnb.pages.visits.links import personal_links, read_link
from regnb.study.app import create_app


def query(name, secret="secret"):
    [link] = personal_links(secret, "https://example.org/study", [name]).values()
    assert link.startswith("https://example.org/study/?participant=")
    return urlsplit(link).query


@pytest.mark.parametrize("name", ["José+1", " josé+1\r", "Jose\u0301+1"])
def test_a_name_as_it_was_pasted_gets_the_same_link(name):
    visitor = read_link("secret", query(name), "")
    assert query(name) == query("josé+1") and (visitor.person, visitor.proven) == ("josé+1", True)


@pytest.mark.parametrize("link", [query("ann")[:-1], query("ann").replace("ann", "bo"), query("ann", "another study")])
def test_a_damaged_personal_link_says_so(link):
    with pytest.raises(regnb.RegnbError, match="cut short or changed"):
        read_link("secret", link, "")


@pytest.mark.parametrize(
    ("address", "name", "message"),
    [
        ("example.org", "ann", "not the study's address"),
        ("https://example.org/?participant=bo", "ann", "not the study's address"),
        ("https://example.org", "Ann Lee", "cannot be a name"),
        ("https://example.org", " ", "cannot be a name"),
    ],
)
def test_what_makes_no_link(address, name, message):
    with pytest.raises(regnb.RegnbError, match=message):
        personal_links("secret", address, [name])


def test_a_personal_link_opens_a_sitting_that_began_without_it(study, store):
    app = create_app(study, store)
    sitting = app.test_client().post("/?PROLIFIC_PID=ann&SESSION_ID=1", data={"consent": "yes"}).location
    assert app.test_client().get("/?" + query("ann", study.plan.secret)).location == sitting
    assert app.test_client().get("/?" + query("bo", study.plan.secret)).status_code == 200
