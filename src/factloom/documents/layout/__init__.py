"""Words placed on pages, by a PDF or a scan, back into paragraphs in reading order."""
