//! A wall clock that one home's processes see jump, through libfaketime.

use std::path::PathBuf;

use crate::{Home, Run};

pub struct Clock(PathBuf);

impl Clock {
    /// For the processes that `home` starts from now on.
    pub fn of(home: &mut Home) -> Self {
        let mut ask = home.command("faketime");
        let library = ask.args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).run().ok().stdout;
        let clock = Self(home.path("clock"));
        clock.set_days(0);
        home.set("LD_PRELOAD", library.trim());
        home.set("FAKETIME_TIMESTAMP_FILE", &clock.0);
        for name in ["FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"] {
            home.set(name, "1");
        }
        clock
    }

    /// Puts it this far ahead of the real one.
    pub fn set_days(&self, days: i32) {
        let draft = self.0.with_extension("new");
        fs_err::write(&draft, format!("{days:+}d\n")).expect("a scratch file");
        fs_err::rename(draft, &self.0).expect("a scratch file");
    }
}
