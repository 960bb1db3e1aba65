//! A store that is an S3 bucket.
//!
//! object_store finds the credentials and signs. Its own listing and deleting won't do, since its
//! paths can't hold every key: `a//b`, `a/` and `a/../b` are all legal, and all differ from `a/b`.

use std::env;
use std::time::Duration;

use crdsmith::controller::axum::http::{Method, Request};
use crdsmith::controller::{Error, Result};
use futures::{StreamExt, TryStreamExt, stream};
use object_store::ClientOptions;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey, AwsAuthorizer};
use object_store::client::{HttpClient, HttpConnector, HttpRequestBody, ReqwestConnector};
use object_store::path::Path;
use object_store::signer::Signer;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use url::Url;

const IN_FLIGHT: usize = 16;
/// What a signature needs escaped.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub struct Bucket {
    s3: AmazonS3,
    client: HttpClient,
    region: String,
    /// With no slash at its end.
    url: String,
}

/// One page of a listing.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listing {
    /// It is `url` if the store has escaped the keys, as it was asked to.
    encoding_type: Option<String>,
    #[serde(default)]
    contents: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    key: String,
}

impl Bucket {
    /// The bucket of an `s3://` URL, with its settings from the usual `AWS_` variables.
    pub async fn at(store: &Url) -> Result<Self> {
        let builder = AmazonS3Builder::from_env().with_url(store.as_str());
        let region = builder.get_config_value(&AmazonS3ConfigKey::Region);
        let s3 = builder.build()?;
        // This is the only way to ask for the bucket's address.
        let mut url = s3
            .signed_url(Method::GET, &Path::default(), Duration::from_secs(1))
            .await?;
        url.set_query(None);
        Ok(Self {
            s3,
            client: ReqwestConnector::default().connect(&client_options())?,
            region: region.unwrap_or_else(|| "us-east-1".to_owned()),
            url: url.as_str().trim_end_matches('/').to_owned(),
        })
    }

    /// Deletes every key under the path of `prefix`, and succeeds only once it lists none.
    pub async fn delete_under(&self, prefix: &Url) -> Result<()> {
        let prefix = percent_decode_str(prefix.path().trim_start_matches('/')).decode_utf8()?;
        let mut deleted = Vec::new();
        loop {
            let keys = self.first_keys(&prefix).await?;
            if keys.is_empty() {
                return Ok(());
            }
            if keys == deleted {
                return Err(Error::new(format!("the store still lists {:?}", keys[0])));
            }
            let urls: Vec<String> = keys.iter().map(|key| self.url_of(key)).collect();
            stream::iter(urls)
                .map(|url| self.send(Method::DELETE, url))
                .buffer_unordered(IN_FLIGHT)
                .try_for_each(async |_| Ok(()))
                .await?;
            deleted = keys;
        }
    }

    async fn first_keys(&self, prefix: &str) -> Result<Vec<String>> {
        let escaped = utf8_percent_encode(prefix, RESERVED);
        let url = format!(
            "{}/?encoding-type=url&list-type=2&prefix={escaped}",
            self.url
        );
        let listing: Listing = quick_xml::de::from_str(&self.send(Method::GET, url).await?)?;
        let mut keys = Vec::new();
        for Listed { mut key } in listing.contents {
            if listing.encoding_type.is_some() {
                key = percent_decode_str(&key.replace('+', " "))
                    .decode_utf8()?
                    .into_owned();
            }
            if !key.starts_with(prefix) {
                return Err(Error::new(format!("the store lists {key:?} under it")));
            }
            keys.push(key);
        }
        Ok(keys)
    }

    fn url_of(&self, key: &str) -> String {
        format!("{}/{}", self.url, path_of(key))
    }

    /// Sends a signed request, and gives the body of its answer.
    async fn send(&self, method: Method, url: String) -> Result<String> {
        let mut request = Request::builder()
            .method(method)
            .uri(url)
            .body(HttpRequestBody::empty())?;
        let credential = self.s3.credentials().get_credential().await?;
        AwsAuthorizer::new(&credential, "s3", &self.region).try_authorize(&mut request, None)?;

        let response = self.client.execute(request).await?;
        let status = response.status();
        let body = response.into_body().bytes().await?;
        let text = String::from_utf8_lossy(&body).into_owned();
        if !status.is_success() {
            return Err(Error::new(format!("the store answered {status}: {text}")));
        }
        Ok(text)
    }
}

/// A key as a URL's path. A client would resolve `..` in that, and so name a key outside the prefix,
/// unless the slashes around it are escaped.
fn path_of(key: &str) -> String {
    let has_dots = key.split('/').any(|segment| matches!(segment, "." | ".."));
    let segments = key
        .split('/')
        .map(|segment| utf8_percent_encode(segment, RESERVED).to_string());
    Vec::from_iter(segments).join(if has_dots { "%2F" } else { "/" })
}

/// The `AWS_` variables that are about HTTP, such as `AWS_ALLOW_HTTP`.
fn client_options() -> ClientOptions {
    let mut options = ClientOptions::default();
    // Not `env::vars`, which panics if any variable is not Unicode.
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("AWS_")
            && let Ok(AmazonS3ConfigKey::Client(key)) = name.to_lowercase().parse()
        {
            options = options.with_config(key, value.to_string_lossy());
        }
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_taken_for_another_by_a_url_s_parser() {
        for key in [
            "shop/db//a",
            "shop/db/a/",
            "shop/db/../../bank/a",
            "shop/db/./%2e%2e ?#\n",
        ] {
            let url = Url::parse(&format!("https://bucket/{}", path_of(key))).unwrap();
            let named = percent_decode_str(&url.path()[1..]).decode_utf8().unwrap();
            assert_eq!(named, key);
        }
    }
}
