"""A server's jobs, each as JSON."""

from factloom.stores.record.database import Database
from factloom.stores.record.record import Record

KEPT_JOBS = 100

_LATEST = "FROM jobs WHERE collection = ? ORDER BY created DESC LIMIT ?"


def add_job(record: Record, id: str, created: str, job: str) -> None:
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
        return [id for (id,) in database.run("SELECT id FROM jobs WHERE ended = 0 AND cancelled = 1")]


def end_job(database: Database, id: str, job: str) -> None:
    with database.writing():
        database.run("UPDATE jobs SET ended = 1, job = ? WHERE id = ?", [job, id])


def abandon_job(database: Database, id: str, job: str) -> str:
    """End it, unless it ended just before its server did. Returns it as it then stands."""
    with database.writing():
        database.run("UPDATE jobs SET ended = 1, job = ? WHERE id = ? AND ended = 0", [job, id])
        return next((stands for (stands,) in database.run("SELECT job FROM jobs WHERE id = ?", [id])), job)


def latest_jobs(record: Record) -> list[str]:
    with record.database.reading():
        return [job for (job,) in record.database.run(f"SELECT job {_LATEST}", [record.key, KEPT_JOBS])]


def stored_job(database: Database, workspace: str, id: str) -> str | None:
    with database.reading():
        sql = "SELECT job FROM jobs JOIN collections USING (collection) WHERE workspace = ? AND id = ?"
        return next((job for (job,) in database.run(sql, [workspace, id])), None)


def forget_jobs(record: Record) -> None:
    """Any report may quote a source that has been removed."""
    with record.database.writing():
        record.database.run("DELETE FROM jobs WHERE collection = ? AND ended = 1", [record.key])
