"""Words, stems, vocabularies and integer-coded text."""
