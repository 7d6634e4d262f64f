"""Times factloom through the library, HTTP and the command line, beside its peers and its bare engines.

`make bench` runs the embedded scenarios. Those on Cassandra start a node, which needs Java 17 and Maven. Linux only.
"""

import argparse
import json
import subprocess
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import report
from benchmarks.harness.services import start_services
from benchmarks.harness.trial import jobs
from benchmarks.scenarios import EMBEDDED, ON_CASSANDRA

ROOT = Path(__file__).parents[1]
PEERS_PYTHON = ROOT / ".tools" / "peers" / "bin" / "python"
CONTENDERS = ("library", "HTTP", "CLI", "peer", "engine")


def measure(name: str, contenders: list[str], sizes: int, services: dict[str, str]) -> tuple[list[dict], list[str]]:
    """The scenario's figures, and the contenders that failed."""
    scenario, figures, failed = import_module(f"benchmarks.scenarios.{name}"), [], []
    with TemporaryDirectory() as folder:
        for job in jobs(scenario, Path(folder), sizes, services):
            job.inputs.mkdir()
            scenario.write(job)
        for contender in contenders:
            if contender in ("peer", "engine") and not hasattr(scenario, contender):
                continue
            print(f"{name}: {contender}", file=sys.stderr)
            python = PEERS_PYTHON if contender == "peer" else sys.executable
            arguments = [name, contender, folder, str(sizes), json.dumps(services)]
            trial = [python, "-m", "benchmarks.harness.trial", *arguments]
            run = subprocess.run(trial, cwd=ROOT, stdout=subprocess.PIPE, check=False)
            figures += [json.loads(line) | {"contender": contender} for line in run.stdout.splitlines()]
            failed += [f"{name}: {contender} failed"] * bool(run.returncode)
    return figures, failed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = [*EMBEDDED, *ON_CASSANDRA]
    parser.add_argument("--scenarios", nargs="*", choices=names, default=EMBEDDED)
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--sizes", type=int, choices=(1, 2, 3), default=3, help="how many, from the smallest")
    parser.add_argument("--keep", type=Path, default=ROOT / ".tools" / "figures", help="where figures are kept")
    parser.add_argument("--publish", action="store_true", help="write the kept figures and their chart into the docs")
    options, faults = parser.parse_args(), []
    options.keep.mkdir(parents=True, exist_ok=True)
    for name in options.scenarios:
        with ExitStack() as stack:
            services = start_services(stack, cassandra=name in ON_CASSANDRA)
            figures, failed = measure(name, options.contenders, options.sizes, services)
        (options.keep / f"{name}.json").write_text(json.dumps(figures))
        results = report.Results(name, figures)
        faults += failed + results.disagreements()
        print(results.table(), flush=True)
    if options.publish and not faults:
        kept = [report.Results(name, json.loads((options.keep / f"{name}.json").read_text())) for name in names]
        report.publish(kept, ROOT / "docs")
    print(*faults, sep="\n", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
