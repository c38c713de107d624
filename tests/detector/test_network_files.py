"""The `pit` files hold one network, written by us in the form of each maker's program."""

import json
import random
from contextlib import suppress
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pyagrum
import pytest

from detector.model_file import ModelError
from detector.network.analysis import query
from detector.network.files import read_network

FILES = Path(__file__).with_name("networks")
PITS = sorted(path.name for path in FILES.glob("pit*"))
FLOODS = [0, 0.1, 0.1, 0.4, 0.3, 0.9]  # by rain, then by pump


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_network(tmp_path / name)

    return read


def sample(name):
    return (FILES / name).read_text()


def floods(network):
    rain, pump = ("0", "1") if "0" in network.nodes else ("rain", "pump")
    cases = product(network.nodes[rain].states, network.nodes[pump].states)
    return [network.p_low(network.initial(), {rain: a, pump: b}) for a, b in cases]


def xdsl(*nodes):
    return f"<smile><nodes>{''.join(nodes)}</nodes></smile>"


def node(name, parents=(), kind="cpt", states=("yes", "no"), **fields):
    fields = {"parents": " ".join(parents)} | (fields or {"probabilities": "0.5 " * 2 ** (len(parents) + 1)})
    inside = [f'<state id="{state}"/>' for state in states] + [f"<{k}>{v}</{k}>" for k, v in fields.items()]
    return f'<{kind} id="{name}">{"".join(inside)}</{kind}>'


@pytest.mark.parametrize(("name", "chance"), [("pump.bif", 0.18), ("flood.xdsl", 0.18028)])
def test_the_chance_of_a_flood(name, chance):
    assert read_network(FILES / name).baseline == pytest.approx(chance, abs=1e-12)


@pytest.mark.parametrize("name", PITS)
@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" * 40_000 + text.replace("\n", " \n" * 40_000, 3),
    ],
    ids=["plain", "windows", "mac", "blank lines"],
)
def test_every_format_gives_the_same_network(read, name, saved):
    network = read(name, saved(sample(name)))

    assert floods(network) == pytest.approx(FLOODS, abs=1e-12)
    assert network.baseline == pytest.approx(0.5 * 0.01 + 0.3 * 0.13 + 0.2 * 0.36, abs=1e-12)


@pytest.mark.parametrize("name", ["pit.net", "pit.dne", "pit.dsl", "pit.xdsl"])
def test_labels_are_kept(name):
    assert [each.label for each in read_network(FILES / name).nodes.values()] == ["Rain", "pump", "flood"]


@pytest.mark.parametrize("suffix", ["bif", "dsl", "net", "bifxml", "uai", "xdsl", "jgum", "bgum"])
def test_whatever_pyagrum_saves_gives_its_answers(tmp_path, suffix):
    pyagrum.initRandom(1)
    theirs = pyagrum.fastBN("a[3]->d[2]<-b[4];c[2]->d;a->b")
    pyagrum.saveBN(theirs, str(tmp_path / f"n.{suffix}"))
    name = (lambda each: str(theirs.idFromName(each))) if suffix == "uai" else str

    ours = query(read_network(tmp_path / f"n.{suffix}"), {name("d"): "1", name("c"): "0"})[name("b")]

    expected = pyagrum.getPosterior(theirs, evs={"d": 1, "c": 0}, target="b").tolist()
    assert list(ours.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["pit-javabayes.bif", "pit.net", "pit.xml"])
def test_a_quoted_name_can_be_any_text(read, name):
    odd = "大雨 (50%, a//b; {c} | variable)"

    network = read(name, sample(name).replace("US-ASCII", "UTF-8").replace("heavy", odd))

    assert network.nodes["rain"].states == ("none", "light", odd)


@pytest.mark.parametrize("encoding", ["GB2312", "UTF-16", "Shift_JIS"])
def test_xml_is_read_in_the_encoding_that_it_declares(read, encoding):
    text = sample("pit.xdsl").replace("ISO-8859-1", encoding).replace("Rain", "大雨")

    assert read("n.xdsl", text.encode(encoding)).nodes["rain"].label == "大雨"


