//! Owns the store: which sessions it knows, how much each may keep, and who may read it.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use vox_proto::conversation::{ContextReport, GetContextStatusResponse, Session};
use vox_runtime::{Blocking, Fault, Home, Job, Reason};
use vox_settings::keys;

use crate::context_files::ContextFiles;
use crate::entry::{Entry, Kind};
use crate::excerpt::excerpt;
use crate::log::Log;
use crate::retention::{days_before, deletable_before};
use crate::{Excerpt, Part, Place, Reader};

const MOST_SESSIONS: usize = 100;
/// A file that outgrows this is cut back to half of it.
const MOST_BYTES: usize = 2 * 1024 * 1024;
const BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);
const LONGEST_NAME: usize = 4096;

struct KnownSession {
    place: Place,
    heard_at: Timestamp,
    /// Zero while it has no file.
    bytes: u64,
    numbering_failure: Option<String>,
}

pub(crate) struct ContextStore {
    files: ContextFiles,
    known: HashMap<String, KnownSession>,
    failure: Option<Fault>,
    next_sweep: Instant,
}

impl Blocking for ContextStore {
    fn take_turn(&mut self, jobs: Vec<Job<Self>>) {
        if self.next_sweep <= Instant::now() {
            self.next_sweep = Instant::now() + BETWEEN_SWEEPS;
            self.sweep();
        }
        jobs.into_iter().for_each(|job| job(self));
    }

    fn next_turn(&self) -> Option<Duration> {
        Some(self.next_sweep.saturating_duration_since(Instant::now()))
    }
}

impl ContextStore {
    pub(crate) fn open(home: Home) -> Self {
        let files = ContextFiles(home);
        let known = files.list().into_iter().map(|(place, heard_at, bytes)| {
            (
                place.session.clone(),
                KnownSession { place, heard_at, bytes, numbering_failure: None },
            )
        });
        Self { known: known.collect(), files, failure: None, next_sweep: Instant::now() }
    }

    pub(crate) fn keep(&mut self, session: Session, report: ContextReport) {
        let names = [&session.id, &session.project, &report.folder];
        if session.id.is_empty() || names.iter().any(|name| name.len() > LONGEST_NAME) {
            return;
        }
        let place =
            Place { session: session.id, project: session.project, folder: report.folder.into() };
        let settings = self.files.0.settings();
        let entry = report.entry.filter(|_| settings.get(&keys::CONTEXT_KEEP));
        let entry = entry.and_then(|it| Entry::received(&it, Timestamp::now(), &settings.redactor));
        let is_stored = entry.is_some();
        match self.store(place, entry, report.numbering_failure) {
            Err(error) => self.fail(&error),
            Ok(()) if is_stored => self.failure = None,
            Ok(()) => {}
        }
    }

    fn store(&mut self, place: Place, entry: Option<Entry>, unnumbered: String) -> io::Result<()> {
        if !self.known.contains_key(&place.session) && self.known.len() >= MOST_SESSIONS {
            let oldest = self.known.values().min_by_key(|known| known.heard_at);
            let oldest = oldest.map(|known| known.place.session.clone()).unwrap_or_default();
            self.known.remove(&oldest);
            self.files.remove(&oldest)?;
        }
        // After all the others, even if the clock has been set back.
        let just_after =
            |it: &KnownSession| it.heard_at.checked_add(SignedDuration::from_nanos(1)).ok();
        let heard_at = self.known.values().filter_map(just_after).fold(Timestamp::now(), Ord::max);
        let new =
            KnownSession { place: place.clone(), heard_at, bytes: 0, numbering_failure: None };
        let known = self.known.entry(place.session.clone()).or_insert(new);
        let has_moved = known.place != place;
        (known.place, known.heard_at) = (place.clone(), heard_at);
        if (has_moved && known.bytes > 0) || (entry.is_some() && known.bytes == 0) {
            known.bytes = self.files.write(&place, self.files.read(&place.session)?)?;
        }
        let Some(entry) = entry else { return Ok(()) };
        if entry.mark.is_none() {
            known.numbering_failure = Some(unnumbered.chars().take(LONGEST_NAME).collect());
        } else if entry.kind == Kind::Ended {
            known.numbering_failure = None;
        }
        // If the file has been deleted by hand, the next entry makes it anew.
        known.bytes = 0;
        known.bytes = self.files.file(&place.session).append(&[entry])?;
        if known.bytes > MOST_BYTES as u64 {
            let mut log = self.files.read(&place.session)?;
            let size: usize = log.entries.iter().map(Entry::size).sum();
            // Escapes can make a file several times the size of its texts.
            log.shrink_to(size.min(MOST_BYTES) / 2);
            known.bytes = self.files.write(&place, log)?;
        }
        Ok(())
    }

