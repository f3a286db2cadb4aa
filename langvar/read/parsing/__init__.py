"""What several formats share: JSON records, and lines of n-grams."""
