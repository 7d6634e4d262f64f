import asyncio
from threading import Event

from factloom.server import turns


def test_a_look_up_does_not_queue_behind_questions_that_wait(monkeypatch):
    monkeypatch.setattr(turns, "_SECONDS_A_TURN", 600)
    index_is_built, queue = Event(), turns.Turns()

    async def visit():
        questions = asyncio.gather(*(queue.run("ask", lambda: index_is_built.wait(60)) for _ in range(100)))
        await asyncio.sleep(0)
        await queue.run("facts", index_is_built.set)
        return await questions

    assert all(asyncio.run(visit()))
