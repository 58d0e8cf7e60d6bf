"""What a run knows of each product that it expected. The numbers are stored in the catalogue's column `carried`."""

SEEN = 0
UNCHECKED = 1  # no evidence either way
DOUBTED = 2  # it seems to be gone, and a later run must confirm that
REMOVED = 3  # in this run only; it is how a product that returns is known again
DROPPED = 4  # likewise, for a product whose site or address the user has stopped tracking

IS_KNOWN = f"carried < {REMOVED}"
HAS_LEFT = f"carried >= {REMOVED}"  # spelt as the index on it is
LINEAGE = "coalesce(lineage, identity)"
