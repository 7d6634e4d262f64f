"""Measures the server: time to ready, many clients during an ingest, and idle memory.

    python -m benchmarks.clients [--clients 200] [--seconds 20] [--pause 1]

Linux only. The clients run on the same machine, so they use bare sockets, which cost little.
"""

import argparse
import asyncio
import json
import os
import random
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import factloom
from benchmarks.harness.interfaces import serving
from benchmarks.harness.memory import Resident
from benchmarks.scenarios.builtin import SENTENCES

DEMO = Path(factloom.__file__).parent / "demo"
IDLE_SECONDS = 70
SHIPS, PORTS = 1000, 5000
SYLLABLES = ("ka", "vik", "nes", "or", "sund", "ha", "dal", "mo", "ber", "lin", "sto", "ray", "tu", "fel", "gri")

Request = tuple[str, dict[str, object]]


def name(number: int) -> str:
    return "".join(SYLLABLES[number * 7919 // 15**place % 15] for place in range(4)).title()


def fill(home: Path) -> None:
    table = home.with_name("harbours.csv")
    table.write_text("code,name,depth\n" + "".join(f"{n},{name(n)} Harbour,{n % 30}\n" for n in range(PORTS)))
    ships = range(PORTS, PORTS + SHIPS)
    text = "\n\n".join(f"The ferry {name(n)} calls at {name(n % 50)}." for n in ships)
    calls = [factloom.Candidate(name(n), "callsAt", name(n % 50), "Ferry", "Port") for n in ships]
    with factloom.open(home) as kb:
        kb.add_ontology(DEMO / "ferries.ttl")
        kb.add_text(text, "fleet.txt", candidates=calls)
        kb.add(table)
        kb.refresh()


def requests(chance: random.Random) -> dict[str, Request]:
    port, ship = chance.randrange(PORTS), name(PORTS + chance.randrange(SHIPS))
    return {
        "row": ("graphql", {"query": f"{{ harbours(where: {{code: {{eq: {port}}}}}) {{ name depth }} }}"}),
        "facts": ("facts", {"about": ship}),
        "sparql": ("sparql", {"query": f'SELECT ?port {{ ?ship rdfs:label "{ship}" ; :callsAt ?port }}'}),
        "search": ("find", {"text": f"{name(port)[:-1]} Harbor", "schema": "harbours"}),
        "question": ("ask", {"question": f"Which ports does {ship} call at?"}),
    }


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.address, self.token = urlsplit(url), token

    async def connect(self) -> "Client":
        self.reader, self.writer = await asyncio.open_connection(self.address.hostname, self.address.port)
        return self

    async def call(self, method: str, arguments: dict[str, object]) -> tuple[float, bool]:
        """Its seconds, and whether it gave a result with something in it."""
        body, started = json.dumps(arguments), time.perf_counter()
        head = f"POST /v1/{method} HTTP/1.1\r\nHost: kb\r\nAuthorization: Bearer {self.token}\r\n"
        self.writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        headers = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        reply = await self.reader.readexactly(int(re.findall(r"content-length: (\d+)", headers)[0]))
        empty = reply == b"[]" or any(sign in reply for sign in (b'"errors"', b'"answered":false', b'"rows":[]'))
        return time.perf_counter() - started, headers.startswith("HTTP/1.1 200") and not empty


def processor_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


async def load(home: Path, url: str, token: str, pid: int, clients: int, seconds: float, pause: float) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    failures: dict[str, int] = defaultdict(int)
    with factloom.open(home) as kb:
        tokens = [kb.create_token(f"client {number}").secret for number in range(clients)]
    for method, arguments in requests(random.Random(0)).values():
        await (await Client(url, token).connect()).call(method, arguments)

    def add(first: int) -> int:
        """Real extraction of a document a job, with sentences that need the built-in model."""
        file = home.with_name(f"news-{first}.txt")
        sentences = (SENTENCES[n % 3].format(name(n), name(n + 9), name(n % 50)) for n in range(first, first + 5))
        file.write_text(" ".join(sentences))
        with factloom.open(url, token=token) as kb:
            report = kb.add(file)
        failures["ingest"] += len(report.failed)
        return len(report.added)

    def ingest() -> int:
        added = 0
        while time.monotonic() < end:
            added += add(20_000 + added * 5)
        return added

    async def visit(number: int) -> None:
        chance, client = random.Random(number), await Client(url, tokens[number]).connect()
        while await asyncio.sleep(chance.uniform(0, 2 * pause), True) and time.monotonic() < end:
            kind, request = chance.choice([*requests(chance).items()])
            taken, worked = await client.call(*request)
            times[kind].append(taken)
            failures[kind] += not worked

    add(10_000)
    end, used = time.monotonic() + seconds, processor_seconds(pid)
    added, *_ = await asyncio.gather(asyncio.to_thread(ingest), *map(visit, range(clients)))
    used, elapsed = processor_seconds(pid) - used, time.monotonic() - end + seconds
    print(f"The server used {used:.1f} s of processor time in {elapsed:.1f} s")
    times["all"], failures["all"] = [taken for kind in times for taken in times[kind]], sum(failures.values())
    print(f"{clients} clients, {pause:g} s between requests on average, while {added} documents were added:")
    for kind, taken in times.items():
        cuts = statistics.quantiles(taken, n=20)
        print(f"  {kind:9}{len(taken):6} requests {failures[kind]:4} failed  p50 {cuts[9]:.3f} s  p95 {cuts[18]:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--pause", type=float, default=1, help="a client's mean wait between requests")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        fill(home := Path(folder, "kb"))
        started = time.monotonic()
        with serving(home) as (link, pid):
            url, _, token = link.partition("/?token=")
            print(f"Ready after {time.monotonic() - started:.2f} s, with {Resident(pid).now():.0f} MB")
            asyncio.run(load(home, url, token, pid, options.clients, options.seconds, options.pause))
            print(f"Afterwards, with every model loaded: {Resident(pid).now():.0f} MB")
            time.sleep(IDLE_SECONDS)
            print(f"After {IDLE_SECONDS} idle seconds: {Resident(pid).now():.0f} MB")


if __name__ == "__main__":
    main()
