"""A few rows as aligned text."""

from collections.abc import Container, Iterator, Sequence


def aligned(header: Sequence[str], rows: Sequence[Sequence[object]], right: Container[int] = ()) -> Iterator[str]:
    """Yields the lines. Columns of whole numbers go to the right, as do those whose places are in `right`."""
    is_number = [place in right or all(isinstance(row[place], int) for row in rows) for place in range(len(header))]
    texts = [header, *([f"{cell:,}" if isinstance(cell, int) else str(cell or "") for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for line in texts:
        cells = zip(line, widths, is_number, strict=True)
        yield "".join(f"  {text.rjust(width) if flush else text.ljust(width)}" for text, width, flush in cells).rstrip()
