"""Numbers, dates and other values, from the way people write them to their XSD form."""
