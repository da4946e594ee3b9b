//! A child process that is spoken to in lines, and that cannot outlive this one.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

/// Longer lines are split, so that a program that prints no newline cannot fill the memory.
const LONGEST_LINE: u64 = 1 << 16;

pub(super) struct Process {
    child: Child,
    lines: Receiver<String>,
    _warden: Warden,
}

impl Process {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        let warden = Warden::of(&mut command)?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = mpsc::sync_channel(256);
        let process = Self { child, lines, _warden: warden };
        thread::Builder::new().name("engine output".to_owned()).spawn(move || {
            let mut line = Vec::new();
            while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
                && sender.send(String::from_utf8_lossy(&line).trim().to_owned()).is_ok()
            {
                line.clear();
            }
        })?;
        Ok(process)
    }

    pub(super) fn send(&mut self, text: &str) -> io::Result<()> {
        self.child.stdin.as_mut().expect("stdin is piped").write_all(text.as_bytes())
    }

    pub(super) fn receive(&self, wait: Duration) -> Result<String, RecvTimeoutError> {
        self.lines.recv_timeout(wait)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the child is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A shell that leads the child's process group, and kills the group when its own input closes. The system closes
/// that pipe however we end, even by SIGKILL, and the group includes whatever a wrapper script started.
struct Warden(Option<Child>);

impl Warden {
    #[cfg(unix)]
    fn of(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let shell = Command::new("/bin/sh")
            .args(["-c", "read -r _; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Self(Some(shell)))
    }

    /// Elsewhere an engine is left to quit when its own input closes.
    #[cfg(not(unix))]
    fn of(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}
