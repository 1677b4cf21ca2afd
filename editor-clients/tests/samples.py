"""One file in each language. At `$0` a line is missing that the file has had three times before."""

from dataclasses import dataclass

CALL = "check_limits(width, height)"
WORDS = {  # what is typed, and names that must then be in the menu
    "res": {"response_body", "result", "reset_count"},
    "RES": {"response_body", "result", "reset_count"},
    "gun": {"get_user_name", "gun_count"},
}


@dataclass(frozen=True)
class Sample:
    language: str
    file: str
    marked: str
    end: str  # of a statement

    @property
    def text(self) -> str:
        return self.marked.replace("$0", "")

    @property
    def place(self) -> tuple[int, int]:
        """The line and column of `$0`, from 1."""
        lines = self.marked[: self.marked.index("$0")].split("\n")
        return len(lines), len(lines[-1]) + 1


def _users(template: str, last: str) -> str:
    return "".join(template.replace("NAME", name) for name in ("draw", "paint", "resize")) + last


PYTHON = Sample(
    "python",
    "shapes.py",
    "gun_count = 0\n\ndef get_user_name():\n    return 'root'\n\n"
    "def check_limits(width, height):\n    assert width > 0 and height > 0\n\n"
    + _users(
        f"def NAME(width, height):\n    {CALL}\n\n",
        "def report(width, height, reset_count, result, response_body):\n    $0\n",
    ),
    "",
)
C = Sample(
    "c",
    "shapes.c",
    "int gun_count;\nchar *get_user_name(void);\nvoid check_limits(int width, int height);\n\n"
    + _users(
        f"void NAME(int width, int height) {{\n    {CALL};\n}}\n\n",
        "void report(int width, int height, int reset_count, int result, char *response_body) {\n    $0\n}\n",
    ),
    ";",
)
JAVA = Sample(
    "java",
    "Shapes.java",
    'class Shapes {\n    int gun_count;\n    String get_user_name() { return "root"; }\n'
    "    void check_limits(int width, int height) {}\n\n"
    + _users(
        f"    void NAME(int width, int height) {{\n        {CALL};\n    }}\n\n",
        "    void report(int width, int height, int reset_count, int result, String response_body) {\n"
        "        $0\n    }\n}\n",
    ),
    ";",
)
SAMPLES = [PYTHON, C, JAVA]
