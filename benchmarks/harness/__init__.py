"""Runs a scenario's contenders, each in a process of its own, and reports their figures."""
