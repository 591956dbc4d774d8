//! The REST requests that make, find and delete an agent and its tools.

use std::collections::BTreeSet;

use serde_json::Value;
use vox_runtime::{Fault, Reason};
use vox_settings::Settings;
use vox_vendor::{Account, ELEVENLABS_CODES, Method, Vendor, VendorError, pages, retrying};

use crate::engine::cloud::{self, VENDOR_TIMEOUT};

const MOST_AT_ONCE: usize = 2;
const VOICE_ID_LENGTH: usize = 20;

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Agents,
    Tools,
}

impl Resource {
    fn name(self) -> &'static str {
        match self {
            Self::Agents => "agents",
            Self::Tools => "tools",
        }
    }

    fn id(self, object: &Value) -> Option<String> {
        let field = match self {
            Self::Agents => "agent_id",
            Self::Tools => "id",
        };
        object[field].as_str().filter(|id| !id.is_empty()).map(Into::into)
    }
}

#[derive(Clone)]
pub(super) struct Rest {
    pub(super) account: Account,
    pub(super) vendor: Vendor,
}

impl Rest {
    pub(super) fn new(settings: &Settings) -> Result<Self, Fault> {
        let vendor = Vendor::new(MOST_AT_ONCE, ELEVENLABS_CODES);
        Ok(Self { account: Account::elevenlabs(settings)?, vendor })
    }

    pub(super) fn explain(&self, trouble: VendorError) -> Fault {
        cloud::explain(&self.account, trouble)
    }

    pub(super) async fn get(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Value, VendorError> {
        let attempt = || async {
            self.vendor.send(self.account.request(path, query, None)?).await?.json().await
        };
        retrying(VENDOR_TIMEOUT, attempt).await
    }

    /// `None` if it has been deleted.
    pub(super) async fn agent(&self, id: &str) -> Result<Option<Value>, VendorError> {
        unless_gone(self.get(&["v1", "convai", "agents", id], &[]).await)
    }

    pub(super) async fn make(&self, kind: Resource, body: &Value) -> Result<String, VendorError> {
        let path: &[&str] = match kind {
            Resource::Agents => &["v1", "convai", "agents", "create"],
            Resource::Tools => &["v1", "convai", "tools"],
        };
        let attempt = || async {
            let sent = self.vendor.send(self.account.request(path, &[], Some(body))?).await;
            // After any other failure it may have been made, and would be made twice.
            let once =
                |it: VendorError| if it.reason == Reason::RateLimited { it } else { it.lasting() };
            sent.map_err(once)?.json().await.map_err(once)
        };
        let made = retrying(VENDOR_TIMEOUT, attempt).await?;
        kind.id(&made).ok_or_else(|| VendorError::unavailable("it did not say what it had made"))
    }

    /// Whether it was there.
    async fn delete(&self, kind: Resource, id: &str) -> Result<bool, VendorError> {
        let attempt = || async {
            let path = ["v1", "convai", kind.name(), id];
            let mut request = self.account.request(&path, &[("force", "true")], None)?;
            *request.method_mut() = Method::DELETE;
            self.vendor.send(request).await
        };
        Ok(unless_gone(retrying(VENDOR_TIMEOUT, attempt).await)?.is_some())
    }

    /// Deletes `ids` and whatever else bears `mark`. Returns how many of them were there.
    pub(super) async fn delete_all(
        &self,
        kind: Resource,
        mut ids: Vec<String>,
        mark: &str,
    ) -> Result<u32, VendorError> {
        let (filter, label) = match kind {
            Resource::Agents => (("search", mark.trim_matches(['(', ')'])), "/name"),
            Resource::Tools => (("types", "client"), "/tool_config/description"),
        };
        let path = ["v1", "convai", kind.name()];
        let all = self.list(&path, Some(filter), kind.name(), ["cursor", "next_cursor"]).await?;
        let bears = |it: &&Value| {
            it.pointer(label).and_then(Value::as_str).is_some_and(|it| it.contains(mark))
        };
        ids.extend(all.iter().filter(bears).filter_map(|object| kind.id(object)));
        let mut count = 0;
        for id in BTreeSet::from_iter(ids) {
            count += u32::from(self.delete(kind, &id).await?);
        }
        Ok(count)
    }

    /// The voice that is named or, with none, the one that speech uses.
    pub(super) async fn voice_id(&self, typed: Option<&str>) -> Result<String, VendorError> {
        let is_id = |it: &&str| {
            it.len() == VOICE_ID_LENGTH && it.chars().all(|c| c.is_ascii_alphanumeric())
        };
        if let Some(id) = typed.filter(is_id) {
            return Ok(id.into());
        }
        let voices = self.list(&["v2", "voices"], None, "voices", ["next_page_token"; 2]).await?;
        let name = |voice: &Value| voice["name"].as_str().unwrap_or_default().to_lowercase();
        let typed = typed.map(str::to_lowercase);
        let is_named = |voice: &&Value| {
            let name = name(voice);
            let short = name.split([' ', '-', '–']).next();
            typed.as_deref().is_none_or(|typed| name == typed || short == Some(typed))
        };
        // The stock voices are being withdrawn.
        let rank = |it: &&Value| (Some(name(it)) != typed, it["category"] == "premade", name(it));
        let id =
            voices.iter().filter(is_named).min_by_key(rank).and_then(|it| it["voice_id"].as_str());
        let wanted = typed.as_deref().unwrap_or("the account has none");
        id.map(Into::into).ok_or_else(|| VendorError::new(Reason::UnknownVoice, wanted))
    }

    /// Every page's `field`. A page is asked for by `cursor`, which the one before gives as `next`.
    async fn list(
        &self,
        path: &[&str],
        filter: Option<(&str, &str)>,
        field: &str,
        [cursor, next]: [&str; 2],
    ) -> Result<Vec<Value>, VendorError> {
        let page = |token: Option<String>| async move {
            let query =
                [Some(("page_size", "100")), filter, token.as_deref().map(|it| (cursor, it))];
            let page = self.get(path, &query.into_iter().flatten().collect::<Vec<_>>()).await?;
            let token = page[next].as_str().filter(|_| page["has_more"] == true).map(Into::into);
            let items = page[field].as_array().cloned();
            Ok((items.ok_or_else(|| VendorError::unavailable("it sent no list"))?, token))
        };
        pages(page).await
    }
}

fn unless_gone<T>(answer: Result<T, VendorError>) -> Result<Option<T>, VendorError> {
    match answer {
        Err(trouble) if trouble.status == Some(404) => Ok(None),
        answer => answer.map(Some),
    }
}
