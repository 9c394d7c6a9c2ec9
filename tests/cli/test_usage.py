import os
import re
from pathlib import Path

from program import BUILD, ProgramTest


class Usage(ProgramTest):
    def commands(self):
        listing = self.drove("--help").stdout.split("Commands")[1]
        names = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
        self.assertLessEqual(
            {"train", "predict", "eval", "topology", "pack"}, set(names)
        )
        return names

    def test_help_starts_with_an_example_and_fits_two_screens(self):
        for name in self.commands():
            lines = self.drove(f"{name} --help").stdout.splitlines()
            self.assertEqual(lines[0], "Example:")
            self.assertIn(f"drove {name}", lines[1])
            self.assertLessEqual(len(lines), 100, name)
            self.assertLessEqual(max(map(len, lines[lines.index("") :])), 80, name)
        self.assertLessEqual(max(map(len, self.drove("-h").stdout.splitlines())), 80)
        self.assertEqual(
            self.drove("help eval").stdout, self.drove("eval --oops -h").stdout
        )

    def test_the_man_page_has_every_option(self):
        page = (BUILD / "drove.1").read_text().replace("\\-", "-")
        for name in self.commands():
            section = page.split(f'.SH "drove {name}')[1].split(".SH")[0]
            for option in re.findall(
                r"--[a-z][a-z0-9-]+", self.drove(f"{name} -h").stdout
            ):
                self.assertIn(option, section)

    def test_the_version_is_printed(self):
        self.assertRegex(self.drove("--version").stdout, r"^drove \d+\.\d+\.\d+\n$")

    def test_wrong_usage_exits_2_and_names_the_fault(self):
        for words, message in {
            "": "a command is needed",
            "trian table.csv": "did you mean train?",
            "fly": "unknown command 'fly'",
            "train": "train needs DATA",
            "predict model": "predict needs DATA",
            "train table.csv model": "an output comes after -o",
            "train table.csv --epoch 3": "did you mean --epochs?",
            "train table.csv --batch-size=3": "did you mean --batch?",
            "train table.csv --learning-rate 3": "did you mean --lr?",
            "train table.csv -epochs 3": "did you mean --epochs?",
            "train table.csv -c 3": "unknown option '-c'",
            "train table.csv --lr": "--lr needs a value",
            "train table.csv --label --json": "--label needs a value",
            "train table.csv --json=no": "--json takes no value",
            "train table.csv --l2 0,5": "not '0,5'",
            "train table.csv --model mpl": "did you mean mlp?",
            "train table.csv -o -": "give --output a file",
            "train table.csv --plot curve.gif": ".png, .svg or .pdf",
            "eval model table.csv --l2 1": "eval takes no --l2",
            "pack table.csv": "-o FILE",
            "export model": "--format",
            "export model --format cvs": "did you mean csv?",
        }.items():
            with self.subTest(words):
                self.assertEqual(self.refused(words, 2, message).stdout, "")
        self.assert_files("table.csv")

    def test_bad_input_exits_1_with_its_file_and_line(self):
        Path("bad.svm").write_text("1 1:1\n0 2:1\n1 1:x\n")
        self.refused("train bad.svm -o model", 1, "drove: bad.svm:3: ")
        self.refused("train absent.csv -o model", 1, "absent.csv")
        self.refused("eval table.csv table.csv", 1, "table.csv")
        self.assert_files("table.csv", "bad.svm")

    def test_a_model_in_the_place_of_data_is_called_a_model(self):
        self.drove("train table.csv -o model --epochs 1")
        for name in "predict", "eval":
            self.refused(
                f"{name} table.csv model", 2, "model is a model, and comes first"
            )
        self.refused("train model", 1, "this is a model, not a data set")

    def test_a_zero_byte_is_named_in_every_text_format(self):
        for line, options in [
            ("1,0\n", ""),
            ("1,0\n", "--encoding latin1"),
            ("1 1:1\n", ""),
            ("ann::film::5\n", ""),
        ]:
            for sound in 3, 50000:
                Path("rows").write_text(line * sound + "\0" + line)
                self.refused(
                    f"train rows {options}",
                    1,
                    f"rows:{sound + 1}: this line holds a zero byte",
                )

    def test_without_mpi_all_ranks_fail_and_only_the_first_says_why(self):
        if "#define HAVE_MPI" in (BUILD / "config.h").read_text():
            self.skipTest("built with MPI")
        first, second = (
            {**os.environ, "PMI_RANK": rank, "PMI_SIZE": "2"} for rank in "01"
        )
        self.refused("train table.csv -o model", 1, "built without MPI", env=first)
        self.assertEqual(
            self.drove("train table.csv -o model", 1, env=second).stderr, ""
        )
        self.assert_files("table.csv")

    def test_the_last_value_wins_but_columns_add_up(self):
        result = self.result(
            "train table.csv --epochs 9 --epochs=2 --drop a --drop price"
        )
        self.assertEqual((result["epochs"], result["features"]), (2, 1))

    def test_two_dashes_end_the_options(self):
        Path("table.csv").rename("--help")
        self.assertIn("objective", self.drove("train --epochs 1 -- --help").stdout)
