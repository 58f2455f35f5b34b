"""Linux's own guards. Landlock decides which files open; seccomp allows only the system calls that computing needs."""

import errno
import os
import sys
from pathlib import Path

# Where the loader finds what compiled modules link to.
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store")
_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom")

_CALLS = """
    read readv pread64 write writev lseek _llseek close dup dup2 dup3 pipe pipe2 getdents getdents64 getcwd
    stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx access faccessat faccessat2 readlink readlinkat
    brk mmap mmap2 mremap munmap mprotect madvise mbind membarrier
    futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_gettime64 clock_getres gettimeofday time times nanosleep clock_nanosleep clock_nanosleep_time64
    select _newselect pselect6 poll ppoll getrandom uname sysinfo getrusage getrlimit ugetrlimit getcpu
    getpid getppid gettid getuid geteuid getgid getegid getuid32 geteuid32 getgid32 getegid32
"""
_CLONE_THREAD = 0x10000


def confine(readable: list[Path], borrowed: list[str]) -> dict[str, str]:
    """Apply both guards for good, and return why any is missing. `borrowed` holds the libraries that apply them."""
    if sys.platform != "linux":
        return dict.fromkeys(("Landlock", "seccomp"), "Landlock and seccomp exist only on Linux")
    missing = {}
    own_path = list(sys.path)
    sys.path += borrowed
    # Importing pyseccomp runs ldconfig, so it comes first; the filter forbids Landlock's calls, so it is last.
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError, AttributeError) as error:
        missing["seccomp"] = f"seccomp needs the system package libseccomp: {error}"
    try:
        _restrict_files(readable)
    except Exception as error:  # the library raises several kinds, and each means the same here
        missing["Landlock"] = f"this system refused Landlock: {getattr(error, 'strerror', None) or error}"
    sys.path[:] = own_path
    if "seccomp" not in missing:
        try:
            _restrict_calls()
        except OSError as error:
            missing["seccomp"] = f"this system refused seccomp: {error.strerror}"
    return missing


def _restrict_files(readable: list[Path]) -> None:
    import ctypes

    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the library takes any earlier error for its own
    rules = Ruleset()
    folders = [*readable, Path(sys.base_prefix, "lib"), *map(Path, _LIBRARIES)]
    rules.allow(*filter(Path.is_dir, folders), rules=FSAccess.READ_FILE | FSAccess.READ_DIR)
    rules.allow(*filter(Path.exists, map(Path, _FILES)), rules=FSAccess.READ_FILE)
    rules.apply()


def _restrict_calls() -> None:
    import fcntl
    import termios

    import pyseccomp as seccomp

    # "No such call" makes the C library fall back from newer calls, such as clone3, to those checked below.
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow(name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # each processor lacks some
            calls.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _CALLS.split():
        allow(name)
    writing = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
    allow("open", seccomp.Arg(1, seccomp.MASKED_EQ, writing, 0))
    allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, writing, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # reading a limit, never setting one
    for name in ("kill", "tgkill"):
        allow(name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
    for name in ("fcntl", "fcntl64"):
        for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    calls.load()
