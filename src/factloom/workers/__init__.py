"""What `factloom worker` runs: the stages of a load, and the services that answer requests."""
