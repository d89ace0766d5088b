"""A real server in a process of its own."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException

import pytest

from regnb.cli import main
from regnb.pages.visits.server import listen
from regnb.study.app import create_app
from regnb.study.store import Store


def test_a_kill_loses_no_acknowledged_answer_and_everyone_can_go_on(tmp_path, bench):
    study = bench.made_up_study(tmp_path, messages=40)
    with bench.running(study.folder) as (server, address), ThreadPoolExecutor(8) as threads:
        assert address.startswith("http://127.0.0.1:")
        people = [bench.Participant(address, f"p{number}") for number in range(8)]
        working = [threads.submit(person.take_part) for person in people]
        while not all(person.acknowledged for person in people) and not any(work.done() for work in working):
            time.sleep(0.005)
        server.kill()
    assert any(isinstance(work.exception(), OSError | HTTPException) for work in working)

    with bench.running(study.folder) as (_, address):
        for person in people:
            bench.Participant(address, person.name).take_part()
    with closing(Store(study)) as store:
        stored = {s.person: [answer.picture for answer in s.answers.values()] for s in store.sittings()}
    for person in people:
        assert person.acknowledged and stored[person.name][: len(person.acknowledged)] == person.acknowledged
        assert len(stored[person.name]) == 31


def test_fifty_at_once_lose_nothing(study, bench):
    report = bench.measure(study, participants=50, pause=0)
    assert report["lost"] == 0 and report["answers"] >= 50 * 4


def test_a_port_in_use(study, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["study", "serve", str(study.folder), "--port", str(taken.getsockname()[1])]) == 1
    assert "Choose another --port" in capsys.readouterr().err


def test_a_second_server_on_a_folder_is_refused(study, bench, capsys):
    with bench.running(study.folder):
        assert main(["study", "serve", str(study.folder), "--port", "0"]) == 1
    assert "Another server is running" in capsys.readouterr().err


@pytest.mark.parametrize(("address", "proxied"), [(None, 400), ("https://Lab.example/study/", 200)])
def test_on_loopback_only_its_own_names_are_answered(study, store, address, proxied):
    listen(app := create_app(study, store), "127.0.0.1", 0, address)
    hosts = {"127.0.0.1:80": 200, "LOCALHOST:9000": 200, "[::1]:9000": 200, "lab.example": proxied}
    hosts |= {"other.example": 400, "localhost.example": 400}
    assert {host: app.test_client().get("/", headers={"Host": host}).status_code for host in hosts} == hosts
