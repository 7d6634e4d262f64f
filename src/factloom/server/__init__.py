"""The server: each interface is a thin layer on `Service`, and that on the facade."""
