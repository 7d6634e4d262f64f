"""Where a source's text supports a fact, and whether it does so without doubt."""
