"""Tries the package, and an installation, on a machine that has nothing else."""

import os
import re
import shutil

from support import GID, ROOT, UID, DeployTest, build_cpp_example, give_to_user, run


class PackageTest(DeployTest):
    def in_container(self, prefix, folder, *command):
        """Runs on the bare base image, with `prefix` moved to /opt/tenon."""
        return run(
            *("docker", "run", "--rm", "--network=none", f"--user={UID}:{GID}"),
            *(f"--volume={prefix}:/opt/tenon:ro", "--env=PATH=/opt/tenon/bin:/usr/bin:/bin"),
            *(f"--volume={folder}:/here", "--workdir=/here", "--env=HOME=/tmp/home"),
            *(os.environ["TENON_BASE"], *command),
        )

    def check_examples_in_container(self, prefix):
        self.check_examples(lambda example: self.in_container(prefix, example, "./command.sh"))

    def test_package_runs_the_examples(self):
        self.check_examples_in_container(self.prefix)

    def test_installation_outlives_its_clone(self):
        clone, prefix = self.folder / "clone", self.folder / "installed"
        run("git", "clone", "--quiet", ROOT.as_uri(), clone)
        run(clone / "dev", "install", prefix)
        shutil.rmtree(clone)
        self.check_examples_in_container(prefix)

        project = self.folder / "project"
        build_cpp_example(prefix, project)
        (project / "a.csv").write_text("k,v\n1,x\n1,y\n")
        give_to_user(project)
        script = """
            tenon init >/dev/null
            tenon cluster &
            export LD_LIBRARY_PATH=/opt/tenon/lib/tenon
            build/submit 127.0.0.1:7070 a.csv a.csv k out.csv"""
        self.assertEqual(self.in_container(prefix, project, "sh", "-c", script), "4 rows\n")

    def test_binaries_look_only_beside_themselves(self):
        on_conda = "conda" in os.environ["CXX"]
        for binary in (self.tenon, *(self.prefix / "lib/tenon").iterdir()):
            listing = run("readelf", "--dynamic", "--version-info", binary)
            for paths in re.findall(r"Library r\w*path: \[(.*)\]", listing):
                self.assertRegex(paths, r"^(\$ORIGIN[^:]*:?)+$", binary)
            if on_conda:
                needed = map(int, re.findall(r"Name: GLIBC_2\.(\d+)", listing))
                self.assertLessEqual(max(needed, default=0), 28, binary)

    def test_licences_come_along(self):
        folder = self.prefix / "share/doc/tenon/licenses"
        marks = {"grpc": "Apache", "xxhash": "Yann Collet", "cli11": "Cincinnati"}
        for name, words in marks.items():
            self.assertIn(words, "".join(text.read_text() for text in folder.glob(f"*{name}*/*")))

    def test_manual_has_every_option(self):
        def manual(title):
            folder = self.prefix / "share/man"
            page = run("man", "-M", folder, title, env={"PATH": "/usr/bin", "MANWIDTH": "200"})
            return " ".join(page.split())

        commands = re.findall(r"tenon-(\w+)\(1\)", manual("tenon"))
        self.assertIn("worker", commands)
        for command in commands:
            options = re.findall(r"--[-\w]+", run(self.tenon, command, "--help"))
            self.assertEqual(set(re.findall(r"--[-\w]+", manual(f"tenon-{command}"))), set(options))
        self.assertIn(r"--delimiter D Any string (@, ::, \t, \x01), or", manual("tenon-join"))

    def check_completions(self, complete):
        self.assertEqual(complete("tenon coo"), ["coordinator"])
        self.assertEqual(complete("tenon join a b --left-del"), ["--left-delimiter"])
        self.assertEqual(complete("tenon join a b --bad-rows s"), ["skip"])
        self.assertEqual(complete("tenon worker --adv"), ["--advertise"])

    def test_bash_completes(self):
        script = """source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _tenon; echo "${COMPREPLY[@]}" """
        file = self.prefix / "share/bash-completion/completions/tenon"
        self.check_completions(lambda line: run("bash", "-c", script, file, line).split())

    def test_fish_completes(self):
        def complete(line):
            file = self.prefix / "share/fish/vendor_completions.d/tenon.fish"
            script = "source $argv[1]; complete -C $argv[2] | cut -f1"
            environment = self.environment | {"HOME": str(self.folder)}
            return run("fish", "--no-config", "-c", script, file, line, env=environment).split()

        self.check_completions(complete)

    def test_zsh_completes(self):
        # Zsh completes only on a terminal. This types the line and a tab, then echoes the result.
        script = """zmodload zsh/zpty; zpty shell zsh -f
            zpty -w shell "fpath=(${(q)1} \\$fpath); autoload compinit; compinit -uD"
            zpty -w shell 'tenon() { echo got=$@[-1]=$?; }'
            zpty -w shell "$2"$'\\t'
            zpty -r shell seen '*got=*=<->*'; echo $seen"""

        def complete(line):
            folder = self.prefix / "share/zsh/site-functions"
            seen = run("zsh", "-fc", script, "zsh", folder, line, timeout=60)
            return re.findall(r"got=(\S+)=\d", seen)

        self.check_completions(complete)

    def test_systemd_accepts_the_units(self):
        for role in ("coordinator", "worker"):
            unit = self.folder / f"tenon-{role}.service"
            text = (self.prefix / "share/tenon/systemd" / unit.name).read_text()
            unit.write_text(text.replace("/usr/local/bin/tenon", f'"{self.tenon}"'))
            # It only warns of a setting that it does not know.
            said = run("sh", "-c", 'systemd-analyze verify --man=no "$0" 2>&1', unit)
            self.assertNotIn(unit.name, said)
