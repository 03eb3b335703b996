"""A measurement, against objects that a stock llc writes and llvm-size reads."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from gicomb import host
from gicomb.cli.main import main
from gicomb.measure import Compiles, find_sources, measure, report
from tests.support.matchers import rule_file
from tests.support.objects import code_size, compile_object, function_sizes

RULES = """\
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def shorter : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_OR $a, $b), (G_AND $a, $b))), (apply (G_XOR $d, $a, $b))>;
def longer : GICombineRule<(defs root:$d), (match (G_BSWAP i32:$d, $x)),
  (apply (G_BITREVERSE $t, $x), (G_ABS $d, $t))>;
def idle : GICombineRule<(defs root:$d), (match (G_FABS $d, $x)), (apply (COPY $d, $x))>;
def unselectable : GICombineRule<(defs root:$d), (match (G_SMIN $d, $x, $y)),
  (apply (G_SMULFIX $d, $x, $y, 1))>;
def swap : GICombineRule<(defs root:$d), (match (G_SMAX $d, $x, $y)), (apply (G_SMAX $d, $y, $x))>;
def crash : GICombineRule<(defs root:$d), (combine (G_UMAX $d, $x, $y), [{ abort(); }])>;
def hang : GICombineRule<(defs root:$d), (combine (G_UMIN $d, $x, $y), [{ for (;;) sleep(9); }])>;
def as_bad : GICombineRule<(defs root:$d), (match (G_SADDSAT $d, $x, $y)),
  (apply (G_SMULFIX $d, $x, $y, 1))>;
