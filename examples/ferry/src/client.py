"""Ferry's client."""

TIMEOUT = 30


def connect(host: str, max_retries: int = 3) -> str:
    return f"{host}?timeout={TIMEOUT}&tries={max_retries}"
