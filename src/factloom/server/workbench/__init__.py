"""The web workbench: plain ES modules and CSS, which use the HTTP API as any other client does."""
