//! Measures Vox beside its peers. Arguments name the figures to run; with none, all are run.
//! One that is a folder holds the recordings of speech.

// It needs the rig.
#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

mod agents;
mod answering;
mod breaking;
mod call_tools;
mod calls;
mod cloud;
mod commands;
mod corpus;
mod day;
mod figures;
mod inbox;
mod launcher;
mod listening;
mod music;
mod network;
mod panel;
mod peers;
mod reach;
mod recognition;
mod report;
mod resting;
mod stage;
mod starting;

use std::process::ExitCode;

use self::figures::FIGURES;
use self::stage::Stage;

fn main() -> ExitCode {
    // cargo adds flags of its own.
    let is_name = |it: &String| !it.starts_with('-') && !it.contains('/');
    let named: Vec<String> = std::env::args().skip(1).filter(is_name).collect();
    let known: Vec<&str> = FIGURES.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = named.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("There is no figure {unknown:?}. The figures are {}.", known.join(", "));
        return ExitCode::from(2);
    }
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so its figures mean nothing.");
    }

    let mut rows = Vec::new();
    for (name, measure) in FIGURES {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            eprintln!("measuring {name}");
            rows.extend(measure(&Stage::warm()));
        }
    }
    report::print(&rows);
    if rows.iter().all(report::Row::is_met) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
