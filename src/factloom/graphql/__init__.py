"""GraphQL over the tables: generated from the schemas, and compiled to plans."""
