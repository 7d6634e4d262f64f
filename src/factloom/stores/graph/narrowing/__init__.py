"""For a graph on a server: fetch what a query can touch, so that Oxigraph can answer it in memory."""
