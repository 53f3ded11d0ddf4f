//! The command with which a job starts this program again.

use std::{env, path::PathBuf, sync::OnceLock};

use virgule_core::error::{Error, Result};

static PROGRAM: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Names the command for a process whose executable is not the program itself, such as
/// `python -m virgule`. Only the first call counts.
pub fn set_program(words: Vec<PathBuf>) {
    PROGRAM.get_or_init(|| words);
}

/// The words that come before the program's own arguments.
pub(super) fn program() -> Result<Vec<PathBuf>> {
    match PROGRAM.get() {
        Some(words) => Ok(words.clone()),
        None => Ok(vec![env::current_exe().map_err(Error::other)?]),
    }
}
