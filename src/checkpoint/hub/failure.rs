//! Why a request to the hub failed, sorted by what can be done about it.

use std::{io, time::Duration};

use hf_hub::HFError;

use crate::error::root_cause;

pub(super) enum Failure {
    Offline,
    BadEndpoint,
    /// The hub does not tell a wrong name from a private model.
    NoModel,
    NoRevision,
    NoFile,
    Gated,
    Forbidden,
    /// With the wait that the hub asks for.
    RateLimited(Option<Duration>),
    /// No connection, a cut one, or an error on the server: another try may work.
    Network(String),
    /// Another process is downloading the same file.
    Locked,
    Disk(io::Error),
    Other(String),
}

impl From<HFError> for Failure {
    fn from(error: HFError) -> Self {
        let code = match &error {
            HFError::AuthRequired { context }
            | HFError::Forbidden { context }
            | HFError::RevisionNotFound { context: Some(context), .. } => {
                context.error_code.as_deref()
            }
            _ => None,
        };
        match error {
            _ if code == Some("GatedRepo") => Self::Gated,
            _ if code == Some("RevisionNotFound") => Self::NoRevision,
            HFError::AuthRequired { .. }
            | HFError::RepoNotFound { .. }
            | HFError::RevisionNotFound { .. } => Self::NoModel,
            HFError::EntryNotFound { .. } => Self::NoFile,
            HFError::Forbidden { .. } => Self::Forbidden,
            HFError::RateLimited { retry_after, .. } => Self::RateLimited(retry_after),
            HFError::Http { context } if context.status == 404 => Self::NoModel,
            HFError::Http { context } if context.status.is_server_error() => {
                Self::Network(context.status.to_string())
            }
            HFError::Url(_) => Self::BadEndpoint,
            HFError::Request { source, .. } if source.is_builder() => Self::BadEndpoint,
            HFError::Request { .. } | HFError::Xet { .. } => Self::Network(root_cause(&error)),
            HFError::CacheLockTimeout { .. } => Self::Locked,
            HFError::Io(cause) => Self::Disk(cause),
            other => Self::Other(other.to_string()),
        }
    }
}
