"""Prints a Markdown table a row at a time, as the figures come in."""


def print_row(cells: list[str]) -> None:
    print(f"| {cells[0]:<24} | " + " | ".join(f"{c:>9}" for c in cells[1:]) + " |", flush=True)


def print_head(titles: list[str]) -> None:
    print_row(titles)
    print_row(["-" * 24, *["--------:"] * (len(titles) - 1)])
