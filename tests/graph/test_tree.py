"""The B-tree, against a Python set."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paged import MemoryPages

from factloom.stores.graph import tree as module
from factloom.stores.graph.tree import LAST, Tree

LINES = st.sets(st.text("ab\t", min_size=1, max_size=7).map(str.encode), max_size=60)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(LINES, st.lists(st.tuples(st.text("ab\t", max_size=2), LINES), max_size=5), st.sampled_from([1, 12, 60]))
def test_every_root_keeps_its_own_lines(lines, steps, page_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "PAGE_BYTES", page_bytes)
        tree = Tree.build(pages := MemoryPages(), sorted(lines))
        states = [(tree.root, lines)]
        for start, added in steps:
            removed = {line for line in lines if line.startswith(start.encode())}
            tree.change(removed, added)
            states.append((tree.root, lines := lines - removed | added))

    def found(root, *starts):
        return [line for page in Tree(pages, root).scan([(start, start + LAST) for start in starts]) for line in page]

    for root, held in states:
        for starts in ((b"",), (b"a\t", b"ab", b"b\ta")):
            assert found(root, *starts) == sorted(line for line in held if line.startswith(starts))
    pages.seen.clear()
    found(tree.root, b"")
    assert pages.seen - {0} == set(range(1, len(pages.stored))) - set(tree.replaced)