def test_another_encoding_matters_only_in_a_name(read):
    assert read("n.net", sample("pit.net").replace("made up", "déjà").encode("latin-1")).target == "flood"
    for encoding in ("latin-1", "utf-16"):
        with pytest.raises(ModelError, match="as UTF-8"):
            read("n.net", sample("pit.net").replace("light", "légère").encode(encoding))


def test_a_noisy_max_is_the_worst_of_what_each_cause_and_the_leak_bring(read):
    rain = {"heavy": [0.5, 0.3, 0.2], "light": [0.1, 0.2, 0.7], "none": [0, 0, 1]}
    pump, leak = {"failed": [0.2, 0.4, 0.4], "works": [0, 0, 1]}, [0.01, 0.04, 0.95]
    weights = " ".join(map(str, np.ravel([*rain.values(), *pump.values(), leak])))
    text = xdsl(
        node("rain", states=("light", "none", "heavy"), probabilities="0.3 0.5 0.2"),
        node("pump", states=("works", "failed")),
        node("flood", ("rain", "pump"), "noisymax", "abc", strengths="2 0 1 1 0", parameters=weights),
    )

    network = read("n.xdsl", text)

    for wet, works in product(rain, pump):
        expected = np.zeros(3)
        for a, b, c in product(range(3), repeat=3):
            expected[min(a, b, c)] += rain[wet][a] * pump[works][b] * leak[c]
        assert [*query(network, {"rain": wet, "pump": works})["flood"].values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        (
            "pit.dsl",
            {
                "CPT;\n   PARENTS = (rain": "NOISY_MAX; PARENTS = (rain",
                "(0.0, 1.0,": "(0.5, 0.5, 0.1, 0.9, 0, 1, 0.2, 0.8, 0, 1, 0, 1); UNUSED = (",
                "(yes, no);": "(yes, no); STRENGTHS = (2, 1, 0, 1, 0);",
            },
            [0, 0.2, 0.1, 0.28, 0.5, 0.6],
        ),
        (
            "pit.dsl",
            {
                "CPT;\n   PARENTS = (rain": "TRUTHTABLE; PARENTS = (rain",
                "(yes, no);": "(yes, no); RESULTINGSTATES = (no, no, no, yes, yes, yes);",
            },
            [0, 0, 0, 1, 1, 1],
        ),
        (
            "pit.dne",
            {"probs =\n\t\t// yes": "functable = ((no, #1), (no, yes), (#0, yes)); old = //"},
            [0, 0, 0, 1, 1, 1],
        ),
        (
            "pit.dne",
            {"TRUE;\n\tstates = (none, light, heavy)": "FALSE; levels = (0, 1, 9, INFINITY)"},
            FLOODS,
        ),
        (
            "pit.net",
            {"net\n{": "class Pit { inputs = ();", "();\n}": "();", ".1 );\n}": ".1 );\n}\n}"},
            FLOODS,
        ),
        (
            "pit-bnlearn.bif",
            {"  default 0.1, 0.9;": "(none, failed) 0.1, 0.9; (light, works) 0.1, 0.9;"},
            FLOODS,
        ),
        ("pit-bnlearn.bif", {"default 0.1, 0.9;": "", "0.4, 0.6;": "0.4, 0.6; default 0.1, 0.9;"}, FLOODS),
    ],
)
def test_other_ways_to_give_a_node(read, name, changes, expected):
    text = sample(name)
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)

    assert floods(read(name, text)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("pit.xdsl", "</nodes>", '<decision id="dig"/></nodes>', "dig is .* 'decision'"),
        ("pit.xdsl", "</nodes>", '<utility id="cost"/></nodes>', "cost is .* 'utility'"),
        ("pit.xdsl", "</nodes>", '<equation id="flow"/></nodes>', "flow is .* 'equation'"),
        ("pit.xdsl", "</nodes>", node("pump") + "</nodes>", "two nodes are named pump"),
        ("flood.xdsl", "noisymax", "noisyadder", "Flood is .* 'noisyadder'"),
        ("flood.xdsl", "0 1 0 1<", "0 1 1 1<", "strengths of Flood"),
        ("flood.xdsl", " 0.01 0.99", "", "Flood needs 10 probabilities, not 8"),
        ("seep.xdsl", 'order="1"', 'order="2"', "Leak has a temporal arc of order 2"),
        ("seep.xdsl", '"Ground">', '"Ground" dynamic="init">', "Ground is outside the temporal plate"),
        ("pit.xml", "<VARIABLE>", '<VARIABLE TYPE="decision">', "pump is .* 'decision'"),
        ("pit.xml", "0.9 0.1 <", "0.9 <", "pump needs 2 probabilities"),
        ("pit.xml", "<DEFINITION><FOR>pump", "<DEFINITION><FOR>rain", "rain has two tables"),
        ("pit.net", "node pump", "decision pump", "pump is .* 'decision'"),
        ("pit.net", "node pump", "continuous node pump", "pump is .* 'continuous'"),
        ("pit.net", "data = ( .9 .1 )", "model_data = (Binomial (1, 0.1))", "pump is .* 'equation'"),
        ("pit.net", ".9 .1", ".9 .1 0", "pump needs 2 probabilities"),
        ("pit.dne", "pump {\n\tkind = NATURE", "pump { kind = UTILITY", "pump is .* 'utility'"),
        ("pit.dne", "probs = (0.9, 0.1)", 'equation = "pump () = 1"', "pump is .* 'equation'"),
        ("pit.dne", "chance = CHANCE", "delays = ((0), (1))", "flood has a link with a time delay"),
        ("pit.dsl", "CPT;\n   PARENTS = ()", "LIST; PARENTS = ()", "pump is .* 'decision'"),
        ("pit.dsl", "(0.9, 0.1)", "(1)", "pump needs 2 probabilities"),
        ("pump.bif", 'discrete[2] { "yes" "no" }', "continuous", "rain is .* 'not discrete'"),
        ("pit.uai", "BAYES", "MARKOV", "begins with BAYES"),
        ("pit.uai", "12", "999999999", "cut short"),
        ("pit-bnlearn.bif", "  default 0.1, 0.9;", "", "table of flood .* sum to 1"),
        ("pit-bnlearn.bif", "(none, works)", "(none)", "a row of flood"),
        ("pit-bnlearn.bif", "(none, works)", "(dry, works)", "'dry', which is no state of rain"),
        ("pit-bnlearn.bif", "0.4, 0.6", "0.4, six", "line 22"),
        ("pit-bnlearn.bif", "(none, works)", "(heavy, works)", "flood has two rows for heavy, works"),
        ("pit-bnlearn.bif", "0.4, 0.6", "0.4, 0.6, 0.2", "flood has too many"),
        ("pit-javabayes.bif", "0.9 0.1 ;", "1 ;", "pump has not enough"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(read, name, old, new, message):
    assert old in sample(name)

    with pytest.raises(ModelError, match=f"{name}: .*{message}"):
        read(name, sample(name).replace(old, new))


def wedges():
    """Small files that would take all the memory or the stack, each with its refusal."""
    causes = [f"c{at}" for at in range(40)]
    every, listed, spaced = [*causes, "x"], ", ".join(causes), " ".join(causes)

    def each(pattern, names=causes):
        return "".join(pattern.replace("@", name) for name in names)

    wide = {
        "wide.bif": "network n {}"
        + each("variable @ { type discrete [2] {yes, no}; }", every)
        + each("probability (@) { table 0.5, 0.5; }")
        + f"probability (x | {listed}) {{ default 0.5, 0.5; }}",
        "wide.net": each('node @ { states = ("yes" "no"); }', every)
        + each("potential (@) { data = (0.5 0.5); }")
        + f"potential (x | {spaced}) {{ data = (0.5 0.5); }}",
        "wide.xml": "<BIF><NETWORK>"
        + each("<VARIABLE><NAME>@</NAME><OUTCOME>a</OUTCOME><OUTCOME>b</OUTCOME></VARIABLE>", every)
        + each("<DEFINITION><FOR>@</FOR><TABLE>1 0</TABLE></DEFINITION>")
        + f"<DEFINITION><FOR>x</FOR>{each('<GIVEN>@</GIVEN>')}</DEFINITION></NETWORK></BIF>",
        "wide.dne": "bnet n {"
        + each("node @ { states = (a, b); probs = (1, 0); };")
        + f"node x {{ states = (a, b); parents = ({listed}); probs = (1, 0); }}; }};",
        "wide.dsl": "net n {"
        + each("node @ { TYPE = CPT; DEFINITION = { NAMESTATES = (a, b); }; };")
        + f"node x {{ TYPE = CPT; PARENTS = ({listed}); DEFINITION = {{ NAMESTATES = (a, b); }}; }}; }};",
        "wide.uai": f"BAYES 41 {'2 ' * 41} 41 {each('1 @ ', map(str, range(40)))} 41 "
        + each("@ ", map(str, range(41))),
        "wide.jgum": json.dumps(
            {"type": "BN", "nodes": every, "parents": {"x": causes}, "cpt": dict.fromkeys(every, (1, 0))}
        ),
        "wide.xdsl": xdsl(
            *map(node, causes),
            node("x", causes, "noisymax", strengths="0 1 " * 40, parameters="0.1 0.9 0 1 " * 40 + "0 1"),
        ),
    }
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))
    pairs = [node(a + b, (a, b)) for a, b in combinations(causes, 2)]
    return {name: (text, "has 40 parents") for name, text in wide.items()} | {
        "joined.xdsl": (xdsl(*map(node, causes), *pairs), "too closely joined"),
        "entities.xdsl": (f'<!DOCTYPE s [<!ENTITY e0 "a">{entities}]><smile>&e9;</smile>', "XML entity e0"),
        "outside.xml": ('<!DOCTYPE s [<!ENTITY e SYSTEM "pit.xml">]><BIF>&e;</BIF>', "XML entity e"),
        "deep.xdsl": ("<a>" * 100_000, "nested"),
        "deep.dne": ("a {" * 100_000, "nested"),
        "deep.json": ("[" * 100_000, "nested"),
        "deep.jgum": ('{"a":' + "[" * 100_000, "nested"),
        "deep.bif": ("(" * 100_000 + "/*" * 100_000, "0 nodes"),
        "blank.bif": ("\n" * 40_000, "0 nodes"),
        "states.jgum": ('{"type":"BN","nodes":["a[0:1:2000000000]"],"parents":{},"cpt":{}}', "states"),
    }


