# Only this package calls the native module, and its own signatures carry the types.
from typing import Any

__version__: str

def __getattr__(name: str) -> Any: ...
