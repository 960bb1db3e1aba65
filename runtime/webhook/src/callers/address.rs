//! Where reviews are sent, which is the name that the certificate must bear.

use axum::http::Uri;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::WebhookClientConfig;

/// The name by which the API server calls the webhook. It comes from what is installed, as
/// kustomize may rename things.
pub(super) fn host(config: &WebhookClientConfig) -> Option<String> {
    match &config.service {
        Some(service) => Some(service_host(&service.name, &service.namespace)),
        None => url_host(config.url.as_ref()?).ok(),
    }
}

/// The name by which it calls a Service.
pub(crate) fn service_host(name: &str, namespace: &str) -> String {
    format!("{name}.{namespace}.svc")
}

/// The host of a URL that the API server takes for a webhook, or what is wrong with it.
pub(crate) fn url_host(url: &str) -> Result<String, &'static str> {
    let uri: Uri = url.parse().map_err(|_| "is not a URL")?;
    if uri.scheme_str() != Some("https") {
        return Err("must start with `https://`");
    }
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    if url.contains(['?', '#']) || authority.contains('@') {
        return Err("must have no query, fragment or user name");
    }
    let host = uri.host().unwrap_or_default();
    if host.is_empty() {
        return Err("has no host");
    }
    // A certificate states an IPv6 address without its brackets.
    Ok(host.trim_matches(['[', ']']).to_owned())
}

/// `url` with `path` in the place of its own.
pub(super) fn with_path(url: &str, path: &str) -> String {
    // The first two are those after the scheme.
    let own_path = url.match_indices('/').nth(2);
    let origin = own_path.map_or(url, |(start, _)| &url[..start]);
    format!("{origin}{path}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_comes_without_port_or_brackets() {
        assert_eq!(url_host("https://localhost:9443/a").unwrap(), "localhost");
        assert_eq!(url_host("https://[::1]:9443").unwrap(), "::1");
    }

    #[test]
    fn a_hook_keeps_the_host_and_has_its_own_path() {
        for url in ["https://[::1]:9", "https://[::1]:9/", "https://[::1]:9/a/b"] {
            assert_eq!(with_path(url, "/hook"), "https://[::1]:9/hook");
        }
    }

    #[test]
    fn what_the_api_server_refuses_is_refused() {
        assert_eq!(url_host("https://a b"), Err("is not a URL"));
        assert_eq!(url_host("http://a"), Err("must start with `https://`"));
        assert_eq!(url_host("https://:1"), Err("has no host"));
        for url in ["https://a?b", "https://a#b", "https://user@a"] {
            let fault = "must have no query, fragment or user name";
            assert_eq!(url_host(url), Err(fault));
        }
    }
}