    pub(crate) fn read(
        &self,
        reader: &Reader,
        session: &str,
        part: &Part,
    ) -> Result<Excerpt, Fault> {
        let (place, settings) = (self.find(session)?, self.files.0.settings());
        let is_anothers = matches!(reader, Reader::Session(own) if *own != place.session);
        if is_anothers && !settings.get(&keys::CONTEXT_SHARE) {
            return Err(Reason::NotShared.because(
                "That is another session's context. The user can allow it with the setting context.share.",
            ));
        }
        // The user can always see what is on their disk.
        let is_served = *reader == Reader::User || settings.get(&keys::CONTEXT_KEEP);
        let mut log = if is_served { self.files.read(&place.session)? } else { Log::default() };
        log.forget_before(days_before(Timestamp::now(), settings.get(&keys::CONTEXT_DAYS)));
        Ok(excerpt(place, &log, part))
    }

    pub(crate) fn find(&self, session: &str) -> Result<Place, Fault> {
        if let Some(known) = self.known.get(session) {
            return Ok(known.place.clone());
        }
        let mut fitting = self.known.iter().filter(|(id, _)| id.starts_with(session));
        match (fitting.next().filter(|_| !session.is_empty()), fitting.next()) {
            (Some((_, known)), None) => Ok(known.place.clone()),
            (Some(_), Some(_)) => Err(Reason::AmbiguousName
                .because(format!("Several sessions begin with {session:?}. Give more of the id."))),
            (None, _) => Err(Reason::UnknownSession.because(format!(
                "Nothing is known of the session {session:?}. `vox --json status` lists the live ones."
            ))),
        }
    }

    pub(crate) fn latest(&self, folder: Option<&Path>) -> Option<Place> {
        let is_there =
            |known: &&KnownSession| folder.is_none_or(|it| it.starts_with(&known.place.folder));
        // A session in a repo comes before one in a folder that merely holds the repo.
        let nearness =
            |known: &KnownSession| folder.map(|_| known.place.folder.components().count());
        let latest =
            self.known.values().filter(is_there).max_by_key(|it| (nearness(it), it.heard_at));
        latest.map(|known| known.place.clone())
    }

    pub(crate) fn places(&self) -> Vec<Place> {
        let mut all: Vec<&KnownSession> = self.known.values().collect();
        all.sort_by_key(|known| std::cmp::Reverse(known.heard_at));
        all.into_iter().map(|known| known.place.clone()).collect()
    }

    /// Returns how many sessions had anything to forget.
    pub(crate) fn clear(&mut self, session: Option<&str>) -> Result<u32, Fault> {
        let only = session.map(|session| self.find(session)).transpose()?;
        let mut cleared = 0;
        for known in self.known.values_mut() {
            if only.as_ref().is_none_or(|place| *place == known.place) {
                known.numbering_failure = None;
                cleared += u32::from(forget(&self.files, known, Timestamp::MAX)?);
            }
        }
        Ok(cleared)
    }

    pub(crate) fn sweep(&mut self) {
        let home = &self.files.0;
        let expiry = deletable_before(home, home.settings().get(&keys::CONTEXT_DAYS));
        let gone = self.known.extract_if(|_, known| known.heard_at < expiry);
        let mut outcomes: Vec<_> = gone.map(|(session, _)| self.files.remove(&session)).collect();
        outcomes
            .extend(self.known.values_mut().map(|it| forget(&self.files, it, expiry).map(drop)));
        if let Some(error) = outcomes.into_iter().find_map(Result::err) {
            self.fail(&error);
        }
    }

    pub(crate) fn status(&self) -> GetContextStatusResponse {
        let unnumbered = self.known.values().find_map(|known| {
            Some(Reason::Storage.because(format!(
                "An event of {} could not be numbered, so a loss in its context may not show: {}. \
                 Make the Vox home writable.",
                known.place.project,
                known.numbering_failure.as_ref()?
            )))
        });
        GetContextStatusResponse {
            sessions: self.known.values().filter(|known| known.bytes > 0).count() as u32,
            bytes: self.known.values().map(|known| known.bytes).sum(),
            failure: self.failure.clone().or(unnumbered).map(Into::into),
        }
    }

    fn fail(&mut self, error: &io::Error) {
        let fault =
            Reason::Storage.because(format!("A session's context could not be kept: {error}."));
        tracing::warn!(reason = fault.reason().name(), "{fault}");
        self.failure = Some(fault);
    }
}

/// A live session keeps its first line, so that what it sends next does not look like a loss.
fn forget(files: &ContextFiles, known: &mut KnownSession, before: Timestamp) -> io::Result<bool> {
    if known.bytes == 0 {
        return Ok(false);
    }
    let mut log = files.read(&known.place.session)?;
    let has_ended = log.has_ended();
    if !log.forget_before(before) {
        return Ok(false);
    }
    known.bytes = if has_ended && log.entries.is_empty() {
        files.remove(&known.place.session).map(|()| 0)?
    } else {
        files.write(&known.place, log)?
    };
    Ok(true)
}

#[cfg(test)]
mod tests;
