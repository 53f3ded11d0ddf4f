//! Turns the library's errors into exceptions, and its advice into warnings.

use pyo3::{import_exception, prelude::*};
use virgule::{Error, ErrorKind, Reason, bindings::with_keywords};

import_exception!(virgule._errors, VirguleError);
import_exception!(virgule._errors, InputError);
import_exception!(virgule._errors, NotFoundError);
import_exception!(virgule._errors, FormatError);
import_exception!(virgule._errors, DeviceError);
import_exception!(virgule._errors, FileError);
import_exception!(virgule._errors, NetworkError);

/// The exception for the error's reason. Its message names the keywords that the hints point at.
pub(crate) fn exception(error: Error) -> PyErr {
    let message = with_keywords(&error.message());
    match error.reason() {
        Reason::NotFound => NotFoundError::new_err(message),
        Reason::Damaged | Reason::NewerFormat => FormatError::new_err(message),
        Reason::Device => DeviceError::new_err(message),
        Reason::Unreadable | Reason::Unwritable => FileError::new_err(message),
        Reason::Network => NetworkError::new_err(message),
        _ if error.kind() == ErrorKind::Input => InputError::new_err(message),
        _ => VirguleError::new_err(message),
    }
}

/// Issues each distinct piece of advice as a `VirguleWarning`.
pub(crate) fn warn(py: Python, advice: &[String]) -> PyResult<()> {
    if !advice.is_empty() {
        py.import("virgule._errors")?.call_method1("warn", (advice,))?;
    }
    Ok(())
}
