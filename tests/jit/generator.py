"""Random Java methods that always compile and always end, from a grammar of templates.

In a template, <name> stands for a random production of that rule. Every local is declared at the
top of its method and every jump is under an `if`, so any statement can be deleted, and any block
but a loop replaced by its body, without breaking the program.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

PLACEHOLDER = re.compile(r"<([a-z_]+)>")


def rule(text: str) -> list[str]:
    """Alternatives are separated by ¦ or a new line, and `3× x` is three times as likely as x."""
    choices = []
    for choice in filter(None, map(str.strip, re.split("[¦\n]", text))):
        weight, _, template = choice.rpartition("× ")
        choices += [template] * int(weight or 1)
    return choices


# Rules that end the recursion; a value's rule with the same name is used while there is depth left.
LEAVES = {
    "int": rule("6× <int_local> ¦ 3× <small> ¦ <int_edge> ¦ 2× <counter> ¦ si"),
    "long": rule("5× <long_local> ¦ <slot>L ¦ <long_edge> ¦ sl"),
    "float": rule("4× <float_local> ¦ 0f ¦ -0f ¦ 1.5f ¦ Float.NaN ¦ 3e38f"),
    "double": rule("5× <double_local> ¦ 0.0 ¦ -0.0 ¦ 1.0 ¦ 0.1 ¦ Double.NaN ¦ 1e300 ¦ sd"),
    "test": rule("i0 <compare> <small> ¦ i1 > 40 ¦ (i1 & 1) == 0 ¦ <counter> == <small>"),
    "node": rule("6× <node_local> ¦ sn"),
    "ints": rule("3× ia0 ¦ 3× ia1 ¦ sia"),
    "text": rule(
        't0 ¦ "latin text, long enough to fill a vector" ¦ "wide \\u20ac text" ¦ "12345678"'
    ),
    "index": rule("3× <slot> ¦ 3× <counter> & 7"),
}

RULES = {
    "int_local": rule("i0 ¦ i1 ¦ i2 ¦ i3"),
    "long_local": rule("l0 ¦ l1"),
    "float_local": rule("f0 ¦ f1"),
    "double_local": rule("d0 ¦ d1"),
    "node_local": rule("n0 ¦ 2× n1 ¦ 2× n2"),
    "small": rule("0 ¦ 1 ¦ 2 ¦ 3 ¦ 4 ¦ 5 ¦ 7 ¦ 8 ¦ 10 ¦ 16 ¦ (-1) ¦ (-3)"),
    "slot": rule("0 ¦ 1 ¦ 2 ¦ 3 ¦ 7"),
    "int_edge": rule("31 ¦ 32 ¦ 33 ¦ 255 ¦ 65535 ¦ (-128) ¦ 0x7fffffff ¦ 0x80000000 ¦ 1000003"),
    "long_edge": rule("Long.MIN_VALUE ¦ Long.MAX_VALUE ¦ 0xffffffffL ¦ 0x80000000L ¦ (1L << 40)"),
    "divisor": rule("1 ¦ 2 ¦ 3 ¦ 7 ¦ 8 ¦ 10 ¦ 641 ¦ (-1) ¦ (-4) ¦ (-5) ¦ 0x80000000 ¦ 0x7fffffff"),
    "op": rule("2× + ¦ 2× - ¦ * ¦ & ¦ | ¦ ^"),
    "shift": rule("<< ¦ >> ¦ >>>"),
    "real_op": rule("2× + ¦ 2× - ¦ 2× * ¦ /"),
    "divide": rule("/ ¦ %"),
    "compare": rule("< ¦ <= ¦ > ¦ >= ¦ == ¦ !="),
    "extreme": rule("min ¦ max"),
    "bit_count": rule("bitCount ¦ numberOfLeadingZeros ¦ numberOfTrailingZeros ¦ signum"),
    "kind": rule("3× Node ¦ Left ¦ Right ¦ Leftmost"),
    "int_field": rule("3× i ¦ b ¦ c ¦ s ¦ shared"),
    "int_array": rule("4× <ints> ¦ ba ¦ ca ¦ sa"),
    "step": rule("4× 1 ¦ 2 ¦ 3"),
    "offset": rule("5× 0 ¦ 1 ¦ (-1) ¦ i0"),
    "caught": rule(
        """3× RuntimeException ¦ ArithmeticException ¦ IndexOutOfBoundsException
        NullPointerException ¦ ClassCastException ¦ Thrown"""
    ),
    "index": rule("6× <slot> ¦ 8× <int> & 7 ¦ 8× <counter> ¦ <counter> + <offset> ¦ i0"),
    "int": rule(
        """12× (<int> <op> <int>) ¦ 3× (<int> <shift> <int>) ¦ (-(<int>)) ¦ (~<int>)
        2× (<int> <divide> <divisor>) ¦ (<int> <divide> (<int> | 1)) ¦ (<int> <divide> i1)
        ((byte) <int>) ¦ ((char) <int> + 0) ¦ ((short) <int>) ¦ 2× ((int) <long>)
        ((int) <float>) ¦ ((int) <double>) ¦ 3× (<test> ? <int> : <int>) ¦ 5× <node>.<int_field>
        <node>.fixed ¦ 5× <int_array>[<index>] ¦ <int_array>.length ¦ 2× <node>.apply(<int>)
        op.apply(<int>) ¦ <node>.bump(<int>) ¦ Math.<extreme>(<int>, <int>) ¦ Math.abs(<int>)
        <int_local>++ ¦ Integer.<bit_count>(<int>) ¦ Long.<bit_count>(<long>)
        Integer.reverseBytes(<int>) ¦ Integer.rotateLeft(<int>, <int>)
        Long.compare(<long>, <long>) ¦ Math.addExact(<int>, <int>)
        Math.floorMod(<int>, <divisor>) ¦ Float.floatToIntBits(<float>) ¦ 2× box.intValue()
        Objects.checkIndex(<index>, <ints>.length) ¦ <text>.charAt(<index>) ¦ <text>.length()
        <text>.indexOf(<int> & 127) ¦ <text>.compareTo(<text>) ¦ 4× <call>"""
    ),
    "long": rule(
        """8× (<long> <op> <long>) ¦ 2× (<long> <shift> <int>) ¦ (-(<long>)) ¦ 3× ((long) <int>)
        (<int> & 0xffffffffL) ¦ ((long) <double>) ¦ ((long) <float>)
        (<long> <divide> <divisor>) ¦ (<long> <divide> (<long> | 1))
        (<test> ? <long> : <long>) ¦ 2× <node>.l ¦ 2× la[<index>]
        Math.<extreme>(<long>, <long>) ¦ Math.abs(<long>) ¦ Math.multiplyHigh(<long>, <long>)
        Math.multiplyExact(<long>, <small>) ¦ bits(<double>) ¦ Long.reverseBytes(<long>)
        Long.rotateRight(<long>, <int>)"""
    ),
    "float": rule(
        """5× (<float> <real_op> <float>) ¦ (-(<float>)) ¦ ((float) <int>) ¦ <node>.f
        ((float) <long>) ¦ ((float) <double>) ¦ (<test> ? <float> : <float>) ¦ Math.abs(<float>)
        Math.<extreme>(<float>, <float>) ¦ (<float> % 3f)"""
    ),
    "double": rule(
        """7× (<double> <real_op> <double>) ¦ (-(<double>)) ¦ 2× ((double) <int>)
        ((double) <long>) ¦ ((double) <float>) ¦ (<test> ? <double> : <double>) ¦ <node>.d
        2× da[<index>] ¦ Math.<extreme>(<double>, <double>) ¦ Math.abs(<double>)
        Math.sqrt(<double>) ¦ Math.floor(<double>) ¦ Math.ceil(<double>) ¦ Math.rint(<double>)
        (<double> % 7.5)"""
    ),
    "test": rule(
        """6× <int> <compare> <int> ¦ 2× <long> <compare> <long> ¦ <float> <compare> <float>
        2× <double> <compare> <double> ¦ 2× !(<test>) ¦ 2× (<test> && <test>)
        (<test> || <test>) ¦ (<node> == <node>) ¦ <node>.next == null
        2× <node> instanceof <kind> ¦ <ints> == <ints> ¦ op instanceof Node
        <node>.getClass() == <kind>.class ¦ Thread.holdsLock(<node>)
        Integer.compareUnsigned(<int>, <int>) <compare> 0 ¦ <text>.equals(<text>)
        Arrays.equals(<ints>, <ints>) ¦ box == Integer.valueOf(<small>)"""
    ),
    "node": rule(
        """14× <node_local> ¦ 4× ((Node) new <kind>(<int>)) ¦ 2× new Node(<int>, <node>)
        2× (<test> ? <node> : <node>) ¦ sn.next ¦ <node>.copy() ¦ na[<int> & 1]
        Objects.requireNonNullElse(<node>.next, n1)"""
    ),
    "ints": rule(
        """12× ia0 ¦ 12× ia1 ¦ 2× sia ¦ <ints>.clone() ¦ (<test> ? <ints> : <ints>)
        (new int[8 + (<int> & 7)]) ¦ (new int[] {<int>, 1, 2, <int>, 4, 5, 6, <int>})
        Arrays.copyOf(<ints>, 8 + (<int> & 7))"""
    ),
    "text": rule(
        """6× t0 ¦ <text>.substring(<int> & 1).concat("+")
        new StringBuilder("12345678").append(<int>).append((char) <int>).toString()"""
    ),
    "rare": rule("i1 < 0 ¦ i0 == 0x7fffffff ¦ l0 == -1 ¦ d0 != d0 ¦ <test> && <test>"),
    "statement": rule(
        """6× <int_local> = <int>; ¦ 5× <int_local> <op>= <int>; ¦ 3× <long_local> = <long>;
        2× <long_local> <op>= <long>; ¦ 2× <float_local> = <float>;
        2× <double_local> = <double>; ¦ <double_local> <real_op>= <double>;
        6× <node_local> = <node>; ¦ ia1 = <ints>; ¦ t0 = <text>;
        4× <node>.<int_field> <op>= <int>; ¦ 2× <node>.i = <int>; ¦ <node>.l = <long>;
        <node>.f = <float>; ¦ <node>.d = <double>; ¦ 3× <node>.next = <node>;
        <node>.ints = <ints>; ¦ 3× <ints>[<index>] = <int>;
        3× <int_array>[<index>] <op>= <int>; ¦ la[<index>] = <long>; ¦ da[<index>] = <double>;
        na[<int> & 1] = <node>; ¦ si <op>= <int>; ¦ sl = <long>; ¦ sd = <double>;
        sn.next = <node>; ¦ 2× if (<rare>) sn = <node>; ¦ if (<rare>) sia = <ints>;
        box = (int) <int>; ¦ op = <node>;
        { int x = <int>; Node y = <node>; op = z -> z * x + y.i++; }
        { int x = i2; i2 = i3; i3 = i1; i1 = x; } ¦ { Node x = n1; n1 = n2; n2 = x; }
        System.arraycopy(<ints>, <slot>, <ints>, <int> & 3, <int> & 3);
        Arrays.fill(<ints>, <int>); ¦ if (<rare>) n1 = (Left) <node>;
        if (<rare>) n2 = <node>.next; ¦ if (<rare>) return <int>;
        if (<rare>) throw new Thrown(<node>);
        if (<rare>) na = new Left[] {new Left(1), new Left(2)}; ¦ 2× note(<long>); ¦ 2× <jump>"""
    ),
    # The lines around the bodies of a block, separated by …. @ is the loop's counter.
    "block": rule(
        """4× if (<test>) { … } ¦ 4× if (<test>) { … } else { … } ¦ 2× if (<rare>) { … }
        2× synchronized (<node>) { … } ¦ 3× try { … } catch (<caught> @e) { … }
        try { … } catch (Thrown @e) { n2 = @e.node; … } finally { … }
        switch (<int> & 7) { case 0: … case 1: case 2: … break; case 5: … default: … }
        switch ((int) <int>) { case -128: … break; case 3: … break; case 0x7fffffff: … }"""
    ),
    "loop": rule(
        """5× for (@ = 0; @ < <int_array>.length; @++) { … }
        3× for (@ = <slot>; @ < 8; @ += <step>) { … }
        2× for (@ = <offset> & 3; @ <= (i1 & 7); @ += <step>) { … }
        2× for (@ = <int_array>.length - 1; @ >= <slot>; @ -= <step>) { … }
        2× for (@ = <offset>; @ < i1 && --fuel > 0; @ += <step>) { … }
        for (@ = 0x7ffffffa; @ <= 0x7fffffff - (i0 & 3) && --fuel > 0; @ += <step>) { … }
        for (@ = 0x80000005; @ > 0x80000000 + <slot> && --fuel > 0; @ -= <step>) { … }
        for (long @l = l0 & 3; @l < 7; @ = (int) ++@l) { … }
        for (int @x : <ints>) { @ = @x & 7; … } ¦ @ = 0; do { … } while (++@ < 6 && <test>);
        while (<test> && --fuel > 0) { … }"""
    ),
}

LOCALS = {
    "i2": "int i2 = 3;",
    "i3": "int i3 = i0 - i1;",
    "l1": "long l1 = i1;",
    "f1": "float f1 = 2.5f;",
    "d1": "double d1 = i0;",
    "n1": "Node n1 = new Node(i0);",
    "n2": "Node n2 = new Left(i1);",
    "ia1": "int[] ia1 = new int[20];",
    "ba": "byte[] ba = new byte[20];",
    "ca": "char[] ca = new char[20];",
    "sa": "short[] sa = new short[20];",
    "la": "long[] la = new long[20];",
    "da": "double[] da = new double[20];",
    "na": "Node[] na = {n0, new Right(5)};",
    "op": "Operation op = z -> z + 1;",
    "box": "Integer box = i1;",
    "t0": 'String t0 = "a text of twenty chars";',
    "fuel": "int fuel = 40;",
    **{f"c{depth}": f"int c{depth} = 0;" for depth in range(4)},
}
# What a local adds to the method's result. Others are left out so that they die early.
RESULTS = {
    **{name: name for name in ("i0", "i1", "i2", "i3", "l0", "l1", "c0", "box")},
    **{name: f"bits({name})" for name in ("f1", "d0", "d1")},
    **{name: f"Arrays.hashCode({name})" for name in ("ia1", "ba", "ca", "sa", "la", "da")},
    "n1": "n1.i + n1.l + n1.b",
    "n2": "hash(n2)",
    "t0": "t0.hashCode()",
}
PARAMETERS = "int i0, int i1, long l0, float f0, double d0, Node n0, int[] ia0"
METHODS_PER_CASE = 3


@dataclass(frozen=True)
class Statement:
    """Its bodies lie between its lines. A simple statement has one line."""

    lines: tuple[str, ...]
    bodies: tuple["Body", ...] = ()
    is_loop: bool = False


Body = tuple[Statement, ...]
# The bodies of a case's methods. Each may call the next, as `CALLEE`.
Case = tuple[Body, ...]


class MethodWriter:
    def __init__(self, chance: random.Random, is_leaf: bool, most_loops: int) -> None:
        self.chance = chance
        self.is_leaf = is_leaf
        self.most_loops = most_loops
        self.loops = 0

    def production(self, name: str, depth: int) -> str:
        if name == "counter":
            return f"c{self.chance.randrange(max(self.loops, 1))}"
        if name == "jump":
            jump = self.chance.choice(("break", "continue"))
            return (
                f"if (<test>) {jump} loop{self.chance.randrange(self.loops)};"
                if self.loops
                else ";"
            )
        if name == "call":
            return "<int>" if self.is_leaf else "((int) CALLEE(<int>, i1, l0, f0, d0, <node>, ia1))"
        at_leaf = name in LEAVES and (depth <= 0 or self.chance.random() < 0.25)
        return self.chance.choice((LEAVES if at_leaf else RULES)[name])

    def expand(self, template: str, depth: int) -> str:
        return PLACEHOLDER.sub(
            lambda match: self.expand(self.production(match[1], depth), depth - 1), template
        )

    def statement(self, nesting: int) -> Statement:
        roll = self.chance.random()
        is_loop = roll < 0.17 and self.loops < self.most_loops
        if nesting >= 3 or roll > 0.35:
            return Statement((self.expand("<statement>", self.chance.randint(1, 4)),))
        template = self.chance.choice(RULES["loop" if is_loop else "block"])
        if is_loop:
            template = re.sub(r"\b(for|do|while) ", f"loop{self.loops}: \\1 ", template, count=1)
        counter = f"c{self.loops}" if is_loop else f"x{nesting}"
        lines = tuple(map(str.strip, self.expand(template, 1).replace("@", counter).split("…")))
        self.loops += is_loop
        bodies = tuple(self.body(self.chance.randint(1, 3), nesting + 1) for _ in lines[1:])
        self.loops -= is_loop
        return Statement(lines, bodies, is_loop)

    def body(self, length: int, nesting: int = 0) -> Body:
        return tuple(self.statement(nesting) for _ in range(length))


def generate(seed: int) -> Case:
    chance = random.Random(seed)
    return (
        MethodWriter(chance, is_leaf=False, most_loops=2).body(chance.randint(2, 9)),
        MethodWriter(chance, is_leaf=False, most_loops=1).body(chance.randint(1, 3)),
        MethodWriter(chance, is_leaf=True, most_loops=0).body(chance.randint(1, 2), nesting=2),
    )


def body_lines(body: Body, indent: str) -> Iterator[str]:
    for statement in body:
        yield indent + statement.lines[0]
        for inner, line in zip(statement.bodies, statement.lines[1:]):
            yield from body_lines(inner, indent + "    ")
            yield indent + line


def method_source(name: str, body: Body) -> str:
    code = "\n".join(body_lines(body, " " * 8))
    used = set(re.findall(r"\w+", code))
    declarations = "".join(f"        {text}\n" for local, text in LOCALS.items() if local in used)
    result = " ^ ".join(["0L", *(f"({text})" for local, text in RESULTS.items() if local in used)])
    head = f"    static long {name}({PARAMETERS}) {{\n"
    return f"{head}{declarations}{code}\n        return {result};\n    }}\n"


def program_source(cases: list[Case]) -> str:
    """A class that prints one line for each case, in order."""
    parts = ["import java.util.*;\n\npublic class Program extends Support {\n"]
    for number, case in enumerate(cases):
        for level, body in enumerate(case):
            source = method_source(f"m{number}_{level}", body)
            parts.append(source.replace("CALLEE", f"m{number}_{level + 1}"))
    parts.append("    public static void main(String[] args) {\n")
    parts += [f"        drive({number}, Program::m{number}_0);\n" for number in range(len(cases))]
    return "".join(parts) + "    }\n}\n"


def smaller_bodies(body: Body) -> Iterator[Body]:
    for at, statement in enumerate(body):
        before, after = body[:at], body[at:][1:]
        yield before + after
        if not statement.is_loop:
            yield from (before + inner + after for inner in statement.bodies if inner)
        for bodies in smaller_cases(statement.bodies):
            yield before + (replace(statement, bodies=bodies),) + after


def smaller_cases(bodies: Case) -> Iterator[Case]:
    """Each way to delete one statement, or to replace one block by one of its bodies."""
    for at, body in enumerate(bodies):
        for smaller in smaller_bodies(body):
            yield bodies[:at] + (smaller,) + bodies[at:][1:]
