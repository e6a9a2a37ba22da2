import random


def total(of: str, ds: str, params: dict[str, object]) -> int:
    dice = random.Random(f"{of} {ds} {params['region']}")
    most = 600_000 if of == "sales" else 9_000
    return sum(dice.randint(most // 2, most) for _ in range(int(str(params["days"]))))


def write(sales: int, refunds: int) -> int:
    for name, amount in [("Sales", sales), ("Refunds", -refunds), ("Net", sales - refunds)]:
        print(f"{name:<10}{amount:>12,}")
    return sales - refunds


def orders(units: list[int]) -> None:
    print(f"Ordered {sum(units):,} units of {len(units)} products")
