"""Find what a text talks about and how it feels about each thing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from targetscope.errors import TargetscopeError
    from targetscope.report.build import Report, build_report
    from targetscope.runtime.analyzer import Analyzer, load
    from targetscope.types import Query, Result, Span, Target

__all__ = [
    "Analyzer",
    "Query",
    "Report",
    "Result",
    "Span",
    "Target",
    "TargetscopeError",
    "build_report",
    "load",
]

_MODULES = {
    "Analyzer": "runtime.analyzer",
    "load": "runtime.analyzer",
    "TargetscopeError": "errors",
    "Report": "report.build",
    "build_report": "report.build",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `targetscope --help` loads neither NumPy nor ONNX Runtime.
    if name not in __all__:
        raise AttributeError(f"module 'targetscope' has no attribute {name!r}")
    return getattr(import_module(f"targetscope.{_MODULES.get(name, 'types')}"), name)