@pytest.mark.parametrize("name", wedges())
def test_a_small_file_cannot_take_all_the_memory(read, name):
    text, message = wedges()[name]

    with pytest.raises(ModelError, match=message):
        read(name, text)


def test_a_long_bif_table_is_read(read):
    causes = [f"c{at}" for at in range(16)]
    text = "network n {}" + "".join(
        f"variable {each} {{ type discrete [2] {{a b}}; }}" for each in [*causes, "x"]
    )
    text += "".join(f"probability ({each}) {{ table 0.5 0.5; }}" for each in causes)
    text += f"probability (x {' '.join(causes)}) {{ table {'0.25 ' * 2**16} {'0.75 ' * 2**16}; }}"

    assert read("n.bif", text).baseline == pytest.approx(0.25)


def test_a_bif_file_that_begins_with_a_full_width_sign_is_refused(read):
    text = "network n {} variable x { type discrete [2] {a b}; } probability (x) { table 0.5 0.5; }"
    with pytest.raises(ModelError, match="line 1"):
        read("n.bif", "＃" + text)


def test_a_node_may_have_hundreds_of_children(read):
    network = read("n.xdsl", xdsl(node("root"), *(node(f"c{at}", ["root"]) for at in range(1500))))

    assert query(network, {"c0": "yes"})["root"]["yes"] == pytest.approx(0.5)


@pytest.mark.parametrize("name", [*PITS, "flood.xdsl", "seep.xdsl"])
def test_a_damaged_file_is_read_or_refused_and_nothing_else(read, name):
    rng, text, refused = random.Random(name), sample(name), 0
    for _ in range(60):
        at, source = rng.randrange(len(text)), rng.randrange(len(text))
        refused += 1
        with suppress(ModelError):
            read(
                name,
                text[:at] + text[source : source + rng.choice([0, 1, 20])] + text[at + rng.randrange(9) :],
            )
            refused -= 1

    assert refused > 5
