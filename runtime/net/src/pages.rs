//! Lists objects a page at a time, in pages of a bounded size.
//!
//! The server counts a page in objects, and 500 of those may be hundreds of megabytes. So a page
//! that grows too large is dropped, and asked for again with fewer.

use crdsmith_schema::value::Raw;
use futures::AsyncReadExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use serde::Deserialize;

use crate::connection::Connection;
use crate::kind::Kind;
use crate::stored::Stored;

/// How many objects a page has at most, unless the caller says otherwise.
const USUAL_LENGTH: u32 = 500;
/// The most bytes in a page of more than one object.
const MAX_BYTES: usize = 4 << 20;

/// A list that is under way.
#[derive(Debug)]
pub struct Pages<'a> {
    connection: &'a Connection,
    kind: &'a Kind,
    namespace: Option<&'a str>,
    params: ListParams,
    /// How many objects to ask for next.
    length: u32,
    is_done: bool,
}

/// One answer to a list.
#[derive(Debug, Deserialize)]
pub struct Page {
    /// Its resource version, and how many objects remain.
    #[serde(default)]
    pub metadata: ListMeta,
    /// Its objects.
    #[serde(skip)]
    pub items: Vec<Stored>,
}

impl Page {
    fn of(body: Vec<u8>) -> kube::Result<Self> {
        let text = String::from_utf8(body).map_err(kube::Error::FromUtf8)?;
        let mut page: Self = serde_json::from_str(&text).map_err(kube::Error::SerdeError)?;
        if let Some(items) = Raw::of_checked(&text).get("items") {
            page.items = items.items().map(Stored::of_checked).collect();
        }
        Ok(page)
    }
}

impl<'a> Pages<'a> {
    /// Lists what `params` selects in `namespace`, or in all. Its `limit` is that of a page.
    #[must_use]
    pub fn new(
        connection: &'a Connection,
        kind: &'a Kind,
        namespace: Option<&'a str>,
        params: &ListParams,
    ) -> Self {
        Self {
            connection,
            kind,
            namespace,
            params: params.clone(),
            length: longest(params),
            is_done: false,
        }
    }

    /// Goes on from this token, as the server offers when a list's snapshot has expired.
    pub fn resume(&mut self, token: String) {
        self.params.continue_token = Some(token);
    }

    /// The next page, or `None` after the last.
    ///
    /// # Errors
    ///
    /// When a request fails. The same page can then be asked for again.
    pub async fn next(&mut self) -> kube::Result<Option<Page>> {
        if self.is_done {
            return Ok(None);
        }
        let mut body = self.read().await?;
        while body.len() > MAX_BYTES && self.length > 1 {
            self.length = self.length.div_ceil(8);
            body = self.read().await?;
        }
        if body.len() < MAX_BYTES / 4 {
            self.length = self.length.saturating_mul(2).min(longest(&self.params));
        }

        let page = Page::of(body)?;
        let token = page.metadata.continue_.clone();
        self.params.continue_token = token.filter(|token| !token.is_empty());
        self.is_done = self.params.continue_token.is_none();
        Ok(Some(page))
    }

    /// The body of the next page, or as much of it as shows that it is too large.
    async fn read(&self) -> kube::Result<Vec<u8>> {
        let params = self.params.clone().limit(self.length);
        let requests = self.kind.requests(self.namespace);
        let request = if self.kind.is_metadata_only {
            requests.list_metadata(&params)
        } else {
            requests.list(&params)
        };
        let request = request.map_err(kube::Error::BuildRequest)?;
        let answer = self.connection.client().request_stream(request).await?;

        let enough = if self.length > 1 {
            MAX_BYTES as u64 + 1
        } else {
            u64::MAX
        };
        let mut body = Vec::new();
        let read = answer.take(enough).read_to_end(&mut body).await;
        read.map_err(|error| kube::Error::Service(error.into()))?;
        Ok(body)
    }
}

fn longest(params: &ListParams) -> u32 {
    let limit = params.limit.filter(|limit| *limit > 0);
    limit.unwrap_or(USUAL_LENGTH)
}
