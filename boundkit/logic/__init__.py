"""Exact terms and statements about them: what the kernel reasons with."""
