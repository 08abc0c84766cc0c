import doctest
import pickle

from boundkit import messages
from boundkit.messages import At, Message, Table
from boundkit.report.pages import blocks
from boundkit.report.pages.verdicts import message_blocks
from boundkit.syntax import tree

ALPHA, X = tree.name("alpha"), tree.name("x")
POINT = At({name.text: Message(tree.relation(name, "=", tree.number(1))) for name in (ALPHA, X)})
MESSAGE = Message("False $5_", POINT, ":", Table([ALPHA, "value"], [["first", X]]), " So ", Message(X), ".")


def test_the_example():
    assert doctest.testmod(messages) == (0, 4)


def test_one_message_as_text_and_as_latex():
    copy = pickle.loads(pickle.dumps(MESSAGE))
    assert copy == "False $5_ at alpha = 1, x = 1:\n  alpha  value\n  first  x\nSo x."
    assert copy.latex().startswith(r"False \$5\_ at $\alpha = 1$, $x = 1$:\par\begin{tabular}{ll}$\alpha$ &")


def test_a_page_typesets_formulas_and_can_leave_out_a_variable():
    before, table, after = message_blocks(MESSAGE, hidden=["x"])
    assert before.words == ["False $5_", " at ", blocks.Math(r"\alpha = 1"), ":"]
    assert table.rows[1] == [["first"], [blocks.Math("x")]]
    assert after.words == [" So ", blocks.Math("x"), "."]
