"""The figures on Admin's insights page. Each module counts one section's in the database."""
