"""The planner that needs no language model: a small grammar of English questions."""
