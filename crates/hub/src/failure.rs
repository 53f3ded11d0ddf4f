//! Why a request to the hub failed, classified by what can be done about it.

use std::{io, time::Duration};

use virgule_core::error::{Error, Result};

use crate::http::{Response, header, is_bad_address};

pub(super) enum Failure {
    Offline,
    BadEndpoint,
    /// The model's name is wrong or the model is private. The hub does not say which.
    NoModel,
    NoRevision,
    NoFile,
    Gated,
    Forbidden,
    /// The rate limit was reached. This holds the wait that the hub asks for, if it names one.
    RateLimited(Option<Duration>),
    /// No connection, a cut one, or an error on the server: another try may work.
    Network(String),
    Cancelled(Error),
    Disk(io::Error),
    Other(String),
}

impl Failure {
    /// Passes a successful response or a redirect through, and classifies any other as a failure.
    pub(crate) fn check(response: Response) -> Result<Response, Self> {
        let status = response.status();
        Err(match (header(&response, "x-error-code"), status.as_u16()) {
            _ if !status.is_client_error() && !status.is_server_error() => return Ok(response),
            (Some("GatedRepo"), _) => Self::Gated,
            (Some("RevisionNotFound"), _) => Self::NoRevision,
            (Some("EntryNotFound"), _) => Self::NoFile,
            (_, 401 | 404) => Self::NoModel,
            (_, 403) => Self::Forbidden,
            (_, 429) => Self::RateLimited(requested_wait(&response)),
            (_, 408 | 500..) => Self::Network(status.to_string()),
            _ => Self::Other(status.to_string()),
        })
    }
}

/// The hub says how long to wait in `RateLimit: "api";r=0;t=55`, and a proxy in `Retry-After`. If
/// `r`, the number of requests that remain, is not 0, another limit than the hub's was reached.
fn requested_wait(response: &Response) -> Option<Duration> {
    let field = |name| {
        let mut fields =
            header(response, "ratelimit")?.split(';').filter_map(|own| own.split_once('='));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let reset = field("t").filter(|_| field("r") == Some("0"));
    reset.or(header(response, "retry-after"))?.trim().parse().ok().map(Duration::from_secs)
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        if is_bad_address(&error) { Self::BadEndpoint } else { Self::Network(error.to_string()) }
    }
}
