"""Proofs that apply earlier steps and theorems at other values, by cases or by induction."""
