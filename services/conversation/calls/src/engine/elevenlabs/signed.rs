//! The signed URL, with which anyone could hold a call at the user's expense.

use vox_redact::Secret;
use vox_vendor::{Address, Socket, Url, VendorError, json_request, retrying};

use super::rest::Rest;
use crate::engine::cloud::VENDOR_TIMEOUT;

/// Gets a URL that is good for one call, and uses it up. It goes no further than this.
pub(super) async fn connect(rest: &Rest, agent_id: &str) -> Result<Socket, VendorError> {
    let attempt = || async {
        let query = [("agent_id", agent_id), ("include_conversation_id", "true")];
        let answer = rest.get(&["v1", "convai", "conversation", "get-signed-url"], &query).await;
        let answer = answer.map_err(VendorError::lasting)?;
        let signed = answer["signed_url"].as_str().unwrap_or_default();
        let url = followed(signed, rest.account.address()).ok_or_else(|| {
            VendorError::unavailable("it gave an address for the call that is not its own")
                .lasting()
        })?;
        // A refusal may quote it.
        let _secrets: Vec<Secret> =
            url.query_pairs().map(|(_, value)| Secret::new(&value)).collect();
        Socket::open(&rest.vendor, json_request(url, None)).await
    };
    retrying(VENDOR_TIMEOUT, attempt).await
}

/// The microphone goes there, so it must be where the user sent the key, or else ElevenLabs'.
fn followed(signed: &str, base: &Address) -> Option<Url> {
    let (base, mut url) = (base.join(&[], &[]), Url::parse(signed).ok()?);
    let scheme = match url.scheme() {
        "wss" => "https",
        "ws" => "http",
        _ => return None,
    };
    url.set_scheme(scheme).ok()?;
    let is_vendors = scheme == "https"
        && url.port().is_none()
        && url.domain().is_some_and(|domain| domain.ends_with(".elevenlabs.io"));
    let has_login = !url.username().is_empty() || url.password().is_some();
    (!has_login && (is_vendors || url.origin() == base.origin())).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_vendor_or_the_address_that_was_set_is_followed() {
        let (own, proxy) = ("https://api.eu.residency.elevenlabs.io", "http://localhost:81/x");
        for (base, signed, is_followed) in [
            (own, "wss://api.elevenlabs.io/v1?s=1", true),
            (proxy, "ws://localhost:81/v1?s=1", true),
            (proxy, "ws://localhost:82/v1", false),
            (own, "ws://api.eu.residency.elevenlabs.io/v1", false),
            (own, "wss://api.elevenlabs.io:8443/v1", false),
            (own, "wss://api.elevenlabs.io.example/v1", false),
            (own, "wss://notelevenlabs.io/v1", false),
            (own, "wss://me@api.elevenlabs.io/v1", false),
            (own, "https://api.elevenlabs.io/v1", false),
            (own, "", false),
        ] {
            let base = Address::parse(base, "a").unwrap();
            assert_eq!(followed(signed, &base).is_some(), is_followed, "{signed}");
        }
    }
}
