"""Who is compared on what text: budgets, halves and controls. Reads and writes nothing."""
