import ast
import shutil
from pathlib import Path

import pytest

import spritewise
from spritewise.rules.simulator.cache import source_digest

PACKAGE = Path(spritewise.__file__).parent
SEARCH = "planning/search/beam.py"


def digest_after_editing(tmp_path, edited):
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    with (copy / edited).open("a") as stream:
        stream.write("EDITED = 1\n")
    return source_digest(copy / SEARCH, copy)


@pytest.mark.parametrize(
    "used", [SEARCH, "planning/search/futures.py", "rules/simulator/tick/interpreter.py", "frames/frame.py"]
)
def test_an_edit_to_anything_that_a_kernel_uses_leaves_the_old_code_behind(tmp_path, used):
    assert digest_after_editing(tmp_path, used) != source_digest(PACKAGE / SEARCH, PACKAGE)


def test_other_edits_and_moving_the_package_keep_the_cache(tmp_path):
    assert digest_after_editing(tmp_path, "cli/app.py") == source_digest(PACKAGE / SEARCH, PACKAGE)


def test_modules_import_each_other_only_in_the_form_that_the_digest_follows():
    for path in (path for top in ("rules", "learning", "planning") for path in (PACKAGE / top).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(name.name.startswith("spritewise") for name in node.names), path
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0 and node.module != "spritewise", path
