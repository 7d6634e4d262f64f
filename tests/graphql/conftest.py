import json

import pytest
from harbour import add_harbour

import factloom


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with factloom.open(tmp_path_factory.mktemp("graphql") / "kb") as kb:
        yield kb


@pytest.fixture(scope="module")
def harbour(empty):
    add_harbour(empty)
    return empty


@pytest.fixture(scope="module")
def data(empty):
    """The data of an answer that is whole, and is JSON."""

    def data(query, variables=None, operation_name=None):
        answer = empty.graphql(query, variables, operation_name)
        assert list(answer) == ["data"], answer
        return json.loads(json.dumps(answer["data"], allow_nan=False))

    return data
