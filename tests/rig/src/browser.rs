//! A real Chromium, by way of `tests/panel/driver.mjs`.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::machine::on_path;
use crate::{Driver, Home};

/// Selectors are Playwright's, and mean the first visible match. Each step waits for it.
pub struct Browser {
    driver: Driver,
    shots: Cell<u32>,
}

impl Browser {
    #[track_caller]
    pub fn open(home: &Home, url: &str) -> Self {
        let tools = std::env::var_os("VOX_TEST_BROWSER_TOOLS");
        let mut node = home.command("node");
        // A home with agents has a PATH of its own.
        node.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/driver.mjs"));
        node.arg(on_path("chromium")).arg(tools.expect("Playwright, which tests/run.sh installs"));
        let browser = Self { driver: Driver::start(&mut node), shots: Cell::new(0) };
        if let Ok(folder) = std::env::var("VOX_TEST_PANEL_PAGE") {
            browser.step(&["serve", &folder]);
        }
        browser.step(&["open", url]);
        browser
    }

    /// One of the driver's steps, and its arguments.
    #[track_caller]
    pub fn step(&self, words: &[&str]) -> Value {
        let mut answer = self.driver.ask(&json!(words));
        if let Some(error) = answer["error"].as_str() {
            panic!("{words:?} failed: {error}");
        }
        answer["ok"].take()
    }

    #[track_caller]
    pub fn visit(&self, view: &str) {
        self.click(&format!("nav >> text={view}"));
        self.see(&format!("h1:text-is({view:?})"));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.step(&["click", selector]);
    }

    /// Presses the button that has just this name.
    #[track_caller]
    pub fn push(&self, name: &str) {
        self.click(&format!("role=button[name={name:?}s]"));
    }

    /// The same with Tab and Enter alone.
    #[track_caller]
    pub fn push_by_keys(&self, name: &str) {
        self.step(&["tab-to", &format!("role=button[name={name:?}s]")]);
        self.step(&["press", "Enter"]);
    }

    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.step(&["fill", selector, text]);
    }

    #[track_caller]
    pub fn see(&self, selector: &str) {
        self.step(&["see", selector]);
    }

    /// Waits until nothing visible matches.
    #[track_caller]
    pub fn miss(&self, selector: &str) {
        self.step(&["miss", selector]);
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.step(&["evaluate", expression])
    }

    /// Asserts that there has been no script error, breach of policy or request to elsewhere.
    #[track_caller]
    pub fn assert_no_complaints(&self) {
        assert_eq!(self.step(&["complaints"]), json!([]));
    }

    /// Asserts that axe-core finds nothing in the present view, and that it fits the window.
    #[track_caller]
    pub fn assert_accessible(&self) {
        if let Ok(folder) = std::env::var("VOX_TEST_PANEL_SHOTS") {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            self.shots.set(self.shots.get() + 1);
            self.step(&["shoot", &format!("{folder}/{test}-{:02}", self.shots.get())]);
        }
        let found = self.step(&["audit"]);
        assert_eq!(found, json!([]), "{found:#}");
        let fits = "document.documentElement.scrollWidth <= innerWidth";
        assert_eq!(self.evaluate(fits), true, "the page scrolls sideways");
    }
}
