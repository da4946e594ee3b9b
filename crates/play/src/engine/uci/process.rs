//! A child process that is spoken to in lines, and that cannot outlive this one.

use std::{
    io::{self, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use super::read_command;

/// The words that an engine's line can start with.
const REPLIES: [&str; 8] = ["id", "uciok", "readyok", "bestmove", "copyprotection", "registration", "info", "option"];
/// How long an engine has to obey `quit`, and save what it wants to, before it is killed.
const GRACE: Duration = Duration::from_secs(1);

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
            while let Ok(Some(line)) = read_command(&mut output, &REPLIES)
                && sender.send(line).is_ok()
            {}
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
        let _ = self.send("stop\nquit\n");
        drop(self.child.stdin.take());
        let asked = Instant::now();
        while asked.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            // An engine whose last words are not read cannot finish.
            if self.lines.try_recv().is_err() {
                thread::sleep(Duration::from_millis(1));
            }
        }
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
