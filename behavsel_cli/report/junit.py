"""JUnit XML. A report holds a failure exactly when its command exits with 1."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from behavsel_cli.model.programs import Isolation
from behavsel_cli.report.text import safe, shortfall_text

Status = Literal["passed", "failure", "error", "skipped"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    lines: list[str]  # The first is the message.
    file: str = ""


def agreement_check(agreement: float, minimum: float, lines: list[str]) -> Check:
    shortfall = shortfall_text(agreement, minimum)
    return Check("agreement", "failure" if shortfall else "passed", [shortfall, *lines])


def junit_xml(command: str, entry: str | None, isolation: Isolation, cases: Iterable[Check]) -> str:
    """`safe` spells out every character that XML forbids, which ElementTree would pass through."""
    name = safe(".".join(filter(None, ["behavsel", command, entry])))
    root = ElementTree.Element("testsuites", name="behavsel")
    suite = ElementTree.SubElement(root, "testsuite", name=name)
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="isolation", value=isolation.value)
    counts: Counter[Status] = Counter()
    for case in cases:
        counts[case.status] += 1
        element = ElementTree.SubElement(suite, "testcase", classname=name, name=safe(case.name))
        if case.file:
            element.set("file", safe(case.file))
        lines = [safe(line) for line in case.lines if line]
        if case.status == "passed":
            detail = ElementTree.SubElement(element, "system-out")
        else:
            detail = ElementTree.SubElement(element, case.status, message=lines[0])
        detail.text = "\n".join(lines)
    for total in (root, suite):
        total.attrib.update(
            tests=str(counts.total()), failures=str(counts["failure"]), errors=str(counts["error"])
        )
    suite.set("skipped", str(counts["skipped"]))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
