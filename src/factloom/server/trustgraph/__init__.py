"""TrustGraph's API, so that its SDK and commands work unchanged."""
