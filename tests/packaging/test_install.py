"""An installed gicomb works with no checkout, no extras and no LLVM."""

import shutil
import subprocess
import zipfile

import gicomb
from tests.packaging.install import ROOT, build_wheel, clean_environment, copy_sources, install
from tests.support.installs import Missing


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, env=clean_environment(), capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def assert_compiles_the_example(programs, folder, monkeypatch):
    shutil.copy(ROOT / "examples" / "first.td", folder)
    monkeypatch.chdir(folder)
    (expected,) = gicomb.compile("first.td").matchers
    assert run(programs / "gicomb", "compile", "first.td", cwd=folder).stdout == expected.text
    tblgen = [programs / "gicomb-tblgen", "-gen-global-isel-combiner", "first.td"]
    assert run(*tblgen, cwd=folder).stdout == expected.text


def test_wheel(tmp_path, monkeypatch, missing):
    try:
        wheel = build_wheel(tmp_path)
        programs = install(wheel, tmp_path / "env")
    except Missing as error:
        missing(str(error))
    shutil.rmtree(tmp_path / "source")
    assert_compiles_the_example(programs, tmp_path, monkeypatch)

    shipped = set(zipfile.ZipFile(wheel).namelist())
    for folder, place in ("patterns/gicomb", "gicomb"), ("codegen_templates", "gicomb/templates"):
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and path.suffix != ".pyc" and "compiled" not in path.parts:
                assert f"{place}/{path.relative_to(ROOT / folder).as_posix()}" in shipped

    # The compiled templates are used, until a template is edited.
    command = (programs / "python", "-X", "importtime", "-m", "gicomb", "compile", "first.td")
    assert ".tmpl_" in run(*command, cwd=tmp_path).stderr
    (template,) = (tmp_path / "env/lib").rglob("gicomb/templates/matcher.inc.j2")
    template.write_text("edited")
    assert run(*command, cwd=tmp_path).stdout == "edited"

    for command, extra in (["lsp"], "lsp"), (["verify", "first.td"], "verify"):
        message = run(programs / "gicomb", *command, cwd=tmp_path, status=1).stderr
        assert f"pip install '.[{extra}]'" in message
        assert "Traceback" not in message

    if not shutil.which("cmake"):
        missing("needs cmake")
    (tmp_path / "find.cmake").write_text(
        'find_package(gicomb REQUIRED)\nfile(REAL_PATH "${GICOMB_EXECUTABLE}" found)\n'
        'message("${found}")\n'
    )
    package = run(programs / "gicomb", "--cmake-dir", cwd=tmp_path).stdout.strip()
    found = run("cmake", f"-Dgicomb_DIR={package}", "-P", "find.cmake", cwd=tmp_path)
    assert found.stderr.strip() == str((programs / "gicomb").resolve())


def test_git_url(tmp_path, monkeypatch, missing):
    if not shutil.which("git"):
        missing("needs git")
    source = copy_sources(tmp_path / "source")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=sources"]:
        run(*git, *command, cwd=source)
    try:
        programs = install(f"git+{source.as_uri()}", tmp_path / "env")
    except Missing as error:
        missing(str(error))
    shutil.rmtree(source)
    assert_compiles_the_example(programs, tmp_path, monkeypatch)
