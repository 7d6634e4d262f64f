"""Cycles, dangling terms and contradictions."""
