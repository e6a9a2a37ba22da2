def summarize(hours: list[float]) -> str:
    """A Python task gets its `args` as keyword arguments."""
    minutes = round((hours[-1] - hours[0]) * 60)
    return f"{hours[0]:.1f} hours of daylight today, and {minutes:+} minutes by the end of the week"
