"""A server's jobs, each as JSON."""

from factloom.stores.record.database import Database
from factloom.stores.record.record import Record

KEPT_JOBS = 100

_LATEST = "FROM jobs WHERE collection = ? ORDER BY created DESC LIMIT ?"


def add_job(record: Record, id: str, created: str, job: str) -> None:
    """Store a new job, and delete the ended ones that are no longer among the latest."""
    run = record.database.run
    with record.database.writing():
        record.create()
        run("INSERT INTO jobs VALUES (?, ?, ?, 0, ?, 0)", [id, record.key, created, job])
        older = f"DELETE FROM jobs WHERE collection = ? AND ended = 1 AND id NOT IN (SELECT id {_LATEST})"
        run(older, [record.key, record.key, KEPT_JOBS])


def update_job(database: Database, id: str, job: str) -> None:
    with database.writing():
        database.run("UPDATE jobs SET job = ? WHERE id = ? AND ended = 0", [job, id])


def cancel_job(database: Database, id: str) -> None:
    with database.writing():
        database.run("UPDATE jobs SET cancelled = 1 WHERE id = ?", [id])


def cancelled_jobs(database: Database) -> list[str]:
    with database.reading():
        return database.column("SELECT id FROM jobs WHERE ended = 0 AND cancelled = 1")


def end_job(database: Database, id: str, job: str) -> None:
    with database.writing():
        database.run("UPDATE jobs SET ended = 1, job = ? WHERE id = ?", [job, id])


def abandon_job(database: Database, id: str, job: str) -> str:
    """End it, unless it ended just before its server did. Returns it as it then stands."""
    with database.writing():
        database.run("UPDATE jobs SET ended = 1, job = ? WHERE id = ? AND ended = 0", [job, id])
        return database.value("SELECT job FROM jobs WHERE id = ?", [id]) or job


def latest_jobs(record: Record) -> list[str]:
    with record.database.reading():
        return record.database.column(f"SELECT job {_LATEST}", [record.key, KEPT_JOBS])


def stored_job(database: Database, workspace: str, id: str) -> str | None:
    with database.reading():
        sql = "SELECT job FROM jobs JOIN collections USING (collection) WHERE workspace = ? AND id = ?"
        return database.value(sql, [workspace, id]) or None


def forget_jobs(record: Record) -> None:
    """Delete the collection's ended jobs, as any report may quote a source that has been removed."""
    with record.database.writing():
        record.database.run("DELETE FROM jobs WHERE collection = ? AND ended = 1", [record.key])
