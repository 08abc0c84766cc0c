"""Derivation files: from Markdown or TeX to statements, to steps, to a report."""
