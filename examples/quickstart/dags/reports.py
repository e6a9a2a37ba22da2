from typing import TypedDict


class Order(TypedDict):
    quantity: int
    price: int


def revenue(orders: list[Order]) -> int:
    return sum(order["quantity"] * order["price"] for order in orders)


def takings(orders: list[Order], target: int) -> str:
    taken = revenue(orders)
    return f"{taken:,} from {len(orders)} orders, against a target of {target:,} ({taken - target:+,})"


def product_total(product: str, orders: list[Order]) -> tuple[int, str]:
    return revenue(orders), product


def ranking(totals: list[tuple[int, str]]) -> None:
    """What a task prints is in its log."""
    best = max(total for total, _ in totals)
    for total, product in sorted(totals, reverse=True):
        print(f"{product:<10}{total:>7,}  {'#' * round(30 * total / best)}")
