import subprocess

from agents.builds.compiling import first_error
from agents.builds.environment import cmake_program, ninja_program


def test_a_compiler_that_fails_cmakes_test_is_quoted_on_why(tmp_path):
    # llama.cpp asks git for its commit first, which fails harmlessly in an archive.
    harmless = 'message("fatal: not a git repository")'
    project = f"cmake_minimum_required(VERSION 3.14)\n{harmless}\nproject(a C)\n"
    (tmp_path / "CMakeLists.txt").write_text(project)
    options = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={ninja_program()}", "-DCMAKE_C_FLAGS=-labsent"]
    done = subprocess.run(
        [cmake_program(), "-S", tmp_path, "-B", tmp_path / "build", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    said = first_error(done.stdout)
    assert "not able to compile a simple test program" in said and "cannot find -labsent" in said
