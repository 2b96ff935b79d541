"""The one error that users are meant to read."""

from importlib.util import find_spec

SOME_ROWS_FAILED = 3
"""The exit status of a job that finished, but with errors in some rows."""


class TargetscopeError(ValueError):
    """Bad input, with a message that names the cause. The command prints it without a traceback."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of an extra's modules are present."""
    if not all(find_spec(module) for module in modules):
        raise TargetscopeError(
            f"this needs the '{extra}' extra. In the targetscope checkout, run: pip install \".[{extra}]\""
        )
