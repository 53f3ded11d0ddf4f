//! Turns the library's errors into exceptions, and its advice into warnings.

use std::fmt::Debug;

use pyo3::{import_exception, prelude::*};
use virgule::{Error, ErrorKind, Reason};
use virgule_core::message::{Hint, Setting};

import_exception!(virgule._errors, VirguleError);
import_exception!(virgule._errors, InputError);
import_exception!(virgule._errors, NotFoundError);
import_exception!(virgule._errors, FormatError);
import_exception!(virgule._errors, DeviceError);
import_exception!(virgule._errors, FileError);
import_exception!(virgule._errors, NetworkError);

/// The exception for the error's reason. Its message names the keywords that the hints point at.
pub(crate) fn exception(error: Error) -> PyErr {
    let message = error.message().with_hints(|Hint { setting, value }| {
        let keyword = match setting {
            Setting::Layout => "to".into(),
            Setting::Output => "out".into(),
            _ => snake_case(setting),
        };
        value.as_ref().map_or(keyword.clone(), |value| format!("{keyword}={value:?}"))
    });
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

/// The name of an enum's variant as Python would spell it, such as `in_place`.
pub(crate) fn snake_case(variant: &impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
