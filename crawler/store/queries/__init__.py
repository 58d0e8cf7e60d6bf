"""The read-only queries behind the reports."""
