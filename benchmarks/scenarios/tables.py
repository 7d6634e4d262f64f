"""Rows, beside DuckDB. TrustGraph has no embedded store: its rows are compared on Cassandra."""

TITLE, SIZES = "A CSV file of {} rows, with no schema", (1000, 100_000, 1_000_000)
ENGINE = "DuckDB"
LOAD = "Load and index CSV"
COLUMNS = "id, customer, city, quantity, weight, placed"
# A request, and the same in SQL. Each $ is the turn's number.
REQUESTS = {
    "GraphQL: by key": (
        f"{{ orders(where: {{id: {{eq: $}}}}) {{ {COLUMNS} }} }}",
        f"SELECT {COLUMNS} FROM orders WHERE id = $",
    ),
    "GraphQL: filter and group": (
        "{ orders_groups(by: city, where: {weight: {gt: $}}) { key { city } count avg { weight } } }",
        "SELECT city, count(*), avg(weight) FROM orders WHERE weight > $ GROUP BY city ORDER BY city",
    ),
    "GraphQL: up to 10,000 rows": (
        f"{{ orders(where: {{id: {{not: $}}}}, limit: 10000) {{ {COLUMNS} }} }}",
        f"SELECT {COLUMNS} FROM orders WHERE id != $ LIMIT 10000",
    ),
}
QUESTIONS = {
    "Question: filter and group": (
        "What is the average weight of orders with a weight over $ for each city?",
        "SELECT city, avg(weight) FROM orders WHERE weight > $ GROUP BY city",
    ),
}


def settings(services):
    return {"search_embeddings": False}


def write(job):
    import duckdb

    rows = job.size
    duckdb.sql(
        f"SELECT i * 7919 % {rows} AS id, 'Customer ' || hash(i) % {rows // 4} AS customer, "
        "'City ' || hash(i + 1) % 50 AS city, hash(i + 2) % 50 AS quantity, hash(i + 3) % 100000 / 100 AS weight, "
        f"DATE '2020-01-01' + (i % 1500)::INT AS placed FROM range({rows}) t(i)"
    ).write_csv(str(job.inputs / "orders.csv"))


def time_each(job, steps, side, answer):
    for step, texts in steps.items():
        job.often(step, lambda turn, text=texts[side]: answer(text.replace("$", str(turn))))


def ours(kb, job):
    job.once(LOAD, lambda: kb.add(job.inputs / "orders.csv"))
    time_each(job, REQUESTS, 0, kb.graphql)
    time_each(job, QUESTIONS, 0, kb.ask)


def engine(job):
    import duckdb

    def load():
        [(rows,)] = database.execute(
            "CREATE TABLE orders AS FROM read_csv(?)", [str(job.inputs / "orders.csv")]
        ).fetchall()
        database.execute("CREATE INDEX by_id ON orders (id); CHECKPOINT")
        return rows

    with duckdb.connect(job.scratch / "bare.duckdb") as database:
        database.execute("SET enable_progress_bar = false")
        job.once(LOAD, load)
        time_each(job, REQUESTS | QUESTIONS, 1, lambda sql: database.execute(sql).fetchall())
