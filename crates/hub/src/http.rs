//! The one HTTP client, and the loop that copies a response into a file.

use std::{
    io,
    io::{Read, Write},
    sync::Arc,
    time::Duration,
};

use ureq::{
    Agent, Body,
    config::RedirectAuthHeaders,
    tls::{RootCerts, TlsConfig},
};
use virgule_core::{
    error::{Error, Result},
    monitor::{Monitor, Progress},
};

pub(crate) type Response = ureq::http::Response<Body>;

/// A client that trusts the system's certificates, uses the proxy that the environment names, and
/// gives up on a server that stays silent for `timeout`.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
pub(crate) fn agent(timeout: Duration) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .user_agent(concat!("virgule/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
        .http_status_as_error(false)
        // A token follows a redirect within the hub, but never one to its storage.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(timeout))
        .timeout_per_read(Some(timeout))
        .timeout_per_write(Some(timeout))
        .build()
        .into()
}

pub(crate) fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Whether a request failed because its address is malformed, so that no retry can help.
pub(crate) fn is_bad_address(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::BadUri(_) | ureq::Error::Http(_))
}

/// Why a response did not reach its file.
pub(crate) enum CopyError {
    Network(io::Error),
    Disk(io::Error),
    TooLong,
    Cancelled(Error),
}

/// Copies a body of at most `limit` bytes, and returns its length.
pub(crate) fn copy_body(
    response: Response,
    file: &mut impl Write,
    limit: u64,
    progress: &Progress,
    monitor: &Monitor,
) -> Result<u64, CopyError> {
    let (mut body, mut buffer, mut length) =
        (response.into_body().into_reader(), vec![0; 1 << 17], 0);
    loop {
        monitor.check_cancelled().map_err(CopyError::Cancelled)?;
        let count = match body.read(&mut buffer) {
            Ok(0) => return Ok(length),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            read => read.map_err(CopyError::Network)?,
        };
        length += count as u64;
        if length > limit {
            return Err(CopyError::TooLong);
        }
        file.write_all(&buffer[..count]).map_err(CopyError::Disk)?;
        progress.advance(count as u64, "");
    }
}