def C : GICombiner<"CImpl", [shorter, longer, idle, unselectable, swap, crash, hang, as_bad]>;
"""

SHORTER = "%o = or i32 %x, %y\n  %a = and i32 %x, %y\n  %r = sub i32 %o, %a"
LONGER = "%r = call i32 @llvm.bswap.i32(i32 %x)"
PLAIN = "%r = mul i32 %x, %y"
AARCH64 = "aarch64-linux-gnu"
STOCK = ["-global-isel", "-global-isel-abort=0"]
ODD_NAME = "<b>&amp;</pre><script>é"


def define(name, body, linkage=""):
    return f"define {linkage} i32 @{name}(i32 %x, i32 %y) {{\n  {body}\n  ret i32 %r\n}}\n"


def intrinsic(name):
    return f"%r = call i32 @llvm.{name}.i32(i32 %x, i32 %y)"


FILLER = "".join(define(f"plain{n}", PLAIN) for n in range(12))
GOOD = define("a", SHORTER) + define("b", LONGER) + FILLER + define("c", SHORTER, "linkonce_odr")


@pytest.fixture(scope="module")
def plugin(lab):
    return lab.gicomb(RULES, "#include <unistd.h>\n").plugin


@pytest.fixture(scope="module")
def measured(lab, plugin):
    def measured(ir, triple=AARCH64, place=(), timeout=60, **keywords):
        settings = host.Settings(timeout).as_in_real_passes(lab.llvm)
        compiles = Compiles(plugin, [], host.Place(*place), settings)
        sources = find_sources([lab.file("input.ll", ir)])
        return measure(compiles, sources, triple=triple, jobs=1, **keywords)

    return measured


@pytest.fixture
def stock_size(lab, plugin, monkeypatch):
    """Gives the code size of a whole compile, which has the rules unless `off` is None."""

    def stock_size(ir, triple=AARCH64, off=None, flags=STOCK):
        if off is not None:
            monkeypatch.setenv("GICOMB_HOST_AT", "before-legalizer")
            flags = [*flags, *plugin.llc[1:], *(f"-c-disable-rule={rule}" for rule in off)]
        path = compile_object(lab.llvm, lab.file("input.ll", ir), f"-mtriple={triple}", *flags)
        monkeypatch.delenv("GICOMB_HOST_AT", raising=False)
        return code_size(lab.llvm, path)

    return stock_size


@pytest.mark.parametrize(
    "triple",
    [
        AARCH64,
        "riscv64",
        "arm64-apple-macosx",
        "i686-windows-msvc",
        "x86_64",
        "thumbv7",
        "amdgcn--amdhsa",
    ],
)
def test_totals_and_rules_are_those_of_whole_compiles(measured, stock_size, triple):
    """x86 pads each function, Mach-O has no sizes, and COFF has many sections of one name.

    A symbol of Thumb is odd, and LLVM cannot disassemble for an AMDGPU that has no name.
    """
    ir = GOOD if triple.startswith(("a", "r")) else GOOD.replace(LONGER, SHORTER)
    found = measured(ir, triple)
    assert (found.functions, found.apart) == (15, [])
    assert found.before == stock_size(ir, triple)
    assert found.after == stock_size(ir, triple, [])
    assert found.selection_dag == stock_size(ir, triple, flags=[])
    for effect in found.rules:
        assert effect.bytes == found.after - stock_size(ir, triple, [effect.rule])
        assert effect.bytes == sum(change.bytes for change in effect.changes)
    assert 0 < found.combiner_seconds < found.compile_seconds


def test_each_rule_has_its_counts(measured):
    found = measured(GOOD)
    rows = [(each.rule, each.fired, each.smaller, each.larger, each.bytes) for each in found.fired]
    assert rows == [("shorter", 2, 2, 0, -16), ("longer", 1, 0, 1, 8)]
    assert found.never_fired == ["idle", "unselectable", "swap", "crash", "hang", "as_bad"]
    assert [(each.function, each.bytes) for each in found.losses] == [("b", 8)]


def test_functions_that_have_no_symbol_or_no_code(measured, stock_size):
    ir = define("0", SHORTER) + define("p", SHORTER, "private") + FILLER
    ir += "define void @empty() {\n  unreachable\n}\n@also = alias i32, ptr @z\n" + define(
        "z", LONGER
    )
    ir += define("elsewhere", SHORTER, "available_externally")
    found = measured(ir)
    changes = [(c.function, c.bytes) for effect in found.fired for c in effect.changes]
    assert changes == [("__unnamed_0", -8), ("p", -8), ("z", 8)]
    assert (found.before, found.after) == (stock_size(ir), stock_size(ir, off=[]))


def test_odd_names_and_sections(measured):
    names = ['"a\\0Ab"', '"a\\0Db"', ".Lhidden", '"x\\FF (1)"', '"\\01raw"']
    ir = 'module asm ".section .text.z,\\22ax\\22,@nobits\\0A.zero 8\\0A.text"\n'
    ir += "".join(define(name, intrinsic("smin")) for name in names) + define("a", SHORTER)
    found = measured(ir)
    apart = [each.function for each in found.apart]
    assert apart == ["a\\0Ab", "a\\0Db", "_.Lhidden", "x\udcff (1)", "\x01raw"]
    assert (found.before, found.after, found.fired_only_apart) == (24, 16, ["unselectable"])
    assert "1 rule fired only in functions that are set apart: unsel" in report.as_text(found)


TAIL = "".join(f"\n  store volatile i32 %r, ptr inttoptr (i64 {n}00 to ptr)" for n in range(1, 7))


def smallest(name, body):
    return define(name, body).replace(") {", ") minsize {")


def test_code_outlined_from_functions_apart_does_not_count(measured):
    ir = "".join(smallest(f"f{n}", intrinsic("smin") + TAIL) for n in range(3))
    found = measured(ir + define("a", SHORTER))
    assert (*found[:3], found.fired[0].bytes, len(found.apart)) == (16, 8, 16, -8, 3)


def test_outlining_that_a_rule_prevents_counts(measured, stock_size):
    """The rule cannot fire in `g`. Without the rule, `f` has the same code, which is outlined."""
    hidden = SHORTER.replace("%r = sub i32 %o", "%h = freeze i32 %o\n  %r = sub i32 %h")
    ir = smallest("f", SHORTER) + smallest("g", hidden) + FILLER
    found = measured(ir)
    [effect] = found.fired
    assert (effect.fired, effect.bytes) == (1, found.after - stock_size(ir, off=["shorter"]))
    assert effect.bytes > -8


def both(first, second):
    return intrinsic(first).replace("%r", "%q") + "\n  " + intrinsic(second).replace("%x", "%q")


def test_a_fallback_neither_hides_a_crash_nor_takes_its_blame(measured):
    never = "%q = call i32 @llvm.smul.fix.i32(i32 %x, i32 %y, i32 1)\n  "
    ir = define("f", never + intrinsic("umax").replace("%x", "%q"))
    found = measured(ir + define("g", both("smin", "umax")))
    assert [each[2:5] for each in found.apart] == [("crash", "after", ("crash",))] * 2


def test_two_faults_in_each_function_need_few_compiles(measured, monkeypatch):
    calls, compile = [], Compiles.to_object
    monkeypatch.setattr(Compiles, "to_object", lambda *a, **k: calls.append(a) or compile(*a, **k))
    found = measured("".join(define(f"f{n}", both("smin", "sadd.sat")) for n in range(8)))
    assert [bool(each.rules) for each in found.apart] == [True] * 8
    assert len(calls) < 20


def test_outlined_code_counts(measured, stock_size):
    ir = "".join(smallest(f"f{n}", SHORTER + TAIL) for n in range(3))
    ir += FILLER + "".join(define(f"more{n}", PLAIN + TAIL) for n in range(9))
    found = measured(ir)
    assert found.fired[0].bytes == stock_size(ir, off=[]) - stock_size(ir, off=["shorter"])


def test_troubles_are_set_apart_with_their_rules(measured):
    troubles = {"smin": "unselectable", "smax": "swap", "umax": "crash"}
    ir = "".join(define(f"{op}{n}", intrinsic(op)) for n in range(2) for op in troubles)
    never = "%r = call i32 @llvm.smul.fix.i32(i32 %x, i32 %y, i32 1)"
    ir += define("never", never) + GOOD
    found, clean = measured(ir), measured(GOOD)
    assert [each[1:5] for each in found.apart] == [
        *(
            (f"{op}{n}", trouble, "after", (rule,))
            for n in range(2)
            for (op, rule), trouble in zip(
                troubles.items(), ["fallback", "endless", "crash"], strict=True
            )
        ),
        ("never", "fallback", "before", ()),
    ]
    assert found[:3] == clean[:3]
    assert [each[:3] for each in found.rules] == [each[:3] for each in clean.rules]
    assert (found.never_fired, found.has_faults, clean.has_faults) == (
        ["idle", "hang", "as_bad"],
        True,
        False,
    )
    text = report.as_text(found)
    assert "2 functions set apart: GlobalISel falls back to SelectionDAG because of 'unsel" in text
    assert "1 function set apart: GlobalISel falls back to SelectionDAG without the rules" in text


def test_rules_that_loop_take_no_time_that_counts(measured):
    found = measured(define("f", intrinsic("smax")))
    assert (len(found.apart), found.combiner_seconds) == (1, 0)


def test_a_plugin_that_the_user_loads_is_part_of_every_compile(lab, plugin, stock_size):
    rules = RULES[: RULES.index("def idle")] + 'def Kept : GICombiner<"KeptImpl", [longer]>;\n'
    kept = lab.gicomb(rules, place=host.Place("before-legalizer")).plugin
    settings = host.Settings().as_in_real_passes(lab.llvm)
    compiles = Compiles(plugin, kept.llc[1:], host.Place("after-legalizer"), settings)
    found = measure(compiles, find_sources([lab.file("input.ll", GOOD)]), triple=AARCH64, jobs=1)
    assert (found.before, found.after) == (stock_size(GOOD) + 8, stock_size(GOOD) + 8 - 16)
    assert [each.rule for each in found.fired] == ["shorter"]


def test_a_hang_does_not_stop_the_run(measured):
    found = measured(define("first", SHORTER) + define("slow", intrinsic("umin")), timeout=1)
    assert [each[1:5] for each in found.apart] == [("slow", "timeout", "after", ("hang",))]
    assert found.after - found.before == -8


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_names_stay_text(measured):
    odd = define(f'"{ODD_NAME}"', LONGER) + define(f'"{ODD_NAME}2"', intrinsic("umax"))
    page = Page(report.as_page(measured(odd + GOOD, with_examples=True), ODD_NAME))
    assert page.text.count(ODD_NAME) >= 5
    assert "script" not in dict(page.tags)
    links = [v for _, found in page.tags for k, v in found.items() if k in ("href", "src")]
    assert {f"#{found['id']}" for _, found in page.tags if "id" in found} == set(links)
    saved, added = (found for tag, found in page.tags if tag == "rect")
    assert (saved["x"], saved["width"], added["x"]) == ("0.00%", "50.00%", "50.00%")
    assert "-        orr" in page.text
    assert "+        eor     w0, w0, w1" in page.text
    assert "--- SelectionDAG" in page.text


@pytest.fixture
def command(llvm, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rules.td").write_text(RULES.replace("sleep(9)", "rand()"))

    def command(*arguments, rules="rules.td"):
        base = ["measure", rules, f"--llvm={llvm.prefix}"]
        quick = [] if any("--pass" in word for word in arguments) else ["--cxx-flag=-O0"]
        return main([*base, *quick, *arguments]), *capsys.readouterr()

    return command


def test_c_and_cxx_from_a_database(llvm, command, tmp_path):
    Path("src/include").mkdir(parents=True)
    Path("src/include/size.h").write_text("#define SIZE 7\n")
    Path("src/a b.c").write_text("#include <size.h>\nint a(int x) { return x * SIZE + NAME; }\n")
    Path("src/b.cpp").write_text(
        "template <int N> int t(int x) { return x / N; }\nauto b = t<9>;\n"
    )
    Path("src/bad.c").write_text("int bad(void) { return missing; }\n")
    folder = str(tmp_path / "src")
    line = "ccache aarch64-linux-gnu-gcc -Iinclude -DNAME=3 -O2 -MD -MF a.d -o a.o -c 'a b.c'"
    line += " -fconserve-stack -fno-tree-vrp -mno-red-zone -msse4.2 -mindirect-branch=thunk"
    entries = [
        {"directory": folder, "file": "a b.c", "command": line},
        {"directory": folder, "file": "b.cpp", "arguments": ["c++", "-O2", "-c", "b.cpp"]},
        {"directory": folder, "file": "bad.c", "command": "cc -c bad.c"},
        {"directory": folder, "file": "start.S", "command": "cc -c start.S"},
    ]
    Path("compile_commands.json").write_text(json.dumps(entries))
    files = sorted(tmp_path.rglob("*"))
    status, out, err = command("compile_commands.json", f"--triple={AARCH64}", "--format=json")
    found = json.loads(out)
    assert (status, err, found["inputs"], found["functions"]) == (0, "", 2, 2)
    assert found["before"] == found["after"] > 0
    assert [each["input"] for each in found["skipped"]] == ["src/bad.c"]
    assert found["rules"][0].items() >= {"rule": "shorter", "fired": 0, "bytes": 0}.items()
    assert sorted(tmp_path.rglob("*")) == files


def test_a_fallback_that_a_rule_causes_is_status_1(command):
    Path("in.ll").write_bytes(b"\xef\xbb\xbf; caf\xe9\r" + define("f", intrinsic("smin")).encode())
    status, out, err = command("in.ll", "--triple=aarch64")
    assert (status, err) == (1, "")
    assert "because of 'unselectable'\n  f in in.ll\n" in out


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["missing.ll"], 1, "missing.ll: no such file"),
        (["in.ll", "-o", "in.ll"], 1, "it is also an input"),
        (["in.ll", "-o", "no/where.html"], 1, "cannot write 'no/where.html'"),
        (["in.ll", "--pass=x", "--replace"], 2, "--replace cannot be used with --pass"),
        (["in.ll", "--pass=x"], 2, "has no combiner 'C'"),
        (["in.ll", "bad.ll"], 1, "bad.ll:1:1: error"),
        (["in.ll", "--llc-flag=-no-such-flag"], 1, "llc rejects the triple or the flags"),
    ],
)
def test_errors(command, arguments, status, said):
    Path("in.ll").write_text(GOOD)
    Path("bad.ll").write_text("oops\n")
    found, out, err = command(*arguments, "--triple=aarch64")
    assert (found, out, said in err) == (status, "", True), err


def test_a_pass_of_llcs_own(lab, command):
    """RISC-V's first combiner is all_combines and nothing else."""
    rules = rule_file('def RISCVPreLegalizerCombiner : GICombiner<"Impl", [all_combines]>;\n')
    Path("own.td").write_text(rules)
    steps = "mul i32 %x, 8", "udiv i32 %x, 7", "sdiv i32 %x, 4", "add i32 %x, 0", "sub i32 %x, 9"
    Path("in.ll").write_text(
        GOOD + "".join(define(f"f{n}", f"%r = {s}") for n, s in enumerate(steps))
    )
    options = "--triple=riscv64", "--llc-flag=-mattr=+m,+d", "--format=json"
    status, out, _ = command(
        "in.ll", "--pass=riscv-prelegalizer-combiner", *options, rules="own.td"
    )
    found = json.loads(out)
    apart = {each["function"] for each in found["apart"]}

    def size(*flags):
        path = compile_object(lab.llvm, "in.ll", "-mtriple=riscv64", "-mattr=+m,+d", *STOCK, *flags)
        return sum(n for name, n in function_sizes(lab.llvm, path).items() if name not in apart)

    off = "-riscvprelegalizercombiner-disable-rule="
    assert (status, found["before"], found["after"]) == (0, size(f"{off}*"), size())
    assert 0 < found["combiner_seconds"] < found["compile_seconds"]
    fired = [(n, rule) for n, rule in enumerate(found["rules"]) if rule["fired"]]
    assert len(fired) >= 5
    for number, rule in fired:
        if not rule["needed_by"]:
            assert rule["bytes"] == found["after"] - size(f"{off}{number}"), rule["rule"]
