//! The client that every download goes through.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

pub fn agent(proxy: Option<Proxy>, roots: RootCerts, timeout: Duration) -> Agent {
    #[allow(deprecated, reason = "its successor takes minutes to build, for files that are public")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build();
    Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .timeout_global(Some(timeout))
        .build()
        .into()
}
