"""Threads, signals, forks, pickles and terminals."""

import contextlib
import multiprocessing
import os
import pickle
import pty
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import BARE, COMMAND, PUNCTUATED, command, utterances

import virgule


def test_threads_share_a_punctuator(p):
    texts = utterances(40)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(p, texts)) == p.batch(texts)


def test_python_runs_while_a_call_waits(p, tmp_path):
    # The call can end only if the other thread gets the GIL, and writes to the pipe.
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[BARE], daemon=True).start()
    p.file(tmp_path / "pipe", out=tmp_path / "out")
    assert (tmp_path / "out").read_text() == PUNCTUATED


def test_ctrl_c_stops_a_call_and_leaves_no_file(ensemble, tmp_path):
    p = virgule.Punctuator(ensemble, threads=1)
    os.mkfifo(tmp_path / "pipe")
    interrupted = threading.Event()

    def speak():
        with (tmp_path / "pipe").open("w") as pipe:
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait()
            pipe.write(BARE)

    # A shell starts its background jobs with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=speak, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        p.file(tmp_path / "pipe", out=tmp_path / "out")
    signal.signal(signal.SIGINT, handler)
    interrupted.set()
    # With one thread, this call waits until the interrupted one has ended.
    assert p(BARE) == PUNCTUATED
    assert [path.name for path in tmp_path.iterdir()] == ["pipe"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_what_its_parent_used(p):
    context, texts = multiprocessing.get_context("fork"), utterances(100)
    expected = p.batch(texts)
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(p.batch(texts)), daemon=True)
    child.start()
    theirs.close()
    assert ours.poll(120), "the child hangs"
    assert ours.recv() == expected
    child.join()


def test_a_pickle_holds_the_name_and_loads_anywhere(project, tmp_path, monkeypatch):
    monkeypatch.chdir(project)
    p = virgule.Punctuator("run/ensemble.toml", threads=1)
    pickled = pickle.dumps(p)
    assert len(pickled) < 1000
    assert pickle.loads(pickled)(BARE) == PUNCTUATED
    monkeypatch.chdir(tmp_path)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(p, [BARE]) == PUNCTUATED


def test_a_pickle_changes_with_the_weights_at_its_path(project, tmp_path):
    packed = tmp_path / "packed"
    command("pack", project / "run", "--out", packed)
    before = pickle.dumps(virgule.Punctuator(packed))
    assert pickle.dumps(virgule.Punctuator(packed)) == before
    shutil.rmtree(packed)
    command("pack", project / "run", "--int8", "--out", packed)
    assert pickle.dumps(virgule.Punctuator(packed)) != before
    with pytest.warns(virgule.VirguleWarning, match="changed since it was pickled"):
        pickle.loads(before)


def test_a_pickle_of_the_last_release_loads(ensemble):
    pickled = (
        b"ccopy_reg\n_reconstructor\n(cvirgule._punctuator\nPunctuator\nc__builtin__\nobject\nNtR"
        b"(dV_settings\n(dVensemble\nV%s\nsVdevice\nVauto\nsVprecision\nNsVthreads\nI1\n"
        b"sVprogress\nI01\nssb." % bytes(ensemble)
    )
    assert pickle.loads(pickled)(BARE) == PUNCTUATED


@pytest.mark.parametrize("progress", [True, False])
def test_a_terminal_gets_a_bar_unless_it_is_turned_off(ensemble, progress):
    ours, theirs = pty.openpty()
    script = (
        f"import virgule; p = virgule.Punctuator({str(ensemble)!r}, progress={progress});"
        "p.batch(['well'] * 600)"
    )
    environment = {**os.environ, "TERM": "xterm"}
    child = subprocess.Popen([sys.executable, "-c", script], stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    # Linux reports the end of a terminal's output as an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert child.wait() == 0
    assert b"punctuating" in shown if progress else shown == b""


def test_the_command_has_the_programs_version_and_exit_codes():
    assert command("--version") == f"virgule {virgule.__version__}\n"
    refused = subprocess.run([*COMMAND, "punctuate", "--ensemble=absent"], capture_output=True)
    assert refused.returncode == 2 and b"absent" in refused.stderr


def test_ctrl_c_ends_the_command(ensemble):
    with subprocess.Popen(
        [*COMMAND, "punctuate", "--lines", f"--ensemble={ensemble}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write(f"{BARE}\n".encode())
        assert child.stdout.readline().decode() == f"{PUNCTUATED}\n"
        child.send_signal(signal.SIGINT)
        assert child.wait() == -signal.SIGINT


def test_a_slurm_job_starts_the_command_through_python(project):
    arguments = ["run", "tiny.toml", "--executor=slurm", "--dry-run", "--out=on-slurm"]
    assert f"exec {sys.executable} -m virgule " in command(*arguments, folder=project)
