"""Small models whose quantities are exact, and the search over them."""
