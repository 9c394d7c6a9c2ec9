"""Rows about drove inside another program."""

from measuring import Runner, Sample, execute
from setting import Setting
from table import Row


def one_request(setting: Setting) -> list[Row]:
    data = setting.sparse
    model = setting.scratch / "served.drove"

    def run() -> Sample:
        return execute([setting.arguments.build / "bench/serving", model]).json()

    setting.drove("train", data.train, "--epochs", 1, "-o", model)
    work = f"{data.name}, one row of 200 non-zeros from C, handle and all"
    return [Row(work, "request", Runner("drove", run), at_most=15e-6)]
