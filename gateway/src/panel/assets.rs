//! The files of `page/`, which the binary carries.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("page/", $path)))),*]
    };
}

static FILES: &[(&str, &str)] = embedded![
    "advice.js",
    "connection.js",
    "controls.js",
    "dom.js",
    "frame.js",
    "gateway.js",
    "icon.svg",
    "icons.js",
    "index.html",
    "main.js",
    "markdown.js",
    "notes.js",
    "pieces.js",
    "presses.js",
    "secret.js",
    "store.js",
    "styles/controls.css",
    "styles/frame.css",
    "styles/player.css",
    "styles/settings.css",
    "styles/talk.css",
    "troubles.js",
    "types.js",
    "views/health.js",
    "views/history.js",
    "views/now.js",
    "views/now/card.js",
    "views/now/quiet.js",
    "views/now/request.js",
    "views/now/sessions.js",
    "views/now/speech.js",
    "views/player.js",
    "views/player/deck.js",
    "views/player/library.js",
    "views/player/playing.js",
    "views/player/sliders.js",
    "views/player/tracks.js",
    "views/settings.js",
    "views/settings/catalog.js",
    "views/settings/fields.js",
    "views/settings/menus.js",
    "views/settings/phone.js",
    "views/settings/presence.js",
    "views/settings/row.js",
    "views/settings/voiceprint.js",
    "views/voice.js",
    "views/voice/call.js",
    "views/voice/draft.js",
    "views/voice/message.js",
    "views/voice/recording.js",
    "words.js",
];

pub(super) async fn page() -> Response {
    named("index.html")
}

pub(super) async fn file(Path(path): Path<String>) -> Response {
    named(&path)
}

/// Differs when the page does, so that one left open through an upgrade can tell.
pub(super) fn edition() -> String {
    let mut hasher = DefaultHasher::new();
    FILES.hash(&mut hasher);
    hasher.finish().to_string()
}

fn named(path: &str) -> Response {
    let Some((_, text)) = FILES.iter().find(|(name, _)| *name == path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    ([(CONTENT_TYPE, kind)], *text).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_page_is_carried() {
        let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/panel/page");
        for entry in walkdir::WalkDir::new(root).into_iter().flatten() {
            let name = entry.path().strip_prefix(root).unwrap().to_str().unwrap();
            let is_carried = FILES.iter().any(|(path, _)| *path == name);
            assert!(is_carried || entry.file_type().is_dir(), "{name}");
        }
    }
}
