from threading import Barrier
from time import sleep

import taskorder
from taskorder.runtime import threads


def test_every_core_works_at_once(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 5)
    meeting = Barrier(5, timeout=30)
    assert sorted(threads.in_parallel(lambda _: meeting.wait(), range(5))) == list(range(5))


def test_training_gives_the_same_on_any_number_of_cores(assistant, repairs_file, monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 7)
    assert taskorder.train(taskorder.read_records(repairs_file)).state.to_bytes() == assistant.state.to_bytes()


def test_work_that_has_not_begun_is_dropped_when_the_caller_leaves(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 1)
    begun = []
    results = threads.in_parallel(lambda item: (begun.append(item), sleep(0.01)), range(1000))
    next(results)
    results.close()
    assert len(begun) < 1000
