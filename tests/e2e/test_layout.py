"""The shape of the source tree, as docs/architecture.md describes it."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Data moves one way: a folder includes only those before it.
LIBRARY = """base event config decode join sketch window engine
stats maturity drift analysis report simulate"""
DAEMON = "host http store kafka registry files serve setup admin demo cluster ask calc cli"
ORDER = [f"lib/{name}" for name in LIBRARY.split()] + [f"daemon/{name}" for name in DAEMON.split()]
REPORT_ORDER = [Path("lib/report", name) for name in ("writers", "views", "routes", "sections", "")]

OUTSIDE_WORLD = re.compile(
    r"#include <(librdkafka|rocksdb|httplib|spdlog|thread>|fstream>|iostream>|unistd|sys/)"
    r"|absl::Now\(|_clock::now\(|getenv\("
)


def sources(*folders):
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in (".h", ".cc"):
                yield path.relative_to(ROOT), path.read_text()


def test_a_folder_includes_only_those_before_it():
    backwards = [
        f"{path} includes {included}"
        for path, text in sources("lib", "daemon")
        for included in re.findall(r'#include "(\w+/\w+)/', text)
        if ORDER.index(included) > ORDER.index("/".join(path.parts[:2]))
    ]
    assert backwards == []


def test_a_part_of_the_report_includes_only_those_before_it():
    backwards = [
        f"{path} includes {included}"
        for path, text in sources("lib/report")
        for included in re.findall(r'#include "(lib/report/.*)"', text)
        if REPORT_ORDER.index(Path(included).parent) > REPORT_ORDER.index(path.parent)
    ]
    assert backwards == []


def test_the_library_has_no_socket_file_thread_or_clock():
    assert [str(path) for path, text in sources("lib") if OUTSIDE_WORLD.search(text)] == []


def test_no_two_types_share_a_name():
    """All share one namespace, and the linker would silently take two such for the same type."""
    places = defaultdict(list)
    for path, text in sources("lib", "daemon", "tests"):
        visible = re.sub(r"(?ms)^namespace \{$.*?^\}  // namespace$", "", text)
        for name in re.findall(
            r"(?m)^(?:struct|class|enum class) (\w+)(?: final| : .*)? \{", visible
        ):
            places[name].append(str(path))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
