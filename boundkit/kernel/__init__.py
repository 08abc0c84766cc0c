"""All that a proof is checked by. Nothing else can make a Theorem."""
