"""Reading users' files, and deciding what each column is."""
