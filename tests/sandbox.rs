//! Runs the binary in a temporary folder.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `virgule` with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_virgule"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        String::from_utf8(self.exits_with(0, arguments).stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// Checks that a command is refused as bad input, with `message` in its complaint.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, message: &str) {
        let complaint = String::from_utf8(self.exits_with(2, arguments).stderr).unwrap();
        assert!(complaint.contains(message), "virgule {arguments}: {complaint}");
    }

    /// Checks that a command fails for another cause than its input.
    #[track_caller]
    pub fn fails(&self, arguments: &str, message: &str) {
        let complaint = String::from_utf8(self.exits_with(1, arguments).stderr).unwrap();
        assert!(complaint.contains(message), "virgule {arguments}: {complaint}");
    }

    #[track_caller]
    fn exits_with(&self, code: i32, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "virgule {arguments}: {log}");
        output
    }
}
