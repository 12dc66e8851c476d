"""Finding the tools, and who may use which."""

import functools
import importlib
import pkgutil

from recado_core.people import Role
from recado_tools import families
from recado_tools.tool import Tool


@functools.cache
def all_tools() -> dict[str, Tool]:
    modules = pkgutil.iter_modules(families.__path__, f"{families.__name__}.")
    return {
        value.name: value
        for module in modules
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, Tool)
    }


def may_use(tool: Tool, role: Role, *, private: bool) -> bool:
    if tool.role is Role.OWNER:
        return role is Role.OWNER and private
    return tool.role is Role.GUEST or role is not Role.GUEST


def tools_for(role: Role, *, private: bool) -> list[Tool]:
    return [tool for tool in all_tools().values() if may_use(tool, role, private=private)]
