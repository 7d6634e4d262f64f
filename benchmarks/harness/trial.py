"""One contender's run of one scenario, at each size. It prints a line of JSON for each step.

python -m benchmarks.harness.trial SCENARIO CONTENDER FOLDER SIZES SERVICES
"""

import json
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.harness.interfaces import CommandLine, serving
from benchmarks.harness.job import Job
from benchmarks.harness.memory import Resident


def jobs(scenario, folder: Path, sizes: int, services: dict[str, str]) -> list[Job]:
    warm_up = Job(folder / "warm-up", scenario.SIZES[0], services, warming=True)
    return [warm_up, *(Job(folder / str(size), size, services) for size in scenario.SIZES[:sizes])]


def run_ours(scenario, interface: str, home: Path, own_jobs: list[Job]) -> None:
    """A job's collection is removed after it, so that the next one's backup holds its own data alone."""
    settings = {"cache_dir": str(home / "cache"), "rate_limit": 100_000} | scenario.settings(own_jobs[0].services)
    (home / "factloom.toml").write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
    if interface == "CLI":
        for job in own_jobs:
            job.memory = kb = CommandLine(home, job.inputs.name)
            scenario.ours(kb, job)
            kb.remove_collection(job.inputs.name)
        return
    import factloom

    with ExitStack() as stack:
        link, pid = stack.enter_context(serving(home)) if interface == "HTTP" else (None, None)
        for job in own_jobs:
            job.memory = Resident(pid) if pid else job.memory
            with factloom.open(link or home, job.inputs.name) as kb:
                scenario.ours(kb, job)
                kb.remove_collection(job.inputs.name)


def main(name: str, contender: str, folder: str, sizes: str, services: str) -> None:
    scenario, scratch = import_module(f"benchmarks.scenarios.{name}"), Path(folder, contender)
    own_jobs = jobs(scenario, Path(folder), int(sizes), json.loads(services))
    for job in own_jobs:
        job.scratch = scratch / f"scratch-{job.inputs.name}"
        job.scratch.mkdir(parents=True)
    if contender in ("peer", "engine"):
        for job in own_jobs:
            getattr(scenario, contender)(job)
    else:
        (scratch / "home").mkdir()
        run_ours(scenario, contender, scratch / "home", own_jobs)


if __name__ == "__main__":
    main(*sys.argv[1:])
