//! Turns every way in which polars fails on a damaged file into an error. Some of them are panics.

use std::{
    cell::Cell,
    error,
    fmt::Display,
    panic::{self, AssertUnwindSafe},
};

use virgule_core::error::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// The result of a call into polars or the file.
pub(super) type Decoded<T> = Result<T, Box<dyn error::Error>>;

pub(super) fn guarded<T>(decode: impl FnOnce() -> Decoded<T>) -> Result<T> {
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(false);
    outcome.map_err(|_| damaged("its parts do not fit together"))?.map_err(damaged)
}

fn damaged(cause: impl Display) -> Error {
    Error::damaged(format!(
        "this cannot be read as Parquet ({cause}); fetch it again, or write it again with pyarrow"
    ))
}

/// Keeps the panics that become errors off the screen. The panic hook belongs to the program, so
/// only the program calls this.
pub fn hide_caught_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual(panic);
        }
    }));
}
