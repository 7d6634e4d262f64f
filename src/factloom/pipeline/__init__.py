"""The stages that take a source into the record, and the runner that calls them."""
