"""Messages that workers have given up on. They are kept here, not on the broker, so that `remove` can purge them."""

from typing import NamedTuple

from factloom.stores.record.database import Database


class Letter(NamedTuple):
    time: str
    topic: str
    reason: str
    collection: int | None
    source: str
    ticket: int | None
    chunk: int | None
    properties: str
    body: str
    """In base64."""


def put_letter(database: Database, letter: Letter) -> None:
    marks = ", ".join("?" * len(letter))
    database.run(f"INSERT INTO dead_letters ({', '.join(Letter._fields)}) VALUES ({marks})", letter)


def letter_summaries(database: Database) -> list[tuple[int, str, str, str, str, str, str]]:
    sql = (
        "SELECT id, time, topic, coalesce(workspace, ''), coalesce(name, ''), source, reason "
        "FROM dead_letters LEFT JOIN collections USING (collection) ORDER BY id"
    )
    return database.run(sql).fetchall()


def stored_letter(database: Database, id: int) -> Letter | None:
    row = database.run(f"SELECT {', '.join(Letter._fields)} FROM dead_letters WHERE id = ?", [id]).fetchone()
    return Letter._make(row) if row else None


def delete_letter(database: Database, id: int) -> None:
    database.run("DELETE FROM dead_letters WHERE id = ?", [id])
