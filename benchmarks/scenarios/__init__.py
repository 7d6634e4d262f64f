"""A scenario is a job that users do, as timed steps. Its module has:

    TITLE, SIZES        what it is and what a size counts; a small size, the usual one, and ten times that
    PEER, ENGINE        the names of what it is compared with, if anything
    settings(services)  those of factloom's that differ from the defaults
    write(job)          makes the input files
    ours(kb, job)       the steps, through the library, HTTP or the command line
    peer(job)           the same steps, as far as the peer has them; it runs in the peers' environment
    engine(job)         the same steps, on the bare engine under factloom

The two environments have different packages, so each function imports what it needs.
"""

EMBEDDED = ("documents", "ontology", "facts", "builtin", "graph", "tables", "search")
ON_CASSANDRA = ("cassandra_rows", "cassandra_graph")
