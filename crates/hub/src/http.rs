//! The one HTTP client, and the loop that copies a response into a file.

use std::{
    io,
    io::{Read, Write},
    sync::Arc,
    time::Duration,
};

use ureq::{
    Agent, Body, Proxy, ProxyProtocol,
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
pub(crate) fn agent(address: &str, timeout: Duration) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .user_agent(concat!("virgule/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
        .proxy(proxy_for(address, |name| std::env::var(name).ok()))
        .http_status_as_error(false)
        // A token follows a redirect within the hub, but never one to its storage.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(Some(timeout))
        .timeout_connect(Some(timeout))
        .timeout_per_read(Some(timeout))
        .timeout_per_write(Some(timeout))
        .build()
        .into()
}

/// The proxy for the scheme of `address`, or else the one for all schemes, as curl chooses. ureq's
/// own choice ignores the scheme.
fn proxy_for(address: &str, lookup: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let variable = |name: &str| {
        lookup(name).or_else(|| lookup(&name.to_uppercase())).filter(|value| !value.is_empty())
    };
    let for_scheme = if address.starts_with("http:") { "http_proxy" } else { "https_proxy" };
    let named = Proxy::new(&variable(for_scheme).or_else(|| variable("all_proxy"))?).ok()?;
    let proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    let proxy = named.username().into_iter().fold(proxy, |proxy, own| proxy.username(own));
    let proxy = named.password().into_iter().fold(proxy, |proxy, own| proxy.password(own));
    let exempt = variable("no_proxy").unwrap_or_default();
    let proxy = exempt.split(',').map(str::trim).fold(proxy, |proxy, host| proxy.no_proxy(host));
    // This build speaks no SOCKS, and ureq panics at such a proxy.
    let is_http =
        |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
    proxy.build().ok().filter(is_http)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_follows_the_scheme_and_spares_the_hosts_that_need_none() {
        let lookup = |name: &str| match name {
            "ALL_PROXY" => Some("socks5://all.example:1080".into()),
            "HTTPS_PROXY" => Some("http://ann:secret@secure.example:3128".into()),
            "no_proxy" => Some("localhost, mirror.example".into()),
            _ => None,
        };
        let proxy = proxy_for("https://huggingface.co", lookup).unwrap();
        assert_eq!(
            (proxy.host(), proxy.port(), proxy.password()),
            ("secure.example", 3128, Some("secret"))
        );
        let is_spared = |address: &str| proxy.is_no_proxy(&address.parse().unwrap());
        assert!(is_spared("https://mirror.example/a") && !is_spared("https://huggingface.co"));
        assert!(proxy_for("http://huggingface.co", lookup).is_none());
    }
}
