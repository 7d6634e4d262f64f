"""Where a keyspace is. Reading that needs no driver."""

import re
from typing import NamedTuple

from factloom.errors import Error

_URL = re.compile(r"cassandra://(?P<hosts>[\w.,-]+)(?::(?P<port>\d{1,5}))?(?:/(?P<keyspace>\w{1,48})?)?", re.ASCII)


class Location(NamedTuple):
    hosts: list[str]
    port: int
    keyspace: str


def location_of(url: str) -> Location:
    if not (found := _URL.fullmatch(url)) or int(found["port"] or 0) >= 2**16:
        raise Error(
            "A Cassandra URL is cassandra://HOST,HOST:PORT/KEYSPACE, where the keyspace has letters, digits and _. "
            "Give credentials in cassandra_user and cassandra_password."
        )
    return Location(found["hosts"].split(","), int(found["port"] or 9042), found["keyspace"] or "factloom")
