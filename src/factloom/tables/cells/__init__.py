"""How cells spell their values, as SQL that reads them."""
