"""The Model Context Protocol: a knowledge base as tools for an agent."""
