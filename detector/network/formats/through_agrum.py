"""BIF, XMLBIF, Hugin's NET and pyAgrum's own formats, through pyAgrum's readers.

Those take only plain Latin names and few of the makers' properties, and make a table of any size that they
are asked for. So they read a copy with the names in hex and no properties, once its outline is checked.
"""

import json
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import pyagrum

from detector.network.formats.syntax import COMMENT, STRING, decode, parse_xml, unquote
from detector.network.formats.variables import (
    MOST_IN_TABLE,
    MOST_STATES,
    Variable,
    check_outline,
    distributions,
    numbers,
    unsupported,
)

_BIF_REMARKS = rf'{COMMENT}|\bproperty\s+(?=[\w"])(?:{STRING}|[^;"{{}}]){{1,2000}}+;'
# Where BIF has names: of the network or a node, of states, and between round brackets.
_BIF_NAMES = re.compile(r"(\bnetwork\b|\bvariable\b)([^{]*)|(\]\s*\{)([^}]*)|(\bprobability\s*\(|\()([^)]*)")
_BIF_NUMBERS = re.compile(r"(?<![\w.])(?:(\.\d)|(\d++\.)(?!\d))")
_BIF_ITEM = re.compile(r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_BIF_TABLE = re.compile(r"\bprobability\s*\( (hex_[0-9a-f]*)[^{}]*+\{([^{}]*)")
_BIF_ROW = re.compile(r"\)([-+\d\s.,eE]*+);")
_STACK_BYTES = 128 * 2**20
_QUOTED = "\0"  # marks a string that is already in hex


class _Gum(msgspec.Struct):
    type: str
    nodes: list[str]
    parents: dict[str, list[str]]
    cpt: dict[str, list[float]]


def read_bif(data: bytes) -> Iterator[Variable]:
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<"):  # as Weka names its XMLBIF
        return read_xmlbif(data)
    names: list[str] = []
    counts: list[tuple[str, int]] = []
    families: list[tuple[str, Sequence[str]]] = []
    states: dict[str, set[str]] = {}
    rows: set[tuple[int, str]] = set()

    def tidy(place: re.Match[str]) -> str:
        opening, inside = (part for part in place.groups() if part is not None)
        words = _words(inside.replace(",", " ").replace("|", " "))
        listed = ", ".join(map(_to_hex, words))
        if opening in ("network", "variable"):
            names.extend([" ".join(words)] if opening == "variable" else [])
            listed = _to_hex(" ".join(words))
        elif opening.startswith("]") and names:
            counts.append((names[-1], len(words)))
            states[names[-1]] = set(words)
        elif opening.startswith("probability") and words:
            families.append((words[0], words[1:]))
            listed = listed.replace(",", " |", 1)  # JavaBayes writes neither bars nor commas
        elif families:
            name, parents = families[-1]
            if len(words) != len(parents):
                raise ValueError(f"a row of {name} does not name one state for each of its parents")
            for parent, state in zip(parents, words, strict=True):
                if state not in states.get(parent, {state}):
                    raise ValueError(f"a row of {name} names {state!r}, which is no state of {parent}")
            if (len(families), listed) in rows:
                raise ValueError(f"{name} has two rows for {', '.join(words)}")
            rows.add((len(families), listed))
        return f"{opening} {listed} {_line_ends(inside)}"

    text = _BIF_NAMES.sub(tidy, _without(_BIF_REMARKS, decode(data)))
    text = _BIF_NUMBERS.sub(lambda short: f"0{short[1]}" if short[1] else f"{short[2]}0", text)
    text = re.sub(
        r"\{([^{}]*?)(\bdefault\b[^;{}]*;?)", r"{\2\1", text
    )  # pyAgrum takes it only as the first row
    if (depth := text.count("{") - text.count("}")) > 0:
        raise ValueError(f"line {text.count(chr(10)) + 1}: it ends with {depth} of its braces still open")
    for name in (name for name in names if name not in states):
        raise unsupported(name, "not discrete")
    check_outline(counts, families)
    _check_bif_rows(text, dict(counts))
    if any(
        len(_BIF_ITEM.findall(each)) > MOST_IN_TABLE for each in text.split(";") if len(each) > MOST_IN_TABLE
    ):
        raise ValueError(f"a table holds over {MOST_IN_TABLE:,} probabilities")
    # pyAgrum ends the process if the first byte is 0xEF and begins no byte order mark.
    return _load(pyagrum.BayesNet.loadBIF, " " + text)


def _check_bif_rows(text: str, sizes: Mapping[str, int]) -> None:
    """pyAgrum takes seconds to warn of each of a long table's faulty rows."""
    for name, body in _BIF_TABLE.findall(text):
        size = sizes[_from_hex(name)]
        for row in _BIF_ROW.findall(body):
            if (count := len(row.replace(",", " ").split())) != size:
                problem = "not enough" if count < size else "too many"
                raise ValueError(f"the table of {_from_hex(name)} has {problem} probabilities")


def read_hugin(data: bytes) -> Iterator[Variable]:
    text = _without(f"%.*|{COMMENT}", decode(data))
    states: list[tuple[str, list[str]]] = []
    families: list[tuple[str, Sequence[str]]] = []
    labels, tables = {}, []
    if wrapped := re.match(r"\s*class\s+\w+\s*\{([\s\S]*)\}", text):  # its own settings come first
        text = wrapped[1]
    *blocks, rest = text.split("}")
    for block in blocks:
        opening, _, body = block.partition("{")
        head = _words(re.sub(r"[(|)]", " ", opening.rpartition(";")[2])) or ["a brace"]
        pairs = (each.partition("=") for each in re.sub(r"[()]", " ", body).split(";"))
        values = {key.strip(): _words(value) for key, _, value in pairs}
        if head[:-1] in (["node"], ["discrete", "node"]):
            named = values.get("states", [])
            states.append((head[-1], named if any(named) else values.get("state_values", named)))
            labels[head[-1]] = " ".join(values.get("label", []))
        elif head[0] == "potential" and head[1:]:
            if "data" not in values:
                raise unsupported(head[1], "equation" if "model_data" in values else "without a table")
            families.append((head[1], head[2:]))
            tables.append(values["data"])
        elif head != ["net"]:
            raise unsupported(head[1] if head[0] == "instance" and head[1:] else head[-1], head[0])
    if "{" in rest:
        raise ValueError("it is cut short")
    sizes = check_outline([(name, len(each)) for name, each in states], families)
    copy = ["net { }"]
    copy += [f"node {_to_hex(name)} {{ states = ({_in_hex(each)}); }}" for name, each in states]
    for (name, parents), table in zip(families, tables, strict=True):
        spelt = _spelt(sizes, name, parents, table)
        copy.append(f"potential ({_to_hex(name)} | {_in_hex(parents)}) {{ data = ({spelt}); }}")
    return (
        each._replace(label=labels[each.name]) for each in _load(pyagrum.BayesNet.loadNET, "\n".join(copy))
    )


def read_xmlbif(data: bytes) -> Iterator[Variable]:
    root = parse_xml(data)
    for element in root.iter():
        element.tag, element.text = element.tag.upper(), (element.text or "").strip()
    counts, copy = [], []
    for variable in root.iterfind("NETWORK/VARIABLE"):
        name, kind = variable.findtext("NAME", ""), variable.get("TYPE", "nature")
        if kind.lower() not in ("nature", "chance", "discrete"):
            raise unsupported(name, kind)
        states = [each.text or "" for each in variable if each.tag in ("OUTCOME", "VALUE")]
        counts.append((name, len(states)))
        copy.append(f"<VARIABLE>{_tagged('NAME', [name])}{_tagged('OUTCOME', states)}</VARIABLE>")
    definitions = root.findall("NETWORK/DEFINITION")
    families = [
        (each.findtext("FOR", ""), [given.text or "" for given in each.iter("GIVEN")]) for each in definitions
    ]
    sizes = check_outline(counts, families)
    for (name, parents), definition in zip(families, definitions, strict=True):
        table = f"<TABLE>{_spelt(sizes, name, parents, definition.findtext('TABLE', '').split())}</TABLE>"
        copy.append(f"<DEFINITION>{_tagged('FOR', [name])}{_tagged('GIVEN', parents)}{table}</DEFINITION>")
    return _load(pyagrum.BayesNet.loadBIFXML, f"<BIF><NETWORK><NAME>n</NAME>{''.join(copy)}</NETWORK></BIF>")


def read_jgum(data: bytes) -> Iterator[Variable]:
    return _read_gum(lambda: msgspec.json.decode(decode(data), type=_Gum))


def read_bgum(data: bytes) -> Iterator[Variable]:
    return _read_gum(lambda: msgspec.msgpack.decode(data[8:], type=_Gum))  # after its length


def _read_gum(parse: Callable[[], _Gum]) -> Iterator[Variable]:
    try:
        content = parse()
        if any(map(_is_vast, content.nodes)):
            raise ValueError(f"a node has over {MOST_STATES:,} states")
        variables = [pyagrum.fastVariable(node) for node in content.nodes]
    except RecursionError:
        raise ValueError("its brackets are nested too deeply") from None
    except Exception as error:  # pyAgrum raises some as plain exceptions
        raise ValueError(f"its nodes cannot be read: {str(error).splitlines()[0]}") from error
    check_outline(
        [(each.name(), each.domainSize()) for each in variables],
        [(name, content.parents.get(name, [])) for name in content.cpt],
    )
    copy = json.dumps(msgspec.to_builtins(content) | {"GumJsonVersion": "1.0", "properties": {}})
    return _load(pyagrum.BayesNet.loadGUM, copy)


def _is_vast(node: str) -> bool:
    """pyAgrum makes all the steps of `depth[0:1:99999]` before it can be asked how many there are."""
    return bool(re.search(r":[^:]*:\s*\+?\d{5}", node))


def _load(reader: Callable[[pyagrum.BayesNet, str], str | None], text: str) -> Iterator[Variable]:
    network = pyagrum.BayesNet()
    with TemporaryDirectory() as folder:
        copy = Path(folder, "network")
        copy.write_text(text, "utf-8")
        try:
            warnings = _on_a_deep_stack(partial(reader, network, str(copy)))
        except Exception as error:  # it raises some as plain exceptions
            place = re.search(r":(\d+): ?\d+ : error : (.*)", str(error))
            cause = f"line {place[1]}: {place[2]}" if place else str(error).splitlines()[0]
            raise ValueError(_from_hex(cause)) from error
    # It only warns of a table of the wrong length, which it cuts or fills up.
    if wrong := re.search(r"(Not enough|Too many) data .* node (\S+)", warnings or ""):
        raise ValueError(f"the table of {_from_hex(wrong[2])} has {wrong[1].lower()} probabilities")
    for index in sorted(network.nodes()):
        variable, table = network.variable(index), network.cpt(index)
        parents = [*map(_from_hex, table.names[:0:-1])]  # pyAgrum lists the fastest first
        # Some of its readers keep single precision, where 0.2 becomes 0.200000003.
        values, places = np.unique(table.toarray().ravel(), return_inverse=True)
        is_single = values.clip(0, 1).astype(np.float32) == values
        values[is_single] = values[is_single].astype(np.float32).astype(str).astype(np.float64)
        states = [*map(_from_hex, variable.labels())]
        yield Variable(_from_hex(variable.name()), states, parents, values[places])


def _on_a_deep_stack(read: Callable[[], str | None]) -> str | None:
    """The BIF reader recurses once for each item of a list, and a long table would crash it."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(read).result()
    finally:
        threading.stack_size(usual)


def _without(remarks: str, text: str) -> str:
    """Also makes each string one word, so that the signs in it are not taken for syntax."""

    def replace(found: re.Match[str]) -> str:
        word = _QUOTED + unquote(found[1]).encode().hex() if found[1] else ""
        return f" {word} {_line_ends(found[0])}"

    return re.sub(f"({STRING})|{remarks}", replace, text)


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")


def _words(text: str) -> list[str]:
    return [bytes.fromhex(word[1:]).decode() if word[0] == _QUOTED else word for word in text.split()]


def _spelt(sizes: Mapping[str, int], name: str, parents: Sequence[str], words: Sequence[str]) -> str:
    table = distributions(name, numbers(name, words), prod(sizes[each] for each in parents), sizes[name])
    return " ".join(map(repr, table.ravel().tolist()))


def _tagged(tag: str, names: Sequence[str]) -> str:
    return "".join(f"<{tag}>{_to_hex(name)}</{tag}>" for name in names)


def _in_hex(names: Sequence[str]) -> str:
    return " ".join(map(_to_hex, names))


def _to_hex(name: str) -> str:
    return "hex_" + name.encode().hex()


def _from_hex(text: str) -> str:
    return re.sub(
        r"hex_((?:[0-9a-f]{2})*)", lambda name: bytes.fromhex(name[1]).decode(errors="replace"), text
    )
