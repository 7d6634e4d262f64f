PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-browser test-servers test-ollama lint bench lock

demo: .venv/installed
	$(BIN)/factloom demo

test: .venv/installed-dev .tools/trustgraph/installed
	$(BIN)/pytest -n 2 -m "not (browser or servers or ollama)"

# Needs chromium on the PATH.
test-browser: .venv/installed-dev
	$(BIN)/pytest -m browser

# Needs PostgreSQL's server, and Java 17, Maven and micromamba, with which it fetches the servers into .tools/.
test-servers: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m servers

# Needs `ollama` on the PATH, or in .tools/ollama/bin.
test-ollama: .venv/installed-dev
	$(BIN)/pytest -m ollama

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For fewer scenarios, or those on Cassandra, see `make bench OPTIONS=--help`.
bench: .venv/installed-dev .tools/peers/installed
	$(BIN)/python -m benchmarks $(OPTIONS)

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

# TrustGraph's stock clients bring three brokers' drivers, so they live apart.
.tools/trustgraph/installed:
	$(PYTHON) -m venv --clear .tools/trustgraph
	.tools/trustgraph/bin/pip install --quiet trustgraph-base==2.11.1 trustgraph-cli==2.11.1
	touch $@

.tools/peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv --clear .tools/peers
	.tools/peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.lock
	touch $@
