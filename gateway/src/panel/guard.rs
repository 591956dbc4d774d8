//! Who is let in, and what the browser may do with the answer.
//!
//! The secret is the first part of every path that tells or does anything. A cookie would also go to every other port.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::address::{Address, sign};
use super::refusals::Refusals;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

const REFUSAL: &str = "This is not the panel's link. Run `vox panel` for the right one.\n";

#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Admit,
    /// A page that has lost the panel asks whether this is still it. Here are this run and the proof.
    Greet(String),
    Refuse(&'static str),
}

pub(super) struct Guard {
    address: Address,
    refusals: Refusals,
}

impl Guard {
    pub(super) fn new(address: &Address) -> Arc<Self> {
        Arc::new(Self { address: address.clone(), refusals: Refusals::default() })
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match judge(&guard.address, request.uri().path(), request.headers()) {
        Verdict::Admit => next.run(request).await,
        Verdict::Greet(proof) => proof.into_response(),
        Verdict::Refuse(why) => {
            guard.refusals.log(why);
            (StatusCode::FORBIDDEN, REFUSAL).into_response()
        }
    };
    let headers =
        HEADERS.map(|(name, it)| (HeaderName::from_static(name), HeaderValue::from_static(it)));
    response.headers_mut().extend(headers);
    response
}

fn judge(address: &Address, path: &str, headers: &HeaderMap) -> Verdict {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if !is_loopback(host) {
        return Verdict::Refuse("for a foreign Host");
    }
    if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return Verdict::Refuse("from a foreign Origin");
    }
    let Address { key, run, .. } = address;
    let same = |a: &str, b: &str| bool::from(a.as_bytes().ct_eq(b.as_bytes()));
    match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        [first, ..] if same(first, &address.secret()) => Verdict::Admit,
        // The page's own files tell nothing. A reload asks for them, and must not carry the secret.
        ["page", .., file] if file.contains('.') => Verdict::Admit,
        [""] if headers.get("sec-fetch-dest").is_some_and(|it| it == "document") => Verdict::Admit,
        ["hello", nonce, proof] if same(proof, &sign(key, "page", nonce)) => {
            Verdict::Greet(format!("{run} {}", sign(key, "panel", &format!("{nonce} {run}"))))
        }
        _ => Verdict::Refuse("without the secret"),
    }
}

/// Any port will do, as `ssh -L` may bring the panel to another.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = name.map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|ours| name.eq_ignore_ascii_case(ours))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(path: &str, host: &str, origin: Option<&str>) -> Verdict {
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, host.parse().unwrap());
        headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
        let stored = serde_json::json!({ "version": 2, "port": 1, "key": "right", "run": "7" });
        let address: Address = serde_json::from_value(stored).unwrap();
        judge(&address, &path.replace("SECRET", &address.secret()), &headers)
    }

    #[test]
    fn only_loopback_names_are_ours() {
        for host in ["127.0.0.1:8422", "LOCALHOST:9000", "[::1]:1", "localhost"] {
            assert_eq!(verdict("/SECRET/", host, None), Verdict::Admit, "{host}");
        }
        for host in ["", "example.com", "localhost.example.com:8422", "127.0.0.1:1@example.com"] {
            assert!(matches!(verdict("/SECRET/", host, None), Verdict::Refuse(_)), "{host}");
        }
    }

    #[test]
    fn another_port_is_another_origin() {
        let from = |origin| verdict("/SECRET/do", "localhost:1", Some(origin));
        assert_eq!(from("http://localhost:1"), Verdict::Admit);
        for origin in ["http://localhost:2", "null", "https://localhost:1"] {
            assert!(matches!(from(origin), Verdict::Refuse(_)), "{origin}");
        }
    }

    #[test]
    fn only_a_page_that_knows_the_key_is_greeted() {
        let hello = |proof: String| verdict(&format!("/hello/1/{proof}"), "localhost", None);
        let greeting = format!("7 {}", sign("right", "panel", "1 7"));
        assert_eq!(hello(sign("right", "page", "1")), Verdict::Greet(greeting));
        for proof in [sign("wrong", "page", "1"), sign("right", "panel", "1"), String::new()] {
            assert!(matches!(hello(proof), Verdict::Refuse(_)));
        }
    }
}
