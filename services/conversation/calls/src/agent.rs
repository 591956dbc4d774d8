//! The agent that a call talks to, and the tools that it may ask for.
//!
//! Every engine has the [`Tools`]. One that needs thinking done has an [`Agent`] too, whose
//! [`Turn`]s give clauses to speak while the tools that it asks for are run and answered.

mod blocks;
mod clauses;
mod convention;
mod instructions;
mod repo;
mod runner;
mod secrets;
mod summary;
mod tools;

pub(crate) use instructions::Briefing;
pub(crate) use runner::{Agent, Event, Turn};
pub(crate) use tools::{Kind, Outcome, Pending, Question, QuestionId, Setup, Spec, Subject, Tools};
