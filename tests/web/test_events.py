import json

from mdproto.web.events import Events
from tests.web.served import through


def moves(events):
    return [(event["task"], event["to"]) for event in events if event["event"] == "move"]


def moved(task, to):
    return lambda event: moves([event]) == [(task, to)]


def test_events_come_from_now_from_the_start_or_from_an_id_with_no_gap(repo, server):
    server.verb("block", id="T111", reason="before")
    with server.events() as events:
        repo.mdproto("task", "dispatch", "T113")
        live = through(events, moved("T113", "ready"))
    assert moves(live) == [("T113", "ready")]

    server.verb("unblock", id="T111")
    server.verb("block", id="T113", reason="while away")
    last = moved("T113", "blocked")
    with server.events(since=live[-1]["id"]) as events:
        missed = through(events, last)
    assert moves(missed) == [("T111", "ready"), ("T113", "blocked")]
    assert missed[-1]["reason"] == "while away"
    with server.events(since=0, headers={"Last-Event-ID": str(live[-1]["id"])}) as events:
        assert through(events, last) == missed

    with server.events(since=0) as events:
        everything = through(events, last)
    assert moves(everything)[0] == ("T110", "done")
    assert everything[-len(live + missed) :] == live + missed
    assert [event["id"] - everything[0]["id"] for event in everything] == list(range(len(everything)))
    assert server.http.get("/events?since=soon").status_code == 400


def test_a_restart_ends_the_stream_and_the_next_server_replays_what_was_missed(repo, serve_command, serve):
    first = serve_command("--as", "PM")
    with first.events(since=0) as events:
        seen = through(events, lambda event: event["event"] == "board")
        first.process.process.terminate()
        seen += events
    assert first.process.wait() == 0
    repo.mdproto("task", "dispatch", "T113")
    repo.mdproto("task", "block", "T110", "--reason", "again")
    second = serve()
    assert second.token != first.token
    with second.events(since=seen[-1]["id"]) as events:
        replay = through(events, lambda event: event["event"] == "board")
    assert replay[0]["event"] == "reset"
    assert moves(replay)[-2:] == [("T113", "ready"), ("T110", "blocked")]


def test_a_client_further_behind_than_is_kept_is_told_so():
    events = Events(kept=2)
    start = events.last
    events.add({"event": name} for name in "abc")

    def names(since):
        return [json.loads(frame.partition("data: ")[2])["event"] for frame in events.after(since)[0]]

    assert [names(start + n) for n in range(4)] == [["reset", "b", "c"], ["b", "c"], ["c"], []]
