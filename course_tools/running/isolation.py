"""Confine the calling process for good, with two mechanisms of Linux that need no privileges.

Landlock decides which files it may open. A seccomp filter allows only the system calls that computing
needs, which leaves it no network and no way to start, signal or inspect another process.
"""

import ctypes
import errno
import os
import site
import socket
import sys
import sysconfig
from pathlib import Path

import psutil

import course_utils

SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/self/maps", "/sys/devices/system/cpu"),
)
ALLOWED_CALLS = """
    read readv pread64 write writev pwrite64 sendfile lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk mmap munmap mremap mprotect madvise msync membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getsockopt
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid getrandom uname sysinfo
"""
# Landlock does not guard a file's mode, dates or attributes. `shutil` copies them, so these do nothing quietly.
IGNORED_CALLS = "chmod fchmod fchmodat utimensat listxattr"
CLONE_THREAD = 0x10000
SOCKET_TYPE_BITS = 0xF


def readable_paths() -> list[Path]:
    """Return what confined code may read. Not all of `sys.path`, which may hold the instructor's own folder."""
    libraries = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        *(path for path in sys.path if path and any(Path(path).glob("*.dist-info"))),  # pip installed there
        os.path.join(sys.base_prefix, "lib"),
        *course_utils.__path__,
    ]
    return [Path(path) for path in (*libraries, *SYSTEM_FILES) if Path(path).exists()]


def confine(scratch: Path) -> None:
    """Let this process read only libraries, write only in `scratch`, and do nothing else."""
    if sys.platform != "linux":
        raise OSError(f"isolation needs Linux, and this is {sys.platform}")
    if psutil.Process().num_threads() > 1:
        raise OSError("a thread is already running, and would not be confined")
    restrict_files(scratch)
    restrict_system_calls()


def restrict_files(scratch: Path) -> None:
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the library would take an earlier call's error for its own
    rules = Ruleset()
    for path in readable_paths():
        rules.allow(
            path, rules=FSAccess.READ_FILE | FSAccess.READ_DIR if path.is_dir() else FSAccess.READ_FILE
        )
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(scratch)
    rules.apply()


def restrict_system_calls() -> None:
    import fcntl
    import termios

    import pyseccomp as seccomp

    def equals(position: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(position, seccomp.EQ, value)

    def bits(position: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    own_descriptor = (
        fcntl.F_DUPFD,
        fcntl.F_DUPFD_CLOEXEC,
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_SETFL,
    )
    # Before Linux 6.2, Landlock lets a file that may be read be emptied by opening it read-only with O_TRUNC.
    safe_flags = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
    allowed_if = {
        "open": [bits(1, *flags) for flags in safe_flags],
        "openat": [bits(2, *flags) for flags in safe_flags],
        "fcntl": [equals(1, command) for command in own_descriptor],
        "ioctl": [equals(1, request) for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)],
        "clone": [bits(0, CLONE_THREAD, CLONE_THREAD)],  # a thread, never a process
        "kill": [equals(0, os.getpid())],
        "tgkill": [equals(0, os.getpid())],
        "prlimit64": [equals(2, 0)],  # to read a limit, never to set one
        "socketpair": [bits(1, SOCKET_TYPE_BITS, socket.SOCK_STREAM)],  # asyncio talks to itself through one
    }
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED_CALLS.split():
        calls.add_rule(seccomp.ALLOW, name)
    for name, conditions in allowed_if.items():
        for condition in conditions:
            calls.add_rule(seccomp.ALLOW, name, condition)
    for name in IGNORED_CALLS.split():
        calls.add_rule(seccomp.ERRNO(0), name)
    # The flags of clone3 cannot be inspected. Without it, glibc uses clone.
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    calls.load()
