"""Any query gets data or errors as JSON, and none reaches the engine to fail there."""

import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

FIELDS = ["id", "name", "tons", "home", "_line", "_source", "__typename"]
VALUES = st.sampled_from(
    ["1", "-1", "0", "1.5", "9" * 30, '"Tern"', '""', '"\'"', '"\\u0000"', "true", "null", "[]", "[1]"]
)
TESTS = st.sampled_from(["eq", "not", "gt", "in", "not_in", "is_null", "contains", "ignore_case"])
FILTERS = st.recursive(
    st.builds("{{{}: {{{}: {}}}}}".format, st.sampled_from(FIELDS[:5]), TESTS, VALUES) | st.just("{}"),
    lambda inner: st.builds("{{{}: {}}}".format, st.sampled_from(["and", "or", "not", "tender_of_row"]), inner),
    max_leaves=3,
)
ARGUMENTS = st.lists(
    st.builds("where: {}".format, FILTERS)
    | st.builds("{}: {}".format, st.sampled_from(["limit", "offset", "order_by"]), VALUES)
    | st.builds("order: {{{}: DESC}}".format, st.sampled_from(FIELDS[:5])),
    max_size=2,
).map(lambda arguments: f"({', '.join(arguments)})" if arguments else "")
SELECTIONS = st.recursive(
    st.sampled_from(FIELDS),
    lambda inner: (
        st.builds("ship_by_tender_of{} {{ {} }}".format, ARGUMENTS, inner)
        | st.builds("tender_of_row {{ {} {} }}".format, inner, inner)
        | st.builds("ship_by_tender_of_aggregate {{ count max {{ {} }} }}".format, st.sampled_from(FIELDS))
    ),
    max_leaves=4,
)


@settings(
    max_examples=4 * int(os.getenv("FUZZ_EXAMPLES", "25")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(ARGUMENTS, SELECTIONS)
def test_queries(harbour, arguments, selection):
    answer = harbour.graphql(f"{{ ship{arguments} {{ {selection} }} }}")
    assert (answer["data"] is None) == ("errors" in answer)
    assert "The query failed" not in json.dumps(answer, allow_nan=False)
