"""Times `boundkit verify` on a TeX paper of 300 links: at first, unchanged, and after single edits.

Usage: python benchmarks/edit_loop.py [LINKS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROOF = r"""
\begin{lemma}\label{lem:K} Let $0 < p < 1$ and $n \ge 1$. \end{lemma}
\begin{proof}
% boundkit: given 0 < p < 1, n >= 1, epsilon > 0
We bound the chance of K runs of misses, and then its root.
% boundkit: check
\begin{align*}
  K (1 - p)^n &\le K \exp(-pn) \\
  &\le \frac{K}{1 + pn} \\
  &\le \frac{K}{pn}
\end{align*}
% boundkit: check
\begin{align*}
  \sqrt{\frac{\ln(1 + K \epsilon)}{n}} &\le \sqrt{\frac{K \epsilon}{n}} \\
  &\le \frac{K \epsilon}{2} + \frac{1}{2n}
\end{align*}
\end{proof}
"""
LINKS_IN_A_PROOF = 5


def timed(label, paper):
    command = [sys.executable, "-m", "boundkit", "verify", paper]
    cpu, start = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
    print(f"{label:<22}{wall:6.2f} s, {cpu:6.2f} s of CPU   {(done.stdout or done.stderr).splitlines()[-1]}")


def main(links):
    proofs = "".join(PROOF.replace("K", str(k + 2)) for k in range(links // LINKS_IN_A_PROOF))
    text = "\\documentclass{article}\n\\newtheorem{lemma}{Lemma}\n\\begin{document}\n"
    text += proofs + "\\end{document}\n"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        paper = Path(folder, "paper.tex")
        versions = {
            "first run": text,
            "unchanged": text,
            "every line moved": text.replace("\\begin{document}", "\\begin{document}\nA new paragraph.\n"),
            "one link edited": text.replace(r"\frac{2}{pn}", r"\frac{5}{2pn}", 1),
            "one link made false": text.replace(r"\frac{2}{pn}", r"\frac{1}{pn}", 1),
        }
        for label, version in versions.items():
            paper.write_text(version)
            timed(label, paper)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
