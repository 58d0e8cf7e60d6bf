"""The state in PostgreSQL. Only this package imports psycopg."""
