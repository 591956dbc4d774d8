//! `listen.command_key` and `listen.type_key`: Vox listens for as long as one is held.

use std::convert::Infallible;
use std::sync::Arc;

use futures::FutureExt;
use vox_listening::{Ending, Options, Started};
use vox_platform::hotkeys::Hotkeys;
use vox_platform::typing::type_text;
use vox_runtime::{Fault, Reason, blocking};
use vox_settings::{Snapshot, keys};

use crate::commands::{Commands, Source};
use crate::standby::Standby;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Command,
    Typing,
}

fn wanted(settings: &Snapshot) -> Option<Vec<(Purpose, String)>> {
    let all = [(Purpose::Command, &keys::COMMAND_KEY), (Purpose::Typing, &keys::TYPE_KEY)];
    let set = all.into_iter().filter_map(|(purpose, key)| Some((purpose, settings.get(key)?)));
    Some(Vec::from_iter(set)).filter(|it| !it.is_empty())
}

pub(crate) fn start(commands: Commands) -> Standby {
    let context = commands.context.clone();
    Standby::start(&context, wanted, move |keys, standby| {
        follow(commands.clone(), keys, standby).boxed()
    })
}

async fn follow(
    commands: Commands,
    wanted: Vec<(Purpose, String)>,
    standby: Standby,
) -> Result<Infallible, Fault> {
    let (purposes, names): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
    let refusal = |why| {
        Reason::NoKeyboard.because(format!("Hold-to-talk is off: {why}. A shortcut of your desktop's can run `vox listen --command` instead."))
    };
    let mut keys = blocking(move || Hotkeys::take(&names).map_err(refusal)).await?;
    standby.report(None);
    tracing::info!("the hold-to-talk keys are taken");
    // Dropping it ends the recording.
    let mut _held = None;
    loop {
        let (at, is_down) = keys.next().await;
        let started = is_down.then(|| commands.listener.shortcut.press()).flatten();
        _held = started.as_ref().map(|it| it.finish.clone().drop_guard());
        match (started, purposes[at]) {
            (None, _) => {}
            (Some(started), Purpose::Command) => {
                commands.spawn(started, Source { push_to_talk: true, ..Source::default() })
            }
            (Some(started), Purpose::Typing) => {
                commands.context.spawn_until_stopped(dictate(commands.clone(), started))
            }
        }
    }
}

async fn dictate(commands: Commands, started: Arc<Started>) {
    let mut talk = commands.talk(started, None);
    let remark = match talk
        .hear("typing", Options { ending: Ending::PushToTalk, ..Options::default() })
        .await
    {
        Err(fault) if fault.reason() == Reason::NothingHeard => return,
        Err(fault) => fault.to_string(),
        Ok(said) if said.words.is_empty() => "I could not make that out.".into(),
        Ok(said) => {
            // The tmux that the daemon was started in is not where the key was pressed.
            let hidden = Vec::from_iter(keys::secret_variables().chain(["TMUX"]));
            match vox_platform::typing::remark(type_text(&said.words, &hidden).await) {
                Some(remark) => remark.into(),
                None => return,
            }
        }
    };
    drop(talk.say(&remark).await);
}
