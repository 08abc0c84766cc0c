"""Users' functions and estimators, sent to other processes as they are now in this one."""

import pickle
import sys
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

from boundkit.errors import BoundkitError


def _is_users(name: str, module: ModuleType) -> bool:
    """Whether the module is a Python file that is neither installed nor part of Python or boundkit."""
    file = str(getattr(module, "__dict__", {}).get("__file__"))
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    is_ours = name.partition(".")[0] == "boundkit"
    return file.endswith(".py") and not is_installed and not is_ours and module.__name__ == name


def _with_users_code(value: object) -> bytes:
    """A pickle names a module's function, and the receiver may hold an older one. So the code goes along."""
    import cloudpickle

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [m for name, m in list(sys.modules.items()) if name not in registered and _is_users(name, m)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


@dataclass(frozen=True)
class Portable:
    name: str
    value: Any

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        try:
            return _with_users_code(self.value)
        except Exception:  # Its module holds something like a lock, so the receiver must import that.
            try:
                return bytes(cloudpickle.dumps(self.value))
            except Exception as error:
                raise BoundkitError(
                    f"{self.name} cannot be sent to other processes ({error}). Use jobs=1."
                ) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.name, self._pickled)


def _received(name: str, pickled: bytes) -> Portable:
    return Portable(name, pickle.loads(pickled))
