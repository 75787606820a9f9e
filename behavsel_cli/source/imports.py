"""Which modules a source imports."""

import re

_IMPORT = re.compile(
    r"""(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|(?:[\w., \t*]|\\\n)+)"""
    r"""|(?:import_module|__import__)\(\s*["']([\w.]+)""",
    re.MULTILINE,
)


def imported_modules(source: str) -> set[str]:
    """Dotted names that the source may import; `from a import b` gives both `a` and `a.b`.

    It reads text, not a syntax tree: that is far quicker, and works for any Python version's syntax.
    """
    modules: set[str] = set()
    for package, names, dynamic in _IMPORT.findall(source) if "import" in source else ():
        modules.update((package, dynamic))
        for name in re.findall(r"(?:^|[,(])[\s\\]*([\w.]+)", re.sub("#.*", "", names)):
            modules.add(f"{package.removesuffix('.')}.{name}" if package else name)
    return modules - {""}
