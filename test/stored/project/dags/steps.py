import datetime
import os


def shops():
    return [{"name": "oslo"}, {"name": "lima"}]


def values():
    return [2**70, 1.0, (1, 2), datetime.date(2026, 3, 15), "é\0"]


def large():
    print("making a large output")
    return "x" * 20_000


def secret(conn):
    return conn.warehouse.password


def same(value):
    return value


def count(till):
    print("counting", till)
    if till == "süd" and not os.environ.get("IS_MENDED"):
        raise ValueError("the till does not add up")
    return len(till)


def report(values, large, secret, items, counts):
    return repr([values, len(large), secret[::-1], list(items), list(counts)])
