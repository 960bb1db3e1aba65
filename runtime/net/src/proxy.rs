//! Reads `HTTPS_PROXY` as kubectl does, where kube differs.

use std::env;
use std::net::IpAddr;

use http::Uri;
use kube::Config;

/// Corrects the proxy of `config`, unless that comes from the kubeconfig itself.
pub(crate) fn follow_kubectl(config: &mut Config) {
    let Some(proxy) = &config.proxy_url else {
        return;
    };
    let names_it = |variable: &str| {
        let value = env::var(variable).unwrap_or_default();
        value.parse::<Uri>().is_ok_and(|named| named == *proxy)
    };
    if names_it("HTTPS_PROXY") || names_it("https_proxy") {
        config.proxy_url = proxy_to(&config.cluster_url, proxy);
    }
}

/// This machine is reached directly, and a proxy with no scheme speaks HTTP.
fn proxy_to(server: &Uri, proxy: &Uri) -> Option<Uri> {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let address = host.parse::<IpAddr>();
    if host == "localhost" || address.is_ok_and(|address| address.is_loopback()) {
        return None;
    }
    match proxy.scheme() {
        Some(_) => Some(proxy.clone()),
        None => format!("http://{proxy}").parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through(server: &'static str, proxy: &'static str) -> Option<String> {
        let proxy = proxy_to(&Uri::from_static(server), &Uri::from_static(proxy));
        proxy.map(|proxy| proxy.to_string())
    }

    #[test]
    fn loopback_takes_no_proxy_and_a_bare_one_is_http() {
        for server in ["https://localhost", "https://127.0.0.9:1", "https://[::1]"] {
            assert_eq!(through(server, "http://gate"), None);
        }
        assert_eq!(through("https://api", "gate:3").unwrap(), "http://gate:3/");
        let socks = "socks5://gate:3/";
        assert_eq!(through("https://api", socks).unwrap(), socks);
    }
}
