"""The reader of TeX documents."""
