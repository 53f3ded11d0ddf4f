//! The extension module `virgule._native`, which the Python package wraps.
//!
//! It only converts values and calls the library. The documented classes, and their types, are in
//! `python/virgule`.

mod errors;
mod keywords;
mod punctuator;
mod run;
mod score;
mod stream;
mod words;
mod worker;

use pyo3::prelude::*;

// Tensors are allocated and freed at every step, which the system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::{ffi::OsString, path::PathBuf};

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{punctuator::Punctuator, run::Run, score::score, stream::Stream};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `virgule` command, and returns its exit code. `program` is the command line with
    /// which a Slurm job can start it again.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>, program: Vec<PathBuf>) -> u8 {
        virgule_train::experiment::slurm::set_program(program);
        py.detach(|| virgule::main_with(["virgule".into()].into_iter().chain(arguments)))
    }

    /// Whether `name` means a built-in ensemble, and not a path.
    #[pyfunction]
    fn is_built_in(name: PathBuf) -> bool {
        virgule::BUILT_INS.has(&name)
    }
}
