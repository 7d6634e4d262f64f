import asyncio
from threading import Event

from factloom.server.turns import Turns


def test_a_look_up_passes_questions_that_wait():
    index_is_built, queue = Event(), Turns()

    async def visit():
        questions = asyncio.gather(*(queue.run(lambda: index_is_built.wait(60)) for _ in range(20)))
        await asyncio.sleep(0)
        await queue.run(index_is_built.set)
        return await questions

    assert all(asyncio.run(visit()))
